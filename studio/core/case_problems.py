"""What is wrong with a case, cell by cell."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from studio.core.case_columns import Column, columns_for
from studio.core.project import Case


class Problem(NamedTuple):
    title: str  # short enough for a cell
    advice: str


def has_expected(case: Case) -> bool:
    return any(text.strip() for text in case.expected)


def _duplicates(cases: Sequence[Case], used: Sequence[str]) -> dict[str, str]:
    """For the id of each case that asks what an earlier one asks, that one's name."""
    first: dict[tuple[str, ...], Case] = {}
    found = {}
    for case in cases:
        question = tuple([case.values.get(name, "").strip() for name in used])
        if case.enabled and any(question) and first.setdefault(question, case) is not case:
            found[case.id] = first[question].name
    return found


def cell_problem(
    case: Case, column: Column, used: Collection[str], twin: str | None
) -> Problem | None:
    """`twin` is the name of the case that this one repeats."""
    if not case.enabled:
        return None
    if column.kind == "value" and column.name in used:
        if column.name not in case.values:
            return Problem(
                "Needs a value", "Type one, or press Delete to leave it empty on purpose."
            )
        if not case.values[column.name].strip():
            return Problem("Empty", "The prompt will have nothing in this place.")
        if twin is not None:
            return Problem(
                "Duplicate", f"“{twin}” asks the same, so this question would count twice."
            )
    if column.kind == "expected" and column.position == 0 and not has_expected(case):
        return Problem("Needs an answer", "Without an expected answer, this case cannot be scored.")
    return None


class Survey(NamedTuple):
    columns: list[Column]
    twins: dict[str, str]
    troubled: list[int]  # the positions of the cases with a problem
    switched_off: int


def survey(cases: Sequence[Case], used: Sequence[str]) -> Survey:
    twins = _duplicates(cases, used)
    checked = [*(Column("value", name) for name in used), Column("expected")]
    troubled = [
        position
        for position, case in enumerate(cases)
        if any(cell_problem(case, column, used, twins.get(case.id)) for column in checked)
    ]
    return Survey(
        columns_for(used, cases), twins, troubled, sum(not case.enabled for case in cases)
    )
