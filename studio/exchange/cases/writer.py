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
from studio.exchange.cases.json_cells import CALLS, json_cell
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


def _rows(cases: Sequence[Case], paths: Sequence[dict[str, str]]) -> Iterator[list[str]]:
    """`paths` has, for each case, the path of each variable's file."""
    has_calls = any(case.calls is not None for case in cases)
    only_calls = has_calls and not any(case.expected for case in cases)
    columns = columns_for((), cases, ("wrong",) if only_calls else ("expected", "wrong"))
    names = [column.name for column in columns if column.kind == "value"]
    # A variable that has files in some cases and texts in others gets a column for each.
    attached = list(dict.fromkeys(name for each in paths for name in each))
    for name in attached:
        if not any(case.values.get(name) and name not in case.files for case in cases):
            columns.remove(CaseColumn("value", name))
    variables = Counter(folded(column.name) for column in columns if column.kind == "value")
    choices = max((len(case.choices) for case in cases), default=0)
    headers = [_header(column, variables) for column in columns]
    # An empty cell cannot say whether its value is empty on purpose.
    unfilled = ["case:unfilled"] * any(len(case.values) < len(names) for case in cases)
    checks = ["case:checks"] * any(case.checks for case in cases)
    lists = [name for name in ("history", "tools") if any(getattr(c, name) for c in cases)]
    yield [
        headers[0],
        *(f"file:{name}" for name in attached),
        *headers[1:],
        *[CALLS] * has_calls,
        *(f"choice:{n + 1}" for n in range(choices)),
        *unfilled,
        *checks,
        *(f"case:{name}" for name in lists),
        "case:off",
        "case:id",
    ]
    for case, its_paths in zip(cases, paths, strict=True):
        if case.right:  # its words would mark a twin as right too
            case = replace(case, expected=(letters_of(case.right),))
        typed = (
            replace(case, values=case.values | dict.fromkeys(its_paths, "")) if its_paths else case
        )
        cells = [column.text(typed) or "" for column in columns]
        cells[1:1] = (its_paths.get(name, "") for name in attached)
        cells += [CaseColumn("calls").text(case) or ""] * has_calls
        cells += [*case.choices, *[""] * (choices - len(case.choices))]
        cells += ["\n".join(name for name in names if name not in case.values)] * len(unfilled)
        cells += [checks_cell(case.checks)] * len(checks)
        cells += [json_cell(items) if (items := getattr(case, name)) else "" for name in lists]
        yield [*cells, "" if case.enabled else "yes", case.id]


def export_cases(cases: Sequence[Case], path: Path) -> None:
    """Attached files go into a folder beside the table, and their cells name them."""
    writer = FileWriter(path)
    paths = [{name: writer.write(f) for name, f in case.files.items()} for case in cases]
    write_table(_rows(cases, paths), "Cases", path)
