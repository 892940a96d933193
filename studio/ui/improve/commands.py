"""Starting searches for a better prompt, and keeping what they found."""

from collections.abc import Sequence
from functools import partial
from math import inf

from PySide6.QtCore import QObject, Signal

from studio.core.control import JobControl
from studio.core.errors import StudioError
from studio.core.setup.model import Model
from studio.core.setup.project import find
from studio.operations.improve import improve as operation
from studio.operations.improve.improvement import Improvement, ImproveTask, with_improved_prompt
from studio.running.progress import ProgressCallback
from studio.ui.state.document import Document
from studio.ui.state.preflight import Preflight
from studio.ui.tasks import Failure


class ImproveCommands(QObject):
    changed = Signal()

    def __init__(self, document: Document, preflight: Preflight) -> None:
        super().__init__(document)
        self._document, self._preflight, self._job = document, preflight, preflight.job
        self._results: dict[str, dict[str, Improvement]] = {}  # by scenario id and model id
        self.running: ImproveTask | None = None
        # The worker overwrites this, and the window polls it.
        self._live: Improvement | None = None
        self._job.progressed.connect(self._poll)

    @property
    def results(self) -> dict[str, Improvement]:
        """For the scenario on view, by model id. The search under way is among them."""
        return self._results.get(self._document.scenario.id, {})

    def start(self, tasks: Sequence[ImproveTask]) -> None:
        """Do the tasks one after another."""
        models = [model for task in tasks for model in task.setup.models]

        def begin(able: list[Model]) -> None:
            self._start_first([task for task in tasks if task.model in able])

        def check() -> None:
            # A rewriter is sent only text, so it needs no special ability.
            [scenario], improved = tasks[0].setup.scenarios, [task.model for task in tasks]
            self._preflight.with_able_models(scenario, improved, begin)

        self._document.messages.clear()
        self._preflight.with_models(models, check)

    def prove(self, stopped: Improvement) -> None:
        file, servers = self._document.file, self._preflight.library.servers
        self.running = stopped.task
        work = partial(operation.prove, file, stopped, servers, patience=inf)
        self._job.start(
            "Starting",
            self._preflight.library.with_memory_freed(work),
            self._finished,
            self._failed,
            pausable=True,
        )

    def add(self, found: Improvement) -> None:
        if scenario := find(self._document.project.scenarios, found.task.scenario.id):
            improved = with_improved_prompt(scenario, found)
            self._document.edit_scenario("add improved prompt", improved)

    def _start_first(self, tasks: Sequence[ImproveTask]) -> None:
        task, *rest = tasks
        file, library = self._document.file, self._preflight.library

        def work(control: JobControl, report: ProgressCallback) -> Improvement:
            watch = partial(setattr, self, "_live")
            return operation.improve(
                file, task, library.servers, control, report, watch, patience=inf
            )

        def done(found: Improvement) -> None:
            self._finished(found)
            if found.proof and rest:
                self._start_first(rest)

        def failed(failure: Failure) -> None:
            self._results.get(task.scenario.id, {}).pop(task.model.id, None)
            self._failed(failure)
            if rest and isinstance(failure, StudioError):
                self._start_first(rest)

        self.running = task
        self._results.get(task.scenario.id, {}).pop(task.model.id, None)
        self._job.start("Starting", library.with_memory_freed(work), done, failed, pausable=True)

    def _poll(self) -> None:
        if (live := self._live) is not None and live is not self._kept(live.task):
            self._keep(live)

    def _kept(self, task: ImproveTask) -> Improvement | None:
        return self._results.get(task.scenario.id, {}).get(task.model.id)

    def _keep(self, found: Improvement) -> None:
        self._results.setdefault(found.task.scenario.id, {})[found.task.model.id] = found
        self.changed.emit()

    def _finished(self, found: Improvement) -> None:
        self.running = self._live = None
        self._keep(found)
        if found.proved:
            self.add(found)
        if self._document.page != "improve":
            show = ("See the result", partial(self._document.show_page, "improve"))
            self._document.messages.show("Improve has finished.", "good", show)

    def _failed(self, failure: Failure) -> None:
        self.running = self._live = None
        self._document.messages.show_failure(failure)
        self.changed.emit()
