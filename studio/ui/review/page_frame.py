"""What the review pages share: the toolbar, and what is shown when there is no run."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QLayout, QStackedWidget

from studio.ui.importing.exporter import Exporter
from studio.ui.review.toolbar import ReviewToolbar
from studio.ui.state.run_commands import RunCommands
from studio.ui.widgets.layout import column, framed
from studio.ui.widgets.notices import EmptyState


class RunPageFrame(QStackedWidget):
    """Shows a page's content below the toolbar, or says why there is no run to show."""

    changed = Signal()

    def __init__(self, runs: RunCommands, exporter: Exporter, icon: str) -> None:
        super().__init__()
        self.runs, self.review = runs, runs.review
        self.toolbar = ReviewToolbar(runs, exporter)
        self.empty = EmptyState(icon)
        self.addWidget(self.empty)
        for signal in (runs.review.changed, runs.job.changed, runs.forecast.changed):
            signal.connect(self.changed)

    def set_content(self, layout: QLayout) -> None:
        self.addWidget(framed(column(self.toolbar, layout, spacing=0, grow=1)))

    def display(self, purpose: str) -> None:
        now = self.review.now
        self.setVisible(self.review.loaded)
        self.setCurrentIndex(now.assessment is not None)
        if now.assessment:
            self.toolbar.display()
        elif self.runs.under_way:
            self.empty.say("Starting", "The first answers will appear here in a moment.")
        elif now.run and now.run != now.runs[0]:
            latest = ("Show the latest run", lambda: self.review.show_run(None))
            self.empty.say(
                f"Not in run {now.run.id}", "This task was added after that run.", latest
            )
        elif problems := self.runs.forecast.now.setup_problems:
            text = f"{purpose}\n\nStill to do: {problems[0].message}"
            self.empty.say(
                "Nothing has been run yet",
                text,
                ("Take me there", lambda: self.review.document.show_problem(problems[0])),
            )
        else:
            self.empty.say("Nothing has been run yet", purpose, ("Run now", self.runs.run))
