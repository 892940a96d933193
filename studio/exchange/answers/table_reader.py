"""A table of answers to score, each with its expected answers."""

from pathlib import Path

from studio.core.errors import InputError
from studio.core.formatting import folded, listing
from studio.exchange.cases.column_roles import ColumnRole, plain_roles
from studio.exchange.cases.reader import cases_of, read_table


def _role(header: str, among_cases: ColumnRole) -> ColumnRole:
    if folded(header) == "answer":
        return ColumnRole("value", "answer")
    return among_cases if among_cases.kind == "expected" else ColumnRole("skip")


def read_answers(
    path: Path, encoding: str = ""
) -> tuple[list[tuple[str, tuple[str, ...]]], list[str]]:
    """Each row's answer with its expected answers, and notes on what was skipped."""
    table = read_table(path, encoding=encoding)
    roles = list(map(_role, table.headers, plain_roles(table)))
    if not {ColumnRole("value", "answer"), ColumnRole("expected")} <= set(roles):
        found = listing(f"“{header}”" for header in table.headers)
        raise InputError(f"{table.name} needs the columns “answer” and “expected”; it has {found}.")
    cases = cases_of(table, roles)
    for number, case in enumerate(cases, 1):
        if not (case.values and case.expected):
            lacking = "expected answer" if case.values else "answer"
            raise InputError(f"{table.name}: row {number} has no {lacking}.")
    return [(case.values["answer"], case.expected) for case in cases], table.notes
