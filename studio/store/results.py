"""A run's results: the answer and the measurement in each of its slots.

The queries are SQL because they join tables, or run once for every answer.
"""

import json
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from studio.core.runs.answer import Answer, Status
from studio.core.runs.run import AnswerSlot, DistinctAnswer, FrozenRun, Result
from studio.store.answers import ANSWER_COLUMNS, answer_of, calls_of, loglikelihoods_of
from studio.store.columns import ResultColumns, read_columns
from studio.store.connection import Connection
from studio.store.measurements import MEASUREMENT_COLUMNS, measurement_of

_SLOT = 'scenario, prompt, model, "case", results.repeat'
_IN_SLOT = f"run_id = ? AND ({_SLOT}) = (?, ?, ?, ?, ?)"
_WITH_ANSWERS = "results JOIN answers ON answers.id = answer_id"
_FAILED = ", ".join(f"'{status}'" for status in Status if status.failed)


class RunResults:
    """The methods of `Runs` that write and query the `results` table."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._transaction = connection.transaction

    def link_answers(self, run_id: int, answer_ids: Iterable[tuple[AnswerSlot, int]]) -> None:
        with self._transaction() as db:
            db.conn.executemany(
                "INSERT OR IGNORE INTO results VALUES (?, ?, ?, ?, ?, ?, ?, NULL)",
                ((run_id, *slot, answer_id) for slot, answer_id in answer_ids),
            )

    def link_measurements(
        self, run_id: int, measurement_ids: Iterable[tuple[AnswerSlot, int]]
    ) -> None:
        with self._transaction() as db:
            db.conn.executemany(
                f"UPDATE results SET measurement_id = ? WHERE {_IN_SLOT}",
                ((measurement_id, run_id, *slot) for slot, measurement_id in measurement_ids),
            )

    def forget_failures(self, run_id: int) -> None:
        """Empty the slots whose answers failed, so that they are asked again."""
        with self._transaction() as db:
            failed = db.execute(
                "DELETE FROM results WHERE run_id = ? AND "
                f"(SELECT status FROM answers WHERE id = answer_id) IN ({_FAILED}) "
                "RETURNING answer_id",
                [run_id],
            ).fetchall()
            db.conn.executemany(
                "DELETE FROM answers WHERE id = ? AND "
                "NOT EXISTS (SELECT 1 FROM results WHERE answer_id = answers.id)",
                failed,
            )

    def answer_ids(self, run_id: int) -> dict[AnswerSlot, int]:
        with self._transaction() as db:
            rows = db.execute(f"SELECT {_SLOT}, answer_id FROM results WHERE run_id = ?", [run_id])
            return {AnswerSlot(*slot): answer_id for *slot, answer_id in rows}

    def answers_to_score(
        self, run_id: int, *, again: bool = False
    ) -> list[tuple[AnswerSlot, Answer]]:
        """The answers that have no measurement yet or, with `again`, all that can have one."""
        with self._transaction() as db:
            rows = db.execute(
                f"SELECT {_SLOT}, status, text, loglikelihoods, calls FROM {_WITH_ANSWERS} "
                f"WHERE run_id = ? AND status NOT IN ({_FAILED}) AND (? OR measurement_id IS NULL)",
                (run_id, again),
            )
            return [
                (
                    AnswerSlot(*slot),
                    Answer(
                        Status(status),
                        text,
                        loglikelihoods=loglikelihoods_of(cell),
                        calls=calls_of(calls),
                    ),
                )
                for *slot, status, text, cell, calls in rows
            ]

    def problems(self, run_id: int, scenario: int | None = None) -> list[tuple[int, str, int]]:
        """Count the failed answers, as rows of a model's position, a reason and a count."""
        with self._transaction() as db:
            return db.execute(
                f"SELECT model, problem, count(*) FROM {_WITH_ANSWERS} WHERE run_id = ? "
                f"AND scenario = coalesce(?, scenario) AND status IN ({_FAILED}) "
                "GROUP BY model, problem ORDER BY model, 3 DESC",
                (run_id, scenario),
            ).fetchall()

    def seconds_per_answer(self) -> dict[tuple[str, str], float]:
        """Mean times by model spec and scenario id, in the latest run made on this computer."""
        with self._transaction() as db:
            run_id, models, scenarios = db.execute(
                "SELECT id, json_extract(setup, '$.models'), (SELECT json_group_array("
                "json_extract(value, '$.id')) FROM json_each(setup, '$.scenarios')) FROM runs "
                "WHERE id = (SELECT max(id) FROM runs WHERE NOT recorded AND probe = '')"
            ).fetchone() or (0, "[]", "[]")
            rows = db.execute(
                f"SELECT model, scenario, avg(total_seconds) FROM {_WITH_ANSWERS} WHERE run_id = ? "
                "AND total_seconds IS NOT NULL GROUP BY model, scenario",
                [run_id],
            ).fetchall()
        specs, ids = [model["spec"] for model in json.loads(models)], json.loads(scenarios)
        return {(specs[model], ids[scenario]): seconds for model, scenario, seconds in rows}

    def answer_origins(
        self, run_id: int, scenario: int, cases: Sequence[int]
    ) -> list[tuple[int, int, int, int]]:
        """Count the timed answers to these cases by the earliest run that has them, as rows of a
        model, a prompt, that run's id and a count."""
        with self._transaction() as db:
            return db.execute(
                "SELECT model, prompt, (SELECT min(run_id) FROM results AS sharing "
                f"WHERE sharing.answer_id = answers.id), count(*) FROM {_WITH_ANSWERS} "
                'WHERE run_id = ? AND scenario = ? AND "case" IN (SELECT value FROM json_each(?)) '
                "AND total_seconds IS NOT NULL GROUP BY 1, 2, 3",
                (run_id, scenario, json.dumps(cases)),
            ).fetchall()

    def case_results(self, run_id: int, scenario: int, case: int) -> list[Result]:
        return self._results('AND "case" = ?', run_id, scenario, case)

    def results_of_cases(self, run_id: int, scenario: int, cases: Sequence[int]) -> list[Result]:
        among = 'AND "case" IN (SELECT value FROM json_each(?))'
        return self._results(among, run_id, scenario, json.dumps(cases))

    def results(self, frozen: FrozenRun) -> Iterator[Result]:
        """Yield every result, ordered by scenario, model, prompt, case and repeat."""
        for position, scenario in enumerate(frozen.setup.scenarios):
            for model in range(len(frozen.setup.models)):
                for prompt in range(len(scenario.prompts)):
                    yield from self._results(
                        "AND model = ? AND prompt = ?", frozen.run.id, position, model, prompt
                    )

    def columns(self, run_id: int, scenario: int) -> ResultColumns:
        with self._transaction() as db:
            return read_columns(db, run_id, scenario)

    def texts(self, run_id: int, scenario: int, cases: range) -> list[tuple[int, int, int, str]]:
        """Rows of a case, a prompt, a model and all its repeats' answers joined into one text."""
        with self._transaction() as db:
            return db.execute(
                f'SELECT "case", prompt, model, group_concat(text, char(10)) FROM {_WITH_ANSWERS} '
                'WHERE run_id = ? AND scenario = ? AND "case" >= ? AND "case" < ? GROUP BY 1, 2, 3',
                (run_id, scenario, cases.start, cases.stop),
            ).fetchall()

    def distinct_answers(
        self, run_id: int, scenario: int, cases: Sequence[int]
    ) -> list[DistinctAnswer]:
        """The different answers that these cases were given. Failed answers are left out."""
        with self._transaction() as db:
            rows = db.execute(
                f'SELECT "case", prompt, model, text, count(*), {MEASUREMENT_COLUMNS} '
                f"FROM {_WITH_ANSWERS} "
                "LEFT JOIN measurements ON measurements.id = measurement_id WHERE run_id = ? AND "
                'scenario = ? AND "case" IN (SELECT value FROM json_each(?)) AND '
                f"status NOT IN ({_FAILED}) GROUP BY 1, 2, 3, 4",
                (run_id, scenario, json.dumps(cases)),
            )
            return [
                DistinctAnswer._make((*row[:5], row[5] and measurement_of(*row[5:])))
                for row in rows
            ]

    def answer_counts(
        self, run_id: int, scenario: int, model: int, prompt: int
    ) -> list[tuple[int, str, int]]:
        """Rows of a case's position, an answer's text and how often that was given."""
        with self._transaction() as db:
            return db.execute(
                f'SELECT "case", text, count(*) FROM {_WITH_ANSWERS} '
                "WHERE run_id = ? AND scenario = ? AND model = ? AND prompt = ? "
                f"AND status NOT IN ({_FAILED}) GROUP BY 1, 2",
                (run_id, scenario, model, prompt),
            ).fetchall()

    def _results(self, condition: str, *parameters: int | str) -> list[Result]:
        with self._transaction() as db:
            rows = db.execute(
                f"SELECT {_SLOT}, {ANSWER_COLUMNS}, {MEASUREMENT_COLUMNS} FROM {_WITH_ANSWERS} "
                "LEFT JOIN measurements ON measurements.id = measurement_id "
                f"WHERE run_id = ? AND scenario = ? {condition} "
                'ORDER BY "case", prompt, model, results.repeat',
                parameters,
            )
            return [_result(row) for row in rows]


def _result(row: tuple[Any, ...]) -> Result:
    return Result(
        AnswerSlot(*row[:5]),
        answer_of(*row[5:-4]),
        None if row[-4] is None else measurement_of(*row[-4:]),
    )
