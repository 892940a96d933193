"""Reading tools from JSON, and checking them."""

from collections.abc import Sequence
from typing import Any

from pydantic_core import from_json

from studio.core.cases.call_text import NAME
from studio.core.errors import InputError
from studio.core.formatting import quoted
from studio.core.json_values import is_storable
from studio.core.limits import MAX_ARGUMENTS, MAX_TOOLS, require_at_most
from studio.core.setup.tools import Tool

NO_ARGUMENTS = {"type": "object", "properties": {}}
_SCHEMA_KEYS = ("parameters", "input_schema", "inputSchema")  # OpenAI's, Anthropic's and MCP's


def tools_from_json(text: str) -> tuple[Tool, ...]:
    """Read one tool, a list of them, or a request that has the list under `tools`."""
    try:
        data = from_json(text.encode(errors="replace"), allow_inf_nan=False)
    except ValueError as error:
        raise InputError(f"This is not valid JSON: {error}.") from error
    if isinstance(data, dict):
        data = data.get("tools", data.get("functions", [data]))
    if not (isinstance(data, list) and data and is_storable(data)):
        raise InputError("This is neither an action nor a list of them.")
    return checked_tools([tool_from_json(each, number) for number, each in enumerate(data, 1)])


def tool_from_json(data: Any, number: int = 1) -> Tool:
    if isinstance(data, dict) and isinstance(data.get("function"), dict):
        data = data["function"]
    if isinstance(data, dict) and "name" not in data and "properties" in data:
        schema = {key: value for key, value in data.items() if key not in ("title", "description")}
        data = data | {"name": data.get("title"), "parameters": schema}
    if not (isinstance(data, dict) and isinstance(data.get("name"), str) and data["name"]):
        raise InputError(f"Action {number} has no “name”.")
    parameters = next((data[key] for key in _SCHEMA_KEYS if data.get(key)), NO_ARGUMENTS)
    if not isinstance(parameters, dict):
        raise InputError(
            f"The arguments (“parameters”) of {quoted([data['name']])} are not a JSON schema."
        )
    return Tool(data["name"], str(data.get("description") or ""), parameters)


def checked_tools(tools: Sequence[Tool]) -> tuple[Tool, ...]:
    require_at_most("The list", len(tools), MAX_TOOLS, "actions")
    for at, tool in enumerate(tools):
        if objection := name_objection(tool.name, [each.name for each in tools[:at]]):
            raise InputError(f"The action {quoted([tool.name])}: {objection}")
        if not isinstance(tool.parameters.get("properties", {}), dict):
            raise InputError(f"The properties of {quoted([tool.name])} must each have a name.")
        require_at_most(
            f"The action {quoted([tool.name])}", len(tool.arguments), MAX_ARGUMENTS, "arguments"
        )
    return tuple(tools)


def name_objection(name: str, taken: Sequence[str]) -> str:
    if not NAME.fullmatch(name):
        return "Use only letters, digits, hyphens and underscores in a name."
    return "That name is already in use." if name in taken else ""
