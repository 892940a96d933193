"""What the Results and Answers pages share: choosing a run, and having none to show."""

from PySide6.QtWidgets import QLayout, QStackedWidget

from studio.core.run import Run
from studio.ui.shell.page import Page
from studio.ui.state.review import Figures
from studio.ui.state.workbench import Workbench
from studio.ui.widgets.fields import Choice
from studio.ui.widgets.layout import column, framed
from studio.ui.widgets.notices import EmptyState


class ReviewPage(Page):
    def __init__(self, bench: Workbench, icon: str, purpose: str) -> None:
        super().__init__(bench)
        self.review = bench.review
        self._purpose = purpose
        self.run_choice = Choice("Run on view", self._choose_run)
        self.empty = EmptyState(icon)
        self._stack = QStackedWidget()
        self._stack.addWidget(self.empty)
        self.setLayout(column(self._stack))
        for signal in (self.review.changed, bench.job.changed, bench.outlook.changed):
            signal.connect(self.redraw)

    def set_content(self, layout: QLayout) -> None:
        self._stack.addWidget(framed(layout))

    def draw_figures(self, figures: Figures) -> None:
        raise NotImplementedError

    def draw(self) -> None:
        now, bench = self.review.now, self.bench
        self._stack.setVisible(self.review.loaded)
        self._stack.setCurrentIndex(now.figures is not None)
        if now.figures:
            runs = ((run.id, self._describe(run)) for run in now.runs)
            self.run_choice.display(runs, now.figures.frozen.run.id)
            self.draw_figures(now.figures)
        elif bench.running:
            self.empty.say("Starting", "The first answers will appear here in a moment.")
        elif now.run and now.run != now.runs[0]:
            latest = ("Show the latest run", lambda: self.review.show_run(None))
            self.empty.say(
                f"Not in run {now.run.id}", "This scenario was added after that run.", latest
            )
        elif gaps := bench.outlook.now.gaps:
            text = f"{self._purpose}\n\nStill to do: {gaps[0].message}"
            self.empty.say(
                "Nothing has been run yet", text, ("Take me there", lambda: bench.show_gap(gaps[0]))
            )
        else:
            self.empty.say("Nothing has been run yet", self._purpose, ("Run now", bench.run))

    def _choose_run(self, run_id: int) -> None:
        self.review.show_run(None if run_id == self.review.now.runs[0].id else run_id)

    def _describe(self, run: Run) -> str:
        local = run.created.astimezone()
        if run.parent is not None:
            what = f"run {run.parent} re-scored"
        else:
            what = "recorded" if run.recorded else f"{local.day} {local:%b, %H:%M}"
        under_way = self.bench.running and run == self.review.now.runs[0]
        state = what if run.finished else "running" if under_way else "unfinished"
        return f"Run {run.id} · {state}"
