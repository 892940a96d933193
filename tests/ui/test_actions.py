"""Actions in the window: defining them, expecting calls, and reading what went wrong."""

import json
from dataclasses import replace

import pytest
from PySide6.QtWidgets import QApplication

from studio.core.cases.call_text import format_calls
from studio.core.setup.model import Model, Settings
from studio.core.setup.tools import ExpectedCall, ToolCall
from tests.support.action_projects import LIGHT, TIMER, action_project, tool, with_case
from tests.support.projects import echo_project, run, with_scenario


def expected(user):
    return [case.calls is not None and format_calls(case.calls) for case in user.scenario.cases]


def listed(user):
    user.settle()
    names = {case.id: case.name for case in user.scenario.cases}
    return [names[each] for each in user.page.review.drill_down.case_ids]


def test_an_action_is_defined_and_expected_without_any_json(user, make_file):
    user.open(make_file(echo_project(("Lights", "Thanks"))))
    user.click("Scoring")
    user.click("Actions")
    user.click("Run")
    user.sees("Add at least one action")
    user.click("Add an action…")
    user.type("set light\tSwitch a light")
    user.click("Add an argument")
    user.type("room")
    user.pick("Type of the argument", "One of a list")
    user.sees("List the values that “room” can have.")
    assert not user.dialog.accept_button.isEnabled()
    user.fill("Values of the argument", "kitchen; hall")
    user.click("Add an argument")
    user.type("level")
    user.press("Tab", "Down", "Tab", "Space")
    user.click("Add an argument")  # and leave it blank
    user.click("Add")
    rooms = {"type": "string", "enum": ["kitchen", "hall"]}
    light = tool("set_light", ["room"], room=rooms, level="integer")
    assert user.scenario.tools == (replace(light, description="Switch a light"),)

    user.click("Cases")
    user.click_cell(0, 0)
    user.choose("set_light", within="Expect an action")
    user.type("k\t50 | (left out)")
    user.choose("set_light", within="Expect an action")
    user.type("attic")
    user.sees("“room” must be one of kitchen, hall.")
    user.click_cell(1, 0)
    user.click("The model should call no action")
    first = ExpectedCall("set_light", {"room": ["kitchen"], "level": [50, ""]})
    calls = [case.calls for case in user.scenario.cases]
    assert calls == [(first, ExpectedCall("set_light", {"room": ["attic"]})), ()]
    user.click_cell(0, 0)
    user.click("Do not expect set_light")
    assert expected(user) == ["set_light(room=attic)", "(nothing)"]
    assert user.find("Accepted for room").text() == "attic"
    assert not user.scrolls_sideways_when_smallest()


def test_the_actions_and_their_listed_values_are_one_click_away(user, make_file):
    light = tool("set_light", ["room"], room={"type": "string", "enum": ["kitchen", "hall"]})
    project = action_project(rows=[("Lights", "set_light()", None)])
    user.open(make_file(with_scenario(project, tools=(light,))))
    user.click("Cases")
    user.click_cell(0, 0)
    user.choose("hall", within="Choose a value for room")
    assert expected(user) == ["set_light(room=hall)"]
    user.click("Prompts")
    user.click("Define the actions…")
    user.find("Add an action…")


@pytest.mark.parametrize("left_over", [(), ("Thanks",)])
def test_a_blank_is_pointed_out_before_the_run(user, make_file, left_over):
    user.open(make_file(with_case(action_project(), calls=None, expected=left_over)))
    user.click("Some cases get no score")
    user.sees("A blank is not scored")
    user.click("The model should call no action")
    user.wait_until(lambda: not user.all_named("Some cases get no score"))


def test_an_empty_reply_has_a_row_among_the_mistakes(user, server, make_file):
    rows = [("Silent", "(nothing)", ""), ("Missed", "set_timer()", ""), ("Quiet", "none", "Hi")]
    run(file := make_file(action_project(server, rows)))
    user.open(file)
    user.sees("33% right (1 of 3)")
    user.click_chart("Kinds of mistake", "Empty reply\nalpha: 1 of 3 answers.")
    assert listed(user) == ["Silent"]


def test_an_edit_carries_the_cases_along_and_keeps_what_the_form_cannot_show(user, make_file):
    user.open(make_file(action_project()))
    before = user.scenario
    user.click("Scoring")
    user.click("Paste actions as JSON…")
    odd = {"room": {"type": "string", "maxLength": 9}, "on": {"anyOf": [{"type": "boolean"}]}}
    pasted = {"name": "set_light", "inputSchema": {"properties": odd | {"level": {}}}}
    user.find("JSON schema").setPlainText(json.dumps(pasted))
    user.click("Use these actions")
    user.sees("Ollama does not show a model “maxLength”")
    user.click("Edit set_light")
    user.type("s")
    user.fill("Name", "set timer")
    user.sees("That name is already in use.")
    user.fill("Name", "lamp")
    user.fill("Name of the argument", "place")
    user.click("Save")
    lamp, timer = user.scenario.tools
    assert (timer, lamp.arguments) == (TIMER, {"place": odd["room"], "on": odd["on"], "level": {}})
    assert expected(user)[3] == "lamp(place=hall | the hall, on=yes)"
    user.click("Edit lamp")
    user.click("Remove this argument")
    user.click("Save")
    assert expected(user)[3] == "lamp(on=yes)"
    user.click("Remove lamp")
    user.sees("Change what is expected in 2 cases")
    user.press(*["Ctrl+Z"] * 4)
    assert user.scenario == before


def test_a_case_s_own_action_is_edited_in_its_form(user, make_file):
    project = with_case(with_scenario(action_project(), tools=(TIMER,)), tools=(LIGHT,))
    user.open(make_file(project))
    user.click("Cases")
    user.click_cell(0, 0)
    user.click("Edit set_light")
    user.fill("Name", "lamp")
    user.click("Save")
    assert expected(user)[0] == "lamp(room=kitchen, on=yes); set_timer(minutes=5)"
    assert user.scenario.cases[0].tools == (replace(LIGHT, name="lamp"),)
    assert user.scenario.cases[1:] == project.scenarios[0].cases[1:]


def test_each_kind_of_mistake_opens_onto_its_answers(user, server, make_file):
    run(file := make_file(action_project(server)))
    user.open(file)
    user.sees("33% right (2 of 6)")
    for mistake, case, shown in (
        ("Wrong action", "Action", "set_light(room=kitchen, on=true)"),
        ("Missing action", "Missed", "I cannot."),
        ("Needless action", "Needless", "set_timer(minutes=5)"),
        ("Wrong arguments", "Arguments", "hall | the hall"),
    ):
        user.click("Results")
        user.click_chart("Kinds of mistake", f"{mistake}\nalpha: 1 of 6 answers.")
        assert listed(user) == [case]
        user.sees(shown)
        assert f"\n{mistake}\n" in user.text()
        assert "{" not in user.text()
    user.find("room is wrong")
    user.click("Accept this answer as correct")
    user.click("Results")
    user.sees("50% right (3 of 6)")
    assert user.chart("Kinds of mistake").text(1, 0) == "0"
    user.click("Use a model…")
    user.click("Copy the schema")
    copied = json.loads(QApplication.clipboard().text())
    assert [each["function"]["name"] for each in copied] == ["set_light", "set_timer"]


def test_a_model_without_tools_is_pointed_out_before_the_run(user, server, make_file):
    project = action_project(server)
    server.capabilities = ["completion"]
    user.open(make_file(project))
    user.click("Run")
    user.sees("alpha cannot call actions")
    user.sees("look for “Calls actions”")
    assert not server.chats


def test_a_reply_can_be_tried(user, make_file):
    user.open(make_file(action_project()))
    user.click("Scoring")
    user.pick("Case to compare with", "Missed")
    user.fill("Reply to try", "set_timer(minutes=6)")
    user.sees("minutes: 6\nExpected: 5\nWrong")


@pytest.mark.parametrize("on", ["ollama", "llama-server"])
def test_granite_makes_scored_calls(user, make_file, request, on):
    if on == "ollama":
        spec = f"ollama:{request.getfixturevalue('ollama_tools')}"
    else:
        name = request.getfixturevalue("tools_gguf").file.name
        spec = f"openai:{name}@{request.getfixturevalue('llama_tools_url')}"
    rows = [
        ("Set a timer for 5 minutes.", "set_timer(minutes=5)", None),
        ("Set a timer for 12 minutes.", "set_timer(minutes=5)", None),
    ]
    timer = tool("set_timer", ["minutes"], minutes="integer")
    project = with_scenario(action_project(rows=rows), tools=(timer,))
    user.open(
        make_file(replace(project, models=(Model(spec, settings=Settings(0, max_tokens=40)),)))
    )
    user.click("Run")
    if on == "llama-server":
        user.click("Allow")  # since the server is new to this user
    user.sees("is finished", 180)
    user.sees("50% right (1 of 2)")
    user.click_chart("Kinds of mistake", "Wrong arguments")
    user.sees("set_timer(minutes=12)")
    runs = user.window.bench.document.file.runs
    [answer] = (each.answer for each in runs.case_results(runs.latest().run.id, 0, 1))
    assert answer.calls == (ToolCall("set_timer", {"minutes": 12}),)
