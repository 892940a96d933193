"""One answer, with its score, its differences from another text, and its buttons."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QBoxLayout, QFrame, QWidget

from studio.analysis.answers.answer_groups import AnswerGroup
from studio.analysis.answers.word_diff import unshared_words
from studio.backends.base import inability_in
from studio.core.formatting import when
from studio.core.runs.answer import Status
from studio.ui.answers.answered_case import AnsweredCase
from studio.ui.answers.choice_bars import ChoiceBars
from studio.ui.answers.commands import AnswerCommands
from studio.ui.answers.details import show_details
from studio.ui.answers.field_table import FieldTable
from studio.ui.widgets.buttons import Button
from studio.ui.widgets.labels import ElidedLabel, Tone, badge, label, tip
from studio.ui.widgets.layout import GAP, NEAR, STRETCH, add, column, row
from studio.ui.widgets.score_breakdown import ScoreBreakdown
from studio.ui.widgets.text import TextBlock

_STATUSES: dict[Status, tuple[str, Tone, str]] = {
    Status.CUT_OFF: ("Cut off", "warning", "It ran out of room, and is scored as it stands."),
    Status.EMPTY: ("Empty", "warning", "The model gave nothing, or only thinking. That scores 0."),
    Status.TOO_LONG: ("Prompt too long", "bad", "Not the model's fault, so it does not count."),
    Status.ERROR: ("Error", "bad", "Not the model's fault, so it does not count."),
}


class AnswerCard(QFrame):
    def __init__(
        self, commands: AnswerCommands, answered: AnsweredCase, entrant: int, group: AnswerGroup
    ) -> None:
        super().__init__()
        self._commands = commands
        self.setObjectName("inset")
        self.group, self._answered, self._entrant = group, answered, entrant
        self._open = answered.open_parts(entrant, group)
        self._made: dict[str, QWidget] = {}
        answer, self._summary = group.answer, answered.summary(entrant, group)
        summary = self._summary
        self._parts: dict[str, Callable[[], QWidget]] = {}  # Each is built when first opened.
        if group.score.total is not None and not answered.format.is_share:
            self._parts["Why this score"] = lambda: ScoreBreakdown(group.score, *group.working)
        if summary.folded:
            self._parts["The raw reply"] = lambda: TextBlock(answer.text, "Raw reply")
        if answer.thinking:
            self._parts["Thinking"] = lambda: TextBlock(answer.thinking, "Thinking", 8)
        self._layout = layout = column(self._top(), spacing=4, margin=(GAP, NEAR, NEAR, 4))
        if text := summary.text or when(not answer.text, answer.problem):
            self.text = TextBlock(text, "Answer", 6 if summary.fields else 14)
            self.text.setProperty(
                "large", bool(answer.text) and not (summary.fields or answer.calls)
            )
            add(layout, self.text)
        if summary.reasons:
            add(layout, TextBlock(summary.reasons, "Reasons", 8))
        scenario, case = answered.data.scenario, answered.case
        if answer.loglikelihoods:
            add(layout, ChoiceBars(scenario, case, answer, answered.data.entrants[entrant].badge))
        elif summary.fields:
            add(layout, FieldTable(summary.fields))
        elif answer.text and summary.reading:
            add(layout, label(summary.reading[:300], "small", wrap=True))
        elif answer.text and not summary.folded and (other := answered.reference(entrant, group)):
            self.text.highlight(unshared_words(answer.text, other))
            if lacking := [other[start:end] for start, end in unshared_words(other, answer.text)]:
                add(layout, ElidedLabel(f"Lacks: {' … '.join(lacking)}", "small"))
        remarks = [
            when(answer.text, answer.problem),
            when(group.truncated, "Only the start of a long text was judged for meaning."),
            *(group.reasons if answer.text else ()),
        ]
        add(layout, *(label(remark, "small", wrap=True) for remark in remarks if remark))
        if note := answered.notes.get(answer.text):
            add(layout, label(f"Note: {note[:2000]}", "note", wrap=True))
        add(layout, self._actions())
        self.setLayout(layout)
        self._draw_parts()

    def _top(self) -> QBoxLayout:
        group, answered, top = self.group, self._answered, row(spacing=4)
        score, status = group.score.total, group.answer.status
        if score is not None:
            threshold = answered.data.scenario.recipe.threshold
            about = f"{score:.4f} against a pass mark of {threshold:.2f}"
            tone: Tone = "good" if group.passed else "bad"
            if answered.format.is_share:
                about, tone = "", "good" if score == 1 else "warning" if score else "bad"
            add(top, badge(self._summary.outcome, tone, about))
        elif not status.failed:
            about = "It is waiting to be scored, or a part of its score could not be worked out."
            add(top, badge("Not scored", "neutral", about))
        if group.accepted:
            add(top, badge("Accepted", "info", "You accepted this answer, so it counts as right."))
        if inability_in(group.answer.problem):
            add(top, badge("Not asked", "neutral", "The model lacks an ability that this needs."))
        elif status in _STATUSES:
            add(top, badge(*_STATUSES[status]))
        if group.times > 1:
            about = f"{group.times} repeats gave exactly this."
            add(top, badge(f"×{group.times}", "neutral", about))
        add(top, STRETCH)
        if not status.failed:
            title = "Edit the note" if group.answer.text in answered.notes else "Add a note"
            write = partial(self._commands.ask_for_note, answered, group.answer.text)
            add(top, Button(title, write, icon="note-edit-outline", look="icon"))
        title = "Prompt sent, timing and status"
        show = partial(show_details, self, answered, self._entrant, group)
        add(top, Button(title, show, icon="information-outline", look="icon"))
        return top

    def _actions(self) -> QBoxLayout:
        answer, commands = self.group.answer, self._commands
        toggles = (Button(each, partial(self._toggle, each), look="link") for each in self._parts)
        links = row(*toggles, STRETCH, spacing=0)
        if answer.status == Status.TOO_LONG or inability_in(answer.problem):
            add(links, Button("Go to Models", commands.show_models, look="link"))
        elif answer.status.failed:
            purpose = "Ask again for the failed answers"
            add(links, self._button_disabled_while_busy("Try again", purpose, commands.retry))
        elif self._is_worth_accepting():
            purpose = "Accept this answer as correct"
            accept = partial(commands.accept, self._answered, answer)
            add(links, self._button_disabled_while_busy("Accept", purpose, accept))
        return links

    def _is_worth_accepting(self) -> bool:
        group, case = self.group, self._answered.case
        answer, score = group.answer, group.score.total
        expected = answer.text in case.expected and (group.passed or score is None)
        return bool(answer.text or answer.loglikelihoods) and not (expected or score == 1)

    def _button_disabled_while_busy(
        self, text: str, purpose: str, do: Callable[[], object]
    ) -> Button:
        button = Button(text, do, look="link")
        button.setAccessibleName(purpose)
        button.setToolTip(tip(purpose))
        button.setProperty("needs_idle", True)
        button.setEnabled(not self._commands.busy)
        return button

    def _toggle(self, title: str) -> None:
        self._open ^= {title}
        self._draw_parts()

    def _draw_parts(self) -> None:
        for title, make in self._parts.items():
            if title in self._made:
                self._made[title].setVisible(title in self._open)
            elif title in self._open:
                self._made[title] = make()
                add(self._layout, self._made[title])
