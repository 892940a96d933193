"""What the columns of a table of cases, or of answers to score, mean."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from studio.core.errors import InputError
from studio.core.project import Case
from studio.core.wording import folded, listing
from studio.exchange.tables import Cell, Table, read_table

_EXPECTED = re.compile(r"(expected(answers?)?|references?|answer)\d*")
_WRONG = re.compile(r"wrong(answers?)?\d*")
_TAG = re.compile(r"\s*tag\s*:\s*(\S.*)", re.I | re.S)
_STAND_INS = ("label", "category")  # the expected answer, where no column says that it is


def _has_a_role(header: str) -> bool:
    name = folded(header)
    by_name = name in ("name", *_STAND_INS) or _EXPECTED.fullmatch(name) or _WRONG.fullmatch(name)
    return bool(by_name or _TAG.fullmatch(header))


def read_cases(path: Path, variables: Sequence[str] = ()) -> tuple[tuple[Case, ...], list[str]]:
    """The cases, and notes on what was skipped. Columns take the spelling of `variables`."""
    spelling = {folded(name): name for name in variables}
    table = read_table(path, lambda header: _has_a_role(header) or folded(header) in spelling)
    named = {folded(header): header for header in table.headers}
    expected = _matching(table, _EXPECTED) or [named[n] for n in _STAND_INS if n in named][:1]
    wrong = _matching(table, _WRONG)
    tags = {header: tag[1].strip() for header in table.headers if (tag := _TAG.fullmatch(header))}
    if "category" in named:
        tags[named["category"]] = "category"
    taken = {*expected, *wrong, *tags, named.get("name")}
    # A column that the prompt asks for is a variable, whatever else it is.
    values = {
        header: spelling.get(name, header)
        for name, header in named.items()
        if header not in taken or name in spelling
    }

    def case(number: int, row: dict[str, Cell]) -> Case:
        def text(header: str) -> str:
            return _single(table, number, header, row.get(header, ""))

        return Case(
            name=text(named.get("name", "")).strip() or f"Case {number}",
            values={name: text(header) for header, name in values.items() if header in row},
            expected=_texts(row, expected),
            wrong=_texts(row, wrong),
            tags={
                name: text(header).strip() for header, name in tags.items() if text(header).strip()
            },
        )

    return tuple(case(number, row) for number, row in enumerate(table.rows, 1)), table.notes


def read_answers(path: Path) -> tuple[list[tuple[str, tuple[str, ...]]], list[str]]:
    """Each row's answer with its expected answers, and notes on what was skipped."""
    table = read_table(path, _has_a_role)
    answer = next((header for header in table.headers if folded(header) == "answer"), None)
    expected = [header for header in _matching(table, _EXPECTED) if header != answer]
    if answer is None or not expected:
        found = listing([f"“{header}”" for header in table.headers] or ["none"])
        raise InputError(f"{table.name} needs the columns “answer” and “expected”; it has {found}.")
    rows = []
    for number, row in enumerate(table.rows, 1):
        if answer not in row or not _texts(row, expected):
            lacking = "expected answer" if answer in row else "answer"
            raise InputError(f"{table.name}: row {number} has no {lacking}.")
        rows.append((_single(table, number, answer, row[answer]), _texts(row, expected)))
    return rows, table.notes


def _matching(table: Table, pattern: re.Pattern[str]) -> list[str]:
    return [header for header in table.headers if pattern.fullmatch(folded(header))]


def _single(table: Table, number: int, header: str, cell: Cell) -> str:
    if isinstance(cell, list):
        raise InputError(f"{table.name}: “{header}” in row {number} must be one text, not a list.")
    return cell.replace("\r\n", "\n")


def _texts(row: dict[str, Cell], headers: Iterable[str]) -> tuple[str, ...]:
    cells = (row.get(header, "") for header in headers)
    texts = (text for cell in cells for text in ([cell] if isinstance(cell, str) else cell))
    return tuple(text.replace("\r\n", "\n").strip() for text in texts if text.strip())
