"""Keeping the servers busy. Each is a lane, in which the models take turns so that each loads once.

Those that share this computer's processor share a lane too.
"""

from collections import defaultdict
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, suppress
from functools import partial
from itertools import groupby

from studio.core.errors import StudioError
from studio.core.servers import Server, Servers, is_this_computer
from studio.models.backend import Backend
from studio.models.ollama_package import server_url
from studio.models.registry import backend_on
from studio.running.asker import Asker, Shared
from studio.running.work import Work

Turn = tuple[Server, Work]


def lanes(
    works: Sequence[Work], servers: Servers, shared: Shared, *, helped: bool
) -> list[Callable[[], None]]:
    """To be called side by side."""
    specs = list(dict.fromkeys(work.model.spec for work in works))
    # Another context size has Ollama load the model again.
    works = sorted(
        works, key=lambda work: (specs.index(work.model.spec), work.model.settings.context)
    )
    turns = [(servers.of(work.model), work) for work in works]
    for helper in (each for each in servers.added if each.helps and helped):
        own = (
            work
            for work in works
            if work.model.backend == helper.backend and work.method != "likelihood"
        )
        turns += [(helper, work) for work in own if servers.of(work.model) != helper]
    by_lane: dict[str, list[Turn]] = defaultdict(list)
    for server, work in turns:
        shares = server.takes_turns if server.address else _is_here(server, servers)
        by_lane["" if shares else server.id].append((server, work))
    return [partial(_drive, each, servers, shared) for each in by_lane.values()]


def _is_here(server: Server, servers: Servers) -> bool:
    if server.backend == "ollama" and not server.address:
        return is_this_computer(str(server_url(servers.ollama)))
    return not server.address or is_this_computer(server.address)


def _drive(turns: list[Turn], servers: Servers, shared: Shared) -> None:
    for (server, _), its in groupby(turns, lambda turn: (turn[0], turn[1].model.spec)):
        with ExitStack() as stack:
            backends = [
                stack.enter_context(closing(backend_on(server, servers)))
                for _ in range(server.parallel)
            ]
            for _, work in its:
                helping = servers.of(work.model) != server
                if work.peek() and (not helping or _has(backends[0], work, shared)):
                    askers = [
                        Asker(each, work, shared, here=_is_here(server, servers), helping=helping)
                        for each in backends
                    ]
                    # For Ollama's likelihoods, each would load the model's file for itself.
                    alone = work.method == "likelihood" and server.backend == "ollama"
                    _ask(askers[: 1 if alone else None], shared)


def _has(backend: Backend, work: Work, shared: Shared) -> bool:
    with suppress(StudioError):
        return backend.identity(work.model.name, shared.control) == work.identity
    return False


def _ask(askers: list[Asker], shared: Shared) -> None:
    askers[0].warm_up()
    with ThreadPoolExecutor(len(askers), thread_name_prefix="studio-ask") as pool:
        for each in [pool.submit(shared.guarded, asker.work_through) for asker in askers]:
            each.result()
