"""Rows as a file holds them, and finding the table among them."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

from studio.core.errors import InputError
from studio.core.formatting import count, folded, listing
from studio.core.limits import (
    MAX_CASES,
    MAX_COLUMNS,
    MAX_FILE_BYTES,
    MAX_TABLE_CELLS,
    MAX_TEXT_CHARACTERS,
    require_at_most,
)
from studio.exchange.tables.header_row import (
    SAMPLE_ROWS,
    Cell,
    IsKnown,
    Row,
    has_header,
    header_position,
    starts_with_data,
    table_likeness,
)

# A spreadsheet would take a CSV cell that starts so for a formula, so our export puts ' before it.
FORMULA_START = re.compile(r"'*[=+\-@\t\r]")


@dataclass(slots=True)
class Sheet:
    """The raw rows of a file, before its header has been found."""

    name: str
    rows: list[Row]  # none of them empty
    notes: list[str] = field(default_factory=list)
    keyed: bool = False  # the first row is the header for certain
    ragged_is_fault: bool = False  # a cell beyond the header may be a stray separator's doing
    copied: bool = False  # from the clipboard, so it may well have no header
    sheet_names: list[str] = field(default_factory=list)
    sheet_name: str = ""
    separator: str = ""  # of delimited text
    plain_quotes: bool = False  # in it, quotation marks are ordinary text
    encoding: str = ""  # of a text file
    path: Path | None = None  # of the file or folder, from where any files that it names are found


@dataclass(slots=True)
class Table:
    """The headers and data rows that were found in a sheet."""

    name: str
    headers: list[str]
    rows: list[list[Cell]]  # each as long as the headers
    notes: list[str]
    unnamed: set[int] = field(default_factory=set)
    # Where it stands in the file: a sheet's row numbers, or the lines on which rows of text start.
    header_number: int = 0
    row_numbers: list[int] = field(default_factory=list)
    chat_columns: tuple[int, ...] = ()  # those that were made from a chat in each row
    path: Path | None = None
    column_numbers: list[int] = field(default_factory=list)  # in the file, from 1


def is_filled(cell: Cell) -> bool:
    return bool(cell.strip() if isinstance(cell, str) else cell)


def collected(name: str, rows: Iterable[Row]) -> Sheet:
    """Collect the rows that are not empty, and raise as soon as a size limit is passed."""
    kept: list[Row] = []
    cells = characters = empty = pending = 0
    for number, row in rows:
        if not any(map(is_filled, row)):
            pending += bool(kept)  # empty rows above and below the table are not reported
            continue
        kept.append((number, row))
        empty, pending = empty + pending, 0
        sizes = [len(cell) for cell in row if cell]
        cells, characters = cells + len(row), characters + sum(sizes)
        if max(sizes) > MAX_TEXT_CHARACTERS:
            require_at_most(
                f"A cell in row {number} of {name}", max(sizes), MAX_TEXT_CHARACTERS, "characters"
            )
        for size, limit, unit in (
            (len(kept) - SAMPLE_ROWS, MAX_CASES, "rows"),
            (len(row), MAX_COLUMNS, "columns"),
            (cells, MAX_TABLE_CELLS, "cells"),
            (characters, MAX_FILE_BYTES, "characters"),
        ):
            if size > limit:
                raise InputError(f"{name} has more than the limit of {limit:,} {unit}.")
    return Sheet(name, kept, [f"Skipped {count(empty, 'empty row')}."] * bool(empty))


def from_records(name: str, records: Iterable[Mapping[str, Cell]]) -> Sheet:
    """Make a sheet from a format in which each row names its own cells."""
    places: dict[str, int] = {}
    headers: list[Cell] = []

    def rows() -> Iterator[Row]:
        for number, record in enumerate(records, 1):
            cells: dict[int, Cell] = {}
            for key, cell in record.items():
                place = places.setdefault(folded(key), len(headers))
                if place == len(headers):
                    headers.append(key)
                if cells.setdefault(place, cell) is not cell:
                    raise InputError(f"{name}: row {number} has the key “{key}” twice.")
            yield number, [cells.get(place) for place in range(len(headers))]

    sheet = collected(name, rows())
    sheet.rows.insert(0, (0, headers))
    sheet.keyed = True
    return sheet


def from_workbook(
    name: str, sheets: Mapping[str, Callable[[], Iterator[Row]]], is_known: IsKnown, wanted: str
) -> Sheet:
    """The wanted sheet, or else the first of those that look most like a table of cases."""
    if wanted and wanted not in sheets:
        raise InputError(f"{name} has no sheet “{wanted}”. It has {listing(sheets)}.")
    samples = {
        title: collected(name, islice(rows(), 4 * SAMPLE_ROWS)).rows
        for title, rows in sheets.items()
    }
    filled = [title for title, rows in samples.items() if rows] or list(sheets)
    if not filled:
        raise InputError(f"{name} has no sheets.")
    title = wanted or max(filled, key=lambda each: table_likeness(samples[each], is_known))
    sheet = collected(name, sheets[title]())
    sheet.sheet_names, sheet.sheet_name = list(dict.fromkeys([*filled, title])), title
    if others := [f"“{each}”" for each in filled if each != title]:
        sheet.notes.append(f"Read the sheet “{title}”, and not {listing(others, 'or')}.")
    return sheet


def table_of(sheet: Sheet, header_at: int | None) -> Table:
    """`header_at` is a position among the sheet's rows, or None where it has no header."""
    header = [] if header_at is None else [str(cell).strip() for cell in sheet.rows[header_at][1]]
    start = 0 if header_at is None else header_at + 1
    body = [row for row in sheet.rows[start:] if sheet.keyed or list(row[1]) != header]
    repeated = len(sheet.rows) - start - len(body)
    total = bool(header) and not sheet.keyed and len(body) > 2 and _is_total(body[-1][1], header)
    body = body[:-1] if total else body
    if not body:
        raise InputError(f"{sheet.name} has no rows of data.")
    require_at_most(sheet.name, len(body), MAX_CASES, "rows")
    used = {at for _, cells in body for at, cell in enumerate(cells) if cell and is_filled(cell)}
    if header and sheet.ragged_is_fault and max(used) >= len(header):
        line = next(n for n, cells in body if any(map(is_filled, cells[len(header) :])))
        raise InputError(
            f"{sheet.name}, line {line}, has more cells than the header has names. Text that "
            "holds the separator needs quotation marks around it."
        )
    named = {at for at, name in enumerate(header) if name}
    columns = sorted(used | named)
    require_at_most(sheet.name, len(columns) * len(body), MAX_TABLE_CELLS, "cells")
    absent = None if sheet.keyed else ""
    skipped = {
        "line": (max(0, start - 1), "above the header"),
        "repeated header": (repeated, "further down"),
        "row": (int(total), "of totals at the end"),
        "empty column": (columns[-1] + 1 - len(columns), "without a name"),
    }
    short = [
        n for n, cells in body if sheet.ragged_is_fault and len(cells) <= max(named, default=0)
    ]
    notes = list(sheet.notes)
    if header_at is None and not sheet.copied:
        notes.append("Read with no header: every row counts, and the columns are numbered.")
    if short:
        notes.append(
            f"{count(len(short), 'line')} with fewer cells than the header may be out of step; "
            f"the first is line {short[0]}."
        )
    notes += [f"Skipped {count(n, noun)} {where}." for noun, (n, where) in skipped.items() if n]
    return Table(
        sheet.name,
        [header[at] if at in named else f"Column {at + 1}" for at in columns],
        [[cells[at] if at < len(cells) else absent for at in columns] for _, cells in body],
        notes,
        {position for position, at in enumerate(columns) if header and at not in named},
        0 if header_at is None else sheet.rows[header_at][0],
        [number for number, _ in body],
        path=sheet.path,
        column_numbers=[at + 1 for at in columns],
    )


def _is_total(cells: Sequence[Cell], header: list[str]) -> bool:
    texts = [str(cell).strip() for cell in cells if is_filled(cell)]
    labelled = folded(texts[0]).rstrip(":") in ("total", "totals", "grandtotal", "sum")
    only_figures = not any(map(str.isalpha, "".join(texts[1:])))
    return labelled and only_figures and len(texts) < sum(map(bool, header))


def guessed_header(sheet: Sheet, is_known: IsKnown) -> int | None:
    if not sheet.rows:
        raise InputError(f"{sheet.name} is empty.")
    if sheet.copied and not has_header(sheet.rows, is_known):
        return None
    if sheet.keyed:
        return 0
    at = header_position(sheet.rows, is_known)
    return None if at == 0 and starts_with_data(sheet.rows, is_known) else at
