"""The table of cases on screen: its selection, its cursor and its column widths."""

from functools import partial

from PySide6.QtCore import QItemSelection, QItemSelectionModel, QItemSelectionRange, Qt, Signal
from PySide6.QtGui import QFontMetrics, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QHeaderView, QTableView

from studio.core.cases.columns import CaseColumn
from studio.core.cases.edits import file_in
from studio.core.setup.project import Case
from studio.ui.cases.cell_editor import CellEditor
from studio.ui.cases.header import GridHeader
from studio.ui.cases.table_model import CaseTableModel, Index
from studio.ui.theme import theme
from studio.ui.widgets.file_card import open_file
from studio.ui.widgets.thumbnails import thumbnail_pixmap

THUMBNAIL_SIDE = 52

MEASURED_CASES = 30
NARROWEST = 96  # to which a column of longer texts shrinks before the grid scrolls

# Each kind of column's usual width, and its part of the spare room.
_WIDTHS = {
    "field": (130, 1),
    "accepted": (130, 1),
    "name": (140, 1),
    "value": (200, 4),
    "choice": (76, 2),
    "right": (58, 0),
    "expected": (140, 2),
    "calls": (310, 5),
    "wrong": (130, 1),
    "tag": (110, 0),
    "answer": (160, 2),
}


class CaseGrid(QTableView):
    moved = Signal()  # the cursor
    files_pasted = Signal()  # into a cell that was being edited

    def __init__(self, table: CaseTableModel) -> None:
        super().__init__(wordWrap=False)
        self.setAccessibleName("Cases")
        self.table = table
        self._cursor = (0, 0)
        self._dragged: dict[CaseColumn, int] = {}
        self._needed: list[tuple[int, int]] = []  # by each column's heading, and by its cells
        self._fitting = False
        self.setHorizontalHeader(GridHeader(Qt.Orientation.Horizontal, self))
        self.setVerticalHeader(GridHeader(Qt.Orientation.Vertical, self))
        self.setModel(table)
        self._editor = CellEditor(table, self)
        self._editor.left.connect(self._step)
        self._editor.files_pasted.connect(self.files_pasted)
        self.setItemDelegate(self._editor)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        table.thumbnail = partial(thumbnail_pixmap, side=THUMBNAIL_SIDE, viewport=self.viewport())
        table.refreshed.connect(self._fit_rows)
        self._fit_rows()
        self.horizontalHeader().sectionResized.connect(self._remember_width)
        table.modelAboutToBeReset.connect(self._remember_cursor)
        table.modelReset.connect(self._restore)
        for part in (self, self.horizontalHeader(), self.verticalHeader()):
            table.refreshed.connect(part.viewport().update)

    def _blocks(self) -> list[QItemSelectionRange]:
        selection = self.selectionModel().selection()
        return [selection.at(n) for n in range(selection.count())]

    def selected_rows(self) -> list[int]:
        rows = {row for b in self._blocks() for row in range(b.top(), b.bottom() + 1)}
        return sorted(rows - {len(self.table.positions)})

    def selected_positions(self) -> list[int]:
        """The selected cases' positions in the scenario, which differ from rows during a search."""
        return [self.table.positions[row] for row in self.selected_rows()]

    def selected_columns(self) -> list[CaseColumn]:
        places = {at for b in self._blocks() for at in range(b.left(), b.right() + 1)}
        return [self.table.columns[at] for at in sorted(places)]

    def selected_blocks(self) -> list[tuple[list[int], list[CaseColumn]]]:
        positions, columns = self.table.positions, self.table.columns
        return [
            (list(positions[b.top() : b.bottom() + 1]), columns[b.left() : b.right() + 1])
            for b in self._blocks()
        ]

    def current_case(self) -> Case:
        """Below the last case, this is one without an id."""
        return self.table.case_at(max(0, self.currentIndex().row()))

    def current_column(self) -> CaseColumn:
        return self.table.columns[max(0, self.currentIndex().column())]

    def go_to(self, row: int, column: int) -> None:
        last_row, last_column = self.table.rowCount() - 1, self.table.columnCount() - 1
        index = self.table.index(min(row, last_row), min(column, last_column))
        self.selectionModel().setCurrentIndex(
            index, QItemSelectionModel.SelectionFlag.ClearAndSelect
        )

    def go_to_row(self, row: int) -> None:
        how = QItemSelectionModel.SelectionFlag
        self.selectionModel().setCurrentIndex(
            self.table.index(row, 0), how.ClearAndSelect | how.Rows
        )

    def shift_selection(self, step: int) -> None:
        """Move the selection along with cases that were moved up or down."""
        shifted, current, index = QItemSelection(), self.currentIndex(), self.table.index
        for b in self._blocks():
            shifted.select(index(b.top() + step, b.left()), index(b.bottom() + step, b.right()))
        self.go_to(current.row() + step, current.column())
        self.selectionModel().select(shifted, QItemSelectionModel.SelectionFlag.ClearAndSelect)

    def currentChanged(self, current: Index, previous: Index) -> None:
        super().currentChanged(current, previous)
        self.moved.emit()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_F2):
            self._amend()
        elif event.key() == Qt.Key.Key_Escape:
            self.focusNextChild()  # Tab stays among the cells
        elif event.key() == Qt.Key.Key_Backtab and self.currentIndex() == self.table.index(0, 0):
            event.ignore()  # The focus then leaves the grid instead of wrapping to the last cell.
        else:
            super().keyPressEvent(event)

    def focusNextChild(self) -> bool:
        self.setTabKeyNavigation(False)
        moved = super().focusNextChild()
        self.setTabKeyNavigation(True)
        return moved

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self._amend()

    def _amend(self) -> None:
        case, column = self.current_case(), self.current_column()
        if file := file_in(case, column):
            open_file(self, file, case.values[column.name], self.table.scenario.picture_size)
        elif self.currentIndex().isValid() and self.state() != QTableView.State.EditingState:
            self._editor.amending = True
            self.edit(self.currentIndex())
            self._editor.amending = False

    def _step(self, rows: int) -> None:
        self.go_to(max(0, self.currentIndex().row() + rows), self.currentIndex().column())

    def paintEvent(self, event: QPaintEvent) -> None:
        # A paint that is started from Python keeps the GIL. Otherwise each of its thousand
        # calls to the model would queue for it behind a background thread.
        super().paintEvent(event)
        if self.currentIndex().isValid():
            cell = self.visualRect(self.currentIndex())
            with QPainter(self.viewport()) as painter:
                painter.setPen(theme().colour("accent" if self.hasFocus() else "faint"))
                for inset in (0, 1):
                    painter.drawRect(cell.adjusted(inset, inset, -inset - 1, -inset - 1))

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit_columns()

    def _remember_cursor(self) -> None:
        self._cursor = (max(0, self.currentIndex().row()), max(0, self.currentIndex().column()))

    def _restore(self) -> None:
        self.verticalHeader().setFixedWidth(
            self.fontMetrics().horizontalAdvance(f"0{len(self.table.cases)}") + 12
        )
        self._needed = list(map(self._measured, range(len(self.table.columns))))
        self._fit_columns()
        self.go_to(*self._cursor)

    def _remember_width(self, position: int, old: int, new: int) -> None:
        if not self._fitting:
            self._dragged[self.table.columns[position]] = new

    def _fit_rows(self) -> None:
        line = self.fontMetrics().height() + 14
        height = THUMBNAIL_SIDE + 6 if self.table.has_pictures else line
        if height != self.verticalHeader().defaultSectionSize():
            self.verticalHeader().setDefaultSectionSize(height)

    def _measured(self, position: int) -> tuple[int, int]:
        """The widths that a column's heading and first cells need, up to its usual one."""
        column, cases, bold = self.table.columns[position], self.table.cases, self.font()
        bold.setBold(True)
        title = self.table.headerData(position, Qt.Orientation.Horizontal)
        usual = _WIDTHS[column.kind][0]
        heading = min(usual, QFontMetrics(bold).horizontalAdvance(title) + 14)
        texts = [
            (column.text(case) or "")[:80] for case in cases[:: len(cases) // MEASURED_CASES + 1]
        ]
        # An empty column keeps room to type in, and other kinds show more than their text.
        if not any(texts) or column.kind in ("value", "calls"):
            return heading, usual
        tick_box = 0 if position else 26
        return heading, min(
            usual, max(map(self.fontMetrics().horizontalAdvance, texts)) + tick_box + 16
        )

    def _fit_columns(self) -> None:
        """Share out the spare room. If there is none, narrow the wide columns before scrolling."""
        sizes = []  # each column's least width, the one that it wants, and its part of the rest
        for column, (heading, cells) in zip(self.table.columns, self._needed, strict=False):
            if dragged := self._dragged.get(column):
                sizes.append((dragged, dragged, 0))
            else:
                least = max(heading, min(cells, NARROWEST), cells * 3 // 5)
                sizes.append((least, max(heading, cells), _WIDTHS[column.kind][1]))
        spare = self.viewport().width() - sum(wanted for _, wanted, _ in sizes)
        parts = max(1, sum(part for *_, part in sizes))
        slack = max(1, sum(wanted - least for least, wanted, _ in sizes))
        self._fitting = True
        for position, (least, wanted, part) in enumerate(sizes):
            change = spare * part // parts if spare > 0 else spare * (wanted - least) // slack
            self.setColumnWidth(position, max(least, wanted + change))
        self._fitting = False
