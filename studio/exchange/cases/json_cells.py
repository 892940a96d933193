"""A case's earlier turns, tools and expected calls, each as the JSON in one cell of a table."""

from typing import Any

from pydantic import RootModel
from pydantic_core import to_json

from studio.core.cases.call_text import calls_in_cell
from studio.core.errors import InputError
from studio.core.setup.project import SPEAKERS, Message
from studio.core.setup.tools import ExpectedCall, Tool, ToolCall
from studio.exchange.files import parse_json
from studio.exchange.tables.json_rows import as_text
from studio.exchange.validation import validated

HISTORY, TOOLS, CALLS = "case:history", "case:tools", "case:calls"
INSTRUCTIONS = "case:instructions"  # a chat's system message, which fills the variable below
INSTRUCTIONS_VARIABLE = "instructions"
_TITLES = {
    HISTORY: "Earlier turns",
    TOOLS: "Actions",
    CALLS: "Expected actions",
    INSTRUCTIONS: "Instructions",
}
_SCHEMAS: dict[str, Any] = {
    HISTORY: RootModel[tuple[Message, ...]],
    TOOLS: RootModel[tuple[Tool, ...]],
    CALLS: RootModel[tuple[ExpectedCall, ...]],
}


def json_cell(items: object) -> str:
    return to_json(items).decode()


def items_in_cell(header: str, cell: str, case_name: str) -> tuple[Any, ...]:
    if header == CALLS and not cell.lstrip().startswith(("[{", "[]")):
        return calls_in_cell(cell) or ()  # as they are typed in the grid
    where = f"The “{header}” cell of “{case_name}”"
    return tuple(validated(_SCHEMAS[header], parse_json(cell, where), where).root)


def header_in_words(header: str) -> str:
    return _TITLES.get(header, header)


def cell_in_words(header: str, cell: object) -> str:
    """For a preview, which should show no JSON."""
    text = as_text(cell)
    if not text or header not in _SCHEMAS:
        return text
    try:
        return "\n".join(map(_in_words, items_in_cell(header, text, ""))) or "(none)"
    except InputError:
        return text


def _in_words(item: Message | Tool | ExpectedCall) -> str:
    if isinstance(item, Message):
        return f"{SPEAKERS[item.role]}: {item.content}"
    if isinstance(item, Tool):
        return item.name
    first = {name: values[0] for name, values in item.arguments.items() if values}
    return ToolCall(item.name, first).text
