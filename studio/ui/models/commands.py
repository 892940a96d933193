"""Downloading, adding and removing models."""

import re
from collections.abc import Callable
from functools import partial
from pathlib import Path

from studio.core.errors import InputError
from studio.core.model import Model, short_name
from studio.core.servers import Server
from studio.core.wording import file_size, when
from studio.models.backend import ModelInfo
from studio.models.ollama_library import name_objection
from studio.running import provisioning
from studio.ui.state.workbench import Workbench
from studio.ui.tasks import Failure
from studio.ui.widgets.dialogs import ask_text, choose_path, confirm

GGUF_FILES = "GGUF model files (*.gguf)"


class ModelCommands:
    """`use` ticks a model in the project."""

    def __init__(self, bench: Workbench, use: Callable[[str], object]) -> None:
        self.bench, self.use = bench, use
        self.unfinished: dict[str, str] = {}  # by server: the spec of a download that broke off

    def download(self, spec: str) -> None:
        bench, model = self.bench, Model(spec)
        if model.backend == "builtin":
            bench.download(model.name)
            return
        servers, server_id = bench.library.servers, Server(model.backend, model.address).id
        self.unfinished.pop(server_id, None)

        def failed(failure: Failure) -> None:
            if not isinstance(failure, InputError):
                self.unfinished[server_id] = spec
            bench.report(failure)

        bench.job.start(
            f"Asking for {model.name}",
            partial(provisioning.pull, model, servers),
            lambda _: self._arrived(model),
            failed,
        )

    def add_file(self, server: Server) -> None:
        bench = self.bench

        def add(path: Path, name: str) -> None:
            model = Model(server.spec(name))
            work = partial(provisioning.add_file, model, path, bench.library.servers)
            bench.job.start(
                f"Adding {path.name}", work, lambda _: self._arrived(model), bench.report
            )

        def ask_name(path: Path) -> None:
            name = "-".join(re.findall(r"[a-z0-9.]+", path.stem.lower())).strip(".")[:60]
            about = "Ollama keeps a copy of the file under this name."
            ask_text(
                bench.window,
                "Name for the model",
                about,
                partial(add, path),
                text=name,
                accept="Add",
                objection=name_objection,
            )

        choose_path(bench.window, "A model's GGUF file", Path.home(), ask_name, kinds=GGUF_FILES)

    def remove(self, info: ModelInfo) -> None:
        bench, model = self.bench, Model(info.spec)
        name, servers = short_name(model.name), bench.library.servers

        def done(_: None) -> None:
            bench.library.refresh()
            bench.said.emit(f"Deleted {name}.", "info")

        def start() -> None:
            bench.job.start(
                f"Deleting {name}",
                lambda control, _: provisioning.remove(model, servers, control),
                done,
                bench.report,
            )

        text = (
            when(info.size, f"That frees up to {file_size(info.size or 0)}. ")
            + "Other programs that use the model lose it too, and Undo does not bring it back. "
            "Its answers stay in your projects."
        )
        confirm(bench.window, f"Delete {name} from the disk?", text, "Delete", start, risky=True)

    def _arrived(self, model: Model) -> None:
        tagged = model.name if ":" in model.name else f"{model.name}:latest"
        known = any(each.spec == model.spec for each in self.bench.document.project.models)
        self.use(model.spec if known else Server(model.backend, model.address).spec(tagged))
        self.bench.said.emit(f"{model.name} is ready, and ticked.", "good")
