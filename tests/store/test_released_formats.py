import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from studio.store.backups import backups_folder
from studio.store.project_file import ProjectFile
from studio.store.schema import FORMAT_VERSION
from tests.support.projects import figures_of


@pytest.fixture
def format_1(tmp_path):
    dump = (Path(__file__).parents[1] / "reference" / "format-1.sql").read_text(encoding="utf-8")
    with closing(sqlite3.connect(tmp_path / "old.evalstudio")) as db:
        db.executescript(dump)
    return tmp_path / "old.evalstudio"


def contents(path, like=None):
    """Every row of every table or, with `like`, of the columns that those contents have."""
    with closing(sqlite3.connect(path)) as db:
        names = like or [
            n
            for (n,) in db.execute(
                "SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT GLOB '_*'"
            )
        ]
        return {
            n: [
                row[: len(like[n][0])] if like and like[n] else row
                for row in db.execute(f"SELECT * FROM {n}")
            ]
            for n in names
        }


def assert_whole(file):
    echo, quiz = file.project.scenarios
    assert [case.name for case in echo.cases] == ["Case one", "Case two", "Case Drei größer"]
    assert (echo.recipe.threshold, echo.slices[0].name, quiz.choosing.method) == (
        0.6,
        "Long ones",
        "ask",
    )
    assert [(r.title, r.finished, r.parent) for r in file.runs.all()] == [
        ("Run 3", False, None),
        ("Run 2", True, 1),
        ("First", True, None),
    ]
    assert [(r.rating, r.source) for r in file.ratings.of(echo)] == [
        (g, "model") for g in ("acceptable", "bad", "better")
    ]
    assert list(file.notes.of(echo.id).values()) == ["Too wordy"]
    assert [s.score for s in figures_of(file, 1, echo.slices[0]).standings] == pytest.approx(
        [1, (3 / 8 + 11 / 16) / 4]
    )
    assert len(list(file.runs.results(file.runs.get(2)))) == 20


def test_format_1_opens_whole_and_is_backed_up_first(format_1):
    before = contents(format_1)
    with closing(ProjectFile.open(format_1)) as file:
        assert_whole(file)
    assert contents(format_1, like=before) == before
    [backup] = backups_folder(format_1).iterdir()
    assert contents(backup) == before
    with closing(sqlite3.connect(format_1)) as db:
        assert db.execute("PRAGMA user_version").fetchone() == (FORMAT_VERSION,)


def test_format_1_is_read_where_it_cannot_be_written(format_1, monkeypatch):
    connect, before = sqlite3.connect, format_1.read_bytes()
    # Permissions would not stop an administrator's account.
    monkeypatch.setattr(
        sqlite3,
        "connect",
        lambda name, **how: connect(str(name).replace("mode=rw", "mode=ro"), **how),
    )
    with closing(ProjectFile.open(format_1)) as file:
        assert_whole(file)
    assert format_1.read_bytes() == before


def test_format_1s_interrupted_run_is_finished_with_its_answers_reused(format_1, server, cli):
    report = json.loads(cli("run", format_1, "--json")[1])
    assert (report["run"], report["generated"], report["reused"]) == (3, 8, 22)
