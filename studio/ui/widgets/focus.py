"""Where the keyboard's focus goes, and keeping it on view."""

from collections.abc import Iterable, Iterator

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QAbstractItemView, QPushButton, QScrollArea, QWidget

_AREAS = ("card", "sidebar", "topBar", "runBar", "notice")


def tab_after(anchor: QWidget, groups: Iterable[QWidget]) -> QWidget:
    """Qt puts widgets that are added later at the very end of the Tab order. Returns the last."""
    for group in groups:
        widgets = [each for each in group.findChildren(QWidget) if each.window() is group.window()]
        for widget in sorted(widgets, key=_lateness):
            if widget.focusPolicy() & Qt.FocusPolicy.TabFocus and not widget.focusProxy():
                QWidget.setTabOrder(anchor, widget)
                anchor = widget
    return anchor


def tab_before(anchor: QWidget, groups: Iterable[QWidget]) -> None:
    if (last := tab_after(anchor, groups)) is not anchor:
        QWidget.setTabOrder(last, anchor)


def _lateness(widget: QWidget) -> tuple[bool, bool]:
    """Fields, then buttons, then the bare icons, which mostly remove something."""
    return isinstance(widget, QPushButton), widget.property("look") == "icon"


def _outwards(widget: QWidget | None) -> Iterator[QWidget]:
    while widget:
        yield widget
        widget = widget.parentWidget()


def scroll_area_of(widget: QWidget | None) -> QScrollArea | None:
    return next((each for each in _outwards(widget) if isinstance(each, QScrollArea)), None)


def reveal_focus(within: QWidget) -> None:
    """Qt scrolls to it only if it came from the same scroll area."""
    if (focused := within.focusWidget()) and (area := scroll_area_of(focused)):
        area.ensureWidgetVisible(focused)


def focus_next_area(window: QWidget, *, forward: bool) -> None:
    """Past the rest of a card, a bar or a table."""

    def area() -> QWidget | None:
        around = _outwards(window.focusWidget())
        return next(
            (w for w in around if w.objectName() in _AREAS or isinstance(w, QAbstractItemView)),
            None,
        )

    left, seen = area(), set()
    while area() is left and window.focusWidget() not in seen:
        seen.add(window.focusWidget())
        window.focusNextPrevChild(forward)
    reveal_focus(window)
