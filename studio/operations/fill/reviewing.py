"""Checking a filled sheet by hand, and saying how far it can be trusted."""

import random
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from studio.analysis.scores.score_format import percent
from studio.analysis.statistics import interval
from studio.core.cases.copies import copy_key
from studio.core.formatting import count, when
from studio.core.ids import new_id
from studio.core.prompts.template import variables
from studio.core.setup.project import Case, Scenario
from studio.kinds.interface.filling import SheetValue
from studio.kinds.registry import kind_of
from studio.operations.fill.result import FilledSheet

SPOT_CHECK_ROWS = 20


def promise_in_words(filled: FilledSheet) -> str:
    if (promise := filled.rule.promise) is None:
        return filled.rule.no_promise
    short = when(
        promise.accuracy < filled.accuracy,
        " That is less than you asked for, so check unmarked rows too, or add more cases.",
    )
    return (
        f"Unmarked rows were right {percent(promise.accuracy)} of the time (likely "
        f"{promise.low:.0%} to {promise.high:.0%}), in a test on "
        f"{count(promise.unmarked, 'case')}.{short}"
    )


def marks_in_words(filled: FilledSheet) -> str:
    marked, asked = len(filled.marked), sum(row.case is not None for row in filled.rows)
    if marked in (0, asked):
        return f"{'Every' if marked else 'No'} row is marked."
    return f"{marked:,} of {count(asked, 'row')} {'is' if marked == 1 else 'are'} marked."


def rows_to_review(filled: FilledSheet) -> list[int]:
    """The first of each set of equal marked rows, since a correction holds for them all."""
    first = {id(filled.rows[at].case): at for at in reversed(filled.marked)}
    return sorted(first.values())


def rows_to_spot_check(filled: FilledSheet) -> list[int]:
    return random.sample(filled.unchecked, min(len(filled.unchecked), SPOT_CHECK_ROWS))


def spot_check_in_words(right: Sequence[bool]) -> str:
    likely = interval(np.array(right, dtype=float), np.ones(len(right))) if right else None
    if likely is None:
        return ""
    return (
        f"Spot-check: {sum(right)} of {len(right)} unmarked rows were right, so on this sheet "
        f"likely {likely[0]:.0%} to {likely[1]:.0%} are."
    )


def cell_text(value: SheetValue, scenario: Scenario) -> str:
    """A value as the user would type it."""
    if isinstance(value, float):  # str() would write a small one as 1e-05
        digits = np.format_float_positional(value, trim="-")
        return digits.replace(".", scenario.answer.decimal or ".")
    return "" if value is None else str(value)


def new_cases(filled: FilledSheet, scenario: Scenario) -> list[Case]:
    """The checked rows that the scenario does not have yet, as solved cases."""
    kind, used = kind_of(scenario), variables([filled.task.prompt])
    known, found = {copy_key(case, used) for case in scenario.cases}, []
    if kind.sheet_headings(scenario) != filled.headings:
        return []
    for number, row in zip(filled.task.source.row_numbers, filled.rows, strict=True):
        if row.case and row.checked and (key := copy_key(row.case, used)) not in known:
            cells = list(filled.corrections[row.case.id].values())
            if filled.values_of(row.case, cells) is None:
                continue  # It was left without an answer, so there is nothing to expect.
            known.add(key)
            case = replace(row.case, id=new_id(), name=f"Row {number}", tags={"source": "reviewed"})
            found.append(kind.solved_by(scenario, case, cells))
    return found
