"""Tools and expected calls in project text."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Annotated, Any

from pydantic import BeforeValidator, Field, JsonValue

from studio.core.cases.call_text import calls_in_cell
from studio.core.setup.tools import ExpectedCall, Tool
from studio.exchange.validation import Name, StrictSchema
from studio.kinds.tool_call.definitions import NO_ARGUMENTS, checked_tools


class ToolSchema(StrictSchema):
    name: Name
    description: str = ""
    parameters: dict[str, JsonValue] | None = None


def _listed(value: object) -> object:
    return value if isinstance(value, list) else [value]


class CallSchema(StrictSchema):
    name: Name
    arguments: dict[str, Annotated[list[JsonValue], BeforeValidator(_listed)]] = Field({})


def _from_spelling(value: object) -> object:
    """The calls may also be one text, as in a cell."""
    return calls_data(calls_in_cell(value) or ()) if isinstance(value, str) and value else value


Calls = Annotated[list[CallSchema] | None, BeforeValidator(_from_spelling)]


def read_tools(parsed: Sequence[ToolSchema]) -> tuple[Tool, ...]:
    return checked_tools(
        [Tool(t.name, t.description, t.parameters or NO_ARGUMENTS) for t in parsed]
    )


def read_expected_calls(parsed: Sequence[CallSchema] | None) -> tuple[ExpectedCall, ...] | None:
    return None if parsed is None else tuple(ExpectedCall(c.name, c.arguments) for c in parsed)


def tools_data(tools: Sequence[Tool]) -> list[dict[str, Any]]:
    return list(map(asdict, tools))


def calls_data(calls: Sequence[ExpectedCall]) -> list[dict[str, Any]]:
    return list(map(asdict, calls))
