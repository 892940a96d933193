"""Working out a scenario's tools from its cases."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from studio.core.cases.call_text import ANYTHING, is_unparsed
from studio.core.limits import MAX_TOOLS
from studio.core.setup.project import Scenario
from studio.core.setup.tools import ExpectedCall, Tool
from studio.kinds.tool_call.values import json_type


def with_common_tools_shared(scenario: Scenario) -> Scenario:
    """Move the tools that every case has into the scenario."""
    cases = scenario.cases
    common = [t for case in cases[:1] for t in case.tools if all(t in c.tools for c in cases)]
    if not common:
        return scenario
    cases = tuple(replace(c, tools=tuple(t for t in c.tools if t not in common)) for c in cases)
    return replace(scenario, cases=cases, tools=(*scenario.tools, *common))


def with_tools_from_cases(scenario: Scenario) -> Scenario:
    """Give a scenario that has no tools those that its cases expect, still without descriptions."""
    if scenario.tools or any(case.tools for case in scenario.cases):
        return scenario
    uses: dict[str, list[ExpectedCall]] = {}
    for call in (call for case in scenario.cases for call in case.calls or ()):
        if not is_unparsed(call):
            uses.setdefault(call.name, []).append(call)
    tools = (_tool_for(name, calls) for name, calls in list(uses.items())[:MAX_TOOLS])
    return replace(scenario, tools=tuple(tools))


def _tool_for(name: str, calls: list[ExpectedCall]) -> Tool:
    names = dict.fromkeys(key for call in calls for key in call.arguments)
    values = {key: [v for call in calls for v in call.arguments.get(key, [""])] for key in names}
    properties = {key: _schema_for(its) for key, its in values.items()}
    required = [key for key, its in values.items() if "" not in its]
    return Tool(name, "", {"type": "object", "properties": properties, "required": required})


def _schema_for(values: Iterable[Any]) -> dict[str, Any]:
    given = [value for value in values if value not in ("", ANYTHING, None)]
    types = {"boolean" if value in ("yes", "no") else json_type(value) for value in given}
    if "array" in types:
        items = (item for value in given if isinstance(value, list) for item in value)
        return {"type": "array", "items": _schema_for(items)}
    if types == {"integer", "number"}:
        return {"type": "number"}
    return {"type": types.pop() if len(types) == 1 else "string"}
