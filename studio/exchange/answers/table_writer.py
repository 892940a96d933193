"""Writes a run as a spreadsheet, with a row for each answer and a column for each metric."""

from collections.abc import Iterator
from dataclasses import fields
from pathlib import Path
from typing import Any

from studio.core.cases.call_text import as_expected, format_calls
from studio.core.cases.columns import CaseColumn
from studio.core.formatting import folded
from studio.core.runs.answer import Timing
from studio.core.runs.run import FrozenRun
from studio.core.setup.recipe import named
from studio.core.setup.tools import ToolCall
from studio.exchange.answers.json_lines import Cases, answer_lines, field_metrics
from studio.exchange.tables.sheet import FORMULA_START
from studio.exchange.tables.writing import Cell, write_table
from studio.kinds.registry import kind_of
from studio.kinds.typed.field_types import joined_items
from studio.scoring.recipe_entries import OWN, all_entries
from studio.scoring.recipes import is_extra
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


def _variable_header(name: str, others: list[str]) -> str:
    mistakable = folded(name) in map(folded, others) or ":" in name or FORMULA_START.match(name)
    return f"var:{name}" if mistakable else name


def _cell(value: Any) -> Cell:
    if isinstance(value, bool):
        return "yes" if value else "no"
    cell: Cell = joined_items(value) if isinstance(value, list) else value
    return cell


def _rows(file: ProjectFile, frozen: FrozenRun, only: Cases | None) -> Iterator[list[Cell]]:
    scenarios = frozen.setup.scenarios
    cases = {(s.name, case.id): case for s in scenarios for case in s.cases}
    metrics = dict.fromkeys(name for s in scenarios for name in s.recipe.entries)
    metrics |= dict.fromkeys(OWN + name for case in cases.values() for name in named(case.checks))
    metrics |= dict.fromkeys(name for s in scenarios for name in field_metrics(s))
    tags = dict.fromkeys(tag for case in cases.values() for tag in case.tags)
    after = (*dict.fromkeys(key for s in scenarios for key in kind_of(s).export_columns), *_AFTER)
    if any(is_extra(entry) for scenario in scenarios for entry in all_entries(scenario)):
        after += ("reasons",)
    if any(file.ratings.of(scenario) for scenario in scenarios):
        after += ("rating", "rated_by")
    variables = dict.fromkeys(name for case in cases.values() for name in case.values)
    field_names = dict.fromkeys(name for s in scenarios for name in kind_of(s).field_names(s))
    headers = [*_BEFORE, *metrics, "question", "expected", *(f"tag:{tag}" for tag in tags), *after]
    yield [
        *headers,
        *(_variable_header(name, headers) for name in variables),
        *(f"{side}:{name}" for name in field_names for side in ("expected", "read")),
    ]
    for line in answer_lines(file, frozen, only):
        case = cases[line["scenario"], line["case_id"]]
        line["reasons"] = "\n".join(
            f"{name}: {why}" for name, why in line.get("reasons", {}).items()
        )
        if "mistakes" in line and line["read"] is not None:
            line["read"] = format_calls(as_expected(ToolCall(**call) for call in line["read"]))
        read = line.pop("read") if isinstance(line.get("read"), dict) else {}
        pairs = ((CaseColumn("field", name).text(case), read.get(name)) for name in field_names)
        yield [
            *(line[key] for key in _BEFORE),
            *(line["metrics"].get(metric) for metric in metrics),
            "\n".join(case.values.values()),
            CaseColumn("calls").text(case) or "\n".join(filter(None, case.expected)),
            *(case.tags.get(tag) for tag in tags),
            *(_cell(line.get(key)) for key in after),
            *(case.values.get(name) for name in variables),
            *(_cell(value) for pair in pairs for value in pair),
        ]


def write_answer_table(
    file: ProjectFile, frozen: FrozenRun, path: Path, only: Cases | None = None
) -> None:
    write_table(_rows(file, frozen, only), "Answers", path)
