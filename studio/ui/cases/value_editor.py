"""A variable's value in the case form: a text to type, or the file that it holds."""

from collections.abc import Callable

from PySide6.QtCore import QMimeData, Qt
from PySide6.QtGui import QKeyEvent, QKeySequence
from PySide6.QtWidgets import QApplication, QWidget

from studio.core.setup.project import Case
from studio.ui.attaching.attacher import Attacher
from studio.ui.attaching.sources import pasted_sources
from studio.ui.widgets.buttons import Button
from studio.ui.widgets.file_card import FileCard
from studio.ui.widgets.layout import column
from studio.ui.widgets.text import TextField


class _ValueField(TextField):
    def __init__(
        self, name: str, on_change: Callable[[str], object], attach: Callable[[QMimeData], bool]
    ) -> None:
        super().__init__(name, on_change, "Type, or drop a picture or a document")
        self._attach = attach

    def insertFromMimeData(self, source: QMimeData) -> None:
        if not self._attach(source):
            super().insertFromMimeData(source)


class ValueEditor(QWidget):
    def __init__(
        self, variable: str, attacher: Attacher, on_change: Callable[[str], object]
    ) -> None:
        super().__init__()
        self.variable, self._attacher, self._case_id = variable, attacher, ""
        self.field = _ValueField(variable, on_change, self._attach_pasted)
        # The form puts this beside the variable's name.
        self.attach_button = Button("Attach a file…", self._choose, icon="paperclip", look="link")
        self._file = FileCard(self._choose, lambda: on_change(""))
        self._file.setFocusPolicy(Qt.FocusPolicy.ClickFocus)  # so that it can be pasted over
        self.setLayout(column(self.field, self._file, spacing=0))

    def display(self, case: Case, picture_size: int) -> None:
        self._case_id, file = case.id, case.files.get(self.variable)
        focused = QApplication.focusWidget()
        had_focus = focused and (self.isAncestorOf(focused) or focused is self.attach_button)
        swapped = self._file.isHidden() == bool(file)
        if file:
            self._file.display("", case.values[self.variable], file, picture_size)
        self._file.setVisible(bool(file))
        self.field.setVisible(not file)
        self.attach_button.setVisible(not file)
        if had_focus and swapped:
            (self._file if file else self.field).setFocus()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        is_paste = event.matches(QKeySequence.StandardKey.Paste)
        if not (is_paste and self._attach_pasted(QApplication.clipboard().mimeData())):
            super().keyPressEvent(event)

    def _choose(self) -> None:
        self._attacher.choose_for_case(self._case_id, self.variable)

    def _attach_pasted(self, data: QMimeData) -> bool:
        if sources := pasted_sources(data):
            self._attacher.attach_to_case(sources, self._case_id, self.variable)
        return bool(sources)
