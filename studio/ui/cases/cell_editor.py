"""Editing a cell in place, with line breaks."""

from PySide6.QtCore import QAbstractItemModel, QEvent, QObject, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QStyledItemDelegate, QStyleOptionViewItem, QWidget

from studio.ui.cases.table_model import Index
from studio.ui.widgets.text import GrowingText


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

    def createEditor(self, parent: QWidget, option: QStyleOptionViewItem, index: Index) -> QWidget:
        return _CellText(parent)

    def setEditorData(self, editor: QWidget, index: Index) -> None:
        assert isinstance(editor, _CellText)
        editor.setPlainText(index.data(Qt.ItemDataRole.EditRole))
        editor.selectAll()

    def setModelData(self, editor: QWidget, model: QAbstractItemModel, index: Index) -> None:
        assert isinstance(editor, _CellText)
        model.setData(index, editor.text())

    def updateEditorGeometry(
        self, editor: QWidget, option: QStyleOptionViewItem, index: Index
    ) -> None:
        assert isinstance(editor, _CellText)
        editor.setMinimumHeight(option.rect.height())
        editor.setGeometry(option.rect)
        editor.grow()

    def eventFilter(self, editor: QObject, event: QEvent) -> bool:
        is_press = event.type() == QEvent.Type.KeyPress and isinstance(editor, _CellText)
        if (
            is_press
            and isinstance(event, QKeyEvent)
            and event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter)
        ):
            assert isinstance(editor, _CellText)
            if event.modifiers() & ~Qt.KeyboardModifier.KeypadModifier:
                editor.insertPlainText("\n")
            else:
                self.commitData.emit(editor)
                self.closeEditor.emit(editor, QStyledItemDelegate.EndEditHint.SubmitModelCache)
            return True
        return super().eventFilter(editor, event)
