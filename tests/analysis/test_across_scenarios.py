import numpy as np
import pytest

from studio.analysis.charts.scores import by_scenario
from studio.analysis.conclusions.overall_verdict import overall_verdicts
from studio.analysis.statistics import interval
from tests.support.scenario_simulation import DESIGNS, made_up_board, trial


def table(*rows):
    """A row has a character for each of a model's cases: 1, 0, or a dash for no score."""
    return [[[np.nan if each == "-" else float(each) for each in row]] for row in rows]


def decided(*tables, **how):
    [found] = overall_verdicts(made_up_board(*tables, **how))
    return found


CLOSE = table("1111111100", "1111000000")


def test_leads_that_are_each_too_small_add_up_to_a_winner():
    found = decided(CLOSE, CLOSE, CLOSE)
    assert (found.headline, found.model) == ("Across your 3 tasks, A is clearly ahead.", 0)
    assert found.explanation.startswith("A averages 0.80 against 0.40 for B, and is likely 0.")
    assert found.mean.intervals[0] == pytest.approx(
        interval(1.0 * (np.arange(30) < 24), np.ones(30))
    )


def test_scenarios_that_ask_the_same_questions_are_no_more_evidence():
    found = decided(CLOSE, CLOSE, CLOSE, same_questions=True)
    assert found.headline == "Across your 3 tasks, no model is clearly ahead."
    assert found.mean.intervals[0] == pytest.approx(
        interval(1.0 * (np.arange(10) < 8), np.ones(10))
    )


def test_a_small_scenario_counts_as_much_as_a_large_one():
    found = decided(table("1" * 100, "0" * 100), table("0000", "1111"))
    assert (found.mean.scores.tolist(), found.model) == ([0.5, 0.5], None)


def test_a_winner_is_told_where_it_is_clearly_behind():
    ahead = table("1" * 30, "0" * 30)
    found = decided(ahead, ahead, table("1" * 15 + "0" * 15, "1" * 30))
    assert found.model == 0
    assert found.explanation.endswith("It is clearly behind another model on “S2”.")


def test_unscored_cases_count_as_failures_and_are_marked():
    survivor = table("1" * 8 + "-" * 52, "0" * 7 + "1" * 53)
    board = made_up_board(survivor, survivor)
    chart = by_scenario(board, overall_verdicts(board))
    assert [each.text for each in chart.rows] == ["B", "A"]
    assert [chart.text(1, column) for column in range(3)] == ["0.13*", "0.13*", "0.13*"]
    assert overall_verdicts(board)[0].model != 0


def test_a_model_without_a_score_in_one_scenario_is_left_out_by_name():
    found = decided(table("11", "10"), table("10", "--"))
    assert found.text == (
        "Across your 2 tasks, A scores 0.75. Left out, for lack of a score in each: B."
    )


@pytest.mark.parametrize("name", ["uneven", "copied", "several prompts"])
def test_the_interval_and_the_verdict_hold(name, sized):
    false_winners, means, gaps, _ = trial(DESIGNS[name], sized(40, 1000))
    assert false_winners <= 0.055
    assert min(means, gaps) >= 0.93
