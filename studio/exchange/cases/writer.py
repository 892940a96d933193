"""Cases as a table that a spreadsheet opens and that reads back unchanged."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from studio.core.cases.choices import letters_of
from studio.core.cases.columns import CaseColumn, columns_for
from studio.core.formatting import folded
from studio.core.setup.project import Case
from studio.exchange.attachments.writer import FileWriter
from studio.exchange.cases.column_roles import recogniser
from studio.exchange.cases.json_cells import json_cell
from studio.exchange.project_text.recipe_entries import checks_cell
from studio.exchange.tables.sheet import FORMULA_START
from studio.exchange.tables.writing import write_table


def _header(column: CaseColumn, variables: Counter[str]) -> str:
    if column.kind == "value":
        name = column.name
        mistakable = recogniser()(name) or variables[folded(name)] > 1 or FORMULA_START.match(name)
        return f"var:{name}" if mistakable else name
    if column.kind in ("tag", "field", "answer"):
        return f"{'model' if column.kind == 'answer' else column.kind}:{column.name}"
    name = "case:accepted" if column.kind == "accepted" else column.kind
    return f"{name} {column.position + 1}" if column.position else name


def _with_calls_as_text(case: Case) -> Case:
    """A scenario that expects calls reads them back from the expected answer."""
    cell = CaseColumn("calls").text(case)
    return case if cell is None else replace(case, expected=(cell,))


def _rows(cases: Sequence[Case]) -> Iterator[list[str]]:
    cases = list(map(_with_calls_as_text, cases))
    columns = columns_for((), cases, ("expected", "wrong"))
    variables = Counter(folded(column.name) for column in columns if column.kind == "value")
    choices = max((len(case.choices) for case in cases), default=0)
    headers = [_header(column, variables) for column in columns]
    names = [column.name for column in columns if column.kind == "value"]
    # An empty cell cannot say whether its value is empty on purpose.
    unfilled = ["case:unfilled"] * any(len(case.values) < len(names) for case in cases)
    checks = ["case:checks"] * any(case.checks for case in cases)
    lists = [name for name in ("history", "tools") if any(getattr(c, name) for c in cases)]
    lists += ["calls"] * any(case.calls is not None for case in cases)
    yield [
        *headers,
        *(f"choice:{n + 1}" for n in range(choices)),
        *unfilled,
        *checks,
        *(f"case:{name}" for name in lists),
        "case:off",
        "case:id",
    ]
    for case in cases:
        if case.right:  # its words would mark a twin as right too
            case = replace(case, expected=(letters_of(case.right),))
        cells = [column.text(case) or "" for column in columns]
        cells += [*case.choices, *[""] * (choices - len(case.choices))]
        cells += ["\n".join(name for name in names if name not in case.values)] * len(unfilled)
        cells += [checks_cell(case.checks)] * len(checks)
        # An empty list of calls says that none is expected.
        given = {"history": case.history or None, "tools": case.tools or None, "calls": case.calls}
        cells += ["" if given[name] is None else json_cell(given[name]) for name in lists]
        yield [*cells, "" if case.enabled else "yes", case.id]


def export_cases(cases: Sequence[Case], path: Path) -> None:
    """Attached files go into a folder beside the table, and their cells name them."""
    writer = FileWriter(path)

    def with_paths(case: Case) -> Case:
        paths = {name: writer.reference(file) for name, file in case.files.items()}
        return replace(case, values=case.values | paths) if paths else case

    write_table(_rows(list(map(with_paths, cases))), "Cases", path)
