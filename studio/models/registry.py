"""The table of back ends, by the word that starts a model's spec."""

from collections.abc import Callable

from studio.core.errors import InputError
from studio.core.model import Servers
from studio.core.wording import listing
from studio.models.backend import Backend
from studio.models.builtin import Builtin
from studio.models.ollama import Ollama

BACKENDS: dict[str, Callable[[Servers], Backend]] = {
    "ollama": lambda servers: Ollama(servers.ollama),
    "builtin": lambda servers: Builtin(),
}


def checked_spec(spec: str) -> str:
    backend, _, name = spec.partition(":")
    if backend not in BACKENDS or not name.strip():
        starts = listing((f"“{known}:”" for known in BACKENDS), "or")
        raise InputError(
            f"“{spec}” does not name a model. Start with {starts}, as in ollama:smollm2:360m."
        )
    return spec
