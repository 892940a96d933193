"""Guessing which columns of a user's own sheet go to the model, and which should come out."""

import re
from dataclasses import dataclass
from statistics import fmean

from studio.core.errors import InputError
from studio.core.formatting import folded, listing
from studio.core.prompts.advice import lookalike
from studio.exchange.attachments.finder import is_file_name
from studio.exchange.cases.column_roles import stated_role
from studio.exchange.cases.json_cells import CALLS, HISTORY, TOOLS
from studio.exchange.tables.json_rows import as_text
from studio.exchange.tables.sheet import Table
from studio.scoring.readers.dates import is_ambiguous_date, parse_date
from studio.scoring.readers.numbers import parse_number
from studio.scoring.readers.text import comparable

ROWS_LOOKED_AT = 200
MOST_GROUPS = 20
_CASE_LISTS = (HISTORY, TOOLS, CALLS)
_INPUT = re.compile("question|prompt|input|text|message|body|subject|title|content|review|descr")
_QUESTION = re.compile("question|prompt|instruction")
# The surer ones come first.
_OUTPUT = (
    re.compile("expect|correct|ideal|gold|target|truth|solution|answer|output|completion|result"),
    re.compile("label|categor|kategor|class|intent|sentiment|summary|translation"),
    re.compile("team|queue|department|topic|type|priority|urgen|tags?$"),
)
# What a sheet records about a row, which cannot be worked out from its text.
_RECORD = re.compile(r"(agent|assignee|assignedto|owner|author|user|channel|(handled|paid)by)s?")
_DATE_HEADING = re.compile(r"(date)?(received|created|sent|opened)(on|at)?|timestamp")
_CURRENCY = re.compile("currency|ccy|w(ä|a|ae)hrung|devise|moneda|valuta")
_ROW_NAME = re.compile(
    r"name|id|no\.?|nr\.?|#|row|key|ref(erence)?|file(name)?|.*(id|no\.?|nr\.?|#)"
)


@dataclass(frozen=True, slots=True)
class TaskColumns:
    """Positions among a table's columns."""

    ask: tuple[int, ...]
    expect: tuple[int, ...]


class _Column:
    def __init__(self, table: Table, at: int) -> None:
        rows = table.rows[:: max(1, len(table.rows) // ROWS_LOOKED_AT)]
        self.at, self.heading = at, folded(table.headers[at])
        stated = stated_role(table.headers[at]) if ":" in self.heading else None
        self.is_tag = bool(stated and stated.kind == "tag")
        self.cells = [as_text(row[at]).strip() for row in rows]
        self.filled = [cell for cell in self.cells if cell]
        self.is_side_note = at in table.unnamed and len(self.filled) < len(self.cells) / 2
        self.length = fmean(map(len, self.cells))
        self.names_files = bool(self.filled) and all(map(is_file_name, self.filled[:20]))

    @property
    def names_rows(self) -> bool:
        distinct = len(set(self.filled)) == len(self.cells) and self.length < 40
        return distinct and self.at < 2 and bool(_ROW_NAME.fullmatch(self.heading))

    @property
    def is_grouping(self) -> bool:
        variety = len(set(map(comparable, self.filled)))
        dates = [bool(parse_date(cell) or is_ambiguous_date(cell)) for cell in self.filled[:10]]
        dated = sum(dates) > len(dates) / 2 or _DATE_HEADING.fullmatch(self.heading)
        return 1 < variety <= 0.6 * len(self.filled) and self.length < 40 and not dated

    @property
    def is_number_or_date(self) -> bool:
        """Codes such as T-104 count too."""
        return self.length < 30 and all(re.search(r"\d", cell) for cell in self.filled)

    def is_filled_without(self, others: list["_Column"]) -> bool:
        """Whether several rows leave all the other columns empty, and each fills this one."""
        left = [c for at, c in enumerate(self.cells) if not any(o.cells[at] for o in others)]
        return len(left) > 1 and all(left)

    def stands_in(self, source: "_Column") -> bool:
        """Whether its values mostly stand in the other column's text, however they are spelt."""
        pairs = [pair for pair in zip(self.cells, source.cells, strict=True) if pair[0]][:40]
        return sum(stands_in_text(cell, text[:20_000]) for cell, text in pairs) > len(pairs) / 2


def stands_in_text(cell: str, text: str) -> bool:
    squeezed, digits = re.sub(r"\W", "", comparable(text)), re.sub(r"\D", "", text)
    if day := parse_date(cell, "day-first"):
        return str(day.year) in text or re.sub(r"\D", "", cell) in digits
    if (number := parse_number(cell)) is not None:
        return str(abs(int(number))) in digits
    words = re.findall(r"\w+", comparable(cell))
    return sum(word in squeezed for word in words) > 0.7 * len(words)


def guessed_task_columns(table: Table) -> TaskColumns:
    if table.chat_columns:
        return _chat_task_columns(table)
    # Earlier turns and tools go in beside a question, and are never the question or the answer.
    lists = {at: header for at, header in enumerate(table.headers) if header in _CASE_LISTS}
    found = _guessed_by_cells(table, [at for at in range(len(table.headers)) if at not in lists])
    calls = tuple(at for at in lists if lists[at] == CALLS)
    ask = (*found.ask, *(at for at in lists if at not in calls))
    return TaskColumns(tuple(sorted(ask)), calls or found.expect)


def _chat_task_columns(table: Table) -> TaskColumns:
    """Calls go before an answer in words, and that before any other column."""
    made = {table.headers[at]: at for at in table.chat_columns}
    answers = [at for name, at in made.items() if name == CALLS or name.startswith("expected")]
    others = [at for at in range(len(table.headers)) if at not in table.chat_columns]
    headed = [at for words in _OUTPUT for at in others if words.search(folded(table.headers[at]))]
    ask = tuple(at for at in table.chat_columns if at not in answers)
    return TaskColumns(ask, tuple([*answers, *headed][:1]))


def _guessed_by_cells(table: Table, positions: list[int]) -> TaskColumns:
    columns = [_Column(table, at) for at in positions]
    columns = [each for each in columns if not (each.is_tag or each.is_side_note)]
    # Beside a column of running text, file names only say where that came from.
    files = [c for c in columns if c.names_files and not any(map(_is_running_text, columns))]
    columns = [each for each in columns if each in files or (each.filled and not each.names_rows)]
    if files:
        return _task_with_files(files, [each for each in columns if each not in files])
    if len(columns) < 2:
        return TaskColumns(tuple(each.at for each in columns), ())
    headed = [[c for c in columns if words.search(c.heading)] for words in _OUTPUT]
    outputs = next((each for each in headed if 0 < len(each) < len(columns)), [])
    source = max((c for c in columns if c not in outputs), key=lambda each: each.length)
    rest = [each for each in columns if each is not source and each not in outputs]
    inputs = [source, *(c for c in rest if _INPUT.search(c.heading) and not c.is_grouping)]
    rest = [each for each in rest if each not in inputs]
    copied = [each for each in rest if each.stands_in(source)]
    if copied:  # a text has "£" where the column has "GBP"
        copied += [c for c in rest if c not in copied and _CURRENCY.search(c.heading)]
    if len(copied) > 1 or (copied and not outputs):
        # A team that is given for the rows which are still to be done is not part of the job.
        given = [c for c in outputs if c in headed[-1] and c.is_filled_without(copied)]
        outputs = [*(each for each in outputs if each not in given), *copied]
    elif not outputs:
        rest = [each for each in rest if not _RECORD.fullmatch(each.heading)]
        rest = [each for each in rest if not _DATE_HEADING.fullmatch(each.heading)]
        groupings = [each for each in rest if each.is_grouping]
        # A ticket's number or date stands before its text, and cannot be worked out from it.
        others = [each for each in rest if each.at > source.at or not each.is_number_or_date]
        outputs = (groupings or others)[-1:]
        if not outputs and len(inputs) > 1 and not rest:
            outputs = [inputs.pop()]
    return TaskColumns(*(tuple(sorted(c.at for c in each)) for each in (inputs, outputs)))


def _is_running_text(column: _Column) -> bool:
    return column.length > 200


def _task_with_files(files: list[_Column], rest: list[_Column]) -> TaskColumns:
    """Nothing shows which values are in the files, so all but the questions are taken to be."""
    questions = [c for c in rest if _QUESTION.search(c.heading)]
    rest = [each for each in rest if each not in questions]
    headed = [[c for c in rest if words.search(c.heading)] for words in _OUTPUT[:2]]
    outputs = next(filter(None, headed), rest)
    return TaskColumns(
        *(tuple(sorted(c.at for c in each)) for each in (files + questions, outputs))
    )


def other_columns(table: Table, task: TaskColumns) -> tuple[int | None, list[int]]:
    """Among the columns that the task leaves, find the rows' names and those to group by."""
    used = {*task.ask, *task.expect, *table.unnamed, *table.chat_columns}
    used |= {at for at, header in enumerate(table.headers) if header in _CASE_LISTS}
    rest = [_Column(table, at) for at in range(len(table.headers)) if at not in used]
    name = next((each.at for each in rest if each.names_rows), None)
    groupings = (
        c for c in rest if c.is_tag or (c.is_grouping and len(set(c.filled)) <= MOST_GROUPS)
    )
    return name, [each.at for each in groupings]


def column_named(table: Table, name: str) -> int:
    for tidy in (str.strip, folded):
        found = [at for at, heading in enumerate(table.headers) if tidy(heading) == tidy(name)]
        if len(found) > 1:
            raise InputError(f"{table.name} has {len(found)} columns “{name}”. Rename one.")
        if found:
            return found[0]
    alike = lookalike(name, table.headers)
    hint = f"Did you mean “{alike}”?" if alike else f"It has {listing(table.headers[:30])}."
    raise InputError(f"{table.name} has no column “{name}”. {hint}")
