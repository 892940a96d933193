"""Reading and scaling pictures for the screen, on a background thread."""

from collections import OrderedDict
from functools import partial
from io import BytesIO

from PySide6.QtCore import QObject, Qt, QTimer
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QWidget
from shiboken6 import isValid

from studio.core.errors import StudioError
from studio.core.limits import MAX_PICTURE_PIXELS
from studio.core.setup.attachments import Blob, Picture
from studio.ui.tasks import Failure, Tasks

CACHE_BYTES = 96_000_000
_DAMAGED = "It is damaged. Attach it again."


class PictureLoader(QObject):
    """A widget asks for a picture as it paints, and is repainted when one has been loaded.

    The newest request is served and the others are dropped. Those that are still on view are made
    again by the repaint, so a picture that has been scrolled past is never read.
    """

    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        self._tasks = Tasks(self)
        self._cache: OrderedDict[tuple[str, int], QImage] = OrderedDict()
        self.cached_bytes = 0
        # By identity, because attaching a lost file again gives an equal blob that can be read.
        self._problems: dict[int, tuple[Blob, str]] = {}
        self._newest: tuple[Blob, int] | None = None
        self._waiting: set[QWidget] = set()
        self._loading = False
        self._timer = QTimer(self, singleShot=True, interval=0)  # fires when the painting is done
        self._timer.timeout.connect(self._load_newest)

    def image(self, picture: Picture, longest_side: int, widget: QWidget) -> QImage | None:
        """Return None while it is not loaded. `longest_side` is in the screen's own pixels."""
        side = max(1, min(longest_side, max(picture.width, picture.height)))
        if (key := (picture.content.digest, side)) in self._cache:
            self._cache.move_to_end(key)
            return self._cache[key]
        if not self.problem(picture):
            self._newest = picture.content, side
            self._waiting.add(widget)
            self._timer.start()
        return None

    def problem(self, picture: Picture) -> str:
        """Say why the picture could not be loaded, if that was tried and failed."""
        found = self._problems.get(id(picture.content))
        return found[1] if found else ""

    def clear(self) -> None:
        """Stop reading, so that the project's file can be closed."""
        self._newest = None
        self._tasks.wait_for(lambda: None)
        self._problems.clear()
        self._cache.clear()
        self.cached_bytes = 0

    def close(self) -> None:
        self._tasks.close()

    def _load_newest(self) -> None:
        if self._newest and not self._loading:
            (blob, side), self._loading = self._newest, True
            self._tasks.submit(
                partial(_decoded, blob, side),
                partial(self._keep, (blob.digest, side)),
                partial(self._note_failure, blob),
            )

    def _keep(self, key: tuple[str, int], image: QImage) -> None:
        self._cache[key] = image
        self.cached_bytes += image.sizeInBytes()
        while self.cached_bytes > CACHE_BYTES and len(self._cache) > 1:
            self.cached_bytes -= self._cache.popitem(last=False)[1].sizeInBytes()
        self._repaint_waiting()

    def _note_failure(self, blob: Blob, failure: Failure) -> None:
        self._problems[id(blob)] = blob, f"This picture cannot be shown. {failure}".strip()
        self._repaint_waiting()

    def _repaint_waiting(self) -> None:
        waiting, self._waiting = self._waiting, set()
        self._newest, self._loading = None, False
        for widget in filter(isValid, waiting):
            widget.update()


def loader_of(widget: QWidget) -> PictureLoader:
    """The loader of the main window that the widget, or its dialog, is in."""
    while parent := widget.parentWidget():
        widget = parent
    loader = widget.findChild(PictureLoader, options=Qt.FindChildOption.FindDirectChildrenOnly)
    assert loader
    return loader


def _decoded(blob: Blob, side: int) -> QImage:
    from PIL import Image  # most projects have no pictures, and start sooner without it

    data = blob.read()
    try:
        with Image.open(BytesIO(data), formats=("JPEG", "PNG")) as image:
            if image.width * image.height > MAX_PICTURE_PIXELS:
                raise StudioError(_DAMAGED)
            image.thumbnail((side, side), Image.Resampling.LANCZOS)
            pixels, (width, height) = image.convert("RGB").tobytes(), image.size
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError) as error:
        raise StudioError(_DAMAGED, str(error)) from error
    borrowed = QImage(pixels, width, height, 3 * width, QImage.Format.Format_RGB888)
    return borrowed.convertToFormat(QImage.Format.Format_RGB32)
