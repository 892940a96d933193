"""Editing a sheet's XML a few rows at a time. As one tree, a large sheet takes hundreds of MB."""

from collections.abc import Callable, Iterator
from itertools import islice
from zipfile import ZipFile

from lxml import etree
from openpyxl.utils import column_index_from_string

from studio.core.ids import new_id
from studio.exchange.filled_sheet.package import MAIN, Element

ROWS_AT_A_TIME = 200


class StreamedSheet:
    def __init__(self, archive: ZipFile, part: str) -> None:
        self._archive, self._part = archive, part
        self.root: Element = None  # all but the rows, once they have been gone through

    def rows(self) -> Iterator[tuple[int, Element]]:
        """Yield each row with its number. A row that does not state it follows the one before."""
        with self._archive.open(self._part) as file:
            parser, number = etree.iterparse(file, tag=f"{MAIN}row", resolve_entities=False), 0
            previous = None
            for _, row in parser:
                if previous is not None:  # The parser may still be adding to the latest row.
                    yield number, _detached(previous)
                number, previous = int(row.get("r", number + 1)), row
            if previous is not None:
                yield number, _detached(previous)
        if self.root is None:
            self.root = parser.root

    def write(self, put: Callable[[bytes], object], edit: Callable[[int, Element], object]) -> None:
        """Write `root` as it is now, with each of the original's rows after an `edit` of it."""
        data, marker = self.root.find(f"{MAIN}sheetData"), new_id()
        data.text = marker
        whole = etree.tostring(self.root, xml_declaration=True, encoding="UTF-8")
        before, after = whole.split(marker.encode())
        put(before)
        rows = self.rows()
        while some := list(islice(rows, ROWS_AT_A_TIME)):
            # Inside an element that has the sheet's namespaces, no row needs to repeat them.
            holder = etree.Element(data.tag, nsmap=data.nsmap)
            for number, row in some:
                holder.append(row)
                edit(number, row)
            xml = etree.tostring(holder, encoding="UTF-8")
            put(xml[xml.index(b">") + 1 : xml.rindex(b"<")])
        put(after)


def cells_of(row: Element) -> Iterator[tuple[int, Element]]:
    """A cell need not state its place, and then follows the one before it."""
    place = 0
    for cell in row.iterchildren(f"{MAIN}c"):
        letters = cell.get("r", "").rstrip("0123456789")
        place = column_index_from_string(letters) if letters else place + 1
        yield place, cell


def _detached(row: Element) -> Element:
    row.getparent().remove(row)
    return row
