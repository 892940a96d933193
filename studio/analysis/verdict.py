"""Who is ahead, and whether the cases can tell."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from studio.analysis.standings import Standing, case_weights
from studio.analysis.statistics import all_hold, paired_test
from studio.core.project import Scenario
from studio.core.wording import count


@dataclass(frozen=True, slots=True)
class Verdict:
    headline: str
    explanation: str
    model: int | None = None  # the winners' positions; None where the cases cannot tell
    prompt: int | None = None

    @property
    def text(self) -> str:
        return f"{self.headline} {self.explanation}".strip()


def entrant_name(standing: Standing, scenario: Scenario, labels: Sequence[str]) -> str:
    label = labels[standing.model]
    if len(scenario.prompts) == 1:
        return label
    return f"{label} with “{scenario.prompts[standing.prompt].name}”"


def verdict(scenario: Scenario, standings: Sequence[Standing], labels: Sequence[str]) -> Verdict:
    ranked = sorted((s for s in standings if s.score is not None), key=lambda s: -(s.score or 0))
    if not ranked:
        return Verdict("No answer has been scored.", "")
    leader, *others = ranked
    name = entrant_name(leader, scenario, labels)
    if not others:
        return Verdict(f"{name} scores {leader.score:.2f}.", _against_threshold(leader, scenario))

    def beats_every_other(side: Callable[[Standing], int]) -> bool:
        tests = [_compare(scenario, leader, s) for s in others if side(s) != side(leader)]
        return bool(tests) and all_hold([chance if gap > 0 else 1.0 for gap, chance in tests])

    model = leader.model if beats_every_other(lambda s: s.model) else None
    prompt = leader.prompt if beats_every_other(lambda s: s.prompt) else None
    rival = others[0]
    if model is not None:
        rival = next(s for s in others if s.model != model)
    elif prompt is not None:
        rival = next(s for s in others if s.prompt != prompt)

    shared = int(_both_scored(leader, rival).sum())
    cases = count(shared, "case")
    if shared < len(scenario.cases):
        cases = f"the {cases} of {len(scenario.cases):,} that both answered"
    figures = f"{leader.score:.2f} against {rival.score:.2f} for "
    figures += entrant_name(rival, scenario, labels)
    standard = _against_threshold(leader, scenario)
    if model is None and prompt is None:
        explanation = f"{name} has {figures}; on {cases}, that could be luck. {standard}"
        return Verdict("Too close to call.", explanation)
    winner = labels[leader.model] if prompt is None else name
    if model is None:
        winner = f"The prompt “{scenario.prompts[leader.prompt].name}”"
    explanation = f"{name} has {figures}; on {cases}, that is more than luck. {standard}"
    return Verdict(f"{winner} is clearly ahead.", explanation, model, prompt)


def _both_scored(one: Standing, other: Standing) -> np.ndarray:
    return np.asarray(~np.isnan(one.case_scores - other.case_scores))


def _compare(scenario: Scenario, one: Standing, other: Standing) -> tuple[float, float]:
    shared = _both_scored(one, other)
    if not shared.any():
        return 0.0, 1.0
    differences = (one.case_scores - other.case_scores)[shared]
    return paired_test(differences, case_weights(scenario, shared))


def _against_threshold(standing: Standing, scenario: Scenario) -> str:
    threshold = scenario.recipe.threshold
    relation = "reaches" if standing.reaches(threshold) else "is below"
    return f"Its score {relation} the pass mark of {threshold:.2f}."
