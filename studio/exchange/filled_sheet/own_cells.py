"""Filling a workbook's own empty cells, in the formats that their columns have."""

import re
from collections.abc import Mapping
from datetime import date
from decimal import Decimal
from typing import NamedTuple

from lxml import etree
from openpyxl.styles.numbers import is_date_format
from openpyxl.utils import range_boundaries

from studio.exchange.filled_sheet.cell_styles import GENERAL, CellStyles
from studio.exchange.filled_sheet.new_columns import CellInUse
from studio.exchange.filled_sheet.package import MAIN, Element
from studio.exchange.filled_sheet.streamed_sheet import StreamedSheet, cells_of
from studio.exchange.tables.sheet import Table
from studio.exchange.tables.writing import Cell

_LITERAL = re.compile(r'"[^"]*"|\\.')  # in a number format
_WHOLE_NUMBER = re.compile(r"0|-?[1-9][0-9]{0,14}")
_FORMULA_RESULT = re.compile(
    rb"(</(?:\w+:)?f>|<(?:\w+:)?f(?: [^>]*)?/>)\s*<((?:\w+:)?v)(?: [^>]*)?>[^<]*</\2>"
)
_BEFORE_CALCULATION = ("sheets", "functionGroups", "externalReferences", "definedNames")


class StyledValue(NamedTuple):
    value: Cell
    style: str


def styled_values(
    sheet: StreamedSheet, table: Table, values: Mapping[int, Mapping[int, Cell]], styles: CellStyles
) -> dict[int, dict[int, StyledValue]]:
    """`values` are by the numbers of row and column. Raise `CellInUse` if one cannot be written."""
    if not values:
        return {}
    places, body = {place for row in values.values() for place in row}, set(table.row_numbers)
    own_styles: dict[tuple[int, int], str] = {}
    formats: dict[int, str] = {}  # of the last number or date in each column that has one
    for number, row in sheet.rows():
        for place, cell in cells_of(row) if number in body else ():
            if place in values.get(number, ()):
                if cell.find(f"{MAIN}f") is not None:
                    raise CellInUse
                own_styles[number, place] = cell.get("s", "0")
            elif place in places and cell.get("t", "n") == "n" and cell.findtext(f"{MAIN}v"):
                found = styles.format_of(cell.get("s", "0"))
                formats[place] = formats.get(place, found) if found == GENERAL else found
    _require_unmerged(sheet.root, values)
    # A cell that the file does not list has the style of its column.
    column_styles = {
        place: each.get("style", "0")
        for each in sheet.root.iterfind(f"{MAIN}cols/{MAIN}col")
        for place in places
        if int(each.get("min")) <= place <= int(each.get("max"))
    }

    def styled(number: int, place: int, value: Cell) -> StyledValue:
        style = own_styles.get((number, place)) or column_styles.get(place, "0")
        return _like_its_column(value, style, formats.get(place), styles)

    return {
        number: {place: styled(number, place, value) for place, value in row.items()}
        for number, row in values.items()
    }


def _require_unmerged(sheet: Element, values: Mapping[int, Mapping[int, Cell]]) -> None:
    for area in sheet.iterfind(f"{MAIN}mergeCells/{MAIN}mergeCell"):
        left, top, right, bottom = (edge or 1 for edge in range_boundaries(area.get("ref")))
        rows = (values.get(number, ()) for number in range(top, bottom + 1))
        if any(left <= place <= right for row in rows for place in row):
            raise CellInUse


def _like_its_column(
    value: Cell, style: str, column_format: str | None, styles: CellStyles
) -> StyledValue:
    """`column_format` is None if the column has no numbers or dates."""
    if isinstance(value, str) and column_format and _WHOLE_NUMBER.fullmatch(value):
        value = int(value)  # a label such as the 4 of four stars
    if isinstance(value, str):
        return StyledValue(value, style)
    for each in (styles.format_of(style), column_format or GENERAL):
        code = styles.code(each)
        if code not in ("General", "@") and is_date_format(code) == isinstance(value, date):
            if isinstance(value, int | float) and "%" in _LITERAL.sub("", code):
                value = float(Decimal(str(value)) / 100)  # The cases read 20% as 20.
            return StyledValue(value, styles.with_format(style, each) or style)
    return StyledValue(value, styles.with_format(style, GENERAL) or style)


def without_formula_results(xml: bytes) -> bytes:
    """A saved sum leaves out the filled cells, and not every program works it out again."""
    return _FORMULA_RESULT.sub(rb"\1", xml)


def calculate_on_opening(book: Element) -> None:
    if (settings := book.find(f"{MAIN}calcPr")) is None:
        settings = etree.SubElement(book, f"{MAIN}calcPr")
        *_, last = book.iterchildren(*(MAIN + name for name in _BEFORE_CALCULATION))
        last.addnext(settings)
    settings.set("fullCalcOnLoad", "1")
