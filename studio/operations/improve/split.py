"""Dividing a scenario's cases into those that the search may see and those that it may not."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from studio.core.cases.copies import copy_key, normalised
from studio.core.errors import InputError
from studio.core.formatting import count
from studio.core.prompts.template import variables
from studio.core.setup.project import Case, Prompt, Scenario
from studio.kinds.registry import kind_of
from studio.running.case_selection import stratified_order
from studio.scoring.recipe_entries import unscorable
from studio.store.held_back import StoredSplit

ONE_IN = 3  # of so many cases, one is held back
MOST_HELD_BACK = 1000
FEWEST_HELD_BACK = 10  # fewer could hardly prove even a large gain
FEWEST_SEARCHED = 20
FEWEST_CASES = FEWEST_HELD_BACK + FEWEST_SEARCHED


@dataclass(frozen=True, slots=True)
class Split:
    """Each side has one case of every set of copies, in a stratified order."""

    searched: tuple[Case, ...]
    held_back: tuple[Case, ...]
    stored: StoredSplit


def keys_of(cases: Iterable[Case], prompt: Prompt) -> frozenset[str]:
    """The ids and copy keys by which the cases are recognised after an edit or an import."""
    used = variables([prompt])
    return frozenset(key for case in cases for key in (case.id, copy_key(case, used)))


def split_cases(scenario: Scenario, prompt: Prompt, earlier: StoredSplit) -> Split:
    """A case stays on the side that it was given before. One that helped to make a prompt, or that
    is shown as an example, is never held back."""
    kind, lacking = kind_of(scenario), {case.id for case in unscorable(scenario)}
    used = variables([prompt])
    copies: dict[str, list[Case]] = {}
    for case in scenario.cases:
        if case.enabled and case.id not in lacking and kind.can_score(scenario, case):
            copies.setdefault(copy_key(case, used), []).append(case)
    keys = {
        first.id: {key, first.id, *(c.id for c in rest)} for key, (first, *rest) in copies.items()
    }
    distinct = replace(scenario, cases=tuple(cases[0] for cases in copies.values()))
    seen = earlier.searched.union(*(each.made_from for each in scenario.prompts))
    shots = {at for case in distinct.cases for at in case.shots}
    seen |= {copy_key(scenario.examples[at], used) for at in shots}
    shown = _questions_shown(prompt)

    searched, held_back, new = list[Case](), list[Case](), list[Case]()
    for case in distinct.cases:
        is_example = (
            shown and normalised(kind.as_example(scenario, prompt, case)[0].content) in shown
        )
        if is_example or keys[case.id] & seen:
            searched.append(case)
        else:
            (held_back if keys[case.id] & earlier.held_back else new).append(case)
    wanted = min(len(copies) // ONE_IN, MOST_HELD_BACK)
    new, more = _ordered(scenario, new), max(0, wanted - len(held_back))
    held_back, searched = [*held_back, *new[:more]], [*searched, *new[more:]]
    _require_enough(len(held_back), len(searched))

    searched_keys = earlier.searched.union(*(keys[case.id] for case in searched))
    held_keys = earlier.held_back.union(*(keys[case.id] for case in held_back)) - searched_keys
    # Ties follow the order that is given, which must be the same when a search is repeated.
    held_ids = {case.id for case in held_back}
    return Split(
        tuple(_ordered(scenario, [case for case in distinct.cases if case.id not in held_ids])),
        tuple(_ordered(scenario, [case for case in distinct.cases if case.id in held_ids])),
        StoredSplit(held_keys, searched_keys),
    )


def _ordered(scenario: Scenario, cases: list[Case]) -> list[Case]:
    answer = kind_of(scenario).settled(scenario)
    return stratified_order(replace(scenario, answer=answer, cases=tuple(cases)))


def _questions_shown(prompt: Prompt) -> set[str]:
    return {normalised(each.content) for each in prompt.messages[:-1] if each.role == "user"}


def _require_enough(held_back: int, searched: int) -> None:
    if held_back < FEWEST_HELD_BACK or searched < FEWEST_SEARCHED:
        lacking = max(0, FEWEST_HELD_BACK - held_back) + max(0, FEWEST_SEARCHED - searched)
        raise InputError(
            f"Improve needs at least {FEWEST_CASES} different cases that can be scored: "
            f"{FEWEST_SEARCHED} to try ideas on, and {FEWEST_HELD_BACK} that no prompt has seen, "
            f"to prove a gain. Add {count(lacking, 'more case')}. With 150 or more, a gain is much "
            "easier to prove."
        )
