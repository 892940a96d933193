"""Edits of many cases at once. Rows are positions among a scenario's cases."""

import heapq
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import count, islice
from operator import itemgetter
from typing import Any
from unicodedata import normalize

from studio.core.cases.choices import without_choice
from studio.core.cases.columns import CaseColumn, with_cells
from studio.core.cases.problems import question_key
from studio.core.ids import new_id
from studio.core.limits import MAX_CASES, MAX_TEXT_CHARACTERS, require_at_most
from studio.core.setup.attachments import Attachment
from studio.core.setup.project import Case

Cases = tuple[Case, ...]
Files = Mapping[CaseColumn, Attachment | None]  # behind some cells; None means that there is none


def file_in(case: Case, column: CaseColumn) -> Attachment | None:
    return case.files.get(column.name) if column.kind == "value" else None


def _with_files(case: Case, files: Files) -> Case:
    """Only a variable can hold a file. Any other cell gets just its text."""
    given = {column.name: file for column, file in files.items() if column.kind == "value"}
    kept = {name: file for name, file in ({**case.files, **given}).items() if file}
    return replace(case, files=kept) if kept or case.files else case


def blank_cases(cases: Cases) -> Iterator[Case]:
    """Yield empty cases without end, each with an unused name."""
    taken = {case.name for case in cases}
    names = (f"Case {number}" for number in count(len(cases) + 1))
    yield from (Case(name) for name in names if name not in taken)


def changed(cases: Cases, rows: Iterable[int], change: Callable[[Case], Case]) -> Cases:
    result = list(cases)
    for row in rows:
        result[row] = change(cases[row])
    return tuple(result)


def filled(
    cases: Cases, rows: Iterable[int], cells: Mapping[CaseColumn, str], files: Files | None = None
) -> Cases:
    return changed(cases, rows, lambda case: _with_files(with_cells(case, cells), files or {}))


def filled_down(cases: Cases, rows: Sequence[int], columns: Iterable[CaseColumn]) -> Cases:
    """Copy the first row's cells to the other rows."""
    cells = {column: column.text(cases[rows[0]]) or "" for column in columns}
    return filled(cases, rows[1:], cells, {each: file_in(cases[rows[0]], each) for each in cells})


def pasted(
    cases: Cases,
    rows: Sequence[int],
    columns: Sequence[CaseColumn],
    block: Sequence[Sequence[str]],
    files: Sequence[Sequence[Attachment | None]] = (),
) -> Cases:
    """The block's lines go to `rows` in turn, and the lines left over to new cases.

    `files` has the block's shape, if any of its cells had a file.
    """
    more = max(0, len(block) - len(rows))
    require_at_most("With these rows, the task", len(cases) + more, MAX_CASES, "cases")
    result = [*cases, *islice(blank_cases(cases), more)]
    targets = (*rows, *range(len(cases), len(result)))
    for row, line in zip(targets, block, strict=False):
        result[row] = with_cells(result[row], dict(zip(columns, line, strict=False)))
    for row, behind in zip(targets, files, strict=False):
        result[row] = _with_files(result[row], dict(zip(columns, behind, strict=False)))
    return tuple(result)


def deleted(cases: Cases, rows: Iterable[int]) -> Cases:
    gone = set(rows)
    return tuple(case for row, case in enumerate(cases) if row not in gone)


def duplicated(cases: Cases, rows: Iterable[int]) -> Cases:
    chosen, result = set(rows), []
    for row, case in enumerate(cases):
        result.append(case)
        if row in chosen:
            result.append(replace(case, id=new_id(), name=f"{case.name} (copy)"))
    return tuple(result)


def moved(cases: Cases, rows: Collection[int], step: int) -> Cases:
    """Move the rows one place up (-1) or down (1), unless one is at that end already."""
    if not rows or min(rows) + step < 0 or max(rows) + step >= len(cases):
        return cases
    result = list(cases)
    for row in sorted(rows, reverse=step > 0):
        result[row], result[row + step] = result[row + step], result[row]
    return tuple(result)


_NUMBER = re.compile(r"\d+")
_AMOUNT = re.compile(r"([-+]?)[$€£]?(\d+(?:,\d{3})*(?:\.\d+)?) ?[%€]?")


def natural_key(text: str) -> str:
    return _NUMBER.sub(lambda digits: digits[0].zfill(12), normalize("NFKD", text.casefold()))


def _amount(text: str) -> float | None:
    found = _AMOUNT.fullmatch(text[:200])
    return float(found[1] + found[2].replace(",", "")) if found else None


def sorted_by(
    cases: Cases,
    column: CaseColumn,
    *,
    descending: bool = False,
    read: Callable[[str], Any] | None = None,
) -> Cases:
    """Sort like a spreadsheet: numbers by size, “Case 9” before “Case 10”, and blanks last.

    `read` gives a cell's value, such as its date, or None if it has none.
    """
    numbers: list[tuple[Any, Case]] = []
    words: list[tuple[str, Case]] = []
    blanks = []
    for case in cases:
        text = (column.text(case) or "").strip()
        if text and (value := (read or _amount)(text)) is not None:
            numbers.append((value, case))
        elif text:
            words.append((natural_key(text[:200]), case))
        else:
            blanks.append(case)

    # In pieces, since one long sort would keep every other thread, and so the window, waiting.
    def in_order(pairs: Sequence[tuple[Any, Case]]) -> list[Case]:
        how: dict[str, Any] = {"key": itemgetter(0), "reverse": descending}
        pieces = [sorted(pairs[at : at + 5000], **how) for at in range(0, len(pairs), 5000)]
        return [case for _, case in heapq.merge(*pieces, **how)]

    first, second = (words, numbers) if descending else (numbers, words)
    return (*in_order(first), *in_order(second), *blanks)


def finder(text: str) -> re.Pattern[str]:
    return re.compile(re.escape(text), re.IGNORECASE)


def matching_ids(cases: Cases, columns: Sequence[CaseColumn], text: str) -> set[str]:
    search = finder(text).search
    return {
        case.id
        for case in cases
        if any(search(column.text(case) or "") for column in columns)
        or (case.files and any(search(file.name) for file in case.files.values()))
        or (case.history and any(search(turn.content) for turn in case.history))
    }


def replaced(
    cases: Cases, columns: Sequence[CaseColumn], old: str, new: str, *, in_turns: bool = False
) -> Cases:
    """A cell that holds a file is left alone, since it would lose the file."""
    pattern = finder(old)

    def in_text(text: str) -> str:
        size = len(text) + len(pattern.findall(text)) * (len(new) - len(old))
        require_at_most("After replacing, a cell", size, MAX_TEXT_CHARACTERS, "characters")
        return pattern.sub(lambda _: new, text)

    def in_case(case: Case) -> Case:
        texts = ((column, column.text(case) or "") for column in columns if column.kind != "right")
        cells = {
            column: in_text(text)
            for column, text in texts
            if pattern.search(text) and not file_in(case, column)
        }
        if in_turns and any(pattern.search(turn.content) for turn in case.history):
            turns = (replace(turn, content=in_text(turn.content)) for turn in case.history)
            case = replace(case, history=tuple(turns))
        return with_cells(case, cells) if cells else case

    return tuple(map(in_case, cases))


def without_column(cases: Cases, column: CaseColumn) -> Cases:
    def drop(case: Case) -> Case:
        if column.kind == "value":
            values = {name: text for name, text in case.values.items() if name != column.name}
            files = {name: file for name, file in case.files.items() if name != column.name}
            return replace(case, values=values, files=files)
        at = column.position
        if column.kind == "expected":
            return replace(case, expected=case.expected[:at] + case.expected[at + 1 :])
        if column.kind == "choice":
            return without_choice(case, at)
        if column.kind == "wrong":
            return replace(case, wrong=case.wrong[:at] + case.wrong[at + 1 :])
        if column.kind == "accepted":
            return replace(case, accepted=case.accepted[:at] + case.accepted[at + 1 :])
        return with_cells(case, {column: ""})

    rows = (row for row, case in enumerate(cases) if column.text(case) is not None)
    return changed(cases, rows, drop)


def merged_in(cases: Cases, imported: Cases, used: Sequence[str] = ()) -> Cases:
    """Add the imported cases. One with a known id takes that case's place, and one that brings a
    model's answers to a question that is already there (by the `used` variables) adds to it."""
    result = {case.id: case for case in cases}
    ids_by_question = {question_key(case, used): case.id for case in cases} if used else {}
    brings_tools = any(case.tools for case in imported)
    for case in imported:
        same_question = (
            result.get(ids_by_question.get(question_key(case, used), "")) if case.answers else None
        )
        if same_question and case.id not in result:
            expected = tuple(dict.fromkeys((*same_question.expected, *case.expected)))
            result[same_question.id] = replace(
                same_question, answers=same_question.answers | case.answers, expected=expected
            )
        elif known := result.get(case.id):  # what the table has no column for is kept
            tools = case.tools if brings_tools else known.tools
            mc1 = known.mc1 if len(known.choices) == len(case.choices) else ()
            result[case.id] = replace(case, shots=known.shots, mc1=mc1, tools=tools)
        else:
            result[case.id] = case
    return tuple(result.values())
