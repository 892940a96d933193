from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest

from studio.analysis.calibration.acceptable_shares import acceptable_shares, ranking_difference
from studio.analysis.calibration.rating_sample import SampledAnswer
from studio.analysis.conclusions.assessment import assess
from studio.analysis.conclusions.recommendation import overall_recommendation, recommendation
from tests.support.made_up import made_up


def assessed(cases, *right):
    """Each model is right on so many of the first cases. The pass mark is 0.8."""
    scores = np.array([np.arange(cases) < each for each in right], dtype=float)
    return assess(made_up(scores[:, None, :, None]))


@pytest.mark.parametrize(
    ("counts", "signal", "action", "reason"),
    [
        ((100, 98, 50), "go", "Use A.", "It scores 0.98, safely above the pass mark of 0.80."),
        ((100, 50, 98), "go", "Use B.", "safely above"),
        ((100, 98, 97), "go", "Use A.", "It is not proved the best"),
        ((100, 82, 50), "caution", "Choose A, but have its answers checked.", "may fall below"),
        ((100, 82, 81), "caution", "Test more cases before deciding.", "too thin"),
        ((3, 3, 0), "caution", "Test more cases before deciding.", "too thin"),
        ((100, 78, 20), "caution", "Do not rely on any of these models yet.", "and more cases"),
        ((100, 50, 20), "stop", "Do not rely on any of these models yet.", "A, scores 0.50"),
        ((100, 50), "stop", "Do not rely on A yet.", "below the pass mark of 0.80."),
        ((100, 98), "go", "Use A.", "safely above"),
    ],
)
def test_a_model_is_recommended_only_as_far_as_the_cases_show(counts, signal, action, reason):
    advice = recommendation(assessed(*counts))
    assert (advice.signal, advice.action) == (signal, action)
    assert reason in advice.reason


def test_without_scores_nothing_is_recommended():
    advice = recommendation(assess(made_up(np.full((2, 1, 10, 1), np.nan))))
    assert advice.action == "Do not decide yet."


@pytest.mark.parametrize(
    ("scenarios", "signal", "action"),
    [
        ([(98, 50), (99, 60)], "go", "Use A."),
        ([(98, 50), (60, 99)], "go", "Choose a model for each task."),
        ([(98, 50), (40, 30)], "caution", "Use A for only some of the work."),
        ([(50, 20), (40, 30)], "stop", "Do not rely on any of these models yet."),
        ([(82, 20), (40, 30)], "caution", "Do not rely on any of these models yet."),
    ],
)
def test_a_good_scenario_does_not_make_up_for_a_bad_one(scenarios, signal, action):
    advice = overall_recommendation([assessed(100, *right) for right in scenarios])
    assert (advice.signal, advice.action) == (signal, action)


def with_scores(*rows, **options):
    return assess(made_up(np.array(rows, dtype=float)[:, None, :, None], **options))


def with_ratings(assessment, *by_entrant):
    """Each entrant's ratings are of the first cases. None stands for a case that was not drawn."""
    figures = assessment.figures
    ratings = [
        (SampledAnswer(entrant, case, ""), rating, figures.table[entrant, case])
        for entrant, own in enumerate(by_entrant)
        for case, rating in enumerate(own)
        if rating is not None
    ]
    found = acceptable_shares(figures, figures.scores, ratings)
    summary = SimpleNamespace(estimates=found, ranking_difference=ranking_difference(found))
    return replace(assessment, ratings=summary)


@pytest.mark.parametrize(
    ("rows", "reason"),
    [
        ([[1] * 8 + [np.nan] * 52], "A has no score on 52 of 60 cases."),
        ([[1] * 8 + [np.nan] * 52, [1] * 53 + [0] * 7], "A has no score on 52 of 60 cases."),
        (
            [[1] * 8 + [np.nan] * 52, [1] * 53 + [0] * 7, [0] * 60],
            "A has no score on 52 of 60 cases.",
        ),
        (
            [[1] * 40 + [0] * 20, [1] * 10 + [0] * 50, [np.nan] * 30 + [1] * 30],
            "C has no score on 30 of 60 cases.",
        ),
    ],
)
def test_missing_cases_are_not_blamed_on_the_model_or_on_too_few_cases(rows, reason):
    advice = recommendation(with_scores(*rows))
    assert (advice.action, advice.reason) == ("Do not decide yet.", f"{reason} Mend that first.")


def test_ratings_that_equal_the_scores_do_not_contradict_them_because_of_copies():
    rows = [1] * 41 + [0] * 9, [0] * 40 + [1] * 10
    assessment = with_scores(*rows, questions=[0] * 40 + list(range(1, 11)))
    ratings = with_ratings(assessment, *rows).ratings
    assert (assessment.figures.leader, ratings.estimates[0].name) == (0, "B")
    assert ratings.ranking_difference is None


@pytest.mark.parametrize(
    ("rejected", "significant", "action"),
    [(1, False, "Use A."), (12, True, "Do not choose by the score alone.")],
)
def test_only_a_significant_difference_in_ranking_overrules(rejected, significant, action):
    rated = with_ratings(assessed(100, 98, 85), np.arange(20.0) >= rejected, [1] * 20)
    assert rated.ratings.ranking_difference.significant == significant
    assert recommendation(rated).action == action


@pytest.mark.parametrize(
    ("right", "accepted", "action"),
    [
        (98, 36, "Use A."),
        (98, 30, "Have more answers rated before deciding."),
        (98, 20, "Do not rely on A yet."),
        (50, 33, "Do not rely on A yet."),
        (50, 40, "Check whether the scoring is too strict."),
    ],
)
def test_ratings_count_against_the_pass_mark_as_far_as_they_are_sure(right, accepted, action):
    rated = with_ratings(assessed(100, right), np.arange(40.0) < accepted)
    assert recommendation(rated).action == action


def test_a_lead_of_two_points_in_the_ratings_does_not_contradict_the_score():
    rated = with_ratings(assessed(100, 98, 85), np.arange(50.0) >= 1, [1] * 50).ratings
    assert [each.name for each in rated.estimates] == ["B", "A"]
    assert rated.ranking_difference is None
