"""Who wins, how surely, where and why."""

from PySide6.QtWidgets import QTabBar

from studio.analysis.assessment import Assessment
from studio.analysis.figures import Figures
from studio.core.wording import count
from studio.ui.results.sections import SECTIONS, Section
from studio.ui.results.use_model import UseModel
from studio.ui.review.page import ReviewPage
from studio.ui.state.workbench import Workbench
from studio.ui.widgets.buttons import Button
from studio.ui.widgets.labels import label
from studio.ui.widgets.layout import GAP, MARGIN, NEAR, ROOM, STRETCH, column, row, scrolling
from studio.ui.widgets.notices import Action, Notice

MOST_PROBLEMS = 3


class ResultsPage(ReviewPage):
    def __init__(self, bench: Workbench) -> None:
        super().__init__(
            bench, "chart-bar", "After a run, this page shows which model did best, and where."
        )
        self.headline = label(look="title", wrap=True)
        self._explanation = label(look="muted", wrap=True)
        self._use = Button("Use this model…", self._use_model, icon="rocket-launch-outline")
        self._weakest = Button("See the weakest cases", self._open_weakest, look="link")
        self.status = Notice()
        self.failures = Notice()
        self.tabs = QTabBar(drawBase=False, expanding=False)
        self.tabs.setAccessibleName("Charts")
        for section in SECTIONS:
            self.tabs.addTab(section.__name__)
        self.tabs.currentChanged.connect(self.redraw)
        self._sections: dict[int, Section] = {}
        self._charts = column()

        words = column(self.headline, self._explanation, STRETCH, spacing=2)
        top = row(words, column(self._use, self._weakest, STRETCH, spacing=2), spacing=ROOM, grow=0)
        content = column(
            top, self.status, self.failures, self.tabs, self._charts, spacing=NEAR, grow=4
        )
        content.setContentsMargins(MARGIN, 4, MARGIN, GAP)
        self.set_content(column(scrolling(content)))

    def draw_run(self, assessment: Assessment) -> None:
        figures, decided = assessment.figures, assessment.verdict
        finished = figures.run.frozen.run.finished
        if self.bench.running and not finished:
            self.headline.setText("Paused" if self.bench.job.paused else "Running")
            self._explanation.setText(
                "The scores fill in as answers arrive. The verdict comes at the end."
            )
        else:
            self.headline.setText(decided.headline)
            self._explanation.setText(decided.explanation)
        self._use.set_text("Use a model…" if decided.model is None else "Use this model…")
        self._use.setVisible(finished and figures.leader is not None)
        self._weakest.setVisible(decided.weakest is not None)
        self._draw_status(figures)
        self._draw_failures(figures)
        self._draw_charts(assessment)

    def _draw_charts(self, assessment: Assessment) -> None:
        at, anything = self.tabs.currentIndex(), assessment.figures.case_count > 0
        if at not in self._sections:
            self._sections[at] = SECTIONS[at](self.bench)
            self._charts.addWidget(self._sections[at])
        for position, section in self._sections.items():
            if position != at or not anything:
                section.hide()
        self.tabs.setVisible(anything)
        if anything:
            self._sections[at].display(assessment)
            self._sections[at].show()

    def _draw_status(self, figures: Figures) -> None:
        now, run, bench = self.review.now, figures.run.frozen.run, self.bench
        if bench.job.busy:
            self.status.say("")
        elif run.id != now.runs[0].id:
            text = "This is an earlier run, with its prompts, cases and scoring as they were then."
            self.status.say(text, "info", ("Show the latest", lambda: self.review.show_run(None)))
        elif not run.finished:
            self.status.say("This run is unfinished.", "warning", ("Finish it", bench.run))
        elif now.scoring_changed:
            text = (
                "The scoring or the expected answers have changed since this run. Re-scoring "
                "asks no model."
            )
            self.status.say(text, "warning", ("Re-score", bench.rescore))
        elif now.questions_changed:
            text = "The prompts, cases or models have changed since this run."
            self.status.say(text, "info", ("Run again", bench.run))
        elif run.recorded:
            self.status.say(
                "Recorded results: these models really gave these answers, on another computer. "
                "Run asks them on yours."
            )
        else:
            self.status.say("")

    def _draw_failures(self, figures: Figures) -> None:
        problems = self.review.now.problems
        lines = [
            f"{figures.run.labels[model]}: {count(times, 'answer')} failed and did not count. "
            f"{problem[:400]}"
            for model, problem, times in problems[:MOST_PROBLEMS]
        ]
        if rest := sum(times for _, _, times in problems[MOST_PROBLEMS:]):
            lines.append(f"{rest:,} more failed; the Answers page says why.")
        retry: Action | None = None if self.bench.job.busy else ("Try again", self.bench.retry)
        self.failures.say("\n".join(lines), "bad", retry)

    def _use_model(self) -> None:
        if figures := self.review.now.figures:
            UseModel(self.bench, figures)

    def _open_weakest(self) -> None:
        if (assessment := self.review.now.assessment) and assessment.verdict.weakest:
            self.review.open(assessment.verdict.weakest.focus(assessment.figures))
