"""How a model is recognised on every page: by a colour and, as that is not enough, a letter."""

from dataclasses import dataclass
from string import ascii_uppercase

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from studio.ui.theme import MODEL_COLOURS


@dataclass(frozen=True, slots=True)
class Mark:
    model: int  # the position among the project's models
    prompt: int | None = None  # only where a scenario has several

    @property
    def text(self) -> str:
        rounds, letter = divmod(self.model, len(ascii_uppercase))
        number = "" if self.prompt is None else str(self.prompt + 1)
        return ascii_uppercase[letter] * (rounds + 1) + number

    @property
    def colour(self) -> QColor:
        base = QColor(MODEL_COLOURS[self.model % len(MODEL_COLOURS)])
        paler = min(0.25 * (self.prompt or 0), 0.6)
        hue, saturation, lightness = base.hslHueF(), base.hslSaturationF(), base.lightnessF()
        return QColor.fromHslF(hue, saturation, lightness + (1 - lightness) * paler * 1.4)


class Swatch(QWidget):
    def __init__(self, mark: Mark | None = None) -> None:
        super().__init__()
        self.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
        self._mark = mark

    def set_mark(self, mark: Mark | None) -> None:
        self._mark = mark
        self.update()

    def sizeHint(self) -> QSize:
        return QSize(26 if self._mark and len(self._mark.text) > 1 else 20, 20)

    def paintEvent(self, event: QPaintEvent) -> None:
        if self._mark is None:
            return
        colour, font = self._mark.colour, self.font()
        font.setBold(True)
        font.setPixelSize(11)
        brightness = 0.3 * colour.redF() + 0.59 * colour.greenF() + 0.11 * colour.blueF()
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(colour)
            painter.drawRoundedRect(self.rect(), 5, 5)
            painter.setPen(QColor("black" if brightness > 0.55 else "white"))
            painter.setFont(font)
            painter.drawText(self.rect(), Qt.AlignmentFlag.AlignCenter, self._mark.text)
