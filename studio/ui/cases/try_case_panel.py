"""“Try this case”: the ticked models' answers, as they arrive."""

from collections.abc import Callable

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFrame, QWidget

from studio.backends.registry import capabilities_of
from studio.core.badges import Badge
from studio.core.cases.copies import whole_question
from studio.core.control import JobControl
from studio.core.runs.answer import Answer, Status
from studio.core.setup.model_names import short_labels
from studio.core.setup.project import Case, Prompt, Scenario
from studio.kinds.expected_cells import with_answer_expected
from studio.kinds.registry import kind_of
from studio.operations.try_case import CaseAttempt, try_case
from studio.running.progress import ProgressCallback
from studio.ui.state.document import Document
from studio.ui.state.preflight import Preflight
from studio.ui.widgets.buttons import Button
from studio.ui.widgets.labels import ElidedLabel, badge, label, one_line, show_text
from studio.ui.widgets.layout import GAP, NEAR, STRETCH, column, refill, row, scrolling
from studio.ui.widgets.swatch import Swatch
from studio.ui.widgets.text import TextBlock

_OUTCOMES = {
    Status.CUT_OFF: "Cut off",
    Status.EMPTY: "Empty",
    Status.TOO_LONG: "Too long",
    Status.ERROR: "Error",
}


class _AttemptView(QFrame):
    def __init__(
        self, attempt: CaseAttempt, model_badge: Badge, adopt: Callable[[Answer | None], object]
    ) -> None:
        super().__init__()
        self.setObjectName("inset")
        self._attempt = attempt
        self._words = TextBlock(name=f"Answer of {attempt.label}", most_lines=5)
        self._reading = label(look="small", wrap=True)
        self._state = badge("", "neutral")
        self._adopt = Button("Use as expected", lambda: adopt(attempt.answer), look="link")
        top = row(
            Swatch(model_badge),
            ElidedLabel(attempt.label, "strong"),
            self._state,
            self._adopt,
            spacing=6,
            grow=1,
        )
        top.addStrut(28)
        self.setLayout(column(top, self._reading, self._words, spacing=2, margin=NEAR))

    def display(self, case: Case, scenario: Scenario, busy: bool) -> None:
        answer, kind = self._attempt.answer, kind_of(scenario)
        words = answer.text or answer.problem if answer else self._attempt.text
        reading = ""
        if answer and not answer.status.failed:
            reading = kind.reading_in_words(scenario, case, answer)
        show_text(self._reading, one_line(reading))
        self._words.display(words)
        adopted = can_adopt = False
        if answer and answer.text:
            can_adopt = with_answer_expected(scenario, case, answer) != case
            scored = [
                v.right for v in kind.compared_values(scenario, case, answer) if v.right is not None
            ]
            adopted = not can_adopt and (kind.compares_texts or (bool(scored) and all(scored)))
        waiting = "Answering…" if self._attempt.text else "Waiting…"
        state = _OUTCOMES.get(answer.status, "") if answer else waiting if busy else "Stopped"
        show_text(self._state, "Expected" if adopted else state)
        self._adopt.setVisible(can_adopt)


class TryCasePanel(QWidget):
    """Asks the ticked models one case, without recording a run."""

    adopted = Signal(object)  # an answer that the user chose as an expected one

    def __init__(self, document: Document, preflight: Preflight) -> None:
        super().__init__()
        self._document, self._job = document, preflight.job
        self._preflight = preflight
        self._prompt, self._case = document.scenario.prompts[0], Case("")
        self._scenario = document.scenario
        self._tried: object = None  # The question that the shown answers belong to.
        self._views: list[_AttemptView] = []
        self._list = column(spacing=4)
        self._scroll = scrolling(column(self._list, STRETCH))
        self._button = Button("Try this case", self._try, icon="play-outline")
        self.setLayout(column(self._scroll, self._button, margin=GAP))
        self._job.progressed.connect(self._draw)
        self._job.changed.connect(self._draw)

    def display(self, scenario: Scenario, prompt: Prompt, case: Case) -> None:
        """`scenario` has its format settled, so that reading a reply is quick."""
        self._scenario, self._prompt, self._case = scenario, prompt, case
        self._draw()

    def _question(self) -> object:
        scenario = self._document.scenario
        case = scenario.with_shared_values(self._case)
        return case.id, whole_question(case), self._prompt, scenario.answer, scenario.picture_size

    def _draw(self) -> None:
        busy = self._job.busy
        self._button.setEnabled(not busy)
        self._scroll.setVisible(self._tried == self._question())
        if self._scroll.isVisible():
            for view in self._views:
                view.display(self._case, self._scenario, busy)
            self._scroll.setFixedHeight(
                min(sum(view.sizeHint().height() + 4 for view in self._views), 240)
            )

    def _try(self) -> None:
        entries = self._document.project.models
        attempts = [
            CaseAttempt(model, label)
            for model, label in zip(entries, short_labels(entries), strict=True)
            if model.ticked and capabilities_of(model).generates
        ]
        prompt, case, question = self._prompt, self._case, self._question()
        scenario = self._document.scenario

        def start() -> None:
            self._tried = question
            self._views = [
                _AttemptView(a, Badge(entries.index(a.model)), self.adopted.emit) for a in attempts
            ]
            refill(self._list, *self._views)
            backends = self._preflight.library.open_backends()

            def work(control: JobControl, report: ProgressCallback) -> None:
                with backends.in_use:
                    try_case(scenario, prompt, case, attempts, backends, control, report)

            self._job.start("Asking", work)

        self._preflight.with_models([attempt.model for attempt in attempts], start)
