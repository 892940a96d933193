"""The table of cases on screen, with a spreadsheet's keys."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent, QResizeEvent
from PySide6.QtWidgets import QAbstractItemDelegate, QHeaderView, QTableView, QWidget

from studio.core.case_columns import Column
from studio.ui.cases.cell_editor import CellEditor
from studio.ui.cases.table_model import CaseTable

# Each kind of column's least width, and its part of the spare room.
_WIDTHS = {
    "name": (170, 1),
    "value": (220, 4),
    "expected": (150, 2),
    "wrong": (140, 1),
    "tag": (100, 0),
}


class Grid(QTableView):
    def __init__(self, table: CaseTable) -> None:
        super().__init__(wordWrap=False)
        self.setAccessibleName("Cases")
        self._table = table
        self._cursor = (0, 0)
        self._dragged: dict[Column, int] = {}
        self._fitting = False
        self.setModel(table)
        self.setItemDelegate(CellEditor(self))
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.setEditTriggers(self.editTriggers() | QTableView.EditTrigger.SelectedClicked)
        self.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 14)
        header = self.horizontalHeader()
        header.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)
        header.setTextElideMode(Qt.TextElideMode.ElideRight)
        header.sectionResized.connect(self._remember_width)
        table.modelAboutToBeReset.connect(self._remember_cursor)
        table.modelReset.connect(self._restore)

    def selected_rows(self) -> list[int]:
        ranges = self.selectionModel().selection()
        return sorted({row for each in ranges for row in range(each.top(), each.bottom() + 1)})  # type: ignore[attr-defined]

    def go_to(self, row: int, column: int) -> None:
        last_row, last_column = self._table.rowCount() - 1, self._table.columnCount() - 1
        self.setCurrentIndex(self._table.index(min(row, last_row), min(column, last_column)))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Delete, Qt.Key.Key_Backspace):
            self._clear_cells()
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and self.currentIndex().isValid():
            self.edit(self.currentIndex())
        else:
            super().keyPressEvent(event)

    def closeEditor(self, editor: QWidget, hint: QAbstractItemDelegate.EndEditHint) -> None:
        super().closeEditor(editor, hint)
        if hint == QAbstractItemDelegate.EndEditHint.SubmitModelCache:
            self.go_to(self.currentIndex().row() + 1, self.currentIndex().column())

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit_columns()

    def _clear_cells(self) -> None:
        cells: dict[int, dict[Column, str]] = {}
        for block in self.selectionModel().selection():  # type: ignore[attr-defined]
            blanks = dict.fromkeys(self._table.columns[block.left() : block.right() + 1], "")
            for row in range(block.top(), block.bottom() + 1):
                cells[row] = cells.get(row, {}) | blanks
        self._table.edit_cells("clear cells", cells)

    def _remember_cursor(self) -> None:
        self._cursor = (max(0, self.currentIndex().row()), max(0, self.currentIndex().column()))

    def _restore(self) -> None:
        self._fit_columns()
        self.go_to(*self._cursor)

    def _remember_width(self, position: int, old: int, new: int) -> None:
        if not self._fitting:
            self._dragged[self._table.columns[position]] = new

    def _fit_columns(self) -> None:
        sizes = [
            (self._dragged[column], 0) if column in self._dragged else _WIDTHS[column.kind]
            for column in self._table.columns
        ]
        spare = max(0, self.viewport().width() - sum(least for least, _ in sizes))
        parts = max(1, sum(part for _, part in sizes))
        self._fitting = True
        for position, (least, part) in enumerate(sizes):
            self.setColumnWidth(position, least + spare * part // parts)
        self._fitting = False
