"""Starting, retrying, varying, re-scoring and deleting runs, with what the user is asked first."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from math import inf

from PySide6.QtCore import QObject, QTimer
from PySide6.QtWidgets import QWidget

from studio.backends.registry import capabilities_of
from studio.backends.servers import ServerNotAllowed
from studio.core.control import JobControl
from studio.core.errors import Cancelled, StudioError
from studio.core.formatting import count, listing, quoted, when
from studio.core.runs.run import Run
from studio.core.setup.model import Model
from studio.core.setup.model_names import short_name
from studio.core.setup.project import Project
from studio.engine import hub
from studio.operations.probe import run_probe
from studio.operations.rescore import rescore
from studio.operations.run import record
from studio.operations.run.context_fit import ContextFit, misfits_in_words, raising_contexts
from studio.operations.run.needs import Need, needs_of
from studio.operations.run.prepare import Prerequisites, prepare_run
from studio.operations.run.readiness import SetupProblem
from studio.running.case_selection import runnable_part
from studio.running.progress import ProgressCallback
from studio.ui.preferences import Preferences
from studio.ui.state.preflight import ABILITIES, Preflight
from studio.ui.state.review import Review
from studio.ui.state.run_forecast import RunForecast
from studio.ui.tasks import Failure
from studio.ui.widgets.dialogs import Action, confirm


class RunCommands(QObject):
    def __init__(
        self,
        window: QWidget,
        review: Review,
        forecast: RunForecast,
        preflight: Preflight,
        preferences: Preferences,
    ) -> None:
        super().__init__(review.document)
        self.review, self.job, self.forecast = review, preflight.job, forecast
        self._window, self._document, self._library = window, review.document, preflight.library
        self._preflight, self._preferences = preflight, preferences
        self._messages = review.document.messages
        self.under_way = False
        self._accepted_run: int | None = None  # the run that the last Accept made
        self._follow = QTimer(self, interval=1000)
        self._follow.timeout.connect(review.follow)

    def close(self) -> None:
        self._follow.stop()

    def retry(self) -> None:
        """Run again what the run on view ran, which asks only for the answers that failed."""
        if figures := self.review.now.figures:
            frozen = figures.run.frozen
            self.probe(frozen.run.probe) if frozen.run.probe else self.run(frozen.setup)

    def probe(self, name: str) -> None:
        """Ask the scenario on view again in another way, and stay on the page."""
        if (figures := self.review.now.figures) is None:
            return
        file, shown, scenario_id = self._document.file, figures.run.frozen, figures.scenario.id

        @self._library.with_memory_freed
        def work(control: JobControl, report: ProgressCallback) -> record.RunOutcome:
            servers = self._library.servers  # the user may just have allowed one
            return run_probe(file, shown, scenario_id, name, servers, control, report, inf)

        def done(outcome: record.RunOutcome) -> None:
            self.review.show_run(shown.run.parent if shown.run.probe else shown.run.id)
            self._messages.show(_summary(outcome), "warning" if outcome.failed else "good")

        self._preflight.with_models(
            shown.setup.models,
            lambda: self.job.start("Starting", work, done, pausable=True),
        )

    def delete(self, run_id: int) -> None:
        def work(control: JobControl, report: ProgressCallback) -> None:
            file = self._document.file
            with file.changing_runs():
                file.back_up_if_changed()
                file.runs.delete(run_id)

        def done(_: None) -> None:
            self._refresh()
            self._messages.show(f"Deleted run {run_id}.", "info")

        self.job.start("Deleting", work, done)

    def run(self, earlier: Project | None = None, *, agreed: bool = False) -> None:
        """Run the project or, if it is given, the set-up of an earlier run."""
        project, servers = self._document.project, self._library.servers
        # When a run is retried or resumed, the user has already accepted its unscored cases.
        agreed = agreed or bool(earlier) or self.forecast.now.resumes

        def prepare(control: JobControl, report: ProgressCallback) -> tuple[Project, Prerequisites]:
            setup = earlier or runnable_part(project)
            return setup, prepare_run(setup, servers, control)

        def prepared(result: tuple[Project, Prerequisites]) -> None:
            setup, needed = result
            problem = needed.problems[0] if needed.problems else None
            start = partial(
                self._preflight.offer_downloads,
                needed.downloads,
                partial(self._run, project, setup),
            )

            # Each warning's “Run anyway” leads to the next, so that none is passed over.
            go_on: Callable[[], object] = start
            if needed.cautions:
                go_on = partial(self._warn_of_cautions, needed.cautions, go_on)
            unsupported = needed.unsupported.items()
            if abilities := {key: why for key, why in unsupported if key[1] in ABILITIES}:
                go_on = partial(self._warn_of_abilities, setup, abilities, go_on)
            if methods := {key: why for key, why in unsupported if key not in abilities}:
                go_on = partial(self._warn_of_methods, setup, methods, go_on)
            if needed.unavailable:
                go_on = partial(self._warn_of_unavailable, needed, go_on)
            if needed.misfits and not earlier:  # first, because its remedy starts over
                go_on = partial(self._warn_of_misfits, needed.misfits, go_on)

            def check_models() -> None:
                if needed.not_allowed:
                    self._preflight.ask_to_allow(
                        needed.not_allowed, partial(self.run, earlier, agreed=True)
                    )
                else:
                    go_on()

            if problem is None or (agreed and not problem.blocks):
                check_models()
            elif problem.blocks:
                self._document.show_problem(problem)
                self._messages.show(f"Not ready to run yet. {problem.message}", "warning")
            else:
                text = f"{problem.message} What is lacking gets no score."
                show = partial(self._document.show_problem, problem)
                self._warn("Some cases cannot be scored", text, ("Show me", show), check_models)

        self._messages.clear()
        self.job.start("Getting ready", prepare, prepared)

    def run_all_cases(self) -> None:
        """Go on from a sample to the whole, reusing the sample's answers."""
        self._document.edit("run all cases", replace(self._document.project, sample=0))
        self.run()

    def _warn(self, title: str, text: str, remedy: Action, run: Callable[[], object]) -> None:
        confirm(self._window, title, text, *remedy, extra=("Run anyway", run))

    def _warn_of_cautions(self, cautions: list[str], run: Callable[[], object]) -> None:
        remedy = ("Go to Models", self._document.show_models)
        self._warn("A model may answer poorly", "\n\n".join(cautions), remedy, run)

    def _warn_of_unavailable(self, needed: Prerequisites, run: Callable[[], object]) -> None:
        self._preflight.library.refresh()  # so that the Models page shows the same
        names = listing(short_name(Model(spec).name) for spec in needed.unavailable)
        on_a_server = any(capabilities_of(Model(spec)).addresses for spec in needed.unavailable)
        note = "The built-in models on the Models page need no other program."
        text = "\n\n".join([*dict.fromkeys(needed.unavailable.values()), *[note] * on_a_server])
        remedy = ("Go to Models", self._document.show_models)
        self._warn(f"{names} cannot be used", text, remedy, run)

    def _warn_of_methods(
        self, setup: Project, reasons: dict[tuple[str, Need], str], run: Callable[[], object]
    ) -> None:
        method = next(iter(reasons))[1]
        affected = next(each for each in setup.scenarios if each.method == method)
        show = partial(self._document.show_problem, SetupProblem("scoring", "", affected.id))
        title = "This method does not work with every model"
        self._warn(title, "\n\n".join(reasons.values()), ("Choose another method", show), run)

    def _warn_of_abilities(
        self, setup: Project, reasons: dict[tuple[str, Need], str], run: Callable[[], object]
    ) -> None:
        needs, paragraphs = [], []
        for ability in dict.fromkeys(need for _, need in reasons):
            action, badge = ABILITIES[ability]
            names = quoted([each.name for each in setup.scenarios if ability in needs_of(each)])
            lacking = " ".join(why for (_, need), why in reasons.items() if need == ability)
            needs.append(f"{action} for {names}")
            paragraphs.append(
                f"{lacking} That is needed for {names}. On the Models page, look for “{badge}”."
            )
        paragraphs.append(
            "If you run anyway, such a model gets no score where that is needed, and all the rest "
            "is run."
        )
        title = f"Not every model can {', or '.join(needs)}"
        remedy = ("Go to Models", self._document.show_models)
        self._warn(title, "\n\n".join(paragraphs), remedy, run)

    def _warn_of_misfits(self, misfits: list[ContextFit], run: Callable[[], object]) -> None:
        title, text = "The documents may be too long", misfits_in_words(misfits)
        if (edit := raising_contexts(misfits)) is None:
            self._warn(title, text, ("Go to Models", self._document.show_models), run)
            return

        def raise_and_run() -> None:
            self._document.change(
                "raise the context size", edit.change, then=partial(self.run, agreed=True)
            )

        text += " A larger context size lets a model read more, and takes more memory."
        self._warn(title, text, ("Raise it and run", raise_and_run), run)

    def rescore(self, *, accepting: bool = False) -> None:
        """Answers that are accepted one after another end up in one new run."""
        if (figures := self.review.now.figures) is None:
            return
        file, project, servers = self._document.file, self._document.project, self._library.servers
        parent, again = figures.run.id, partial(self.rescore, accepting=accepting)
        if accepting:  # the window may not show the latest run yet
            parent = max(parent, self._accepted_run or 0)
        supersede = accepting and parent == self._accepted_run

        @self._library.with_memory_freed
        def work(control: JobControl, report: ProgressCallback) -> Run:
            frozen = file.runs.get(parent)
            new = rescore(file, frozen, project, control, report, servers, supersede=supersede)
            return next(run for run in file.runs.all() if run.id == new)

        def done(new: Run) -> None:
            self._refresh()
            self._accepted_run = new.id if accepting else None
            text = f"Scored again as run {new.id}, without asking a model."
            self._messages.show(text + when(new.parent, f" Run {new.parent} is kept."), "good")

        def failed(failure: Failure) -> None:
            if isinstance(failure, hub.NotDownloaded):
                self._preflight.download(failure.repo, again)
            elif isinstance(failure, ServerNotAllowed):
                self._preflight.ask_to_allow([failure.server], again)
            else:
                self._messages.show_failure(failure)

        self.job.start("Scoring", work, done, failed)

    def _run(self, project: Project, setup: Project) -> None:
        file, servers = self._document.file, self._library.servers

        def done(outcome: record.RunOutcome) -> None:
            self._refresh()
            self._library.refresh()  # a server may have come or gone
            self._document.file_tasks.submit(file.back_up_if_changed)
            if outcome.scoring_error:
                error = outcome.scoring_error
                message = f"The answers are saved, but not all are scored. {error}"
                self._messages.show_failure(StudioError(message, error.details))
            else:
                self._messages.show(_summary(outcome), "warning" if outcome.failed else "good")

        def failed(failure: Failure) -> None:
            self._refresh()
            self._messages.show_failure(failure)
            if isinstance(failure, Cancelled):
                self._messages.show(
                    "Stopped. The answers so far are saved and will be reused.", "info"
                )

        self._preferences.add_known_models(model.spec for model in setup.models)
        self.under_way = True
        self.job.start(
            "Starting",
            self._library.with_memory_freed(
                partial(record.run, file, project, setup, servers, patience=inf)
            ),
            done,
            failed,
            pausable=True,
        )
        self.review.show_run(None)
        self._follow.start()
        self._document.show_page("results")

    def _refresh(self) -> None:
        self.under_way, self._accepted_run = False, None
        self._follow.stop()
        self.review.show_run(None)
        self.forecast.update()


def _summary(outcome: record.RunOutcome) -> str:
    parts = [count(outcome.generated, "new answer")]
    parts += [f"{outcome.reused:,} reused"] if outcome.reused else []
    parts += [f"{failed:,} failed"] if (failed := outcome.failed - outcome.not_asked) else []
    parts += [f"{outcome.not_asked:,} not asked"] if outcome.not_asked else []
    spared = when(outcome.spared, f" It was clear without another {outcome.spared:,}.")
    return f"Run {outcome.run_id} is finished: {', '.join(parts)}.{spared}"
