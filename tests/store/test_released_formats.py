import json
import sqlite3
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import pytest

from studio.core.errors import DamagedFile, StorageError
from studio.store import schema
from studio.store.backups import backups
from studio.store.project_file import ProjectFile
from studio.store.schema import FORMAT_VERSION
from tests.support.projects import figures_of, json_lines, reference

REFERENCE = Path(__file__).parents[1] / "reference"
VIEWS = ("run_models", "run_prompts", "run_cases", "run_answers", "run_metrics")


def restored(dump, path):
    with closing(sqlite3.connect(path)) as db:
        db.executescript((REFERENCE / dump).read_text(encoding="utf-8"))
    return path


@pytest.fixture
def format_1(tmp_path):
    return restored("format-1.sql", tmp_path / "old.evalstudio")


@pytest.fixture
def format_2(tmp_path):
    return restored("format-2.sql", tmp_path / "old.evalstudio")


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


def as_choosing(answer, benchmark):
    """What formats 1 and 2 held in place of a scenario's kind of answer."""
    return answer["multiple_choice"] | {"benchmark": benchmark} if answer else None


def with_cases_put_back(path, rows):
    """The rows of `runs` with the set-ups that format 1 held, rebuilt without the app's code."""
    empty = {"values": {}, "expected": [], "wrong": [], "tags": {}, "choices": [], "enabled": True}
    empty |= {"answers": {}, "right": [], "mc1": [], "shots": []}
    tables = contents(path)
    versions = {number: empty | json.loads(text) for number, _, text in tables["case_versions"]}
    lists = {key: [versions[n] for n in json.loads(ids)] for key, ids in tables["case_lists"]}
    setups = {row[0]: json.loads(row[-1]) for row in rows}
    for run_id, position, cases, examples, _ in tables["run_scenarios"]:
        scenario = setups[run_id]["scenarios"][position]
        assert scenario["cases"] == scenario["examples"] == []
        scenario |= {"cases": lists[cases], "examples": lists[examples]}
        scenario["choosing"] = as_choosing(
            scenario.pop("answer", {}), scenario.pop("benchmark", "")
        )
    return [(*row[:-1], setups[row[0]]) for row in rows]


def assert_whole(file):
    echo, quiz = file.project.scenarios
    assert [case.name for case in echo.cases] == ["Case one", "Case two", "Case Drei größer"]
    assert (echo.recipe.threshold, echo.slices[0].name, quiz.answer.kind) == (
        0.6,
        "Long ones",
        "multiple-choice",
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
    after = contents(format_1, like=before)
    after["runs"] = with_cases_put_back(format_1, after["runs"])
    after["scenarios"] = [
        (*row[:5], as_choosing(json.loads(row[5]), row[6]))
        for row in contents(format_1)["scenarios"]
    ]
    parsed = {n: [(*r[:-1], json.loads(r[-1])) for r in before[n]] for n in ("runs", "scenarios")}
    assert after == before | parsed
    [backup] = backups(format_1)
    assert contents(backup.path) == before
    with closing(sqlite3.connect(format_1)) as db:
        assert db.execute("PRAGMA user_version").fetchone() == (FORMAT_VERSION,)


@pytest.fixture
def read_only(monkeypatch):
    connect = sqlite3.connect
    # Permissions would not stop an administrator's account.
    monkeypatch.setattr(
        sqlite3,
        "connect",
        lambda name, **how: connect(str(name).replace("mode=rw", "mode=ro"), **how),
    )


def test_format_1_is_read_where_it_cannot_be_written(format_1, read_only):
    before = format_1.read_bytes()
    with closing(ProjectFile.open(format_1)) as file:
        assert_whole(file)
    assert format_1.read_bytes() == before


def test_format_1s_interrupted_run_is_finished_with_its_answers_reused(format_1, server, cli):
    report = json.loads(cli("run", format_1, "--json")[1])
    assert (report["run"], report["generated"], report["reused"]) == (3, 8, 22)


def view_rows(path):
    with closing(sqlite3.connect(path)) as db:
        cursors = {view: db.execute(f"SELECT * FROM {view}") for view in VIEWS}
        return {
            view: ([column[0] for column in cursor.description], sorted(cursor, key=repr))
            for view, cursor in cursors.items()
        }


def test_format_2_opens_whole(format_2):
    before = view_rows(format_2)
    with closing(ProjectFile.open(format_2)) as file:
        echo, _, letters = file.project.scenarios
        assert [(r.title, r.note, r.parent, r.probe) for r in file.runs.all()] == [
            ("Run 2", "", 1, ""),
            ("First", "Before the rewording", None, ""),
            ("Choices shuffled", "", 2, "shuffle"),
        ]
        assert [r.rating for r in file.ratings.of(echo)] == ["acceptable", "bad", "better"]
        assert list(file.notes.of(echo.id).values()) == ["Too wordy"]
        assert [run.setup.scenarios[0].cases[0].expected for run in map(file.runs.get, (1, 2))] == [
            ("one", "1"),
            ("one", "1", "Well, one"),
        ]
        assert file.runs.get(1).setup.scenarios[2] == letters
        for run_id, wordy in ((1, 7 / 24), (2, 11 / 24)):
            standings = figures_of(file, run_id).standings
            scores = [each.score_without_missing for each in standings]
            assert scores == pytest.approx([1, 1, wordy, wordy, 0.725, 0.725])
            assert (standings[-1].cases, standings[-1].missing) == (2, 1)
        assert [each.score for each in figures_of(file, 3).standings] == [0, 1]
    assert view_rows(format_2) == before


def test_format_2_exports_what_its_release_did(format_2, cli, tmp_path):
    assert cli("export", format_2, "run.jsonl")[0] == cli("export", format_2, "all.yaml")[0] == 0
    written = (tmp_path / "run.jsonl").read_text(encoding="utf-8")
    assert json_lines(written) == reference("format-2-run.jsonl")
    assert (tmp_path / "all.yaml").read_bytes() == (REFERENCE / "format-2.yaml").read_bytes()


def test_running_format_2_again_asks_no_model_and_no_judge(format_2, server, cli):
    server.top_tokens = lambda body: pytest.fail("letters were asked for again")
    report = json.loads(cli("run", format_2, "--json")[1])
    assert (report["run"], report["generated"], report["reused"]) == (4, 0, 40)
    assert server.chats == server.warm_ups == []
    scores = [each["score"] for each in report["scenarios"][0]["results"]]
    assert scores == pytest.approx([1, 1, 11 / 24, 11 / 24, 0.725, 0.725])


def test_format_2_is_read_where_it_cannot_be_written(format_2, read_only):
    before = format_2.read_bytes()
    with closing(ProjectFile.open(format_2)) as file:
        assert file.runs.get(1).setup.scenarios[2] == file.project.scenarios[2]
    assert format_2.read_bytes() == before


@pytest.mark.parametrize("dump", ["format-1.sql", "format-2.sql"])
def test_migrated_cases_are_not_stored_again(dump, tmp_path):
    path, tables = restored(dump, tmp_path / "old.evalstudio"), ("case_versions", "case_lists")
    with closing(ProjectFile.open(path)) as file:
        before = contents(path)
        for run in file.runs.all():
            file.runs.create(file.runs.get(run.id).setup, [])
    assert [contents(path)[name] for name in tables] == [before[name] for name in tables]


@pytest.mark.parametrize("dump", ["format-1.sql", "format-2.sql"])
def test_a_migration_that_fails_half_way_leaves_the_old_file(dump, tmp_path, monkeypatch):
    path = restored(dump, tmp_path / "old.evalstudio")
    before, move = path.read_bytes(), schema.rewrite_run_setups

    def move_until_the_disk_is_full(db):
        move(db)
        db.execute("PRAGMA max_page_count = 1")
        db.execute("INSERT INTO attachments VALUES ('', zeroblob(1000000))")

    with monkeypatch.context() as patch:
        patch.setattr(schema, "rewrite_run_setups", move_until_the_disk_is_full)
        with pytest.raises(StorageError, match="the disk is full"):
            ProjectFile.open(path)
    assert path.read_bytes() == before
    with closing(ProjectFile.open(path)) as file:
        assert len(file.runs.get(1).setup.scenarios[0].cases) == 3


@pytest.mark.parametrize("setup", ["substr(setup, 1, 50)", "json_remove(setup, '$.scenarios')"])
def test_one_damaged_run_does_not_stop_the_migration(format_2, setup):
    with closing(sqlite3.connect(format_2)) as db, db:
        db.execute(f"UPDATE runs SET setup = {setup} WHERE id = 1")
    with closing(ProjectFile.open(format_2)) as file:
        assert len(file.runs.get(2).setup.scenarios[0].cases) == 3
        with pytest.raises(DamagedFile):
            file.runs.get(1)


def test_migrating_gives_the_freed_space_back(format_2):
    with closing(sqlite3.connect(format_2)) as db, db:
        name = "'$.scenarios[0].cases[1].name'"
        query = f"UPDATE runs SET setup = json_set(setup, {name}, ?) WHERE probe = ''"
        db.execute(query, ["x" * 1_000_000])
    before = format_2.stat().st_size
    ProjectFile.open(format_2).close()
    assert format_2.stat().st_size < before - 900_000


def test_earlier_ratings_stay_the_users_own_beside_a_colleagues(format_2):
    before = contents(format_2)["ratings"]
    with closing(ProjectFile.open(format_2)) as file:
        assert contents(format_2)["ratings"] == [(*row, "", 0, "") for row in before]
        echo = file.project.scenarios[0]
        own = file.ratings.of(echo)
        file.ratings.put(echo.id, theirs := replace(own[0], rater="Ana", at_random=True))
        assert (file.ratings.of(echo), file.ratings.by_everyone(echo)) == (own, [*own, theirs])
