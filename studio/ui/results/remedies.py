"""Carrying out a diagnosis's remedy: one edit that can be undone, then a run or a re-scoring."""

from functools import partial

from PySide6.QtWidgets import QFrame, QWidget

from studio.analysis.diagnosis.diagnosis import EditProject, OpenPage, Remedy, ReviewCases
from studio.core.formatting import when
from studio.core.prompts.case_messages import case_variables
from studio.core.setup.project import Case, Scenario
from studio.kinds.registry import kind_of
from studio.operations.accept import with_expected_changed
from studio.ui.state.run_commands import RunCommands
from studio.ui.widgets.dialogs import Dialog
from studio.ui.widgets.fields import CheckBox
from studio.ui.widgets.labels import label
from studio.ui.widgets.layout import GAP, STRETCH, column, framed, row, scrolling
from studio.ui.widgets.text import TextBlock
from studio.ui.widgets.thumbnails import PictureStrip

CASES_AT_A_TIME = 30


def apply_remedy(parent: QWidget, runs: RunCommands, remedy: Remedy) -> None:
    document = runs.review.document
    match remedy:
        case OpenPage():
            document.show_page(remedy.page)
        case EditProject():
            document.change(
                remedy.action[0].lower() + remedy.action[1:],
                remedy.change,
                size=len(document.scenario.cases),
                then=runs.run if remedy.asks_again else runs.rescore,
            )
        case ReviewCases() if figures := runs.review.now.figures:
            DoubtfulCasesDialog(parent, runs, figures.scenario, remedy)


class DoubtfulCasesDialog(Dialog):
    """Offers the models' answer as each case's expected one. Nothing is ticked for the user."""

    def __init__(
        self, parent: QWidget, runs: RunCommands, scenario: Scenario, remedy: ReviewCases
    ) -> None:
        super().__init__(parent, "Who is right, the case or the models?", 720)
        self._runs, self._scenario = runs, scenario
        self._suggestions = remedy.suggestions[:CASES_AT_A_TIME]
        self._ticks: list[CheckBox] = []
        area = scrolling(column(*(self._entry(*pair) for pair in self._suggestions), STRETCH))
        area.setMinimumHeight(min(400, 180 * len(self._suggestions)))
        first = f" These are the first {CASES_AT_A_TIME} of {len(remedy.suggestions):,}."
        about = "Tick a case only if you have checked that the models are right."
        about += when(len(remedy.suggestions) > CASES_AT_A_TIME, first)
        self.accepted.connect(self._change)
        self.present([area], "Change and re-score", about=about, grow=0)
        self.accept_button.setEnabled(False)

    def _entry(self, case: Case, suggested: Case) -> QFrame:
        scenario, kind = self._scenario, kind_of(self._scenario)
        asked = (case.values.get(name, "") for name in case_variables(scenario))
        pictures = PictureStrip(120)
        pictures.display(case.name, case.pictures, scenario.picture_size)
        shown = [pictures] if case.pictures else []
        question = TextBlock("\n".join(filter(None, asked)), "Question", 6)
        sides = row(spacing=GAP)
        for title, version in (("Expected now", case), ("Every model answered", suggested)):
            words = "\nor  ".join(kind.expected_in_words(scenario, version))
            side = column(label(title, "caption"), TextBlock(words, title, 6), STRETCH, spacing=2)
            sides.addLayout(side, 1)
        tick = CheckBox("Expect the models' answer", self._ticked)
        tick.setAccessibleName(f"Expect the models' answer in “{case.name}”")
        self._ticks.append(tick)
        return framed(column(*shown, question, sides, tick, margin=GAP), "inset")

    def _ticked(self, _: bool) -> None:
        self.accept_button.setEnabled(any(tick.isChecked() for tick in self._ticks))

    def _change(self) -> None:
        pairs = zip(self._suggestions, self._ticks, strict=True)
        ticked = [suggested for (_, suggested), tick in pairs if tick.isChecked()]
        self._runs.review.document.change_scenario(
            "change expected answers",
            partial(with_expected_changed, suggested=ticked),
            then=self._runs.rescore,
        )
