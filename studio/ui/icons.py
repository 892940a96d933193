"""Icons, from the Material Design font that qtawesome ships.

The package itself is not imported: that and its nine fonts would double the time to the window.
"""

import json
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QColor, QFont, QFontDatabase, QIcon, QPainter, QPixmap

BUTTON_SIZE = 18


@cache
def _font() -> tuple[str, dict[str, str]]:
    """Its family, and each icon's code point in hexadecimal."""
    spec = find_spec("qtawesome")
    assert spec
    fonts = Path(spec.origin or "").with_name("fonts")
    font_id = QFontDatabase.addApplicationFont(str(next(fonts.glob("materialdesignicons6*.ttf"))))
    names = json.loads(next(fonts.glob("materialdesignicons6*.json")).read_bytes())
    return QFontDatabase.applicationFontFamilies(font_id)[0], names


def paint_icon(painter: QPainter, area: QRect, name: str, colour: QColor) -> None:
    family, names = _font()
    font = QFont(family)
    font.setPixelSize(round(0.875 * min(area.width(), area.height())))
    font.setStyleStrategy(QFont.StyleStrategy.NoSubpixelAntialias)
    painter.setFont(font)
    painter.setPen(colour)
    painter.drawText(area, Qt.AlignmentFlag.AlignCenter, chr(int(names[name], 16)))


@cache
def button_icon(name: str, colour: str, when_disabled: str) -> QIcon:
    icon = QIcon()
    for mode, ink in ((QIcon.Mode.Normal, colour), (QIcon.Mode.Disabled, when_disabled)):
        for scale in (1, 2, 3):
            picture = QPixmap(BUTTON_SIZE * scale, BUTTON_SIZE * scale)
            picture.fill(Qt.GlobalColor.transparent)
            with QPainter(picture) as painter:
                paint_icon(painter, picture.rect(), name, QColor(ink))
            icon.addPixmap(picture, mode)
    return icon
