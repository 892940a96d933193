"""One answer: its words marked against another text, its score, and what can be done with it."""

from collections.abc import Callable

from PySide6.QtWidgets import QBoxLayout, QFrame, QWidget

from studio.analysis.case_answers import Folded
from studio.analysis.choice_answers import pick_in_words, weighed_choices
from studio.analysis.differences import unshared_words
from studio.core.answer import Status
from studio.core.wording import told_apart, when
from studio.ui.answers.choice_bars import ChoiceBars
from studio.ui.answers.details import show_details
from studio.ui.answers.reading import Reading
from studio.ui.widgets.buttons import Button
from studio.ui.widgets.labels import Elided, Tone, badge, label, tip
from studio.ui.widgets.layout import GAP, NEAR, STRETCH, add, column, row
from studio.ui.widgets.score_working import ScoreWorking
from studio.ui.widgets.text import TextBlock

_STATUSES: dict[Status, tuple[str, Tone, str]] = {
    Status.CUT_OFF: ("Cut off", "warning", "It ran out of room, and is scored as it stands."),
    Status.EMPTY: ("Empty", "warning", "The model gave nothing, or only thinking. That scores 0."),
    Status.TOO_LONG: ("Prompt too long", "bad", "Not the model's fault, so it does not count."),
    Status.ERROR: ("Error", "bad", "Not the model's fault, so it does not count."),
}


class AnswerCard(QFrame):
    def __init__(self, reading: Reading, entrant: int, folded: Folded) -> None:
        super().__init__()
        self.setObjectName("inset")
        self.folded, self._reading, self._entrant = folded, reading, entrant
        answer = folded.answer
        self._layout = layout = column(self._top(), spacing=4)
        layout.setContentsMargins(GAP, NEAR, NEAR, 4)
        if answer.text or answer.problem:
            self.text = TextBlock(answer.text or answer.problem, "Answer")
            self.text.setProperty("large", bool(answer.text))
            add(layout, self.text)
        if (choosing := reading.data.scenario.choosing) and not answer.status.failed:
            if answer.loglikelihoods:
                mark = reading.data.entrants[entrant].mark
                add(layout, ChoiceBars(weighed_choices(answer, reading.case, choosing), mark))
            elif answer.text:
                add(
                    layout,
                    label(pick_in_words(answer, reading.case, choosing)[:300], "small", wrap=True),
                )
        elif answer.text and (other := reading.reference(entrant, folded)):
            self.text.mark(unshared_words(answer.text, other))
            if lacking := [other[start:end] for start, end in unshared_words(other, answer.text)]:
                add(layout, Elided(f"Lacks: {' … '.join(lacking)}", "small"))
        remarks = [
            when(answer.text, answer.problem),
            when(folded.truncated, "Only the start of a long text was judged for meaning."),
            *(folded.reasons if answer.text else ()),
        ]
        add(layout, *(label(remark, "small", wrap=True) for remark in remarks if remark))
        if note := reading.notes.get(answer.text):
            add(layout, label(f"Note: {note[:2000]}", "note", wrap=True))
        add(layout, self._actions())
        self.setLayout(layout)

    def _top(self) -> QBoxLayout:
        folded, reading, top = self.folded, self._reading, row(spacing=4)
        score, status = folded.score.total, folded.answer.status
        if score is not None:
            threshold = reading.data.scenario.recipe.threshold
            text = f"{'Pass' if folded.passed else 'Fail'} {told_apart(score, threshold)[0]}"
            about = f"{score:.4f} against a pass mark of {threshold:.2f}"
            add(top, badge(text, "good" if folded.passed else "bad", about))
        elif not status.failed:
            about = "It is waiting to be scored, or one of its metrics could not be measured."
            add(top, badge("Not scored", "neutral", about))
        if status in _STATUSES:
            add(top, badge(*_STATUSES[status]))
        if folded.times > 1:
            add(
                top,
                badge(f"×{folded.times}", "neutral", f"{folded.times} repeats gave exactly this."),
            )
        add(top, STRETCH)
        if not status.failed:
            noted = folded.answer.text in reading.notes
            add(
                top,
                Button(
                    "Edit the note" if noted else "Add a note",
                    lambda: reading.ask_for_note(folded.answer.text),
                    icon="note-edit-outline",
                    look="icon",
                ),
            )
        add(
            top,
            Button(
                "Prompt sent, timing and status",
                lambda: show_details(reading, self._entrant, folded),
                icon="information-outline",
                look="icon",
            ),
        )
        return top

    def _actions(self) -> QBoxLayout:
        folded, reading, links = self.folded, self._reading, row(spacing=0)
        answer, bench = folded.answer, reading.bench
        if folded.score.total is not None:
            add(
                links,
                self._disclosure(
                    "Why this score", lambda: ScoreWorking(folded.score, *folded.working)
                ),
            )
        if answer.thinking:
            add(
                links,
                self._disclosure("Thinking", lambda: TextBlock(answer.thinking, "Thinking", 8)),
            )
        add(links, STRETCH)
        if answer.status == Status.TOO_LONG:
            add(
                links,
                Button("Go to Models", lambda: bench.document.show_page("models"), look="link"),
            )
        elif answer.status.failed:
            add(
                links,
                self._for_idle_times(
                    "Try again", "Ask again for the failed answers", bench.runs.retry
                ),
            )
        elif (
            answer.text
            and not folded.breaks_a_rule
            and not (
                reading.case.choices
                or answer.text in reading.case.expected
                or folded.score.total == 1
            )
        ):
            purpose = "Accept this answer as correct"
            add(links, self._for_idle_times("Accept", purpose, lambda: reading.accept(answer.text)))
        return links

    def _for_idle_times(self, text: str, purpose: str, do: Callable[[], object]) -> Button:
        button = Button(text, do, look="link")
        button.setAccessibleName(purpose)
        button.setToolTip(tip(purpose))
        button.setProperty("needs_idle", True)
        button.setEnabled(not self._reading.bench.job.busy)
        return button

    def _disclosure(self, text: str, make: Callable[[], QWidget]) -> Button:
        made: list[QWidget] = []

        def toggle() -> None:
            if made:
                made[0].setVisible(made[0].isHidden())
            else:
                made.append(make())
                add(self._layout, made[0])

        return Button(text, toggle, look="link")
