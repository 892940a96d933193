"""CSV and its relatives."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path

from studio.core.errors import InputError
from studio.core.limits import MAX_TEXT_CHARACTERS
from studio.exchange.tables.clipboard import parse_block
from studio.exchange.tables.header_row import (
    SAMPLE_ROWS,
    Cell,
    IsKnown,
    Row,
    header_position,
    table_likeness,
)
from studio.exchange.tables.sheet import Sheet, collected, is_filled

LINE_BREAK = re.compile(r"\r\n?|\n")
_SEPARATORS = {",": "commas", ";": "semicolons", "\t": "tabs", "|": "bars"}
SEPARATOR_LINE = re.compile(r'"?sep=(.)"?[ \t,;]*(\r\n?|\n)', re.IGNORECASE)


class _StrayQuote(InputError):
    """A quotation mark is left open, or has text right after it."""


def read(path: Path, is_known: IsKnown, text: str) -> Sheet:
    csv.field_size_limit(MAX_TEXT_CHARACTERS)
    if text.startswith("```") and text.rstrip().endswith("```"):  # as saved from a chat window
        text = "\n" + text.partition("\n")[2].rstrip().removesuffix("```")
    stated = SEPARATOR_LINE.match(text)
    if stated:
        text = "\n" + text[stated.end() :]
    separator = stated[1] if stated else _separator(path, text, is_known)
    sample = _sample(text, separator)
    header = sample[header_position(sample, is_known)][1] if sample else ()
    # Only where the header has a space after each separator is that no part of the cells.
    spaced = len(header) > 1 and all(str(name).startswith(" ") for name in header[1:] if name)
    well_quoted = True
    try:
        found = collected(path.name, _rows(path.name, text, separator, spaced))
    except _StrayQuote:
        if separator != "\t":
            raise
        well_quoted = False
        found = collected(path.name, _numbered(parse_block(text, from_file=True)))
    # Between tabs, many programs write quotation marks as ordinary text.
    if separator == "\t" and '"' in text and not spaced:
        lines = list(_numbered(line.split("\t") for line in LINE_BREAK.split(text)))
        if _has_plain_quotes(lines, found.rows, is_known, well_quoted=well_quoted):
            found = collected(path.name, lines)
            found.plain_quotes = True
    found.ragged_is_fault, found.separator = True, separator
    return found


def _has_plain_quotes(
    lines: list[Row], unquoted: list[Row], is_known: IsKnown, *, well_quoted: bool
) -> bool:
    """Compare the lines, split at every tab, with the rows that a CSV reader makes of them."""
    lines = [line for line in lines if any(map(is_filled, line[1]))]
    if not unquoted:
        return False
    start, header = unquoted[header_position(unquoted, is_known)]
    plain, quoted = ([cells for n, cells in rows if n >= start] for rows in (lines, unquoted))
    if len(header) < 2 or plain[0] != header:  # a quoted header shows that marks are syntax
        return False
    if list(map(len, plain)) != list(map(len, quoted)):
        uneven, uneven_if_quoted = (
            sum(len(cells) != len(header) for cells in rows) for rows in (plain, quoted)
        )
        return uneven == 0 or uneven < uneven_if_quoted
    if not well_quoted:
        return True
    return any(map(_has_needless_quotes, zip(*plain[1:], strict=False)))


def _has_needless_quotes(column: Sequence[Cell]) -> bool:
    """A program quotes either all texts, or only those with a mark that it might split at."""
    texts = list(map(str, column))
    doubled = any(text.startswith('"') and '""' in text for text in texts)
    bare = any(" " in text and not text.startswith('"') for text in texts)
    return bare and not doubled and any(re.fullmatch(r'"\S[^",;]*(?<=\S)"', t) for t in texts)


def lines_taken(cells: Iterable[Cell]) -> int:
    return 1 + sum(len(LINE_BREAK.findall(cell)) for cell in cells if isinstance(cell, str))


def _numbered(rows: Iterable[list[str]]) -> Iterator[Row]:
    line = 1
    for cells in rows:
        yield line, cells
        line += lines_taken(cells)


def _sample(text: str, separator: str) -> list[Row]:
    reader = csv.reader(io.StringIO(text[:MAX_TEXT_CHARACTERS], newline=""), delimiter=separator)
    rows = ((n, cells) for n, cells in enumerate(reader) if any(map(str.strip, cells)))
    return list(islice(rows, SAMPLE_ROWS))


def _separator(path: Path, text: str, is_known: IsKnown) -> str:
    def plausibility(separator: str) -> tuple[int, bool, float, bool]:
        rows = _sample(text, separator)
        table = rows[header_position(rows, is_known) :] if rows else [(0, [])]
        even = sum(len(cells) == len(table[0][1]) for _, cells in table) / len(rows or table)
        return (
            *table_likeness(rows, is_known),
            even,
            separator == "\t" and path.suffix.lower() == ".tsv",
        )

    scores = {separator: plausibility(separator) for separator in _SEPARATORS}
    best, second, *_ = sorted(scores, key=scores.__getitem__, reverse=True)
    if scores[best] == scores[second] and scores[best][1]:
        raise InputError(
            f"The columns of {path.name} could be separated by {_SEPARATORS[best]} or by "
            f"{_SEPARATORS[second]}. Say which in a first line, such as sep={second}"
        )
    return best


def _rows(name: str, text: str, separator: str, spaced: bool) -> Iterator[Row]:
    lines = io.StringIO(text, newline="")
    reader = csv.reader(lines, delimiter=separator, strict=True, skipinitialspace=spaced)
    line = 1
    try:
        for cells in reader:
            yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        if "field limit" in str(error):
            raise InputError(
                f"{name}, line {line}: a cell has more than "
                f"the limit of {MAX_TEXT_CHARACTERS:,} characters."
            ) from error
        raise _StrayQuote(
            f"{name}, line {line}: a quotation mark is not closed, or text follows a closing one."
        ) from error
