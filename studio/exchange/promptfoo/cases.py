"""The tests of a promptfoo config, with its scenarios multiplied out, as cases."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from studio.core.errors import InputError
from studio.core.limits import MAX_CASES, require_at_most
from studio.core.prompts.logic_template import logic_template
from studio.core.setup.project import Case
from studio.core.setup.recipe import WeightedMetric
from studio.core.setup.tools import Tool
from studio.exchange.cases.column_roles import recogniser
from studio.exchange.files import read_text
from studio.exchange.imported_project import as_list, as_map
from studio.exchange.promptfoo.assertions import Assertion, Expectation, expectation
from studio.exchange.promptfoo.csv_tests import tests_in_table
from studio.exchange.promptfoo.sources import DATA_SUFFIXES, Sources, is_file
from studio.exchange.promptfoo.variables import VariableReader
from studio.exchange.tables import read_sheet
from studio.exchange.tables.json_rows import as_text, json_items
from studio.exchange.tables.sheet import table_of

Test = dict[str, Any]
_TEST_KEYS = ("description", "vars", "metadata", "assert", "providerOutput", "threshold", "options")
_OPTIONS = ("provider", "disableVarExpansion", "disableDefaultAsserts")
_ASSERTION_KEYS = ("type", "value", "weight", "threshold", "transform", "assert", "$ref")


class ReadTest(NamedTuple):
    case: Case
    data: object  # what the answer must equal as JSON, or None
    threshold: str


def listed_tests(config: dict[str, Any], sources: Sources) -> list[Test]:
    """Each of a scenario's tests is run with each entry of its `config`."""
    tests = list(_tests(config.get("tests"), sources))
    for scenario in map(as_map, sources.entries(config.get("scenarios"))):
        name = as_text(scenario.get("description"))
        tag: Test = {"metadata": {"scenario": name}} if name else {}
        own = list(_tests(scenario.get("tests"), sources)) or [{}]
        for shared in list(_tests(scenario.get("config"), sources)) or [{}]:
            tests += (_merged(_merged(tag, shared, sources), test, sources) for test in own)
            require_at_most(sources.path.name, len(tests), MAX_CASES, "tests or more")
    default = as_map(sources.loaded(config.get("defaultTest")))
    return [_merged(default, test, sources) for test in tests or [{}]]


def _merged(outer: Test, inner: Test, sources: Sources) -> Test:
    def entries(test: Test, key: str) -> dict[str, Any]:
        """They may be in a file, or in a list of files."""
        parts = (as_map(sources.loaded(each)) for each in as_list(test.get(key)))
        return {name: value for part in parts for name, value in part.items()}

    maps = {
        key: entries(outer, key) | entries(inner, key) for key in ("vars", "metadata", "options")
    }
    alone = maps["options"].get("disableDefaultAsserts") == "true"
    asserted = sources.entries(inner.get("assert"))
    asserted += [] if alone else sources.entries(outer.get("assert"))
    return outer | inner | maps | {"assert": asserted}


def _tests(entries: object, sources: Sources) -> Iterator[Test]:
    for entry in as_list(entries):
        if isinstance(entry, list):  # a $ref to a list of tests
            yield from map(as_map, entry)
        elif not isinstance(entry, str):
            if not sources.is_code(as_text(as_map(entry).get("path"))):
                yield as_map(entry)
        elif re.match(r"(?!file:)\w+://", entry):
            sources.left_out[f"the tests at {entry}"] = 1
        elif not sources.is_code(entry):
            for file in sources.files(entry):
                if file.suffix.lower() in DATA_SUFFIXES:
                    yield from map(as_map, as_list(sources.data(file)))
                elif file.suffix.lower() == ".jsonl":
                    yield from (as_map(test) for _, test in json_items(file, read_text(file)))
                else:
                    table = table_of(read_sheet(file, recogniser()), 0)
                    sources.notes += table.notes
                    yield from tests_in_table(table, sources.left_out)


def read_tests(tests: Sequence[Test], sources: Sources, tools: Sequence[Tool]) -> list[ReadTest]:
    variables, left_out = VariableReader(sources), sources.left_out
    found: list[ReadTest] = []
    for test in tests:
        left_out.update(f"a test's {key}" for key in test if key not in _TEST_KEYS)
        left_out.update(f"the option {key}" for key in test["options"] if key not in _OPTIONS)
        expand = test["options"].get("disableVarExpansion") != "true"
        threshold, output = as_text(test.get("threshold")), as_text(test.get("providerOutput"))
        for values, files in variables.combinations(test["vars"], expand=expand):
            assertions = _assertions(test["assert"], values, sources)
            expected = expectation(assertions, left_out, tools)
            case = Case(
                as_text(test.get("description")) or f"Case {len(found) + 1}",
                values,
                (expected.text,) * bool(expected.text),
                tags={str(name): as_text(group) for name, group in test["metadata"].items()},
                answers={"promptfoo": output} if output else {},
                checks=_checks(expected, by_mean=bool(threshold)),
                files=files,
                calls=expected.calls,
            )
            found.append(ReadTest(case, expected.data, threshold))
    return found


def _checks(expected: Expectation, *, by_mean: bool) -> tuple[WeightedMetric, ...]:
    """A test passes if every assertion does or, given a threshold, if their mean reaches it."""
    entries = [*expected.comparisons, *expected.checks]
    if by_mean or [entry.metric for entry in entries] == ["exact"]:
        entries = [replace(entry, must_pass=False, passes_from=None) for entry in entries]
    # A similarity that passes may be well under 1, and must not pull the score under the pass mark.
    entries = [e if e.passes_from is None else replace(e, weight=0) for e in entries]
    return tuple({(entry.metric, entry.options): entry for entry in entries}.values())


def _assertions(entries: object, values: dict[str, str], sources: Sources) -> Iterator[Assertion]:
    for entry in as_list(entries):
        fields = as_map(entry)
        kind = as_text(fields.get("type")) or f"the $ref {as_text(fields.get('$ref'))}"
        if isinstance(entry, list) or (kind == "assert-set" and "threshold" not in fields):
            yield from _assertions(
                fields.get("assert", entry if not fields else []), values, sources
            )
            continue
        others = (key for key in fields if key not in _ASSERTION_KEYS)
        sources.left_out.update(f"an assertion's {key}" for key in others)
        if "transform" in fields:  # code, without which the check would read another text
            yield Assertion(f"{kind} with a transform", "")
            continue
        value = _from_file(fields.get("value"), sources)
        try:
            threshold = None if fields.get("threshold") is None else float(fields["threshold"])
            yield Assertion(kind, _filled(value, values), float(fields.get("weight", 1)), threshold)
        except (InputError, TypeError, ValueError):
            yield Assertion(f"an unreadable {kind}", "")


def _from_file(value: Any, sources: Sources) -> object:
    if is_file(value) and value.lower().endswith(DATA_SUFFIXES):
        return sources.loaded(value)
    if is_file(value) and value.lower().endswith((".txt", ".md")):
        return read_text(sources.files(value)[0]).strip()
    return value


def _filled(value: object, values: dict[str, str]) -> object:
    if isinstance(value, list):
        return [_filled(each, values) for each in value]
    if isinstance(value, dict):
        return {key: _filled(each, values) for key, each in value.items()}
    return logic_template(value).fill(values) if isinstance(value, str) and "{{" in value else value
