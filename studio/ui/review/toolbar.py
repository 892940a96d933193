"""Above every review page: which run, which cases, and exporting them."""

from PySide6.QtWidgets import QWidget

from studio.analysis.scores.slicing import CONDITIONS, NORMALISED
from studio.core.formatting import count
from studio.core.runs.run import Run
from studio.core.setup.project import find
from studio.core.setup.slices import Slice
from studio.ui.importing.exporter import Exporter
from studio.ui.review.condition_row import first_condition
from studio.ui.review.slice_editor import SliceEditor
from studio.ui.state.run_commands import RunCommands
from studio.ui.widgets.buttons import Button
from studio.ui.widgets.fields import Dropdown
from studio.ui.widgets.labels import ElidedLabel
from studio.ui.widgets.layout import GAP, MARGIN, NEAR, column, row
from studio.ui.widgets.notices import Notice


class ReviewToolbar(QWidget):
    def __init__(self, runs: RunCommands, exporter: Exporter) -> None:
        super().__init__()
        self._document, self._review, self._runs = runs.review.document, runs.review, runs
        self.run_choice = Dropdown("Run on view", self._review.show_run, max_width=240)
        self._slices = Dropdown("Saved filters", self._choose_slice, max_width=240)
        self._filter = Button("Filter", self._toggle_editor, icon="filter-variant")
        self._filter.setCheckable(True)
        self._extra_slices: list[Slice] = []  # Unsaved and built-in slices.
        self._slice_summary = ElidedLabel(look="small")
        self._editor = SliceEditor(runs.review)
        self._problem = Notice()
        export = Button("Export", icon="export-variant")
        menu = export.with_menu()
        menu.addAction("Report, as a PDF or a web page…", exporter.export_report)
        menu.addAction("Every answer, as a spreadsheet…", exporter.export_answers)
        self._export_some = menu.addAction("", exporter.export_some_answers)
        bar = row(self.run_choice, self._slices, self._filter, self._slice_summary, export, grow=3)
        self.setLayout(column(bar, self._editor, self._problem, margin=(MARGIN, GAP, MARGIN, NEAR)))
        self._review.slice_changed.connect(self._follow_slice)

    def display(self) -> None:
        now, chosen = self._review.now, self._review.slice
        if now.figures is None:
            return
        self.run_choice.display(
            ((run.id, self._describe(run)) for run in now.runs), now.figures.run.id
        )
        saved = self._document.scenario.slices
        options = [("", "All cases"), *((each.id, each.name) for each in saved)]
        unsaved = self._review.unsaved.get(now.figures.scenario.id)
        self._extra_slices = [unsaved] if unsaved else []
        options += [(each.id, "Filtered cases") for each in self._extra_slices]
        if first_condition("normalised", now.figures):
            self._extra_slices.append(NORMALISED)
            options.append((NORMALISED.id, CONDITIONS["normalised"].title))
        self._slices.display(options, chosen.id if chosen.name or chosen.conditions else "")
        self._slices.setVisible(len(options) > 1)
        words, total = self._review.slice_description, now.figures.data.shape[1]
        self._slice_summary.setText(
            words and f"{now.figures.case_count:,} of {count(total, 'case')}: {words}"
        )
        on_view = len(self._review.cases_on_view)
        self._export_some.setText(f"Only the answers to the {count(on_view, 'case')} on view…")
        self._export_some.setVisible(0 < on_view < total)
        self._filter.setChecked(self._review.filtering)
        self._editor.setVisible(self._filter.isChecked())
        if self._filter.isChecked():
            self._editor.display(chosen, now.figures)
        problem = now.slice_problem
        self._problem.say(
            problem and f"The filter is not applied, so all cases are shown. {problem}", "warning"
        )

    def _toggle_editor(self) -> None:
        self._review.filtering = self._filter.isChecked()
        self.display()

    def _follow_slice(self) -> None:
        if self.isVisible():
            self.display()

    def _choose_slice(self, slice_id: str) -> None:
        self._review.show_slice(
            find((*self._extra_slices, *self._document.scenario.slices), slice_id) or Slice()
        )

    def _describe(self, run: Run) -> str:
        what = "recorded" if run.recorded else run.short_date
        if run.parent is not None and not run.probe:
            what = f"run {run.parent} re-scored"
        under_way = self._runs.under_way and run == self._review.now.runs[0]
        state = (run.name or what) if run.finished else "running" if under_way else "unfinished"
        return f"Run {run.id} · {state}"
