"""Reading a table as people really save one. Cells stay the text that the user saw."""

import csv
import io
import re
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

from studio.core.errors import InputError
from studio.core.limits import MAX_CASES, MAX_TEXT_CHARACTERS, require_at_most
from studio.core.wording import count, folded, listing
from studio.exchange.files import numbered_lines, parse_json, read_text

Cell = str | list[str]  # only JSON has lists
_SEPARATORS = ",;\t|"
_SEPARATOR_LINE = re.compile(r'"?sep=(.)"?[ \t]*\r?\n', re.I)
_SAMPLE_ROWS = 50


@dataclass(slots=True)
class Table:
    name: str
    headers: list[str]
    rows: list[dict[str, Cell]]
    notes: list[str] = field(default_factory=list)  # what was skipped


def read_table(path: Path, is_known: Callable[[str], bool]) -> Table:
    """`is_known` recognises the headers that tell the header row from a title above it."""
    suffix = path.suffix.lower()
    if suffix in (".csv", ".tsv", ".txt"):
        table = _read_separated(path, is_known)
    elif suffix in (".jsonl", ".ndjson"):
        table = _from_objects(path, ((at, _json(line, at)) for at, line in numbered_lines(path)))
    elif suffix == ".json":
        items = _json(read_text(path), path.name)
        if not isinstance(items, list):
            raise InputError(f"{path.name} must hold a list, with one object for each row.")
        table = _from_objects(path, ((f"{path.name}, item {n}", i) for n, i in enumerate(items, 1)))
    else:
        raise InputError(f"{path.name} is not a table. Save it as .csv, .tsv, .json or .jsonl.")
    if not table.rows:
        raise InputError(f"{path.name} has no rows of data.")
    require_at_most(path.name, len(table.rows), MAX_CASES, "rows")
    return table


def _json(text: str, where: str) -> object:
    return parse_json(text, where, parse_int=str, parse_float=str, parse_constant=str)


def _from_objects(path: Path, objects: Iterable[tuple[str, object]]) -> Table:
    headers: dict[str, str] = {}
    rows = []
    for where, item in islice(objects, MAX_CASES + 1):
        if not isinstance(item, dict):
            raise InputError(f"{where} must be an object with a value for each column.")
        row: dict[str, Cell] = {}
        for key, value in item.items():
            header = headers.setdefault(folded(key), key.strip())
            place = f"{where}: “{key}”"
            is_list = isinstance(value, list)
            row[header] = [_text(each, place) for each in value] if is_list else _text(value, place)
        rows.append(row)
    return Table(path.name, list(headers.values()), rows)


def _text(value: object, where: str) -> str:
    if isinstance(value, dict | list):
        raise InputError(f"{where} must be text or a list of texts.")
    if isinstance(value, str):
        # JSON can spell half of an emoji, which no file or model can take.
        return value.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return "" if value is None else str(value).lower()


def _read_separated(path: Path, is_known: Callable[[str], bool]) -> Table:
    csv.field_size_limit(MAX_TEXT_CHARACTERS)
    text = read_text(path)
    stated = _SEPARATOR_LINE.match(text)
    if stated:
        text = "\n" + text[stated.end() :]
    separator = stated[1] if stated else max(_SEPARATORS, key=lambda s: _fit(text, s, is_known))
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, strict=True)
    numbered: list[tuple[int, list[str]]] = []
    line = 1
    try:
        for cells in reader:
            if any(map(str.strip, cells)):
                numbered.append((line, cells))
                require_at_most(path.name, len(numbered), MAX_CASES + _SAMPLE_ROWS, "rows or more")
            line = reader.line_num + 1
    except csv.Error as error:
        cause = "a quotation mark is not closed, or text follows a closing one"
        if "field limit" in str(error):
            cause = f"a cell has more than the limit of {MAX_TEXT_CHARACTERS:,} characters"
        raise InputError(f"{path.name}, line {line}: {cause}.") from error
    if not numbered:
        raise InputError(f"{path.name} is empty.")
    start = _header_position([cells for _, cells in numbered[:_SAMPLE_ROWS]], is_known)
    table = _from_grid(path, numbered[start][1], numbered[start + 1 :])
    if start:
        table.notes.append(f"Skipped {count(start, 'line')} above the header of {path.name}.")
    return table


def _fit(text: str, separator: str, is_known: Callable[[str], bool]) -> tuple[int, int]:
    """How well a separator does: by the headers that it brings out, then by its columns."""
    reader = csv.reader(io.StringIO(text[:MAX_TEXT_CHARACTERS], newline=""), delimiter=separator)
    rows = list(islice(filter(any, reader), _SAMPLE_ROWS)) or [[]]
    header = rows[_header_position(rows, is_known)]
    return sum(map(is_known, header)), len(header)


def _header_position(rows: list[list[str]], is_known: Callable[[str], bool]) -> int:
    filled = [[cell for cell in row if cell.strip()] for row in rows]
    wide = [at for at, cells in enumerate(filled) if len(cells) > 1] or [0]
    return next((at for at in wide if any(map(is_known, filled[at]))), wide[0])


def _from_grid(path: Path, header: list[str], numbered: list[tuple[int, list[str]]]) -> Table:
    columns = {at: cell.strip() for at, cell in enumerate(header) if cell.strip()}
    uses = Counter(map(folded, columns.values()))
    if twice := [f"“{name}”" for name in columns.values() if uses[folded(name)] > 1]:
        raise InputError(f"{path.name} has columns of the same name: {listing(twice)}.")
    rows: list[dict[str, Cell]] = []
    for line, cells in numbered:
        for at, cell in enumerate(cells):
            if at not in columns and cell.strip():
                raise InputError(
                    f"{path.name}, line {line}: “{cell[:40]}” is in column {at + 1}, which has no "
                    "header. Name the column, or put quotation marks around text with a separator."
                )
        if cells != header:  # repeated where two files were joined
            rows.append(
                {name: cells[at] if at < len(cells) else "" for at, name in columns.items()}
            )
    return Table(path.name, list(columns.values()), rows)
