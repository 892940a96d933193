"""Hub models and local folders, run by transformers in the child process."""

from collections.abc import Callable, Sequence
from dataclasses import asdict
from pathlib import Path

from studio.core.answer import Answer, Timing
from studio.core.control import Control
from studio.core.errors import StudioError
from studio.core.ids import digest
from studio.core.project import Method
from studio.engine import hub
from studio.engine.process import Engine
from studio.models.backend import ModelInfo, OnAnswer, Request, finished_answer, too_long
from studio.models.weighing import weigh_in_engine

# With the approximate download. The exact size is asked for before one starts.
SUGGESTED = {
    "HuggingFaceTB/SmolLM2-135M-Instruct": (272_000_000, "Tiny and quick, to try things out"),
    "HuggingFaceTB/SmolLM2-360M-Instruct": (727_000_000, "Small, runs on any laptop"),
    "HuggingFaceTB/SmolLM2-1.7B-Instruct": (3_430_000_000, "Abler, wants 8 GB of free memory"),
}


def model_folder(name: str) -> Path:
    """The local folder called `name`, or else the hub model's."""
    folder = Path(name).expanduser()
    if folder.is_dir():
        if not (folder / "config.json").is_file() or not hub.has_weights(folder):
            raise StudioError(
                f"The folder {name} holds no model: it needs a config.json and the weights "
                "(model.safetensors)."
            )
        return folder.resolve()
    if folder.is_absolute() or name.startswith("."):
        raise StudioError(f"The model folder {name} does not exist.")
    downloaded = hub.downloaded_folder(name)
    if downloaded is None:
        raise hub.NotDownloaded(name)
    return downloaded


def describe(name: str) -> ModelInfo:
    size, description = SUGGESTED.get(name, (None, ""))
    try:
        files = [file for file in model_folder(name).iterdir() if file.is_file()]
    except hub.NotDownloaded:
        return ModelInfo(
            f"builtin:{name}", size, description, downloadable=True, parameters=size and size / 2
        )
    except StudioError as error:
        return ModelInfo(f"builtin:{name}", None, str(error), usable=False)
    size = sum(file.stat().st_size for file in files)
    return ModelInfo(f"builtin:{name}", size, description, parameters=size / 2)  # at 16 bits each


class Builtin:
    def __init__(self) -> None:
        self._engine = Engine()

    def models(self, control: Control) -> list[ModelInfo]:
        return [describe(name) for name in SUGGESTED]

    def identity(self, name: str, control: Control) -> str:
        folder = model_folder(name)
        if folder == hub.downloaded_folder(name):
            return f"{name}@{folder.name}"  # the cache names it after the revision
        # Hashing gigabytes before each run would be slow; a replaced file has a new time.
        stats = {file.name: file.stat() for file in folder.iterdir() if file.is_file()}
        return digest({file: (stat.st_size, stat.st_mtime_ns) for file, stat in stats.items()})

    def size(self, name: str, control: Control) -> int | None:
        return describe(name).size

    def answer(self, request: Request, control: Control, on_text: Callable[[str], None]) -> Answer:
        arguments = {
            "folder": str(model_folder(request.model)),
            "messages": [asdict(message) for message in request.messages],
            "settings": asdict(request.settings),
        }
        job, more = (
            ("form", {"form": request.form}) if request.form else ("chat", {"seed": request.seed})
        )
        reply = self._engine.call(job, {**arguments, **more}, control, on_text)
        if reply.get("too_long"):
            return too_long(request.settings.context, reply["trained_context"])
        timing = Timing(load_seconds=reply["load_seconds"], **reply["timing"])
        return finished_answer(reply["text"], "", reply["cut_off"], timing, request.settings)

    def require_method(self, name: str, method: Method, control: Control) -> None:
        pass

    def weigh(
        self, method: Method, requests: Sequence[Request], control: Control, on_answer: OnAnswer
    ) -> None:
        weigh_in_engine(self._engine, model_folder(requests[0].model), requests, control, on_answer)

    def close(self) -> None:
        self._engine.close()
