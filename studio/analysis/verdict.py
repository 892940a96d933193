"""Who is ahead, and whether the cases can tell. Two entrants compare on the cases both answered."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from studio.analysis.standings import Standing, case_weights
from studio.analysis.statistics import FEWEST_CASES, all_hold, paired_test
from studio.core.project import Scenario
from studio.core.wording import count, told_apart

NEGLIGIBLE = 0.01  # a smaller gap makes no winner, however sure it is


@dataclass(frozen=True, slots=True)
class Verdict:
    headline: str
    explanation: str
    model: int | None = None  # the winners' positions; None where the cases cannot tell
    prompt: int | None = None

    @property
    def text(self) -> str:
        return f"{self.headline} {self.explanation}".strip()


@dataclass(frozen=True, slots=True)
class _Duel:
    rival: Standing
    cases: int
    own: float
    theirs: float
    chance: float

    @property
    def gap(self) -> float:
        return self.own - self.theirs


def entrant_name(standing: Standing, scenario: Scenario, labels: Sequence[str]) -> str:
    label = labels[standing.model]
    if len(scenario.prompts) == 1:
        return label
    return f"{label} with “{scenario.prompts[standing.prompt].name}”"


def verdict(scenario: Scenario, standings: Sequence[Standing], labels: Sequence[str]) -> Verdict:
    scored = sorted((s for s in standings if s.score is not None), key=lambda s: -s.cases)
    if not scored:
        return Verdict("No answer has been scored.", "")
    # The leader is whoever does best against their toughest rival.
    contests = [
        (one, [_duel(scenario, one, other) for other in scored if other is not one])
        for one in scored
    ]
    leader, duels = max(contests, key=lambda pair: min((duel.gap for duel in pair[1]), default=0))
    name = entrant_name(leader, scenario, labels)
    standard = _against_threshold(leader, scenario)
    if not duels:
        return Verdict(f"{name} scores {leader.score:.2f}.", f"It {standard}.")

    def closest_if_all_beaten(side: Callable[[Standing], int]) -> _Duel | None:
        against = [duel for duel in duels if side(duel.rival) != side(leader)]
        beaten = all_hold([duel.chance if duel.gap >= NEGLIGIBLE else 1.0 for duel in against])
        return min(against, key=lambda duel: duel.gap) if against and beaten else None

    by_model, by_prompt = (
        closest_if_all_beaten(lambda s: s.model),
        closest_if_all_beaten(lambda s: s.prompt),
    )
    duel = by_model or by_prompt or min(duels, key=lambda each: each.gap)
    rival = entrant_name(duel.rival, scenario, labels)
    if duel.cases == 0:
        return Verdict(
            "Nothing to compare yet.", f"{name} and {rival} have no scored case in common."
        )
    cases = count(duel.cases, "case")
    if duel.cases < len(scenario.cases):
        cases = f"the {cases} of {len(scenario.cases):,} that both answered"
    own, theirs = told_apart(duel.own, duel.theirs)
    figures = f"On {cases}, {name} has {own} against {theirs} for {rival}"
    closing = f"The leader {standard}."

    if by_model or by_prompt:
        winner = name if by_model and by_prompt else labels[leader.model]
        if not by_model:
            winner = f"The prompt “{scenario.prompts[leader.prompt].name}”"
        return Verdict(
            f"{winner} is clearly ahead.",
            f"{figures}, which is more than luck. {closing}",
            leader.model if by_model else None,
            leader.prompt if by_prompt else None,
        )
    if duel.cases < FEWEST_CASES:
        advice = f"It takes at least {FEWEST_CASES} cases to rule out luck, and 20 are better."
        return Verdict("Too few cases to tell.", f"{figures}. {advice}")
    if duel.gap < NEGLIGIBLE:
        return Verdict("Too close to call.", f"{figures}, which is as good as level. {closing}")
    return Verdict("Too close to call.", f"{figures}, which could be luck. {closing}")


def _duel(scenario: Scenario, one: Standing, other: Standing) -> _Duel:
    shared = ~np.isnan(one.case_scores - other.case_scores)
    if not shared.any():
        return _Duel(other, 0, 0.0, 0.0, 1.0)
    own, theirs, weights = (
        one.case_scores[shared],
        other.case_scores[shared],
        case_weights(scenario, shared),
    )
    means = (float(np.average(scores, weights=weights)) for scores in (own, theirs))
    return _Duel(other, len(own), next(means), next(means), paired_test(own - theirs, weights))


def _against_threshold(standing: Standing, scenario: Scenario) -> str:
    threshold = scenario.recipe.threshold
    if standing.reaches(threshold):
        return f"reaches the pass mark of {threshold:.2f}"
    just = "just " * (0 < threshold - (standing.score or 0) < NEGLIGIBLE)
    return f"is {just}below the pass mark of {threshold:.2f}"
