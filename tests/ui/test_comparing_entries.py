"""Comparing any two entries, and the Overview and Cases tabs of a sorting task."""

import json
from dataclasses import replace

import pytest

from studio.core.setup.model import Model, Settings
from studio.exchange.report.page import report_page
from studio.ui.charts.canvas import Canvas
from studio.ui.charts.heat_maps import wrapped
from tests.support.projects import run
from tests.support.typed_projects import inbox, quantised


def show(user, file):
    run(file)
    user.open(file)
    user.click("Results")
    user.settle()


def test_any_two_entries_are_compared_down_to_their_answers(user, server, make_file):
    project = inbox(server)
    twin = Model("ollama:alpha", label="twin", settings=Settings(temperature=0))
    show(user, make_file(replace(project, models=(*project.models, twin))))
    user.tab("Compare")
    user.sees("They are level on these cases.")
    user.pick("Second to compare", "beta")
    user.pick("First to compare", "twin")
    user.pick("Second to compare", "beta")
    user.sees("twin is clearly ahead by 40 points.")
    user.sees("the same outcome on 60% of the cases (12 of 20)")
    assert not user.scrolls_sideways_when_smallest()
    only = user.chart("Only twin is right")
    assert [row.text for row in only.rows] == [f"Text {n}" for n in range(12, 20)]
    assert [only.text(0, column) for column in (0, 1)] == ["right", "wrong"]
    user.click_chart("Only twin is right", "Text 14")
    assert user.page.review.case_id == user.scenario.cases[14].id
    user.sees("Only twin is right")
    user.click("Results")
    user.click_chart("How often they agree", "Both are wrong")
    assert user.page.review.drill_down.case_ids == tuple(c.id for c in user.scenario.cases[10:12])


def test_what_models_cost_and_where_two_quantisations_differ(user, server, make_file):
    show(user, make_file(quantised(server)))
    user.sees("alpha:q4_0 is the smallest that is good enough")
    user.sees("They give the same answer on 85% of the cases (17 of 20).")
    user.all_named("See the answers")[1].click()
    user.sees("Where their answers differ")
    differing = tuple(user.scenario.cases[n].id for n in (0, 1, 10))
    assert user.page.review.drill_down.case_ids == differing
    user.click("Results")
    user.tab("Compare")
    user.pick("Second to compare", "beta")
    user.sees("They give the same answer on 50% of the cases (10 of 20).")
    user.tab("Speed and memory")
    user.sees("alpha:q4_0 is the smallest that is good enough")
    points = [point for (point,) in user.chart("Quality against memory").series]
    assert [(each.x / 10**9, each.ringed) for each in points] == [(4, True), (2, True), (1, True)]
    table = user.chart("Speed and size")
    cells = {each.text: table.text(0, at) for at, each in enumerate(table.columns)}
    assert (cells["Memory"], cells["On a graphics card"]) == ("4.0 GB", "25%")
    assert not user.scrolls_sideways_when_smallest()
    user.click_chart("Quality against memory", "Memory: 2.0 GB")
    assert user.page.review.drill_down.entrant_id.model == user.project.models[1].id


def test_a_sorting_task_shows_its_mix_ups_at_once_and_its_cases_by_text(user, server, make_file):
    show(user, make_file(inbox(server)))
    [row] = user.chart("Commonest mix-ups").rows
    assert (row.text, row.note) == ("delivery", "taken for “returns”")
    user.tab("Cases")
    cases = user.chart("Case by case")
    assert [cases.rows[at].text for at in (0, 2)] == ["Text 10", "Text 12"]
    assert [cases.text(2, column) for column in (0, 1)] == ["right", "wrong"]


def test_the_verdict_across_scenarios_is_in_the_window_the_report_and_the_json(
    user, server, make_file, cli
):
    project = inbox(server)
    whole = project.scenarios[0]
    halves = [replace(whole, name=f"Half {n}", id=f"h{n}", cases=whole.cases[n::2]) for n in (0, 1)]
    file = make_file(replace(project, scenarios=tuple(halves)))
    found = json.loads(cli("run", file.path, "--json")[1])
    assert [each["winner"] for each in found["scenarios"]] == [None, None]
    [across], best = found["overall_verdicts"], found["overall"][0]
    assert across["winner"] == "ollama:alpha"
    assert (best["low"], best["score"], best["high"]) == pytest.approx((0.68, 0.9, 0.98), abs=0.01)
    headline = "Across your 2 tasks, alpha is clearly ahead."
    assert headline in report_page(file, file.runs.latest())
    user.open(file)
    user.click("Results")
    user.sees(f"{headline} alpha averages 90% against 50% for beta")
    board = user.chart("Leaderboard")
    assert (board.columns[3].text, board.text(0, 3)) == ("Likely range", "68% to 98%")


def test_a_long_column_title_is_wrapped_and_not_shortened(qapp):
    canvas = Canvas(400, qapp.font())
    width = canvas.measure("these four", small=True)
    lines = wrapped(canvas, "Mean of these four tasks, altered", width)
    assert lines == ["Mean of", "these four", "tasks,", "altered"]
