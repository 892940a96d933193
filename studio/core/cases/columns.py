"""Cases seen as a table, with the columns that a spreadsheet of them would have."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Literal, NamedTuple, get_args

from studio.core.cases.call_text import NOTHING_EXPECTED, calls_in_cell, format_calls
from studio.core.cases.choices import letters_of, resolved, right_positions, with_choices
from studio.core.setup.project import Case

ColumnKind = Literal[
    "name",
    "value",
    "choice",
    "right",
    "expected",
    "calls",
    "field",
    "accepted",
    "wrong",
    "tag",
    "answer",
]
USUAL_CHOICES = 4
# The kinds of column that show one item of a list, each with that list's name in a case.
_LISTS = {"choice": "choices", "expected": "expected", "accepted": "accepted", "wrong": "wrong"}


class CaseColumn(NamedTuple):
    kind: ColumnKind
    name: str = ""  # of the variable, the field, the tag or the model
    position: int = 0  # among the choices, or the expected, accepted or known-wrong answers

    def text(self, case: Case) -> str | None:
        """Return the case's text in this column, or None if it has none."""
        if self.kind == "name":
            return case.name
        if self.kind == "value":
            return case.values.get(self.name)
        if self.kind == "field":
            return (
                (case.fields[self.name] or NOTHING_EXPECTED) if self.name in case.fields else None
            )
        if self.kind == "calls":
            return None if case.calls is None else format_calls(case.calls)
        if self.kind in ("tag", "answer"):
            return (case.tags if self.kind == "tag" else case.answers).get(self.name)
        if self.kind == "right":
            return letters_of(right_positions(case)) or ", ".join(case.expected) or None
        answers: tuple[str, ...] = getattr(case, _LISTS[self.kind])
        return answers[self.position] if self.position < len(answers) else None


def columns_for(
    variables: Sequence[str],
    cases: Sequence[Case],
    answer_columns: Sequence[ColumnKind],
    field_names: Sequence[str] = (),
) -> list[CaseColumn]:
    def keys(field: str) -> dict[str, None]:
        return {key: None for case in cases for key in getattr(case, field)}

    def longest(field: str) -> int:
        return max((len(getattr(case, field)) for case in cases), default=0)

    widths = {
        "choice": longest("choices") or USUAL_CHOICES,
        "expected": longest("expected") or 1,
        "wrong": longest("wrong"),
    }
    answers = [
        CaseColumn(kind, position=at)
        for kind in answer_columns
        for at in range(widths.get(kind, 1))
    ]
    return [
        CaseColumn("name"),
        *(CaseColumn("value", name) for name in dict.fromkeys(variables) | keys("values")),
        *answers,
        *(CaseColumn("field", name) for name in dict.fromkeys(field_names) | keys("fields")),
        *(CaseColumn("accepted", position=at) for at in range(longest("accepted"))),
        *(CaseColumn("tag", tag) for tag in keys("tags")),
        *(CaseColumn("answer", model) for model in keys("answers")),
    ]


def merged(*lists: Iterable[CaseColumn]) -> list[CaseColumn]:
    distinct = dict.fromkeys(column for columns in lists for column in columns)
    kinds = get_args(ColumnKind)
    return sorted(distinct, key=lambda column: (kinds.index(column.kind), column.position))


def listed(answers: Sequence[str]) -> tuple[str, ...]:
    """Drop trailing blanks. Those between answers stay, so that each keeps its column."""
    end = max((at + 1 for at, text in enumerate(answers) if text.strip()), default=0)
    return tuple(text if text.strip() else "" for text in answers[:end])


def expected_in_cell(text: str) -> str:
    return "" if text.strip().casefold() == NOTHING_EXPECTED else text.strip()


def with_cells(case: Case, cells: Mapping[CaseColumn, str]) -> Case:
    """A blank tag is dropped. A blank value stays: it is empty on purpose."""
    name, before = case.name, case.values
    maps = {"value": dict(case.values), "tag": dict(case.tags), "answer": dict(case.answers)}
    lists = {kind: dict(enumerate(getattr(case, name))) for kind, name in _LISTS.items()}
    fields = dict(case.fields)
    for column, text in cells.items():
        if column.kind == "name":
            name = text if text.strip() else name
        elif column.kind in lists:
            lists[column.kind][column.position] = text
        elif column.kind == "right":
            continue
        elif column.kind == "calls":
            case = replace(case, calls=calls_in_cell(text))
        elif column.kind == "field" and text.strip():
            fields[column.name] = expected_in_cell(text)
        elif column.kind == "field":
            fields.pop(column.name, None)
        elif text.strip() or column.kind == "value":
            maps[column.kind][column.name] = text.strip() if column.kind == "tag" else text
        else:
            maps[column.kind].pop(column.name, None)
    choices, expected, accepted, wrong = (
        listed([texts.get(at, "") for at in range(max(texts, default=-1) + 1)])
        for texts in lists.values()
    )
    values, tags, answers = maps.values()
    case = replace(
        case, name=name, values=values, expected=expected, wrong=wrong, tags=tags, answers=answers
    )
    # A value that was typed over is no longer its file's.
    files = {name: file for name, file in case.files.items() if values[name] == before[name]}
    case = replace(case, fields=fields, accepted=accepted, files=files)
    if choices != case.choices:
        case = with_choices(case, choices)
    if (right := cells.get(CaseColumn("right"))) is not None:
        case = resolved(replace(case, expected=listed([right]), right=()), letters_first=True)
    return case
