"""Finding and parsing the XML parts of an Excel workbook's zip archive."""

import posixpath
from collections.abc import Iterator
from typing import Any, NamedTuple
from zipfile import ZipFile

from lxml import etree

MAIN = "{http://schemas.openxmlformats.org/spreadsheetml/2006/main}"
_RELATIONSHIP = "{http://schemas.openxmlformats.org/officeDocument/2006/relationships}id"
Element = Any


class SheetParts(NamedTuple):
    """The names in the archive of the parts that belong to one sheet."""

    book: str
    sheet: str
    styles: str  # "" if the workbook has none
    tables: list[str]
    position: int  # of the sheet among the workbook's
    worksheets: list[str]  # all of the workbook's


def parts_of(archive: ZipFile, sheet_name: str) -> SheetParts:
    book = next(part for _, kind, part in _related(archive, "") if kind == "officeDocument")
    listed, parts = parsed(archive, book).iter(f"{MAIN}sheet"), list(_related(archive, book))
    at, entry = next((at, each) for at, each in enumerate(listed) if each.get("name") == sheet_name)
    sheet = next(part for key, _, part in parts if key == entry.get(_RELATIONSHIP))
    styles = next((part for _, kind, part in parts if kind == "styles"), "")
    tables = [part for _, kind, part in _related(archive, sheet) if kind == "table"]
    worksheets = [part for _, kind, part in parts if kind == "worksheet"]
    return SheetParts(book, sheet, styles, tables, at, worksheets)


def parsed(archive: ZipFile, part: str) -> Element:
    with archive.open(part) as file:
        return etree.parse(file, etree.XMLParser(resolve_entities=False)).getroot()


def _related(archive: ZipFile, part: str) -> Iterator[tuple[str, str, str]]:
    """Yield the id, the kind and the name of each part that `part` points at."""
    folder, name = posixpath.split(part)
    links = posixpath.join(folder, "_rels", f"{name}.rels")
    for each in parsed(archive, links) if links in archive.namelist() else ():
        target = posixpath.normpath(posixpath.join(folder, each.get("Target"))).lstrip("/")
        yield each.get("Id"), each.get("Type").rpartition("/")[2], target
