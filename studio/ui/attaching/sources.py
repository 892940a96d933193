"""Where a file to attach comes from."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QBuffer, QMimeData, Qt
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QFileDialog, QWidget

from studio.core.cases.edits import natural_key
from studio.core.limits import MAX_PICTURE_PIXELS, require_at_most
from studio.exchange import tables
from studio.exchange.attachments import (
    SUFFIXES,
    FileValue,
    can_attach,
    picture_value,
    read_attachment,
)
from studio.ui.widgets.dialogs import choose_path

Source = Path | QImage
PASTED_NAME = "Pasted picture.png"
_KINDS = f"Pictures and documents (*{' *'.join(SUFFIXES)})"


def may_be_attached(paths: list[Path]) -> bool:
    return any(can_attach(path.name) and not path.is_dir() for path in paths)


def may_be_a_table(paths: list[Path]) -> bool:
    """A text file can be either."""
    return len(paths) == 1 and paths[0].suffix.lower() in tables.READERS


def in_order(paths: list[Path]) -> list[Source]:
    """A file manager lists them in the order in which they were selected."""
    return [*sorted(paths, key=lambda path: natural_key(path.name))]


def pasted_sources(data: QMimeData | None) -> list[Source]:
    if data is None:
        return []
    if paths := [Path(url.toLocalFile()) for url in data.urls() if url.isLocalFile()]:
        return in_order(paths)
    # A spreadsheet offers a picture of its copied cells too, and a browser a picture's address.
    text = data.text().strip()
    is_address = text.startswith(("http://", "https://")) and len(text.split()) == 1
    if data.hasImage() and (is_address or not text):
        image = QImage(data.imageData())
        return [] if image.isNull() else [image]
    return []


def read_attachment_source(source: Source) -> FileValue:
    """Do not call it on the window's thread."""
    if isinstance(source, Path):
        return read_attachment(source)
    require_at_most(PASTED_NAME, source.width() * source.height(), MAX_PICTURE_PIXELS, "pixels")
    buffer = QBuffer()
    source.save(buffer, "PNG")  # type: ignore[call-overload]
    return picture_value(PASTED_NAME, bytes(buffer.data().data()))


def choose_file(parent: QWidget, folder: Path, then: Callable[[list[Source]], object]) -> None:
    choose_path(parent, "Attach a file", folder, lambda path: then([path]), kinds=_KINDS)


def choose_files(parent: QWidget, folder: Path, then: Callable[[list[Source]], object]) -> None:
    dialog = QFileDialog(parent.window(), "Pictures or documents", str(folder), _KINDS)
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.setFileMode(QFileDialog.FileMode.ExistingFiles)
    dialog.filesSelected.connect(lambda texts: then(in_order(list(map(Path, texts)))))
    dialog.open()
