"""Fitting a recipe to rated and known answers, and saying honestly whether that helps."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from studio.analysis.calibration.labelled_answers import ScoredAnswer
from studio.analysis.calibration.regression import DecisionRule, TrainingSet, fitted
from studio.analysis.statistics import ALPHA, FEWEST_CASES, Mask, paired
from studio.core.formatting import count, when
from studio.core.setup.recipe import Recipe
from studio.scoring.recipe_entries import OWN, has_only_checks
from studio.scoring.scores import Floats, Score

FEWEST = 20
FEWEST_OF_A_KIND = 5
FOLDS = 10
NOTABLE_GAIN = 0.03

Gain = Literal["clear", "unsure", "none"]


@dataclass(frozen=True, slots=True)
class LabelAgreement:
    """How often the recipe agrees with the labels, before a fit and (cross-validated) after it."""

    rated: bool
    size: int
    before: float
    after: float
    gain: Gain


@dataclass(frozen=True, slots=True)
class RecipeFit:
    """A recipe fitted to labelled answers, with the evidence on whether it is better."""

    recipe: Recipe
    agreements: list[LabelAgreement]  # the first decides
    alone: dict[str, float]  # by entry: its held-out agreement with the best threshold of its own
    differing: list[tuple[ScoredAnswer, float]]  # with the score under the fitted recipe
    caution: str

    @property
    def helps(self) -> bool:
        return self.agreements[0].gain != "none"

    @property
    def headline(self) -> str:
        main = self.agreements[0]
        whom = "your ratings" if main.rated else "the known answers"
        if main.gain == "none":
            return f"No improvement: other weights would not agree better with {whom}."
        change = f"Agreement with {whom} goes from {main.before:.0%} to {main.after:.0%}"
        return change + ("." if main.gain == "clear" else ", though that could be luck.")


def _usable(each: ScoredAnswer) -> bool:
    scores = filter(None, (each.score, each.rival))
    measured = all(s.total is not None and None not in s.metrics.values() for s in scores)
    return measured and not (
        has_only_checks(each.labelled.case) or each.labelled.is_its_own_standard
    )


def shortage(answers: Sequence[ScoredAnswer]) -> str:
    """Say which labels are still needed for a fit, or return "" if there are enough."""
    labelled = [each.labelled for each in answers if _usable(each)]
    unused = sum(each.labelled.rated for each in answers) - sum(each.rated for each in labelled)
    aside = when(
        unused,
        f" Left out: {count(unused, 'rating')} of answers that the scoring could not measure.",
    )
    if (lacking := FEWEST - len(labelled)) > 0:
        return (
            f"Rate {count(lacking, 'more answer')} first: tuning needs {FEWEST}, and 60 are "
            f"better.{aside}"
        )
    singles = [each.right for each in labelled if not each.rival]
    enough_pairs = len(labelled) - len(singles) >= FEWEST  # they can fit the weights by themselves
    for right, kind in ((False, "bad"), (True, "good or acceptable")):
        if not enough_pairs and (lacking := FEWEST_OF_A_KIND - singles.count(right)) > 0:
            return (
                f"Tuning needs {count(lacking, 'more answer')} rated {kind}, to learn where the "
                f"line is.{aside}"
            )
    if (lacking := FEWEST_CASES - len({each.case.id for each in labelled})) > 0:
        return (
            f"Rate answers of {count(lacking, 'more case')}, so that tuning can be tested on cases "
            "that it has not seen."
        )
    return ""


def fit(answers: Sequence[ScoredAnswer], recipe: Recipe) -> RecipeFit:
    """`answers` must have no shortage, and the recipe an entry with a weight."""
    usable = list(filter(_usable, answers))
    names = [name for name, entry in recipe.entries.items() if entry.weight or not entry.must_pass]
    rows, shares = _labelled(usable, names), recipe.shares
    start = DecisionRule(np.array([shares.get(name, 0) for name in names]), recipe.threshold)
    numbers: dict[str, int] = {}
    case = np.array([numbers.setdefault(each.labelled.case.id, len(numbers)) for each in usable])
    fold = np.random.default_rng(0).permutation(len(numbers))[case] % FOLDS
    before, after = rows.outcomes(start), _held_out(rows, fold, lambda seen: fitted(seen, start))

    rated = np.array([each.labelled.rated for each in usable])
    ratings_decide = bool(rated.sum() >= FEWEST or rated.sum() > (~rated).sum())
    agreements = [
        _agreement(source, *(part[its] for part in (before, after, rows.right, case)))
        for source in (ratings_decide, not ratings_decide)
        if (its := rated == source).any()
    ]
    alone = {}
    for name in recipe.entries:
        one = _labelled(usable, [name], alone=True)
        hits = _held_out(one, fold, _best_threshold) == rows.right
        alone[name] = float(hits[rated == agreements[0].rated].mean())

    rule = start if agreements[0].gain == "none" else fitted(rows, start)
    scores = np.where(rows.settled == 0, 0, rows.values @ rule.weights)
    differing = [
        (usable[at], float(scores[at])) for at in np.flatnonzero(rows.outcomes(rule) != rows.right)
    ]
    unbounded = not (np.isnan(rows.settled) & ~rows.right & ~rows.paired).any()
    caution = when(
        unbounded and rule.threshold < start.threshold,
        "No wrong answer here gets past the must-pass checks, so nothing shows how low the pass "
        "mark may safely go: incomplete answers may pass. Rate some real answers, then tune again.",
    )
    return RecipeFit(_with_rule(recipe, names, rule), agreements, alone, differing, caution)


def _labelled(
    answers: Sequence[ScoredAnswer], names: Sequence[str], *, alone: bool = False
) -> TrainingSet:
    def values(score: Score | None) -> Floats:
        found = np.array([score.parts[name].value if score else 0 for name in names], dtype=float)
        # A case's own weights are not fitted. Mixed into each value, they count as in the score.
        parts = score.parts if score and not alone else {}
        own = [part for name, part in parts.items() if name.startswith(OWN)]
        fixed = sum(part.share * (part.value or 0) for part in own)
        return np.asarray(found * (1 - sum(part.share for part in own)) + fixed)

    def settled(each: ScoredAnswer) -> float:
        if alone:
            return np.nan
        return (
            0
            if each.score.failed_must_pass
            else 1
            if each.rival and each.rival.failed_must_pass
            else np.nan
        )

    return TrainingSet(
        np.array([values(each.score) - values(each.rival) for each in answers]),
        np.array([each.labelled.right for each in answers]),
        np.array([each.rival is not None for each in answers]),
        np.array([settled(each) for each in answers], dtype=float),
    )


def _held_out(
    rows: TrainingSet, fold: Floats, learn: Callable[[TrainingSet], DecisionRule]
) -> Mask:
    outcomes = np.zeros(len(fold), dtype=bool)
    for number in np.unique(fold):
        unseen = fold == number
        outcomes[unseen] = rows.only(unseen).outcomes(learn(rows.only(~unseen)))
    return outcomes


def _best_threshold(rows: TrainingSet) -> DecisionRule:
    """Find the most accurate threshold for a single metric."""
    single, levels = rows.only(~rows.paired), np.linspace(0.01, 1, 100)
    hits = ((single.values >= levels) == single.right[:, None]).sum(axis=0)
    best = np.flatnonzero(hits == hits.max())
    return DecisionRule(np.ones(1), float(levels[best[len(best) // 2]]))


def _agreement(rated: bool, before: Mask, after: Mask, right: Mask, case: Floats) -> LabelAgreement:
    from scipy.stats import hypergeom

    hits_before, hits_after = before == right, after == right
    gains = np.bincount(np.unique(case, return_inverse=True)[1], hits_after * 1.0 - hits_before)
    # Passing everything "agrees" with ratings that are mostly good, even with random ones.
    luck = hypergeom.sf((after & right).sum() - 1, len(right), right.sum(), after.sum())
    telling = luck <= ALPHA / 2 and hits_after.mean() - hits_before.mean() >= NOTABLE_GAIN
    sure = paired(gains.astype(float), np.ones(len(gains))).p_value <= ALPHA
    gain: Gain = "none" if not telling else "clear" if sure else "unsure"
    return LabelAgreement(
        rated, len(right), float(hits_before.mean()), float(hits_after.mean()), gain
    )


def _with_rule(recipe: Recipe, names: Sequence[str], rule: DecisionRule) -> Recipe:
    total = sum(entry.weight for entry in recipe.metrics)
    weights = dict(zip(names, np.round(rule.weights * total, 6).tolist(), strict=True))
    metrics = (replace(e, weight=weights.get(name, e.weight)) for name, e in recipe.entries.items())
    return replace(recipe, metrics=tuple(metrics), threshold=rule.threshold)


def applied(fitted_recipe: Recipe, recipe: Recipe) -> Recipe:
    """`recipe` with the fit's weights and threshold, and with its entries that took no part."""
    entries = recipe.entries | fitted_recipe.entries
    return replace(recipe, metrics=tuple(entries.values()), threshold=fitted_recipe.threshold)
