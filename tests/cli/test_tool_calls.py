"""Tool calls from a sheet to the scores, the exports and a filled sheet."""

import csv
import json
from pathlib import Path

import pytest

from tests.support.action_projects import ROWS, action_project
from tests.support.projects import json_lines


@pytest.fixture
def project(cli, server):
    action_project(server)
    with Path("home.csv").open("w", newline="") as sheet:
        csv.writer(sheet).writerows([("Request", "Action"), *(row[:2] for row in ROWS)])
    columns = ("--ask", "Request", "--expect", "Action")
    assert cli("new", "p.evalstudio", "--table", "home.csv", *columns)[0] == 0
    return "p.evalstudio"


def test_a_model_without_tools_gets_no_score_and_the_other_runs(cli, project, server):
    server.capabilities = {"alpha": ["completion", "tools"], "beta": ["completion"]}
    models = ("--model", "ollama:alpha", "--model", "ollama:beta")
    status, out, err = cli("run", project, *models, "--json")
    alpha, beta = json.loads(out)["scenarios"][0]["results"]
    assert (status, alpha["score"], beta["score"]) == (3, pytest.approx(2 / 6), None)
    assert "beta cannot call actions" in err
    assert {body["model"] for body in server.chats} == {"alpha"}
    offered = [each["function"]["name"] for each in server.chats[0]["tools"]]
    assert offered == ["set_light", "set_timer"]


def test_the_mistakes_are_printed_exported_and_reported(cli, project):
    status, out, _ = cli("run", project, "--model", "ollama:alpha")
    assert status == 0
    assert "wrong action" in out.lower()
    for name in ("out.jsonl", "out.csv", "out.html"):
        assert cli("export", project, name)[0] == 0
    lines = json_lines(Path("out.jsonl").read_text())
    mistakes = ["", "", "wrong-action", "wrong-arguments", "missed-call", "needless-call"]
    assert [" ".join(line["mistakes"]) for line in lines] == mistakes
    assert lines[5]["read"] == [{"name": "set_timer", "arguments": {"minutes": 5}}]
    with Path("out.csv").open(encoding="utf-8-sig") as sheet:
        assert [row["mistakes"] for row in csv.DictReader(sheet)] == mistakes
    assert "Kinds of mistake" in Path("out.html").read_text()


def test_a_sheet_is_filled_with_calls(cli, project):
    Path("new.csv").write_text("Request\nNeedless\nQuiet\n")
    assert cli("apply", project, "new.csv", "out.csv", "--model", "ollama:alpha")[0] == 0
    with Path("out.csv").open(encoding="utf-8-sig") as sheet:
        filled = [row["Action (model)"] for row in csv.DictReader(sheet)]
    assert filled == ["set_timer(minutes=5)", "(nothing)"]
