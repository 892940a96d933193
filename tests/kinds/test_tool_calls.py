"""Tool calls: how they are spelt, compared, stored and switched to and from."""

import json
import random
from contextlib import closing
from dataclasses import replace

import pytest

from studio.backends.base import finished_answer
from studio.core.cases.call_text import calls_in_cell, format_calls, parse_accepted, parse_calls
from studio.core.cases.columns import CaseColumn
from studio.core.cases.edits import merged_in
from studio.core.errors import InputError
from studio.core.runs.answer import Timing
from studio.core.runs.written_calls import extract_calls
from studio.core.setup.project import Case
from studio.core.setup.tools import ExpectedCall, Tool, ToolCall
from studio.exchange.cases.reader import read_cases
from studio.exchange.cases.writer import export_cases
from studio.exchange.project_text.reader import read_project
from studio.exchange.project_text.writer import write_project
from studio.kinds.registry import KINDS
from studio.kinds.switching import with_kind
from studio.kinds.tool_call.definitions import tools_from_json
from studio.kinds.tool_call.dropped_keywords import dropped_in_words
from studio.kinds.tool_call.tool_edits import ToolEdit
from studio.store.project_file import ProjectFile
from tests.support.action_projects import (
    FIVE,
    KITCHEN,
    LIGHT,
    TIMER,
    action_project,
    tool,
    with_case,
)
from tests.support.projects import AWKWARD_TEXTS, echo_project, receipt_project, with_scenario

KIND = KINDS["tool-call"]
SCENARIO = action_project().scenarios[0]
AWKWARD = [
    *AWKWARD_TEXTS,
    *("5", "1e5", "1e-05", "true", "a|b", "f(x)", "x=1", " pad", "'q'", "“q”", "(left out)", "[1]"),
    *(5, -0.5, 8.854e-12, 1e-05, 1e22, 10**30, True, None, [], ["a, b", 1, ""], {"k y": [{}]}),
]


def measured(cell, made=(), text="", tools=(), cut_off=False):
    answer = finished_answer(text, "", cut_off, Timing(), calls=[ToolCall(*each) for each in made])
    values = KIND.measure(SCENARIO, Case("", calls=calls_in_cell(cell), tools=tools), answer).values
    return [name for name, value in values.items() if value]


@pytest.mark.parametrize(
    ("text", "arguments"),
    [
        (
            "f(room=kitchen | the kitchen, on=yes)",
            {"room": ["kitchen", "the kitchen"], "on": ["yes"]},
        ),
        ("f(city=Paris, France, n=2,)", {"city": ["Paris, France"], "n": [2]}),
        ("f( a = Anna's (old) room | (Left out) )", {"a": ["Anna's (old) room", ""]}),
        (
            "f(a='x, y', b=“z”, c=007, d=1.50)",
            {"a": ["x, y"], "b": ["z"], "c": ["007"], "d": ["1.50"]},
        ),
        ("f(items=[milk, 2] | [])", {"items": [["milk", 2], []]}),
        ("f()", {}),
    ],
)
def test_a_call_is_read_as_a_person_would_write_it(text, arguments):
    assert parse_calls(f"{text};\n{text}") == (ExpectedCall("f", arguments),) * 2


@pytest.mark.parametrize(
    "text", ["f(a=", "f(a)", "f(a=1) then", "f(a=1, a=2)", "turn it on", "f(a=" + "[" * 5000]
)
def test_a_cell_that_cannot_be_read_keeps_its_text_and_is_not_scored(text):
    case = Case("", calls=calls_in_cell(text))
    assert CaseColumn("calls").text(case) == text
    assert KIND.cell_problem(SCENARIO, case, CaseColumn("calls")).title == "Cannot be read"
    assert (KIND.can_score(SCENARIO, case), measured(text, [FIVE])) == (False, [])


def test_any_value_comes_back_from_its_spelling_and_any_typing_is_stable():
    calls = (ExpectedCall("a.b", {"x y": AWKWARD, "z": ["", "(anything)"]}), ExpectedCall("g"))
    assert repr(calls_in_cell(format_calls(calls))) == repr(calls)
    rng, pieces = random.Random(0), ["f(", "a=", "b", "1", *"()[]{}|,;:\"' \\"]
    for _ in range(5000):
        text = "f(a=" + "".join(rng.choices(pieces, k=rng.randrange(7))) + ")"
        assert calls_in_cell(format_calls(calls_in_cell(text))) == calls_in_cell(text)
        assert parse_accepted(text)


def test_commas_need_no_quotes_while_editing_and_the_stored_spelling_keeps_them():
    calls = calls_in_cell("pay(sum=12,50, to=Paris, France)")
    assert format_calls(calls, bare_commas=True) == "pay(sum=12,50, to=Paris, France)"
    assert format_calls(calls) == 'pay(sum="12,50", to="Paris, France")'
    rng = random.Random(0)
    for _ in range(5000):
        a, b = ("".join(rng.choices("1a,,. =", k=rng.randrange(1, 6))) for _ in range(2))
        calls = (ExpectedCall("f", {"x": [a, b], "y": [b, [a]]}),)
        assert calls_in_cell(format_calls(calls, bare_commas=True)) == calls


@pytest.mark.parametrize(
    ("schema", "accepted", "right", "wrong"),
    [
        (
            "string",
            "living room",
            ["Living_Room", "living-room."],
            ["room", "", None, ["living room"]],
        ),
        ("string", "New York, NY", ["new york ny"], ["New York"]),
        ("string", "1.5", ["1.5", "1.50"], ["15", "-1.5", 1.5]),
        ("string", "2x**2 + 1", ["2*x^2 + 1", "2 * x**2 + 1"], ["2x*2 + 1", "2x2 + 1"]),
        ("string", "2*3", ["2*3"], ["23", "2^3"]),
        ("string", "john.smith@acme.com", ["John.Smith@acme.com"], ["johnsmith@acme.com"]),
        ("string", "/etc/a/b", ["/etc/a/b"], ["etcab", "/etc/ab"]),
        ("array", "[a_b.txt]", [["a_b.txt"]], [["ab.txt"]]),
        ("string", "007", ["007"], ["7"]),
        ("string", "2026-01-31", ["31 January 2026"], ["2026-13-1", "2026-01-30"]),
        ("string", "07:30", ["07:30"], ["07:31", "730"]),
        ("string", "(anything)", ["x"], ["", None, 5]),
        ("integer", "50 | 60", [50, 60.0], ["50", 55, True]),
        ("integer", "1", [1], [True]),
        ("number", "1,250.50", [1250.5], [1250, 1.2505]),
        ("number", "8.854e-12", [8.854e-12], [0, 8.9e-12]),
        ("boolean", "no", [False], [True, "no", 0, None]),
        ("integer", "0 | (left out)", [0, None], [1, False]),
        (
            {"type": "array", "items": {"type": "integer"}},
            "[1, 2]",
            [[1, 2]],
            [[2, 1], ["1", 2], [1]],
        ),
        ("array", "milk", [["Milk"]], ["milk", []]),
        ("object", "{size: 2, hot: yes}", [{"hot": True, "size": 2}], [{"size": 2}, 2]),
        ({"anyOf": [{"type": "integer"}, {"type": "null"}]}, "5", [5], ["5"]),
        ({}, "5", [5, "5"], [6, {"a": 5}]),
    ],
)
def test_values_are_compared_as_what_they_are(schema, accepted, right, wrong):
    tools = (tool("f", a=schema),)
    found = [measured(f"f(a={accepted})", [("f", {"a": a})], tools=tools) for a in right + wrong]
    assert found == [["tool-call"]] * len(right) + [["wrong-arguments"]] * len(wrong)


WRITTEN = '<tool_call>{"name": "set_timer", "arguments": {"minutes": 5}}'


@pytest.mark.parametrize(
    ("cell", "made", "text", "outcome"),
    [
        ("set_timer(minutes=5)", [FIVE], "Done.", "tool-call"),
        ("set_timer()", [FIVE], "", "tool-call"),  # the tool needs it, so any value will do
        ("set_timer()", [("set_timer", {})], "", "wrong-arguments"),
        (
            "set_timer(minutes=5)",
            [("set_timer", {"minutes": 5, "label": "x"})],
            "",
            "wrong-arguments",
        ),
        ("set_timer(minutes=5)", [("set_timer", {"minutes": 5, "odd": 1})], "", "wrong-arguments"),
        ("set_timer(minutes=5)", [("set_timer", '{"minutes": 5')], "", "wrong-arguments"),
        ("set_timer(minutes=5, label=tea)", [FIVE], "", "wrong-arguments"),
        ("set_timer(minutes=5)", [("invented", {})], "", "wrong-action"),
        ("set_timer(minutes=5)", [FIVE, FIVE], "", "needless-call"),
        ("set_timer(minutes=5); set_timer(minutes=5)", [FIVE], "", "missed-call"),
        ("set_timer(minutes=6)", [KITCHEN, FIVE], "", "wrong-arguments needless-call"),
        # Pairing the first that fits would leave the second without a partner.
        (
            "set_timer(minutes=5 | 6); set_timer(minutes=5)",
            [FIVE, ("set_timer", {"minutes": 6})],
            "",
            "tool-call",
        ),
        ("(nothing)", [], "I could use set_timer (if you like).", "tool-call"),
        ("(nothing)", [], "<tool_call>[]</tool_call>", "tool-call"),
        ("(nothing)", [], "", ""),
        ("(nothing)", [], WRITTEN, "needless-call call-as-text"),
        ("set_timer(minutes=5)", [], WRITTEN, "missed-call call-as-text"),
        ("set_timer(minutes=5)", [], "Sure: set_timer(minutes=5)", "missed-call call-as-text"),
    ],
)
def test_each_mistake_has_its_name(cell, made, text, outcome):
    assert measured(cell, made, text) == outcome.split()


def test_a_call_that_was_cut_off_is_not_blamed_on_the_server():
    assert measured("set_timer()", text=WRITTEN[:40], cut_off=True) == ["missed-call"]


@pytest.mark.parametrize(
    ("cell", "title"),
    [
        ("set_lamp(room=hall)", "No such action"),
        ("set_light(place=hall)", "No such argument"),
        ("set_light(on=dim)", "Impossible value"),
        ("set_light(level=1.5)", "Impossible value"),
        ("set_light(room=(left out))", "Impossible value"),
        ("set_light(room=5, on=Yes, level=50%)", None),
    ],
)
def test_an_expected_call_that_no_model_could_make_is_marked(cell, title):
    problem = KIND.cell_problem(SCENARIO, Case("", calls=calls_in_cell(cell)), CaseColumn("calls"))
    assert (problem and problem.title) == title


def test_a_mistyped_cell_is_shown_how_to_call_the_user_s_own_action():
    case = Case("", calls=calls_in_cell("set_timer 5"))
    advice = KIND.cell_problem(SCENARIO, case, CaseColumn("calls")).advice
    assert advice.startswith("Write it like set_timer(minutes=…, label=…), or type (nothing).")


def test_none_expects_no_action_unless_it_is_written_as_a_call():
    assert [calls_in_cell(text) for text in ("none", " No action. ", "(None)")] == [()] * 3
    assert [call.name for call in calls_in_cell("none()")] == ["none"]


@pytest.mark.parametrize(
    "text",
    [
        "set_light(room=kitchen, on=yes)",
        "[set_light(room='kitchen', on=True)]",
        'set_light({"room": "kitchen", "on": true})',
        '```json\n[{"name": "set_light", "parameters": {"room": "kitchen", "on": true}}]\n```',
        '{"set_light": {"room": "kitchen", "on": true}}',
        json.dumps([{"function": {"name": "set_light", "arguments": json.dumps(KITCHEN[1])}}]),
    ],
)
def test_calls_are_found_in_the_usual_layouts(text):
    assert extract_calls(text, [LIGHT]) == [ToolCall(*KITCHEN)]


def test_tools_and_calls_come_back_from_text_the_file_and_a_sheet(tmp_path, make_file):
    schema = {"enum": AWKWARD, "default": None, "minimum": 0.5, "description": "5"}
    odd = tool("odd", ["true"], type=schema, true={"type": ["string", "null"]})
    calls = (ExpectedCall("odd", {"type": AWKWARD, "true": ["", "5"]}),)
    project = with_case(action_project(), tools=(odd,), calls=calls)
    cases = (*project.scenarios[0].cases, Case("Unsaid"), Case("Bad", calls=calls_in_cell("f(")))
    project = with_scenario(project, cases=cases)
    [scenario] = project.scenarios

    write_project(project, tmp_path / "p.yaml")
    [read] = read_project(tmp_path / "p.yaml").project.scenarios
    # repr tells 1 from true and from 1.0, which equality does not.
    assert (read, repr(read.cases)) == (scenario, repr(cases))
    (file := make_file(project)).close()
    with closing(ProjectFile.open(file.path)) as again:
        [read] = again.project.scenarios
    assert (read, repr(read.cases)) == (scenario, repr(cases))
    export_cases(cases, tmp_path / "cases.csv")
    imported, _ = read_cases(tmp_path / "cases.csv")
    assert (imported, repr(imported[0].calls)) == (cases, repr(calls))


def test_edits_to_an_exported_sheets_tools_and_calls_are_taken(tmp_path):
    cases = (Case("a", {"text": "x"}, tools=(TIMER,), calls=calls_in_cell("set_timer(minutes=5)")),)
    export_cases(cases, path := tmp_path / "cases.csv")
    path.write_bytes(path.read_bytes().replace(b"Set timer", b"Edited").replace(b"=5", b"=9"))
    [case] = merged_in(cases, read_cases(path)[0])
    assert (case.tools[0].description, case.calls[0].arguments) == ("Edited", {"minutes": [9]})
    assert merged_in(cases, (replace(case, tools=()),))[0].tools == (TIMER,)


def test_a_benchmark_ignores_separators_even_in_an_address():
    case = Case("", calls=calls_in_cell("set_timer(label=a_b.txt)"))
    made = [ToolCall("set_timer", {"minutes": 1, "label": "ab.txt"})]
    answer = finished_answer("", "", False, Timing(), calls=made)
    assert KIND.measure(replace(SCENARIO, benchmark="bfcl"), case, answer).values["tool-call"] == 1


def test_renaming_an_action_renames_its_accepted_readings():
    case = Case("", calls=(), accepted=("set_timer(minutes=6, label=tea)", "No (sorry)."))
    edit = ToolEdit(TIMER, tool("timer", length="number"), {"minutes": "length"})
    [edited] = edit.apply_to_scenario(replace(SCENARIO, cases=(case,))).cases
    assert (edited.calls, edited.accepted) == ((), ("timer(length=6)", "No (sorry)."))


TEXT = """
name: Home
scenarios:
  - name: Home
    answer: {kind: tool-call}
    prompts: [{messages: [{role: user, content: "{{text}}"}]}]
    tools:
      - name: set_light
        parameters: {type: object, properties: {level: {maximum: 0.50, enum: [1, on, "2"]}}}
      - {name: stop}
    cases:
      - calls: [{name: set_light, arguments: {room: [kitchen, 1.10, ""], level: 50}}]
      - calls: []
      - calls: stop()
      - values: {calls: 5, tools: true}
"""


def test_project_text_keeps_the_types_of_a_schema(tmp_path):
    (path := tmp_path / "p.yaml").write_text(TEXT)
    [scenario] = read_project(path).project.scenarios
    assert scenario.tools[0].arguments == {"level": {"maximum": 0.5, "enum": [1, "on", "2"]}}
    assert [case.calls for case in scenario.cases] == [
        (ExpectedCall("set_light", {"room": ["kitchen", "1.10", ""], "level": [50]}),),
        (),
        (ExpectedCall("stop"),),
        None,
    ]
    assert scenario.cases[3].values == {"calls": "5", "tools": "true"}
    assert list(scenario.recipe.shares) == ["tool-call"]
    for old, new, words in [
        ("{kind: tool-call}", "text", "kind: tool-call"),
        ("{name: stop}", "{name: set_light}", "already in use"),
        ("{name: stop}", "{name: stop it}", "only letters"),
    ]:
        path.write_text(TEXT.replace(old, new))
        with pytest.raises(InputError, match=words):
            read_project(path)


@pytest.mark.parametrize("other", [name for name in KINDS if name != "tool-call"])
def test_switching_away_from_calls_and_back_loses_nothing(other):
    [scenario] = with_case(action_project(), calls=calls_in_cell("half typed(")).scenarios
    away = with_kind(scenario, other)
    back = with_kind(away, "tool-call")
    assert all(case.calls is None for case in away.cases)
    assert (back.cases, back.tools, back.recipe) == (
        scenario.cases,
        scenario.tools,
        scenario.recipe,
    )


@pytest.mark.parametrize(
    ("name", "project"), [("text", echo_project()), ("fields", receipt_project())]
)
def test_switching_to_calls_and_back_loses_nothing(name, project):
    [scenario] = project.scenarios
    assert with_kind(with_kind(scenario, "tool-call"), name).cases == scenario.cases


def test_a_sheet_of_calls_brings_its_actions():
    cells = ("dim(room=hall, level=5, on=yes)", "dim(room=den, on=no); buy(items=[milk])")
    scenario = with_kind(echo_project(cells).scenarios[0], "tool-call")
    dim = tool("dim", ["room", "on"], room="string", level="integer", on="boolean")
    buy = tool("buy", ["items"], items={"type": "array", "items": {"type": "string"}})
    assert scenario.tools == tuple(replace(each, description="") for each in (dim, buy))


def test_a_pasted_schema_may_be_in_any_usual_layout():
    plain = {"name": TIMER.name, "description": TIMER.description}
    for data in (
        plain | {"parameters": TIMER.parameters},
        {"tools": [{"type": "function", "function": plain | {"parameters": TIMER.parameters}}]},
        [plain | {"inputSchema": TIMER.parameters}],
        TIMER.parameters | {"title": TIMER.name, "description": TIMER.description},
    ):
        assert tools_from_json(json.dumps(data)) == (TIMER,)
    for text in ("", "[]", "5", "[5]", '{"name": "f", "parameters": 5}', "[" * 9999):
        with pytest.raises(InputError):
            tools_from_json(text)
    with pytest.raises(InputError, match="has 101 arguments"):
        tools_from_json(json.dumps({"title": "f", "properties": dict.fromkeys(range(101), 1)}))
    assert dropped_in_words([LIGHT, Tool("f", "", {})]) == ""
    assert "“maximum”" in dropped_in_words([tool("f", a={"type": "integer", "maximum": 9})])
