"""Reading the Berkeley Function Calling Leaderboard's files."""

import json
from collections import Counter

import pytest

from studio.backends.base import finished_answer
from studio.core.errors import InputError
from studio.core.runs.answer import Timing
from studio.core.setup.tools import ExpectedCall, ToolCall
from studio.exchange.benchmarks import read_benchmark
from studio.kinds.registry import kind_of
from tests.support.benchmark_data import real

PROPERTIES = {
    "sides": {"type": "tuple", "items": {"type": "float"}},
    "style": {"type": "dict", "properties": {"unit": {"type": "any"}}},
}
QUESTION = {
    "id": "simple_python_0",
    "question": [[{"role": "user", "content": "Area of 2 by 3?"}]],
    "function": [
        {
            "name": "math.area",
            "description": "Area",
            "parameters": {"type": "dict", "properties": PROPERTIES},
        }
    ],
}
ACCEPTED = {"sides": [[2, 3], [3, 2]], "style": [{"unit": ["m", ""]}, ""]}
ANSWER = {"id": "simple_python_0", "ground_truth": [{"math.area": ACCEPTED}]}


def written(folder, question=QUESTION, answer=ANSWER, name="BFCL_v4_simple_python.json"):
    (folder / name).write_text(json.dumps(question))
    if answer:
        (folder / "possible_answer").mkdir()
        (folder / "possible_answer" / name).write_text(json.dumps(answer))
    return folder / name


def test_names_types_and_nested_accepted_values_are_translated(tmp_path):
    [case] = read_benchmark("bfcl", written(tmp_path).parent).cases
    [tool] = case.tools
    assert (tool.name, tool.parameters["type"]) == ("math_area", "object")
    assert tool.arguments == {
        "sides": {"type": "array", "items": {"type": "number"}},
        "style": {"type": "object", "properties": {"unit": {"type": "string"}}},
    }
    accepted = ACCEPTED | {"style": [{"unit": "m"}, {}, ""]}
    assert case.calls == (ExpectedCall("math_area", accepted),)


@pytest.mark.parametrize(
    ("change", "complaint"),
    [
        ({"answer": None}, "They belong in possible_answer/BFCL_v4_simple_python.json"),
        ({"answer": ANSWER | {"id": "other"}}, "has no line for “simple_python_0”"),
        ({"question": QUESTION | {"question": QUESTION["question"] * 2}}, "must have one turn"),
        ({"question": QUESTION | {"function": [5]}}, "not in this benchmark's format"),
        ({"name": "BFCL_v4_simple_java.json"}, "cannot be scored here"),
    ],
)
def test_a_wrong_file_is_refused_with_the_reason(tmp_path, change, complaint):
    with pytest.raises(InputError, match=complaint):
        read_benchmark("bfcl", written(tmp_path, **change))


def test_the_real_files_import_whole_and_their_own_answers_pass():
    scenario = read_benchmark("bfcl", real("bfcl"))
    sets = Counter(case.tags["set"] for case in scenario.cases)
    assert sets == dict.fromkeys(("simple", "multiple", "parallel", "irrelevance"), 100)

    def score(case, calls):
        answer = finished_answer("Here you are.", "", False, Timing(), calls=calls)
        return kind_of(scenario).measure(scenario, case, answer).values["tool-call"]

    for case in scenario.cases:
        right = [
            ToolCall(call.name, {n: v[0] for n, v in call.arguments.items() if v[0] != ""})
            for call in reversed(case.calls)
        ]
        one_more = [*right, ToolCall(case.tools[0].name, {})]
        assert (score(case, right), score(case, one_more)) == (1, 0), case.name
