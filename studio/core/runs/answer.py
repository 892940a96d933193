"""What a model gave back, and what was measured of it."""

from dataclasses import dataclass, field, fields
from enum import StrEnum

from studio.core.setup.tools import ToolCall

MAX_COUNT = 10**9  # Far above any real number of tokens, or of seconds.


def plausible_count(value: object, most: int = MAX_COUNT) -> int | None:
    """A count that a server reported, or None if it is impossible, as -1 or 2**64 - 1 is."""
    is_whole = isinstance(value, int) or (isinstance(value, float) and value.is_integer())
    return (
        int(value) if isinstance(value, int | float) and is_whole and 0 <= value <= most else None
    )


class Status(StrEnum):
    OK = "ok"
    CUT_OFF = "cut-off"
    EMPTY = "empty"
    TOO_LONG = "too-long"
    ERROR = "error"

    @property
    def failed(self) -> bool:
        """Whether the set-up failed, not the model. Such an answer is not scored or reused."""
        return self in (Status.TOO_LONG, Status.ERROR)


@dataclass(frozen=True, slots=True)
class Timing:
    """An answer's times and token counts, or None where unknown. Loading is counted apart."""

    total_seconds: float | None = None
    first_token_seconds: float | None = None
    load_seconds: float | None = None
    tokens_per_second: float | None = None
    prompt_tokens: int | None = None
    answer_tokens: int | None = None

    def __post_init__(self) -> None:
        # The figures come from servers and from other tools' files, and must be fit to store.
        for name in _TIMING_FIELDS:
            if (value := getattr(self, name)) is not None and not 0 <= value <= MAX_COUNT:
                object.__setattr__(self, name, None)


_TIMING_FIELDS = [each.name for each in fields(Timing)]


@dataclass(frozen=True, slots=True)
class Answer:
    status: Status
    text: str = ""
    thinking: str = ""
    problem: str = ""  # for a failed or unfinished answer: what happened and what to do
    timing: Timing = Timing()
    # Of each choice, in the case's order. None for a letter that the server did not report.
    loglikelihoods: tuple[float | None, ...] | None = None
    lowest_logprob: float | None = None  # of the reply's least likely token, if that was asked for
    calls: tuple[ToolCall, ...] = ()  # `text` ends with a line for each


@dataclass(frozen=True, slots=True)
class Measurement:
    """Metric values of one text, given as the answer to one case."""

    values: dict[str, float] = field(default_factory=dict)
    truncated: bool = False  # the encoder read only the start of a text
    # By metric: the position of the expected answer that gave the value, where it is not 0.
    matched: dict[str, int] = field(default_factory=dict)
    reasons: dict[str, str] = field(default_factory=dict)  # by metric: a judge's, or a check's
