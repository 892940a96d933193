"""What each column of a table is for."""

import re
from collections.abc import Sequence
from typing import Literal, NamedTuple

from studio.core.formatting import folded
from studio.exchange.cases.json_cells import (
    CALLS,
    HISTORY,
    INSTRUCTIONS,
    INSTRUCTIONS_VARIABLE,
    TOOLS,
)
from studio.exchange.promptfoo.csv_tests import TEST_COLUMN
from studio.exchange.tables.header_row import IsKnown
from studio.exchange.tables.sheet import Table

Kind = Literal[
    "skip",
    "name",
    "value",
    "file",
    "expected",
    "field",
    "accepted",
    "wrong",
    "tag",
    "answer",
    "choice",
    "id",
    "off",
    "unfilled",
    "checks",
    "history",
    "tools",
    "calls",
]


class ColumnRole(NamedTuple):
    kind: Kind
    name: str = ""  # of the variable, the field, the tag or the model

    @property
    def variable(self) -> str:
        """The variable that the column fills in, with its texts or with the files that it names."""
        return self.name if self.kind in ("value", "file") else ""


_BY_NAME: dict[Kind, re.Pattern[str]] = {
    "name": re.compile("name"),
    "expected": re.compile(r"(expected(answers?)?|references?|answer|alsoaccepted)\d*"),
    "wrong": re.compile(r"(known)?wrong(answers?)?\d*"),
    "id": re.compile("case:id"),
    "off": re.compile("case:off"),
    "unfilled": re.compile("case:unfilled"),
    "checks": re.compile("case:checks"),
    "history": re.compile(HISTORY),
    "tools": re.compile(TOOLS),
    "calls": re.compile(CALLS),
    "accepted": re.compile(r"case:accepted\d*"),
    "choice": re.compile(r"choice:\d+"),
}
_PREFIXES: dict[str, Kind] = {
    "tag": "tag",
    "var": "value",
    "file": "file",
    "field": "field",
    "model": "answer",
}
STAND_INS = ("label", "category")  # the expected answer, where no column says that it is


def stated_role(header: str) -> ColumnRole | None:
    """The role that the header gives by itself."""
    prefix, colon, name = header.partition(":")
    if colon and name.strip() and folded(prefix) in _PREFIXES:
        return ColumnRole(_PREFIXES[folded(prefix)], name.strip())
    if folded(header) == INSTRUCTIONS:
        return ColumnRole("value", INSTRUCTIONS_VARIABLE)
    if folded(header) == "category":
        return ColumnRole("tag", "category")
    return next(
        (ColumnRole(k) for k, names in _BY_NAME.items() if names.fullmatch(folded(header))), None
    )


def recogniser(variables: Sequence[str] = ()) -> IsKnown:
    """Return a test for headers that mean something to us, to promptfoo or to the prompt."""
    names = {"label", *map(folded, variables)}

    def is_known(text: str) -> bool:
        if len(text) >= 200:
            return False
        return bool(folded(text) in names or TEST_COLUMN.match(text) or stated_role(text))

    return is_known


def plain_roles(
    table: Table, variables: Sequence[str] = (), fields: Sequence[str] = ()
) -> list[ColumnRole]:
    """Assign roles by the headers alone. Variables and fields take the scenario's spelling."""
    spelling = {folded(name): name for name in variables}
    roles = [stated_role(header) or ColumnRole("value", header) for header in table.headers]
    field_names = {folded(name): name for name in fields}
    for at, role in enumerate(roles):
        name = role.name if role.kind == "field" else table.headers[at]
        if at in table.unnamed:
            roles[at] = ColumnRole("skip")
        elif folded(name) in field_names:
            roles[at] = ColumnRole("field", field_names[folded(name)])
        elif role.variable and role.name not in variables:
            roles[at] = ColumnRole(role.kind, spelling.get(folded(role.name), role.name))
    if ColumnRole("expected") not in roles and not fields:
        headers = [folded(header) for header in table.headers]
        for name in [name for name in STAND_INS if name in headers][:1]:
            roles[headers.index(name)] = ColumnRole("expected")
    return roles
