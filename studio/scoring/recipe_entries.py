"""Naming, validating and preparing the entries of a recipe, and a case's own checks."""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import lru_cache

import regex

from studio.core.cases.problems import has_expected
from studio.core.errors import InputError
from studio.core.formatting import listing
from studio.core.ids import digest
from studio.core.prompts.template import VARIABLE
from studio.core.setup.project import Case, Scenario
from studio.core.setup.recipe import MetricOptions, Recipe, WeightedMetric, named
from studio.core.setup.tools import TOOL_CALL
from studio.scoring.cleanup import trimmed
from studio.scoring.json_schemas import schema_validator
from studio.scoring.metrics import METRICS
from studio.scoring.pattern_size import compiled
from studio.scoring.readers.numbers import final_numeral

OWN = "case:"  # starts the name of a case's own check


def stored_name(entry: WeightedMetric) -> str:
    """The name that the entry's raw value is stored under. Bounds and weights apply later."""
    metric = METRICS[entry.metric]
    if metric.options:
        return f"{entry.metric}:{digest(entry.options.given)[:12]}"
    return metric.stretched_from or entry.metric


def own_stored_name(position: int) -> str:
    """A case's own checks are stored by position, so that a run needs few columns for them."""
    return f"{OWN}{position + 1}"


def needs_expected(entry: WeightedMetric) -> bool:
    options = entry.options
    if entry.metric == "number":
        return not options.value
    if entry.metric == "json-fields":
        return not (options.fields and all(value for _, value in options.fields))
    return METRICS[entry.metric].compares or entry.metric in ("label", "fields", TOOL_CALL)


def has_only_checks(case: Case) -> bool:
    """Whether the case has checks of its own and no expected answer."""
    return bool(case.checks) and not has_expected(case)


def entries_for(recipe: Recipe, case: Case | None) -> dict[str, tuple[WeightedMetric, str]]:
    """Map the name of each entry that applies to the case to the entry and its stored name."""
    alone = case is not None and has_only_checks(case)
    shared = {
        n: (e, stored_name(e))
        for n, e in recipe.entries.items()
        if not (alone and needs_expected(e))
    }
    own = enumerate(named(case.checks if case else ()).items())
    return shared | {OWN + name: (entry, own_stored_name(at)) for at, (name, entry) in own}


def wants_expected(entries: Iterable[WeightedMetric]) -> bool:
    """Whether these entries need an expected answer to give a score."""
    counting = [entry for entry in entries if entry.counts]
    return not counting or any(map(needs_expected, counting))


def unscorable(scenario: Scenario) -> list[Case]:
    """The cases that lack an expected answer and need one."""
    plain = wants_expected(scenario.recipe.metrics)

    def wants(case: Case) -> bool:
        if not case.checks:
            return plain
        return wants_expected(entry for entry, _ in entries_for(scenario.recipe, case).values())

    return [case for case in scenario.cases if not has_expected(case) and wants(case)]


def entries_in(recipe: Recipe, cases: Iterable[Case]) -> set[WeightedMetric]:
    return {*recipe.metrics, *(check for case in cases for check in case.checks)}


def all_entries(scenario: Scenario) -> set[WeightedMetric]:
    return entries_in(scenario.recipe, scenario.cases)


def is_judged(scenario: Scenario) -> bool:
    return any(entry.metric == "judge" for entry in all_entries(scenario))


def passing_level(entry: WeightedMetric, recipe: Recipe) -> float:
    """The value from which a must-pass entry passes."""
    levels = (entry.passes_from, METRICS[entry.metric].passes_from, recipe.threshold)
    return next(level for level in levels if level is not None)


def check_inputs(
    entry: WeightedMetric, recipe: Recipe, case: Case, text: str
) -> tuple[str, MetricOptions, list[str]]:
    """Return the answer, the options and the expected answers for a check or a judge."""
    options = _filled(entry.options, case.values)
    options = replace(
        options, match_case=options.match_case and "ignore-case" not in recipe.cleanup
    )
    expected = (trimmed(each, recipe.cleanup) for each in case.expected)
    return trimmed(text, recipe.cleanup), options, list(filter(None, expected))


def _filled(options: MetricOptions, values: Mapping[str, str]) -> MetricOptions:
    """Fill in the case's variables, and normalise accents as the clean-up does."""

    def fill(text: str, escaped: bool = False) -> str:
        def value(use: re.Match[str]) -> str:
            found = values.get(use[1], use[0])
            return str(regex.escape(found) if escaped else found)

        return unicodedata.normalize("NFC", VARIABLE.sub(value, text))

    return replace(options.mapped(fill), pattern=fill(options.pattern, escaped=True))


@lru_cache(maxsize=1000)
def variables_in(o: MetricOptions) -> list[str]:
    pairs = (text for pair in o.fields for text in pair)
    texts = (*o.any, *o.all, *o.none, *pairs, o.value, o.pattern, o.rubric)
    return [name for text in texts for name in VARIABLE.findall(text)]


def checked_entry(entry: WeightedMetric) -> WeightedMetric:
    """Raises `InputError` for options that are missing, unusable or not this metric's."""
    metric, options = METRICS[entry.metric], entry.options
    if odd := [name for name in options.given if name not in metric.options]:
        keys = [name.replace("_", "-") for name in (odd[0], *metric.options)]
        takes = f"It takes {listing(keys[1:])}." if metric.options else "It takes none."
        raise InputError(f"The metric “{entry.metric}” has no option “{keys[0]}”. {takes}")
    if fault := _fault(entry.metric, options):
        raise InputError(f"“{metric.title}” {fault}.")
    if options.pattern:
        compiled(VARIABLE.sub("x", options.pattern))
    if options.json_schema:
        schema_validator(options.json_schema)
    return entry


def _fault(metric: str, o: MetricOptions) -> str:
    no_number = o.value and not (final_numeral(o.value) or VARIABLE.search(o.value))
    no_text = metric in ("contains", "starts-with") and not any((*o.any, *o.all, *o.none))
    crossed = o.max is not None and (o.min or 0) > o.max
    unit = {"length": "words", "characters": "characters"}.get(metric)
    faults = {
        "needs at least one text to look for": no_text,
        "needs at least one label": metric == "one-of" and not any(o.any),
        f"needs a least or a most number of {unit}": unit and not (o.min or o.max),
        f"has a least number of {unit} that is above the most": crossed,
        f"needs a number, not “{o.value[:40]}”": no_number,
        "needs a tolerance of 0 or more": o.tolerance < 0,
        "has a field without a name": not all(name for name, _ in o.fields),
        "needs a pattern": metric == "pattern" and not o.pattern,
        "needs what the judge looks for (its “rubric”)": metric == "judge" and not o.rubric.strip(),
    }
    return next((fault for fault, found in faults.items() if found), "")
