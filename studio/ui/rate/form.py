"""The form for grading one answer or choosing between two. It hides models and scores."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QWidget

from studio.analysis.calibration.rating_pool import RatingQuestion
from studio.analysis.scores.rule_wording import rule_title
from studio.core.formatting import when
from studio.core.runs.rating import Grade, Preference
from studio.core.setup.project import Scenario
from studio.ui.answers.question_card import QuestionCard
from studio.ui.rate.session import RatingSession
from studio.ui.widgets.buttons import Button
from studio.ui.widgets.labels import label, show_text
from studio.ui.widgets.layout import GAP, NEAR, STRETCH, card, column, row
from studio.ui.widgets.text import TextBlock

# The rating, the button's text and icon, and its keys. The first key is the one shown.
Option = tuple[Grade | Preference, str, str, tuple[str, ...]]
GRADES: tuple[Option, ...] = (
    ("good", "Good", "thumb-up-outline", ("1", "G")),
    ("acceptable", "Acceptable", "approximately-equal", ("2", "A")),
    ("bad", "Bad", "thumb-down-outline", ("3", "B")),
)
PREFERENCES: tuple[Option, ...] = (
    ("better", "Left is better", "arrow-left", ("1", "Left")),
    ("tie", "About the same", "approximately-equal", ("2", "Down")),
    ("worse", "Right is better", "arrow-right", ("3", "Right")),
)
SIDES = ("Left answer", "Right answer")


def keyed_button(
    owner: QWidget, title: str, icon: str, keys: tuple[str, ...], do: Callable[[], None]
) -> Button:
    """A button whose shortcut keys work while `owner` is visible."""
    button = Button(f"{title}  ({keys[0]})", do, icon=icon)
    button.setAccessibleName(title)
    for key in keys:
        shortcut = QShortcut(QKeySequence(key), owner, do)
        shortcut.setAutoRepeat(False)
        if len(key) > 1:  # elsewhere the arrows move between the tabs
            shortcut.setContext(Qt.ShortcutContext.WidgetWithChildrenShortcut)
    return button


class AnswerCards(QWidget):
    """One answer in full, or two side by side."""

    def __init__(self, names: Sequence[str], most_lines: int, *, large: bool = False) -> None:
        super().__init__()
        self._blocks = [TextBlock(name=name, most_lines=most_lines) for name in names]
        self.setLayout(cards := row(spacing=GAP))
        for name, block in zip(names, self._blocks, strict=True):
            block.setProperty("large", large)
            cards.addWidget(card(label(name, "caption"), block, STRETCH, spacing=NEAR), 1)

    def display(self, texts: Sequence[str]) -> None:
        for block, text in zip(self._blocks, texts, strict=True):
            block.display(text)


class RatingForm(QWidget):
    def __init__(self, session: RatingSession, *, pair: bool) -> None:
        super().__init__()
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self._question = QuestionCard()
        self._answers = AnswerCards(SIDES if pair else ("Answer to rate",), 10, large=True)
        self._rules = label(look="muted", wrap=True)
        buttons = []
        for rating, title, icon, keys in PREFERENCES if pair else GRADES:
            buttons.append(keyed_button(self, title, icon, keys, partial(session.rate, rating)))
        skip = keyed_button(self, "Skip", "debug-step-over", ("S",), session.skip)
        prompt = label(
            "Which is the better answer?" if pair else "Would you accept this answer?",
            "heading",
            wrap=True,
        )
        # The buttons come first, so that they stay put whatever the length of the texts.
        self.setLayout(
            column(
                row(prompt, *buttons, GAP, skip, grow=0),
                self._question,
                self._answers,
                self._rules,
                STRETCH,
                spacing=GAP,
            )
        )

    def display(self, scenario: Scenario, question: RatingQuestion) -> None:
        self._question.display(scenario, question.case, scenario.prompts[0], named=False)
        self._answers.display(question.texts)
        rules = " · ".join(map(rule_title, scenario.recipe.rules))
        show_text(self._rules, when(rules, f"Your rules: {rules}"))
