"""The table of back ends, by the word that starts a model's spec."""

import threading
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from studio.backends.base import Backend, Capabilities, ModelInfo
from studio.backends.builtin.backend import Builtin
from studio.backends.builtin.catalogue import describe
from studio.backends.imported.backend import Imported
from studio.backends.llama.backend import Llama
from studio.backends.llama.discovery import name_of_file
from studio.backends.llama.files import OLLAMA_PREFIX, is_in_ollama
from studio.backends.ollama.backend import Ollama
from studio.backends.openai.backend import OpenAiCompatible
from studio.backends.servers import Server, ServerNotAllowed, ServerPreset, Servers
from studio.core.errors import InputError
from studio.core.formatting import listing
from studio.core.setup.model import Model

BACKENDS: dict[str, type[Backend]] = {
    "ollama": Ollama,
    "llama": Llama,
    "builtin": Builtin,
    "openai": OpenAiCompatible,
    "imported": Imported,
}


def backend_class(of: Model | Server) -> type[Backend]:
    """An unknown back end gets the base class's defaults. Using it says what is wrong."""
    return BACKENDS.get(of.backend, Backend)


def capabilities_of(of: Model | Server) -> Capabilities:
    known = BACKENDS.get(of.backend)
    return known.capabilities if known else Capabilities(engine=of.backend)


def backend_on(server: Server, servers: Servers, key: str = "") -> Backend:
    lacks_address = capabilities_of(server).needs_address and not server.address
    if server.backend not in BACKENDS or lacks_address:
        raise InputError(f"A model that starts with “{server.backend}:” names no place to run.")
    return BACKENDS[server.backend].connect(server, servers, key)


def backend_for(model: Model, servers: Servers) -> Backend:
    """Raises `ServerNotAllowed` if the model is on a server that the user has not added."""
    return backend_on(server_for(model, servers), servers)


class OpenBackends:
    """Keeps back ends open between one-off requests, so that a model is loaded only once."""

    def __init__(self, servers: Servers) -> None:
        self.servers = servers
        self._open: dict[Server, Backend] = {}
        self.in_use = threading.Lock()  # held by a job that shares these with other threads

    def of(self, model: Model) -> Backend:
        if (server := server_for(model, self.servers)) not in self._open:
            self._open[server] = backend_on(server, self.servers)
        return self._open[server]

    def close(self) -> None:
        while self._open:
            self._open.popitem()[1].close()

    def close_if_idle(self) -> None:
        if self.in_use.acquire(blocking=False):
            try:
                self.close()
            finally:
                self.in_use.release()


def checked_spec(spec: str) -> str:
    """Return the spec with its address in the usual spelling, or raise `InputError`."""
    model = Model(spec)
    name, address = backend_class(model).split_spec(model)
    if model.backend not in BACKENDS or not name.strip():
        starts = (f"“{word}:”" for word, each in BACKENDS.items() if each.capabilities.generates)
        raise InputError(
            f"“{spec}” does not name a model. Start with {listing(starts, 'or')}, as in "
            "ollama:smollm2:360m."
        )
    if (rules := capabilities_of(model).addresses) and not (address or rules.default_variable):
        raise InputError(
            f"“{spec}” lacks its server, as in {model.backend}:NAME@http://{rules.example}."
        )
    return server_named_by(model).spec(name)


def checked_address(server: Server, typed: str) -> str:
    """Return an address for this kind of server in its usual spelling, or raise `InputError`."""
    if (rules := capabilities_of(server).addresses) is None:
        raise InputError(f"A model that starts with “{server.backend}:” takes no address.")
    return rules.checked(typed)


def server_named_by(model: Model) -> Server:
    """The server in the model's spec, without the user's settings for it."""
    server, (_, address) = Server(model.backend), backend_class(model).split_spec(model)
    return replace(server, address=address and checked_address(server, address))


def server_for(model: Model, servers: Servers) -> Server:
    """Return the model's server with the user's settings, or raise `ServerNotAllowed`."""
    named = server_named_by(model)
    if not named.address:
        is_default = capabilities_of(model).has_default_server
        return replace(named, parallel=servers.default_parallel if is_default else 1)
    if known := next((each for each in servers.added if each.id == named.id), None):
        return known
    raise ServerNotAllowed(named)


def servers_at(address: str) -> list[Server]:
    """A server at this address for each back end that talks to servers."""
    rules = {word: each.capabilities.addresses for word, each in BACKENDS.items()}
    return [Server(word, each.checked(address)) for word, each in rules.items() if each]


def standard_servers() -> list[Server]:
    """The places where models run that the user does not have to add."""
    return [Server(word) for word, each in BACKENDS.items() if not each.capabilities.needs_address]


def server_presets() -> list[ServerPreset]:
    presets = (preset for each in BACKENDS.values() for preset in each.presets)
    return sorted(presets, key=lambda p: (p.catch_all, not p.server.address, p.server.name))


def is_here(server: Server, servers: Servers) -> bool:
    return backend_class(server).runs_here(server, servers)


def lane_of(server: Server, servers: Servers) -> str:
    """Servers in one lane take turns. Those on this computer's processor share the empty lane."""
    if server.address:
        return "" if server.takes_turns and not server.shares_work else server.id
    return "" if is_here(server, servers) else server.id


def imported_model(name: str) -> Model:
    """The entry for a model whose answers came in with the cases."""
    return Model(f"imported:{name}")


def spec_of_file(path: Path) -> str:
    """The spec that runs a GGUF file where it is. Raises `StudioError` if it cannot be used."""
    return f"llama:{name_of_file(path)}"


def owner_of_file(model: Model) -> Model | None:
    """If this entry runs a file from a server's own folder, the same model on that server."""
    borrowed = model.backend == "llama" and is_in_ollama(model.name)
    return Model(f"ollama:{model.name.removeprefix(OLLAMA_PREFIX)}") if borrowed else None


def without_duplicates(models: Sequence[ModelInfo]) -> list[ModelInfo]:
    """Leave out a server's files where that server lists the same models itself."""
    served = {info.spec for info in models if not info.leaves_computer}
    owners = (owner_of_file(Model(info.spec)) for info in models)
    return [
        info
        for info, owner in zip(models, owners, strict=True)
        if not (owner and owner.spec in served)
    ]


def hub_model_info(repo: str) -> ModelInfo:
    """Describe a model in the hub's cache, such as one that is used for scoring."""
    return describe(repo)
