"""Accepting an answer, so that it passes from now on."""

from collections.abc import Iterable
from dataclasses import replace

from studio.core.errors import InputError
from studio.core.runs.answer import Answer
from studio.core.setup.project import Case, Scenario, find, put
from studio.kinds.registry import kind_of
from studio.operations.rescore import asks_the_same


def with_answer_accepted(
    scenario: Scenario, run_scenario: Scenario, run_case: Case, answer: Answer
) -> Scenario:
    """Change today's version of `run_case`. The answer is read as its run read it."""
    case = kind_of(run_scenario).accepting(run_scenario, _today(scenario, run_case), answer)
    return replace(scenario, cases=put(scenario.cases, case))


def with_expected_changed(scenario: Scenario, suggested: Iterable[Case]) -> Scenario:
    """Give today's cases the expected answers of these versions of a run's cases."""
    for new in suggested:
        case = _today(scenario, new)
        wrong = tuple(text for text in case.wrong if text not in new.expected)
        case = replace(
            case,
            expected=new.expected,
            right=new.right,
            fields=new.fields,
            calls=new.calls,
            wrong=wrong,
        )
        scenario = replace(scenario, cases=put(scenario.cases, case))
    return scenario


def _today(scenario: Scenario, run_case: Case) -> Case:
    case = find(scenario.cases, run_case.id)
    if case is None or not case.enabled:
        raise InputError(f"“{run_case.name}” has been deleted or switched off since this run.")
    if not asks_the_same(run_case, case):
        raise InputError(f"“{run_case.name}” asks something else now than it did in this run.")
    return case
