"""Editing a cell in place: text with line breaks, or a tag with completion."""

from PySide6.QtCore import QAbstractItemModel, QEvent, QObject, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QLineEdit, QStyledItemDelegate, QStyleOptionViewItem, QWidget

from studio.ui.cases.table_model import CaseTable, Index
from studio.ui.widgets.fields import complete_from
from studio.ui.widgets.text import GrowingText

_ENTER = (Qt.Key.Key_Return, Qt.Key.Key_Enter)


class _CellText(GrowingText):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(1, 8)
        self.setParent(parent)
        self.setUndoRedoEnabled(True)
        self.document().documentLayout().documentSizeChanged.connect(self.grow)

    def grow(self) -> None:
        self.resize(self.width(), max(self.minimumHeight(), self.sizeHint().height()))
        if parent := self.parentWidget():
            self.move(self.x(), max(0, min(self.y(), parent.height() - self.height())))


class CellEditor(QStyledItemDelegate):
    """Enter ends the edit and, as in a spreadsheet, Alt+Enter or Shift+Enter starts a new line."""

    def __init__(self, table: CaseTable, parent: QWidget) -> None:
        super().__init__(parent)
        self._table = table

    def createEditor(self, parent: QWidget, option: QStyleOptionViewItem, index: Index) -> QWidget:
        column = self._table.columns[index.column()]
        if column.kind != "tag":
            return _CellText(parent)
        line = QLineEdit(parent)
        complete_from(line, self._table.groups(column.name))
        return line

    def setEditorData(self, editor: QWidget, index: Index) -> None:
        assert isinstance(editor, _CellText | QLineEdit)
        text = index.data(Qt.ItemDataRole.EditRole)
        editor.setPlainText(text) if isinstance(editor, _CellText) else editor.setText(text)
        editor.selectAll()

    def setModelData(self, editor: QWidget, model: QAbstractItemModel, index: Index) -> None:
        assert isinstance(editor, _CellText | QLineEdit)
        model.setData(index, editor.text())

    def updateEditorGeometry(
        self, editor: QWidget, option: QStyleOptionViewItem, index: Index
    ) -> None:
        editor.setMinimumHeight(option.rect.height())
        editor.setGeometry(option.rect)
        if isinstance(editor, _CellText):
            editor.grow()

    def eventFilter(self, editor: QObject, event: QEvent) -> bool:
        is_press = event.type() == QEvent.Type.KeyPress
        if (
            is_press
            and isinstance(event, QKeyEvent)
            and event.key() in _ENTER
            and isinstance(editor, _CellText)
        ):
            if event.modifiers() & ~Qt.KeyboardModifier.KeypadModifier:
                editor.insertPlainText("\n")
            else:
                self.commitData.emit(editor)
                self.closeEditor.emit(editor, QStyledItemDelegate.EndEditHint.SubmitModelCache)
            return True
        return super().eventFilter(editor, event)
