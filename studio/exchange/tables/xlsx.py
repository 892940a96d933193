"""Excel workbooks."""

import re
import warnings
from bisect import bisect_right
from collections.abc import Iterator
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Any

from openpyxl import load_workbook
from openpyxl.utils import range_boundaries
from openpyxl.utils.escape import unescape

from studio.core.formatting import count
from studio.core.limits import MAX_CASES, MAX_SHEET_ROWS, require_at_most
from studio.exchange.files import opened_archive, refusing_damage
from studio.exchange.tables.header_row import SAMPLE_ROWS, IsKnown, Row
from studio.exchange.tables.number_formats import displayed
from studio.exchange.tables.sheet import Sheet, from_workbook

# They are about styles and extensions that would be lost on saving, which never happens here.
warnings.filterwarnings("ignore", module="openpyxl")

_ROWS_BEFORE_COUNTING = 2000
_BYTES_AT_A_TIME = 200_000
_MERGED_AREA = re.compile(rb'<mergeCell ref="([A-Z]+\d+:[A-Z]+\d+)"')
_HIDDEN_ROW = re.compile(rb'<row [^>]*hidden="(?:1|true)"')
_UNCOMPUTED_FORMULA = re.compile(rb'<c (?![^>]*t="str")[^>]*><f[^<]*</f>(?:<v ?/>|<v></v>)?</c>')


def read(path: Path, is_known: IsKnown, sheet: str) -> Sheet:
    with (
        refusing_damage(path, "an Excel workbook without a password"),
        opened_archive(path) as file,
        closing(load_workbook(file, read_only=True, data_only=True)) as book,
    ):
        shown = [
            each for each in book.worksheets if each.sheet_state == "visible" or each.title == sheet
        ]
        found = from_workbook(
            path.name, {s.title: partial(_rows, s) for s in shown}, is_known, sheet
        )
        with _xml_of(book[found.sheet_name]) as source:
            _take_in_layout(found, source.read())
    return found


def _xml_of(worksheet: Any) -> Any:
    return worksheet._get_source()  # openpyxl has no public way to it


def _take_in_layout(sheet: Sheet, xml: bytes) -> None:
    """Handle merged cells, hidden rows and unsaved formulas, which openpyxl does not stream."""
    rows = {number: cells for number, cells in sheet.rows if isinstance(cells, list)}
    numbers = list(rows)
    for area in _find_all(_MERGED_AREA, xml):
        left, top, _, bottom = (edge or 1 for edge in range_boundaries(area.decode()))
        if top in rows and left <= len(rows[top]):  # a cell merged downwards holds for each row
            for number in numbers[bisect_right(numbers, top) : bisect_right(numbers, bottom)]:
                rows[number] += [""] * (left - len(rows[number]))
                rows[number][left - 1] = rows[top][left - 1]
    if hidden := len(_find_all(_HIDDEN_ROW, xml)):
        sheet.notes.append(f"Also read {count(hidden, 'row')} that the sheet hides.")
    if blank := len(_find_all(_UNCOMPUTED_FORMULA, xml)):
        sheet.notes.append(
            f"The file holds no result for {count(blank, 'formula')}, so such a cell counts as "
            "empty. If it is needed, open the file in Excel, save it, and choose it again."
        )


def _find_all(pattern: re.Pattern[bytes], xml: bytes) -> list[bytes]:
    """Search some whole rows at a time, because the window cannot draw during a search."""
    found, start = [], 0
    while (end := xml.find(b"</row>", start + _BYTES_AT_A_TIME)) >= 0:
        found += pattern.findall(xml, start, end)
        start = end
    return found + pattern.findall(xml, start)


def _rows(worksheet: Any) -> Iterator[Row]:
    worksheet.reset_dimensions()  # some programs state the wrong size, which would cut the table
    for number, cells in enumerate(worksheet.iter_rows(), 1):
        if number == _ROWS_BEFORE_COUNTING:
            _require_few_enough_rows(worksheet)
        require_at_most("The sheet", number, MAX_SHEET_ROWS, "rows or more")
        end = len(cells)
        while end and cells[end - 1].value is None:
            end -= 1
        yield number, [_text(cell) for cell in cells[:end]]


def _require_few_enough_rows(worksheet: Any) -> None:
    """Counting the rows that end in a value takes a moment; reading them all takes a minute."""
    with _xml_of(worksheet) as xml:
        pieces = iter(partial(xml.read, 1 << 24), b"")
        rows = sum(p.count(b"</v></c></row>") + p.count(b"</is></c></row>") for p in pieces)
    if rows > MAX_CASES + SAMPLE_ROWS:
        require_at_most(f"The sheet “{worksheet.title}”", rows, MAX_CASES, "rows")


def _text(cell: Any) -> str:
    if isinstance(cell.value, str):
        return str(unescape(cell.value))
    return "" if cell.value is None else displayed(cell.value, cell.number_format)
