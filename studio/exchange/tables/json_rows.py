"""JSON and JSON Lines."""

import json
import re
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path
from typing import Any

from studio.core.errors import InputError
from studio.core.limits import MAX_NESTING
from studio.exchange.files import parse_json, with_plain_newlines
from studio.exchange.tables.header_row import Cell, IsKnown
from studio.exchange.tables.nested_rows import unnested, with_answer_texts
from studio.exchange.tables.sheet import Sheet, from_records

# Maps of a case as project text has it, and the headers that their entries stand for.
_SPREAD = {
    "values": "var:",
    "vars": "var:",
    "tags": "tag:",
    "fields": "field:",
    "answers": "model:",
}
_LISTS_OF_A_CASE = ("history", "tools", "calls", "checks")
_SPACE = re.compile(r"[\s,]*")


class JsonText(str):
    """A value other than a text, kept as it was written: 1.50 does not become 1.5, and an object
    in a list is not quoted again. An empty one stands for null."""


_AS_WRITTEN: dict[str, Any] = dict.fromkeys(
    ("parse_int", "parse_float", "parse_constant"), JsonText
)


def read(path: Path, is_known: IsKnown, text: str) -> Sheet:
    nested: set[str] = set()
    rows = (
        record(row, where)
        for where, item in json_items(path, text)
        for row in unnested(item, is_known, nested)
    )
    found = from_records(path.name, rows)
    found.notes += [f"Made a row of each item under “{key}”." for key in sorted(nested)]
    return found


def json_items(path: Path, text: str) -> Iterator[tuple[str, object]]:
    """Files of lines are often named .json, and lists .jsonl, so the content decides."""
    values = _values(path, text)
    first = list(islice(values, 2))
    if len(first) != 1:
        return ((where, _as_row(value)) for where, value in chain(first, values))
    where, data = first[0][0], _as_row(first[0][1])
    if isinstance(data, dict) and not any(map(is_chat, data.values())):
        lists = [v for v in data.values() if isinstance(v, list) and v and isinstance(v[0], dict)]
        is_row = path.suffix.lower() != ".json" and "\n" not in text.strip()
        if not is_row and any(isinstance(each, list | dict) for each in data.values()):
            data = lists[0] if len(lists) == 1 else None
    if isinstance(data, dict):
        return iter([(where, data)])
    if not isinstance(data, list):
        raise InputError(f"{path.name} must hold one list, with an object for each row.")
    return ((f"{path.name}, item {n}", _as_row(item)) for n, item in enumerate(data, 1))


def _values(path: Path, text: str) -> Iterator[tuple[str, object]]:
    """Yield the JSON values that follow each other in the text, on one line each or on many."""
    decoder, text = json.JSONDecoder(**_AS_WRITTEN), with_plain_newlines(text)
    line, end = 1, 0
    while (start := len(_SPACE.match(text, end)[0]) + end) < len(text):  # type: ignore[index]
        line += text.count("\n", end, start)
        where = f"{path.name}, line {line}"
        try:
            value, end = decoder.raw_decode(text, start)
        except (ValueError, RecursionError):
            # Parse it again, for the message. In a file of lines, the fault is in this line.
            own = text[start:].partition("\n")[0]
            if own.rstrip()[-1] in "[{" or (not end and path.suffix.lower() == ".json"):
                parse_json("\n" * (line - 1) + text[start:], path.name, **_AS_WRITTEN)
            parse_json(own, where, **_AS_WRITTEN)
            raise
        yield where, value
        line += text.count("\n", start, end)


def is_chat(value: object) -> bool:
    """Whether it is a list of messages, as OpenAI or ShareGPT writes them."""
    return (
        isinstance(value, list)
        and bool(value)
        and all(isinstance(each, dict) for each in value)
        and all("role" in each or {"from", "value"} <= each.keys() for each in value)
        and any(each.get("role", each.get("from")) in ("user", "human") for each in value)
        and any(each.keys() & {"content", "value", "parts"} for each in value)
    )


def _as_row(item: object) -> object:
    return {"messages": item} if is_chat(item) else item


def parse_as_written(text: str) -> object:
    """Return the value of a JSON text, or None if it is not JSON."""
    try:
        return json.loads(text, **_AS_WRITTEN)
    except (ValueError, RecursionError):
        return None


def record(item: object, where: str) -> dict[str, Cell]:
    if not isinstance(item, dict):
        raise InputError(f"{where} must be an object with a value for each column.")
    cells: dict[str, Cell] = {}
    for key, value in with_answer_texts(item).items():
        if key in _LISTS_OF_A_CASE and isinstance(item.get("values"), dict):
            cells[f"case:{key}"] = as_text(value)
        elif key in _SPREAD and isinstance(value, dict):
            cells |= {_SPREAD[key] + as_text(name): as_text(each) for name, each in value.items()}
        elif isinstance(value, list):
            cells[as_text(key)] = list(map(_list_item, value))
        else:
            cells[as_text(key)] = as_text(value)
    return cells


def _list_item(value: object) -> str:
    return as_text(value) if type(value) is str else JsonText(as_text(value))


def as_text(value: object) -> str:
    """A map or a list becomes its JSON."""
    text = "" if value is None else str(value) if isinstance(value, str) else _json(value, 0)
    if text.isascii():
        return text
    # JSON can spell half of an emoji, which no file or model can take.
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _json(value: object, depth: int) -> str:
    if depth > MAX_NESTING:
        raise InputError(f"A value is nested more than the limit of {MAX_NESTING} levels deep.")
    if isinstance(value, dict):
        pairs = (f"{_json(str(key), 0)}: {_json(each, depth + 1)}" for key, each in value.items())
        return "{" + ", ".join(pairs) + "}"
    if isinstance(value, list | tuple):
        return "[" + ", ".join(_json(each, depth + 1) for each in value) + "]"
    if isinstance(value, JsonText):
        return str(value) or "null"
    if isinstance(value, str | bool | None):
        return json.dumps(value, ensure_ascii=False)
    if depth == 0 or isinstance(value, int | float):
        return str(value)
    return _json(str(value), 0)
