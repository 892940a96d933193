"""OpenDocument spreadsheets, which store each cell's text as it was shown."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from xml.etree import ElementTree
from zipfile import ZipFile

from studio.core.limits import MAX_COLUMNS, MAX_TEXT_CHARACTERS
from studio.exchange.files import opened_archive, refusing_damage
from studio.exchange.tables.header_row import Cell, IsKnown, Row
from studio.exchange.tables.sheet import Sheet, from_workbook

_TABLE, _TEXT, _OFFICE = (
    f"{{urn:oasis:names:tc:opendocument:xmlns:{part}:1.0}}" for part in ("table", "text", "office")
)


def read(path: Path, is_known: IsKnown, sheet: str) -> Sheet:
    with (
        refusing_damage(path, "an OpenDocument spreadsheet without a password"),
        opened_archive(path) as file,
        ZipFile(file) as archive,
        archive.open("content.xml") as content,
    ):
        tables = ElementTree.parse(content).iter(f"{_TABLE}table")
        sheets = {table.get(f"{_TABLE}name", ""): partial(_rows, table) for table in tables}
        return from_workbook(path.name, sheets, is_known, sheet)


def _rows(table: ElementTree.Element) -> Iterator[Row]:
    number = 1
    for row in table.iter(f"{_TABLE}table-row"):
        cells, times = _cells(row), int(row.get(f"{_TABLE}number-rows-repeated", 1))
        # A sheet ends in a million repeats of an empty row.
        yield from ((number + n, cells) for n in range(times if cells else min(times, 100)))
        number += times


def _cells(row: ElementTree.Element) -> list[Cell]:
    cells: list[Cell] = []
    blanks = 0
    for cell in row:
        times = min(int(cell.get(f"{_TABLE}number-columns-repeated", 1)), MAX_COLUMNS + 1)
        text = "\n".join(map(_text, cell.findall(f"{_TEXT}p"))) or cell.get(f"{_OFFICE}value", "")
        if not text.strip():
            blanks += times
        elif len(cells) <= MAX_COLUMNS:
            cells += [""] * blanks + [text] * times
            blanks = 0
    return cells


def _text(element: ElementTree.Element) -> str:
    if element.tag == f"{_TEXT}s":
        return " " * min(int(element.get(f"{_TEXT}c", 1)), MAX_TEXT_CHARACTERS // 1000)
    special = {f"{_TEXT}tab": "\t", f"{_TEXT}line-break": "\n", f"{_OFFICE}annotation": ""}
    if element.tag in special:
        return special[element.tag]
    return (element.text or "") + "".join(_text(child) + (child.tail or "") for child in element)
