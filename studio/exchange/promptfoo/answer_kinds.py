"""A provider's tools or format decide the kind of answer, since only that can carry them."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from studio.core.errors import InputError
from studio.core.formatting import count
from studio.core.setup.answer_format import AnswerFormat
from studio.core.setup.project import Case, Scenario
from studio.core.setup.recipe import Recipe
from studio.core.setup.tools import TOOL_CALL
from studio.exchange.imported_project import as_map
from studio.exchange.promptfoo.sources import Sources
from studio.exchange.tables.json_rows import as_text, parse_as_written
from studio.kinds.registry import kind_of
from studio.kinds.typed.field_types import joined_items
from studio.kinds.typed.json_schema import fields_from_schema
from studio.scoring.metrics import METRICS


def as_actions(scenario: Scenario, sources: Sources) -> Scenario:
    def converted(case: Case) -> Case:
        comparisons = [check for check in case.checks if METRICS[check.metric].compares]
        sources.left_out.update(["an expected text, beside tools"] * bool(case.expected))
        checks = tuple(check for check in case.checks if check not in comparisons)
        return replace(case, expected=(), checks=checks)

    cases = tuple(map(converted, scenario.cases))
    if open_ones := sum(case.calls is None and not case.checks for case in cases):
        sources.notes.append(
            f"Say which action is expected in {count(open_ones, 'case')}, on the Cases page."
        )
    return _with_own_recipe(replace(scenario, cases=cases, answer=AnswerFormat(TOOL_CALL)))


def held_to_format(
    scenario: Scenario, schemas: Sequence[object], expected: Sequence[object], sources: Sources
) -> Scenario:
    """Models can be held to fields. `expected` has the JSON that each case must equal, or None."""
    if any(each != schemas[0] for each in schemas):
        sources.left_out["every format but the first"] = 1
    try:
        fields = fields_from_schema(as_text(schemas[0])) if schemas[0] else ()
    except InputError as error:
        sources.left_out[f"the format ({error})"] = 1
        return scenario
    cases = tuple(map(_with_fields, scenario.cases, expected))
    if not (fields or any(case.fields for case in cases)):
        sources.left_out["the format “json”, which names no fields to limit a model to"] = 1
        return scenario
    scenario = replace(scenario, cases=cases, answer=AnswerFormat("fields", fields=fields))
    if not fields:
        scenario = kind_of(scenario).fitted_to_cases(scenario)
    sources.notes.append(
        "The format became fields. Models may give only those, and are told their names."
    )
    return _with_own_recipe(scenario, threshold=1)


def _with_fields(case: Case, data: object) -> Case:
    """The fields take the place of the check that the answer equals them."""
    if data is None and case.expected:
        data = parse_as_written(case.expected[0])
    if not as_map(data):
        return case
    whole = (c for c in case.checks if c.metric == "exact" or '{"const"' in c.options.json_schema)
    replaced = set(whole)
    checks = tuple(check for check in case.checks if check not in replaced)
    return replace(case, expected=(), checks=checks, fields=dict(_cells(data, "")))


def _cells(data: object, prefix: str) -> Iterator[tuple[str, str]]:
    for name, value in as_map(data).items():
        if isinstance(value, dict):
            yield from _cells(value, f"{prefix}{name}.")
        elif isinstance(value, list):
            yield f"{prefix}{name}", joined_items(list(map(as_text, value)))
        else:
            yield f"{prefix}{name}", as_text(value)


def _with_own_recipe(scenario: Scenario, threshold: float | None = None) -> Scenario:
    """A case that expects nothing is scored by its own checks alone."""
    own = kind_of(scenario).default_recipe or Recipe(())
    usual = scenario.recipe.threshold == Recipe(()).threshold
    mark = threshold if usual and threshold is not None else scenario.recipe.threshold
    return replace(scenario, recipe=replace(own, threshold=mark))
