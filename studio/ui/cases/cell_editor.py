"""Editing a cell in place: text with line breaks, or a line that completes from a list."""

from PySide6.QtCore import QAbstractItemModel, QEvent, QMimeData, QObject, Qt, Signal
from PySide6.QtGui import QKeyEvent, QTextCursor
from PySide6.QtWidgets import QLineEdit, QStyledItemDelegate, QStyleOptionViewItem, QWidget

from studio.core.cases.columns import CaseColumn, with_cells
from studio.core.cases.edits import file_in
from studio.core.limits import MAX_TEXT_CHARACTERS
from studio.core.setup.project import Case
from studio.ui.attaching.sources import pasted_sources
from studio.ui.cases.table_model import CaseTableModel, Index
from studio.ui.widgets.fields import LONGEST_LINE, complete_from
from studio.ui.widgets.labels import badge, show_text
from studio.ui.widgets.text import GrowingText

_ENTER = (Qt.Key.Key_Return, Qt.Key.Key_Enter)
_ARROWS: dict[int, int] = {Qt.Key.Key_Up: -1, Qt.Key.Key_Down: 1}


class _CellText(GrowingText):
    files_pasted = Signal()

    def __init__(
        self, parent: QWidget, table: CaseTableModel, case: Case, column: CaseColumn
    ) -> None:
        super().__init__(1, 8)
        self._table, self._case, self._column = table, case, column
        self.setParent(parent)
        self.setUndoRedoEnabled(True)
        self._problem = badge("", "warning")
        self._problem.setParent(self)
        self.document().documentLayout().documentSizeChanged.connect(self.grow)
        self.textChanged.connect(self._show_problem)

    def insertFromMimeData(self, source: QMimeData) -> None:
        if pasted_sources(source):
            self.files_pasted.emit()
        else:
            super().insertFromMimeData(source)

    def grow(self) -> None:
        self.resize(self.width(), max(self.minimumHeight(), self.sizeHint().height()))
        if parent := self.parentWidget():
            self.move(self.x(), max(0, min(self.y(), parent.height() - self.height())))
        self._show_problem()

    def _show_problem(self) -> None:
        typed = with_cells(self._case, {self._column: self.text()[:MAX_TEXT_CHARACTERS]})
        problem = self._table.problem(typed, self._column)
        show_text(self._problem, problem.title if problem else "")
        self._problem.adjustSize()
        self._problem.move(
            self.width() - self._problem.width() - 4, self.height() - self._problem.height() - 4
        )


class CellEditor(QStyledItemDelegate):
    """Uses a spreadsheet's keys: Enter moves down, Alt+Enter or Shift+Enter starts a new line, and
    the arrows leave a cell that is being typed over but not one that is being amended."""

    left = Signal(int)  # the edit has ended, and the cursor should move this many rows
    files_pasted = Signal()

    def __init__(self, table: CaseTableModel, parent: QWidget) -> None:
        super().__init__(parent)
        self._table = table
        self.amending = False  # set by the grid while it opens an editor
        self._target = (Case(""), CaseColumn("name"))

    def createEditor(self, parent: QWidget, option: QStyleOptionViewItem, index: Index) -> QWidget:
        case, column = self._table.case_at(index.row()), self._table.columns[index.column()]
        self._target = case, column
        editor: QWidget
        if (completions := self._table.completions(column)) is not None:
            editor = line = QLineEdit(parent, maxLength=LONGEST_LINE)
            complete_from(line, completions)
        else:
            editor = text = _CellText(parent, self._table, case, column)
            text.files_pasted.connect(self.files_pasted)
        editor.setProperty("cell", True)
        editor.setProperty("amending", self.amending)
        return editor

    def setEditorData(self, editor: QWidget, index: Index) -> None:
        text = "" if file_in(*self._target) else index.data(Qt.ItemDataRole.EditRole)
        if isinstance(editor, QLineEdit):
            editor.setText(text)
        elif isinstance(editor, _CellText):
            editor.setPlainText(text)
            if self.amending:
                editor.moveCursor(QTextCursor.MoveOperation.End)
            else:
                editor.selectAll()

    def setModelData(self, editor: QWidget, model: QAbstractItemModel, index: Index) -> None:
        assert isinstance(editor, _CellText | QLineEdit)
        if editor.text() or not file_in(*self._target):  # Only a text takes a file's place.
            self._table.set_text(*self._target, editor.text())

    def updateEditorGeometry(
        self, editor: QWidget, option: QStyleOptionViewItem, index: Index
    ) -> None:
        editor.setMinimumHeight(option.rect.height())
        editor.setGeometry(option.rect)
        if isinstance(editor, _CellText):
            editor.grow()

    def eventFilter(self, editor: QObject, event: QEvent) -> bool:
        if event.type() != QEvent.Type.KeyPress or not isinstance(event, QKeyEvent):
            return super().eventFilter(editor, event)
        modified = event.modifiers() & ~Qt.KeyboardModifier.KeypadModifier
        if event.key() in _ENTER and modified and isinstance(editor, _CellText):
            editor.insertPlainText("\n")
        elif event.key() in _ENTER or (event.key() in _ARROWS and not editor.property("amending")):
            self.commitData.emit(editor)
            self.closeEditor.emit(editor, QStyledItemDelegate.EndEditHint.NoHint)
            self.left.emit(_ARROWS.get(event.key(), 1))
        else:
            return super().eventFilter(editor, event)
        return True
