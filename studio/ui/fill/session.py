"""The sheet that is being filled: the user's choices, and the work that they lead to."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from math import inf
from pathlib import Path
from typing import TypeVar

from PySide6.QtCore import QObject, QUrl, Signal
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QWidget

from studio.backends.servers import Servers
from studio.core.control import JobControl
from studio.core.errors import Cancelled, StudioError
from studio.core.formatting import count
from studio.core.prompts.case_messages import case_variables
from studio.core.setup.model import Model
from studio.core.setup.project import Prompt, Scenario, find
from studio.exchange.files import WrongEncoding
from studio.exchange.filled_sheet.source import SourceSheet, read_source
from studio.operations.fill import saving
from studio.operations.fill import task as tasks
from studio.operations.fill.fill import Preview, fill, preview
from studio.operations.fill.leader import LOOKUP, leader_of
from studio.operations.fill.result import USUAL_ACCURACY, FilledRow, FilledSheet
from studio.operations.fill.reviewing import new_cases
from studio.operations.fill.task import FillTask
from studio.operations.fill.tested_cases import split_tested_cases
from studio.running.progress import ProgressCallback
from studio.store.corrections import Correction
from studio.store.project_file import ProjectFile
from studio.ui.preferences import Preferences
from studio.ui.state.library import generating, ticked_generating
from studio.ui.state.preflight import Preflight
from studio.ui.state.review import Review
from studio.ui.tasks import Failure

T = TypeVar("T")


@dataclass(slots=True)
class FillState:
    """The page's state for one scenario. A choice that the user has not made is empty."""

    path: Path | None = None
    encoding: str = ""
    wrong_encoding: bool = False  # the file could not be read in it
    source: SourceSheet | None = None
    model_id: str = ""
    prompt_id: str = ""
    columns: dict[str, int] = field(default_factory=dict)
    skip_labelled: bool = True
    accuracy: float = USUAL_ACCURACY
    task: FillTask | None = None  # None while it is being worked out
    problem: str = ""
    tested: int = 0  # how many solved cases are asked along with the rows
    filling: FillTask | None = None  # the one under way
    preview: Preview | None = None
    filled: FilledSheet | None = None
    spot_checked: list[bool] = field(default_factory=list)  # whether each row was right
    saved_to: Path | None = None
    saved_rows: list[FilledRow] = field(default_factory=list)

    @property
    def is_outdated(self) -> bool:
        """Whether the answers come from another model, prompt or columns than are chosen now."""
        return bool(self.task and self.filled and self.task.choices != self.filled.task.choices)


class FillSession(QObject):
    changed = Signal()

    def __init__(
        self, window: QWidget, review: Review, preflight: Preflight, preferences: Preferences
    ) -> None:
        super().__init__(review.document)
        self.window, self.review, self.document, self.job = (
            window,
            review,
            review.document,
            preflight.job,
        )
        self._preflight, self._preferences = preflight, preferences
        self._messages, self._background = self.document.messages, self.document.background
        self._states: dict[str, FillState] = {}
        self._planned: tuple[object, ...] = ()

    @property
    def state(self) -> FillState:
        return self._states.setdefault(self.document.scenario.id, FillState())

    @property
    def choice(self) -> tuple[Model | None, Prompt]:
        """The chosen model and prompt, or else the latest run's leader. No model is the lookup."""
        project, scenario, state = self.document.project, self.document.scenario, self.state
        model = find(tuple(generating(project.models)), state.model_id)
        prompt = find(scenario.prompts, state.prompt_id)
        leader = leader_of(self.review.now.figures, scenario, model, prompt)
        usual = [*ticked_generating(project), *generating(project.models)]
        model = model or (leader and find(project.models, leader[0].id)) or next(iter(usual), None)
        improved = sorted(scenario.prompts, key=lambda each: (not each.enabled, not each.made_from))
        prompt = prompt or (leader[1] if leader else improved[0])
        return (None if state.model_id == LOOKUP else model), prompt

    @property
    def overlooked_prompt(self) -> Prompt | None:
        """An improved prompt that is not the default only because the run on view lacks it."""
        figures, (model, chosen) = self.review.now.figures, self.choice
        if self.state.prompt_id or chosen.made_from or not (figures and model):
            return None
        tested = {each.id.prompt for each in figures.entrants}
        improved = (each for each in reversed(self.document.scenario.prompts) if each.made_from)
        return next((each for each in improved if each.enabled and each.id not in tested), None)

    def use(self, model: Model, prompt: Prompt) -> None:
        self.state.model_id, self.state.prompt_id = model.id, prompt.id
        self.document.show_page("fill")

    def open(self, path: Path, sheet_name: str = "", encoding: str = "") -> None:
        scenario, state = self.document.scenario, self.state

        def done(source: SourceSheet) -> None:
            state.source = source
            self._preferences.remember_sheet(scenario.id, path, encoding)
            self.changed.emit()

        state.path, state.columns, state.problem, state.saved_to = path, {}, "", None
        state.encoding, state.wrong_encoding = encoding, False
        state.source = state.task = state.preview = state.filled = None
        read = partial(read_source, path, tasks.headings_to_find(scenario), sheet_name, encoding)
        self._background.submit(
            read, done, partial(self._refuse, state), replaces=f"sheet {scenario.id}"
        )
        self.changed.emit()

    def plan(self) -> None:
        """Bring the task up to date with the choices and the project."""
        scenario, state, (model, prompt) = self.document.scenario, self.state, self.choice
        if state.path is None and (path := self._preferences.sheet_of(scenario.id)):
            self.open(path, encoding=self._preferences.encoding_of_sheet(scenario.id))
        if (source := state.source) is None:
            return
        matched, skip = (
            tasks.guessed_columns(source, scenario, prompt) | state.columns,
            state.skip_labelled,
        )
        # Corrections are stored under a row's values in this order, so it must not vary.
        columns = {
            name: matched[name] for name in case_variables(scenario, [prompt]) if name in matched
        }
        inputs = (source, scenario, model, prompt.id, columns, skip)
        if inputs == self._planned:
            return
        self._planned, state.task, state.problem = inputs, None, ""

        def work() -> tuple[FillTask, str, int]:
            task = FillTask(source, tasks.prepared(scenario), prompt, model, columns, skip)
            _ = task.own_cells  # The page needs these, even if the task is refused.
            try:
                tasks.check_task(task)
            except StudioError as error:
                return task, str(error), 0
            return task, "", len(split_tested_cases(task).asked) if model else 0

        def done(found: tuple[FillTask, str, int]) -> None:
            if state.source is source:
                (state.task, state.problem, state.tested), state.preview = found, None
                self.changed.emit()

        self._background.submit(work, done, partial(self._refuse, state), replaces="fill task")

    def preview(self) -> None:
        state, task = self.state, self.state.task

        def done(found: Preview) -> None:
            if state.task is task:
                state.preview, state.filled = found, None
                self.changed.emit()

        self._start(preview, done)

    def fill(self) -> None:
        state = self.state

        def done(filled: FilledSheet) -> None:
            if state.source is not filled.task.source:
                name = filled.task.source.path.name
                text = f"The answers for {name} are kept. To save them, fill that sheet again."
                self._messages.show(text, "info")
                return
            state.spot_checked = []
            self._show(state, filled)
            if self.document.page != "fill":
                show = ("See it", partial(self.document.show_page, "fill"))
                self._messages.show("The sheet is filled, and ready to save.", "good", show)

        self._start(partial(fill, patience=inf), done, whole=True)

    def set_accuracy(self, accuracy: float) -> None:
        self.state.accuracy = accuracy
        self.refresh()

    def correct(self, scenario: Scenario, case_id: str, correction: Correction) -> None:
        put = self.document.file.corrections.put
        self.document.file_tasks.submit(partial(put, scenario.id, case_id, correction))

    def refresh(self) -> None:
        """Work out the marks again, after the corrections that are still being saved."""
        if filled := self.state.filled:
            self._show(self.state, filled)

    def save(self, path: Path) -> None:
        state, filled = self.state, self.state.filled
        if filled is None:
            return

        def work(control: JobControl, report: ProgressCallback) -> str:
            return saving.save(filled, path)

        def done(where: str) -> None:
            state.saved_to, state.saved_rows = path, filled.rows
            self.changed.emit()
            show = partial(QDesktopServices.openUrl, QUrl.fromLocalFile(path))
            self._messages.show(f"Saved {path}. {where}", "good", ("Open it", show))

        self.job.start(f"Writing {path.name}", work, done)

    def add_cases(self) -> None:
        if (filled := self.state.filled) is None:
            return
        before = len(self.document.scenario.cases)

        def added() -> None:
            number = len(self.document.scenario.cases) - before
            text = f"Added {count(number, 'case')}. Fill again to let the marks learn from them."
            none = "These rows are cases already, or have no answer."
            self._messages.show(text if number else none, "good")

        self.document.change_scenario(
            "add reviewed rows",
            lambda now: replace(now, cases=(*now.cases, *new_cases(filled, now))),
            size=before + len(filled.rows),
            then=added,
        )

    def clear_answers(self) -> None:
        file = self.document.file

        def work(control: JobControl, report: ProgressCallback) -> int:
            with file.changing_runs():
                return file.answers.clear_outside_runs()

        def done(number: int) -> None:
            self._messages.show(f"Cleared {count(number, 'answer')} from the project.", "good")

        self.job.start("Clearing", work, done)

    def _start(
        self,
        operation: Callable[[ProjectFile, FillTask, Servers, JobControl, ProgressCallback], T],
        done: Callable[[T], object],
        *,
        whole: bool = False,
    ) -> None:
        state = self.state
        if (task := state.task) is None:
            return
        library = self._preflight.library

        def finished(result: T) -> None:
            state.filling = None
            done(result)

        def failed(failure: Failure) -> None:
            state.filling = None
            self._messages.show_failure(failure)
            if isinstance(failure, Cancelled):
                self._messages.show(
                    "Stopped. Fill carries on from here, and asks nothing twice.", "info"
                )

        def begin() -> None:
            work = partial(operation, self.document.file, task, library.servers)
            state.filling = task if whole else None
            self.job.start(
                "Starting", library.with_memory_freed(work), finished, failed, pausable=True
            )

        self._messages.clear()
        [scenario], models = task.setup.scenarios, task.setup.models
        check = partial(self._preflight.with_able_models, scenario, models, lambda _: begin())
        self._preflight.with_models(models, check) if models else check()

    def _show(self, state: FillState, filled: FilledSheet) -> None:
        corrections, accuracy = self.document.file.corrections, state.accuracy

        def work() -> FilledSheet:
            now = replace(
                filled, accuracy=accuracy, corrections=corrections.of(filled.task.scenario.id)
            )
            _ = (
                now.marked,
                now.unchecked,
            )  # For a large sheet, this is too slow for the window's thread.
            return now

        def done(now: FilledSheet) -> None:
            if state.source is now.task.source:
                if (before := state.filled) and before.accuracy != now.accuracy:
                    self._accuracy_changed(state, before, now)
                state.filled, state.preview = now, None
                self.changed.emit()

        self.document.file_tasks.submit(work, done, replaces=f"filled {filled.task.scenario.id}")

    def _accuracy_changed(self, state: FillState, before: FilledSheet, now: FilledSheet) -> None:
        if before.marked == now.marked:
            text = f"The same rows are marked for {now.accuracy:.0%} as for {before.accuracy:.0%}."
            self._messages.show(text, "info")
        else:
            # Other rows are unmarked now, so an earlier spot-check says nothing about them.
            state.spot_checked = []
            self._messages.clear()

    def _refuse(self, state: FillState, failure: Failure) -> None:
        state.problem, state.wrong_encoding = str(failure), isinstance(failure, WrongEncoding)
        self.changed.emit()
