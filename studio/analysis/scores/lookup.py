"""The baseline that needs no model: copying the label of the most similar solved case."""

from collections.abc import Sequence

import numpy as np

from studio.analysis.scores.score_format import RIGHT, ScoreFormat, score_format
from studio.analysis.statistics import ALPHA, NEGLIGIBLE, PairedDifference
from studio.core.prompts.case_messages import shows_pictures
from studio.core.prompts.template import variables
from studio.core.setup.project import Case, Prompt, Scenario
from studio.kinds.registry import kind_of
from studio.scoring.scores import Floats

USABLE = 0.6  # A lookup that scores less is no reason to do without a model.


def has_lookup(scenario: Scenario, prompt: Prompt) -> bool:
    """Whether the task is to label, and a score says no more than whether the label is right."""
    right_or_wrong = score_format(scenario) == RIGHT or set(scenario.recipe.shares) == {"exact"}
    labels = right_or_wrong and variables([prompt]) and kind_of(scenario).labels(scenario)
    return bool(labels) and not shows_pictures(scenario)  # only texts can be compared


def lookup_scores(scenario: Scenario, prompt: Prompt, cases: Sequence[Case]) -> Floats | None:
    """1 for each case that the lookup gets right, and 0 for the others."""
    if not has_lookup(scenario, prompt):
        return None
    kind = kind_of(scenario)

    def is_right(case: Case) -> bool:
        expected = set(kind.expected_labels(scenario, case))
        for nearest in kind.nearest_solved(scenario, prompt, case, 1):
            copied = kind.expected_labels(scenario, nearest.case)
            return (
                set(copied) == expected
                if scenario.answer.several
                else bool(expected & {*copied[:1]})
            )
        return False

    return np.array([is_right(case) for case in cases], dtype=float)


def cases_without_a_choice(scenario: Scenario, prompt: Prompt, cases: Sequence[Case]) -> int:
    """For how many the prompt offers a single label, so that the lookup gives the answer."""
    if not prompt.nearest_labels:
        return 0
    return sum(len(kind_of(scenario).offered_labels(scenario, prompt, c)) == 1 for c in cases)


def lookup_wins(lead: PairedDifference[float]) -> bool:
    """`lead` is the model's over the lookup. A tie goes to the lookup, which costs nothing."""
    return lead.gap < NEGLIGIBLE


def lookup_in_words(
    score: float, lead: PairedDifference[float], name: str, unit: ScoreFormat
) -> str:
    figure = f"{unit.verb} {unit.in_words(score)}"
    how = f"copying the label of the most similar solved case {figure}"
    sure = lead.p_value <= ALPHA
    if not lookup_wins(lead):
        ahead = "is clearly better" if sure else "is ahead of that, though it may be luck"
        return f"Without any model, {how}, and {name} {ahead}."
    opening = "You may not need a model:" if score >= USABLE else "Even without a model,"
    if lead.gap > -NEGLIGIBLE:
        return f"{opening} {how}, as well as {name} does."
    if sure:
        return f"{opening} {how}, which is clearly better than {name}."
    return f"{opening} {how}. That is ahead of {name}, though it may be luck."
