"""promptfoo's tables of tests."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

from studio.exchange.project_text.recipe_entries import checks_cell
from studio.exchange.promptfoo.assertions import Assertion, expectation, left_out_note
from studio.exchange.tables.header_row import Cell
from studio.exchange.tables.json_rows import as_text
from studio.exchange.tables.sheet import Table

_TYPES = (
    "equals|i?contains(-(any|all|json|html|sql|xml))?|starts-with|regex|is-[a-z-]+|word-count|"
    "similar|rouge-n|bleu|gleu|meteor|levenshtein|"
    "llm-rubric|grade|g-eval|factuality|model-graded-[a-z]+|answer-relevance|context-[a-z]+|"
    "javascript|fn|eval|python|ruby|webhook|latency|cost|perplexity(-score)?|classifier|moderation|"
    "tool-call-f1"
)
_OUR_HEADERS = {"__description": "name", "__provideroutput": "model:promptfoo"}
_TEST_KEYS = {
    "__description": "description",
    "__provideroutput": "providerOutput",
    "__threshold": "threshold",
}
TEST_COLUMN = re.compile("__(expected|description|metadata|provideroutput|prefix|suffix)", re.I)
_EXPECTED = re.compile(r"__expected\d*", re.IGNORECASE)
_ASSERTION = re.compile(
    rf"(?P<type>(not-)?({_TYPES}))(\((?P<threshold>\d*\.?\d+)\))?(:(?P<value>.*))?", re.DOTALL
)


def _parsed(cell: str) -> Assertion:
    if cell.startswith("file://"):
        return Assertion("script", cell)
    if match := _ASSERTION.fullmatch(cell):
        threshold = float(match["threshold"]) if match["threshold"] else None
        return Assertion(match["type"], (match["value"] or "").strip(), threshold=threshold)
    return Assertion("equals", cell)


def _assertions(table: Table, row: list[Cell]) -> list[Assertion]:
    cells = (
        cell for name, cell in zip(table.headers, row, strict=True) if _EXPECTED.fullmatch(name)
    )
    return [_parsed(text) for cell in cells if (text := as_text(cell).strip())]


def _tag_name(header: str) -> str:
    return header.partition(":")[2].removesuffix("[]") * header.lower().startswith("__metadata:")


def tests_in_table(table: Table, left_out: Counter[str]) -> Iterator[dict[str, Any]]:
    """Yield each row as the test that a config would spell out."""
    for row in table.rows:
        asserted = [
            {"type": each.kind, "value": each.value, "threshold": each.threshold}
            for each in _assertions(table, row)
        ]
        test: dict[str, Any] = {"vars": {}, "metadata": {}, "assert": asserted}
        for header, cell in zip(table.headers, map(as_text, row), strict=True):
            if not header.startswith("__"):
                test["vars"][header] = cell.replace("\r\n", "\n")
            elif _EXPECTED.fullmatch(header) or not cell.strip():
                continue
            elif _tag_name(header):
                test["metadata"][_tag_name(header)] = cell.strip()
            elif header.lower() in _TEST_KEYS:
                test[_TEST_KEYS[header.lower()]] = cell.strip()
            else:
                left_out[f"the column {header}"] = 1
        yield test


def is_test_table(table: Table) -> bool:
    return any(map(TEST_COLUMN.match, table.headers))


def from_test_columns(table: Table) -> Table:
    """The table under our headers. To promptfoo every ordinary column is a variable.

    The scenario that it goes into has a recipe already, which compares with the expected answers.
    """
    left_out: Counter[str] = Counter()
    headers: dict[int, str] = {}
    for at, header in enumerate(table.headers):
        if not header.startswith("__"):
            headers[at] = header if header.startswith("var:") else f"var:{header}"
        elif _tag_name(header):
            headers[at] = f"tag:{_tag_name(header)}"
        elif header.lower() in _OUR_HEADERS:
            headers[at] = _OUR_HEADERS[header.lower()]
        elif not _EXPECTED.fullmatch(header):
            left_out[f"the column {header}"] = 1
    rows: list[list[Cell]] = []
    for row in table.rows:
        assertions = _assertions(table, row)
        left_out.update(f"the threshold of {a.kind}" for a in assertions if a.threshold is not None)
        found = expectation(assertions, left_out)
        checks = {(check.metric, check.options): check for check in found.checks}
        rows.append([*(row[at] for at in headers), found.text, checks_cell(tuple(checks.values()))])
    names = [*headers.values(), "expected", "case:checks"]
    if not any(row[-1] for row in rows):
        names, rows = names[:-1], [row[:-1] for row in rows]
    return Table(table.name, names, rows, table.notes + left_out_note(left_out))
