"""Getting models onto a server, and off it."""

from contextlib import closing
from pathlib import Path

from studio.core.control import Control
from studio.core.model import Model
from studio.core.servers import Servers
from studio.engine import hub
from studio.models import ollama_library
from studio.models.ollama import Ollama
from studio.running.progress import Report, bytes_reporter


def pull(model: Model, servers: Servers, control: Control, report: Report) -> None:
    with closing(Ollama(servers.of(model), servers.ollama)) as ollama:
        ollama_library.pull(
            ollama.connection,
            model.name,
            control,
            bytes_reporter(f"downloading {model.name}", report),
        )


def add_file(model: Model, path: Path, servers: Servers, control: Control, report: Report) -> None:
    with closing(Ollama(servers.of(model), servers.ollama)) as ollama:
        ollama_library.add_file(
            ollama.connection,
            model.name,
            path,
            control,
            bytes_reporter(f"adding {path.name}", report),
        )


def remove(model: Model, servers: Servers, control: Control) -> None:
    if model.backend == "builtin":
        hub.remove(model.name)
        return
    with closing(Ollama(servers.of(model), servers.ollama)) as ollama:
        ollama_library.remove(ollama.connection, model.name, control)
