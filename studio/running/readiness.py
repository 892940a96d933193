"""What still keeps a project from being run."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal

from studio.core.errors import InputError
from studio.core.limits import MAX_RUN_ANSWERS
from studio.core.project import Case, Project, Scenario
from studio.core.template import variables
from studio.core.wording import count

Part = Literal["prompts", "cases", "scoring", "models"]


@dataclass(frozen=True, slots=True)
class Gap:
    part: Part
    message: str
    scenario_id: str = ""
    item_id: str = ""  # of the prompt or the case


def runnable_part(project: Project, limit: int | None = None) -> Project:
    """The ticked models, and each scenario's first `limit` cases that are switched on."""
    scenarios = tuple(
        replace(scenario, cases=tuple(case for case in scenario.cases if case.enabled)[:limit])
        for scenario in project.scenarios
    )
    models = tuple(model for model in project.models if model.ticked)
    return replace(project, scenarios=scenarios, models=models)


def gaps(setup: Project) -> list[Gap]:
    """The first gap in each part of each scenario, in the order of the work."""
    found = []
    for scenario in setup.scenarios:
        where = f"{scenario.name}: " if len(setup.scenarios) > 1 else ""
        found += [
            replace(gap, message=where + gap.message, scenario_id=scenario.id)
            for check in (_prompt_gaps, _case_gaps, _scoring_gaps)
            if (gap := next(check(scenario), None))
        ]
    if not setup.models:
        found.append(Gap("models", "Choose at least one model."))
    elif setup.answer_count > MAX_RUN_ANSWERS:
        message = f"That is {setup.answer_count:,} answers; a run's limit is {MAX_RUN_ANSWERS:,}."
        found.append(Gap("models", message))
    return found


def require_ready(setup: Project) -> None:
    if found := gaps(setup):
        raise InputError("\n".join(gap.message for gap in found))


def has_expected(case: Case) -> bool:
    return any(text.strip() for text in case.expected)


def _prompt_gaps(scenario: Scenario) -> Iterator[Gap]:
    for prompt in scenario.prompts:
        which = f"The prompt “{prompt.name}”" if len(scenario.prompts) > 1 else "The prompt"
        if not any(message.content.strip() for message in prompt.messages):
            yield Gap("prompts", f"{which} is empty.", item_id=prompt.id)
        if len(scenario.cases) > 1 and not variables([prompt]):
            message = f"{which} has no variable, so every case would ask the same."
            yield Gap("prompts", message, item_id=prompt.id)


def _case_gaps(scenario: Scenario) -> Iterator[Gap]:
    if not scenario.cases:
        yield Gap("cases", "Add at least one case.")
    if scenario.multiple_choice:
        yield Gap("cases", "This version stores multiple-choice cases but cannot run them.")
    for name in variables(scenario.prompts):
        if lacking := [case for case in scenario.cases if name not in case.values]:
            yield _lacking(lacking, f"no value for “{name}”")
    if lacking := [case for case in scenario.cases if not has_expected(case)]:
        yield _lacking(lacking, "no expected answer")


def _lacking(cases: list[Case], what: str) -> Gap:
    first, others = cases[0], len(cases) - 1
    who = (
        f"“{first.name}” and {count(others, 'other case')} have"
        if others
        else f"“{first.name}” has"
    )
    return Gap("cases", f"{who} {what}.", item_id=first.id)


def _scoring_gaps(scenario: Scenario) -> Iterator[Gap]:
    if not scenario.recipe.shares:
        yield Gap("scoring", "Give at least one metric a weight.")
