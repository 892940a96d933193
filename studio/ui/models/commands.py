"""Downloading, adding and removing models."""

import re
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import platformdirs
from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from studio.backends.base import ModelInfo
from studio.backends.registry import backend_class, capabilities_of
from studio.backends.servers import Server
from studio.core.control import JobControl
from studio.core.errors import InputError
from studio.core.formatting import file_size, when
from studio.core.setup.model import Model
from studio.core.setup.model_names import plain_name, short_name
from studio.engine import hub
from studio.operations import manage_models
from studio.operations.model_entries import with_file_moved
from studio.running.progress import ProgressCallback
from studio.ui.preferences import Preferences
from studio.ui.state.document import Document
from studio.ui.state.library import server_of
from studio.ui.state.preflight import Preflight
from studio.ui.tasks import Failure
from studio.ui.widgets.dialogs import ask_text, choose_path, confirm


def choose_model_file(parent: QWidget, on_path: Callable[[Path], object]) -> None:
    kinds = "Model files (*.gguf)"
    downloads = platformdirs.user_downloads_path()
    start = downloads if downloads.is_dir() else Path.home()
    choose_path(parent, "Choose a model file", start, on_path, kinds=kinds)


class ModelCommands(QObject):
    """What the buttons of the Models page do: each asks the user, then starts a job."""

    model_added = Signal(str)  # carries the spec, so that the page can tick the model

    def __init__(
        self, window: QWidget, document: Document, preflight: Preflight, preferences: Preferences
    ) -> None:
        super().__init__(document)
        self.document, self.library, self.job = document, preflight.library, preflight.job
        self._window, self._preflight, self._preferences = window, preflight, preferences

    def use(self, spec: str) -> None:
        self._preferences.add_known_models([spec])
        self.model_added.emit(spec)

    def unfinished(self, server: Server) -> str:
        """Return the spec of the server's latest interrupted download, if there is one."""
        specs = filter(self.library.lacks, self._preferences.unfinished_downloads)
        return next((spec for spec in specs if server_of(spec).id == server.id), "")

    def forget_download(self, spec: str) -> None:
        self._preferences.mark_download(spec, unfinished=False)
        self.library.refresh()

    def download(self, spec: str) -> None:
        model = Model(spec)
        if capabilities_of(model).loads_files:
            self._preferences.add_known_models([spec])
            self._preflight.download(model.name, partial(self._tick_new_model, model))
            return

        def done(_: None) -> None:
            self.forget_download(spec)
            self._tick_new_model(model)

        def failed(failure: Failure) -> None:
            if isinstance(failure, InputError):
                self.forget_download(spec)
            self.document.messages.show_failure(failure)

        self._preferences.mark_download(spec, unfinished=True)
        pull = partial(manage_models.pull, model, self.library.servers)
        self.job.start(f"Asking for {model.name}", pull, done, failed)

    def download_gguf(self, server: Server, typed: str) -> None:
        """Takes the address of a file on the hub, or of a page that has several."""
        if name := hub.gguf_named(typed):
            self.download(server.spec(name))
            return
        repo = hub.repo_named(typed)
        self.job.start(
            f"Asking for the files of {short_name(repo)}",
            lambda control, _: hub.usual_gguf(repo, control),
            lambda name: self.download(server.spec(name)),
        )

    def use_files(self, paths: Sequence[Path]) -> None:
        """Tick GGUF files, which stay where they are."""

        def done(specs: list[str]) -> None:
            for spec in specs:
                self._tick_new_model(Model(spec))

        self.library.add_files(paths, done, self.document.messages.show_failure)

    def find_moved_file(self, spec: str) -> None:
        choose_model_file(self._window, partial(self._use_file_for, spec, "find a model's file"))

    def switch_engine(self, spec: str) -> None:
        self._use_file_for(spec, "run a model on llama.cpp", Path(Model(spec).name).expanduser())

    def _use_file_for(self, spec: str, edit: str, path: Path) -> None:
        def done(specs: list[str]) -> None:
            project = with_file_moved(self.document.project, spec, specs[0])
            self.document.edit(edit, project)

        self.library.add_files([path], done, self.document.messages.show_failure)

    def add_file(self, server: Server) -> None:
        def add(path: Path, name: str) -> None:
            model = Model(server.spec(name))
            work = partial(manage_models.add_file, model, path, self.library.servers)
            self.job.start(f"Adding {path.name}", work, partial(done, path, model))

        def done(path: Path, model: Model, has_template: bool) -> None:
            if has_template:
                self._tick_new_model(model)
            else:
                self._warn_of_no_template(path, model)

        def ask_name(path: Path) -> None:
            name = "-".join(re.findall(r"[a-z0-9.]+", path.stem.lower())).strip(".")[:60]
            about = f"{backend_class(server).title} keeps a copy of the file under this name."
            ask_text(
                self._window,
                "Name for the model",
                about,
                partial(add, path),
                text=name,
                accept="Add",
                objection=backend_class(server).name_objection,
            )

        choose_model_file(self._window, ask_name)

    def remove(self, info: ModelInfo) -> None:
        model = Model(info.spec)
        name, servers = short_name(model.name), self.library.servers

        @self.library.with_memory_freed  # Windows does not delete a file that is open
        def work(control: JobControl, report: ProgressCallback) -> None:
            manage_models.remove(model, servers, control)

        def done(_: None) -> None:
            self.library.refresh()
            self.document.messages.show(f"Deleted {name}.", "info")

        def start() -> None:
            self.job.start(f"Deleting {name}", work, done)

        text = (
            when(info.size, f"That frees up to {file_size(info.size or 0)}. ")
            + "Other programs that use the model lose it too, and Undo does not bring it back. "
            "Its answers stay in your projects."
        )
        confirm(self._window, f"Delete {name} from the disk?", text, "Delete", start, risky=True)

    def _warn_of_no_template(self, path: Path, model: Model) -> None:
        self.library.refresh()
        program = backend_class(model).title
        confirm(
            self._window,
            f"{model.name} may answer poorly in {program}",
            f"{program} gave it no chat template, which tells a model where your message ends and "
            "its answer begins. Its scores would be unfairly low.\n\nThis app can run the file "
            "itself, with the template that most files have inside them.",
            "Run it in this app",
            partial(self.use_files, [path]),
            reject="Close",
            extra=(f"Use {program} anyway", partial(self._tick_new_model, model)),
        )

    def _tick_new_model(self, model: Model) -> None:
        listed = backend_class(model).listed_name(model.name)
        known = any(each.spec == model.spec for each in self.document.project.models)
        self.use(model.spec if known else Server(model.backend, model.address).spec(listed))
        self.document.messages.show(f"{plain_name(model.name)} is ready, and ticked.", "good")
