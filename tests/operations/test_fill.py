import csv
import json
from collections import Counter
from dataclasses import replace
from datetime import datetime

import pytest
from openpyxl import load_workbook

from studio.analysis.calibration.review_threshold import KnownAnswer, review_rule
from studio.backends.registry import backend_for, server_named_by
from studio.backends.servers import Servers
from studio.core.control import JobControl
from studio.core.errors import Cancelled
from studio.core.runs.answer import Answer, Status
from studio.core.runs.request import Request, chat_messages
from studio.core.setup.answer_format import AnswerFormat
from studio.core.setup.model import Model, Settings
from studio.core.setup.project import Case, Message
from studio.core.setup.recipe import Recipe, WeightedMetric
from studio.exchange.filled_sheet.source import read_source
from studio.kinds.registry import kind_of
from studio.operations.fill.fill import fill
from studio.operations.fill.task import FillTask, matched_columns, prepared
from tests.support.filling import (
    guesses_hard_ones,
    is_hard,
    messy_workbook,
    new_texts,
    promise_holds,
    team_project,
)
from tests.support.improving import topic_of
from tests.support.projects import choice_project, echo_project, receipt_project, run, with_scenario
from tests.support.scripted_ollama import chunk, done, question, says

ALPHA = ("--model", "ollama:alpha")


def write_csv(path, texts, heading="Text"):
    with path.open("w", newline="") as file:
        csv.writer(file).writerows([["id", heading], *enumerate(texts)])
    return path


def read_csv(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


@pytest.fixture
def project(make_file, server):
    server.reply = guesses_hard_ones
    file = make_file(team_project())
    file.close()
    return file.path


def test_the_doubtful_rows_are_marked_and_the_promise_is_measured(cli, project, server, tmp_path):
    texts = new_texts(30)
    messy_workbook(tmp_path / "in.xlsx", [*texts, texts[5]])
    status, out, said = cli("apply", project, "in.xlsx", "out.xlsx", *ALPHA, "--json")
    header, *rows = [row for row in load_workbook(tmp_path / "out.xlsx")["Inbox"].values if row[1]]
    assert header[4:] == ("Team (model)", "Review")
    assert all(row[5] for row in rows if row[4] != topic_of(row[1]))
    assert all(row[5] is None for row in rows if not is_hard(row[1]))
    assert [row[2] for row in rows[:3]] == ["Delivery", "Account", None]
    assert rows[0][5] == "It differs from your own answer."
    review = sum(bool(row[5]) for row in rows)
    assert (status, json.loads(out)) == (
        0,
        {"rows": 31, "generated": 150, "reused": 0, "failed": 0, "review": review},
    )
    assert len(server.chats) == 150
    assert "Unmarked rows were right 100% of the time (likely 9" in said
    assert f"{review} of 31 rows are marked." in said
    again = json.loads(
        cli("apply", project, "in.xlsx", "out.xlsx", *ALPHA, "--json", "--skip-labelled")[1]
    )
    assert (again["generated"], again["reused"]) == (0, 148)


def test_bad_replies_and_strange_rows_are_always_marked_with_the_reason(
    cli, project, server, tmp_path
):
    replies = {
        "<1001>": says("Hm."),
        "<1002>": [chunk('"billing"'), done("length")],
        "<1003>": (500, "out of memory"),
    }
    server.reply = lambda body: replies.get(question(body)[-6:]) or guesses_hard_ones(body)
    write_csv(tmp_path / "in.csv", [*new_texts(5)[1:], "Zwölf Boxkämpfer jagen Viktor", " "])
    status, out, _ = cli("apply", project, "in.csv", "out.csv", *ALPHA, "--accuracy", 0.5, "--json")
    assert [row["Review"] for row in read_csv(tmp_path / "out.csv")] == [
        "The reply could not be read.",
        "The reply was cut off.",
        "No answer. Ollama reported: out of memory",
        "",
        "It is unlike any tested case.",
        "There is nothing to ask in this row.",
    ]
    assert (status, json.loads(out)["failed"]) == (3, 1)


def test_fields_come_back_typed_and_a_value_that_is_not_in_the_text_is_marked(
    cli, make_file, server, tmp_path
):
    def reply(body):
        shop = (
            "Lidl"
            if "Boots" in question(body) and "7" in question(body)
            else question(body).split()[0]
        )
        return says(json.dumps({"shop": shop, "date": "31/01/2026", "total": 12.5, "paid": True}))

    server.reply = reply
    file = make_file(receipt_project())
    file.close()
    write_csv(tmp_path / "in.csv", ["Aldi 31/01/2026 € 12.50 yes", "Boots 02/03/2025 7 yes"])
    out = cli("apply", file.path, "in.csv", "out.xlsx", *ALPHA)[1]
    header, first, second = load_workbook(tmp_path / "out.xlsx").active.values
    assert header[2:] == ("shop (model)", "date (model)", "total (model)", "paid (model)", "Review")
    assert first[2:6] == ("Aldi", datetime(2026, 1, 31), 12.5, "yes")
    assert not first[6]
    assert second[6] == "“shop”, “date” and “total” are not in the text."
    assert "Unmarked rows can be wrong too, and nothing is promised" in out


def test_the_leader_is_the_default_and_the_lookup_needs_no_model(cli, make_file, server, tmp_path):
    server.reply = lambda body: (
        guesses_hard_ones(body) if "beta" in body["model"] else says("billing")
    )
    file = make_file(team_project(45, models=("ollama:alpha", "ollama:beta")))
    (tmp_path / "notes").mkdir()
    for number, text in enumerate(new_texts(3)):
        (tmp_path / "notes" / f"{number}.txt").write_text(text)
    assert "No run has a leader yet" in cli("apply", file.path, "notes", "out.csv")[2]
    assert cli("apply", file.path, "notes", "out.csv", "--model", "lookup")[0] == 0
    assert [row["Team (model)"] for row in read_csv(tmp_path / "out.csv")] == list(
        map(topic_of, new_texts(3))
    )
    assert server.chats == []
    run(file)
    assert cli("apply", file.path, "notes", "out.csv")[0] == 0
    assert {body["model"] for body in server.chats[90:]} == {"beta"}
    assert len(file.runs.all()) == 1


@pytest.mark.parametrize(
    ("heading", "out", "message"),
    [
        ("Message", "out.csv", "in.csv has no column “text”. It has id and Message."),
        ("text", "in.csv", "never overwritten"),
        ("text", "out.pdf", "must end in .csv or .xlsx"),
    ],
)
def test_bad_input_is_refused_before_a_model_is_asked(
    cli, project, server, tmp_path, heading, out, message
):
    write_csv(tmp_path / "in.csv", new_texts(3), heading)
    status, _, said = cli("apply", project, "in.csv", out, *ALPHA)
    assert (status, server.chats) == (2, [])
    assert message in said


def test_a_stopped_fill_asks_nothing_twice_outlives_a_run_and_can_be_cleared(
    make_file, server, tmp_path
):
    file, control = make_file(team_project(45)), JobControl()
    scenario = prepared(file.project.scenarios[0])
    source = read_source(write_csv(tmp_path / "in.csv", new_texts(20)), ["text"])
    columns = matched_columns(source, scenario, scenario.prompts[0])
    task = FillTask(source, scenario, scenario.prompts[0], file.project.models[0], columns)
    server.reply = lambda body: (
        (len(server.chats) == 50 and control.stop()) or guesses_hard_ones(body)
    )
    with pytest.raises(Cancelled):
        fill(file, task, Servers(), control, lambda progress: None)
    server.reply = guesses_hard_ones
    file.runs.delete(run(file).run_id)
    counts = fill(file, task, Servers(), JobControl(), lambda progress: None).counts
    assert counts in (Counter(generated=16, reused=49), Counter(generated=15, reused=50))
    run(file)
    assert (file.answers.clear_outside_runs(), run(file).generated) == (65, 0)


def applied(cli, file, tmp_path, texts, *options):
    """The rows that come back, and what the command printed."""
    file.close()
    write_csv(tmp_path / "in.csv", texts)
    _, out, said = cli("apply", file.path, "in.csv", "out.csv", *(options or ALPHA))
    assert out, said
    return read_csv(tmp_path / "out.csv"), out


def typed_project(answer, expected):
    cases = tuple(Case(f"C{n}", {"text": f"Number {n}"}, (e,)) for n, e in enumerate(expected))
    recipe = Recipe((WeightedMetric(answer.kind),))
    return with_scenario(echo_project(recipe=recipe), cases=cases, answer=answer)


@pytest.mark.parametrize(
    ("project", "reply", "cell"),
    [
        (typed_project(AnswerFormat("number"), ["1", "2.5", "3"]), '{"answer": -2.5}', "-2.5"),
        (
            typed_project(AnswerFormat("label", several=True), ["a1; b2", "c3"]),
            '["b2", "a1"]',
            "a1; b2",
        ),
        (echo_project(), "=Free text", "'=Free text"),
        (choice_project(), "wrong", "wrong"),
    ],
)
def test_each_kind_of_answer_comes_back_as_a_cell(
    cli, make_file, server, tmp_path, project, reply, cell
):
    server.reply = lambda body: says(reply)
    [row], _ = applied(cli, make_file(project), tmp_path, ["Number 9"])
    assert row["Answer (model)"] == cell


def test_an_optional_field_that_cannot_be_read_is_marked_and_an_absent_one_is_not(
    cli, make_file, server, tmp_path
):
    def reply(body):
        day = "some day" if "Boots" in question(body) else None
        shop = question(body).split()[0]
        return says(json.dumps({"shop": shop, "date": day, "total": 3, "paid": True}))

    server.reply = reply
    file = make_file(receipt_project(("31/01/2026", "02/03/2025", "")))
    rows, _ = applied(cli, file, tmp_path, ["Aldi 31/01/2026 3 yes", "Boots 02/03/2025 3 no"])
    assert [row["Review"] for row in rows] == ["", "No value for “date” could be read."]


def test_an_unlabelled_case_makes_no_row_familiar(cli, make_file, tmp_path):
    project, strange = team_project(45), "Zwölf Boxkämpfer jagen Viktor"
    cases = (*project.scenarios[0].cases, Case("Unlabelled", {"text": strange}))
    file = make_file(with_scenario(project, cases=cases))
    [row], _ = applied(cli, file, tmp_path, [strange], "--model", "lookup")
    assert row["Review"] == "It is unlike any tested case."


@pytest.mark.parametrize(
    ("reply", "said", "review"),
    [
        ("Hm.", "Too few tested cases got a usable answer", "The reply could not be read."),
        ("billing", "Even its surest answers", "Answers like this were not right often enough"),
    ],
)
def test_a_poor_model_gets_the_true_reason(cli, make_file, server, tmp_path, reply, said, review):
    server.reply = lambda body: [chunk(reply, logprobs=[{"token": "x", "logprob": -0.01}]), done()]
    rows, out = applied(cli, make_file(team_project(45)), tmp_path, new_texts(2))
    assert said in out
    assert all(row["Review"].startswith(review) for row in rows)


def test_new_headings_differ_from_the_sheets_own_in_more_than_letter_case(cli, project, tmp_path):
    (tmp_path / "in.csv").write_text(f"text,Team (model),REVIEW\n{new_texts(1)[0]},old,mine\n")
    cli("apply", project, "in.csv", "out.csv", "--model", "lookup")
    [row] = read_csv(tmp_path / "out.csv")
    assert list(row)[1:] == ["Team (model)", "REVIEW", "Team (model) 2", "Review 2"]


def test_an_empty_column_is_not_taken_for_a_labelled_sheet(cli, project, tmp_path):
    (tmp_path / "in.csv").write_text("id,Text,Team\n1,,billing\n2,,\n")
    said = cli("apply", project, "in.csv", "out.csv", *ALPHA, "--skip-labelled")[2]
    assert "Every row is empty under “Text”" in said


def test_a_scenario_without_cases_is_refused_plainly(cli, make_file, tmp_path):
    (file := make_file(echo_project(()))).close()
    write_csv(tmp_path / "in.csv", ["one"])
    status, _, said = cli("apply", file.path, "in.csv", "out.csv", *ALPHA)
    assert (status, "case" in said) == (2, True)


def test_the_judging_cases_play_no_part_in_the_threshold():
    choosing = [KnownAnswer({"s": n / 40}, n >= 10, False) for n in range(40)]
    good, bad = (
        [KnownAnswer({"s": n / 40}, right, n == 39) for n in range(40)] for right in (True, False)
    )
    rules = [review_rule(choosing, judging, 0.98) for judging in (good, bad)]
    assert rules[0].threshold == rules[1].threshold == pytest.approx(0.05 + 0.95 * 10 / 40)
    assert [(r.promise.accuracy, r.promise.unmarked) for r in rules] == [(1, 29), (0, 29)]
    hopeless = review_rule(bad, good, 0.8)
    assert (hopeless.promise, hopeless.doubts({"s": 1})) == (None, True)


def test_a_signal_that_says_nothing_is_not_used():
    known = [
        KnownAnswer({"s": n / 40, "noise": n * 7 % 10 / 10}, n >= 15, False) for n in range(40)
    ]
    assert review_rule(known, known, 0.9).signals == ("s",)


@pytest.mark.parametrize(("cases", "wanted", "skill"), [(60, 0.8, 0.3), (150, 0.95, 0.2)])
def test_the_promises_lower_bound_holds(cases, wanted, skill):
    made, held = promise_holds(200, cases, wanted, skill)
    assert made > 100
    assert held >= 0.93 * made


def test_real_servers_say_how_likely_a_reply_was(ollama, llama_url):
    messages = chat_messages([Message("user", "Say yes.")])
    for model in map(Model, ("ollama:smollm2:135m", f"openai:smollm2@{llama_url}")):
        request = Request(model.name, messages, Settings(0, max_tokens=3, context=512))
        backend = backend_for(
            model, Servers(added=(replace(server_named_by(model), any_name=True),))
        )
        plain, asked = (
            backend.ask(replace(request, logprobs=on), JobControl()) for on in (False, True)
        )
        backend.close()
        assert (plain.lowest_logprob, plain.text) == (None, asked.text)
        assert -6 < asked.lowest_logprob < 0


def test_yes_and_no_come_back_in_the_users_spelling():
    scenario = receipt_project().scenarios[0]
    spelt = zip(scenario.cases, ("Y", "N", "N"), strict=True)
    scenario = replace(
        scenario, cases=tuple(replace(c, fields=c.fields | {"paid": p}) for c, p in spelt)
    )
    answer = Answer(Status.OK, '{"shop": "Aldi", "paid": false}')
    assert kind_of(scenario).sheet_values(scenario, scenario.cases[0], answer)[3] == "N"
