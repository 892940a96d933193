"""The cells that hold expected values: what they complete from, sort by, and take from a reply."""

from collections.abc import Callable
from dataclasses import replace
from datetime import date
from fractions import Fraction

from studio.core.cases.columns import CaseColumn, with_cells
from studio.core.runs.answer import Answer
from studio.core.setup.answer_format import AnswerField
from studio.core.setup.project import Case, Scenario
from studio.kinds.registry import kind_of
from studio.scoring.readers.dates import parse_date
from studio.scoring.readers.numbers import expected_number


def _field_of(scenario: Scenario, column: CaseColumn) -> AnswerField:
    """The column's field. The one value of a label or a number is described as a field too."""
    kind = kind_of(scenario)
    if column.kind == "field" and column.name in kind.field_names(scenario):
        return next(each for each in kind.settled(scenario).fields if each.name == column.name)
    if column.kind == "expected" and scenario.answer.kind == "label":
        return AnswerField("", "one-of", kind.labels(scenario))
    is_number = column.kind == "expected" and scenario.answer.kind == "number"
    return AnswerField("", "number" if is_number else "text")


def listed_values(scenario: Scenario, column: CaseColumn) -> list[str] | None:
    """The values that the column's cells are chosen from, or None if they can be anything."""
    field = _field_of(scenario, column)
    if field.type == "yes-no":
        return ["yes", "no"]
    # A value comes before those that start with it, so that typing it in full gives just that.
    return sorted(field.options, key=str.casefold) if field.type == "one-of" else None


def sort_value(
    scenario: Scenario, column: CaseColumn
) -> Callable[[str], date | Fraction | None] | None:
    """How to read the column's cells, if they are dates or numbers."""
    answer, type_ = kind_of(scenario).settled(scenario), _field_of(scenario, column).type
    if type_ == "date":
        return lambda cell: parse_date(cell, answer.dates)
    return (lambda cell: expected_number(cell, answer.decimal)) if type_ == "number" else None


def with_answer_expected(scenario: Scenario, case: Case, answer: Answer) -> Case:
    """Add a text to the expected ones, or put the values that were read in place of theirs."""
    kind = kind_of(scenario)
    if kind.compares_texts:
        known = not answer.text or answer.text in case.expected
        return (
            case if known else replace(case, expected=(*filter(None, case.expected), answer.text))
        )
    if kind.offers_tools:
        cells = kind.sheet_values(scenario, case, answer)
        right = all(value.right for value in kind.compared_values(scenario, case, answer))
        return case if right or not cells else kind.solved_by(scenario, case, [str(cells[0])])
    comma = kind.settled(scenario).decimal == ","
    for value in kind.compared_values(scenario, replace(case, accepted=()), answer):
        if value.read is None or value.right:
            continue
        column = CaseColumn("field", value.name) if value.name else CaseColumn("expected")
        is_number = _field_of(scenario, column).type == "number"
        cell = value.read.replace(".", ",") if comma and is_number else value.read
        changed = with_cells(case if value.name else replace(case, expected=()), {column: cell})
        if not kind.cell_problem(scenario, changed, column):
            case = changed
    return case
