"""The dialogs that write a rating sheet for a colleague, and read it back."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QWidget

from studio.analysis.scores.figures import Figures
from studio.core.formatting import count, listing, shortened, when
from studio.exchange.rating_sheet import GRADES
from studio.operations.ask_colleague import (
    ANSWERS_FOR_EACH_ENTRANT,
    MOST_ANSWERS,
    SheetOutcome,
    default_count,
    write_sheet,
)
from studio.operations.read_ratings import (
    Meanings,
    UnclearGrades,
    likely_grade,
    rater_name_problem,
    read_ratings,
)
from studio.ui.state.review import Review
from studio.ui.widgets.dialogs import Dialog, ask_text, choose_path, confirm, inform
from studio.ui.widgets.fields import Dropdown, NumberField, ignore, setting
from studio.ui.widgets.labels import label

_FILLED_SHEETS = "Rating sheets (*.xlsx *.xlsm *.ods *.csv *.tsv *.txt)"
_MOST_UNCLEAR_AT_ONCE = 8  # Any others are asked about next.


class ColleagueCommands:
    def __init__(self, page: QWidget, review: Review) -> None:
        self._page, self._review, self._document = page, review, review.document

    def ask(self) -> None:
        if (figures := self._review.now.figures) is None:
            return
        if not figures.run.frozen.run.finished:
            why = (
                f"Run {figures.run.id} is unfinished. The answers to rate are drawn from a whole "
                "run, so let it finish, and then ask again."
            )
            inform(self._page, "Ask a colleague", why)
            return
        dialog = Dialog(self._page, "Ask a colleague", 540)
        in_run = len(figures.data.columns.case)
        answers = NumberField("Answers to rate", 1, MOST_ANSWERS, 10, ignore)
        answers.display(min(in_run, default_count([figures.data])))
        dialog.accepted.connect(lambda: self._choose_where(figures, int(answers.value())))
        advice = (
            f"The run has {in_run:,}. "
            f"About {ANSWERS_FOR_EACH_ENTRANT} for each model give a first estimate."
        )
        afterwards = (
            "Send the same workbook to two people to see how far they agree. When it comes back, "
            "read it in under Colleagues on this page."
        )
        dialog.present(
            [setting("Answers to rate", advice, answers), label(afterwards, "small", wrap=True)],
            "Save the workbook…",
            about=f"This writes an Excel workbook of answers from run {figures.run.id}, drawn at "
            "random and shuffled. It shows your cases, instructions and rules, but no model names "
            "or scores. Your colleague does not need this app.",
        )

    def _choose_where(self, figures: Figures, answers: int) -> None:
        file, messages = self._document.file, self._document.messages

        def write(path: Path) -> None:
            def done(outcome: SheetOutcome) -> None:
                show = partial(QDesktopServices.openUrl, QUrl.fromLocalFile(path))
                messages.show(outcome.text, "good", ("Open it", show))

            frozen, scenario_id = figures.run.frozen, figures.scenario.id
            work = partial(write_sheet, file, frozen, path, answers, scenario_id)
            self._document.background.submit(work, done)

        suggested = file.path.with_name(f"{file.path.stem} to rate.xlsx")
        kinds = "Excel workbook (*.xlsx)"
        choose_path(self._page, "Save the workbook", suggested, write, kinds=kinds, save=True)

    def read(self) -> None:
        folder = self._document.file.path.parent
        choose_path(self._page, "Read a filled sheet", folder, self._ask_who, kinds=_FILLED_SHEETS)

    def _read(self, path: Path, meanings: Meanings, rater: str) -> None:
        file = self._document.file

        def work() -> SheetOutcome | UnclearGrades:
            try:
                return read_ratings(file, path, rater, meanings=meanings)
            except UnclearGrades as unclear:
                return unclear

        def done(outcome: SheetOutcome | UnclearGrades) -> None:
            if isinstance(outcome, UnclearGrades):
                self._ask_meanings(path, meanings, rater, outcome)
                return
            self._document.messages.show(outcome.text, "info" if outcome.notes else "good")
            self._review.reload()

        self._document.background.submit(work, done)

    def _ask_meanings(
        self, path: Path, known: Meanings, rater: str, unclear: UnclearGrades
    ) -> None:
        dialog = Dialog(self._page, f"What did {rater} mean?", 520)
        choices, lines = {}, []
        for text, times in unclear.texts.most_common(_MOST_UNCLEAR_AT_ONCE):
            title = f"“{shortened(text, 36)}”"
            choices[text] = choice = Dropdown(title)
            choice.display([*((g, g) for g in GRADES), ("", "Leave it out")], likely_grade(text))
            lines.append(setting(title, f"In {count(times, 'row')}", choice))

        def read_again() -> None:
            chosen = {text: choice.value() for text, choice in choices.items()}
            self._read(path, {**known, **chosen}, rater)

        dialog.accepted.connect(read_again)
        about = f"Some rows have other words than {listing(GRADES, 'or')}. Say how each counts."
        dialog.present(lines, "Read the ratings", about=about)

    def _ask_who(self, path: Path) -> None:
        read = partial(self._read, path, {})
        summary = self._review.now.assessment and self._review.now.assessment.ratings
        names = [each.name for each in summary.raters] if summary else []
        known = [name for name in names if not rater_name_problem(name)]
        about = f"The ratings in {path.name} are kept under this name."
        about += when(known, f" To update those of {listing(known, 'or')}, use the same name.")
        ask_text(
            self._page, "Who rated it?", about, read, accept="Read", objection=rater_name_problem
        )

    def forget(self, rater: str) -> None:
        document = self._document
        remove = partial(document.file.ratings.remove_rater, document.scenario.id, rater)
        confirm(
            self._page,
            "Forget these ratings?",
            f"All ratings by {rater} are removed from this task. Reading their sheet again "
            "brings them back.",
            "Forget",
            partial(self._review.store, remove),
            risky=True,
        )
