"""Finding a benchmark's files, and turning their rows into cases."""

import csv
import json
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from io import StringIO
from pathlib import Path
from typing import Any

from studio.core.cases.choices import with_right
from studio.core.errors import InputError
from studio.core.limits import MAX_CASES, require_at_most
from studio.core.setup.project import Case
from studio.exchange.files import numbered_lines, opened, parse_json, read_text, refusing_damage

Row = Mapping[str, Any]


def files_in(source: Path, *patterns: str, scored: bool = False) -> list[Path]:
    """Return the matches of the first pattern that has any, in the folder or beside the file."""
    if scored and source.is_file():
        if re.search(r"(^|[_-])train([_.-])|_dev\.csv$|^dev-", source.name, re.IGNORECASE):
            raise InputError(
                f"{source.name} holds the benchmark's solved examples, not its test. Choose a "
                f"file such as {patterns[0]}."
            )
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
    return json_lines(path)


def json_lines(path: Path) -> list[Row]:
    return [parse_json(text, where) for where, text in numbered_lines(path)]


def csv_rows(path: Path) -> list[list[str]]:
    with refusing_damage(path, "a CSV file"):
        return [cells for cells in csv.reader(StringIO(read_text(path), newline="")) if any(cells)]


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
        what = str(error) if isinstance(error, ValueError) else "its fields are laid out otherwise"
        if isinstance(error, KeyError):
            what = f"it lacks {json.dumps(error.args[0])}"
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
