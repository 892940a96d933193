"""The description of a public benchmark: where its files are, and how to read them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from studio.core.setup.project import Case, Message, Scenario
from studio.kinds.multiple_choice.methods import as_on_the_leaderboard


@dataclass(frozen=True, slots=True)
class BenchmarkCases:
    cases: list[Case]
    examples: Sequence[Case] = ()  # which the cases' shots point at


@dataclass(frozen=True, slots=True)
class Benchmark:
    title: str
    about: str
    credit: str
    size: int
    messages: tuple[Message, ...]
    read: Callable[[Path, int], BenchmarkCases]  # from a file or a folder, with so many shots
    repo: str
    hub_files: tuple[tuple[str, ...], ...]  # for each part, patterns in order of preference
    tokens: tuple[int, int]  # uncached tokens in each question, and in all of its shots
    openings: tuple[int, int] = (0, 0)  # shared prompt prefixes: their number, and tokens in each
    average_by: str = ""
    written_tokens: int = 0  # in a usual answer
    several_files: bool = False  # one for each subject or set, so a chosen file means its folder
    # Gives the scenario of the task of this name its kind of answer and its scoring.
    posed: Callable[[Scenario, str], Scenario] = as_on_the_leaderboard
