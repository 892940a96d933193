"""A case's expected calls: what is wrong with them, and taking them from a sheet's text."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import islice

from studio.core.cases.call_text import (
    calls_in_cell,
    format_calls,
    is_unparsed,
    parse_calls,
)
from studio.core.cases.problems import BLANK_CALLS, CellProblem, has_expected
from studio.core.formatting import quoted
from studio.core.limits import MAX_TOOLS
from studio.core.setup.project import Case, Scenario
from studio.core.setup.tools import ExpectedCall, Tool
from studio.kinds.tool_call.values import objection_to_value

_NOT_SCORED = "Until then, this case is not scored."


def offered_tools(scenario: Scenario, case: Case) -> dict[str, Tool]:
    """By name. A case's own tool takes the place of the scenario's of that name."""
    return {tool.name: tool for tool in (*scenario.tools, *case.tools)}


def calls_problem(scenario: Scenario, case: Case) -> CellProblem | None:
    if case.calls is None and has_expected(case) and not case.checks:
        return BLANK_CALLS  # it has only the values of another kind of answer
    tools = offered_tools(scenario, case)
    if len(case.calls or ()) > MAX_TOOLS:
        return CellProblem("Too many", f"Expect at most {MAX_TOOLS} calls. {_NOT_SCORED}")
    for call in case.calls or ():
        if call.name not in tools and is_unparsed(call):
            advice = f"Write it like {_spelling(call, tools)}, or type (nothing). {_NOT_SCORED}"
            return CellProblem("Cannot be read", advice)
        if call.name not in tools:
            advice = f"Correct {quoted([call.name])}, or add it on the Scoring page. {_NOT_SCORED}"
            return CellProblem("No such action", advice)
        # A published benchmark is scored as it stands, slips included.
        if not scenario.benchmark and (problem := _argument_problem(call, tools[call.name])):
            return problem
    return None


def _spelling(call: ExpectedCall, tools: dict[str, Tool]) -> str:
    """An example of a call, to the user's own action that the cell seems to mean."""
    if not tools:
        return "set_light(room=kitchen, on=yes)"
    named = (tool for name, tool in tools.items() if name.casefold() in call.name.casefold())
    tool = next(named, next(iter(tools.values())))
    return f"{tool.name}({', '.join(f'{name}=…' for name in islice(tool.arguments, 4))})"


def _argument_problem(call: ExpectedCall, tool: Tool) -> CellProblem | None:
    schemas = tool.arguments
    for name, accepted in call.arguments.items():
        if name not in schemas and "properties" in tool.parameters:
            advice = f"{call.name} has no argument {quoted([name])}. Correct that. {_NOT_SCORED}"
            return CellProblem("No such argument", advice)
        objections = [
            ("given" if name in tool.required else "")
            if value == ""
            else objection_to_value(value, schemas.get(name, {}))
            for value in accepted
        ]
        if objections and all(objections):
            advice = f"{quoted([name])} must be {objections[0]}. Correct that. {_NOT_SCORED}"
            return CellProblem("Impossible value", advice)
    return None


def with_expected_as_calls(case: Case) -> Case:
    """Read a sheet's expected answer as calls. Any further ones become accepted readings."""
    if not (texts := list(filter(str.strip, case.expected))):
        return case
    if case.calls is not None and parse_calls(texts[0]) is None:
        return replace(case, expected=())  # the words that went with a chat's calls
    others = (format_calls(calls_in_cell(text) or ()) for text in texts[1:])
    accepted = tuple(dict.fromkeys([*case.accepted, *others]))
    return replace(case, expected=(), calls=calls_in_cell(texts[0]), accepted=accepted)


def expects_calls_as_text(case: Case) -> bool:
    return len(case.expected) == 1 and parse_calls(case.expected[0]) is not None


def looks_like_calls(cells: Iterable[str]) -> bool:
    """Whether most of a column is calls. Without any argument, they may be names in code."""
    read = [parse_calls(cell) for cell in islice(filter(str.strip, cells), 200)]
    with_arguments = any(call.arguments for calls in read for call in calls or ())
    return with_arguments and read.count(None) <= len(read) / 5
