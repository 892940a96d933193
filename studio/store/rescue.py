"""Copying what can still be read of a damaged project into a new one."""

import errno
import os
import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import closing, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from studio.core.errors import DamagedFile
from studio.core.formatting import listing
from studio.store.columns import pack_columns
from studio.store.connection import Connection
from studio.store.runs import Runs

PAGE_SIZE = 4096
MOST_SKIPPED_ROWS = 5000  # in a row, after which the rest of a table is given up

# The set-up comes from the window, and packed results are made again from the rows.
_NOT_COPIED = {
    *("project", "models", "scenarios", "prompts", "cases", "examples", "slices"),
    *("packed_results", "sqlite_sequence", "_sqlite_migrations"),
}
# Losses in these tables are reported as the runs that they affect.
_PARTS_OF_RUNS = {"answers", "measurements", "case_versions", "case_lists", "run_scenarios"}
_TITLES = {
    "attachments": "attached files",
    "memory_uses": "record of the memory that models took",
    "case_splits": "record of held-back cases",
    "final_tests": "record of tests on held-back cases",
}
# Names in a damaged schema may not be valid text.
_UNREADABLE = (sqlite3.DatabaseError, UnicodeDecodeError)


def rescue(damaged: Path, target: Connection) -> str:
    """Add the damaged file's history to `target`, and say what could not be read."""
    with TemporaryDirectory(prefix=".", dir=target.path.parent) as folder:
        pages = _copy_whole_pages(damaged, Path(folder, "pages"))
        with closing(sqlite3.connect(pages)) as source:
            lost = _copy_history(source, target)
    kept = f"{damaged.name} is damaged. The copy has the prompts, cases, scoring and models"
    if not lost:
        return f"{kept} as the window had them, and everything else. Nothing was lost."
    return (
        f"{kept} as the window had them. This could not be read: {listing(lost)}. Answers that "
        "could be read are reused by the next run. A backup may hold the rest."
    )


def _copy_whole_pages(damaged: Path, path: Path) -> Path:
    """Leave out a last page that is cut short, since its rows would be read with zeros in them."""
    path.touch()
    try:
        shutil.copyfile(damaged, path)
    except OSError as error:
        if error.errno not in (errno.ENOENT, errno.EIO):
            raise
    os.truncate(path, path.stat().st_size // PAGE_SIZE * PAGE_SIZE)
    return path


def _copy_history(source: sqlite3.Connection, target: Connection) -> list[str]:
    try:
        # With this setting, SQLite reads a file that is shorter than its header says.
        source.execute("PRAGMA writable_schema = ON")
        source.execute("PRAGMA trusted_schema = OFF")
        # It is our own copy, and locking it for each of many statements is slow on Windows.
        source.execute("PRAGMA locking_mode = EXCLUSIVE")
        source.execute("SELECT id FROM runs LIMIT 0")
    except _UNREADABLE:
        return ["its runs, answers, ratings, notes and attached files"]
    target.between_transactions(lambda raw: raw.execute("PRAGMA foreign_keys = OFF"))
    with target.transaction() as db:
        copier = _Copier(source, db.conn)
        names = sorted(set(db.table_names()) - _NOT_COPIED - {"results"})
        broken = [name for name in names if not copier.copy_table(name)]
        run_ids = [run_id for (run_id,) in db.execute("SELECT id FROM runs")]
        incomplete = {run_id for run_id in run_ids if not copier.copy_results(run_id)}
        incomplete |= _remove_dangling_rows(db.conn)
    target.between_transactions(lambda raw: raw.execute("PRAGMA foreign_keys = ON"))
    lost = list(_check_runs(target, run_ids, incomplete))
    if "answers" in broken and not lost:
        lost.append("some stored answers that are in no run")
    reported = (name for name in broken if name not in _PARTS_OF_RUNS)
    titles = (_TITLES.get(name, name.replace("_", " ")) for name in reported)
    return [*lost, *(f"some or all of the {title}" for title in titles)]


class _Copier:
    """Each method returns whether every row could be copied."""

    def __init__(self, source: sqlite3.Connection, target: sqlite3.Connection) -> None:
        self._source, self._target = source, target

    def copy_table(self, name: str) -> bool:
        whole = self._copy(name, "")
        if not whole:
            self._copy_around_damage(name)
        return whole

    def copy_results(self, run_id: int) -> bool:
        where = "WHERE run_id = ?"
        whole = self._copy("results", where, run_id)
        if not whole:  # Read from the other end, up to the damage.
            order = 'scenario DESC, "case" DESC, prompt DESC, model DESC, repeat DESC'
            self._copy("results", f"{where} ORDER BY {order}", run_id)
        return whole

    def _copy_around_damage(self, name: str) -> None:
        last, skipped = 0, 0
        while skipped < MOST_SKIPPED_ROWS:
            with suppress(*_UNREADABLE):
                following = f'SELECT rowid FROM "{name}" WHERE rowid > ? ORDER BY rowid LIMIT 1'
                if not (row := self._source.execute(following, [last]).fetchone()):
                    return
                last = max(last, row[0] - 1)
            last += 1
            skipped = 0 if self._copy(name, "WHERE rowid = ?", last) else skipped + 1

    def _copy(self, name: str, clause: str, *values: int) -> bool:
        columns = [
            f'"{name}"."{row[1]}"' for row in self._target.execute(f"PRAGMA table_info({name})")
        ]
        insert = f'INSERT OR IGNORE INTO "{name}" VALUES ({", ".join("?" * len(columns))})'
        whole = True

        def rows() -> Iterator[Any]:
            nonlocal whole
            try:
                query = f'SELECT {", ".join(columns)} FROM "{name}" {clause}'
                yield from self._source.execute(query, values)
            except _UNREADABLE:
                whole = False

        self._target.executemany(insert, rows())
        return whole


def _remove_dangling_rows(db: sqlite3.Connection) -> set[int]:
    """Remove what points at a lost row. Return the runs that lose answers or scores by that."""
    no_answer = "answer_id NOT IN (SELECT id FROM answers)"
    no_score = "measurement_id NOT NULL AND measurement_id NOT IN (SELECT id FROM measurements)"
    affected = db.execute(f"SELECT DISTINCT run_id FROM results WHERE {no_answer} OR {no_score}")
    run_ids = {run_id for (run_id,) in affected}
    db.execute(f"DELETE FROM results WHERE {no_answer}")
    db.execute(f"UPDATE results SET measurement_id = NULL WHERE {no_score}")
    db.execute("UPDATE runs SET parent = NULL WHERE parent NOT IN (SELECT id FROM runs)")
    for name, rowid, *_ in db.execute("PRAGMA foreign_key_check").fetchall():
        db.execute(f'DELETE FROM "{name}" WHERE rowid = ?', [rowid])
    return run_ids


def _check_runs(target: Connection, run_ids: list[int], incomplete: set[int]) -> Iterator[str]:
    """Drop the runs that cannot be read, and leave those with gaps to be finished. Name both."""
    runs, query = Runs(target), "SELECT finished FROM runs WHERE id = ?"
    for run_id in run_ids:
        try:
            with target.reporting_damage(), target.transaction() as db:
                if not (row := db.execute(query, [run_id]).fetchone()):
                    continue  # a probe that went with its run
                runs.get(run_id)
                if run_id in incomplete:
                    db.execute("UPDATE runs SET finished = 0 WHERE id = ?", [run_id])
                elif row[0]:
                    pack_columns(db, run_id)
        except DamagedFile:
            runs.delete(run_id, keep_cache=True)
            yield f"run {run_id}"
        else:
            if run_id in incomplete:
                yield f"part of run {run_id}"
