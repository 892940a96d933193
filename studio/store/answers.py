"""Models' answers, which are found again by their request's key.

The queries are SQL because they run once for every answer, where the table API is too slow.
"""

import json
from dataclasses import fields
from operator import attrgetter
from typing import Any

from pydantic import TypeAdapter

from studio.core.runs.answer import Answer, Status, Timing
from studio.core.setup.tools import ToolCall
from studio.store.connection import Connection

_COLUMNS = ["status", "text", "thinking", "problem", "loglikelihoods", "lowest_logprob", "calls"]
ANSWER_COLUMNS = ", ".join([*_COLUMNS, *(each.name for each in fields(Timing))])
_timing_cells = attrgetter(*(each.name for each in fields(Timing)))
_CALLS = TypeAdapter(tuple[ToolCall, ...])
IN_NO_RUN = "NOT EXISTS (SELECT 1 FROM results WHERE answer_id = answers.id)"


def loglikelihoods_of(cell: str | None) -> tuple[float | None, ...] | None:
    return None if cell is None else tuple(json.loads(cell))


def calls_of(cell: str | None) -> tuple[ToolCall, ...]:
    return () if cell is None else _CALLS.validate_json(cell)


def answer_of(
    status: str,
    text: str,
    thinking: str,
    problem: str,
    loglikelihoods: str | None,
    lowest_logprob: float | None,
    calls: str | None,
    *timing: Any,
) -> Answer:
    """Make an answer from the cells of `ANSWER_COLUMNS`."""
    numbers = loglikelihoods_of(loglikelihoods)
    return Answer(
        Status(status),
        text,
        thinking,
        problem,
        Timing(*timing),
        numbers,
        lowest_logprob,
        calls_of(calls),
    )


class Answers:
    """The stored answers. Several runs can share one."""

    def __init__(self, connection: Connection) -> None:
        self._transaction, self._execute = connection.transaction, connection.execute

    def reusable(self, key: str) -> dict[int, tuple[int, Answer]]:
        """The answers to the request with this key, each with its id, by repeat."""
        query = f"SELECT repeat, id, {ANSWER_COLUMNS} FROM answers WHERE request = ?"
        return {row[0]: (row[1], answer_of(*row[2:])) for row in self._execute(query, [key])}

    def add(self, key: str | None, repeat: int, answer: Answer) -> int:
        """Return the new answer's id. One that failed, or that has no key, is never reused."""
        row = (
            None if answer.status.failed else key,
            repeat,
            *(answer.status, answer.text, answer.thinking, answer.problem),
            answer.loglikelihoods and json.dumps(answer.loglikelihoods),
            answer.lowest_logprob,
            _CALLS.dump_json(answer.calls).decode() if answer.calls else None,
            *_timing_cells(answer.timing),
        )
        marks = ", ".join("?" * len(row))
        query = f"INSERT INTO answers (request, repeat, {ANSWER_COLUMNS}) VALUES ({marks})"
        return int(self._execute(f"{query} RETURNING id", row)[0][0])

    def count_outside_runs(self) -> int:
        with self._transaction() as db:
            return int(db.execute(f"SELECT count(*) FROM answers WHERE {IN_NO_RUN}").fetchone()[0])

    def clear_outside_runs(self) -> int:
        """Delete the answers that no run has, such as a filled sheet's. Return their number."""
        with self._transaction() as db:
            return int(db.execute(f"DELETE FROM answers WHERE {IN_NO_RUN}").rowcount)
