"""Tables with a whole chat in each row, as in OpenAI's JSON Lines and in ShareGPT.

The chat's column gives way to columns for its instructions, its earlier turns, its last question
and the reply to that.
"""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

from studio.core.errors import InputError
from studio.core.formatting import count, folded, listing, some_of, unused_name, when
from studio.core.setup.project import Message
from studio.core.setup.tools import ExpectedCall, Tool
from studio.exchange.attachments import FileValue
from studio.exchange.attachments.finder import FileReference, looks_like_file
from studio.exchange.cases.json_cells import (
    CALLS,
    HISTORY,
    INSTRUCTIONS,
    INSTRUCTIONS_VARIABLE,
    TOOLS,
    json_cell,
)
from studio.exchange.chat_messages import (
    Turn,
    as_history,
    embedded_picture,
    read_openai_tools,
    read_turns,
)
from studio.exchange.imported_project import as_list
from studio.exchange.tables.header_row import SAMPLE_ROWS, Cell
from studio.exchange.tables.json_rows import as_text, is_chat, parse_as_written
from studio.exchange.tables.sheet import Table, is_filled

# Headers, as `folded` gives them. Of several chats in a row, the one that is listed first is read.
_CHATS = ("messages", "conversations", "conversation", "chat", "dialog", "dialogue", "chosen")
_PROMPTS = ("input", "prompt")  # a variable of this name stands for the question, not for the list
_HISTORIES = ("history", "chathistory", "conversationhistory", "thread")
_ANSWERS = ("expected", "answer", "reference", "ideal", "target", "output", "label", "category")
_COMPANIONS = ("system", "tools", "functions", "completion")
_PICTURE_FILES = ("image", "images")  # as in LLaVA, whose text marks the place with a tag
_PICTURE_TAG = re.compile(r"<image>\n?")


class AttachedCell(str):
    """A cell that is the value of an attached file."""

    value: FileValue


@dataclass(frozen=True, slots=True)
class _Chat:
    instructions: str
    history: tuple[Message, ...]
    question: str
    pictures: list[str]  # cells
    answer: str
    calls: list[ExpectedCall]
    tools: tuple[Tool, ...]


class _NoCase(Exception):
    """A row cannot become a case. The message completes “Left out 3 rows …”."""


def from_chats(table: Table, variables: Sequence[str] = ()) -> Table:
    """Return the table unchanged if it has no chats, or if the prompt itself goes through them."""
    headers = [folded(header) for header in table.headers]
    if "case:id" in headers:
        return table
    used = set(map(folded, variables))
    for name in (*_CHATS, *_PROMPTS, *_HISTORIES):
        if name in headers and (name in _PROMPTS or name not in used):
            at = headers.index(name)
            if any(is_chat(_messages(row[at])) for row in table.rows[:SAMPLE_ROWS]):
                if name in _HISTORIES:
                    return _with_history(table, at)
                return _with_chats(table, at, variables)
    return table


def _messages(cell: Cell) -> list[object]:
    text = as_text(cell)
    return as_list(parse_as_written(text)) if text.lstrip().startswith("[") else []


def _with_history(table: Table, at: int) -> Table:
    """The question has a column of its own."""
    left_out: Counter[str] = Counter()

    def converted(row: list[Cell]) -> list[Cell]:
        history = as_history(read_turns(_messages(row[at]), left_out), left_out)
        return [*row[:at], json_cell(history) if history else "", *row[at + 1 :]]

    rows = list(map(converted, table.rows))
    headers = [*table.headers[:at], HISTORY, *table.headers[at + 1 :]]
    return replace(table, headers=headers, rows=rows, notes=table.notes + _listed(left_out))


def _with_chats(table: Table, at: int, variables: Sequence[str]) -> Table:
    headers = [folded(header) for header in table.headers]
    companions = {name: headers.index(name) for name in _COMPANIONS if name in headers}
    if "completion" in companions and not _messages(table.rows[0][companions["completion"]]):
        del companions["completion"]  # it is a text, and so an ordinary column
    for name in (name for name in _PICTURE_FILES if name in headers):
        if any(_named_pictures(row[headers.index(name)]) for row in table.rows):
            companions[name] = headers.index(name)
    kept = [n for n in range(len(headers)) if n != at and n not in companions.values()]
    left_out: Counter[str] = Counter()
    beside = [{name: row[n] for name, n in companions.items()} for row in table.rows]
    turns = [
        read_turns([*_messages(row[at]), *_messages(its.get("completion"))], left_out)
        for row, its in zip(table.rows, beside, strict=True)
    ]
    # A last message from the user is the question, if the answers are elsewhere or still to come.
    ends_in_question = any(headers[n] in (*_ANSWERS, "completion") for n in kept) or all(
        each[-1].role == "user" for each in turns if each
    )
    chats, rows, numbers = [], [], []
    skipped: dict[str, list[str]] = {}
    for number, row, its, said in zip(table.row_numbers, table.rows, beside, turns, strict=True):
        try:
            chats.append(_chat(said, its, f"Row {number}", ends_in_question, left_out))
        except _NoCase as reason:
            skipped.setdefault(str(reason), []).append(str(number))
        else:
            rows.append([row[n] for n in kept])
            numbers.append(number)
    notes = [
        f"Left out {count(len(which), 'row')} {reason}: {some_of(which, 5)}."
        for reason, which in skipped.items()
    ]
    if not chats:
        raise InputError(" ".join([f"No chat in {table.name} can be a case.", *notes]))
    others = [table.headers[n] for n in kept]
    columns = _columns(chats, others, variables)
    notes = [*table.notes, *_remarks(chats, list(columns), variables), *notes, *_listed(left_out)]
    return Table(
        table.name,
        [*others, *columns],
        [[*row, *cells] for row, *cells in zip(rows, *columns.values(), strict=True)],
        notes,
        {kept.index(n) for n in table.unnamed if n in kept},
        table.header_number,
        numbers,
        chat_columns=tuple(range(len(others), len(others) + len(columns))),
        path=table.path,
    )


def _chat(
    turns: list[Turn],
    beside: dict[str, Cell],
    name: str,
    ends_in_question: bool,
    left_out: Counter[str],
) -> _Chat:
    if named := [each for key in _PICTURE_FILES for each in _named_pictures(beside.get(key))]:
        turns = [replace(turn, text=_PICTURE_TAG.sub("", turn.text).strip()) for turn in turns]
    asked = [at for at, turn in enumerate(turns) if turn.role == "user"]
    answered = max((at for at, turn in enumerate(turns) if turn.role == "assistant"), default=-1)
    if not asked:
        raise _NoCase("without a message from the user")
    if not ends_in_question and asked[0] < answered < asked[-1]:
        left_out["messages after the last answer"] += len(turns) - answered - 1
        turns, asked = turns[: answered + 1], [at for at in asked if at < answered]
    start = next(at for at, turn in enumerate(turns) if turn.role != "system")
    question, after = turns[asked[-1]], turns[asked[-1] + 1 :]
    # Only the first reply answers the question. Later ones answer the results of its calls.
    replies = [turn for turn in after if turn.role == "assistant"]
    calling = next((at for at, turn in enumerate(replies) if turn.calls), len(replies))
    replies = replies[: calling + 1]
    left_out.update(["messages after the expected calls"] * (len(after) - len(replies)))
    left_out.update("pictures in answers" for turn in replies for _ in turn.pictures)
    instructions = [as_text(beside.get("system")), *(turn.text for turn in turns[:start])]
    tools = next(filter(is_filled, map(beside.get, ("tools", "functions"))), None)
    pictures = [*map(_attached, _pictures(question, name)), *named]
    if any(turn.pictures for turn in turns[: asked[-1]]):
        raise _NoCase("with a picture in an earlier turn")
    return _Chat(
        "\n\n".join(filter(str.strip, instructions)),
        as_history(turns[start : asked[-1]], left_out),
        question.text,
        pictures,
        "\n\n".join(turn.text for turn in replies if turn.text),
        [call for turn in replies for call in turn.calls],
        read_openai_tools(tools, left_out),
    )


def _named_pictures(cell: Cell) -> list[FileReference]:
    texts = map(as_text, _messages(cell) or [cell])
    return [FileReference(text) for text in texts if looks_like_file(text)]


def _pictures(turn: Turn, name: str) -> list[FileValue]:
    try:
        found = [embedded_picture(address, f"{name} picture") for address in turn.pictures]
    except InputError:
        raise _NoCase("with a picture that is damaged or too large") from None
    if None in found:
        raise _NoCase("with a picture that is only named, and is not in the file")
    return list(filter(None, found))


def _columns(
    chats: Sequence[_Chat], others: Sequence[str], variables: Sequence[str]
) -> dict[str, list[Cell]]:
    """The new columns by header. The question takes the name of a variable that nothing fills."""
    taken = {*map(folded, others), INSTRUCTIONS_VARIABLE}
    pictures = ["picture"] if any(chat.pictures for chat in chats) else []
    pictures += [f"picture {n}" for n in range(2, max(len(chat.pictures) for chat in chats) + 1)]
    unfilled = [name for name in variables if folded(name) not in taken and name not in pictures]
    question = unfilled[0] if len(unfilled) == 1 else unused_name("question", taken)
    has_calls = any(chat.calls for chat in chats)
    columns: dict[str, list[Cell]] = {
        INSTRUCTIONS: [chat.instructions for chat in chats],
        HISTORY: [json_cell(chat.history) if chat.history else "" for chat in chats],
        **{
            name: [c.pictures[n] if n < len(c.pictures) else "" for c in chats]
            for n, name in enumerate(pictures)
        },
        question: [chat.question for chat in chats],
        TOOLS: [json_cell(chat.tools) if chat.tools else "" for chat in chats],
        # Among chats with calls, an answer in words means that nothing should be called.
        CALLS: [when(has_calls and (c.calls or c.answer), json_cell(c.calls)) for c in chats],
        unused_name("expected", taken): [chat.answer for chat in chats],
    }
    return {name: cells for name, cells in columns.items() if name == question or any(cells)}


def _attached(picture: FileValue) -> str:
    cell = AttachedCell(picture.text)
    cell.value = picture
    return cell


def _remarks(chats: Sequence[_Chat], headers: list[str], variables: Sequence[str]) -> list[str]:
    sent = [INSTRUCTIONS_VARIABLE if header == INSTRUCTIONS else header for header in headers]
    unused = [
        f"“{name}”"
        for name in sent
        if variables and name not in variables and not name.startswith(("case:", "expected"))
    ]
    answered = any(chat.answer or chat.calls for chat in chats)
    remarks = [
        "Each row is a conversation"
        + when(answered, ", whose last answer is the expected one")
        + ".",
        when(unused, f"To send {listing(unused)} as well, add that column to the prompt."),
        when(TOOLS in headers and CALLS not in headers, "No answer calls any of the actions."),
    ]
    return list(filter(None, remarks))


def _listed(left_out: Counter[str]) -> list[str]:
    items = (f"{what} ({times:,})" for what, times in left_out.items())
    return [f"Left out of the chats: {listing(items)}."] if left_out else []
