"""What a search found, in sentences."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from studio.analysis.conclusions.thresholds import CLOSE_ENOUGH
from studio.analysis.scores.lookup import lookup_in_words
from studio.analysis.scores.score_format import ScoreFormat, score_format
from studio.analysis.statistics import NEGLIGIBLE, paired
from studio.core.formatting import count, when
from studio.core.setup.model_names import short_labels
from studio.operations.improve.improvement import Improvement
from studio.operations.improve.proof import Proof, case_weights


class Conclusion(NamedTuple):
    headline: str
    explanation: str
    lookup: str = ""


def conclusion(found: Improvement) -> Conclusion:
    unit, proof = score_format(found.searched), found.proof
    change = f"The best idea{when(not proof, ' so far')}: {_lowered(found.best.title)}."
    if proof is None:
        if not found.is_new:
            return Conclusion("Stopped before any idea was ahead of your prompt.", "")
        untested = "It has not met the held-back cases, so its score is likely to be too high."
        return Conclusion("Stopped, with no gain proved yet.", f"{change} {untested}")
    cases, lookup = count(len(proof.pairs), "case"), ""
    if proof.lookup is not None and proof.over_lookup:
        name = "the improved prompt" if found.is_new else "your prompt"
        lookup = lookup_in_words(proof.lookup, proof.over_lookup, name, unit)
        lookup += when(
            proof.without_a_choice,
            f" In {proof.without_a_choice:,} of the {cases}, the similar ones agreed, so the model "
            "was offered only that label.",
        )
    if not found.is_new:
        score = f"It {unit.verb} {unit.in_words(proof.before)} on {cases} that were held back."
        return Conclusion("No gain was proved: no idea beat your prompt.", score, lookup)
    before, after = unit.told_apart(proof.before, proof.after)
    scores = f"{before} to {after} on {cases} that it never saw"
    if proof.proved:
        headline = f"From {scores} (a gain of {_positive_range(proof.low, proof.high, unit)})."
        return Conclusion(headline, f"{change}{_stricter_test_note(proof)}", lookup)
    doubt = f"{_doubt(proof, unit)} {change}{_stricter_test_note(proof)}"
    if proof.promising:
        return Conclusion(f"Promising, but not proved: from {scores}.", doubt, lookup)
    return Conclusion("No gain was proved.", f"The score went from {scores}. {doubt}", lookup)


def _positive_range(low: float, high: float, unit: ScoreFormat) -> str:
    """An interval that lies above zero, written so that it does not round to zero."""
    return unit.gap(max(low, NEGLIGIBLE / 2), high)


def _doubt(proof: Proof, unit: ScoreFormat) -> str:
    if proof.high < 0:
        return "So it is worse."
    if proof.low > 0:
        return "That gain is too small to matter."
    span = f"The truth may be anything from a loss of {unit.gap(max(0, -proof.low))} to a gain of "
    more = when(proof.after > proof.before, " More cases could settle it.")
    return f"{span}{unit.gap(proof.high)}.{more}"


def _stricter_test_note(proof: Proof) -> str:
    return when(
        proof.number > 1,
        f" These held-back cases have now tested {proof.number} improved prompts for this model, "
        "so the test was stricter. New cases bring fresh ones.",
    )


def _lowered(title: str) -> str:
    return title[0].lower() + title[1:]


def comparison_in_words(results: Sequence[Improvement]) -> str:
    """How the models compare, each with its best prompt, on the held-back cases that all had."""
    tested = [(each.task.model, each.proof) for each in results if each.proof]
    points = [{new.case.id: new.points for _, new in proof.pairs} for _, proof in tested]
    shared = [case for case in points[0] if all(case in each for each in points)] if points else []
    if len(tested) < 2:
        return ""
    if len(shared) < 2:
        return "These models met different held-back cases, so their scores compare only roughly."
    unit, names = score_format(results[0].searched), short_labels([model for model, _ in tested])
    table = np.array([[each[case] for case in shared] for each in points])
    cases = {new.case.id: new.case for _, new in tested[0][1].pairs}
    weights = case_weights(results[0].searched, [cases[case] for case in shared])
    means = np.average(table, axis=1, weights=weights)
    leader, *rivals = np.argsort(-means, kind="stable").tolist()
    sentences = [
        f"Each with its own best prompt, {names[leader]} leads with "
        f"{unit.in_words(means[leader])} on {count(len(shared), 'held-back case')}."
    ]
    for rival in rivals:
        behind = paired(table[leader] - table[rival], weights)
        low, high = behind.interval(len(tested) * len(rivals) // 2)
        if high <= CLOSE_ENOUGH:
            how = f"is as good, to within {unit.gap(CLOSE_ENOUGH)}"
        elif low > 0:
            how = f"is clearly behind, by {_positive_range(low, high, unit)}"
        else:
            how = f"may be as good, or up to {unit.gap(high)} behind"
        sentences.append(f"{names[rival]} ({unit.short(means[rival])}) {how}.")
    return " ".join(sentences)
