"""Cases as a table that a spreadsheet opens and that reads back unchanged."""

import csv
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from studio.core.case_columns import Column, columns_for
from studio.core.errors import InputError
from studio.core.project import Case
from studio.core.wording import folded
from studio.exchange.case_table import FORMULA_START
from studio.exchange.column_roles import recogniser
from studio.exchange.files import replacing

EXCEL_CELL_CHARACTERS = 32_767
# What XML cannot hold, and what would be mistaken for Excel's way of spelling that.
_UNSPELLABLE = re.compile("[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")


def _header(column: Column, variables: Counter[str]) -> str:
    if column.kind == "value":
        name = column.name
        mistakable = recogniser()(name) or variables[folded(name)] > 1 or FORMULA_START.match(name)
        return f"var:{name}" if mistakable else name
    if column.kind in ("tag", "answer"):
        return f"{'tag' if column.kind == 'tag' else 'model'}:{column.name}"
    return f"{column.kind} {column.position + 1}" if column.position else column.kind


def _rows(cases: Sequence[Case]) -> Iterator[list[str]]:
    columns = columns_for((), cases)
    variables = Counter(folded(column.name) for column in columns if column.kind == "value")
    choices = max((len(case.choices) for case in cases), default=0)
    headers = [_header(column, variables) for column in columns]
    names = [column.name for column in columns if column.kind == "value"]
    # An empty cell cannot say whether its value is empty on purpose.
    unfilled = ["case:unfilled"] * any(len(case.values) < len(names) for case in cases)
    yield [*headers, *(f"choice:{n + 1}" for n in range(choices)), *unfilled, "case:off", "case:id"]
    for case in cases:
        cells = [column.text(case) or "" for column in columns]
        cells += [*case.choices, *[""] * (choices - len(case.choices))]
        cells += ["\n".join(name for name in names if name not in case.values)] * len(unfilled)
        yield [*cells, "" if case.enabled else "yes", case.id]


def _write_csv(cases: Sequence[Case], path: Path) -> None:
    # Excel needs the byte-order mark to know that this is UTF-8.
    with path.open("w", encoding="utf-8-sig", newline="") as out:
        rows = (
            [f"'{cell}" if FORMULA_START.match(cell) else cell for cell in row]
            for row in _rows(cases)
        )
        csv.writer(out).writerows(rows)


def _write_xlsx(cases: Sequence[Case], path: Path) -> None:
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell
    from openpyxl.utils import get_column_letter

    rows = [
        [_UNSPELLABLE.sub(lambda c: f"_x{ord(c[0]):04X}_", cell) for cell in row]
        for row in _rows(cases)
    ]
    for row in rows:
        if max(map(len, row)) > EXCEL_CELL_CHARACTERS:
            raise InputError(
                f"“{row[0][:60]}” has a text longer than the {EXCEL_CELL_CHARACTERS:,} characters "
                "that fit in an Excel cell. Export to CSV instead."
            )
    book = Workbook(write_only=True)
    sheet = book.create_sheet("Cases")
    sheet.freeze_panes = "A2"
    for number, cells in enumerate(zip(*rows[:100], strict=True), 1):
        sheet.column_dimensions[get_column_letter(number)].width = min(60, max(map(len, cells)) + 3)
    for row in rows:
        written = [WriteOnlyCell(sheet, text) for text in row]
        for cell in written:
            cell.data_type, cell.number_format = "s", "@"  # text, even if it starts with =
        sheet.append(written)
    book.save(path)


WRITERS = {".csv": _write_csv, ".xlsx": _write_xlsx}


def export_cases(cases: Sequence[Case], path: Path) -> None:
    if path.suffix.lower() not in WRITERS:
        raise InputError(f"{path.name} must end in .xlsx or .csv.")
    with replacing(path) as draft:
        WRITERS[path.suffix.lower()](cases, draft)
