"""The models that this computer can reach."""

import re
from collections.abc import Callable, Iterable, Sequence
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import ParamSpec, TypeVar

from PySide6.QtCore import QObject, QTimer, Signal

from studio.backends.base import ModelInfo
from studio.backends.registry import (
    OpenBackends,
    backend_class,
    backend_on,
    capabilities_of,
    hub_model_info,
    is_here,
    owner_of_file,
    server_named_by,
    spec_of_file,
    standard_servers,
    without_duplicates,
)
from studio.backends.servers import Server, Servers, is_this_computer
from studio.core.control import JobControl
from studio.core.errors import InputError, ServerUnreachable, StudioError
from studio.core.runs.thinking import ThinkingSwitch
from studio.core.setup.model import Model
from studio.core.setup.project import Project
from studio.engine.hub import gguf_named
from studio.operations.manage_models import thinking_switch
from studio.scoring.encoders import ENCODERS, INFERENCE_MODEL
from studio.ui.preferences import Preferences
from studio.ui.state.document import Document
from studio.ui.tasks import Failure, OnFailure, Tasks

P = ParamSpec("P")
T = TypeVar("T")
IDLE_MILLISECONDS = 5 * 60_000  # for which a model stays loaded after a short job, as in Ollama
NOT_LOOKED_AT = "On a path that came with the project. It is read when you run it."


def server_of(spec: str) -> Server:
    """The server that the spec names, without the user's settings for it."""
    try:
        return server_named_by(Model(spec))
    except InputError:  # only a file that was edited by other means holds such a spec
        return Server(Model(spec).backend, Model(spec).address)


def generating(models: Iterable[Model]) -> list[Model]:
    """The models that can be asked, as opposed to those whose answers were imported."""
    return [model for model in models if capabilities_of(model).generates]


def ticked_generating(project: Project) -> list[Model]:
    return [model for model in generating(project.models) if model.ticked]


def _is_path(name: str) -> bool:
    """Tell a path from a hub model's name, without touching the disk."""
    return not (re.fullmatch(r"\w[\w.-]*(/\w[\w.:-]*)?", name) or gguf_named(name) == name)


class ModelLibrary(QObject):
    """Lists each server's models in the background, and remembers which servers failed."""

    changed = Signal()

    def __init__(self, document: Document, preferences: Preferences) -> None:
        super().__init__(document)
        self._document, self._preferences = document, preferences
        self._tasks = Tasks(self, threads=6)
        self._control, self._closing = JobControl(), JobControl()
        self.starting_server = False
        try:
            self.servers = preferences.servers
        except InputError as error:
            self.servers = Servers()
            QTimer.singleShot(0, self, partial(document.messages.show_failure, error))
        self._backends = OpenBackends(self.servers)
        self._idle = QTimer(self, interval=IDLE_MILLISECONDS)
        self._idle.timeout.connect(lambda: self._tasks.submit(self._backends.close_if_idle))
        self.listed: dict[str, list[ModelInfo]] = {}  # by server id, once that has answered
        self.problems: dict[str, StudioError] = {}
        self.scoring_models: list[ModelInfo] = []  # only the downloaded ones

    def connect_to(self, servers: Servers) -> None:
        """Raises `StudioError` if they cannot be saved."""
        self._preferences.servers = self.servers = servers
        self.listed = {
            server: models
            for server, models in self.listed.items()
            if not capabilities_of(Model(server)).addresses
        }
        self.problems.clear()
        self.refresh()
        self.changed.emit()

    def start_server(self, start: Callable[[JobControl], None]) -> None:
        """Start the default server. This is not a job, because a run may be waiting for it."""

        def ended(failure: Failure | None) -> None:
            self.starting_server = False
            self.refresh()
            if failure:
                self._document.messages.show_failure(failure)

        self.starting_server = True
        self._tasks.submit(partial(start, self._closing), ended, ended)
        self.changed.emit()

    def open_backends(self) -> OpenBackends:
        """The back ends for a short job. They stay open, so that the next loads no model again."""
        if self._backends.servers != self.servers:
            self._tasks.submit(self._backends.close_if_idle)
            self._backends = OpenBackends(self.servers)
        self._idle.start()
        return self._backends

    def with_memory_freed(self, work: Callable[P, T]) -> Callable[P, T]:
        """Have a job begin by closing the back ends, whose models would share its memory."""

        def freed(*arguments: P.args, **keywords: P.kwargs) -> T:
            self._backends.close_if_idle()
            return work(*arguments, **keywords)

        return freed

    @property
    def offered(self) -> list[ModelInfo]:
        """The models to choose from, each once. A server's files wait until it has been asked."""

        def is_settled(info: ModelInfo) -> bool:
            owner = owner_of_file(Model(info.spec))
            return not owner or server_of(owner.spec).id in self.listed

        listed = (info for models in self.listed.values() for info in models)
        return without_duplicates(list(filter(is_settled, listed)))

    def is_unused(self, server: Server) -> bool:
        """Whether nothing shows that the user has a use for this back end."""
        project, backend = self._document.project, backend_class(server)
        specs = [*(m.spec for m in project.models), *(s.recipe.judge for s in project.scenarios)]
        if server.address or any(server_of(spec) == server for spec in specs):
            return False
        if backend.advanced:
            return not any(info.removable for info in self.listed.get(server.id, []))
        if server.id not in self.listed:
            return not backend.is_installed()
        is_down = isinstance(self.problems.get(server.id), ServerUnreachable)
        return is_down and is_here(server, self.servers) and not backend.is_installed()

    def add_files(
        self, paths: Sequence[Path], done: Callable[[list[str]], object], failed: OnFailure
    ) -> None:
        """List GGUF files from now on, in every project. `done` gets their specs."""

        def remember(specs: list[str]) -> None:
            self._preferences.add_known_models(specs)
            done(specs)
            self.refresh()

        self._tasks.submit(lambda: list(dict.fromkeys(map(spec_of_file, paths))), remember, failed)

    def find_thinking_switch(self, model: Model, done: Callable[[ThinkingSwitch], object]) -> None:
        info = self.info(model.spec)
        if info and info.description == NOT_LOOKED_AT:
            done("unknown")
        else:
            self._tasks.submit(partial(thinking_switch, model, self.servers, self._closing), done)

    def info(self, spec: str) -> ModelInfo | None:
        server, name = server_of(spec), Model(spec).name
        names = (spec, server.spec(backend_class(server).listed_name(name)))
        return next((info for info in self.listed.get(server.id, []) if info.spec in names), None)

    def lacks(self, spec: str) -> bool:
        """Whether the model's server does not have it, and could download it."""
        server = server_of(spec)
        answers = server.id in self.listed and server.id not in self.problems
        return capabilities_of(server).installs_models and answers and not self.info(spec)

    def leaves_computer(self, spec: str) -> bool:
        """Whether a run may send cases to another computer, even if only to share the work."""
        name, info = Model(spec).name, self.info(spec)
        return bool(info and info.leaves_computer) or any(
            not self.lacks(each.spec(name))
            for each in self.servers.helpers_of(server_of(spec))
            if not is_this_computer(each.address)
        )

    def trouble(self, spec: str) -> str:
        """Why a model cannot be used, in a word or two; nothing if it can, or while unknown."""
        server = server_of(spec)
        if server.address and server.id not in (each.id for each in self.servers.added):
            return "Not allowed yet"
        if server.id in self.problems:
            return "Not reachable"
        if info := self.info(spec):
            return info.trouble
        if self.lacks(spec):
            return "Not installed"
        return "Not on the server" if server.address and server.id in self.listed else ""

    def refresh(self) -> None:
        self._control.stop()
        self._control = JobControl()
        for server in (*standard_servers(), *self.servers.added):
            self._list(server, self.servers, self._control)
        repos = [*(encoder.repo for encoder in ENCODERS.values()), INFERENCE_MODEL]
        self._tasks.submit(
            lambda: list(map(hub_model_info, repos)), self._keep_scoring_models, replaces="scoring"
        )

    def close(self) -> None:
        self._idle.stop()
        self._control.stop()
        self._closing.stop()
        self._tasks.close()
        self._backends.close()

    def _keep_scoring_models(self, models: list[ModelInfo]) -> None:
        self.scoring_models = [info for info in models if info.removable]
        self.changed.emit()

    def _list(self, server: Server, servers: Servers, control: JobControl) -> None:
        entries = [
            model for model in self._document.project.models if server_of(model.spec) == server
        ]
        known = self._preferences.known_models

        def work() -> list[ModelInfo]:
            with closing(backend_on(server, servers)) as backend:
                found = {info.spec: info for info in backend.models(control)}
                if backend.capabilities.loads_files:
                    own = (spec for spec in known if server_of(spec) == server)
                    earlier = (backend.describe(Model(spec).name) for spec in own)
                    found |= {
                        info.spec: info
                        for info in earlier
                        if info.removable or not (info.trouble or info.downloadable)
                    }
                    found |= {
                        model.spec: backend.describe(model.name)
                        if model.spec in known or not _is_path(model.name)
                        else ModelInfo(model.spec, description=NOT_LOOKED_AT)
                        for model in entries
                        if model.spec not in found
                    }
            return sorted(found.values(), key=lambda info: info.downloadable)

        def done(models: list[ModelInfo]) -> None:
            self.listed[server.id] = models
            self.problems.pop(server.id, None)
            self.changed.emit()

        def failed(failure: Failure) -> None:
            if isinstance(failure, StudioError):
                self.listed[server.id], self.problems[server.id] = [], failure
                self.changed.emit()

        self._tasks.submit(work, done, failed, replaces=server.id)
