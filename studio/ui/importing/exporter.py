"""Writing cases, a prompt, a run or the project to a file of the user's choice."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QWidget

from studio.core.formatting import count
from studio.core.prompts.case_messages import shows_pictures
from studio.core.setup.model import Model
from studio.core.setup.project import Prompt, Scenario
from studio.exchange import exports
from studio.exchange.answers.table_writer import write_answer_table
from studio.exchange.cases import writer as case_export
from studio.exchange.report.page import ReportScope
from studio.kinds.prompt_options import lost_on_export
from studio.kinds.registry import kind_of
from studio.ui.state.review import Review
from studio.ui.tasks import Tasks
from studio.ui.widgets.buttons import Button
from studio.ui.widgets.dialogs import Dialog, choose_path
from studio.ui.widgets.fields import CheckBox
from studio.ui.widgets.labels import label, one_line
from studio.ui.widgets.text import TextField

_SPREADSHEETS = "Excel workbook (*.xlsx);;CSV (*.csv)"
_NO_RUN = "There is no run to export yet. Press Run first."


class Exporter:
    def __init__(self, window: QWidget, review: Review) -> None:
        self._window, self._document, self._review = window, review.document, review

    def _export(
        self,
        title: str,
        ending: str,
        kinds: str,
        write: Callable[[Path], None],
        tasks: Tasks | None = None,
        warning: str = "",
    ) -> None:
        def done(path: Path) -> None:
            show = partial(QDesktopServices.openUrl, QUrl.fromLocalFile(path))
            text = f"Exported to {path}. {warning}".strip()
            self._document.messages.show(text, "warning" if warning else "good", ("Open it", show))

        def start(path: Path) -> None:
            self._document.messages.show(f"Writing {path.name}…", "info")
            (tasks or self._document.background).submit(lambda: write(path), lambda _: done(path))

        project = self._document.file.path
        suggested = project.with_name(project.stem + ending)
        choose_path(self._window, title, suggested, start, kinds=kinds, save=True)

    def export_cases(self) -> None:
        write = partial(case_export.export_cases, self._document.scenario.cases)
        self._export("Export cases", ".xlsx", _SPREADSHEETS, write)

    def export_prompty(
        self,
        prompt: Prompt,
        version: int,
        model: Model | None = None,
        scenario: Scenario | None = None,
    ) -> None:
        document, scenario = self._document, scenario or self._document.scenario
        write = partial(
            exports.export_prompty,
            document.project,
            scenario,
            prompt,
            version=version,
            model=model,
        )
        kind = kind_of(scenario)
        lost = lost_on_export(kind, prompt)
        if kind.offers_tools:
            lost = "The actions are not part of a prompt file. Project text keeps them."
        if shows_pictures(scenario) or any(case.history for case in scenario.cases[:1]):
            lost = f"{lost} The file's sample has no pictures or earlier turns.".strip()
        kinds = "Prompt file, in the Prompty format (*.prompty)"
        self._export("Export prompt", ".prompty", kinds, write, warning=lost)

    def export_project(self) -> None:
        document = self._document
        document.save()  # The export reads the project from its file.
        write = partial(exports.export, document.file)
        self._export("Export project", ".yaml", "Project text (*.yaml)", write, document.file_tasks)

    def export_answers(self) -> None:
        if (run := self._review.now.run) is None:
            self._document.messages.show(_NO_RUN, "info")
            return
        write = partial(exports.export, self._document.file, run_id=run.id)
        kinds = f"{_SPREADSHEETS};;JSON Lines (*.jsonl)"
        self._export("Export answers", ".xlsx", kinds, write)

    def export_some_answers(self) -> None:
        if (figures := self._review.now.figures) and (cases := self._review.cases_on_view):
            file, only = self._document.file, {(figures.data.position, at) for at in cases}
            part = count(len(cases), "case")

            def write(path: Path) -> None:
                write_answer_table(file, file.runs.get(figures.run.id), path, only)

            title, ending = f"Export the answers to {part}", f" ({part}).xlsx"
            self._export(title, ending, _SPREADSHEETS, write)

    def export_report(self) -> None:
        review, file = self._review, self._document.file
        run, figures = review.now.run, review.now.figures
        if run is None:
            self._document.messages.show(_NO_RUN, "info")
            return
        dialog = Dialog(self._window, "Report", 560)
        about = (
            "The verdict, the charts, telling examples and the method, for every task of "
            f"“{run.title}”, in one file that needs no Eval Studio to read."
        )

        keep = partial(review.annotate, run.id, "note")
        commentary = TextField(
            "Your commentary", keep, "What you conclude, and what should happen next.", 5
        )
        commentary.display(run.note)
        part = (
            ReportScope(figures.scenario.id, figures.slice) if figures and figures.slice else None
        )
        only = CheckBox(f"Only this task, where {one_line(review.slice_description, 50)}")

        def save(suffix: str, kind: str) -> None:
            chosen, note = part if only.isChecked() else None, commentary.text()

            def write(path: Path) -> None:
                frozen = file.runs.get(run.id)
                exports.export_report(
                    file, replace(frozen, run=replace(frozen.run, note=note)), path, chosen
                )

            self._export("Save report", suffix, f"{kind} (*{suffix})", write)

        def save_page() -> None:
            dialog.reject()
            save(".html", "Web page")

        dialog.accepted.connect(lambda: save(".pdf", "PDF"))
        parts = [label("Your commentary", "strong"), commentary]
        dialog.present(
            [*parts, only] if part else parts,
            "Save as PDF…",
            about=about,
            reject="Close",
            extra=[Button("Save as a web page…", save_page)],
        )
        commentary.setFocus()
