"""The ways to start, the examples and the recent projects."""

from functools import partial
from itertools import pairwise
from pathlib import Path

from PySide6.QtCore import QTimer, Signal
from PySide6.QtGui import QIcon, QShowEvent
from PySide6.QtWidgets import QFrame

from studio.core.system.bundled import RESOURCES
from studio.ui.preferences import Preferences
from studio.ui.tasks import Tasks
from studio.ui.widgets.buttons import Button, TileButton
from studio.ui.widgets.labels import ElidedLabel, label
from studio.ui.widgets.layout import (
    GAP,
    MARGIN,
    ROOM,
    STRETCH,
    Part,
    column,
    framed,
    heading,
    refill,
    row,
    scrolling,
)

EXAMPLES_AFTER_MS = 30


class WelcomePage(QFrame):
    table_wanted = Signal()
    new_wanted = Signal()
    open_wanted = Signal()
    benchmarks_wanted = Signal()
    guide_wanted = Signal()
    file_chosen = Signal(object)

    def __init__(self, preferences: Preferences, tasks: Tasks) -> None:
        super().__init__()
        self.setObjectName("page")
        self._preferences = preferences
        logo = label()
        logo.setPixmap(QIcon(str(RESOURCES / "icon.svg")).pixmap(60, 60))
        promise = label("Find out which local language model is best at your task.", "muted")
        title = row(
            logo,
            column(label("Eval Studio", "hero"), promise, spacing=0),
            STRETCH,
            Button("Read the guide", self.guide_wanted.emit, icon="book-open-outline", look="link"),
            spacing=ROOM,
        )
        about = "Type your own instructions and test questions."
        self._first = TileButton(
            "Start from my spreadsheet",
            "Choose a sheet of messages or questions, with or without the right answers, or drop "
            "it here. You will see which model does that job best. No other program is needed.",
            "file-table-outline",
            self.table_wanted.emit,
        )
        self._first.setProperty("leading", True)
        self._last = TileButton(
            "Public benchmarks",
            "Give your models standard exams, such as school science and maths.",
            "podium",
            self.benchmarks_wanted.emit,
        )
        start = row(
            TileButton("New project", about, "plus", self.new_wanted.emit),
            TileButton(
                "Open a project",
                "A project is one file. You can also drop one here.",
                "folder-open-outline",
                self.open_wanted.emit,
            ),
            self._last,
            spacing=GAP,
        )
        self._examples = row(spacing=GAP)
        self._recent = column(spacing=0)
        content = framed(
            column(
                title,
                ROOM,
                self._first,
                start,
                GAP,
                heading(
                    "Examples",
                    "Each opens as your own copy, with real results to look through. Nothing is "
                    "downloaded.",
                ),
                self._examples,
                GAP,
                label("Recent projects", "heading"),
                self._recent,
                spacing=GAP,
            )
        )
        content.setFixedWidth(900)
        centred = column(STRETCH, row(STRETCH, content, STRETCH), STRETCH, margin=MARGIN)
        self.setLayout(column(scrolling(centred)))
        # The examples load after the first paint, because their imports are slow.
        QTimer.singleShot(
            EXAMPLES_AFTER_MS, self, lambda: tasks.submit(_examples, self._show_examples)
        )

    def showEvent(self, event: QShowEvent) -> None:
        self._first.setFocus()
        rows: list[Part] = [
            row(
                Button(
                    path.stem,
                    partial(self.file_chosen.emit, path),
                    icon="file-outline",
                    look="link",
                ),
                ElidedLabel(str(path.parent), "small"),
                grow=1,
            )
            for path in self._preferences.recent
        ]
        refill(
            self._recent,
            *rows or [label("The projects that you open will be listed here.", "muted")],
        )

    def _show_examples(self, examples: list[tuple[str, str, Path]]) -> None:
        tiles = [
            TileButton(title, about, "chart-bar", partial(self.file_chosen.emit, path))
            for title, about, path in examples
        ]
        refill(self._examples, *tiles)
        for before, tile in pairwise([self._last, *tiles]):
            self.setTabOrder(before, tile)


def _examples() -> list[tuple[str, str, Path]]:
    from studio.exchange.project_import import examples  # slow to import, so done in the background

    return [(example.title, example.description, example.path) for example in examples()]
