from dataclasses import replace

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel

from studio.core.setup.model import Model
from studio.core.setup.project import Case
from studio.operations.run import scorer as run_scorer
from studio.ui.answers.answer_card import AnswerCard
from tests.support.projects import echo_project, run, with_scenario
from tests.support.scripted_hub import REPO
from tests.support.scripted_ollama import HANG, chunk, done, question, says


def overall(user):
    user.settle()
    return [bars[0].value for bars in user.chart("Overall").bars]


def test_results_fill_in_and_a_stopped_run_is_finished(user, server, make_file, monkeypatch):
    monkeypatch.setattr(run_scorer, "SECONDS_BETWEEN_SCORING", 0)
    server.reply = lambda body: (
        [chunk("so far"), HANG] if len(server.chats) == 5 else says(question(body))
    )
    user.open(make_file(echo_project()))
    user.click("Run")
    user.sees("4 of 6 · alpha · about")
    user.sees("so far")
    overall = user.find("Overall")
    user.wait_until(lambda: "on 2 cases" in overall.chart.bars[0][0].element.about)

    user.click("Pause")
    user.sees("paused")
    user.click("Resume")
    user.click("Stop")
    user.sees("This run is unfinished")
    user.click("Finish run")
    user.sees("Run 1 is finished: 2 new answers, 4 reused")


def test_closing_during_a_run_asks_first(user, server, make_file):
    server.reply = lambda body: [HANG]
    user.open(make_file(echo_project()))
    user.click("Run")
    user.wait_until(server.hanging.is_set)
    assert not user.window.close()
    user.click("Keep running")
    assert user.window.bench.runs.under_way
    user.window.close()
    user.click("Stop and leave")
    assert not user.window.isVisible()


def test_run_leads_to_what_is_missing(user, make_file):
    project = echo_project()
    user.open(
        make_file(
            with_scenario(project, cases=(*project.scenarios[0].cases, Case("New", {"text": "x"})))
        )
    )
    user.click("Run")
    user.sees("Some cases cannot be scored")  # the top bar has a “Show me” of its own
    user.sees("“New” has no expected answer.")
    user.click("Show me")
    user.type("y\n")
    assert user.scenario.cases[-1].expected == ("y",)


def test_a_missing_model_is_pointed_out_and_its_answers_fail(user, server, make_file):
    user.open(make_file(echo_project(models=("ollama:alpha", "ollama:absent"))))
    user.click("Run")
    user.sees("absent is not installed")
    user.click("Run anyway")
    user.sees("absent: 6 answers failed.")
    assert overall(user) == [1, None]
    user.click("Models")
    user.sees("Not installed")


def test_a_download_states_its_size_and_waits_for_consent(user, make_file, empty_hub_cache):
    user.open(make_file(replace(echo_project(), models=(Model(f"builtin:{REPO}"),))))
    user.click("Run")
    user.sees("Download 3 MB?")
    user.click("Cancel")
    user.settle()
    assert empty_hub_cache.fetched == []

    user.click("Models")
    user.click("Download tiny")
    user.sees("Download 3 MB?")
    user.click("Download")
    user.sees("of 3 MB · downloading")
    user.settle()
    assert "model.safetensors" in empty_hub_cache.fetched
    assert not user.all_named("Download tiny")


def test_sliders_preview_and_rescoring_keeps_the_earlier_run(user, server, make_file):
    server.reply = lambda body: says("one")
    file = make_file(echo_project(("one", "none")))
    run(file)
    server.chats.clear()
    user.open(file)
    user.click("Scoring")
    user.click("More")
    user.choose("Similar spelling (edit distance)", within="Add a measure")
    user.sees("needs the answers measured again")
    user.click("Re-score")
    user.sees("Scored again as run 2")
    user.find("Weight of Exactly the same").setFocus()
    user.press("Home")
    user.settle()
    assert user.page.effect.chart.chart.bars[0][0].value == 0.875

    user.click("Results")
    user.sees("have changed since this run")
    assert overall(user) == [0.575]
    user.pick("Run on view", "Run 1")
    assert overall(user) == [0.5]
    assert server.chats == []


def test_a_bar_opens_its_answers_which_stay_plain_text(user, server, make_file):
    markup = "<h1>a & b</h1><img src=x>"
    replies = {"alpha": [chunk(markup), done("length")], "beta": [chunk(thinking="hm"), done()]}
    server.reply = lambda body: replies[body["model"]] if question(body) == "<i>" else says("one")
    file = make_file(echo_project(("one", "<i>"), ("ollama:alpha", "ollama:beta")))
    run(file)
    user.open(file)
    user.sees("2 cut off for lack of room")
    user.tab("Cases")
    user.click_chart("Case by case", "Case <i>")
    for text in ("Case <i>", markup, "Cut off", "Empty", "×2", "Fail 0.00"):
        user.sees(text)
    assert all(w.textFormat() == Qt.TextFormat.PlainText for w in user.window.findChildren(QLabel))
    user.click("Thinking")
    user.sees("hm")
    user.click("Why this score")
    user.sees("Exactly the same")
    user.press("Down")
    user.settle()
    assert [
        card.text.text() for card in user.page.findChildren(AnswerCard) if card.isVisible()
    ] == ["one"] * 2
