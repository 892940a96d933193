"""promptfoo's assertions that have a check of ours as their counterpart."""

import csv
import re
from dataclasses import replace

from studio.core.errors import InputError
from studio.core.setup.recipe import MetricOptions, WeightedMetric
from studio.exchange.imported_project import as_map
from studio.exchange.tables.json_rows import as_text
from studio.exchange.yaml_text import parse_yaml
from studio.scoring.recipe_entries import checked_entry

_CONTAINS = re.compile(r"(i?)contains(?:-(any|all))?")
_RUBRICS = {
    "llm-rubric": "{}",
    "grade": "{}",
    "g-eval": "{}",
    "model-graded-closedqa": "{}",
    "factuality": "The answer agrees with these facts: {}",
}


def check_for(kind: str, value: object) -> WeightedMetric | None:
    """Convert an assertion to a must-pass check, or return None if it has no counterpart."""
    positive = kind.removeprefix("not-")
    if as_text(value).startswith("file://"):
        return None
    try:
        found = _counterpart(positive, value, reverse=positive != kind)
        return found and checked_entry(WeightedMetric(found[0], 1, True, found[1]))
    except (InputError, ValueError, csv.Error):
        return None


def _counterpart(kind: str, value: object, *, reverse: bool) -> tuple[str, MetricOptions] | None:
    text = as_text(value)
    if match := _CONTAINS.fullmatch(kind):
        options, texts = (
            MetricOptions(match_case=not match[1]),
            _texts(value) if match[2] else (text,),
        )
        if reverse and match[2] == "all" and len(texts) > 1:
            return None
        if reverse:
            return "contains", replace(options, none=texts)
        if match[2] == "all":
            return "contains", replace(options, all=texts)
        return "contains", replace(options, any=texts)
    if kind == "equals" and isinstance(value, dict | list):  # compared as data, not as text
        return "valid-json", MetricOptions(json_schema=f'{{"const": {text}}}', reverse=reverse)
    if kind in ("starts-with", "equals"):
        name = "one-of" if kind == "equals" else kind
        return name, MetricOptions(any=(text,), match_case=True, reverse=reverse)
    if kind == "regex":
        return "pattern", MetricOptions(pattern=text, reverse=reverse)
    if kind in ("is-json", "contains-json"):
        # A schema in a table's cell is a text, of YAML or of JSON.
        schema = parse_yaml(text, kind, typed=True) if isinstance(value, str) else value
        return "valid-json", MetricOptions(
            anywhere=kind == "contains-json", reverse=reverse, json_schema=as_text(schema)
        )
    if kind == "word-count" and not reverse:
        span = as_map(value) or {"min": text, "max": text}
        least, most = (int(span[end]) if end in span else None for end in ("min", "max"))
        return "length", MetricOptions(min=least, max=most)
    if kind in _RUBRICS and text and not reverse:
        return "judge", MetricOptions(rubric=_RUBRICS[kind].format(text))
    return None


def _texts(value: object) -> tuple[str, ...]:
    if not isinstance(value, list):
        value = next(csv.reader([as_text(value)], skipinitialspace=True), [])
    return tuple(filter(None, (as_text(item).strip() for item in value)))
