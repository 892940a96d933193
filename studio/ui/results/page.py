"""The Results page: the verdict on a run, and tabs of charts that explain it."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QTabBar, QWidget

from studio.analysis.conclusions.assessment import Assessment
from studio.analysis.scores.caveats import failure_reasons
from studio.analysis.scores.figures import Figures
from studio.backends.base import inability_in
from studio.core.formatting import when
from studio.core.runs.answer import Status
from studio.kinds.registry import kind_of
from studio.operations.improve.split import FEWEST_CASES
from studio.ui.charts.view import ChartView
from studio.ui.results.diagnoses import DiagnosesPanel
from studio.ui.results.tabs import TABS, ResultsTab
from studio.ui.review.page import CONTENT_MARGIN, ReviewPage
from studio.ui.review.page_frame import RunPageFrame
from studio.ui.review.status import RunStatusNotice
from studio.ui.widgets.buttons import Button
from studio.ui.widgets.dialogs import Action
from studio.ui.widgets.labels import label
from studio.ui.widgets.layout import NEAR, ROOM, STRETCH, column, row, scrolling
from studio.ui.widgets.notices import Notice

RECORDED = (
    "Recorded results: these models really gave these answers, on another computer. Run asks "
    "them on yours."
)


class ResultsPage(ReviewPage):
    def __init__(self, frame: RunPageFrame, use_model: Callable[[Figures], object]) -> None:
        super().__init__(frame, "After a run, this page shows which model did best, and where.")
        self._use_model = use_model
        self.headline = label(look="title", wrap=True)
        self._explanation = label(look="muted", wrap=True)
        self._details = label(wrap=True)
        self._more = Button("", self._toggle_details, look="link")
        self._details_open = False
        self._use = Button("Use this model…", self._offer_model, icon="rocket-launch-outline")
        improve = partial(self.document.show_page, "improve")
        self._improve = Button("Improve the prompt", improve, look="link")
        self._weakest = Button("See the weakest cases", self._open_weakest, look="link")
        self._apart = Button("See where the prompts differ", self._open_apart, look="link")
        audit = partial(self.document.show_page, "audit")
        self._trust = Button("Can it be trusted?", audit, look="link")
        self.status = RunStatusNotice(self._runs)
        self.failures = Notice()
        self._diagnoses = DiagnosesPanel(self._runs)
        self.tabs = QTabBar(drawBase=False, expanding=False)
        self.tabs.setAccessibleName("Charts")
        for section in TABS:
            self.tabs.addTab(section.title)
        self.tabs.currentChanged.connect(self.redraw)
        self._sections: dict[int, ResultsTab] = {}
        self._charts = column()

        more = row(self._more, STRETCH)
        words = column(self.headline, self._explanation, more, self._details, STRETCH, spacing=4)
        top = row(
            words,
            column(
                self._use,
                self._improve,
                self._apart,
                self._weakest,
                self._trust,
                STRETCH,
                spacing=2,
            ),
            spacing=ROOM,
            grow=0,
        )
        notices = (self._diagnoses, self.status, self.failures)
        content = column(top, *notices, self.tabs, self._charts, spacing=NEAR, grow=5)
        content.setContentsMargins(*CONTENT_MARGIN)
        self._scroll = scrolling(content)
        self._subject: object = None
        frame.set_content(column(self._scroll))

    def initial_focus(self) -> QWidget:
        last = self.focusWidget()
        return last if isinstance(last, ChartView) and last.isVisibleTo(self) else self.tabs

    def draw_run(self, assessment: Assessment) -> None:
        figures, verdict = assessment.figures, assessment.verdict
        finished = figures.run.frozen.run.finished
        if (subject := (figures.run.id, figures.scenario.id, finished)) != self._subject:
            self._subject = subject
            self._scroll.verticalScrollBar().setValue(0)  # to the new verdict
        if self._runs.under_way and not finished:
            self.headline.setText("Paused" if self._job.paused else "Running")
            self._explanation.setText(
                "The scores fill in as answers arrive. The verdict comes at the end."
            )
        else:
            self.headline.setText(verdict.headline)
            self._explanation.setText(verdict.explanation)
        self._details.setText(
            "\n".join(filter(None, (verdict.prompt_comparison, *verdict.details)))
        )
        self._draw_details()
        self._use.set_text("Use a model…" if verdict.model is None else "Use this model…")
        self._use.setVisible(finished and figures.leader is not None)
        self._improve.setVisible(finished and len(self.document.scenario.cases) >= FEWEST_CASES)
        self._weakest.setVisible(verdict.weakest is not None)
        self._apart.setVisible(verdict.prompt_disagreements is not None)
        self._trust.setVisible(finished and not kind_of(figures.scenario).compares_texts)
        self.status.display(when(figures.run.frozen.run.recorded, RECORDED))
        self._diagnoses.display(assessment.diagnoses)
        self._draw_failures(assessment)
        self._draw_charts(assessment)

    def _draw_details(self) -> None:
        anything, is_open = bool(self._details.text()), self._details_open
        self._more.set_text("Hide the details" if is_open else "Show the details")
        self._more.set_icon("chevron-down" if is_open else "chevron-right")
        self._more.setVisible(anything)
        self._details.setVisible(anything and is_open)

    def _toggle_details(self) -> None:
        self._details_open = not self._details_open
        self._draw_details()

    def _draw_charts(self, assessment: Assessment) -> None:
        for position, kind in enumerate(TABS):
            # Qt forgets to lay the tabs out again if a later call changes nothing.
            if kind.suits(assessment.figures) != self.tabs.isTabVisible(position):
                self.tabs.setTabVisible(position, not self.tabs.isTabVisible(position))
        at, anything = self.tabs.currentIndex(), assessment.figures.case_count > 0
        if at not in self._sections:
            self._sections[at] = TABS[at](self.review)
            self._charts.addWidget(self._sections[at])
        for position, section in self._sections.items():
            if position != at or not anything:
                section.hide()
        self.tabs.setVisible(anything)
        if anything:
            self._sections[at].display(assessment)
            self._sections[at].show()

    def _draw_failures(self, assessment: Assessment) -> None:
        figures, cause = assessment.figures, assessment.leading_diagnosis
        problems = self.review.now.problems
        if cause and cause.cause == "too-long" and cause.count == sum(n for *_, n in problems):
            problems = []  # The diagnosis above has said it all.
        refused = sum(times for _, problem, times in problems if inability_in(problem))
        errors = sum(standing.statuses.get(Status.ERROR, 0) for standing in figures.standings)
        retry: Action = ("Try again", self._runs.retry)
        if errors <= refused:  # Asking again helps neither these nor a prompt that is too long.
            retry = ("Go to Models", self.document.show_models)
        self.failures.say(
            "\n".join(failure_reasons(figures, problems)),
            "warning" if refused == sum(times for *_, times in problems) else "bad",
            None if self._job.busy else retry,
        )

    def _offer_model(self) -> None:
        if figures := self.review.now.figures:
            self._use_model(figures)

    def _open_apart(self) -> None:
        if (assessment := self.review.now.assessment) and assessment.verdict.prompt_disagreements:
            self.review.open(assessment.verdict.prompt_disagreements)

    def _open_weakest(self) -> None:
        if (assessment := self.review.now.assessment) and assessment.verdict.weakest:
            self.review.open(assessment.verdict.weakest.drill_down(assessment.figures))
