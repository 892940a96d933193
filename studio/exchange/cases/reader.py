"""From a table to cases."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from studio.core.cases.choices import LETTERS, resolved, without_gaps
from studio.core.cases.columns import expected_in_cell, listed
from studio.core.errors import InputError
from studio.core.formatting import count, folded, listing
from studio.core.ids import new_id
from studio.core.setup.project import Case
from studio.exchange.attachments.finder import FileFinder, FileReference, looks_like_file
from studio.exchange.cases.chat_table import AttachedCell, from_chats
from studio.exchange.cases.column_roles import ColumnRole, plain_roles, recogniser
from studio.exchange.cases.json_cells import items_in_cell
from studio.exchange.cases.named_files import with_named_files
from studio.exchange.files import with_plain_newlines
from studio.exchange.project_text.recipe_entries import checks_in_cell
from studio.exchange.promptfoo.csv_tests import from_test_columns, is_test_table
from studio.exchange.tables import read_sheet
from studio.exchange.tables.encodings import guess_note
from studio.exchange.tables.header_row import Cell
from studio.exchange.tables.json_rows import as_text
from studio.exchange.tables.sheet import FORMULA_START, Sheet, Table, guessed_header, table_of
from studio.kinds.multiple_choice.reading import relettered
from studio.kinds.typed.field_types import joined_items

_LISTS = ("expected", "accepted", "wrong", "choice")  # the roles that several columns may have
_JSON = ("history", "tools", "calls")


def cases_table(sheet: Sheet, header_at: int | None, variables: Sequence[str] = ()) -> Table:
    table = table_of(sheet, header_at)
    return from_test_columns(table) if is_test_table(table) else from_chats(table, variables)


def read_table(
    path: Path,
    variables: Sequence[str] = (),
    sheet: str = "",
    encoding: str = "",
    fields: Sequence[str] = (),
    *,
    root: Path | None = None,
    prefer_text: bool = False,
) -> Table:
    is_known = recogniser([*variables, *fields])
    found = read_sheet(path, is_known, sheet, encoding, root=root, prefer_text=prefer_text)
    found.notes += [] if encoding else guess_note(found.encoding)
    return cases_table(found, guessed_header(found, is_known), variables)


def read_cases(
    path: Path,
    variables: Sequence[str] = (),
    sheet: str = "",
    fields: Sequence[str] = (),
    encoding: str = "",
    *,
    root: Path | None = None,
) -> tuple[tuple[Case, ...], list[str]]:
    """The cases, and notes on what was skipped. No file outside `root` is read for them.

    There is no preview in which to put a guess right, so only a `file:` column names files.
    """
    table = read_table(path, variables, sheet, encoding, fields, root=root, prefer_text=True)
    roles = plain_roles(table, variables, fields)
    if path.is_dir() and len(variables) == 1:
        roles = [
            ColumnRole("value", variables[0]) if role.kind == "value" else role for role in roles
        ]
    unnamed = [f"Skipped {count(len(table.unnamed), 'column')} with text but no name."]
    cases, notes = with_named_files(cases_of(table, roles, variables), FileFinder(path, root))
    return cases, table.notes + unnamed * bool(table.unnamed) + notes


def check_roles(table: Table, roles: Sequence[ColumnRole]) -> None:
    single = Counter(role for role in roles if role.kind not in ("skip", *_LISTS))
    # Headers that differ in letter case alone are one name, unless var: or tag: spells them out.
    alike = Counter(
        folded(h)
        for h, role in zip(table.headers, roles, strict=True)
        if role == ColumnRole("value", h)
    )
    twice = [
        f"“{header}”"
        for header, role in zip(table.headers, roles, strict=True)
        if single[role] > 1 or (role.kind == "value" and alike[folded(header)] > 1)
    ]
    if twice:
        raise InputError(
            f"In {table.name}, the columns {listing(twice)} stand for the same thing. Rename one, "
            "or leave it out."
        )


def _uses(
    table: Table, roles: Sequence[ColumnRole], variables: Sequence[str]
) -> list[tuple[int, ColumnRole]]:
    """Each column's position with its role. A column may serve twice."""

    def rank(use: tuple[int, ColumnRole]) -> int:
        """“expected 2” comes after “expected”, wherever its column stands."""
        at, role = use
        return 0 if role.name else int(re.sub(r"\D", "", table.headers[at])[:6] or 0)

    uses = sorted(((at, role) for at, role in enumerate(roles) if role.kind != "skip"), key=rank)
    filled = {role.variable for role in roles}
    lacking = {folded(name): name for name in variables if name not in filled}
    for at, role in list(uses):
        header = folded(table.headers[at])
        if header == "category" and role.kind == "expected":
            uses.append((at, ColumnRole("tag", "category")))
        # The prompt asks for it, whatever else it is.
        if header in lacking and not role.variable:
            uses.append((at, ColumnRole("value", lacking[header])))
    return uses


def cases_of(
    table: Table, roles: Sequence[ColumnRole], variables: Sequence[str] = (), first_number: int = 1
) -> tuple[Case, ...]:
    check_roles(table, roles)
    uses = _uses(table, roles, variables)
    ours = ColumnRole("id") in roles
    guarded = ours and table.name.lower().endswith(".csv")
    ids: set[str] = set()

    def text_of(cell: Cell, *, trimmed: bool) -> str:
        text = cell if type(cell) is str else as_text(cell)
        if ours:  # our own export comes back to the letter
            return text[1:] if guarded and text[:1] == "'" and FORMULA_START.match(text) else text
        text = text.replace("\r\n", "\n")
        return text.strip() if trimmed else text

    def case(number: int, row: list[Cell]) -> Case:
        singles: dict[str, str] = {}
        maps: dict[str, dict[str, str]] = {"value": {}, "tag": {}, "answer": {}}
        lists: dict[str, list[str]] = {kind: [] for kind in _LISTS}
        fields: dict[str, str] = {}
        files = {}
        for at, (kind, name) in uses:
            cell = row[at]
            if kind in lists:
                parts = cell if isinstance(cell, list) else [cell]
                texts = (text_of(part, trimmed=True) for part in parts)
                lists[kind] += texts if ours or kind == "choice" else filter(str.strip, texts)
            elif kind == "field":
                text = joined_items(cell) if isinstance(cell, list) else text_of(cell, trimmed=True)
                if text.strip():
                    fields[name] = expected_in_cell(text)
            elif kind in ("value", "file"):
                text = text_of(cell, trimmed=False)
                if isinstance(cell, AttachedCell):
                    files[name] = cell.value.file
                elif isinstance(cell, FileReference) or (kind == "file" and looks_like_file(text)):
                    text = FileReference(text) if table.path else str(text)
                # A variable may have a column of texts and one of files. A row fills in either.
                if cell is not None and (text or name not in maps["value"]):
                    maps["value"][name] = text
            elif (text := text_of(cell, trimmed=True)).strip():
                maps.get(kind, singles)[name or kind] = text
        # A row that was copied in a spreadsheet has the id of its original.
        case_id = singles.get("id", "").strip()
        if not case_id or case_id in ids:
            case_id = new_id()
        ids.add(case_id)
        name = singles.get("name", f"Case {number}")
        unfilled = with_plain_newlines(singles.get("unfilled", "")).split("\n")
        items = {k: items_in_cell(f"case:{k}", singles[k], name) for k in _JSON if k in singles}
        return Case(
            name,
            {n: value for n, value in maps["value"].items() if value or n not in unfilled},
            listed(lists["expected"]),
            listed(lists["wrong"]),
            maps["tag"],
            listed(lists["choice"]),
            enabled=folded(singles.get("off", "no")) in ("no", "false", "0"),
            id=case_id,
            answers=maps["answer"],
            checks=checks_in_cell(singles["checks"], name) if "checks" in singles else (),
            fields=fields,
            accepted=listed(lists["accepted"]),
            files=files,
            history=items.get("history", ()),
            tools=items.get("tools", ()),
            calls=items.get("calls"),
        )

    cases = tuple(case(number, row) for number, row in enumerate(table.rows, first_number))
    if ColumnRole("choice") not in roles:
        return cases
    if not ours:
        return _with_keys_read(cases, table.name)
    # Our own export has the words, to the letter, unless two choices share them.
    return tuple(
        resolved(c) if re.fullmatch(r"\w(, \w)*", "|".join(c.expected)) else c for c in cases
    )


def _with_keys_read(cases: Sequence[Case], name: str) -> tuple[Case, ...]:
    """The column of right answers may hold words, letters or numbers, and all rows alike."""
    keys = [(key, case.choices) for case in cases if case.choices for key in case.expected]
    if all(key.isdecimal() for key, _ in keys) and any(key not in its for key, its in keys):
        numbers = {int(key) for key, _ in keys}
        most = max(len(its) for _, its in keys)
        if 0 not in numbers and most not in numbers:
            raise InputError(
                f"In {name}, the right answers are numbers, but nothing shows whether they count "
                "from 0 or from 1. Write them as letters."
            )
        first = min(1, *numbers)

        def lettered(key: str) -> str:
            return LETTERS[int(key) - first] if int(key) - first < len(LETTERS) else key

        cases = [
            replace(c, expected=tuple(map(lettered, c.expected))) if c.choices else c for c in cases
        ]
    by_letter = all(len(key) < 2 for case in cases for key in case.expected)
    return tuple(_closed_up(resolved(case, letters_first=by_letter)) for case in cases)


def _closed_up(case: Case) -> Case:
    """Leave out the blank choices. That moves letters, also in answers from elsewhere."""
    order = [at for at, text in enumerate(case.choices) if text]
    answers = {name: relettered(text, case.choices, order) for name, text in case.answers.items()}
    return without_gaps(replace(case, answers=answers))
