"""A large view of a picture, or of a scan's pages, to zoom and pan."""

from collections.abc import Sequence
from functools import partial
from math import ceil, log2

from PySide6.QtCore import QPointF, QRectF, QSize, QSizeF, Qt, Signal
from PySide6.QtGui import (
    QImage,
    QKeyEvent,
    QKeySequence,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QShortcut,
    QWheelEvent,
)
from PySide6.QtWidgets import QWidget

from studio.core.formatting import shortened, when
from studio.core.limits import MAX_PICTURE_SIDE
from studio.core.setup.attachments import Picture
from studio.ui.theme import theme
from studio.ui.widgets.buttons import Button
from studio.ui.widgets.dialogs import Dialog
from studio.ui.widgets.fields import CheckBox
from studio.ui.widgets.labels import ElidedLabel, label
from studio.ui.widgets.layout import GAP, MARGIN, column, row
from studio.ui.widgets.picture_loader import loader_of

ZOOM_STEP = 1.5
MOST_ZOOM = 16.0
PAN_STEP = 80
_DIRECTIONS: dict[int, tuple[int, int]] = {
    Qt.Key.Key_Left: (-1, 0),
    Qt.Key.Key_Right: (1, 0),
    Qt.Key.Key_Up: (0, -1),
    Qt.Key.Key_Down: (0, 1),
}


class PictureCanvas(QWidget):
    stepped = Signal(int)  # an arrow key was pressed while there was nothing to pan

    def __init__(self, picture: Picture) -> None:
        super().__init__()
        self.setAccessibleName("Picture")
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setMinimumSize(240, 160)
        self._held_at = QPointF()
        self.display(picture, MAX_PICTURE_SIDE)

    def display(self, picture: Picture, longest_side: int) -> None:
        self.picture, self._longest_side = picture, longest_side
        self._image: QImage | None = None  # stays on view while a sharper one is loaded
        self.fit()

    def limit_to(self, longest_side: int) -> None:
        self._longest_side = longest_side
        self.update()

    @property
    def area(self) -> QRectF:
        """Where the picture is. No gap is left at an edge that it could reach."""
        whole = QSizeF(self.picture.width, self.picture.height)
        size = whole.scaled(QSizeF(self.size()), Qt.AspectRatioMode.KeepAspectRatio) * self.zoom

        def start(length: float, room: int, shift: float) -> float:
            slack = max(0, length - room) / 2
            return (room - length) / 2 + max(-slack, min(shift, slack))

        left = start(size.width(), self.width(), self._shift.x())
        return QRectF(QPointF(left, start(size.height(), self.height(), self._shift.y())), size)

    def fit(self) -> None:
        self.zoom, self._shift = 1.0, QPointF()
        self.zoom_by(1)

    def zoom_by(self, factor: float, around: QPointF | None = None) -> None:
        middle = QRectF(self.rect()).center()
        fixed = middle if around is None else around
        zoom = max(1.0, min(self.zoom * factor, MOST_ZOOM))
        self._shift = fixed + (self.area.center() - fixed) * (zoom / self.zoom) - middle
        self.zoom = zoom
        self.setCursor(Qt.CursorShape.OpenHandCursor if zoom > 1 else Qt.CursorShape.ArrowCursor)
        self.update()

    def _pan(self, by: QPointF) -> None:
        self._shift = self.area.center() - QRectF(self.rect()).center() + by
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        area, loader = self.area, loader_of(self)
        # Qt scales down roughly by more than half, so the picture is loaded near the size needed.
        needed = max(area.width(), area.height(), 1) * self.devicePixelRatioF()
        side = min(2 ** ceil(log2(needed)), self._longest_side)
        if (image := loader.image(self.picture, side, self)) is not None:
            self._image = image
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), theme().colour("hover"))
            if self._image is not None:
                painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
                painter.drawImage(area, self._image)
            else:
                how = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
                painter.drawText(self.rect(), how, loader.problem(self.picture))

    def wheelEvent(self, event: QWheelEvent) -> None:
        self.zoom_by(ZOOM_STEP ** (event.angleDelta().y() / 240), event.position())

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._held_at = event.position()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._pan(event.position() - self._held_at)
        self._held_at = event.position()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self._held_at = event.position()
        self.fit() if self.zoom > 1 else self.zoom_by(3, event.position())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() not in _DIRECTIONS:
            super().keyPressEvent(event)
        elif self.zoom > 1:
            self._pan(QPointF(*_DIRECTIONS[event.key()]) * -PAN_STEP)
        else:
            self.stepped.emit(sum(_DIRECTIONS[event.key()]))


class PictureViewer(Dialog):
    def __init__(
        self,
        parent: QWidget,
        title: str,
        pictures: Sequence[Picture],
        first: int = 0,
        sent_size: int = MAX_PICTURE_SIDE,
    ) -> None:
        """`sent_size` is the longest side of a picture as the models get it."""
        super().__init__(parent, shortened(title, 80))
        self._pictures, self._at, self._sent_size = pictures, first, sent_size
        self.canvas = canvas = PictureCanvas(pictures[first])
        canvas.stepped.connect(self._step)
        self._place = label(look="small")
        self._as_sent = CheckBox("As the models get it", lambda _: canvas.limit_to(self._side))
        self._as_sent.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        commands = (
            ("Previous page", "chevron-left", ("PgUp",), partial(self._step, -1)),
            ("Next page", "chevron-right", ("PgDown",), partial(self._step, 1)),
            ("Zoom out", "magnify-minus-outline", ("-",), partial(canvas.zoom_by, 1 / ZOOM_STEP)),
            ("Zoom in", "magnify-plus-outline", ("+", "="), partial(canvas.zoom_by, ZOOM_STEP)),
            ("Fit to the window", "fit-to-screen-outline", ("0",), canvas.fit),
        )
        buttons = [Button(name, do, icon=icon, look="icon") for name, icon, _, do in commands]
        for _, _, keys, do in commands:
            for key in keys:
                QShortcut(QKeySequence(key), self, do)
        self._previous, self._next = buttons[:2]
        top = row(ElidedLabel(title, "heading"), self._place, *buttons, grow=0)
        hint = "Scroll, or press + and -, to zoom. Drag, or press the arrows, to move."
        close = Button("Close", self.accept, look="primary")
        bottom = row(ElidedLabel(hint, "small"), self._as_sent, close, spacing=GAP, grow=0)
        self.setLayout(column(top, canvas, bottom, margin=MARGIN, grow=1))
        for button in (self._previous, self._next):
            button.setVisible(len(pictures) > 1)
        self.resize((parent.window().size() * 0.92).expandedTo(QSize(900, 560)))
        self._draw()
        self.open()
        canvas.setFocus()

    @property
    def _side(self) -> int:
        return self._sent_size if self._as_sent.isChecked() else MAX_PICTURE_SIDE

    def _step(self, by: int) -> None:
        if 0 <= self._at + by < len(self._pictures):
            self._at += by
            self._draw()

    def _draw(self) -> None:
        picture, pages = self._pictures[self._at], len(self._pictures)
        self.canvas.display(picture, self._side)
        page = when(pages > 1, f" · {self._at + 1} of {pages}")
        self._place.setText(f"{picture.width:,} × {picture.height:,} pixels{page}")
        self._as_sent.setVisible(max(picture.width, picture.height) > self._sent_size)
        self._previous.setEnabled(self._at > 0)
        self._next.setEnabled(self._at < pages - 1)
