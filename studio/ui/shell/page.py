"""What every page of a project has in common."""

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QFrame

from studio.running.readiness import Gap
from studio.ui.state.workbench import Workbench


class Page(QFrame):
    """Draws itself from the workbench's state, and only while it is on view."""

    def __init__(self, bench: Workbench) -> None:
        super().__init__()
        self.setObjectName("page")
        self.bench = bench
        self.document = bench.document

    def draw(self) -> None:
        raise NotImplementedError

    def point_at(self, gap: Gap) -> None:
        """Put the cursor where the gap is."""

    def redraw(self) -> None:
        if self.isVisible():
            self.draw()

    def showEvent(self, event: QShowEvent) -> None:
        self.draw()
