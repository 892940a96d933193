"""The prompt that a scenario starts with when it is made from a user's sheet."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import PurePath

from studio.core.cases.columns import CaseColumn
from studio.core.cases.edits import without_column
from studio.core.prompts.template import VARIABLE, placeholder
from studio.core.setup.project import Message, Prompt, Scenario
from studio.exchange.attachments import PICTURE_SUFFIXES
from studio.exchange.cases.json_cells import INSTRUCTIONS_VARIABLE
from studio.exchange.cases.named_files import file_variables
from studio.exchange.tables.sheet import Table
from studio.kinds.registry import kind_of


def first_prompt(scenario: Scenario, variables: list[str]) -> Prompt:
    instructions = kind_of(scenario).task_in_words(scenario)
    if variables and set(file_variables(scenario.cases)) == set(variables):
        paths = (PurePath(scenario.cases[0].values[name]) for name in variables)
        has_picture = any(path.suffix.lower() in PICTURE_SUFFIXES for path in paths)
        subject = "the picture" if has_picture else "the document"
        instructions = instructions.replace("the text", subject)
    messages = (Message("system", instructions), Message("user", question_for(variables)))
    return Prompt("Prompt 1", messages)


def question_for(variables: Sequence[str]) -> str:
    if len(variables) == 1:
        return placeholder(variables[0])
    return "\n\n".join(f"{name}: {placeholder(name)}" for name in variables)


def as_chat(scenario: Scenario, table: Table, variables: Sequence[str]) -> Scenario:
    """Chats are put to a model as they were held, with their own instructions or with none."""
    if not table.chat_columns:
        return scenario
    cases, asked = scenario.cases, list(variables)
    instructions = ""
    if INSTRUCTIONS_VARIABLE in asked:
        asked.remove(INSTRUCTIONS_VARIABLE)
        instructions, *others = {case.values[INSTRUCTIONS_VARIABLE] for case in cases}
        if others or VARIABLE.search(instructions):
            instructions = placeholder(INSTRUCTIONS_VARIABLE)
        else:
            cases = without_column(cases, CaseColumn("value", INSTRUCTIONS_VARIABLE))
    named = file_variables(cases)
    pictures = [n for n in asked if n in named or any(n in case.files for case in cases)]
    question = "".join(map(placeholder, pictures)) + question_for(
        [n for n in asked if n not in pictures]
    )
    messages = (Message("system", instructions), Message("user", question))
    # Only a prompt with logic leaves out a message that a case's value leaves blank.
    some_lack = any(case.values.get(INSTRUCTIONS_VARIABLE) == "" for case in cases)
    logic = some_lack and all(map(str.isidentifier, asked))
    prompt = replace(scenario.prompts[0], messages=messages, logic=logic)
    return replace(scenario, prompts=(prompt,), cases=cases)
