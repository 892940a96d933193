"""Sharing out requests among servers.

Each server is a lane, in which the models take turns so that each is loaded once. Servers that
share this computer's processor share one lane.
"""

from collections import defaultdict
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, suppress
from functools import partial
from itertools import groupby

from studio.backends.base import Backend
from studio.backends.registry import backend_on, capabilities_of, is_here, lane_of, server_for
from studio.backends.servers import Servers
from studio.core.errors import StudioError
from studio.running.request_queue import RequestQueue
from studio.running.worker import LaneAssignment, RequestWorker, WorkerChannels


def lanes(
    queues: Sequence[RequestQueue], servers: Servers, channels: WorkerChannels, *, use_helpers: bool
) -> list[Callable[[], None]]:
    """Return a function for each lane, to be called on a thread of its own."""
    specs = list(dict.fromkeys(each.model.spec for each in queues))
    by_lane: dict[str, list[LaneAssignment]] = defaultdict(list)
    # A change of context size makes a server load the model again.
    for queue in sorted(
        queues, key=lambda q: (specs.index(q.model.spec), q.model.settings.context)
    ):
        own = server_for(queue.model, servers)
        shareable = use_helpers and queue.method != "likelihood"
        helpers = servers.helpers_of(own) if shareable else []
        for server in (own, *helpers):
            by_lane[lane_of(server, servers)].append(
                LaneAssignment(
                    server, queue, is_here(server, servers), server != own, bool(helpers)
                )
            )
    own_first = (sorted(lane, key=lambda each: each.is_helper) for lane in by_lane.values())
    return [partial(_run_lane, lane, servers, channels) for lane in own_first]


def _run_lane(lane: list[LaneAssignment], servers: Servers, channels: WorkerChannels) -> None:
    for (server, _), assignments in groupby(lane, lambda a: (a.server, a.requests.model.spec)):
        with ExitStack() as stack:
            backends = [
                stack.enter_context(closing(backend_on(server, servers)))
                for _ in range(server.parallel)
            ]
            for each in assignments:
                queue, first = each.requests, backends[0]
                if queue.peek() and (not each.is_helper or _has_model(first, queue, channels)):
                    # Several workers would each load the model's file for themselves.
                    alone = queue.method in first.capabilities.batched_methods
                    used = [first] if alone else backends
                    _run_workers([RequestWorker(b, each, channels) for b in used], channels)
                    if _must_make_room(each, lane):
                        with suppress(StudioError):  # the next model may fit all the same
                            first.unload(queue.model.name, channels.control)


def _must_make_room(done: LaneAssignment, lane: list[LaneAssignment]) -> bool:
    """Whether a server here is done with its model, and our own child loads one later."""
    later = lane[lane.index(done) + 1 :]
    if not (done.is_local and any(map(_runs_in_child, later))) or _runs_in_child(done):
        return False
    return later[0].requests.model.spec != done.requests.model.spec or _runs_in_child(later[0])


def _runs_in_child(assignment: LaneAssignment) -> bool:
    return capabilities_of(assignment.server).runs_in_child(assignment.requests.method)


def _has_model(backend: Backend, queue: RequestQueue, channels: WorkerChannels) -> bool:
    with suppress(StudioError):
        return backend.identity(queue.model.name, channels.control) == queue.identity
    return False


def _run_workers(workers: list[RequestWorker], channels: WorkerChannels) -> None:
    workers[0].warm_up()
    with ThreadPoolExecutor(len(workers), thread_name_prefix="studio-ask") as pool:
        for each in [pool.submit(channels.guarded, worker.run) for worker in workers]:
            each.result()
    workers[0].measure_memory()
