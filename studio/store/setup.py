"""Reading and writing what the user sets up."""

import secrets
from collections.abc import Sequence
from dataclasses import fields
from itertools import compress, count
from operator import is_not
from typing import Any

from pydantic import TypeAdapter
from pydantic_core import from_json, to_json
from sqlite_utils import Database

from studio.core.setup.model import Model
from studio.core.setup.project import Case, Project, Prompt, Scenario
from studio.core.setup.slices import Slice
from studio.store.connection import table

PROJECT = TypeAdapter(Project)

# A field that is not a plain text, number or flag is stored as JSON.
_JSON_COLUMNS = {
    field.name
    for kind in (Project, Model, Scenario, Prompt, Case, Slice)
    for field in fields(kind)
    if field.type not in (str, int, float, bool, bool | None)
}
_PROJECT_COLUMNS = ("name", "repeats", "settings", "stop_when_clear", "sample", "only_scorable")
_CHILD_TABLES = ("prompts", "cases", "slices", "examples")
_NOT_COLUMNS = (*_CHILD_TABLES, "subset", "solved")  # only a run's scenario has the last two
_EXAMPLE_FIELDS = ["id", "name", "values", "expected", "choices", "right", "files"]


def read_project(db: Database) -> Project:
    scenarios = _rows(db, "scenarios", "position")
    for scenario in scenarios:
        for name in _CHILD_TABLES:
            scenario[name] = _rows(db, name, "position", scenario_id=scenario["id"])
    if not (scenarios and all(scenario["prompts"] for scenario in scenarios)):
        raise ValueError("a project has at least one scenario, and a scenario one prompt")
    project = next(iter(_rows(db, "project", "id")), {})
    models = _rows(db, "models", "position")
    return PROJECT.validate_python(project | {"scenarios": scenarios, "models": models})


def revision(db: Database) -> int:
    return int(db.execute("SELECT coalesce(max(revision), 0) FROM project").fetchone()[0])


def write_changes(db: Database, old: Project | None, new: Project) -> None:
    """Write the differences between `old`, which the file holds now, and `new`."""
    row = {name: _cell(new, name) for name in _PROJECT_COLUMNS}
    # The revision is random, because two copies of a project may have been saved equally often.
    table(db, "project").upsert(row | {"id": 1, "revision": secrets.randbits(62)}, pk="id")
    _sync(db, "models", old.models if old else (), new.models)
    _sync(db, "scenarios", old.scenarios if old else (), new.scenarios)
    before = {scenario.id: scenario for scenario in old.scenarios} if old else {}
    for scenario in new.scenarios:
        for name in _CHILD_TABLES:
            stored = getattr(before.get(scenario.id), name, ())
            _sync(db, name, stored, getattr(scenario, name), scenario_id=scenario.id)


def _rows(db: Database, table_name: str, order_by: str, **owner: str) -> list[dict[str, Any]]:
    where = "scenario_id = :scenario_id" if owner else None
    return [
        {name: from_json(cell) if name in _JSON_COLUMNS else cell for name, cell in row.items()}
        for row in table(db, table_name).rows_where(where, owner, order_by)
    ]


def _sync(db: Database, table: str, old: Sequence[Any], new: Sequence[Any], **owner: str) -> None:
    # This is SQL because an edit can touch every case. Most edits touch few, so only the range
    # between the first and the last difference is compared.
    start = _common_prefix_length(old, new)
    end = len(new) - _common_prefix_length(old[::-1], new[::-1]) if len(old) == len(new) else None
    old, new = old[start:end], new[start:end]
    stored = {item.id: (position, item) for position, item in enumerate(old, start)}
    changed, moved = [], []
    for position, item in enumerate(new, start):
        was_at, was = stored.pop(item.id, (-1, object()))
        if was is not item:
            changed.append((position, item))
        elif was_at != position:
            moved.append((position, *owner.values(), item.id))

    key = [*owner, "id"]
    where = " AND ".join(f"{column} = ?" for column in key)
    gone = [(*owner.values(), item_id) for item_id in stored]
    db.conn.executemany(f"DELETE FROM {table} WHERE {where}", gone)
    db.conn.executemany(f"UPDATE {table} SET position = ? WHERE {where}", moved)
    if changed:
        names = [each.name for each in fields(changed[0][1]) if each.name not in _NOT_COLUMNS]
        names = _EXAMPLE_FIELDS if table == "examples" else names
        columns = [f'"{name}"' for name in (*owner, "position", *names)]
        updates = ", ".join(f"{column} = excluded.{column}" for column in columns)
        # An upsert, since replacing a scenario's row would delete its cases.
        db.conn.executemany(
            f"INSERT INTO {table} ({', '.join(columns)}) VALUES ({', '.join('?' * len(columns))}) "
            f"ON CONFLICT ({', '.join(key)}) DO UPDATE SET {updates}",
            ((*owner.values(), at, *(_cell(item, n) for n in names)) for at, item in changed),
        )


def _common_prefix_length(old: Sequence[Any], new: Sequence[Any]) -> int:
    return next(compress(count(), map(is_not, old, new)), min(len(old), len(new)))


def _cell(item: object, name: str) -> object:
    value = getattr(item, name)
    return to_json(value).decode() if name in _JSON_COLUMNS else value
