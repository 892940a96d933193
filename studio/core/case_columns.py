"""Cases seen as a table, with the columns that a spreadsheet of them would have."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Literal, NamedTuple

from studio.core.project import Case

Kind = Literal["name", "value", "expected", "wrong", "tag"]
_KINDS: tuple[Kind, ...] = ("name", "value", "expected", "wrong", "tag")


class Column(NamedTuple):
    kind: Kind
    name: str = ""  # of the variable or the tag
    position: int = 0  # in the list of expected or known-wrong answers

    def text(self, case: Case) -> str | None:
        """None where the case has nothing in this column."""
        if self.kind == "name":
            return case.name
        if self.kind in ("value", "tag"):
            return (case.values if self.kind == "value" else case.tags).get(self.name)
        answers = case.expected if self.kind == "expected" else case.wrong
        return answers[self.position] if self.position < len(answers) else None


def columns_for(variables: Sequence[str], cases: Sequence[Case]) -> list[Column]:
    names = dict.fromkeys((*variables, *(name for case in cases for name in case.values)))
    expected = max((len(case.expected) for case in cases), default=0)
    wrong = max((len(case.wrong) for case in cases), default=0)
    return [
        Column("name"),
        *(Column("value", name) for name in names),
        *(Column("expected", position=at) for at in range(max(1, expected))),
        *(Column("wrong", position=at) for at in range(wrong)),
        *(Column("tag", tag) for tag in dict.fromkeys(t for case in cases for t in case.tags)),
    ]


def merged(*lists: Iterable[Column]) -> list[Column]:
    distinct = dict.fromkeys(column for columns in lists for column in columns)
    return sorted(distinct, key=lambda column: (_KINDS.index(column.kind), column.position))


def with_cells(case: Case, cells: Mapping[Column, str]) -> Case:
    """A blank answer or tag is dropped. A blank value stays: it is empty on purpose."""
    name, values, tags = case.name, dict(case.values), dict(case.tags)
    answers = {"expected": dict(enumerate(case.expected)), "wrong": dict(enumerate(case.wrong))}
    for column, text in cells.items():
        if column.kind == "name":
            name = " ".join(text.split()) or name
        elif column.kind == "value":
            values[column.name] = text
        elif column.kind == "tag":
            tags[column.name] = text.strip()
        else:
            answers[column.kind][column.position] = text
    expected, wrong = (
        tuple(text for _, text in sorted(texts.items()) if text.strip())
        for texts in answers.values()
    )
    tags = {tag: group for tag, group in tags.items() if group}
    return replace(case, name=name, values=values, expected=expected, wrong=wrong, tags=tags)
