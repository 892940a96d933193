"""Every run of the scenario: their trend, and any two side by side."""

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QListWidget

from studio.analysis.charts.history import trend
from studio.analysis.conclusions.assessment import Assessment
from studio.analysis.history.run_scores import RunScores
from studio.analysis.scores.figures import Figures
from studio.core.formatting import when
from studio.operations.history import History, HistoryReader
from studio.ui.charts.card import ChartCard
from studio.ui.history.comparison import ComparisonView
from studio.ui.history.run_card import RunCard
from studio.ui.review.page import CONTENT_MARGIN, ReviewPage
from studio.ui.review.page_frame import RunPageFrame
from studio.ui.theme import theme
from studio.ui.widgets.labels import one_line
from studio.ui.widgets.layout import GAP, STRETCH, column, row, scrolling
from studio.ui.widgets.notices import Notice


def _entry(each: RunScores) -> str:
    run = each.run
    best = next((f"Best {top.format.short(top.score)}" for top in each.models), "No score")
    title = f"Run {run.id}" + when(run.name, f" · {one_line(run.name)}")
    return f"{title}\n{best if run.finished else 'Unfinished'} · {run.short_date}"


class HistoryPage(ReviewPage):
    def __init__(self, frame: RunPageFrame) -> None:
        purpose = "Every run is kept here, so that you can see whether a change made things better."
        super().__init__(frame, purpose)
        self.toolbar.run_choice.hide()
        self._reader = HistoryReader()
        self._history = History([])
        self._other_id: int | None = None
        self._read_for: object = None
        self.runs = QListWidget()
        self.runs.setAccessibleName("Runs")
        self.runs.setFixedWidth(230)
        self.runs.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.runs.currentRowChanged.connect(self._choose_run)
        self._card = RunCard(self._runs)
        self._notice = Notice()
        self._trend = ChartCard(self.review)
        self._comparison = ComparisonView(self.review, self._choose_other)
        for waiting in (self._trend, self._comparison):
            waiting.hide()
        right = column(
            self._card, self._notice, self._trend, self._comparison, STRETCH, spacing=GAP
        )
        content = row(self.runs, scrolling(right), spacing=GAP, margin=CONTENT_MARGIN, grow=1)
        frame.set_content(content)
        theme().changed.connect(self.redraw)

    def draw_run(self, assessment: Assessment) -> None:
        figures, runs, other_id = assessment.figures, self.review.now.runs, self._other_id
        self._card.display(figures.run.frozen)
        if (wanted := (figures, other_id, theme().colours)) != self._read_for:
            self._read_for, models = wanted, self.document.project.models
            self.review.tasks.submit(
                lambda: self._reader.read(runs, figures, other_id, models),
                lambda history: self._draw_history(history, figures),
                replaces="history",
            )

    def _draw_history(self, history: History, figures: Figures) -> None:
        self._history, entries = history, [_entry(each) for each in history.runs]
        with QSignalBlocker(self.runs):
            if entries != [self.runs.item(at).text() for at in range(self.runs.count())]:
                self.runs.clear()
                self.runs.addItems(entries)
            self.runs.setCurrentRow([each.run.id for each in history.runs].index(figures.run.id))
        notice = ""
        if len(entries) < 2:
            notice = (
                "Change a prompt or a model and run again. The two runs are then compared here."
            )
        elif figures.by_outcome:
            notice = "This filter picks cases by their outcome, so runs are compared on all cases."
        self._notice.say(notice)
        chart = trend(history.runs[::-1], figures.scenario.id, figures.threshold)
        self._trend.display(chart if len(entries) > 1 else None)
        self._comparison.display(history, figures.run.id)

    def _choose_run(self, at: int) -> None:
        if at >= 0:
            self.review.show_run(self._history.runs[at].run.id)

    def _choose_other(self, run_id: int) -> None:
        self._other_id = run_id
        self.draw()
