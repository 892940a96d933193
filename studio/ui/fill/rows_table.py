"""The rows of a preview or of a filled sheet, with their answers."""

from collections.abc import Callable, Sequence
from itertools import chain, islice

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QSizePolicy, QWidget

from studio.analysis.answers.case_titles import values_in_brief
from studio.core.formatting import when
from studio.core.setup.project import Case
from studio.kinds.interface.filling import SheetValue
from studio.kinds.registry import kind_of
from studio.operations.fill.fill import Preview
from studio.operations.fill.result import FilledSheet
from studio.operations.fill.reviewing import cell_text
from studio.operations.fill.task import FillTask
from studio.ui.widgets.labels import label
from studio.ui.widgets.layout import column, framed
from studio.ui.widgets.plain_table import PlainTable

ROWS_SHOWN = 100
WIDEST_COLUMN = 380  # of those beside the question, which takes the rest
# A row's position in the sheet, its question, its answer, and any reason to review it.
Line = tuple[int, Case, Sequence[SheetValue], str]


def preview_table(task: FillTask, preview: Preview) -> QWidget:
    lines = [
        (at, case, reading.values or (), reading.problem) for at, case, reading in preview.rows
    ]
    return _table(task, lines, when(any(line[-1] for line in lines), "Problem"))


def filled_table(filled: FilledSheet, correct: Callable[[int], object]) -> QWidget:
    """`correct` is given the position of a row that the user opens."""
    unmarked = (at for at, row in enumerate(filled.rows) if row.case and not row.review)
    lines: list[Line] = []
    for at in islice(chain(filled.marked, unmarked), ROWS_SHOWN):
        row = filled.rows[at]
        assert row.case
        lines.append((at, row.case, row.values, "Checked by you" if row.checked else row.review))
    table = _table(filled.task, lines, "Review")
    table.activated.connect(lambda index: correct(lines[index.row()][0]))
    asked = sum(row.case is not None for row in filled.rows)
    about = (
        when(asked > len(lines), f"These are {len(lines)} of the {asked:,} rows. ")
        + when(filled.marked, "Marked rows come first. ")
        + "Double-click a row, or press Enter on it, to correct it."
    )
    return framed(column(table, label(about, "small", wrap=True), spacing=4, grow=0))


def _table(task: FillTask, lines: Sequence[Line], last_heading: str) -> PlainTable:
    """Without `last_heading`, the column of reasons is left out."""
    sheet, headings = task.source.table, kind_of(task.scenario).sheet_headings(task.scenario)
    asked = " · ".join(sheet.headers[at] for at in task.columns.values())
    headers = ["Row", asked, *headings]
    if last_heading:
        headers.append(last_heading)
    rows = [
        (
            str(task.source.row_numbers[at]),
            " · ".join(values_in_brief(case)),
            *([cell_text(each, task.scenario) for each in values] or [""] * len(headings)),
            review,
        )[: len(headers)]
        for at, case, values, review in lines
    ]
    # A single answer leaves room to spare. Several share the width, and very many scroll.
    wide = [1] if len(headings) == 1 else range(1, 2 + len(headings) if len(headings) < 6 else 0)
    table = PlainTable("The first rows", headers, rows, *wide)
    header = table.horizontalHeader()
    header.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)
    for place in set(range(len(headers))) - set(wide):
        width = max(table.sizeHintForColumn(place), header.sectionSizeHint(place))
        header.setSectionResizeMode(place, header.ResizeMode.Interactive)
        header.resizeSection(place, min(width, WIDEST_COLUMN))
    table.setMinimumHeight(130)
    # It takes what height is left, so that the page does not scroll as well as the table.
    table.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Ignored)
    return table
