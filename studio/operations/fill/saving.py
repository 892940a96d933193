"""Saving a filled sheet from the window, with the answers in the user's own empty cells."""

from collections.abc import Sequence
from pathlib import Path

from studio.core.formatting import listing, quoted, when
from studio.exchange.filled_sheet.new_columns import CellInUse, NewColumns
from studio.exchange.filled_sheet.source import write_filled
from studio.exchange.tables.json_rows import as_text
from studio.exchange.tables.sheet import is_filled
from studio.exchange.tables.writing import Cell
from studio.operations.fill.result import FilledRow, FilledSheet
from studio.operations.fill.reviewing import cell_text

_BESIDE = "The answers are in new columns on the right"


def save(filled: FilledSheet, path: Path) -> str:
    """Write the sheet, and say where in it the answers are."""
    task, reason = filled.task, ""
    # Someone who has their own answers asked again wants to see the two side by side.
    if task.own_columns and (task.skip_labelled or not any(task.own_cells)):
        try:
            write_filled(task.source, _in_own_cells(filled), path)
        except CellInUse:
            reason = ", because your own have formulas or merged cells"
        else:
            headings = [task.source.table.headers[at] for at in task.own_columns]
            return f"The answers are in your empty cells under {quoted(headings)}."
    write_filled(task.source, filled.columns, path)
    return f"{_BESIDE}{reason}."


def _in_own_cells(filled: FilledSheet) -> NewColumns:
    """The only new columns say who filled each row, and why to review it."""
    task, rows = filled.task, list[Sequence[Cell]]()
    own_cells: dict[int, dict[int, Cell]] = {}
    for at, (row, cells) in enumerate(zip(filled.rows, task.source.table.rows, strict=True)):
        answers = zip(task.own_columns, row.values, strict=True)
        new = {
            n: value for n, value in answers if value not in (None, "") and not is_filled(cells[n])
        }
        if new:
            own_cells[at] = dict(new)
        kept = _about_kept_cells(filled, row, [as_text(cells[n]).strip() for n in task.own_columns])
        by = "Checked by you" if row.checked else when(new, "Model")
        rows.append((by, f"{row.review} {kept}".strip()))
    headings = filled.unused_headings(["Filled by", "Review"])
    return NewColumns(headings, rows, task.scenario.answer.decimal or ".", own_cells)


def _about_kept_cells(filled: FilledSheet, row: FilledRow, typed: Sequence[str]) -> str:
    """In a row that the user has partly filled, name the answers that differ from their cells."""
    if row.case is None or not any(typed):
        return ""
    answers = [cell_text(value, filled.task.scenario) for value in row.values]
    mixed = [own or answer for own, answer in zip(typed, answers, strict=True)]
    values = filled.values_of(row.case, mixed) or mixed
    differing = [
        f"“{answer}” for {heading}"
        for heading, own, value, answer in zip(filled.headings, typed, values, answers, strict=True)
        if own and answer and cell_text(value, filled.task.scenario).casefold() != answer.casefold()
    ]
    return when(differing, f"What you had typed is kept, but the answer was {listing(differing)}.")
