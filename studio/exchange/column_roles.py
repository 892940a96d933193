"""What each column of a table is for."""

import re
from collections.abc import Sequence
from statistics import fmean
from typing import Literal, NamedTuple

from studio.core.prompt_advice import lookalike
from studio.core.wording import folded
from studio.exchange.promptfoo_tests import TEST_COLUMN
from studio.exchange.tables.header_row import IsKnown
from studio.exchange.tables.sheet import Table

Kind = Literal[
    "skip", "name", "value", "expected", "wrong", "tag", "answer", "choice", "id", "off", "unfilled"
]


class Role(NamedTuple):
    kind: Kind
    name: str = ""  # of the variable, the tag or the model


_BY_NAME: dict[Kind, re.Pattern[str]] = {
    "name": re.compile("name"),
    "expected": re.compile(r"(expected(answers?)?|references?|answer|alsoaccepted)\d*"),
    "wrong": re.compile(r"(known)?wrong(answers?)?\d*"),
    "id": re.compile("case:id"),
    "off": re.compile("case:off"),
    "unfilled": re.compile("case:unfilled"),
    "choice": re.compile(r"choice:\d+"),
}
_PREFIXES: dict[str, Kind] = {"tag": "tag", "var": "value", "model": "answer"}
_STAND_INS = ("label", "category")  # the expected answer, where no column says that it is
# Headers that hint at the expected answer, the surer ones first.
_ANSWER_WORDS = ("expect|correct|right|ideal|gold|target|truth|solution", "answer|summary|output")


def stated_role(header: str) -> Role | None:
    """The role that the header gives by itself."""
    prefix, colon, name = header.partition(":")
    if colon and name.strip() and folded(prefix) in _PREFIXES:
        return Role(_PREFIXES[folded(prefix)], name.strip())
    if folded(header) == "category":
        return Role("tag", "category")
    return next((Role(k) for k, names in _BY_NAME.items() if names.fullmatch(folded(header))), None)


def recogniser(variables: Sequence[str] = ()) -> IsKnown:
    """Tells the headers that mean something, to us, to promptfoo or to the prompt."""
    names = {"label", *map(folded, variables)}
    return lambda text: (
        len(text) < 200
        and (
            folded(text) in names or bool(TEST_COLUMN.match(text)) or stated_role(text) is not None
        )
    )


def plain_roles(table: Table, variables: Sequence[str] = ()) -> list[Role]:
    """By the headers alone, as the manual has it. Variables take the prompt's spelling."""
    spelling = {folded(name): name for name in variables}
    roles = [stated_role(header) or Role("value", header) for header in table.headers]
    for at, role in enumerate(roles):
        if at in table.unnamed:
            roles[at] = Role("skip")
        elif role.kind == "value" and role.name not in variables:
            roles[at] = Role("value", spelling.get(folded(role.name), role.name))
    if Role("expected") not in roles:
        headers = [folded(header) for header in table.headers]
        for name in [name for name in _STAND_INS if name in headers][:1]:
            roles[headers.index(name)] = Role("expected")
    return roles


def guessed_roles(table: Table, variables: Sequence[str], prompt_text: str = "") -> list[Role]:
    """Also by the cells, which is bolder: for a preview in which the user can put it right."""
    roles = plain_roles(table, variables)
    if Role("id") in roles:  # our own export says what each column is
        return roles
    sample = [[str(row[at] or "").strip() for row in table.rows[:200]] for at in range(len(roles))]
    length = [fmean(map(len, cells)) for cells in sample]
    variety = [len(set(filter(None, cells))) for cells in sample]
    free = [
        at for at, role in enumerate(roles) if role.kind == "value" and role.name not in variables
    ]

    def take(at: int | None, role: Role) -> None:
        if at is not None:
            roles[at] = role
            free[:] = (other for other in free if other != at)

    def is_grouping(at: int) -> bool:
        return 1 < variety[at] <= 0.6 * len(sample[at]) and length[at] < 40

    for at in [at for at in free if not variety[at]]:
        take(at, Role("skip"))
    unfilled = [name for name in variables if Role("value", name) not in roles]
    for name in list(unfilled):
        if alike := lookalike(name, [roles[at].name for at in free]):
            take(roles.index(Role("value", alike)), Role("value", name))
            unfilled.remove(name)
    for at, header in enumerate(table.headers):  # as often a ticket's number as an answer
        if (
            folded(header) == "reference"
            and all(re.fullmatch(r"\S*\d\S*", cell) for cell in sample[at])
            and Role("name") not in roles
        ):
            roles[at] = Role("name")
    if Role("expected") not in roles:
        hinted = [
            at
            for words in _ANSWER_WORDS
            for at in free
            if re.search(words, folded(table.headers[at]))
        ]
        # A prompt that sorts into categories names them.
        named = [
            at
            for at, role in enumerate(roles)
            if (at in free or role.kind == "tag")
            and is_grouping(at)
            and all(cell.casefold() in prompt_text.casefold() for cell in sample[at])
        ]
        stand_ins = [at for at, header in enumerate(table.headers) if folded(header) in _STAND_INS]
        take(next(iter((*named, *hinted, *stand_ins)), None), Role("expected"))
    if len(unfilled) == 1:
        take(max(free, key=length.__getitem__, default=None), Role("value", unfilled[0]))
    if (
        Role("name") not in roles
        and free[:1] == [0]
        and variety[0] == len(sample[0])
        and length[0] < 20
        and variables
        and len(unfilled) < 2
    ):
        take(0, Role("name"))
    if Role("expected") not in roles and free and variables:
        worded = [at for at in free if any(map(str.isalpha, "".join(sample[at])))]
        take(next(filter(is_grouping, worded), (worded or free)[-1]), Role("expected"))
    for at in list(filter(is_grouping, free)):
        take(at, Role("tag", table.headers[at]))
    return roles


def role_choices(header: str, current: Role, variables: Sequence[str]) -> list[Role]:
    """What the user may make of a column."""
    stated = stated_role(header)
    name = (
        stated.name
        if stated and stated.name
        else " ".join(re.sub(r'[{}"]', " ", header).split())[:100]
    )
    choices = [
        *(Role("value", variable) for variable in variables),
        *(Role("expected"), Role("wrong"), Role("name"), Role("tag", name)),
        *(Role("value", name), Role("answer", name), Role("skip")),
    ]
    similar = [role for role in choices if role.kind == current.kind and role.name not in variables]
    if current not in choices and similar:
        choices.remove(similar[0])
    return list(dict.fromkeys([*choices, current]))
