"""Finding calls in a text: an imported answer, or a reply that wrote a call and did not make it."""

import json
import re
from collections.abc import Sequence
from contextlib import suppress
from itertools import islice
from typing import Any

from pydantic_core import from_json

from studio.core.cases.call_text import CallParser, format_value
from studio.core.json_values import is_storable
from studio.core.setup.tools import Tool, ToolCall

MOST_TRIED = 100  # places in one text at which a call may start
MOST_SEARCHED = 20_000  # characters
_START = re.compile(r"""\{(?=\s*")|(?<![\w./-])(\w[\w./-]*+)\(""")
# An empty list is how some models say that they call nothing.
_MARKUP = re.compile(r"(<\|?tool_calls?\|?>|\[TOOL_CALLS\])(?!\s*\[\s*\])|<function=")
_YES_NO = {"yes": True, "true": True, "no": False, "false": False}
_DECODER = json.JSONDecoder()


def tool_call(name: str, arguments: object) -> ToolCall:
    """Make a call of what a server sent. Arguments that are no JSON object are kept as text."""
    text = arguments if isinstance(arguments, str) else json.dumps(arguments)
    try:
        parsed = from_json(text.strip() or "{}", allow_inf_nan=False)
    except (ValueError, TypeError):
        return ToolCall(name, text)
    if parsed is None:
        return ToolCall(name, {})
    return ToolCall(name, parsed if isinstance(parsed, dict) and is_storable(parsed) else text)


def extract_calls(text: str, tools: Sequence[Tool]) -> list[ToolCall]:
    """Read JSON in the usual layouts, `name({…})`, and `name(argument=value)`."""
    text, offered = text[:MOST_SEARCHED], {tool.name: tool for tool in tools}
    calls, end = list[ToolCall](), 0
    for start in islice(_START.finditer(text), MOST_TRIED):
        if start.start() < end:
            continue
        with suppress(ValueError, RecursionError):
            if not (name := start[1]):
                data, after = _DECODER.raw_decode(text, start.start())
                if call := _call_in(data, offered):
                    calls, end = [*calls, call], after
            elif text.startswith("{", start.end()):
                data, end = _DECODER.raw_decode(text, start.end())
                calls.append(tool_call(name, data))
            elif name in offered or not text[end : start.start()].strip(" \n;,["):
                reader = CallParser(text, start.start())
                calls.append(_typed(name, reader.call().arguments, offered.get(name)))
                end = reader.at
    return [call for call in calls if is_storable(call.name)]


def attempts_call(text: str, tools: Sequence[Tool]) -> bool:
    """Whether the text holds a call of one of the tools, even a broken one."""
    names = {tool.name for tool in tools}
    named = re.findall(r"""["'](?:name|function|tool)["']\s*:\s*["']([^"']{1,200})""", text)
    found = (call.name for call in extract_calls(text, tools))
    return bool(_MARKUP.search(text)) or not names.isdisjoint([*named, *found])


def _call_in(data: dict[str, Any], offered: dict[str, Tool]) -> ToolCall | None:
    name = data.get("name")
    key = next((key for key in ("arguments", "parameters", "args", "input") if key in data), "")
    if isinstance(name, str) and (key or name in offered):
        return tool_call(name, data.get(key))
    if len(data) == 1 and (only := next(iter(data))) in offered:
        return tool_call(only, data[only])
    return None


def _typed(name: str, arguments: dict[str, list[Any]], tool: Tool | None) -> ToolCall:
    schemas = tool.arguments if tool else {}
    given = ((key, values[0]) for key, values in arguments.items() if values[0] != "")
    return ToolCall(name, {key: _as_declared(value, schemas.get(key, {})) for key, value in given})


def _as_declared(value: Any, schema: object) -> Any:
    """A bare word does not show its type, so the tool's schema decides."""
    if not isinstance(schema, dict) or isinstance(value, dict) or value is None:
        return value
    declared = schema.get("type")
    if isinstance(value, list) or declared == "array":
        items = value if isinstance(value, list) else [value]
        return [_as_declared(item, schema.get("items")) for item in items]
    if not isinstance(value, str):
        return format_value(value) if declared == "string" else value
    if declared in ("number", "integer") and re.fullmatch(r"-?[0-9]{1,20}\.?[0-9]*", value):
        return float(value)
    return _YES_NO.get(value.casefold(), value) if declared == "boolean" else value
