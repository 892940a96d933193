"""An attached file in brief: its pictures, or its name and the start of its text."""

from collections.abc import Callable

from PySide6.QtWidgets import QFrame, QPlainTextEdit, QWidget

from studio.analysis.answers.case_titles import excerpt
from studio.core.formatting import count, shortened, when
from studio.core.setup.attachments import Attachment
from studio.ui.widgets.buttons import Button
from studio.ui.widgets.dialogs import Dialog
from studio.ui.widgets.labels import ElidedLabel, IconLabel, label, show_text
from studio.ui.widgets.layout import NEAR, column, row
from studio.ui.widgets.picture_viewer import PictureViewer
from studio.ui.widgets.text import with_long_lines_broken, wrap_quickly
from studio.ui.widgets.thumbnails import PictureStrip

DOCUMENT_ICON = "file-document-outline"


def open_file(parent: QWidget, file: Attachment, text: str, sent_size: int) -> None:
    if file.pictures:
        PictureViewer(parent, file.name, file.pictures, sent_size=sent_size)
    else:
        show_document(parent, file.name, text, file.note)


def show_document(parent: QWidget, name: str, text: str, note: str) -> None:
    view = QPlainTextEdit(readOnly=True, tabChangesFocus=True)
    view.setPlainText(with_long_lines_broken(text))
    wrap_quickly(view)
    view.setAccessibleName("Text of the document")
    view.setMinimumHeight(380)
    about = f"The models get this text, without the file's layout. {note}".strip()
    dialog = Dialog(parent, shortened(name, 50), 760)
    dialog.present([view], "Close", about=about, reject="", grow=0)
    view.setFocus()


class FileCard(QFrame):
    """With `replace` and `remove`, it has a button for each."""

    def __init__(
        self,
        replace: Callable[[], object] | None = None,
        remove: Callable[[], object] | None = None,
        *,
        start_characters: int = 160,
    ) -> None:
        super().__init__()
        self.setObjectName("inset")
        self._start_characters = start_characters
        self._shown: tuple[str, str, Attachment | None] = ("", "", None)
        self._sent_size = 0
        self._icon, self._name = IconLabel(), ElidedLabel(look="strong")
        self._facts, self._start = label(look="small", wrap=True), label(wrap=True)
        self._pictures = PictureStrip(96)
        self._buttons = {
            verb: Button(verb, do, icon=icon, look="icon")
            for verb, icon, do in (
                ("Read", "text-box-search-outline", self._read),
                ("Replace", "file-replace-outline", replace),
                ("Remove", "close", remove),
            )
            if do
        }
        top = row(self._icon, self._name, *self._buttons.values(), spacing=4, grow=1)
        parts = (top, self._pictures, self._start, self._facts)
        self.setLayout(column(*parts, spacing=4, margin=(NEAR, 4, 4, NEAR)))

    def display(self, name: str, text: str, file: Attachment | None, sent_size: int) -> None:
        """`name` stands in for the file's, for a shared text that came from no file."""
        name, pictures = (file.name, file.pictures) if file else (name, ())
        # The file is compared by identity, since a lost one that is attached again is equal.
        same = (name, text) == self._shown[:2] and file is self._shown[2]
        if same and sent_size == self._sent_size:
            return
        self._shown, self._sent_size = (name, text, file), sent_size
        self._icon.set_icon("image-outline" if pictures else DOCUMENT_ICON, "muted")
        self._name.setText(name)
        for verb, button in self._buttons.items():
            button.set_text(f"{verb} {name}")
        self._buttons["Read"].setVisible(not pictures)
        self._pictures.setVisible(bool(pictures))
        self._pictures.display(name, pictures, sent_size)
        most = self._start_characters
        show_text(self._start, when(most and not pictures, excerpt(text[: 4 * most], most or 1)))
        pages = when(len(pictures) > 1, f"A scan of {len(pictures)} pages, sent as pictures.")
        size = pages if pictures else f"{count(len(text.split()), 'word')}."
        show_text(self._facts, f"{size} {file.note if file else ''}".strip())

    def _read(self) -> None:
        name, text, file = self._shown
        show_document(self, name, text, file.note if file else "")
