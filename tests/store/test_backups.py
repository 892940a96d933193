import os
import sqlite3
from contextlib import closing
from dataclasses import replace
from datetime import datetime, timedelta

import pytest

from studio.core.errors import DamagedFile, InputError
from studio.store.backups import backups, backups_folder
from studio.store.project_file import ProjectFile
from tests.support.projects import echo_project, run


def plant(file, age, reason=""):
    made = datetime.now() - age
    path = backups_folder(file.path) / f"{made:%Y-%m-%d %H.%M.%S}{reason}.evalstudio"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.touch()
    os.utime(path, (made.timestamp(),) * 2)
    return path


def test_a_backup_is_made_when_it_is_due_and_old_ones_are_thinned(make_file):
    file = make_file(echo_project())
    upgrade = plant(file, timedelta(days=400), " format 1")
    for hours in range(1, 240, 2):
        plant(file, timedelta(hours=hours))
    file.back_up_if_due()
    kept = backups(file.path)
    assert (6 <= len(kept) <= 11, upgrade.exists(), len({each.made.date() for each in kept})) == (
        True,
        True,
        6,
    )
    with closing(ProjectFile.open(kept[0].path)) as copy:
        assert copy.project == file.project
    file.save(replace(file.project, name="Changed a moment later"))
    file.back_up_if_due()
    assert backups(file.path) == kept


def test_backups_of_a_large_project_are_limited_in_size(make_file, monkeypatch):
    file = make_file(echo_project())
    monkeypatch.setattr("studio.store.backups.KEPT_BYTES", 1000)
    upgrade = plant(file, timedelta(days=400), " format 1")
    latest, *_ = (plant(file, timedelta(hours=hours)) for hours in range(1, 8))
    for each in backups(file.path):
        os.truncate(each.path, 2000)
        os.utime(each.path, (0, 0))
    file.back_up_if_due()
    assert [each.path for each in backups(file.path)][1:] == [latest, upgrade]


def test_damage_among_the_answers_is_found_on_opening(server, make_file):
    file = make_file(echo_project())
    run(file)
    file.close()
    with closing(sqlite3.connect(file.path)) as db:
        [(page,)] = db.execute("SELECT rootpage FROM sqlite_master WHERE name = 'answers'")
    data = bytearray(file.path.read_bytes())
    data[(page - 1) * 4096 : page * 4096] = b"\xff" * 4096
    with closing(ProjectFile.open(file.path)) as still_open:
        data[24:28] = data[92:96] = b"\x7f" * 4  # the change counter, so that it is read anew
        file.path.write_bytes(data)
        with pytest.raises(DamagedFile):
            still_open.back_up_if_due()
    assert backups(file.path) == []
    with pytest.raises(InputError, match="it is damaged"):
        ProjectFile.open(file.path)
    assert file.path.read_bytes() == data


def test_the_views_name_what_the_tables_number(server, make_file):
    file = make_file(echo_project(models=("ollama:alpha", "ollama:beta")))
    run(file)
    with closing(sqlite3.connect(file.path)) as db:
        query = (
            'SELECT scenario, prompt, model, "case", answer, metrics FROM run_answers '
            "WHERE repeat = 2 ORDER BY 3, 4"
        )
        assert db.execute(query).fetchone() == (
            "Echo",
            "Plain",
            "ollama:alpha",
            "Case one",
            "one",
            '{"exact":1.0}',
        )
        query = "SELECT model, metric, avg(value), count(*) FROM run_metrics GROUP BY 1, 2"
        assert db.execute(query).fetchall() == [
            (spec, "exact", 1, 6) for spec in ("ollama:alpha", "ollama:beta")
        ]


def test_a_run_that_cannot_be_read_is_damage_and_not_a_bug(server, make_file, cli):
    run(file := make_file(echo_project()))
    with closing(sqlite3.connect(file.path)) as db, db:
        db.execute("UPDATE runs SET setup = substr(setup, 1, 50)")
    status, _, said = cli("export", file.path, "out.csv")
    assert (status, "it is damaged" in said) == (2, True)


def test_a_copy_never_replaces_a_project_that_is_open(make_file):
    one, other = make_file(echo_project()), make_file(echo_project(["other"]))
    before = other.path.read_bytes()
    with pytest.raises(InputError, match="open in another window"):
        one.save_copy(other.path, one.project)
    assert other.path.read_bytes() == before
