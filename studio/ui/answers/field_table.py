"""An answer's fields, each as it was read beside what was expected."""

from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout, QWidget

from studio.core.formatting import shortened
from studio.kinds.base import ComparedValue
from studio.ui.widgets.labels import IconLabel, label, tip
from studio.ui.widgets.layout import NEAR
from studio.ui.widgets.text import TextBlock

_SIGNS = {
    True: ("check", "good", "right"),
    False: ("close", "bad", "wrong"),
    None: ("minus", "muted", "not scored"),
}


class FieldTable(QWidget):
    def __init__(self, fields: Sequence[ComparedValue]) -> None:
        super().__init__()
        grid, top = QGridLayout(self), Qt.AlignmentFlag.AlignTop
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setHorizontalSpacing(NEAR)
        grid.setVerticalSpacing(4)
        for place, title in enumerate(("Expected", "Given"), 2):
            grid.addWidget(label(title, "caption"), 0, place)
            grid.setColumnStretch(place, 1)
        for line, field in enumerate(fields, 1):
            icon, colour, outcome = _SIGNS[field.right]
            sign, name = IconLabel(icon, colour), label(shortened(field.name, 16), "muted")
            sign.setAccessibleName(f"{field.name} is {outcome}")
            for part in (sign, name):
                part.setToolTip(tip(sign.accessibleName()))
            name.setContentsMargins(0, 1, 0, 0)
            expected = TextBlock(field.expected or "–", f"Expected {field.name}", 8)
            read = TextBlock(field.read or "–", f"Given {field.name}", 8)
            if field.right is False:
                read.highlight([(0, len(read.text()))])
            for place, cell in enumerate((sign, name, expected, read)):
                grid.addWidget(cell, line, place, top)
