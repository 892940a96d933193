"""A filled sheet: how far its unmarked rows can be trusted, and what to do with it next."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from studio.core.errors import InputError
from studio.core.formatting import count, when
from studio.core.setup.project import Case
from studio.exchange.filled_sheet.source import check_target
from studio.operations.fill import reviewing
from studio.operations.fill.result import FilledSheet
from studio.ui.fill.review_dialog import ReviewDialog
from studio.ui.fill.session import FillSession
from studio.ui.widgets.buttons import Button
from studio.ui.widgets.dialogs import choose_path, confirm
from studio.ui.widgets.fields import Dropdown
from studio.ui.widgets.labels import label, show_text, tip
from studio.ui.widgets.layout import STRETCH, Card, framed, row
from studio.ui.widgets.notices import Notice

ACCURACIES = (0.8, 0.9, 0.95, 0.98)


class ResultCard(Card):
    def __init__(self, session: FillSession) -> None:
        super().__init__()
        self._session = session
        self._drawn: FilledSheet | None = None
        self._accuracy = Dropdown("Accuracy that you need", session.set_accuracy)
        self._accuracy_part = framed(
            row(label("I need unmarked rows to be right", "strong"), self._accuracy, STRETCH)
        )
        self._promise, self._spot_check = label(wrap=True), label(wrap=True)
        self._failed, self._outdated = Notice(), Notice()
        self._review = Button(
            "Review the marked rows", self._review_marked, icon="keyboard-outline"
        )
        self._check = Button("Spot-check", self._check_unmarked, icon="dice-5-outline")
        self._check.setToolTip(tip("Check some unmarked rows, drawn at random."))
        self._add = Button("Add the checked rows as cases", session.add_cases, look="link")
        self._save = Button(
            "Save the filled sheet…",
            self._choose_target,
            icon="content-save-outline",
            look="primary",
        )
        self.set_parts(
            self._outdated,
            self._accuracy_part,
            self._promise,
            self._spot_check,
            self._failed,
            row(self._review, self._check, self._add, STRETCH, self._save),
        )

    def display(self) -> None:
        state = self._session.state
        self.setVisible(state.filled is not None)
        self._save.setEnabled(not self._session.job.busy)
        show_text(self._spot_check, reviewing.spot_check_in_words(state.spot_checked))
        outdated = "These answers are from your earlier choices. Fill again to use the new ones."
        self._outdated.say(when(state.is_outdated, outdated), "warning")
        if (filled := state.filled) is None or filled is self._drawn:
            return
        self._drawn = filled
        self._accuracy.display(((a, f"{a:.0%} of the time") for a in ACCURACIES), filled.accuracy)
        self._accuracy_part.setVisible(filled.rule.follows_accuracy)
        self._promise.setText(reviewing.promise_in_words(filled))
        failed = filled.counts["failed"]
        text = (
            f"{count(failed, 'answer')} failed. A row without an answer is marked with the reason."
        )
        self._failed.say(when(failed, text), "bad", ("Try those again", self._session.fill))
        self._review.setEnabled(bool(filled.marked))
        self._review.set_primary(bool(filled.marked))
        self._save.set_primary(not filled.marked)
        self._check.setEnabled(bool(filled.unchecked))
        self._add.setVisible(any(each.checked for each in filled.rows))

    def correct_row(self, position: int) -> None:
        if filled := self._drawn:
            self._step_through("Correct a row", filled, [position])

    def _review_marked(self) -> None:
        if filled := self._drawn:
            self._step_through("Review the marked rows", filled, reviewing.rows_to_review(filled))

    def _check_unmarked(self) -> None:
        if filled := self._drawn:
            rows = reviewing.rows_to_spot_check(filled)
            self._step_through("Spot-check", filled, rows, self._session.state.spot_checked)

    def _step_through(
        self, title: str, filled: FilledSheet, rows: Sequence[int], tally: list[bool] | None = None
    ) -> None:
        session, outcomes = self._session, dict[int, bool]()

        def checked(position: int, case: Case, cells: list[str], was_right: bool) -> None:
            outcomes[position] = was_right
            session.correct(
                filled.task.scenario, case.id, dict(zip(filled.headings, cells, strict=True))
            )

        def finished() -> None:
            if tally is not None:
                tally.extend(outcomes.values())
            session.refresh()

        ReviewDialog(session.window, title, filled, rows, checked).finished.connect(finished)

    def _choose_target(self) -> None:
        if (filled := self._drawn) is None:
            return
        source, session = filled.task.source, self._session

        def allows(path: Path) -> bool:
            try:
                check_target(source, path)
            except InputError as error:
                session.document.messages.show_failure(error)
                return False
            return True

        def chosen(path: Path) -> None:
            if losses := source.losses(path.suffix.lower()):
                confirm(
                    self, "Not everything can be kept", losses, "Save", partial(session.save, path)
                )
            else:
                session.save(path)

        usual = source.path.with_name(f"{source.path.stem} (filled){source.suffixes[0]}")
        kinds = ";;".join(f"{suffix[1:].upper()} (*{suffix})" for suffix in source.suffixes)
        start = session.state.saved_to or usual
        choose_path(
            self, "Save the filled sheet", start, chosen, kinds=kinds, save=True, allows=allows
        )
