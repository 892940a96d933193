"""A recipe's entries and a case's checks as text: in YAML, and in a table's cell."""

import json
from collections.abc import Iterable
from typing import Annotated, Any

from pydantic import BeforeValidator, NonNegativeInt, RootModel, TypeAdapter

from studio.core.errors import InputError
from studio.core.setup.recipe import MetricOptions, WeightedMetric
from studio.exchange.files import parse_json
from studio.exchange.validation import StrictSchema, Texts, errors_in, validated
from studio.scoring.metrics import METRICS
from studio.scoring.recipes import checked_entries

_OPTIONS = TypeAdapter(MetricOptions)


def _as_fields(value: object) -> object:
    names = [value] if isinstance(value, str) else value
    return dict.fromkeys(map(str, names), "") if isinstance(names, list) else names


class EntrySchema(StrictSchema):
    metric: str
    rule: str = ""
    weight: float = 1
    must_pass: bool = False
    any: Texts = []
    all: Texts = []
    none: Texts = []
    match_case: bool = False
    whole_words: bool = False
    min: NonNegativeInt | None = None
    max: NonNegativeInt | None = None
    value: str = ""
    tolerance: float = 0
    percent: bool = False
    anywhere: bool = False
    fields: Annotated[dict[str, str], BeforeValidator(_as_fields)] = {}
    pattern: str = ""
    reverse: bool = False
    rubric: str = ""
    json_schema: str = ""
    passes_from: float | None = None


def _as_entries(value: object) -> object:
    if isinstance(value, dict):
        return [{"metric": metric, "weight": weight} for metric, weight in value.items()]
    if isinstance(value, list):
        return [{"metric": each} if isinstance(each, str) else each for each in value]
    return value


Entries = Annotated[list[EntrySchema], BeforeValidator(_as_entries)]


def read_entries(schemas: Iterable[EntrySchema]) -> tuple[WeightedMetric, ...]:
    def entry(parsed: EntrySchema) -> WeightedMetric:
        options = _OPTIONS.validate_python(dict(parsed) | {"fields": parsed.fields.items()})
        return WeightedMetric(
            parsed.metric, parsed.weight, parsed.must_pass, options, parsed.rule, parsed.passes_from
        )

    return checked_entries(tuple(map(entry, schemas)))


def read_checks(schemas: Iterable[EntrySchema], case_name: str) -> tuple[WeightedMetric, ...]:
    with errors_in(f"The checks of “{case_name}”"):
        checks = read_entries(schemas)
        if odd := [each.metric for each in checks if METRICS[each.metric].category == "reading"]:
            raise InputError(f"The metric “{odd[0]}” is for a whole scenario.")
    return checks


def entries_data(entries: Iterable[WeightedMetric]) -> list[dict[str, Any]]:
    return list(map(_entry_data, entries))


def _entry_data(entry: WeightedMetric) -> dict[str, Any]:
    data: dict[str, Any] = ({"rule": entry.rule} if entry.rule else {}) | {"metric": entry.metric}
    for name, value in entry.options.given.items():
        if isinstance(value, tuple):
            value = dict(value) if name == "fields" else list(value)
        data[name.replace("_", "-")] = value
    if entry.passes_from is not None:
        data["passes-from"] = entry.passes_from
    return data | {"weight": entry.weight} | ({"must-pass": True} if entry.must_pass else {})


def checks_cell(checks: tuple[WeightedMetric, ...]) -> str:
    return json.dumps(entries_data(checks), ensure_ascii=False) if checks else ""


def checks_in_cell(cell: str, case_name: str) -> tuple[WeightedMetric, ...]:
    where = f"The “case:checks” cell of “{case_name}”"
    return read_checks(
        validated(RootModel[Entries], parse_json(cell, where), where).root, case_name
    )
