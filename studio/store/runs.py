"""The history of runs, each with the frozen set-up that it was made with."""

import json
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import fields, replace
from datetime import UTC, datetime

from pydantic import TypeAdapter
from sqlite_utils.db import NotFoundError

from studio.core.errors import InputError
from studio.core.runs.run import FrozenRun, MemoryByModel, MemoryUse, Run
from studio.core.setup.answer_format import Method
from studio.core.setup.project import Project, Scenario
from studio.store.answers import IN_NO_RUN
from studio.store.attachments import Attachments
from studio.store.case_versions import delete_unused_cases, parse_cases, read_cases, store_cases
from studio.store.columns import pack_columns
from studio.store.connection import table
from studio.store.results import RunResults
from studio.store.setup import PROJECT

_RUN = TypeAdapter(Run)
_MEMORY_ROWS = TypeAdapter(list[tuple[int, Method, int, int | None]])
_CASE_LISTS = ("cases", "examples", "solved")


def _with_cases(scenario: Scenario, stored: dict[str, bytes]) -> Scenario:
    parsed = {text: parse_cases(text) for text in set(stored.values())}
    cases, examples, solved = (parsed[stored[n]] if n in stored else () for n in _CASE_LISTS)
    return replace(scenario, cases=cases, examples=examples, solved=solved)


class Runs(RunResults):
    def all(self) -> list[Run]:
        """Newest first. Probes come last, so that a probe is never taken for the latest run."""
        columns = ", ".join(each.name for each in fields(Run))
        with self._connection.reporting_damage(), self._transaction() as db:
            rows = table(db, "runs").rows_where(select=columns, order_by="probe != '', id DESC")
            return [_RUN.validate_python(row) for row in rows]

    def get(self, run_id: int) -> FrozenRun:
        with self._connection.reporting_damage():
            with self._transaction() as db:
                row = next(table(db, "runs").rows_where("id = ?", [run_id]), None)
                if row is None:
                    raise InputError(f"Run {run_id} has been deleted.")
                pointers = table(db, "run_scenarios").rows_where("run_id = ?", [run_id], "scenario")
                lists = [
                    {name: read_cases(db, each[name]) for name in _CASE_LISTS if each[name]}
                    for each in pointers
                ]
            # Parsing is the slow part, so other threads may use the file meanwhile.
            setup = PROJECT.validate_json(row["setup"])
            scenarios = tuple(
                _with_cases(scenario, stored)
                for scenario, stored in zip(setup.scenarios, lists, strict=True)
            )
            setup = replace(setup, scenarios=scenarios)
            Attachments(self._connection).bind_blobs(setup)
            run = _RUN.validate_python(row)
            identities, sizes = json.loads(row["identities"]), json.loads(row["sizes"])
            memory = {
                (model, method): MemoryUse(total, on_gpu)
                for model, method, total, on_gpu in _MEMORY_ROWS.validate_json(row["memory"])
            }
            return FrozenRun(run, setup, identities, row["project_digest"], sizes, memory)

    def latest(self) -> FrozenRun | None:
        runs = self.all()
        return self.get(runs[0].id) if runs else None

    def create(
        self,
        setup: Project,
        identities: Sequence[str],
        project_digest: str = "",
        *,
        sizes: Sequence[int | None] = (),
        parent: int | None = None,
        recorded: bool = False,
        probe: str = "",
    ) -> int:
        emptied = tuple(
            replace(each, cases=(), examples=(), solved=(), slices=()) for each in setup.scenarios
        )
        row = {
            "created": datetime.now(UTC).isoformat(timespec="seconds"),
            "finished": False,
            "parent": parent,
            "recorded": recorded,
            "project_digest": project_digest,
            "identities": json.dumps(identities),
            "sizes": json.dumps(sizes or [None] * len(identities)),
            "probe": probe,
            "setup": PROJECT.dump_json(replace(setup, scenarios=emptied)).decode(),
        }
        with self._transaction() as db:
            Attachments(self._connection).add_missing(setup)
            run_id = int(table(db, "runs").insert(row).last_rowid or 0)
            for position, scenario in enumerate(setup.scenarios):
                lists = {
                    "cases": store_cases(db, scenario.cases),
                    "examples": store_cases(db, scenario.examples),
                    "solved": store_cases(db, scenario.solved) if scenario.solved else None,
                }
                table(db, "run_scenarios").insert({"run_id": run_id, "scenario": position} | lists)
        return run_id

    def record_memory(self, run_id: int, memory: MemoryByModel) -> None:
        self._update(run_id, memory=json.dumps([(*key, *use) for key, use in memory.items()]))

    def finish(self, run_id: int) -> None:
        with self._transaction() as db:
            self._update(run_id, finished=True)
            pack_columns(db, run_id)

    def annotate(self, run_id: int, *, name: str | None = None, note: str | None = None) -> None:
        self._update(run_id, name=name, note=note)

    def delete(self, run_id: int, *, keep_cache: bool = False) -> None:
        """Also delete its probes, and the answers, measurements and cases that no other run has.

        With `keep_cache`, answers and measurements stay, including a judge's slow grades.
        """
        with self._connection.reporting_damage(), self._transaction() as db:
            runs = "id = :run OR (parent = :run AND probe != '')"
            [its_answers] = db.execute(
                "SELECT json_group_array(answer_id) FROM results "
                f"WHERE run_id IN (SELECT id FROM runs WHERE {runs})",
                {"run": run_id},
            ).fetchone()
            table(db, "runs").delete_where(runs, {"run": run_id})
            if not keep_cache:
                # The answers of a search or a filled sheet were never a run's, and they stay.
                own = "(request IS NULL OR id IN (SELECT value FROM json_each(?)))"
                table(db, "answers").delete_where(f"{own} AND {IN_NO_RUN}", [its_answers])
                table(db, "measurements").delete_where(
                    "NOT EXISTS (SELECT 1 FROM results WHERE measurement_id = measurements.id)"
                )
            delete_unused_cases(db)

    def _update(self, run_id: int, **cells: object) -> None:
        # Another window may have deleted the run, which leaves nothing to change.
        with self._transaction() as db, suppress(NotFoundError):
            table(db, "runs").update(run_id, {k: v for k, v in cells.items() if v is not None})
