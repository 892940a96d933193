"""Small views of pictures, which open the large one."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import QRect, QSize, Qt, QTimer, Signal
from PySide6.QtGui import QKeyEvent, QPainter, QPaintEvent, QPixmap
from PySide6.QtWidgets import QAbstractButton, QSizePolicy, QWidget

from studio.core.limits import MAX_PICTURE_SIDE
from studio.core.setup.attachments import Picture
from studio.ui.icons import paint_icon
from studio.ui.theme import theme
from studio.ui.widgets.buttons import Button
from studio.ui.widgets.labels import label, show_text, tip
from studio.ui.widgets.layout import STRETCH, column, row
from studio.ui.widgets.picture_loader import loader_of
from studio.ui.widgets.picture_viewer import PictureViewer

MOST_THUMBNAILS = 3
LEAST_SIDE = 32


def _fitted(picture: Picture, room: QSize) -> QSize:
    size = QSize(picture.width, picture.height).scaled(room, Qt.AspectRatioMode.KeepAspectRatio)
    return size.expandedTo(QSize(2, 2))


def paint_thumbnail(painter: QPainter, room: QRect, picture: Picture, widget: QWidget) -> None:
    """Paint the picture in the middle of `room`, or a placeholder while there is none to paint."""
    area, loader = QRect(room.topLeft(), _fitted(picture, room.size())), loader_of(widget)
    area.moveCenter(room.center())
    side = round(max(area.width(), area.height()) * widget.devicePixelRatioF())
    if (image := loader.image(picture, side, widget)) is not None:
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        painter.drawImage(area, image)
    else:
        lost, icon = loader.problem(picture), QRect(0, 0, 24, 24)
        icon.moveCenter(area.center())
        painter.fillRect(area, theme().colour("warning_soft" if lost else "hover"))
        name, ink = ("image-broken-variant", "warning") if lost else ("image-outline", "faint")
        paint_icon(painter, icon, name, theme().colour(ink))
    painter.setPen(theme().colour("field_border"))
    painter.drawRect(area.adjusted(0, 0, -1, -1))


def thumbnail_pixmap(picture: Picture, side: int, viewport: QWidget) -> QPixmap:
    """A square thumbnail for a cell of a table."""
    pixmap = QPixmap(QSize(side, side) * viewport.devicePixelRatioF())
    pixmap.setDevicePixelRatio(viewport.devicePixelRatioF())
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        paint_thumbnail(painter, QRect(0, 0, side, side), picture, viewport)
    return pixmap


class Thumbnail(QAbstractButton):
    found_lost = Signal()

    def __init__(self, picture: Picture, side: int) -> None:
        super().__init__()
        self.picture, self._side = picture, side
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setSizePolicy(QSizePolicy.Policy.Maximum, QSizePolicy.Policy.Fixed)
        self.setToolTip(tip("Open larger"))

    def sizeHint(self) -> QSize:
        size = _fitted(self.picture, QSize(self._side * 4 // 3, self._side))
        return size.expandedTo(QSize(LEAST_SIDE, LEAST_SIDE))

    def minimumSizeHint(self) -> QSize:
        return QSize(LEAST_SIDE, self.sizeHint().height())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.click()
        else:
            super().keyPressEvent(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            paint_thumbnail(painter, self.rect(), self.picture, self)
            if self.hasFocus():
                painter.setPen(theme().colour("accent"))
                for inset in (0, 1):
                    painter.drawRect(self.rect().adjusted(inset, inset, -inset - 1, -inset - 1))
        if loader_of(self).problem(self.picture):
            QTimer.singleShot(0, self, self.found_lost.emit)  # A paint must not change the layout.


class PictureStrip(QWidget):
    """Thumbnails of the first few pictures, side by side."""

    def __init__(self, height: int, most: int = MOST_THUMBNAILS) -> None:
        super().__init__()
        self._height, self._most = height, most
        self._title, self._sent_size = "", MAX_PICTURE_SIDE
        self._pictures: Sequence[Picture] = ()
        self._thumbnails: list[Thumbnail] = []
        self._more = Button("", partial(self._open, most), look="link")
        self._problem = label(look="small", wrap=True)
        self._row = row(self._more, STRETCH, spacing=4)
        self.setLayout(column(self._row, self._problem, spacing=4))

    def display(self, title: str, pictures: Sequence[Picture], sent_size: int) -> None:
        self._title, self._pictures, self._sent_size = title, pictures, sent_size
        for at, picture in enumerate(pictures[: self._most]):
            if at == len(self._thumbnails):
                self._thumbnails.append(new := Thumbnail(picture, self._height))
                new.clicked.connect(partial(self._open, at))
                new.found_lost.connect(self._show_problem)
                self._row.insertWidget(at, new, 0, Qt.AlignmentFlag.AlignTop)
            thumbnail = self._thumbnails[at]
            thumbnail.setAccessibleName(f"Open {title}" + (f", {at + 1}" if at else ""))
            if thumbnail.picture is not picture:
                thumbnail.picture = picture
                thumbnail.updateGeometry()
                thumbnail.update()
        for at, thumbnail in enumerate(self._thumbnails):
            thumbnail.setVisible(at < len(pictures))
        self._more.set_text(f"+{len(pictures) - self._most}")
        self._more.setVisible(len(pictures) > self._most)
        self._show_problem()

    def _show_problem(self) -> None:
        shown = self._pictures[: self._most] if self.isVisible() else ()
        problems = (loader_of(self).problem(picture) for picture in shown)
        show_text(self._problem, next(filter(None, problems), ""))

    def _open(self, at: int, _checked: bool = False) -> None:
        PictureViewer(self, self._title, self._pictures, at, self._sent_size)
