from dataclasses import replace

import numpy as np
import pytest

from studio.analysis.standings import hardest_first, standings
from studio.analysis.statistics import interval
from studio.analysis.verdict import verdict
from studio.core.project import Case
from studio.store.runs import Columns
from tests.support.projects import echo_project


def table(scores, tags=None, average_by=""):
    """`scores` goes by model, prompt, case and repeat."""
    scores = np.array(scores, dtype=float)
    model, prompt, case, _ = np.indices(scores.shape).reshape(4, -1)
    zeros = np.zeros(scores.size, dtype=int)
    columns = Columns(prompt, model, case, zeros, zeros > 0, {"exact": scores.ravel()})
    scenario = echo_project().scenarios[0]
    scenario = replace(
        scenario,
        prompts=tuple(replace(scenario.prompts[0], name=f"P{n}") for n in range(scores.shape[1])),
        cases=tuple(Case("", tags={"g": tag}, id="") for tag in tags or "x" * scores.shape[2]),
        average_by=average_by,
    )
    return scenario, standings(scenario, len(scores), columns)


def decide(case_scores):
    return verdict(*table(np.array(case_scores)[..., None]), "ABCDEF")


def test_repeats_average_into_cases_before_cases_into_the_score():
    _, [standing] = table([[[[1, 1, 1], [0, np.nan, np.nan], [np.nan] * 3]]])
    assert (standing.score, standing.cases, standing.scored, standing.passed) == (0.5, 2, 4, 3)
    assert hardest_first([standing]) == [1, 0]


def test_groups_count_equally_with_average_by():
    _, [standing] = table([[[[1], [1], [1], [0]]]], "aaab", "g")
    assert standing.score == standing.metrics["exact"] == 0.5


def test_more_repeats_of_the_same_cases_buy_no_certainty():
    once, often = (table([[[[s] * n for s in (0.2, 0.5, 0.9)]]])[1][0].interval for n in (1, 50))
    assert once == pytest.approx(often)
    assert table([[[[1, 0, 1]]]])[1][0].interval is None


def test_a_clear_gap_wins_and_a_few_cases_do_not():
    assert decide([[[0.2] * 20], [[0.9] * 20]]).model == 1
    few = decide([[[0.2] * 4], [[0.9] * 4]])
    assert (few.model, few.headline) == (None, "Too few cases to tell.")


def test_the_prompt_can_win_where_no_model_does():
    decided = decide([[[0.2] * 20, [0.9] * 20]] * 2)
    assert (decided.model, decided.prompt) == (None, 1)


def test_failing_on_the_hard_cases_wins_nothing():
    decided = decide([[[0.9] * 10 + [np.nan] * 10], [[0.9] * 10 + [0.1] * 10]])
    assert decided.model is None
    assert "10 cases of 20 that both answered" in decided.explanation


@pytest.mark.parametrize("models", [2, 6])
@pytest.mark.parametrize("cases", [4, 20, 200])
def test_equal_models_seldom_get_a_winner(models, cases):
    chance = np.random.default_rng(4)
    trials = [decide(chance.random((models, 1, cases)) < 0.8).model for _ in range(400)]
    assert np.mean([winner is not None for winner in trials]) <= 0.07


@pytest.mark.parametrize("rate", [0.5, 0.8, 0.95])
def test_intervals_cover_the_truth(rate):
    chance = np.random.default_rng(5)
    spans = [interval((chance.random(20) < rate) * 1.0, np.ones(20)) for _ in range(1000)]
    assert np.mean([low <= rate <= high for low, high in spans]) >= 0.92


def test_the_leader_and_its_figures_come_from_the_shared_cases():
    decided = decide([[[0.7] * 10 + [np.nan] * 14], [[1] * 10 + [0.3] * 14]])
    assert decided.model == 1
    assert "B has 1.00 against 0.70 for A" in decided.explanation


def test_a_sure_but_negligible_gap_wins_nothing():
    decided = decide([[[0.503] * 20], [[0.5] * 20]])
    assert decided.model is None
    assert "0.503 against 0.500" in decided.explanation
