"""A run: a frozen project and the places that its answers fill."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime
from typing import NamedTuple

from studio.core.runs.answer import Answer, Measurement
from studio.core.setup.answer_format import Method
from studio.core.setup.project import Project


class AnswerSlot(NamedTuple):
    """An answer's place in a run: positions in the set-up from 0, and the repeat from 1."""

    scenario: int
    prompt: int
    model: int
    case: int
    repeat: int


class MemoryUse(NamedTuple):
    """The bytes that a loaded model takes, with its context."""

    total: int
    on_gpu: int | None  # part of the total; None if that is not known


# By a model's position and the method by which it answered. What was not measured is left out.
MemoryByModel = dict[tuple[int, Method], MemoryUse]


@dataclass(frozen=True, slots=True)
class Run:
    id: int
    created: datetime
    finished: bool
    parent: int | None  # the run whose answers this one scored again
    recorded: bool  # its answers came with the project's source, from another computer
    name: str = ""
    note: str = ""
    probe: str = ""  # the name of the probe, if it asks its parent's questions in another way

    @property
    def title(self) -> str:
        return self.name or f"Run {self.id}"

    @property
    def date(self) -> str:
        local = self.created.astimezone()
        return f"{local.day} {local:%b %Y, %H:%M}"

    @property
    def short_date(self) -> str:
        local = self.created.astimezone()
        return f"{local.day} {local:%b, %H:%M}"


def with_versions(identity: str, versions: Iterable[str]) -> str:
    """Add to a model's identity the names of the changes in how its answers are computed."""
    return "#".join([identity, *sorted(set(filter(None, versions)))])


def split_versions(identity: str) -> tuple[str, list[str]]:
    own, *versions = identity.split("#")
    return own, versions


@dataclass(frozen=True, slots=True)
class FrozenRun:
    """A run together with the project and the model versions that it was made with."""

    run: Run
    setup: Project
    identities: list[str]  # each model's digest or revision, `with_versions`; empty if not known
    project_digest: str  # of the whole project when the run began
    sizes: list[int | None]  # each model's bytes on disk
    memory: MemoryByModel = field(default_factory=dict)

    def memory_use(self, model: int, scenario: int) -> MemoryUse | None:
        return self.memory.get((model, self.setup.scenarios[scenario].method))


@dataclass(frozen=True, slots=True)
class Result:
    """The answer in one slot of a run, with its measurement."""

    slot: AnswerSlot
    answer: Answer
    measurement: Measurement | None  # None: failed, or not scored yet


class DistinctAnswer(NamedTuple):
    """The repeats in which one model, with one prompt, gave one case the same text."""

    case: int
    prompt: int
    model: int
    text: str
    times: int
    measurement: Measurement | None
