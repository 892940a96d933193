"""What still keeps a project from being run."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from studio.core.errors import InputError
from studio.core.formatting import count
from studio.core.limits import MAX_RUN_ANSWERS
from studio.core.prompts.advice import filled_variables, lookalike
from studio.core.prompts.case_messages import case_messages, case_variables, shows_pictures
from studio.core.setup.project import Case, Project, Prompt, Scenario
from studio.exchange.attachments import PICTURE_SUFFIXES
from studio.exchange.attachments.finder import looks_like_file
from studio.exchange.cases.named_files import unattached_file
from studio.kinds.registry import kind_of
from studio.running.answer_counts import answer_count
from studio.scoring.entry_titles import title_of
from studio.scoring.recipe_entries import all_entries, is_judged, unscorable, variables_in

SetupPart = Literal["prompts", "cases", "scoring", "models"]


@dataclass(frozen=True, slots=True)
class SetupProblem:
    """Something that is missing or wrong in a project, and where to fix it."""

    part: SetupPart
    message: str
    scenario_id: str = ""
    item_id: str = ""  # of the prompt or the case
    blocks: bool = True  # if not, the user may go ahead with the run
    about_format: bool = False  # of the answer, such as its labels or the order in its dates


def setup_problems(setup: Project) -> list[SetupProblem]:
    """List the first problem in each part of each scenario, with the blocking ones first."""
    found = []
    for scenario in setup.scenarios:
        where = f"{scenario.name}: " if len(setup.scenarios) > 1 else ""
        found += [
            replace(problem, message=where + problem.message, scenario_id=scenario.id)
            for check in (_prompt_problems, _case_problems, scoring_problems)
            if (problem := next(check(scenario), None))
        ]
    if not setup.models:
        found.append(SetupProblem("models", "Choose at least one model."))
    elif (total := answer_count(setup)) > MAX_RUN_ANSWERS:
        message = f"That is {total:,} answers; a run's limit is {MAX_RUN_ANSWERS:,}."
        found.append(SetupProblem("models", message))
    return sorted(found, key=lambda problem: not problem.blocks)


def _prompt_problems(scenario: Scenario) -> Iterator[SetupProblem]:
    if not scenario.prompts:
        yield SetupProblem("prompts", "Switch on at least one prompt.")
    if scenario.method != "ask" and shows_pictures(scenario):
        yield SetupProblem(
            "scoring",
            "Pictures need the method in which the model writes its answer. Choose that.",
        )
    filled = filled_variables(scenario)
    for prompt in scenario.prompts:
        if message := _prompt_fault(scenario, prompt, filled):
            which = f"“{prompt.name}”: " if len(scenario.prompts) > 1 else ""
            yield SetupProblem("prompts", which + message, item_id=prompt.id)


def _prompt_fault(scenario: Scenario, prompt: Prompt, filled: list[str]) -> str:
    if not any(message.content.strip() for message in prompt.messages):
        return "The prompt is empty."
    try:
        case_messages(scenario, prompt, scenario.cases[0] if scenario.cases else Case(""))
    except InputError as error:
        return str(error)
    used = case_variables(scenario, [prompt])
    if len(scenario.cases) > 1 and not used and kind_of(scenario).needs_variable:
        return "The prompt uses no column, so every case would ask the same."
    for name in used:
        if name not in filled and (alike := lookalike(name, filled)):
            return f"No case has a value for “{name}”. Did you mean “{alike}”?"
    return ""


def _case_problems(scenario: Scenario) -> Iterator[SetupProblem]:
    if not scenario.cases:
        yield SetupProblem("cases", "Add at least one case.")
    for lacking, what in kind_of(scenario).incomplete_cases(scenario):
        yield _lacking(lacking, what)
    # A template with conditions may well ask whether a variable is there.
    needed = case_variables(scenario, (p for p in scenario.prompts if not p.logic))
    for name in needed:
        if lacking := [case for case in scenario.cases if name not in case.values]:
            yield _lacking(lacking, f"no value for “{name}”")
    for name in needed:
        yield from _file_problems(scenario.cases, name)
    if lacking := unscorable(scenario):
        yield replace(_lacking(lacking, "no expected answer"), blocks=False)
    if unreadable := kind_of(scenario).unreadable_cases(scenario):
        yield replace(_lacking(unreadable, "an expected value that cannot be read"), blocks=False)


def _file_problems(cases: Sequence[Case], name: str) -> Iterator[SetupProblem]:
    """Cases that would be asked about a picture or a document without being given it."""
    if any(name in case.files and case.files[name].pictures for case in cases):
        # Running text may well stand in for a picture, as with receipts that came by mail.
        texts = ((case, case.values.get(name, "")) for case in cases if name not in case.files)
        lacking = [case for case, text in texts if not text.strip() or looks_like_file(text)]
        what = f"no picture for “{name}”"
    elif any(name in case.files for case in cases):
        lacking = [case for case in cases if unattached_file(case, name)]
        what = f"only a file's name for “{name}”, and not the file"
    else:
        only_names = all(_is_picture_name(case.values.get(name, "")) for case in cases)
        lacking = list(cases) if only_names else []
        what = f"only a picture's name for “{name}”, and not the picture"
    if lacking:
        yield replace(_lacking(lacking, what), blocks=False)


def _is_picture_name(text: str) -> bool:
    return text.strip().lower().endswith(PICTURE_SUFFIXES) and "\n" not in text


def _lacking(cases: list[Case], what: str) -> SetupProblem:
    first, others = cases[0], len(cases) - 1
    who = (
        f"“{first.name}” and {count(others, 'other case')} have"
        if others
        else f"“{first.name}” has"
    )
    return SetupProblem("cases", f"{who} {what}.", item_id=first.id)


def scoring_problems(scenario: Scenario) -> Iterator[SetupProblem]:
    kind = kind_of(scenario)
    entries, fitting = all_entries(scenario), kind.metrics(scenario)
    if fault := kind.format_fault(scenario):
        yield SetupProblem("scoring", fault, about_format=True)
    if sum(kind.measures(entry) for entry in scenario.recipe.metrics) > 1 and kind.can_be_held:
        yield SetupProblem(
            "scoring", "The expected value is compared twice. Remove one of the two."
        )
    if not any(entry.counts for entry in entries):
        yield SetupProblem(
            "scoring",
            "Give at least one measure a weight."
            if entries
            else "Add a measure, a check or a judge.",
        )
    if odd := sorted(entry.metric for entry in entries if entry.metric not in fitting):
        how = kind.title(scenario)
        yield SetupProblem("scoring", f"The measure “{odd[0]}” does not work with {how}.")
    if is_judged(scenario) and not scenario.recipe.judge:
        yield SetupProblem("scoring", "Choose a model for the judge.")
    for case in scenario.cases if any(entry.options.given for entry in entries) else ():
        for entry in (*scenario.recipe.metrics, *case.checks):
            filled = case.values.keys() | scenario.values.keys()
            if lacking := [name for name in variables_in(entry.options) if name not in filled]:
                message = f"{title_of(entry)}: “{case.name}” has no value for “{lacking[0]}”."
                yield SetupProblem("scoring", message)
