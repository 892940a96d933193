"""Searching the cases, and replacing what is found."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QLineEdit, QWidget

from studio.core.cases import edits as case_edits
from studio.core.formatting import when
from studio.ui.cases.grid import CaseGrid
from studio.ui.widgets.buttons import Button
from studio.ui.widgets.fields import CheckBox
from studio.ui.widgets.layout import row


class FindBar(QWidget):
    def __init__(self, grid: CaseGrid) -> None:
        super().__init__()
        self._document = grid.table.document
        self._table, self._grid = grid.table, grid
        self._find = QLineEdit(placeholderText="Find")
        self._find.setAccessibleName("Find")
        self._find.textEdited.connect(grid.table.find)
        self._find.returnPressed.connect(grid.setFocus)
        self._new = QLineEdit(placeholderText="Replace with")
        self._new.setAccessibleName("Replace with")
        self._one_column = CheckBox("In this column only")
        replace = Button("Replace all", self._replace)
        close = Button("Close the search", self.end, icon="close", look="icon")
        self.setLayout(row(self._find, self._new, self._one_column, replace, close))
        self.hide()

    def begin(self) -> None:
        self.show()
        self._find.setFocus()
        self._find.selectAll()

    def end(self) -> None:
        self._find.clear()
        self._table.find("")
        self.hide()
        self._grid.setFocus()

    def follow_table(self) -> None:
        """Clear the search field if another command has ended the search."""
        if not (self._table.search or self._find.hasFocus() or self._document.background.pending):
            self._find.clear()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self.end()

    def _replace(self) -> None:
        old, before = self._find.text(), self._table.cases
        everywhere = not self._one_column.isChecked()
        columns = self._table.columns if everywhere else [self._grid.current_column()]

        def report() -> None:
            changed = sum(a is not b for a, b in zip(before, self._table.cases, strict=False))
            files = when(any(case.files for case in before), " Attached files are never changed.")
            self._document.messages.show(
                f"Replaced “{old}” in {changed:,} of {len(before):,} cases.{files}", "good"
            )

        if old:
            change = partial(
                case_edits.replaced,
                columns=columns,
                old=old,
                new=self._new.text(),
                in_turns=everywhere,
            )
            self._document.edit_cases("replace", change, size=len(before), then=report)
