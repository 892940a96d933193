"""What a recipe makes of the cases' known right and wrong answers, and what to do about it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

from studio.analysis.calibration.fit import shortage
from studio.analysis.calibration.labelled_answers import (
    ScoredAnswer,
    automatic,
    known_answers,
    scored,
)
from studio.core.formatting import count, quoted, when
from studio.core.runs.answer import Measurement
from studio.core.setup.project import Case, Scenario
from studio.core.setup.recipe import Recipe, WeightedMetric
from studio.scoring.entry_titles import title_of
from studio.scoring.metrics import METRICS, NO_CONTRADICTION

Remedy = Literal["contradiction", "fit", "rate", ""]


@dataclass(frozen=True, slots=True)
class RecipeTrial:
    """The known answers that a recipe misjudges, with advice on how to mend it."""

    passing_wrong: list[ScoredAnswer]
    failing_right: list[ScoredAnswer]
    wrong: int  # of those that got a score
    right: int
    unscored: list[ScoredAnswer]
    remedy: Remedy
    advice: str

    @property
    def headline(self) -> str:
        wrong, right = len(self.passing_wrong), len(self.failing_right)
        passing = count(wrong, "wrong answer") if wrong else "no wrong answer"
        kind = "right one" if self.wrong else "right answer"
        failing = count(right, kind) if right else f"no {kind}"
        parts = (
            when(self.wrong, f"{passing} would pass"),
            when(self.right, f"{failing} would fail"),
        )
        return ", ".join(filter(None, parts)).capitalize() or "The known answers got no score"

    @property
    def doubt(self) -> str:
        """Explain why some known-wrong answers were not tested, or return "" if all were."""
        if not (open_ := [each for each in self.unscored if not each.labelled.right]):
            return ""
        reason = next((p.reason for p in open_[0].score.parts.values() if p.value is None), "")
        return f"{count(len(open_), 'known-wrong answer')} could not be scored. {reason}".strip()

    @property
    def is_clear(self) -> bool:
        return bool(self.wrong) and not (
            self.passing_wrong or self.doubt or self.remedy in ("contradiction", "fit")
        )

    @property
    def basis(self) -> str:
        return (
            f"Of {count(self.wrong, 'known-wrong answer')} and "
            f"{count(self.right, 'expected one')}, each scored against its case's other expected "
            "answers." + when(self.unscored, f" {len(self.unscored):,} more got no score.")
        )

    @property
    def fooled_cases(self) -> list[Case]:
        cases = {each.labelled.case.id: each.labelled.case for each in self.passing_wrong}
        return list(cases.values())


def trial_of(scenario: Scenario, measurements: Sequence[Measurement]) -> RecipeTrial:
    """`measurements` are those of the scenario's known answers."""
    recipe, labelled = automatic(scenario.recipe), known_answers(scenario)
    known = scored(labelled, measurements, recipe)
    counted = [each for each in known if each.score.total is not None]
    off = [each for each in counted if each.score.passes(recipe.threshold) != each.labelled.right]
    passing = sorted((each for each in off if not each.labelled.right), key=_total, reverse=True)
    failing = sorted((each for each in off if each.labelled.right), key=_total)
    unscored = [each for each in known if each.score.total is None]
    right = sum(each.labelled.right for each in counted)
    remedy, advice = _advice(passing, failing, counted, recipe)
    return RecipeTrial(passing, failing, len(counted) - right, right, unscored, remedy, advice)


def _total(answer: ScoredAnswer) -> float:
    return answer.score.total or 0


def _advice(
    passing: list[ScoredAnswer],
    failing: list[ScoredAnswer],
    counted: list[ScoredAnswer],
    recipe: Recipe,
) -> tuple[Remedy, str]:
    if listed := [each for each in passing if each.labelled.is_its_own_standard]:
        return "", f"{quoted([listed[0].labelled.text])} is listed both as expected and as wrong."
    compared = [
        each
        for each in passing
        if any(METRICS[p.entry.metric].compares for p in each.score.parts.values())
    ]
    gated = any(entry.metric == NO_CONTRADICTION and entry.must_pass for entry in recipe.metrics)
    if compared and not gated:
        example = compared[0].labelled
        return "contradiction", (
            f"{quoted([example.text])} passes because it looks like the expected answer. A higher "
            "pass mark would fail right answers too; a check for contradictions tells them apart."
        )
    by_score = [each for each in failing if not each.score.failed_must_pass]
    graded = any(
        e.weight and e.metric != "exact" and METRICS[e.metric].compares for e in recipe.metrics
    )
    if graded and (passing or len(by_score) > len(counted) / 20) and not shortage(counted):
        what = "lets wrong answers through" if passing else "is too strict with other wordings"
        advice = f"The scoring {what}. It can be tuned to these answers."
        return "fit", advice
    if passing:
        return "", "Give those cases a check of their own, such as a word that must not appear."
    if all(each.labelled.right for each in counted):
        return "", "Give some cases a known-wrong answer, to see whether the scoring can be fooled."
    bars = [part for each in failing for part in each.score.parts.values() if part.failed_must_pass]
    stopped = f"Some right ones fail {quoted([title_of(bars[0].entry)])}. " if bars else ""
    if graded and all(each.score.failed_must_pass for each in counted if not each.labelled.right):
        return (
            "rate",
            f"{stopped}Must-pass checks stop all these wrong answers, so none tests the pass "
            "mark. An incomplete answer may still pass.",
        )
    caveat = when(failing, "A wording that is not among the expected answers can still fail.")
    return "", stopped or caveat


def with_contradiction_gate(recipe: Recipe) -> Recipe:
    weight = sum(entry.weight for entry in recipe.metrics if entry.metric == NO_CONTRADICTION)
    others = (entry for entry in recipe.metrics if entry.metric != NO_CONTRADICTION)
    return replace(
        recipe, metrics=(*others, WeightedMetric(NO_CONTRADICTION, weight, must_pass=True))
    )
