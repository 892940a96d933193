"""Guessing the columns' roles from their cells too. That is bolder than going by the headers, so it
is only for a preview in which the user can put it right."""

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from statistics import fmean

from studio.core.formatting import folded
from studio.core.prompts.advice import lookalike
from studio.exchange.cases.column_roles import STAND_INS, ColumnRole, plain_roles, stated_role
from studio.exchange.cases.named_files import with_file_roles
from studio.exchange.tables.sheet import Table

# Headers that hint at the expected answer, the surer ones first.
_ANSWER_WORDS = (
    "expect|correct|right|ideal|gold|target|truth|solution",
    "answer|summary|output|completion",
)
_CHOICE_HEADER = re.compile(r"(choice|option)s?([a-z]|\d+)?|(answer)?[a-j]")
_LABEL_HEADER = re.compile("team|queue|department|type|topic|intent|class|sentiment|categor|label")
_DATE = re.compile(r"\d{1,4}([-./])\d\d?\1\d{1,4}\b")
_EXPECTED, _NAME = ColumnRole("expected"), ColumnRole("name")
_FOR_ANSWERS = (_EXPECTED, ColumnRole("wrong"), ColumnRole("choice"))


@dataclass(slots=True)
class _Column:
    """A column whose role is being guessed, with a sample of its cells."""

    header: str
    cells: list[str]  # a sample
    role: ColumnRole
    free: bool  # nothing has claimed it yet

    @property
    def length(self) -> float:
        return fmean(map(len, self.cells))

    @property
    def variety(self) -> int:
        return len(set(filter(None, self.cells)))

    @property
    def is_grouping(self) -> bool:
        dated = all(_DATE.match(cell) for cell in self.cells if cell)
        return 1 < self.variety <= 0.6 * len(self.cells) and self.length < 40 and not dated

    @property
    def unlike_labels(self) -> tuple[bool, bool, int]:
        """For sorting: labels are headed as such, given to nearly every row, and few."""
        gaps = self.cells.count("") > len(self.cells) / 5
        return gaps, not _LABEL_HEADER.search(folded(self.header)), self.variety


def guessed_roles(
    table: Table, variables: Sequence[str], prompt_text: str = "", fields: Sequence[str] = ()
) -> list[ColumnRole]:
    roles = plain_roles(table, variables, fields)
    if ColumnRole("id") in roles:  # our own export says what each column is
        return roles
    columns = [
        _Column(
            header,
            [str(row[at] or "").strip() for row in table.rows[:200]],
            role,
            free=role.kind == "value"
            and role.name not in variables
            and at not in table.chat_columns,
        )
        for at, (header, role) in enumerate(zip(table.headers, roles, strict=True))
    ]

    def free() -> list[_Column]:
        return [column for column in columns if column.free]

    def give(role: ColumnRole, candidates: Iterable[_Column]) -> None:
        """Give the role to the first candidate, unless a column has it already."""
        if any(column.role == role for column in columns) or (fields and role == _EXPECTED):
            return
        if chosen := next(iter(candidates), None):
            chosen.role, chosen.free = role, False

    options = [column for column in free() if _CHOICE_HEADER.fullmatch(folded(column.header))]
    if len(options) > 1 or any(isinstance(table.rows[0][columns.index(c)], list) for c in options):
        for column in options:
            column.role, column.free = ColumnRole("choice"), False
    for column in free():
        if not column.variety:
            column.role, column.free = ColumnRole("skip"), False
    for name in (name for name in variables if ColumnRole("file", name) not in roles):
        give(ColumnRole("value", name), (c for c in free() if lookalike(name, [c.role.name])))
    unfilled = [n for n in variables if all(c.role.variable != n for c in columns)]
    give(_NAME, filter(_holds_reference_numbers, columns))
    give(_EXPECTED, _hinted_answers(columns, prompt_text.casefold()))
    if len(unfilled) == 1:
        give(ColumnRole("value", unfilled[0]), sorted(free(), key=lambda column: -column.length))
    if variables and len(unfilled) < 2:
        distinct = (c for c in columns[:1] if c.free and c.variety == len(c.cells))
        give(_NAME, (column for column in distinct if column.length < 20))
    if variables and ColumnRole("calls") not in roles:
        worded = [column for column in free() if any(map(str.isalpha, "".join(column.cells)))]
        labels = sorted((c for c in worded if c.is_grouping), key=lambda c: c.unlike_labels)
        give(_EXPECTED, (*labels, *reversed(worded or free())))
    if fields and all(column.role.kind != "field" for column in columns):
        # No header names a field, so the columns that are left over become the fields.
        for column in (c for c in columns if c.free or c.role == _EXPECTED):
            column.role, column.free = ColumnRole("field", column.header), False
    roles = [ColumnRole("tag", c.header) if c.free and c.is_grouping else c.role for c in columns]
    return with_file_roles(table, roles)


def _holds_reference_numbers(column: _Column) -> bool:
    """“Reference” heads a ticket's number as often as an answer."""
    numbers = all(re.fullmatch(r"\S*\d\S*", cell) for cell in column.cells)
    return folded(column.header) == "reference" and numbers


def _hinted_answers(columns: list[_Column], prompt_text: str) -> list[_Column]:
    # A prompt that sorts into categories names them.
    named = [
        column
        for column in columns
        if (column.free or column.role.kind == "tag")
        and column.is_grouping
        and all(cell.casefold() in prompt_text for cell in column.cells)
    ]
    worded = [
        c
        for words in _ANSWER_WORDS
        for c in columns
        if c.free and re.search(words, folded(c.header))
    ]
    return [*named, *worded, *(column for column in columns if folded(column.header) in STAND_INS)]


def likely_answer_header(headers: Collection[str]) -> str:
    found = (h for words in _ANSWER_WORDS for h in headers if re.search(words, folded(h)))
    return next(found, "")


def role_choices(
    header: str,
    current: ColumnRole,
    variables: Sequence[str],
    fields: Sequence[str] = (),
    *,
    names_files: bool = False,
) -> list[ColumnRole]:
    """List the roles that the user may give a column."""
    stated = stated_role(header)
    name = (stated and stated.name) or " ".join(re.sub(r'[{}"]', " ", header).split())[:100]
    choices = [
        *(ColumnRole("value", variable) for variable in variables),
        *(ColumnRole("file", variable) for variable in (*variables, name) if names_files),
        *(ColumnRole("field", field) for field in fields),
        *([ColumnRole("field", name)] if fields else _FOR_ANSWERS),
        ColumnRole("name"),
        *(ColumnRole(kind, name) for kind in ("tag", "value", "answer")),
        ColumnRole("skip"),
    ]
    similar = [
        role
        for role in choices
        if role.kind == current.kind and role.name not in (*variables, *fields)
    ]
    if current not in choices and similar:
        choices.remove(similar[0])
    return list(dict.fromkeys([*choices, current]))
