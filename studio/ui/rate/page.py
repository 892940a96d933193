"""Rating answers blind, and what the ratings show."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QStackedWidget, QTabBar, QWidget

from studio.analysis.charts.ratings import by_ratings
from studio.analysis.conclusions.assessment import Assessment
from studio.analysis.scores.figures import Figures
from studio.core.formatting import count
from studio.core.runs.rating import USER_AS_RATER
from studio.kinds.registry import kind_of
from studio.ui.charts.card import ChartCard
from studio.ui.rate.colleague_commands import ColleagueCommands
from studio.ui.rate.colleagues import ColleaguesView
from studio.ui.rate.form import RatingForm
from studio.ui.rate.rating_list import RatingList
from studio.ui.rate.session import RatingSession
from studio.ui.review.page import ReviewPage
from studio.ui.review.page_frame import RunPageFrame
from studio.ui.widgets.buttons import Button
from studio.ui.widgets.dialogs import Action
from studio.ui.widgets.labels import ElidedLabel
from studio.ui.widgets.layout import GAP, MARGIN, STRETCH, column, framed, row, scrolling
from studio.ui.widgets.notices import EmptyState

_TABS = ("One at a time", "The better of two", "Ranking", "Ratings so far", "Colleagues")
_PAIRS, _RANKING, _GIVEN, _COLLEAGUES = 1, 2, 3, 4
_DONE_ICON = "check-circle-outline"


class RatePage(ReviewPage):
    def __init__(self, frame: RunPageFrame, fit_weights: Callable[[], object]) -> None:
        super().__init__(
            frame,
            "After a run, you can rate answers here without knowing whose they are. That shows "
            "whether the scores agree with you.",
        )
        self.toolbar.hide()
        self.session = RatingSession(self.review, self)
        self.session.changed.connect(self.redraw)
        self._tabs = QTabBar(drawBase=False, expanding=False)
        self._tabs.setAccessibleName("Ways to rate")
        for title in _TABS:
            self._tabs.addTab(title)
        self._tabs.currentChanged.connect(self.redraw)
        self._tabs.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self._tabs.tabBarClicked.connect(self._enter)
        self.session.asked_again.connect(lambda pair: self._show_tab(_PAIRS if pair else 0))
        self.session.corrected_again.connect(lambda _: self._show_tab(_GIVEN))
        self._entering = True
        self._forms = [RatingForm(self.session, pair=pair) for pair in (False, True)]
        self._ranking = ChartCard(self.review)
        self._done = EmptyState(_DONE_ICON)
        self._views = QStackedWidget()
        self._given = RatingList(self.session)
        ranking = framed(column(self._ranking, STRETCH))
        self._commands = ColleagueCommands(self, self.review)
        self._colleagues = ColleaguesView(self.review, self._commands)
        for view in (*self._forms, ranking, self._given, self._done):
            self._views.addWidget(view)
        self._tally = ElidedLabel(look="small")
        self._undo = Button("Undo", self.document.history.undo, icon="undo", look="link")
        self._rescore = Button("Re-score with these ratings", self._runs.rescore)
        self._fit = Button("Tune the scoring…", fit_weights, icon="tune-variant")
        self._ask = Button("Ask a colleague…", self._commands.ask, icon="account-multiple-outline")
        # The colleagues' view stays out of the stack, which is as tall as its tallest page.
        content = column(
            row(self._tabs, STRETCH, self._ask, self._fit),
            scrolling(column(self._views, self._colleagues)),
            row(self._tally, self._undo, self._rescore, grow=0),
            spacing=GAP,
            grow=1,
        )
        content.setContentsMargins(MARGIN, GAP, MARGIN, GAP)
        frame.set_content(content)

    def showEvent(self, event: QShowEvent) -> None:
        self._enter()
        super().showEvent(event)

    def initial_focus(self) -> QWidget:
        view = self._views.currentWidget()
        return view if view in (*self._forms, self._given) else self._tabs

    def _enter(self) -> None:
        """Give the keyboard focus to the next rating form that is drawn."""
        self._entering = True

    def _show_tab(self, tab: int) -> None:
        self._enter()
        self._tabs.setCurrentIndex(tab)

    def draw_run(self, assessment: Assessment) -> None:
        figures, session, tab = assessment.figures, self.session, self._tabs.currentIndex()
        scenario = figures.scenario
        for part in (self._tabs, self._ask, self._fit, self._tally):
            part.setVisible(kind_of(scenario).compares_texts)
        self._rescore.setVisible("rating" in self.document.scenario.recipe.entries)
        self._rescore.setEnabled(not self._job.busy)
        self._undo.setVisible(session.can_undo)
        summary = assessment.ratings if tab == _COLLEAGUES else None
        if summary and all(each.name == USER_AS_RATER for each in summary.raters):
            summary = None
        self._views.setVisible(summary is None)
        self._colleagues.setVisible(summary is not None)
        if summary:
            self._colleagues.display(figures, summary)
        if kind_of(scenario).right_or_wrong:
            text = (
                "Each answer is compared with what its case expects, so it is right or wrong by "
                "itself. Where you disagree, accept the answer on the Answers page."
            )
            show = partial(self.document.show_page, "answers")
            self._say("Nothing to rate", text, ("Go to Answers", show))
            return
        if not kind_of(scenario).compares_texts:
            self._say("Nothing to rate", "A pick among choices is right or wrong by itself.")
            return
        if tab == _COLLEAGUES:
            self._tally.hide()
            text = (
                "Ask a colleague to grade answers in a workbook, without knowing whose they are. "
                "Read it back here to see how many answers people would accept, and whether they "
                "agree with the score. For ratings of an earlier run, open that run from History."
            )
            read = ("Read a filled sheet…", self._commands.read)
            self._say(
                "No colleague has rated these answers", text, read, "account-multiple-outline"
            )
            return
        session.follow(figures.data, pairs=tab == _PAIRS)
        if session.waiting:
            return
        facts = [count(len(session.ratings), "rating")]
        if question := session.question:
            facts.append(f"{count(question.left, 'answer')} of run {figures.run.id} still open")
        if tab <= _PAIRS:
            facts.append("Models and scores are hidden, and the most telling answers come first")
        self._tally.setText(" · ".join(facts))
        if tab == _RANKING:
            self._ranking.display(
                by_ratings(Figures(figures.scores), session.answers, session.ratings)
            )
            self._views.setCurrentIndex(tab)
        elif tab == _GIVEN and session.ratings:
            self._given.display(scenario)
            self._show(self._given)
        elif tab == _GIVEN:
            self._say("No ratings yet", "Those that you give are listed here, to be corrected.")
        elif session.question:
            self._forms[tab].display(scenario, session.question)
            self._show(self._forms[tab])
        else:
            self._say_done(pairs=tab == _PAIRS)

    def _show(self, view: QWidget) -> None:
        self._views.setCurrentWidget(view)
        if self._entering:
            self._entering = False
            view.setFocus()

    def _say_done(self, *, pairs: bool) -> None:
        session = self.session
        text = "The others are rated already, or empty, expected or known to be wrong."
        if pairs:
            text = "No case has two different answers that are still unrated."
        again: Action | None = None
        if session.skipped:
            again = ("Ask the skipped ones again", session.ask_skipped_again)
        elif not (pairs or session.regrading) and any(each.other_text for each in session.ratings):
            again = ("Grade the compared ones too", session.grade_compared)
        self._say("Nothing left to rate", text, again)

    def _say(
        self, title: str, text: str, action: Action | None = None, icon: str = _DONE_ICON
    ) -> None:
        self._done.icon.set_icon(icon, "faint")
        self._done.say(title, text, action)
        self._views.setCurrentWidget(self._done)
