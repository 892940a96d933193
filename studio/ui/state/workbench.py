"""Everything that the pages of one open project share, and the work that they can start."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtWidgets import QWidget

from studio.core.control import Control
from studio.core.errors import Cancelled, StudioError
from studio.core.model import Model
from studio.core.project import Project
from studio.core.wording import count
from studio.engine import hub
from studio.models.registry import OpenBackends
from studio.running import runner
from studio.running.plan import Needs, needs
from studio.running.probes import PROBES, probe_setup
from studio.running.progress import Report, download_all
from studio.running.readiness import Gap, gaps, runnable_part
from studio.running.rescore import rescore
from studio.store.project_file import ProjectFile
from studio.ui.preferences import Preferences
from studio.ui.state import questions
from studio.ui.state.document import Document
from studio.ui.state.job import Job
from studio.ui.state.library import Library
from studio.ui.state.outlook import Outlook
from studio.ui.state.review import Review
from studio.ui.tasks import Failure


class Workbench(QObject):
    said = Signal(str, str)  # a message for the user, and its tone
    offered = Signal(str, object)  # good news, and an action to go with it
    failed = Signal(object)
    gap_shown = Signal(object)

    def __init__(self, file: ProjectFile, preferences: Preferences, window: QWidget) -> None:
        super().__init__(window)
        self.window = window
        self.preferences = preferences
        self.document = Document(file, self)
        self.review = Review(self.document)
        self.outlook = Outlook(self.document)
        self.library = Library(self.document, preferences)
        self.job = Job(self)
        self.running = False
        self._backends = OpenBackends(self.library.servers)
        self.document.store.failed.connect(self.failed)
        self.document.thinking.failed.connect(self.failed)
        self.review.tasks.failed.connect(self.failed)
        self._follow = QTimer(self, interval=1000)
        self._follow.timeout.connect(self.review.follow)

    def close(self) -> None:
        self._follow.stop()
        self.job.close()
        self._backends.close()
        self.library.close()
        self.review.tasks.close()
        self.document.close()

    @property
    def backends(self) -> OpenBackends:
        """For a job that is about to start."""
        if self._backends.servers != self.library.servers:
            self._backends.close()
            self._backends = OpenBackends(self.library.servers)
        return self._backends

    def with_models(
        self,
        models: Sequence[Model],
        then: Callable[[], object],
        failed: Callable[[Failure], object] | None = None,
    ) -> None:
        """Go on once the models are on this computer, offering to download those that are not."""
        if not models:
            self.ask_for_a_model()
            return
        setup, servers = Project("", (), tuple(models)), self.library.servers
        self.job.start(
            "Getting ready",
            lambda control, _: needs(setup, servers, control),
            lambda needed: self.offer_downloads(needed.downloads, then),
            failed or self.report,
        )

    def ask_for_a_model(self) -> None:
        questions.about_no_model(self.window, self._show_models)

    def _show_models(self) -> None:
        self.document.show_page("models")

    def show_gap(self, gap: Gap) -> None:
        self.document.show_scenario(gap.scenario_id or self.document.scenario.id)
        self.document.show_page(gap.part)
        self.gap_shown.emit(gap)

    def retry(self) -> None:
        """Run again what the run on view ran, which asks only for the answers that failed."""
        if figures := self.review.now.figures:
            self.run(figures.run.frozen.setup)

    def probe(self, name: str) -> None:
        """Ask the scenario on view again in another way, and stay on the page."""
        if (figures := self.review.now.figures) is None:
            return
        file, shown = self.document.file, figures.run.frozen
        base = shown.run.parent if shown.run.probe else shown.run.id
        if shown.run.probe and base:
            self.review.show_run(base)
            self.review.tasks.submit(lambda: None, lambda _: self.probe(name))
            return
        setup, servers = probe_setup(shown.setup, figures.scenario, name), self.library.servers

        def work(control: Control, report: Report) -> runner.Outcome:
            outcome = runner.run(
                file, file.project, setup, servers, control, report, (name, shown.run.id)
            )
            file.runs.annotate(outcome.run_id, name=PROBES[name].result)
            return outcome

        def done(outcome: runner.Outcome) -> None:
            self.review.reload()
            self.said.emit(_summary(outcome), "warning" if outcome.failed else "good")

        self.with_models(
            setup.models, lambda: self.job.start("Starting", work, done, self.report, pausable=True)
        )

    def delete_run(self, run_id: int) -> None:
        def done(_: None) -> None:
            self._refresh()
            self.said.emit(f"Deleted run {run_id}.", "info")

        self.job.start(
            "Deleting", lambda *_: self.document.file.runs.delete(run_id), done, self.report
        )

    def run(self, earlier: Project | None = None) -> None:
        """The project, or else the set-up of an earlier run."""
        project, servers = self.document.project, self.library.servers

        def prepare(control: Control) -> tuple[Project, list[Gap], Needs]:
            setup = earlier or runnable_part(project)
            missing = gaps(setup)
            return (
                setup,
                missing,
                Needs() if missing and missing[0].blocks else needs(setup, servers, control),
            )

        def prepared(result: tuple[Project, list[Gap], Needs]) -> None:
            setup, missing, needed = result

            def go() -> None:
                start = partial(
                    self.offer_downloads, needed.downloads, partial(self._run, project, setup)
                )
                if needed.unavailable:
                    questions.about_unavailable(
                        self.window, needed.unavailable, self._show_models, start
                    )
                elif needed.unsupported:
                    method = next(iter(needed.unsupported))[1]
                    affected = next(each for each in setup.scenarios if each.method == method)
                    show = partial(self.show_gap, Gap("scoring", "", affected.id))
                    questions.about_unsupported(
                        self.window, needed.unsupported.values(), show, start
                    )
                else:
                    start()

            if not missing:
                go()
            elif missing[0].blocks:
                self.show_gap(missing[0])
                self.said.emit(f"Not ready to run yet. {missing[0].message}", "warning")
            else:
                questions.about_unscored(
                    self.window, missing[0], partial(self.show_gap, missing[0]), go
                )

        self.said.emit("", "info")
        self.job.start("Getting ready", lambda control, _: prepare(control), prepared, self.report)

    def rescore(self) -> None:
        figures, file, project = self.review.now.figures, self.document.file, self.document.project
        if figures is None:
            return
        parent = figures.run.id

        def done(run_id: int) -> None:
            self._refresh()
            self.said.emit(
                f"Scored again as run {run_id}, without asking a model. Run {parent} is kept.",
                "good",
            )

        def failed(failure: Failure) -> None:
            if isinstance(failure, hub.NotDownloaded):
                self.download(failure.repo, self.rescore)
            else:
                self.report(failure)

        self.job.start(
            "Scoring",
            lambda control, report: rescore(file, file.runs.get(parent), project, control, report),
            done,
            failed,
        )

    def download(self, repo: str, then: Callable[[], object] = lambda: None) -> None:
        self.job.start(
            f"Asking for the size of {repo}",
            lambda control, _: hub.plan_download(repo, control),
            lambda plan: self.offer_downloads([plan], then),
            self.report,
        )

    def report(self, failure: Failure) -> None:
        if isinstance(failure, StudioError):
            self.failed.emit(failure)

    def offer_downloads(
        self, downloads: Sequence[hub.Download], then: Callable[[], object]
    ) -> None:
        def done(_: None) -> None:
            self.library.refresh()
            then()

        def start() -> None:
            self.job.start(
                "Downloading", lambda *how: download_all(downloads, *how), done, self.report
            )

        questions.about_downloads(self.window, downloads, start) if downloads else then()

    def _run(self, project: Project, setup: Project) -> None:
        file, servers = self.document.file, self.library.servers

        def done(outcome: runner.Outcome) -> None:
            self._refresh()
            if outcome.scoring_error:
                error = outcome.scoring_error
                message = f"The answers are saved, but not all are scored. {error}"
                self.failed.emit(StudioError(message, error.details))
            else:
                self.said.emit(_summary(outcome), "warning" if outcome.failed else "good")

        def failed(failure: Failure) -> None:
            self._refresh()
            self.report(failure)
            if isinstance(failure, Cancelled):
                self.said.emit("Stopped. The answers so far are saved and will be reused.", "info")

        self._backends.close()  # a model kept from trying cases would share the memory
        self.running = True
        self.job.start(
            "Starting",
            lambda control, report: runner.run(file, project, setup, servers, control, report),
            done,
            failed,
            pausable=True,
        )
        self.review.show_run(None)
        self._follow.start()
        self.document.show_page("results")

    def _refresh(self) -> None:
        self.running = False
        self._follow.stop()
        self.review.show_run(None)
        self.outlook.update()


def _summary(outcome: runner.Outcome) -> str:
    parts = [count(outcome.generated, "new answer")]
    parts += [f"{outcome.reused:,} reused from earlier runs"] if outcome.reused else []
    parts += [f"{outcome.failed:,} failed"] if outcome.failed else []
    return f"Run {outcome.run_id} is finished: {', '.join(parts)}."
