"""What is wrong with a case, cell by cell."""

from collections.abc import Callable, Collection, Sequence
from functools import partial
from typing import NamedTuple

from studio.core.cases.choices import right_positions
from studio.core.cases.columns import CaseColumn, ColumnKind, columns_for
from studio.core.cases.copies import compared_values, question_context
from studio.core.setup.project import Case

_EXPECTED = (CaseColumn("expected"), CaseColumn("calls"))


class CellProblem(NamedTuple):
    title: str  # short enough for a cell
    advice: str


BLANK_CALLS = CellProblem(
    "Needs an answer",
    "A blank is not scored. Give the expected action, or type (nothing) if none should be called.",
)

# Says whether a cell's expected value can be read, which only the kind of answer knows.
ValueProblem = Callable[[Case, CaseColumn], CellProblem | None]


def _none(case: Case, column: CaseColumn) -> None:
    return None


def has_expected(case: Case) -> bool:
    return (
        bool(case.fields) or case.calls is not None or any(text.strip() for text in case.expected)
    )


def question_key(case: Case, used: Sequence[str]) -> tuple[str, ...]:
    """Return a key that is equal for cases that ask the same question."""
    values = compared_values(case)
    return tuple([values.get(n, "").strip() for n in used]) + case.choices + question_context(case)


def cell_problem(
    case: Case,
    column: CaseColumn,
    used: Collection[str],
    duplicate_of: str | None,
    *,
    needs_answer: bool = True,
    field_names: Sequence[str] = (),
    value_problem: ValueProblem = _none,
) -> CellProblem | None:
    """`duplicate_of` is the name of the case that this one repeats."""
    if not case.enabled:
        return None
    if column.kind == "value" and column.name in used:
        if column.name not in case.values:
            return CellProblem(
                "Needs a value", "Type one, or press Delete to leave it empty on purpose."
            )
        if not case.values[column.name].strip():
            return CellProblem("Empty", "The prompt will have nothing in this place.")
        if duplicate_of is not None:
            return CellProblem(
                "Duplicate", f"“{duplicate_of}” asks the same, so this question would count twice."
            )
    if column.kind == "field" and field_names and column.name == field_names[0] and needs_answer:
        if not (case.checks or any(name in case.fields for name in field_names)):
            return CellProblem("Needs a value", "With no field filled in, this case is not scored.")
    elif column in _EXPECTED and needs_answer and not (has_expected(case) or case.checks):
        if column.kind == "calls":
            return BLANK_CALLS
        return CellProblem(
            "Needs an answer", "Without an expected answer, this case cannot be scored."
        )
    if column.kind in ("expected", "calls", "field"):
        return value_problem(case, column)
    if (
        column.kind == "choice"
        and column.position < max(2, len(case.choices))
        and not column.text(case)
    ):
        return CellProblem(
            "Needs a choice", "A case has at least two choices, with no gap among them."
        )
    if column.kind == "right" and not right_positions(case):
        title = "Not a choice" if case.expected else "Needs a letter"
        return CellProblem(title, "Type the right choice's letter, or several, as in “B, D”.")
    return None


class CaseValidation(NamedTuple):
    """What checking a scenario's cases found, with the columns that were checked."""

    columns: list[CaseColumn]
    first_by_question: dict[tuple[str, ...], Case]
    problem_rows: list[int]  # the positions of the cases with a problem
    switched_off: int

    def duplicate_of(self, case: Case, used: Sequence[str]) -> str | None:
        first = self.first_by_question.get(question_key(case, used), case)
        return None if first.id == case.id else first.name


def survey(
    cases: Sequence[Case],
    used: Sequence[str],
    answer_columns: Sequence[ColumnKind] = ("expected", "wrong"),
    *,
    needs_answer: bool = True,
    field_names: Sequence[str] = (),
    value_problem: ValueProblem = _none,
) -> CaseValidation:
    first_by_question = {
        question_key(case, used): case for case in reversed(cases) if case.enabled and used
    }
    off = sum(not case.enabled for case in cases)
    columns = columns_for(used, cases, answer_columns, field_names)
    found = CaseValidation(columns, first_by_question, [], off)
    with_problems = ("value", "choice", "right", "expected", "calls", "field")
    checked = [column for column in columns if column.kind in with_problems]
    problem = partial(
        cell_problem,
        needs_answer=needs_answer,
        field_names=field_names,
        value_problem=value_problem,
    )
    for position, case in enumerate(cases):
        duplicate_of = found.duplicate_of(case, used)
        if any(problem(case, column, used, duplicate_of) for column in checked):
            found.problem_rows.append(position)
    return found
