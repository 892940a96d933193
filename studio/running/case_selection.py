"""The part of a project that a run takes: its ticked models, and some or all of its cases."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from hashlib import blake2b
from itertools import islice

from studio.core.cases.copies import compared_values, question_context
from studio.core.setup.project import Case, Project, Scenario, Subset
from studio.kinds.nearest import solved_cases
from studio.kinds.registry import kind_of
from studio.scoring.recipe_entries import unscorable

# A sample is skewed if this share of it comes from labels or groups that it over-represents.
SKEW_THRESHOLD = 0.1

Stratum = tuple[str, str]  # a label and a group


def runnable_part(project: Project, limit: int | None = None) -> Project:
    """`limit` takes each scenario's first cases, instead of the project's sample."""
    scenarios = tuple(_runnable(scenario, project, limit) for scenario in project.scenarios)
    models = tuple(model for model in project.models if model.ticked)
    return replace(project, scenarios=scenarios, models=models)


def _runnable(scenario: Scenario, project: Project, limit: int | None) -> Scenario:
    kind = kind_of(scenario)
    whole = replace(
        scenario,
        answer=kind.settled(scenario),
        prompts=tuple(prompt for prompt in scenario.prompts if prompt.enabled),
        cases=tuple(case for case in scenario.cases if case.enabled),
        slices=(),
    )
    taken = _taken(whole, project, limit)
    # Results set a lookup among all the solved cases beside a sample's scores.
    looked_up = taken.subset and kind.labels(whole)
    if looked_up or any(prompt.uses_solved_cases for prompt in whole.prompts):
        return replace(taken, solved=solved_cases(whole.cases))
    return taken


def _taken(whole: Scenario, project: Project, limit: int | None) -> Scenario:
    kind = kind_of(whole)
    if project.only_scorable:
        lacking = {case.id for case in unscorable(whole)}
        kept = (c for c in whole.cases if c.id not in lacking and kind.can_score(whole, c))
        whole = replace(whole, cases=tuple(kept))
    total = len(whole.cases)
    if limit is not None and limit < total:
        return replace(whole, cases=whole.cases[:limit], subset=Subset("first", total))
    if limit is None and 0 < project.sample < total:
        return _sampled(whole, project.sample)
    return whole


def _sampled(scenario: Scenario, size: int) -> Scenario:
    """Draw from each label in turn, and within a label from each group in turn.

    The order is fixed, so a larger sample contains every smaller one.
    """
    cases, strata = scenario.cases, _strata(scenario)
    kept = sorted(islice(_round_robin(_queues_by_label(cases, strata)), size))
    subset = Subset("sample", len(cases), _is_skewed(strata, kept))
    return replace(scenario, cases=tuple(cases[at] for at in kept), subset=subset)


def stratified_order(scenario: Scenario) -> list[Case]:
    """Shuffle the cases so that any first part has each label and group in its due share."""
    cases, strata = scenario.cases, _strata(scenario)
    members: dict[Stratum, list[int]] = defaultdict(list)
    for at in sorted(range(len(cases)), key=lambda at: _shuffle_key(cases[at])):
        members[strata[at]].append(at)
    by_label: dict[str, list[list[int]]] = defaultdict(list)
    for (label, _), queue in members.items():
        by_label[label].append(queue)
    return [cases[at] for at in _spread([_spread(groups) for groups in by_label.values()])]


def _spread(queues: Sequence[Sequence[int]]) -> list[int]:
    """Merge the queues so that each is spread evenly over the result."""
    places = (
        ((rank + (turn + 0.5) / len(queues)) / len(queue), at)
        for turn, queue in enumerate(queues)
        for rank, at in enumerate(queue)
    )
    return [at for _, at in sorted(places)]


def _queues_by_label(cases: Sequence[Case], strata: Sequence[Stratum]) -> list[list[int]]:
    by_label: dict[str, dict[str, list[int]]] = defaultdict(lambda: defaultdict(list))
    for at in sorted(range(len(cases)), key=lambda at: _shuffle_key(cases[at])):
        label, group = strata[at]
        by_label[label][group].append(at)
    turns = []
    for number, groups in enumerate(by_label.values()):
        # Each label starts at another group, so that a small sample has them all.
        members = [groups[name] for name in sorted(groups, key=_hashed)]
        start = number % len(members)
        turns.append(list(_round_robin(members[start:] + members[:start])))
    return turns


def _strata(scenario: Scenario) -> list[Stratum]:
    kind = kind_of(scenario)
    tag = scenario.average_by or next((name for c in scenario.cases for name in c.tags), "")
    return [
        ("".join(kind.expected_labels(scenario, case)[:1]), case.tags.get(tag, ""))
        for case in scenario.cases
    ]


def _hashed(text: str) -> bytes:
    return blake2b(text.encode(errors="replace"), digest_size=8).digest()


def _shuffle_key(case: Case) -> bytes:
    """Drawn from what the case asks, so that sorting or importing again changes no sample."""
    values = sorted(compared_values(case).values())
    return _hashed("\0".join([*values, *case.choices, *question_context(case)]))


def _round_robin(queues: Sequence[Sequence[int]]) -> Iterator[int]:
    ranked = ((rank, turn, at) for turn, q in enumerate(queues) for rank, at in enumerate(q))
    return (at for _, _, at in sorted(ranked))


def _is_skewed(strata: Sequence[Stratum], kept: Sequence[int]) -> bool:
    for side in (0, 1):  # the labels, and then the groups
        whole, drawn = Counter(s[side] for s in strata), Counter(strata[at][side] for at in kept)
        # Less than one case too many comes from rounding alone.
        excess = (n - 1 - whole[name] * len(kept) / len(strata) for name, n in drawn.items())
        if sum(each for each in excess if each > 0) >= SKEW_THRESHOLD * len(kept):
            return True
    return False
