"""Putting files that have been read into a scenario: its cases, or a prompt."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import PurePath

from studio.core.cases.edits import blank_cases
from studio.core.errors import InputError
from studio.core.formatting import unused_name
from studio.core.prompts.file_variables import (
    shared_variable_for,
    with_case_file_variable,
    with_shared_variable_used,
)
from studio.core.setup.project import Case, Message, Prompt, Scenario, find, put
from studio.exchange.attachments import FileValue
from studio.kinds.task_templates import TASK_TEMPLATES


def with_a_case_each(scenario: Scenario, files: Sequence[FileValue], variable: str) -> Scenario:
    """Add a case for each file, named after it. An empty `variable` is chosen here."""
    scenario, variable = _with_variable(scenario, files, variable)
    # A case that was added and never filled in would only keep the run from starting.
    cases = [case for case in scenario.cases if not _is_untouched(case)]
    taken = {case.name for case in cases}
    for each in files:
        taken.add(name := unused_name(PurePath(each.file.name).stem, taken))
        cases.append(each.put_in(Case(name), variable))
    return replace(scenario, cases=tuple(cases))


def with_case_file(scenario: Scenario, file: FileValue, case_id: str, variable: str) -> Scenario:
    """Attach the file to that case, or to a new one if there is none with the id."""
    scenario, variable = _with_variable(scenario, [file], variable)
    case = find(scenario.cases, case_id) or next(blank_cases(scenario.cases))
    return replace(scenario, cases=put(scenario.cases, file.put_in(case, variable)))


def with_shared_file(
    scenario: Scenario, file: FileValue, prompt_id: str, variable: str
) -> Scenario:
    """Attach the file to the prompt, or put it in the place of the shared `variable`'s."""
    if variable in scenario.values:
        return file.put_in(scenario, variable)
    if not (prompt := find(scenario.prompts, prompt_id)):
        raise InputError(f"{file.file.name} was not attached, since its prompt was deleted.")
    variable = shared_variable_for(scenario, prompt, file.file.name)
    return with_shared_variable_used(file.put_in(scenario, variable), prompt, variable)


def _is_untouched(case: Case) -> bool:
    blank = Case(case.name, case.values, id=case.id)
    return case.name.startswith("Case ") and not any(case.values.values()) and case == blank


def _with_variable(
    scenario: Scenario, files: Sequence[FileValue], variable: str
) -> tuple[Scenario, str]:
    pictures = all(each.file.pictures for each in files)
    if pictures and not any(any(case.values.values()) for case in scenario.cases):
        scenario = replace(scenario, prompts=tuple(map(_about_a_picture, scenario.prompts)))
    return (
        (scenario, variable) if variable else with_case_file_variable(scenario, pictures=pictures)
    )


def _about_a_picture(prompt: Prompt) -> Prompt:
    """A new scenario's instructions speak of a text. Those that the user wrote stay as they are."""
    ours = {template.instructions for template in TASK_TEMPLATES.values()}
    messages = (
        Message(m.role, m.content.replace("the text", "the picture")) if m.content in ours else m
        for m in prompt.messages
    )
    return replace(prompt, messages=tuple(messages))
