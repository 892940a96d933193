"""A run as a table for a spreadsheet: a row an answer, a column a metric."""

from collections.abc import Iterator
from dataclasses import fields
from pathlib import Path

from studio.core.answer import Timing
from studio.core.run import FrozenRun
from studio.exchange.answer_lines import answer_lines
from studio.exchange.tables.writing import Cell, write_table
from studio.store.project_file import ProjectFile

_BEFORE = (
    "scenario",
    "prompt",
    "model",
    "label",
    "case",
    "case_id",
    "repeat",
    "status",
    "answer",
    "score",
)
_AFTER = (*(each.name for each in fields(Timing)), "problem", "note")


def _rows(file: ProjectFile, frozen: FrozenRun) -> Iterator[list[Cell]]:
    scenarios = frozen.setup.scenarios
    cases = {(s.name, case.id): case for s in scenarios for case in s.cases}
    metrics = dict.fromkeys(entry.metric for s in scenarios for entry in s.recipe.metrics)
    tags = dict.fromkeys(tag for case in cases.values() for tag in case.tags)
    after = ("method", "choice", *_AFTER) if any(s.choosing for s in scenarios) else _AFTER
    yield [*_BEFORE, *metrics, "question", "expected", *(f"tag:{tag}" for tag in tags), *after]
    for line in answer_lines(file, frozen):
        case = cases[line["scenario"], line["case_id"]]
        yield [
            *(line[key] for key in _BEFORE),
            *(line["metrics"].get(metric) for metric in metrics),
            "\n".join(case.values.values()),
            "\n".join(filter(None, case.expected)),
            *(case.tags.get(tag) for tag in tags),
            *(line.get(key) for key in after),
        ]


def write_answer_table(file: ProjectFile, frozen: FrozenRun, path: Path) -> None:
    write_table(_rows(file, frozen), "Answers", path)
