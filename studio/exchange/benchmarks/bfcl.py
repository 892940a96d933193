"""The Berkeley Function Calling Leaderboard's single-turn sets (Patil et al., 2025)."""

import re
from dataclasses import replace
from functools import partial
from itertools import islice, product
from pathlib import Path
from typing import Any

from studio.core.errors import InputError
from studio.core.json_values import is_storable
from studio.core.setup.answer_format import AnswerFormat
from studio.core.setup.project import SPEAKERS, Case, Message, Scenario
from studio.core.setup.tools import TOOL_CALL, ExpectedCall, Tool
from studio.exchange.benchmarks.dataset_files import Row, cases_from, files_in, json_lines
from studio.exchange.benchmarks.definition import Benchmark, BenchmarkCases
from studio.kinds.tool_call.definitions import checked_tools
from studio.scoring.leaderboard_tasks import TASK_RULES
from studio.scoring.recipes import weighted

ANSWERS = "possible_answer"
MOST_COMBINATIONS = 1000  # of the accepted values inside one argument
# The first set was renamed in version 4.
_SETS = ("simple_python", "simple", "multiple", "parallel", "parallel_multiple", "irrelevance")
_OTHER_SETS = re.compile(r"java|multi_turn|memory|web_search|exec|rest|sql|chatable|_relevance")
_JSON_TYPES = {"dict": "object", "float": "number", "tuple": "array", "any": "string"}


def read(source: Path, shots: int) -> BenchmarkCases:
    if shots:
        raise InputError("BFCL has no solved examples, so it cannot be given shots.")
    folder = source.parent if source.name == ANSWERS else source
    newest = (sorted(folder.glob(f"BFCL_v?_{name}.json"))[-1:] for name in _SETS)
    paths = [path for found in newest for path in found]
    paths = paths or files_in(source, "BFCL_v4_simple_python.json", scored=True)
    return BenchmarkCases([case for path in paths for case in _cases_in(path)])


def _cases_in(path: Path) -> list[Case]:
    if _OTHER_SETS.search(path.stem) and path.stem.startswith("BFCL"):
        raise InputError(
            f"{path.name} cannot be scored here. The sets that can be are those in Python that "
            "have one turn and list their accepted calls, and those that expect no call."
        )
    if "irrelevance" in path.stem:
        return cases_from([path], partial(_case, None), json_lines)
    if not (key := path.parent / ANSWERS / path.name).is_file():
        raise InputError(f"The accepted calls are missing. They belong in {ANSWERS}/{path.name}.")
    expected = {case.name: case.calls for case in cases_from([key], _solution, json_lines)}
    return cases_from([path], partial(_case, expected), json_lines)


def _solution(row: Row, at: int) -> Case:
    calls = (
        ExpectedCall(_tool_name(name), {key: _accepted(each) for key, each in arguments.items()})
        for call in _storable(row)["ground_truth"]
        for name, arguments in call.items()
    )
    return Case(row["id"], calls=tuple(calls))


def _case(expected: dict[str, Any] | None, row: Row, at: int) -> Case:
    name, (turn, *later) = _storable(row)["id"], row["question"]
    messages = [Message(each["role"], each["content"]) for each in turn]
    if later or messages[-1].role != "user":
        raise ValueError("it must have one turn, which ends with the user's message")
    if not all(each.role in SPEAKERS and isinstance(each.content, str) for each in messages):
        raise ValueError("a message is not text, or has an unknown role")
    if expected is not None and name not in expected:
        raise ValueError(f"{ANSWERS} has no line for “{name}”")
    tools = [
        Tool(_tool_name(each["name"]), str(each["description"]), _schema(each["parameters"]))
        for each in row["function"]
    ]
    return Case(
        name,
        {"question": messages[-1].content},
        tags={"set": re.sub(r"(_python)?_[\d-]+$", "", name).replace("_", " ")},
        history=tuple(messages[:-1]),
        tools=checked_tools(tools),
        calls=() if expected is None else expected[name],
    )


def _storable(row: Row) -> Row:
    if not is_storable(row):
        raise ValueError("it is nested too deeply, or holds a value that JSON does not have")
    return row


def _tool_name(name: str) -> str:
    """OpenAI's protocol allows no dot in a name, so the leaderboard replaces it too."""
    return name.replace(".", "_")


def _schema(given: dict[str, Any]) -> dict[str, Any]:
    """The files name Python's types where a server expects JSON's."""
    schema = given | {"type": _JSON_TYPES.get(name := given.get("type", "any"), name)}
    if "properties" in given:
        schema["properties"] = {key: _schema(each) for key, each in given["properties"].items()}
    if "items" in given:
        schema["items"] = _schema(given["items"])
    return schema


def _accepted(values: object) -> list[Any]:
    listed = values if isinstance(values, list) else [values]
    return [each for value in listed for each in _combinations(value)]


def _combinations(value: Any) -> list[Any]:
    """Each key of an object has accepted values of its own. List the whole values that follow."""
    if not isinstance(value, dict | list):
        return [value]
    parts = map(_accepted, value.values()) if isinstance(value, dict) else map(_combinations, value)
    found = list(islice(product(*parts), MOST_COMBINATIONS + 1))
    if len(found) > MOST_COMBINATIONS:
        raise ValueError(f"an argument has more than {MOST_COMBINATIONS:,} accepted values")
    if isinstance(value, list):
        return list(map(list, found))
    return [{k: v for k, v in zip(value, each, strict=True) if v != ""} for each in found]


def _posed(scenario: Scenario, name: str) -> Scenario:
    recipe = replace(scenario.recipe, metrics=weighted(TASK_RULES[name].metrics))
    return replace(scenario, recipe=recipe, answer=AnswerFormat(TOOL_CALL), benchmark=name)


BFCL = Benchmark(
    title="BFCL",
    about="Calling actions: one, one of several, several at once, or none if none fits. "
    "It needs a model that calls actions.",
    credit="Berkeley Function Calling Leaderboard, Apache 2.0 licence",
    size=TASK_RULES["bfcl"].questions,
    messages=(Message("user", "{{question}}"),),
    read=read,
    repo="gorilla-llm/Berkeley-Function-Calling-Leaderboard",
    hub_files=tuple(
        (f"{folder}BFCL_v?_{name}.json",) for folder in ("", f"{ANSWERS}/") for name in _SETS
    ),
    tokens=(330, 0),
    written_tokens=60,
    average_by="set",
    posed=_posed,
    several_files=True,
)
