"""What must be settled before models are used: allowing their servers, and downloading them."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from functools import partial

from PySide6.QtWidgets import QWidget

from studio.backends.base import CANNOT, FEATURE_TITLES
from studio.backends.servers import Server, is_this_computer
from studio.core.errors import StudioError
from studio.core.formatting import file_size, when
from studio.core.setup.model import Model
from studio.core.setup.model_names import plain_name
from studio.core.setup.project import Project, Scenario
from studio.engine import hub
from studio.operations.manage_models import download_all
from studio.operations.run.prepare import Prerequisites, check_prerequisites
from studio.operations.run.readiness import SetupProblem
from studio.scoring.recipes import encoder_of
from studio.ui.state.document import Document
from studio.ui.state.job import Job
from studio.ui.state.library import ModelLibrary
from studio.ui.tasks import Failure, OnFailure
from studio.ui.widgets.dialogs import confirm

# What a model may be unable to do, and how the Models page marks one that can.
ABILITIES: dict[str, tuple[str, str]] = {
    feature: (CANNOT[feature].removeprefix("cannot "), title)
    for feature, title in FEATURE_TITLES.items()
}
_WITHOUT_MEANING = (
    "To do without the model that scores meaning, go to Scoring and remove “Same meaning”. An "
    "answer in other words than yours then scores lower. You can also choose a smaller model "
    "there, under “How meaning is judged”."
)


class Preflight:
    """Asks the user to allow new servers and offers missing downloads, then starts the work."""

    def __init__(
        self, window: QWidget, document: Document, library: ModelLibrary, job: Job
    ) -> None:
        self._window, self._document, self.library, self.job = window, document, library, job

    def with_models(
        self, models: Sequence[Model], then: Callable[[], object], failed: OnFailure | None = None
    ) -> None:
        """Call `then` once the models are on this computer, offering any missing downloads."""
        if not models:
            self.ask_for_a_model()
            return
        self._with_needs_of(Project("", (), tuple(models)), then, failed)

    def with_scoring_models(self, then: Callable[[], object]) -> None:
        """Call `then` once the models that the scenario's recipe needs are on this computer."""
        self._with_needs_of(Project("", (self._document.scenario,)), then)

    def with_able_models(
        self, scenario: Scenario, models: Sequence[Model], then: Callable[[list[Model]], object]
    ) -> None:
        """Do as `with_scoring_models`, but first warn of the models that cannot see the scenario's
        pictures or call its tools. `then` gets the others, if there are any."""
        setup, servers = Project("", (scenario,), tuple(models)), self.library.servers

        def check(needed: Prerequisites) -> None:
            lacking = {key: why for key, why in needed.unsupported.items() if key[1] in ABILITIES}
            able = [model for model in models if all(model.spec != spec for spec, _ in lacking)]
            go_on = partial(self.offer_downloads, needed.downloads, partial(then, able))
            if needed.not_allowed:
                again = partial(self.with_able_models, scenario, models, then)
                self.ask_to_allow(needed.not_allowed, again)
            elif lacking:
                action, badge = ABILITIES[next(iter(lacking))[1]]
                advice = f"Choose a model that has “{badge}” on the Models page."
                confirm(
                    self._window,
                    f"{'Not every model can' if able else 'This needs a model that can'} {action}",
                    "\n\n".join([*lacking.values(), advice]),
                    "Go to Models",
                    self._document.show_models,
                    extra=("Go on with the others", go_on) if able else None,
                )
            else:
                go_on()

        self.job.start(
            "Getting ready", lambda control, _: check_prerequisites(setup, servers, control), check
        )

    def _with_needs_of(
        self, setup: Project, then: Callable[[], object], failed: OnFailure | None = None
    ) -> None:
        servers = self.library.servers
        self.job.start(
            "Getting ready",
            lambda control, _: check_prerequisites(setup, servers, control),
            lambda needed: (
                self.ask_to_allow(
                    needed.not_allowed, partial(self._with_needs_of, setup, then, failed)
                )
                if needed.not_allowed
                else self.offer_downloads(needed.downloads, then)
            ),
            failed,
        )

    def ask_to_allow(self, servers: Collection[Server], then: Callable[[], object]) -> None:
        def allow() -> None:
            added = (replace(each, takes_turns=is_this_computer(each.address)) for each in servers)
            try:
                self.library.connect_to(self.library.servers.with_added(*added))
            except StudioError as error:
                self._document.messages.show_failure(error)
            else:
                then()

        items = (f"•  {address}" for address in sorted(each.address for each in servers))
        named, they = ("a server", "It") if len(servers) == 1 else ("servers", "They")
        lines = [
            f"This project names {named} that you have not used here:",
            *("", *items, ""),
            f"{they} would get its prompts, cases and answers. Allow only servers that you know.",
        ]
        confirm(self._window, "Send the cases there?", "\n".join(lines), "Allow", allow, risky=True)

    def ask_for_a_model(self) -> None:
        text = "This needs a model to ask. Tick one on the Models page, then come back."
        confirm(
            self._window, "No model is ticked", text, "Go to Models", self._document.show_models
        )

    def download(self, repo: str, then: Callable[[], object] = lambda: None) -> None:
        self.job.start(
            f"Asking for the size of {plain_name(repo)}",
            lambda control, _: hub.plan_download(repo, control),
            lambda plan: self.offer_downloads([plan], then),
        )

    def offer_downloads(
        self, downloads: Sequence[hub.Download], then: Callable[[], object]
    ) -> None:
        def done(_: None) -> None:
            self.library.refresh()
            then()

        def failed(failure: Failure) -> None:
            self.library.refresh()  # A partial download is listed, so that it can be deleted.
            self._document.messages.show_failure(failure)

        def start() -> None:
            self.job.start("Downloading", partial(download_all, downloads), done, failed)

        if not downloads:
            then()
            return
        title = f"Download {file_size(sum(each.size - each.had for each in downloads))}?"
        text, other_way = _describe(downloads), None
        if scenario := self._scored_by_meaning(downloads):
            text += f"\n\n{_WITHOUT_MEANING}"
            problem = SetupProblem("scoring", "", scenario.id)
            other_way = ("Go to Scoring", partial(self._document.show_problem, problem))
        confirm(self._window, title, text, "Download", start, extra=other_way)

    def _scored_by_meaning(self, downloads: Sequence[hub.Download]) -> Scenario | None:
        """A scenario whose encoder is among the downloads, by preference the one on view."""
        repos, document = {each.repo for each in downloads}, self._document
        for scenario in (document.scenario, *document.project.scenarios):
            if (encoder := encoder_of(scenario.recipe)) and encoder.repo in repos:
                return scenario
        return None


def _describe(downloads: Sequence[hub.Download]) -> str:
    items = (
        f"•  {each.name}, {when(each.had, 'the remaining ')}"
        f"{file_size(each.size - each.had)} {each.purpose}"
        for each in downloads
    )
    note = (
        "This comes from huggingface.co once and then stays on this computer. Your prompts and "
        "cases are not sent there."
    )
    return "\n".join([*items, "", note])
