"""Telling a table's header from the titles and notes above it."""

import re
from collections.abc import Callable, Sequence
from statistics import median_low

Cell = str | list[str] | None  # only formats with keys have lists, and None for a key left out
Row = tuple[int, Sequence[Cell]]  # with its number in the file
IsKnown = Callable[[str], bool]

SAMPLE_ROWS = 50
_MOST_ROWS_ABOVE = 10
_NUMBER = re.compile(r"[^\w\s]{0,2} ?\d[\d.,:/ -]*[^\w\s]?")  # or an amount, a date or a time
_SENTENCE_WORDS = 6


def _filled(row: Row) -> dict[int, str]:
    return {at: cell for at, cell in enumerate(row[1]) if isinstance(cell, str) and cell.strip()}


def table_likeness(rows: Sequence[Row], is_known: IsKnown) -> tuple[int, bool]:
    """How much the rows look like a table of cases: by their headers, then by having columns."""
    header = _filled(rows[header_position(rows, is_known)]) if rows else {}
    return min(2, sum(map(is_known, header.values()))), len(header) > 1


def header_position(rows: Sequence[Row], is_known: IsKnown) -> int:
    sample = [_filled(row) for row in rows[:SAMPLE_ROWS]]
    known = [sum(map(is_known, cells.values())) for cells in sample]
    wide = [cells for cells in sample if len(cells) > 1]
    first = 0
    if wide:
        # A header reaches as far right as the rows do, though a name may be missing.
        width, reach = median_low(map(len, wide)), median_low(map(max, wide))
        first = next(
            at
            for at, cells in enumerate(sample)
            if len(cells) >= width
            or (len(cells) > max(1, width / 2) and max(cells) >= reach)
            or (width == 2 and known[at] and max(cells) >= reach)
        )
        # One column, with a separator here and there in its text.
        if (
            len(rows[0][1]) == 1
            and not known[first]
            and any(len(row[1]) == 1 for row in rows[first + 1 : SAMPLE_ROWS])
        ):
            first = 0
    # Notes such as "Name: Dana" can be as wide as the table. An empty row ends them, or else a row
    # of nothing but headers right below.
    for at in range(first + 1, min(first + _MOST_ROWS_ABOVE, len(sample) - 1)):
        after_gap = rows[at][0] > rows[at - 1][0] + 1 and len(sample[at]) >= len(sample[first])
        only_headers = at == first + 1 and known[at] == len(sample[at]) and not known[first]
        if only_headers or (
            after_gap and known[at] >= max(1, known[first]) and sample[at] != sample[first]
        ):
            return at
    return first


def has_header(rows: Sequence[Row], is_known: IsKnown) -> bool:
    """Guess whether copied cells have a header: its names are short and unlike the cells below."""
    first, *others = (_filled(row) for row in rows[:SAMPLE_ROWS])
    if any(map(is_known, first.values())):
        return bool(others)
    columns = [(name, [row[at] for row in others if at in row]) for at, name in first.items()]
    unlike = any(cells and 2 * len(name) < min(map(len, cells)) for name, cells in columns)
    return unlike and not any(name in cells or len(name) > 40 for name, cells in columns)


def starts_with_data(rows: Sequence[Row], is_known: IsKnown) -> bool:
    """Whether a file plainly has no header. Most have one, so any sign of it decides."""
    first, *others = (_filled(row) for row in rows[:SAMPLE_ROWS])
    others = [row for row in others if row != first]
    names = [name.strip() for name in first.values()]
    numbered = len(names) > 1 and names == list(map(str, range(len(names))))  # as pandas does
    if numbered or any(map(is_known, names)) or len(names) < max(map(len, others), default=0):
        return False
    signs = {
        _is_data(name.strip(), cells)
        for at, name in first.items()
        if (cells := [row[at].strip() for row in others if at in row])
    }
    return True in signs and False not in signs


def _is_data(first: str, cells: Sequence[str]) -> bool | None:
    """Whether a column's first cell is like those below it, or None if that does not show."""
    if all(map(_NUMBER.fullmatch, cells)):
        is_year = re.fullmatch(r"(19|20)\d\d([-/]\d\d)?", first)  # which may head figures
        return None if is_year else bool(_NUMBER.fullmatch(first))
    if first in cells:
        return True
    words, usual = len(first.split()), median_low(len(cell.split()) for cell in cells)
    # A survey heads each column with its question.
    if first.endswith(("?", ":")) and not any(cell.endswith(first[-1]) for cell in cells):
        return False
    if words >= _SENTENCE_WORDS:
        return words <= 3 * usual
    if words < 3 and usual >= _SENTENCE_WORDS:
        return False
    return True if first.endswith("?") and all(cell.endswith("?") for cell in cells) else None
