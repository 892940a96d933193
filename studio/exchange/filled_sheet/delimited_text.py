"""Filling CSV and its relatives. The user's own text stays as it is, to the letter."""

import io
import re
from collections.abc import Sequence
from itertools import islice
from pathlib import Path

from studio.core.errors import InputError
from studio.exchange.filled_sheet.new_columns import NewColumns
from studio.exchange.tables.delimited_text import SEPARATOR_LINE, lines_taken
from studio.exchange.tables.encodings import encoding_title, is_unicode
from studio.exchange.tables.sheet import Sheet, Table
from studio.exchange.tables.writing import Cell, guarded_for_csv

# Older encodings lack these, which the Review column uses.
_PLAIN_PUNCTUATION = str.maketrans(dict.fromkeys("“”‘’", "'") | {"…": "...", "–": "-", "—": "-"})


def write(
    text: str, sheet: Sheet, table: Table, columns: NewColumns, path: Path, encoding: str
) -> None:
    """`encoding` is the one that the user chose for the original, if they did."""
    lines, separator = io.StringIO(text, newline="").readlines(), sheet.separator
    added: dict[int, Sequence[Cell]] = dict(zip(table.row_numbers, columns.rows, strict=True))
    added[table.header_number] = columns.headings
    rows = [(number, cells) for number, cells in sheet.rows if number in added]
    width = max(len(cells) for _, cells in rows)
    own_cells = columns.own_cells_in_file(table)

    def written(cell: Cell, line: int) -> str:
        text = _written(cell, sheet, columns.decimal_mark)
        return _encodable(text, encoding, line) if encoding and not is_unicode(encoding) else text

    for number, cells in rows:
        taken = slice(number - 1, number - 1 + lines_taken(cells))
        record = "".join(lines[taken])
        own = record.rstrip("\r\n")
        # A cell's text runs over one more piece than it has separators, however it is quoted.
        pieces = iter(own.split(separator))
        texts = [separator.join(islice(pieces, str(c).count(separator) + 1)) for c in cells]
        texts += [""] * (width - len(cells))
        for place, cell in own_cells.get(number, {}).items():
            texts[place - 1] = written(cell, number)
        texts += [written(cell, number) for cell in added[number]]
        lines[taken] = [separator.join(texts) + record[len(own) :], *[""] * len(lines[taken][1:])]
    whole = "".join(lines)
    if encoding in ("", "utf-8"):
        # Excel knows UTF-8 by its byte-order mark, but ignores that after a line such as sep=;
        needs_utf_16 = not encoding and SEPARATOR_LINE.match(whole) and not whole.isascii()
        encoding = "utf-16" if needs_utf_16 else "utf-8-sig"
    path.write_bytes(whole.encode(encoding, "replace"))


def _encodable(text: str, encoding: str, line: int) -> str:
    for spelling in (text, text.translate(_PLAIN_PUNCTUATION)):
        try:
            spelling.encode(encoding)
        except UnicodeEncodeError as error:
            lacking = spelling[error.start]
        else:
            return spelling
    raise InputError(
        f"The answer for line {line:,} has “{lacking}”, which the encoding "
        f"{encoding_title(encoding)} cannot hold. Save the filled sheet as .xlsx instead."
    )


def _written(cell: Cell, sheet: Sheet, decimal_mark: str) -> str:
    if isinstance(cell, str):
        text = guarded_for_csv(cell)
    else:
        text = "" if cell is None else str(cell).replace(".", decimal_mark)
    if sheet.plain_quotes:  # such a file has no way to hold a tab or a line break
        return re.sub(r"[\t\r\n]+", " ", text)
    # Another separator is quoted too, since a program may take that for the file's.
    special = any(character in text for character in (sheet.separator, *',;\t|"\r\n'))
    return '"' + text.replace('"', '""') + '"' if special else text
