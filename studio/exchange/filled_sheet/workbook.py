"""Filling an Excel workbook by editing one sheet's XML.

openpyxl would drop charts, shapes and the saved values of formulas. Here the parts of the file
that need no change are copied as they are, and no existing cell moves.
"""

from collections.abc import Mapping, Sequence
from datetime import date
from io import BytesIO
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

from lxml import etree
from openpyxl.styles.numbers import is_date_format
from openpyxl.utils import get_column_letter, range_boundaries
from openpyxl.utils.datetime import MAC_EPOCH, WINDOWS_EPOCH

from studio.core.errors import InputError
from studio.exchange.filled_sheet.cell_styles import SHORT_DATE, CellStyles
from studio.exchange.filled_sheet.filter_ranges import can_widen, widen_filter, widen_table
from studio.exchange.filled_sheet.new_columns import NewColumns
from studio.exchange.filled_sheet.own_cells import (
    StyledValue,
    calculate_on_opening,
    styled_values,
    without_formula_results,
)
from studio.exchange.filled_sheet.package import MAIN, Element, SheetParts, parsed, parts_of
from studio.exchange.filled_sheet.streamed_sheet import StreamedSheet, cells_of
from studio.exchange.tables.sheet import Sheet, Table
from studio.exchange.tables.writing import EXCEL_CELL_CHARACTERS, Cell, escaped_for_excel

EXCEL_COLUMNS = 16_384
_FIRST_DATE = date(1904, 1, 1)  # Not every workbook can count the days before it.
_KEEP_SPACES = {"{http://www.w3.org/XML/1998/namespace}space": "preserve"}


def losses(content: bytes, sheet: Sheet, table: Table) -> str:
    """Say what the filled copy cannot keep."""
    last_column = max(len(cells) for _, cells in sheet.rows)
    with ZipFile(BytesIO(content)) as archive:
        signed = any(name.startswith("_xmlsignatures/") for name in archive.namelist())
        tables = [parsed(archive, part) for part in parts_of(archive, sheet.sheet_name).tables]
    left_out = any(not can_widen(each, table.header_number, last_column) for each in tables)
    notes = {
        "The workbook's digital signature will not be valid for the filled copy.": signed,
        "An Excel table on this sheet cannot take in the new columns. Sorting or refreshing that "
        "table would leave the answers beside other rows.": left_out,
    }
    return " ".join(note for note, applies in notes.items() if applies)


def write(content: bytes, sheet_name: str, table: Table, columns: NewColumns, path: Path) -> None:
    added: dict[int, Sequence[Cell]] = dict(zip(table.row_numbers, columns.rows, strict=True))
    added[table.header_number] = columns.headings
    with ZipFile(BytesIO(content)) as original, ZipFile(path, "w", ZIP_DEFLATED) as copy:
        parts = parts_of(original, sheet_name)
        sheet = StreamedSheet(original, parts.sheet)
        styles = CellStyles(parsed(original, parts.styles) if parts.styles else None)
        own = styled_values(sheet, table, columns.own_cells_in_file(table), styles)
        places = _make_room(sheet, columns)
        book = parsed(original, parts.book)
        edited = _widened_parts(original, parts, book, sheet.root, table, columns, places)
        maker = _CellMaker(book, styles)
        if own:
            calculate_on_opening(book)
            edited[parts.book] = book
        # The styles may be written before the sheet, so all that it needs are added first.
        for row in columns.rows:
            for value in row:
                maker.style_for(value)
        for cells in own.values():
            for value, style in cells.values():
                maker.style_for(value, style)
        if styles.changed:
            edited[parts.styles] = styles.root

        def edit(number: int, row: Element) -> None:
            if number in own:
                _fill_cells(row, number, own[number], maker)
            if number in added:
                _add_cells(row, number, places, added[number], maker, number == table.header_number)

        def up_to_date(xml: bytes) -> bytes:
            return without_formula_results(xml) if own else xml

        for name in original.namelist():
            if name == parts.sheet:
                with copy.open(name, "w") as file:
                    sheet.write(lambda xml: file.write(up_to_date(xml)), edit)
            elif name in parts.worksheets:
                copy.writestr(name, up_to_date(original.read(name)))
            elif name in edited:
                xml = etree.tostring(edited[name], xml_declaration=True, encoding="UTF-8")
                copy.writestr(name, xml)
            else:
                copy.writestr(name, original.read(name))


def _widened_parts(
    archive: ZipFile,
    parts: SheetParts,
    book: Element,
    sheet: Element,
    table: Table,
    columns: NewColumns,
    places: range,
) -> dict[str, Element]:
    """Widen the sheet's filter or Excel tables, and return the other parts that this changes."""
    edited = {}
    excel_tables = {part: parsed(archive, part) for part in parts.tables}
    for part, each in excel_tables.items():
        if can_widen(each, table.header_number, places[0] - 1):
            widen_table(each, columns.headings)
            edited[part] = each
    # A sheet's own filter may not overlap a table.
    if not excel_tables and widen_filter(sheet, book, parts.position, places[-1]):
        edited[parts.book] = book
    return edited


class _CellMaker:
    def __init__(self, book: Element, styles: CellStyles) -> None:
        from_1904 = any(e.get("date1904") in ("1", "true") for e in book.iter(f"{MAIN}workbookPr"))
        self._styles, self._epoch = styles, MAC_EPOCH if from_1904 else WINDOWS_EPOCH

    def style_for(self, value: Cell, style: str = "0") -> str | None:
        """Return a style that shows a date as one, or None if the workbook can have none."""
        styles = self._styles
        if isinstance(value, date) and not is_date_format(styles.code(styles.format_of(style))):
            return styles.with_format(style, SHORT_DATE)
        return style

    def add(self, row: Element, reference: str, value: Cell, style: str = "0") -> Element:
        cell = etree.SubElement(row, f"{MAIN}c", r=reference)
        if (fitting := self.style_for(value, style)) not in (None, "0"):
            cell.set("s", fitting)
        if isinstance(value, date) and fitting and value >= _FIRST_DATE:
            value = (value - self._epoch.date()).days
        if isinstance(value, int | float):
            etree.SubElement(cell, f"{MAIN}v").text = repr(value)
        else:  # An inline string is never taken for a formula.
            cell.set("t", "inlineStr")
            text = etree.SubElement(etree.SubElement(cell, f"{MAIN}is"), f"{MAIN}t", _KEEP_SPACES)
            text.text = escaped_for_excel(str(value)[:EXCEL_CELL_CHARACTERS])
        return cell


def _make_room(sheet: StreamedSheet, columns: NewColumns) -> range:
    """Return the numbers of the new columns, after the last that is used."""
    last_row = last_column = 0
    for number, row in sheet.rows():
        last_row = number
        last_column = max([last_column, *(place for place, cell in cells_of(row) if len(cell))])
    merged = sheet.root.iterfind(f"{MAIN}mergeCells/{MAIN}mergeCell")
    edges = (range_boundaries(area.get("ref"))[2] or 0 for area in merged)
    # A title that is merged across the whole sheet leaves room below it.
    first = max([last_column, *(edge for edge in edges if edge < EXCEL_COLUMNS)]) + 1
    places = range(first, first + len(columns.headings))
    if places[-1] > EXCEL_COLUMNS:
        raise InputError("The sheet uses Excel's last columns, so there is no room for new ones.")
    _set_widths(sheet.root, places, columns)
    for dimension in sheet.root.findall(f"{MAIN}dimension"):
        dimension.set("ref", f"A1:{get_column_letter(places[-1])}{last_row}")
    return places


def _add_cells(
    row: Element,
    number: int,
    places: range,
    values: Sequence[Cell],
    maker: _CellMaker,
    is_header: bool,
) -> None:
    row.attrib.pop("spans", None)
    cells = list(cells_of(row))
    style = next((cell.get("s") for _, cell in reversed(cells) if len(cell)), None)
    for place, cell in cells:
        if place in places:
            row.remove(cell)  # It holds only a style.
    for place, value in zip(places, values, strict=True):
        if value not in (None, ""):
            cell = maker.add(row, f"{get_column_letter(place)}{number}", value)
            if style and is_header:
                cell.set("s", style)
    for place, cell in cells:  # Cells must stay in order.
        if place > places[-1]:
            cell.set("r", f"{get_column_letter(place)}{number}")
            row.append(cell)
    row.extend(row.findall(f"{MAIN}extLst"))


def _fill_cells(
    row: Element, number: int, values: Mapping[int, StyledValue], maker: _CellMaker
) -> None:
    cells = dict(cells_of(row))
    for place, (value, style) in values.items():
        if place in cells:
            row.remove(cells[place])
        cells[place] = maker.add(row, "", value, style)
    for place in sorted(cells):  # Cells must stay in order.
        cells[place].set("r", f"{get_column_letter(place)}{number}")
        row.append(cells[place])


def _set_widths(sheet: Element, places: range, columns: NewColumns) -> None:
    """Ranges of columns may not overlap, so one that reaches into the new ones is split."""
    if (listed := sheet.find(f"{MAIN}cols")) is None:
        listed = etree.SubElement(sheet, f"{MAIN}cols")
        sheet.find(f"{MAIN}sheetData").addprevious(listed)
    ranges = []
    for each in listed:
        low, high = int(each.get("min")), int(each.get("max"))
        parts = ((low, min(high, places[0] - 1)), (max(low, places[-1] + 1), high))
        ranges += [(start, end, dict(each.attrib)) for start, end in parts if start <= end]
    for at, place in enumerate(places):
        texts = (columns.headings[at], *(str(row[at] or "") for row in columns.rows[:200]))
        width = min(60, max(map(len, texts)) + 3)
        ranges.append((place, place, {"width": str(width), "customWidth": "1"}))
    listed.clear()
    for start, end, attributes in sorted(ranges, key=lambda each: each[0]):
        etree.SubElement(listed, f"{MAIN}col", attributes | {"min": str(start), "max": str(end)})
