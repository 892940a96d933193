"""One model in the list: its tick, its name and what there is to know about it."""

from collections.abc import Callable
from dataclasses import dataclass

from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QFrame

from studio.core.marks import Mark
from studio.core.wording import file_size
from studio.models.backend import ModelInfo
from studio.ui.widgets.buttons import Button
from studio.ui.widgets.fields import Tick
from studio.ui.widgets.labels import Elided, badge, restyle
from studio.ui.widgets.layout import NEAR, column, row
from studio.ui.widgets.marks import Swatch


@dataclass(frozen=True, slots=True)
class RowState:
    title: str
    info: ModelInfo | None  # None where its back end does not list it
    ticked: bool
    selected: bool
    mark: Mark | None
    trouble: str  # why it cannot be used, in a word or two


class ModelRow(QFrame):
    def __init__(
        self,
        on_tick: Callable[[bool], object],
        on_select: Callable[[], object],
        on_download: Callable[[], object],
    ) -> None:
        super().__init__()
        self.setObjectName("choice")
        self._on_select = on_select
        self.tick = Tick("", on_tick)
        self._swatch = Swatch()
        self._title = Elided(look="strong")
        self._about = Elided(look="small")
        self._leaves = badge(
            "Leaves this computer",
            "warning",
            "Your prompts and cases are sent elsewhere to be answered.",
        )
        self._trouble = badge("", "bad")
        self._download = Button("Download", on_download, icon="download-outline", look="link")
        words = column(self._title, self._about, spacing=0)
        layout = row(
            self.tick, words, self._leaves, self._trouble, self._download, self._swatch, grow=1
        )
        layout.setContentsMargins(NEAR, 6, NEAR, 6)
        self.setLayout(layout)

    def display(self, state: RowState, *, idle: bool) -> None:
        info = state.info
        restyle(self, "selected", state.selected)
        self.tick.setChecked(state.ticked)
        self.tick.setAccessibleName(state.title)
        self._swatch.set_mark(state.mark if state.ticked else None)
        self._title.setText(state.title)
        facts = [info.description, file_size(info.size) if info.size else ""] if info else []
        self._about.setText(" · ".join(filter(None, facts)))
        self._about.setVisible(any(facts))
        self._leaves.setVisible(bool(info and info.leaves_computer))
        self._trouble.setText(state.trouble)
        self._trouble.setVisible(bool(state.trouble))
        self._download.setVisible(bool(info and info.downloadable))
        self._download.setAccessibleName(f"Download {state.title}")
        self._download.setEnabled(idle)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._on_select()
