"""Drives the real window by clicks and keys, finding things by the names that users know."""

import time
from itertools import product

from PySide6.QtCore import QMimeData, QPoint, QPointF, Qt, QUrl
from PySide6.QtGui import QAction, QDragEnterEvent, QDragMoveEvent, QDropEvent, QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QApplication,
    QCheckBox,
    QDialog,
    QFileDialog,
    QLabel,
    QLineEdit,
    QScrollArea,
    QTextEdit,
    QWidget,
)

from studio.ui.charts.view import ChartView
from studio.ui.tasks import Tasks

LEFT = Qt.MouseButton.LeftButton


class User:
    def __init__(self, window, qtbot):
        self.window, self._qtbot = window, qtbot

    @property
    def page(self):
        return self.window.workspace.page

    @property
    def project(self):
        return self.window.bench.document.project

    @property
    def scenario(self):
        return self.window.bench.document.scenario

    @property
    def dialog(self):
        return next((d for d in reversed(self.window.findChildren(QDialog)) if d.isVisible()), None)

    def wait_until(self, condition, seconds=30):
        assert self._comes_true(condition, seconds), f"Still waiting after {seconds} seconds"

    def scrolls_sideways_when_smallest(self):
        self.window.resize(self.window.minimumSize())
        self.settle()
        areas = [each for each in self.page.findChildren(QScrollArea) if each.isVisible()]
        return any(each.horizontalScrollBar().maximum() for each in areas)

    def settle(self, seconds=30):
        """Wait until no background work is left."""
        self.wait_until(
            lambda: not any(t.pending for t in self.window.findChildren(Tasks)), seconds
        )
        self._qtbot.wait(1)

    def all_named(self, name, kind=QWidget):
        widgets = (self.dialog or self.window).findChildren(kind)
        return [w for w in widgets if w.isVisible() and w.accessibleName() == name]

    def find(self, name, kind=QWidget):
        self.wait_until(lambda: self.all_named(name, kind))
        self._activate()  # during which the widget may be built anew
        return next(iter(self.all_named(name, kind)), None) or self.find(name, kind)

    def text(self):
        """All that can be read in the dialog or else the window."""
        root = self.dialog or self.window
        labels = [w.text() for w in root.findChildren(QLabel) if w.isVisible()]
        return "\n".join(
            labels + [w.toPlainText() for w in root.findChildren(QTextEdit) if w.isVisible()]
        )

    def sees(self, text, seconds=30):
        seen = self._comes_true(lambda: text in self.text(), seconds)
        assert seen, f"{text!r} is not in:\n{self.text()}"

    def click(self, name):
        button = self.find(name, QAbstractButton)
        self.wait_until(button.isEnabled)
        at = (
            QPoint(7, button.height() // 2)
            if isinstance(button, QCheckBox)
            else button.rect().center()
        )
        QTest.mouseClick(button, LEFT, pos=at)
        self._activate()

    def choose(self, text, within=None):
        """A command in the menu bar, or in the menu of the button `within`."""
        if within:
            root = self.find(within).menu()
            root.aboutToShow.emit()
        else:
            root = self.window
        action = next(
            a
            for a in (root.actions() if within else root.findChildren(QAction))
            if a.text().replace("&", "") == text
        )
        assert action.isEnabled()
        action.trigger()
        self._activate()

    def pick(self, name, text):
        """An entry of a drop-down list."""
        box = self.find(name)
        wanted = box.findText(text, Qt.MatchFlag.MatchStartsWith)
        assert wanted >= 0
        while box.currentIndex() != wanted:
            QTest.keyClick(box, Qt.Key.Key_Down if box.currentIndex() < wanted else Qt.Key.Key_Up)

    def type(self, text):
        """Into whatever has the focus. A tab is Tab and a line break is Enter."""
        for character in text:
            if character in "\t\n":
                self.press("Tab" if character == "\t" else "Return")
            else:
                QTest.keyClicks(QApplication.focusWidget(), character)

    def press(self, *shortcuts):
        for shortcut in shortcuts:
            QTest.keySequence(QApplication.focusWidget() or self.window, QKeySequence(shortcut))
            self._qtbot.wait(1)
            self._activate()

    def fill(self, name, text):
        field = self.find(name)
        field.setFocus()
        field.selectAll()
        self.type(text)

    def click_cell(self, row, column, modifier=Qt.KeyboardModifier.NoModifier):
        grid = self.find("Cases", type(self.page.grid))
        index = grid.model().index(row, column)
        grid.scrollTo(index)
        QTest.mouseClick(grid.viewport(), LEFT, modifier, grid.visualRect(index).center())

    def tab(self, title, bar="Charts"):
        bar = self.find(bar)
        at = next(n for n in range(bar.count()) if bar.tabText(n) == title)
        QTest.mouseClick(bar, LEFT, pos=bar.tabRect(at).center())
        self.settle()

    def chart(self, title):
        self.settle()
        return self.find(title, ChartView).chart

    def click_chart(self, title, about):
        """On the first bar, cell or point whose tooltip holds `about`."""
        self.settle()
        view = self.find(title, ChartView)
        places = product(*map(range, view.hit_areas.shape))
        place = next(each for each in places if about in view.hit_areas.element(each).about)
        QTest.mouseClick(view.viewport(), LEFT, pos=view.hit_areas.area(place).center().toPoint())
        self.settle()

    def give_path(self, path):
        assert isinstance(self.dialog, QFileDialog)
        self.dialog.findChild(QLineEdit, "fileNameEdit").setText(str(path))
        self.dialog.accept()
        self._activate()

    def cell_centre(self, row, column):
        """A point of the window to drop on."""
        grid = self.page.grid
        centre = grid.visualRect(grid.model().index(row, column)).center()
        return grid.viewport().mapTo(self.window, centre)

    def drop(self, *paths, at=None):
        self.let_go(*paths, at=at)
        self.settle()
        self._activate()

    def let_go(self, *paths, at=None):
        """Drop the files without waiting for them to be read."""
        data, at = QMimeData(), QPointF(at or QPoint(600, 300))
        data.setUrls([QUrl.fromLocalFile(str(path)) for path in paths])
        how = (Qt.DropAction.CopyAction, data, LEFT, Qt.KeyboardModifier.NoModifier)
        for event in (QDragEnterEvent(at, *how), QDragMoveEvent(at, *how), QDropEvent(at, *how)):
            QApplication.sendEvent(self.window, event)

    def open(self, file):
        file.close()
        self.window.open_project(file.path)
        self.settle()

    def run(self, seconds=30):
        self.click("Run")
        self.sees("is finished", seconds)
        self.settle()

    def _comes_true(self, condition, seconds):
        """Looks less often as the wait goes on, since looking takes time from the awaited work."""
        began = time.monotonic()
        while not condition():
            waited = time.monotonic() - began
            if waited > seconds:
                return False
            self._qtbot.wait(min(10 + int(waited * 20), 100))
        return True

    def _activate(self):
        """Do what a window manager would."""

        def is_active():
            top = self.dialog or self.window
            if not top.isActiveWindow():
                top.activateWindow()
            return top.isActiveWindow() or not top.isVisible()

        self._qtbot.wait(1)
        self.wait_until(is_active)
