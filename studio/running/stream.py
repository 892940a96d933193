"""Getting answers to any requests: reuse those that are stored, send the rest, save each."""

import queue
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import closing, suppress
from functools import partial
from itertools import islice
from time import monotonic
from typing import Generic, NamedTuple, TypeVar

from studio.backends.base import Computation
from studio.backends.registry import backend_for, capabilities_of
from studio.backends.servers import Servers
from studio.core.errors import StudioError
from studio.core.formatting import some_of, when
from studio.core.ids import digest
from studio.core.runs.answer import Answer, Status
from studio.core.runs.request import Request, RequestKey
from studio.core.runs.run import MemoryByModel, MemoryUse, with_versions
from studio.core.setup.answer_format import Method
from studio.core.setup.model import Model
from studio.core.setup.model_names import short_labels
from studio.running.lanes import lanes
from studio.running.progress import Progress, ProgressCallback, TimeLeftEstimator
from studio.running.request_queue import PendingRequest, RequestQueue
from studio.running.worker import LOADING, SECONDS_BETWEEN_COMMITS, Arrival, WorkerChannels
from studio.store.project_file import ProjectFile

SECONDS_BETWEEN_REPORTS = 0.05
LOOKED_UP_AT_A_TIME = 200
REUSED_AT_A_TIME = 5000

Tag = TypeVar("Tag", bound=Hashable)
# Given a model's position, yields its requests, each with a tag for every repeat that is wanted.
# It is called several times, so that the requests need not all be in memory.
RequestSource = Callable[[int], Iterable[tuple[Request, Mapping[int, Tag]]]]


class TaggedAnswer(NamedTuple, Generic[Tag]):
    """An answer, with the tag that the caller gave to its request."""

    tag: Tag
    answer_id: int
    answer: Answer
    reused: bool


class AnswerStream(Generic[Tag]):
    """Gets answers from some models for any caller. It looks the models up when it is made."""

    def __init__(
        self, file: ProjectFile, models: Sequence[Model], servers: Servers, channels: WorkerChannels
    ) -> None:
        self._file, self._models, self._servers, self._channels = file, models, servers, channels
        self._labels = short_labels(models)
        self._time_left = TimeLeftEstimator()
        self._answered: set[Tag] = set()
        self._left = [0] * len(models)
        self._missing: dict[int, StudioError] = {}
        # The methods by which each model has been asked, and whether with any pictures.
        self._methods: dict[tuple[int, Method], bool] = {}
        self._measured: dict[str, MemoryUse] = {}
        self._versions: dict[int, dict[Computation, str]] = {}
        self.identities = [""] * len(models)
        self.sizes: list[int | None] = [None] * len(models)
        for at, model in enumerate(models):
            try:
                with closing(backend_for(model, servers)) as backend:
                    self.identities[at] = backend.identity(model.name, channels.control)
                    self._versions[at] = backend.computation_versions(model.name, channels.control)
                    self.sizes[at] = backend.size(model.name, channels.control)
            except StudioError as error:
                self._missing[at] = error

    def version(self, at: int, computations: Iterable[Computation]) -> str:
        """The model's identity, with its back end's versions of these computations."""
        if not (versions := self._versions.get(at)):
            return self.identities[at]
        return with_versions(self.identities[at], (versions.get(each, "") for each in computations))

    def collect(
        self,
        source: RequestSource[Tag],
        receive: Callable[[list[TaggedAnswer[Tag]]], object],
        report: ProgressCallback,
    ) -> None:
        """Give every tag one answer, which may be a failed one. Tags must all differ.

        `receive` is called on this thread, inside the transaction that saves the answers. If the
        work is stopped, every answer that had arrived is saved before `Cancelled` is raised.
        """
        self._source, self._receive = source, receive
        for at, error in self._missing.items():
            failure = Answer(Status.ERROR, problem=str(error))
            self._save([(each, failure) for group in self._unanswered(at) for each in group])
        # The first pass sends equal requests once, and lets other servers help. The second is for
        # the duplicates of requests that failed, and for what a helping server left.
        for first_pass in (True, False):
            sent: set[RequestKey] | None = set() if first_pass else None
            queues = [
                RequestQueue(
                    model,
                    label,
                    identity,
                    method,
                    self._unanswered(at, method, sent),
                    partial(self._save_memory_use, self._memory_key(at, method, pictures)),
                )
                for at, (model, label, identity) in enumerate(
                    zip(self._models, self._labels, self.identities, strict=True)
                )
                for method, pictures in self._reuse(at).items()
            ]
            if queues:
                self._run_lanes(queues, report, use_helpers=first_pass)
            if not any(self._left):
                return

    def memory_uses(self) -> MemoryByModel:
        """What the models took to answer, now or when their reused answers were made."""
        found: MemoryByModel = {}
        for (at, method), pictures in sorted(self._methods.items()):
            # A job with pictures may have made the answers to texts too.
            keys = (self._memory_key(at, method, each) for each in (pictures, True))
            if use := next(filter(None, map(self._file.memory_uses.get, keys)), None):
                found[at, method] = use
        return found

    def _memory_key(self, at: int, method: Method, pictures: bool) -> str:
        """This names no more than an answer's key does, so a reused answer always finds it."""
        model = self._models[at]
        context = model.settings.context if method == "ask" else None
        version = self.identities[at] + when(pictures, " with pictures")
        return digest(capabilities_of(model).engine, version, method, context)

    def _save_memory_use(self, key: str, use: MemoryUse) -> None:
        """A model may be loaded several times in one job, and the most that it took counts."""
        if key not in self._measured or use.total > self._measured[key].total:
            self._measured[key] = use
            self._file.memory_uses.put(key, use)

    def _unanswered(
        self, at: int, method: Method | None = None, sent: set[RequestKey] | None = None
    ) -> Iterator[list[PendingRequest]]:
        """Yield each request's open repeats. Keys in `sent` are left out, and the rest added."""
        can = capabilities_of(self._models[at])
        for request, tags in self._source(at):
            features, asked = request.features, (at, request.method)
            self._methods[asked] = self._methods.get(asked) or "pictures" in features
            wanted = {repeat: tag for repeat, tag in tags.items() if tag not in self._answered}
            if not wanted or method not in (None, request.method):
                continue
            is_chat = request.method == "ask" and not request.completion
            version = self.version(at, ["chat", *features] if is_chat else [request.method])
            key = request.key(can.engine, version, can.ignored_settings)
            group = [
                PendingRequest(at, tag, request, RequestKey(key.digest, n))
                for n, tag in wanted.items()
            ]
            if sent is not None:
                group = [each for each in group if each.key not in sent]
                sent.update(each.key for each in group)
            if group:
                yield group

    def _reuse(self, at: int) -> dict[Method, bool]:
        """Hand over a model's stored answers. Return the methods of the requests left, and for
        each whether any of them has pictures."""
        methods: dict[Method, bool] = {}
        self._left[at] = 0

        def found() -> Iterator[TaggedAnswer[Tag]]:
            for group, stored in self._with_stored_answers(self._unanswered(at)):
                for _, tag, request, key in group:
                    if key.repeat in stored:
                        yield TaggedAnswer(tag, *stored[key.repeat], reused=True)
                    else:
                        self._left[at] += 1
                        pictures = "pictures" in request.features
                        methods[request.method] = methods.get(request.method) or pictures

        reusable = found()
        while batch := list(islice(reusable, REUSED_AT_A_TIME)):
            with self._file.transaction():
                self._receive(batch)
            self._answered.update(each.tag for each in batch)
        return methods

    def _with_stored_answers(
        self, groups: Iterator[list[PendingRequest]]
    ) -> Iterator[tuple[list[PendingRequest], dict[int, tuple[int, Answer]]]]:
        while some := list(islice(groups, LOOKED_UP_AT_A_TIME)):
            self._channels.control.checkpoint()
            with self._file.transaction():
                stored = [self._file.answers.reusable(group[0].key.digest) for group in some]
            yield from zip(some, stored, strict=True)

    def _run_lanes(
        self, queues: list[RequestQueue], report: ProgressCallback, *, use_helpers: bool
    ) -> None:
        channels = self._channels
        drivers = lanes(queues, self._servers, channels, use_helpers=use_helpers)
        try:
            with ThreadPoolExecutor(len(drivers), thread_name_prefix="studio-lane") as pool:
                try:
                    running = [pool.submit(channels.guarded, each) for each in drivers]
                    for each in running:
                        each.add_done_callback(
                            lambda lane: channels.arrivals.put(partial(running.remove, lane))
                        )
                    self._save_arrivals(running, report)
                except BaseException:
                    channels.control.stop()
                    raise
        except KeyboardInterrupt:
            self._save([each for each in self._arrived(0) if not callable(each)])
            raise
        if channels.failure:
            raise channels.failure
        channels.control.checkpoint()

    def _save_arrivals(self, running: list[Future[None]], report: ProgressCallback) -> None:
        since: float | None = None  # the last answer's time, unless there has been a wait since
        while running:
            arrived = self._arrived(SECONDS_BETWEEN_REPORTS)
            if answers := [each for each in arrived if not callable(each)]:
                loaded = any((answer.timing.load_seconds or 0) > 1 for _, answer in answers)
                if since and not loaded:
                    self._time_left.record(len(answers), monotonic() - since)
                since = monotonic()
                self._save(answers)
                self._channels.saved += len(answers)
            if self._channels.control.paused or self._channels.waiting:
                since = None
            for callback in (each for each in arrived if callable(each)):
                callback()
            report(self._progress())
            if answers and self._channels.groups_commits:
                wait(running, SECONDS_BETWEEN_COMMITS)

    def _arrived(self, seconds: float) -> list[Arrival | Callable[[], object]]:
        found, arrivals = [], self._channels.arrivals
        with suppress(queue.Empty):
            found.append(arrivals.get(timeout=seconds))
            for _ in range(arrivals.qsize()):
                found.append(arrivals.get_nowait())
        return found

    def _save(self, arrivals: list[Arrival]) -> None:
        add = self._file.answers.add
        with self._file.transaction():
            self._receive(
                [
                    TaggedAnswer(tag, add(key.digest, key.repeat, answer), answer, reused=False)
                    for (_, tag, _, key), answer in arrivals
                ]
            )
        for pending, _ in arrivals:
            self._answered.add(pending.tag)
            self._left[pending.model] -= 1

    def _progress(self) -> Progress:
        channels, done, left = self._channels, len(self._answered), sum(self._left)
        if reasons := list(channels.waiting.values()):
            skip = channels.stop_waiting
            return Progress("waiting", done, done + left, trouble=reasons[0], skip=skip)
        labels = list(dict.fromkeys(list(channels.busy.values())))
        activity = "scoring" if channels.processor.scoring else some_of(labels or ["starting"], 2)
        more = sum(map(bool, self._left)) > len(labels)
        seconds = self._time_left.seconds_for(left) if left else None
        loading = tuple(each for each in labels if each.startswith(LOADING))
        return Progress(
            activity, done, done + left, seconds, text=channels.text, at_least=more, loading=loading
        )
