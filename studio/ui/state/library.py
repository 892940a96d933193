"""The models that this computer can reach."""

import os
from contextlib import closing

from PySide6.QtCore import QObject, Signal

from studio.core.control import Control
from studio.core.model import Servers
from studio.models import builtin
from studio.models.backend import ModelInfo
from studio.models.registry import BACKENDS
from studio.ui.preferences import Preferences
from studio.ui.state.document import Document
from studio.ui.tasks import Failure, Tasks


class Library(QObject):
    changed = Signal()

    def __init__(self, document: Document, preferences: Preferences) -> None:
        super().__init__(document)
        self._document, self._preferences = document, preferences
        self._tasks = Tasks(self, threads=len(BACKENDS))
        self._control = Control()
        self.listed: dict[str, list[ModelInfo]] = {}  # by back end, once it has answered
        self.problems: dict[str, str] = {}

    @property
    def servers(self) -> Servers:
        return self._preferences.servers

    @property
    def default_ollama_address(self) -> str:
        return os.environ.get("OLLAMA_HOST") or "127.0.0.1:11434"

    def connect_to(self, servers: Servers) -> None:
        self._preferences.servers = servers
        self.listed.pop("ollama", None)
        self.problems.clear()
        self.refresh()
        self.changed.emit()

    def info(self, spec: str) -> ModelInfo | None:
        listed = self.listed.get(spec.partition(":")[0], [])
        return next((info for info in listed if info.spec in (spec, f"{spec}:latest")), None)

    def trouble(self, spec: str) -> str:
        """Why a model cannot be used, in a word or two; nothing if it can, or while unknown."""
        backend = spec.partition(":")[0]
        if backend in self.problems:
            return "Not reachable"
        if info := self.info(spec):
            return "" if info.usable else "Not found"
        return "Not installed" if backend in self.listed and backend == "ollama" else ""

    def refresh(self) -> None:
        self._control.stop()
        self._control = Control()
        for name in BACKENDS:
            self._list(name, self.servers, self._control)

    def close(self) -> None:
        self._control.stop()
        self._tasks.close()

    def _list(self, name: str, servers: Servers, control: Control) -> None:
        entries = [model for model in self._document.project.models if model.backend == name]

        def work() -> list[ModelInfo]:
            with closing(BACKENDS[name](servers)) as backend:
                found = {info.spec: info for info in backend.models(control)}
            if name == "builtin":  # it runs any model, so it cannot list them all
                found |= {model.spec: builtin.describe(model.name) for model in entries}
            return list(found.values())

        def done(models: list[ModelInfo]) -> None:
            self.listed[name] = models
            self.problems.pop(name, None)
            self.changed.emit()

        def failed(failure: Failure) -> None:
            self.listed[name], self.problems[name] = [], str(failure)
            self.changed.emit()

        self._tasks.submit(work, done, failed, replaces=name)
