"""What the leaderboard's tasks have in common: their files, their shots and their samples."""

import json
import random
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from studio.core.choices import with_right
from studio.core.errors import InputError
from studio.core.limits import MAX_CASES, require_at_most
from studio.core.project import Case, Choosing, Message, Scenario
from studio.exchange.files import numbered_lines, opened, parse_json, read_text, refusing_damage

Row = Mapping[str, Any]
SEED = 42  # the leaderboard's


@dataclass(frozen=True, slots=True)
class Questions:
    cases: list[Case]
    examples: Sequence[Case] = ()  # which the cases' shots point at


@dataclass(frozen=True, slots=True)
class Task:
    title: str
    about: str
    credit: str
    size: int
    shots: int
    messages: tuple[Message, ...]
    metrics: dict[str, float]
    read: Callable[[Path, int], Questions]  # from a file or a folder, with so many shots
    repo: str
    hub_files: tuple[tuple[str, ...], ...]  # for each part, patterns in order of preference
    tokens: tuple[int, int]  # that are new in each question, and in each of its shots
    openings: tuple[int, int] = (0, 0)  # that many questions share: how many, and their tokens
    lettered: bool = False
    average_by: str = ""

    def choosing(self, name: str) -> Choosing:
        return Choosing("likelihood", show=self.lettered, shuffle=False, benchmark=name)


def files_in(source: Path, *patterns: str, scored: bool = False) -> list[Path]:
    """Those that match the first pattern that any does, in the folder or beside the file."""
    if scored and source.is_file():
        return [source]
    folder = source if source.is_dir() else source.parent
    found = next(filter(None, (sorted(folder.glob(pattern)) for pattern in patterns)), [])
    if scored and not found:
        raise InputError(
            f"{source} has no file such as {patterns[0]}, so it is not this benchmark."
        )
    return found


def rows_of(path: Path) -> list[Row]:
    if path.suffix == ".parquet":
        from pyarrow.parquet import ParquetFile

        with opened(path) as file, refusing_damage(path, "a Parquet file"):
            table = ParquetFile(file)
            require_at_most(path.name, table.metadata.num_rows, MAX_CASES, "rows")
            return list(table.read().to_pylist())
    if path.suffix == ".json":
        return list(parse_json(read_text(path), path.name))
    return [parse_json(text, where) for where, text in numbered_lines(path)]


def cases_from(
    paths: Sequence[Path],
    case: Callable[[Row, int], Case],
    rows: Callable[[Path], Sequence[Any]] = rows_of,
) -> list[Case]:
    cases: list[Case] = []
    for path in paths:
        with _explained(path, 0):
            found = rows(path)
        if not found:
            raise InputError(f"{path.name} holds no questions.")
        for number, row in enumerate(found, 1):
            with _explained(path, number):
                cases.append(case(row, len(cases)))
    return cases


@contextmanager
def _explained(path: Path, number: int) -> Iterator[None]:
    try:
        yield
    except (KeyError, IndexError, TypeError, ValueError, AttributeError) as error:
        what = (
            f"it lacks {json.dumps(error.args[0])}" if isinstance(error, KeyError) else str(error)
        )
        where = f"{path.name}, question {number}," if number else path.name
        raise InputError(f"{where} is not in this benchmark's format: {what}.") from error


def question(
    name: str, values: dict[str, str], choices: Sequence[str], right: Sequence[int], **more: Any
) -> Case:
    if not all(isinstance(text, str) for text in (name, *values.values(), *choices)):
        raise ValueError("a question or a choice is not text")
    if len(choices) < 2 or not right or not all(0 <= at < len(choices) for at in right):
        raise ValueError("it needs at least two choices, of which one is right")
    return with_right(Case(name, values, choices=tuple(choices), **more), right)


def require_examples(shots: int, found: int, where: str) -> None:
    if found < shots:
        have = f"only {found} were found" if found else "those were not found"
        raise InputError(
            f"{shots} shots (solved examples before each question) are taken from {where}, but "
            f"{have}. Supply them, or use fewer shots, which makes the score differ from the "
            "leaderboard's."
        )


def with_drawn_shots(cases: list[Case], examples: list[Case], shots: int) -> Questions:
    """As the leaderboard drew them: other examples for every question, in a shuffled order."""
    chance, order, drawn = random.Random(SEED), list(range(len(cases))), list(cases)
    chance.shuffle(order)
    for at in order:
        drawn[at] = replace(cases[at], shots=tuple(chance.sample(range(len(examples)), shots)))
    return Questions(drawn, examples)


def sampled(scenario: Scenario, size: int) -> Scenario:
    """About `size` cases at random, with each group of the first tag given its due."""
    groups: dict[str, list[int]] = defaultdict(list)
    for at, case in enumerate(scenario.cases):
        groups[next(iter(case.tags.values()), "")].append(at)
    chance, turns = random.Random(SEED), []
    for members in groups.values():
        chance.shuffle(members)
        offset, share = chance.random(), 1 if scenario.average_by else len(members)
        turns += [((rank + offset) / share, at) for rank, at in enumerate(members)]
    kept = sorted(at for _, at in sorted(turns)[:size])
    return without_spare_examples(replace(scenario, cases=tuple(scenario.cases[at] for at in kept)))


def without_spare_examples(scenario: Scenario) -> Scenario:
    used = sorted({at for case in scenario.cases for at in case.shots})
    if len(used) == len(scenario.examples):
        return scenario
    place = {old: new for new, old in enumerate(used)}
    cases = tuple(
        replace(case, shots=tuple(place[at] for at in case.shots)) for case in scenario.cases
    )
    return replace(scenario, cases=cases, examples=tuple(scenario.examples[at] for at in used))
