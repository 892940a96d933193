"""A slice: a saved filter over a scenario's cases."""

from dataclasses import dataclass, field
from typing import Literal

from studio.core.ids import new_id

ConditionType = Literal[
    "tag",
    "text",
    "length",
    "status",
    "score",
    "beats",
    "disagree",
    "all-fail",
    "all-pass",
    "wavers",
    "noted",
    "normalised",
    "unreadable",
    "field",
    "mistake",
]


@dataclass(frozen=True, slots=True)
class EntrantId:
    """A model with a prompt, by their ids."""

    model: str
    prompt: str


@dataclass(frozen=True, slots=True)
class Condition:
    """One test in a slice. Each kind of condition uses only some of the fields."""

    kind: ConditionType
    subject: str = ""  # a tag, a part of the case, a metric, a field or a kind of mistake
    reverse: bool = False  # "is not", "does not contain", "shorter", "at least"
    values: tuple[str, ...] = ()  # groups, statuses, or the one text to look for
    number: float = 0.0
    who: EntrantId | None = None  # None: any model
    other: EntrantId | None = None


@dataclass(frozen=True, slots=True)
class Slice:
    name: str = ""  # empty until it is saved
    conditions: tuple[Condition, ...] = ()
    any: bool = False  # one condition is enough
    id: str = field(default_factory=new_id)
