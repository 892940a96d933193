"""Excel workbooks."""

import warnings
from collections.abc import Iterator
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Any

from openpyxl import load_workbook
from openpyxl.utils.escape import unescape

from studio.core.limits import MAX_SHEET_ROWS, require_at_most
from studio.exchange.files import opened_archive, refusing_damage
from studio.exchange.tables.number_formats import displayed
from studio.exchange.tables.sheet import IsKnown, Row, Sheet, from_workbook

# They are about styles and extensions that would be lost on saving, which never happens here.
warnings.filterwarnings("ignore", module="openpyxl")


def read(path: Path, is_known: IsKnown, sheet: str) -> Sheet:
    with (
        refusing_damage(path, "an Excel workbook without a password"),
        opened_archive(path) as file,
        closing(load_workbook(file, read_only=True, data_only=True)) as book,
    ):
        shown = [
            each for each in book.worksheets if each.sheet_state == "visible" or each.title == sheet
        ]
        return from_workbook(
            path.name, {s.title: partial(_rows, s) for s in shown}, is_known, sheet
        )


def _rows(worksheet: Any) -> Iterator[Row]:
    worksheet.reset_dimensions()  # some programs state the wrong size, which would cut the table
    for number, cells in enumerate(worksheet.iter_rows(), 1):
        require_at_most("The sheet", number, MAX_SHEET_ROWS, "rows or more")
        end = len(cells)
        while end and cells[end - 1].value is None:
            end -= 1
        yield number, [_text(cell) for cell in cells[:end]]


def _text(cell: Any) -> str:
    if isinstance(cell.value, str):
        return str(unescape(cell.value))
    return "" if cell.value is None else displayed(cell.value, cell.number_format)
