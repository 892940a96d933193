"""One model's answers to the case on view."""

from math import isnan

from PySide6.QtWidgets import QFrame

from studio.analysis.case_answers import Folded
from studio.core.recipe import Recipe
from studio.ui.answers.answer_card import AnswerCard
from studio.ui.widgets.buttons import Button
from studio.ui.widgets.labels import Elided, label
from studio.ui.widgets.layout import GAP, STRETCH, add, column, row
from studio.ui.widgets.marks import Mark, Swatch

LEAST_WIDTH = 250
AT_A_TIME = 8  # a hundred different answers each, for a dozen models, would be slow to build


class ModelColumn(QFrame):
    def __init__(
        self, mark: Mark, name: str, score: float, answers: list[Folded], recipe: Recipe
    ) -> None:
        super().__init__()
        self.setObjectName("card")
        self.setMinimumWidth(LEAST_WIDTH)
        self._answers, self._recipe = answers, recipe
        self._cards = column()
        self._more = Button("", self._show_more, look="link")
        scored = [each for each in answers if each.score.total is not None]
        passed = sum(each.times for each in scored if each.passed)
        tally = (
            f"Passed {passed} of {sum(each.times for each in scored)}"
            if scored
            else "Nothing scored"
        )
        title = row(
            Swatch(mark),
            column(
                label(name, "strong", wrap=True),
                Elided(tally if answers else "No answers yet", "small"),
                spacing=0,
            ),
            label("–" if isnan(score) else f"{score:.2f}", "title"),
            grow=1,
        )
        self.setLayout(column(title, self._cards, self._more, STRETCH, margin=GAP))
        self._show_more()

    def _show_more(self) -> None:
        start = self._cards.count()
        add(
            self._cards,
            *(AnswerCard(each, self._recipe) for each in self._answers[start : start + AT_A_TIME]),
        )
        left = len(self._answers) - self._cards.count()
        self._more.set_text(f"Show more ({left} left)")
        self._more.setVisible(left > 0)
