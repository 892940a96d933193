"""Typing a reply, and seeing what is read from it."""

from PySide6.QtWidgets import QBoxLayout

from studio.core.setup.project import Case, find
from studio.kinds.base import ComparedValue
from studio.kinds.registry import kind_of
from studio.ui.state.settled_scenario import SettledScenario
from studio.ui.widgets.fields import Dropdown
from studio.ui.widgets.labels import ElidedLabel, badge, label, one_line
from studio.ui.widgets.layout import NEAR, STRETCH, Card, add, column, heading, refill, row
from studio.ui.widgets.text import SHOWN_CHARACTERS, TextField

MOST_CASES = 200
_HINT = "Type what a model might say"


class TryReplyCard(Card):
    def __init__(self, settled: SettledScenario) -> None:
        super().__init__()
        self._settled = settled
        self._shown: object = None
        self._cases = Dropdown("Case to compare with", lambda _: self.display())
        self._expected = ElidedLabel(look="small")
        self._text = TextField("Reply to try", lambda _: self.display(), _HINT, 2)
        self._reading = column(spacing=6)
        self.set_parts(
            heading("Try a reply", "See what is read from it, and whether that is right."),
            row(self._cases, self._expected, grow=1),
            self._text,
            self._reading,
            spacing=NEAR,
        )
        self._cases.setMaximumWidth(150)

    def display(self) -> None:
        scenario = self._settled.now
        kind, cases = kind_of(scenario), scenario.cases[:MOST_CASES]
        self.setVisible(kind.right_or_wrong)
        if self.isHidden():
            return
        case = find(cases, self._cases.value()) or next(iter(cases), Case(""))
        self._cases.display(((each.id, each.name) for each in cases), case.id)
        self._cases.setVisible(bool(cases))
        expected = " or ".join(kind.expected_in_words(scenario, case)).replace("\n", "; ")
        self._expected.setText(expected and f"expects {expected}")
        example = kind.offers_tools and case.calls and kind.solution(scenario, case)
        self._text.setPlaceholderText(one_line(f"Such as {example}", 80) if example else _HINT)
        answer = kind.typed_answer(scenario, case, self._text.text().strip()[:SHOWN_CHARACTERS])
        values = kind.compared_values(scenario, case, answer) if answer.text else []
        if values == self._shown:
            return
        self._shown = values
        if values and all(value.read is None for value in values):
            refill(self._reading, label(kind.reading_in_words(scenario, case, answer), wrap=True))
        else:
            refill(self._reading, *map(_line, values))


def _line(value: ComparedValue) -> QBoxLayout:
    read = one_line(f"{value.name}: {value.read}" if value.name else f"Read as {value.read}")
    words = column(label(read, wrap=True), spacing=1)
    if value.right is None:
        verdict = badge("Not scored", "neutral")
    elif value.right:
        verdict = badge("Right", "good")
    else:
        verdict = badge("Wrong", "bad")
        add(words, label(one_line(f"Expected: {value.expected}"), "small", wrap=True))
    return row(words, column(verdict, STRETCH), grow=0)
