"""The table of back ends, by the word that starts a model's spec."""

from collections.abc import Callable

from studio.core.errors import InputError
from studio.core.model import IMPORTED, Model, Servers
from studio.core.wording import listing
from studio.models.backend import Backend
from studio.models.builtin import Builtin
from studio.models.imported import Imported
from studio.models.ollama import Ollama

BACKENDS: dict[str, Callable[[Servers], Backend]] = {
    "ollama": lambda servers: Ollama(servers.ollama),
    "builtin": lambda servers: Builtin(),
    IMPORTED: lambda servers: Imported(),
}


class OpenBackends:
    """Kept between one-off questions, so that a built-in model is loaded only for the first."""

    def __init__(self, servers: Servers) -> None:
        self.servers = servers
        self._open: dict[str, Backend] = {}

    def of(self, model: Model) -> Backend:
        if model.backend not in self._open:
            self._open[model.backend] = BACKENDS[model.backend](self.servers)
        return self._open[model.backend]

    def close(self) -> None:
        while self._open:
            self._open.popitem()[1].close()


def checked_spec(spec: str) -> str:
    backend, _, name = spec.partition(":")
    if backend not in BACKENDS or not name.strip():
        starts = listing((f"“{known}:”" for known in BACKENDS if known != IMPORTED), "or")
        raise InputError(
            f"“{spec}” does not name a model. Start with {starts}, as in ollama:smollm2:360m."
        )
    return spec
