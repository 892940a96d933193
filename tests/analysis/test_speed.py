from dataclasses import replace

import numpy as np
import pytest

from studio.analysis.charts.cost import MEASURES, against_quality, cost_table
from studio.analysis.conclusions.assessment import assess
from tests.support.made_up import made_up
from tests.support.projects import choosing, echo_project, figures_of, run, with_scenario

WORDS = [f"word{n}" for n in range(12)]
BOTH = ("ollama:alpha", "ollama:beta")


def advice(assessment):
    return [each.text for each in assessment.findings if each.kind == "fast"]


def timed(file, run_id):
    """Assess the run, as if alpha took 4 seconds an answer and beta 1."""
    figures = figures_of(file, run_id)
    columns = figures.data.columns
    columns.total_seconds[:] = np.where(columns.model, 1, 4)
    return assess(figures)


def captions(assessment):
    shown = (assessment.figures, assessment.costs)
    return against_quality(*shown, MEASURES["answer"]).about, cost_table(*shown).about


@pytest.fixture
def beta_added(server, make_file):
    project = echo_project(WORDS, BOTH, repeats=1)
    run(file := make_file(replace(project, models=project.models[:1])))
    run(file, project)
    return file


def test_times_from_different_runs_are_said_to_be_so(beta_added):
    assessment = timed(beta_added, 2)
    assert [each.timed_in for each in assessment.costs] == [{1: 1}, {2: 1}]
    assert advice(assessment)[0].startswith(
        "beta scores within 0.05 of alpha and may be faster, but they were not timed together: "
        "1.0 s per answer in run 2, and 4.0 s in run 1."
    )
    assert all("not timed together" in each for each in captions(assessment))
    table = cost_table(assessment.figures, assessment.costs)
    assert table.columns[-1].text == "Timed in"
    assert [table.text(row, len(table.columns) - 1) for row in (0, 1)] == ["run 1", "run 2"]
    by_size = against_quality(assessment.figures, assessment.costs, MEASURES["size"])
    assert "timed" not in by_size.about


def test_no_model_is_called_slower_on_times_from_another_run(beta_added):
    figures = figures_of(beta_added, 2)
    figures.data.columns.total_seconds[:] = 1
    assert advice(assess(figures)) == []


def test_deleting_the_earlier_run_does_not_hide_the_doubt(beta_added):
    beta_added.runs.delete(1)
    assessment = timed(beta_added, 2)
    for text in (*advice(assessment), *captions(assessment)):
        assert "an earlier run that has been deleted" in text


def test_times_that_were_reused_alike_are_still_compared(server, make_file):
    project = echo_project(WORDS, BOTH, repeats=1)
    run(file := make_file(with_scenario(project, cases=project.scenarios[0].cases[:6])))
    assert "reused" not in captions(timed(file, 1))[1]
    run(file, project)
    assessment = timed(file, 2)
    assert "and is faster: 1.0 s per answer against 4.0 s." in advice(assessment)[0]
    assert all("the times are from runs 1 and 2" in each for each in captions(assessment))


def test_likelihood_times_give_no_advice():
    figures = made_up(np.ones((2, 1, 40, 1)), seconds=[4, 1])
    assert advice(assess(figures))
    figures.scenario = replace(figures.scenario, answer=choosing("likelihood"))
    assessment = assess(figures)
    assert advice(assessment) == []
    assert all("do not show how fast a model answers" in each for each in captions(assessment))


@pytest.mark.parametrize(
    ("seconds", "rest"), [(1, "B takes 1.0 s, but scores 0.40 lower."), (5, "B takes 5.0 s.")]
)
def test_a_single_rival_is_named(seconds, rest):
    scores = np.broadcast_to(np.reshape([0.9, 0.5], (2, 1, 1, 1)), (2, 1, 40, 1))
    found = advice(assess(made_up(scores, seconds=[4, seconds])))
    assert found == [f"A takes 4.0 s per answer. {rest}"]
