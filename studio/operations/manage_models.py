"""Testing a server, and listing, downloading, adding and deleting models."""

from collections.abc import Iterable
from contextlib import closing, suppress
from pathlib import Path

from studio.backends.base import ModelInfo
from studio.backends.registry import backend_for, backend_on, standard_servers, without_duplicates
from studio.backends.servers import Server, Servers
from studio.core.control import JobControl
from studio.core.errors import StudioError
from studio.core.runs.thinking import ThinkingSwitch
from studio.core.setup.model import Model
from studio.engine import hub
from studio.running.progress import ProgressCallback, bytes_reporter


def check_server(server: Server, servers: Servers, key: str, control: JobControl) -> list[str]:
    """Return the names of the server's models. `key` is one that has not been saved yet."""
    with closing(backend_on(server, servers, key)) as backend:
        return [Model(info.spec).name for info in backend.check_connection(control)]


def list_models(
    servers: Servers, control: JobControl
) -> tuple[list[ModelInfo], dict[Server, StudioError]]:
    """Return every model once, and the error of each server that could not list its own."""
    found, problems = [], {}
    for server in (*standard_servers(), *servers.added):
        try:
            with closing(backend_on(server, servers)) as backend:
                found += backend.models(control)
        except StudioError as error:
            problems[server] = error
    return without_duplicates(found), problems


def thinking_switch(model: Model, servers: Servers, control: JobControl) -> ThinkingSwitch:
    """It is unknown for a model that is not there yet, or whose server does not answer."""
    with suppress(StudioError), closing(backend_for(model, servers)) as backend:
        return backend.thinking_switch(model.name, control)
    return "unknown"


def download_all(
    downloads: Iterable[hub.Download], control: JobControl, report: ProgressCallback
) -> None:
    for download in downloads:
        _download(download, control, report)


def _download(download: hub.Download, control: JobControl, report: ProgressCallback) -> None:
    on_bytes = bytes_reporter(f"downloading {download.name}", report)
    on_bytes(0, download.size)
    hub.download(download, control, lambda done: on_bytes(done, download.size))


def pull(model: Model, servers: Servers, control: JobControl, report: ProgressCallback) -> None:
    with closing(backend_for(model, servers)) as backend:
        backend.pull(model.name, control, bytes_reporter(f"downloading {model.name}", report))


def add_file(
    model: Model, path: Path, servers: Servers, control: JobControl, report: ProgressCallback
) -> bool:
    """Returns whether the model got a chat template on its server."""
    on_bytes = bytes_reporter(f"adding {path.name}", report)
    with closing(backend_for(model, servers)) as backend:
        return backend.add_file(model.name, path, control, on_bytes)


def remove(model: Model, servers: Servers, control: JobControl) -> None:
    with closing(backend_for(model, servers)) as backend:
        backend.remove(model.name, control)
