"""Edits that take more than replacing one field."""

from collections.abc import Collection, Iterator
from dataclasses import replace
from itertools import count

from studio.core.ids import new_id
from studio.core.project import Case, Message, Prompt, Scenario
from studio.core.recipe import Recipe
from studio.core.wording import unused_name


def blank_scenario(name: str, recipe: Recipe) -> Scenario:
    messages = (Message("system", ""), Message("user", "{{text}}"))
    return Scenario(name, (Prompt("Prompt 1", messages),), (), recipe)


def blank_cases(scenario: Scenario) -> Iterator[Case]:
    """As many as are taken, each with a name of its own."""
    taken = {case.name for case in scenario.cases}
    names = (f"Case {number}" for number in count(len(scenario.cases) + 1))
    return (Case(name) for name in names if name not in taken)


def with_cases_duplicated(scenario: Scenario, case_ids: Collection[str]) -> Scenario:
    cases = []
    for case in scenario.cases:
        cases.append(case)
        if case.id in case_ids:
            cases.append(replace(case, id=new_id(), name=f"{case.name} (copy)"))
    return replace(scenario, cases=tuple(cases))


def prompt_copy(scenario: Scenario, prompt: Prompt) -> Prompt:
    name = unused_name(f"{prompt.name} (copy)", (each.name for each in scenario.prompts))
    return replace(prompt, id=new_id(), name=name)


def with_example(prompt: Prompt) -> Prompt:
    """A blank question and answer, before the last message."""
    example = (Message("user", ""), Message("assistant", ""))
    return replace(prompt, messages=(*prompt.messages[:-1], *example, *prompt.messages[-1:]))
