"""The run and slice that the review pages show, and the cases opened by clicking a chart."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from time import monotonic

from PySide6.QtCore import QObject, Signal

from studio.analysis.answers.case_order import ordered_cases
from studio.analysis.scores.figures import DrillDown
from studio.analysis.scores.slice_description import describe
from studio.core.setup.project import find, put, without
from studio.core.setup.slices import Slice
from studio.operations.review import ReviewReader, ReviewSnapshot, without_review_edits
from studio.ui.state.document import Document
from studio.ui.tasks import Tasks

# While a run goes on, reading it again may take at most this share of the time.
SHARE_FOR_FOLLOWING = 0.1


class Review(QObject):
    """The selected run, slice and case, and their figures, which load in the background."""

    changed = Signal()
    slice_changed = Signal()  # This is emitted before the slice's figures are ready.

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.document = document
        self.tasks = Tasks(self, document.messages.show_failure)
        self._reader = ReviewReader(document.file)
        self._run_id: int | None = None  # None follows the latest run
        self._slices: dict[str, Slice] = {}  # the one on view, by scenario
        self.unsaved: dict[str, Slice] = {}  # the last filter without a name, by scenario
        self.filtering = False  # the filter's editor is open
        self._without_review_edits = without_review_edits(document.project)
        self._follow_at = 0.0
        self.now = ReviewSnapshot()
        self.loaded = False
        self.drill_down: DrillDown | None = None
        self.case_id = ""  # on the Answers page
        document.changed.connect(self._edited)
        self.reload()

    def show_run(self, run_id: int | None) -> None:
        latest = self.now.runs and run_id == self.now.runs[0].id
        self._run_id = None if latest else run_id
        self.reload()

    def reload(self) -> None:
        self.tasks.submit(self._reader.forget)
        self._read()

    def follow(self) -> bool:
        """Reload during a run to show new answers, unless it is so soon that it slows the run."""
        if is_due := not self.tasks.pending and monotonic() >= self._follow_at:
            self.reload()
        return is_due

    def store(self, change: Callable[[], object], *, replaces: str = "") -> None:
        """Change a run or a note in the file."""
        self.document.file_tasks.submit(change, lambda _: self.reload(), replaces=replaces)

    def annotate(self, run_id: int, field: str, text: str) -> None:
        """Set a run's name or its note."""
        write = partial(self.document.file.runs.annotate, run_id, **{field: text})
        self.store(write, replaces=f"{field} {run_id}")

    @property
    def drill_down_on_view(self) -> DrillDown | None:
        """The drill-down from a chart, if it belongs to the scenario that is shown."""
        figures, drill_down = self.now.figures, self.drill_down
        return (
            drill_down
            if figures and drill_down and drill_down.scenario_id == figures.scenario.id
            else None
        )

    @property
    def cases_on_view(self) -> list[int]:
        """The positions of the slice's cases or, on the Answers page, of the drill-down's."""
        if self.now.figures is None:
            return []
        drill_down = self.drill_down_on_view if self.document.page == "answers" else None
        return list(ordered_cases(self.now.figures, "listed", drill_down).cases.tolist())

    def open(self, drill_down: DrillDown) -> None:
        self.drill_down = drill_down if drill_down.title else None
        self.case_id = drill_down.case_ids[drill_down.start] if drill_down.case_ids else ""
        self.document.show_scenario(drill_down.scenario_id)
        if self.now.run and self.now.run.id != drill_down.run_id:
            self.show_run(drill_down.run_id)
        self.document.show_page("answers")

    @property
    def slice(self) -> Slice:
        """The current slice, saved or not. A slice without conditions holds every case."""
        scenario = self.document.scenario
        shown = self._slices.setdefault(scenario.id, Slice())
        if saved := find(scenario.slices, shown.id):
            return saved
        return Slice(id=shown.id) if shown.name else shown

    @property
    def slice_description(self) -> str:
        figures = self.now.figures
        return describe(figures.slice, figures.data) if figures and figures.slice else ""

    def show_slice(self, chosen: Slice) -> None:
        self._slices[self.document.scenario.id], self.drill_down = chosen, None
        self.slice_changed.emit()
        self._read()

    def change_slice(self, changed: Slice) -> None:
        """Show the changed slice and, if it has a name, save it in the scenario."""
        scenario = self.document.scenario
        if changed.name:
            slices = put(scenario.slices, changed)
            known = find(scenario.slices, changed.id)
            self.document.edit_scenario(
                "change filter" if known else "save filter",
                replace(scenario, slices=slices),
                merge=changed.id if known else "",
            )
        self.unsaved.pop(scenario.id, None)
        if changed.conditions and not changed.name:
            self.unsaved[scenario.id] = changed
        self.show_slice(changed)

    def delete_slice(self) -> None:
        scenario = self.document.scenario
        remaining = without(scenario.slices, self.slice.id)
        self.document.edit_scenario("delete filter", replace(scenario, slices=remaining))

    def _edited(self) -> None:
        before = self._without_review_edits
        self._without_review_edits = without_review_edits(self.document.project)
        self.slice_changed.emit()
        if before == self._without_review_edits:
            self._read()
        else:
            self.document.when_quiet(self._read)

    def _read(self) -> None:
        document, run_id, chosen, began = self.document, self._run_id, self.slice, monotonic()
        project, scenario = document.project, document.scenario

        def arrived(loaded: ReviewSnapshot) -> None:
            self._follow_at = began + (monotonic() - began) / SHARE_FOR_FOLLOWING
            before, self.now, self.loaded = self.now.run, loaded, True
            if self.drill_down and loaded.run and self.drill_down.run_id != loaded.run.id:
                # A drill-down carries over to a re-scoring of its run, but to no other run.
                superseded = all(run.id != self.drill_down.run_id for run in loaded.runs)
                origin = before.parent if before and superseded else self.drill_down.run_id
                rescored = origin and loaded.run.parent == origin and not loaded.run.probe
                self.drill_down = (
                    replace(self.drill_down, run_id=loaded.run.id) if rescored else None
                )
            self.changed.emit()

        self.tasks.submit(
            lambda: self._reader.read(
                run_id, project, scenario, chosen if chosen.conditions else None
            ),
            arrived,
            replaces="review",
        )
