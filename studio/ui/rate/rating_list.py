"""The ratings given so far, to correct or take back."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtWidgets import QWidget

from studio.analysis.answers.case_titles import values_in_brief
from studio.core.formatting import when
from studio.core.runs.rating import Grade, Preference, Rating
from studio.core.setup.project import Case, Scenario
from studio.ui.rate.form import GRADES, PREFERENCES, SIDES, AnswerCards, Option, keyed_button
from studio.ui.rate.session import RatingSession
from studio.ui.widgets.labels import label
from studio.ui.widgets.layout import GAP, column, framed, row
from studio.ui.widgets.plain_table import PlainTable

_TITLES = {rating: title for rating, title, _, _ in (*GRADES, *PREFERENCES)}


class RatingList(QWidget):
    def __init__(self, session: RatingSession) -> None:
        super().__init__()
        self._session = session
        self._ratings: list[Rating] = []
        self._to_select: Rating | None = None
        session.corrected_again.connect(self._select_later)
        headers = ("Case", "Question", "Answer", "Rating")
        self._table = PlainTable("Ratings so far", headers, (), 0, 1, 2)
        self._table.itemSelectionChanged.connect(self._draw_selection)
        self.setFocusProxy(self._table)
        self._grades, self._preferences = map(self._buttons, (GRADES, PREFERENCES))
        forget = keyed_button(self, "Forget", "close", ("Del",), partial(self._change, None))
        prompt = label("Change the selected rating", "heading", wrap=True)
        top = row(prompt, self._grades, self._preferences, GAP, forget, grow=0)
        self._one, self._two = AnswerCards(("Rated answer",), 4), AnswerCards(SIDES, 4)
        self.setLayout(column(top, self._table, self._one, self._two, spacing=GAP, grow=1))
        self.setTabOrder(forget, self._table)
        self._draw_selection()

    def _buttons(self, options: Sequence[Option]) -> QWidget:
        frame = framed(layout := row())
        for rating, title, icon, keys in options:
            # Only the digit is a shortcut here, because letters and arrows move about the table.
            change = partial(self._change, rating)
            layout.addWidget(keyed_button(frame, title, icon, keys[:1], change))
        return frame

    def display(self, scenario: Scenario) -> None:
        places = {case.id: at for at, case in enumerate(scenario.cases)}
        # Sort by case rather than by age, so that a changed rating stays in its row.
        ratings = sorted(
            (each for each in self._session.ratings if each.case_id in places),
            key=lambda each: (places[each.case_id], each.text, each.other_text),
        )
        if ratings != self._ratings:
            self._fill(ratings, [scenario.cases[places[each.case_id]] for each in ratings])
        for at, each in enumerate(ratings):
            if self._to_select and each.subject == self._to_select.subject:
                self._table.setCurrentCell(at, 0)
        self._to_select = None
        self._draw_selection()

    def _select_later(self, rating: Rating) -> None:
        self._to_select = rating

    def _fill(self, ratings: list[Rating], cases: Sequence[Case]) -> None:
        self._ratings, at = ratings, max(0, self._table.currentRow())
        self._table.display(
            [
                (
                    case.name,
                    "\n".join(values_in_brief(case)),
                    each.text + when(each.other_text, f"  |  {each.other_text}"),
                    _TITLES[each.rating] + when(each.source == "model", " (model-labelled)"),
                )
                for case, each in zip(cases, ratings, strict=True)
            ]
        )
        self._table.setCurrentCell(min(at, len(ratings) - 1), 0)

    @property
    def _chosen(self) -> Rating | None:
        at = self._table.currentRow()
        return self._ratings[at] if 0 <= at < len(self._ratings) else None

    def _draw_selection(self) -> None:
        texts = (self._chosen.text, self._chosen.other_text) if self._chosen else ("", "")
        self._one.display(texts[:1])
        self._two.display(texts)
        for single, double in ((self._grades, self._preferences), (self._one, self._two)):
            single.setVisible(not texts[1])
            double.setVisible(bool(texts[1]))

    def _change(self, rating: Grade | Preference | None) -> None:
        if self._chosen:
            self._session.change(self._chosen, rating)
