"""Project files that are cut short, copied over, damaged or moved behind the app's back."""

import os
import random
import shutil
import sqlite3
from contextlib import closing
from dataclasses import replace

import pytest

from studio.core.errors import DamagedFile, StorageError
from studio.store.backups import backups
from studio.store.project_file import ProjectFile
from tests.support.projects import echo_project, run, standings_of, with_scenario
from tests.support.scripted_ollama import question, says

WORDS = [f"word {number} " + "x" * 300 for number in range(60)]


def ruin_page(path, holding):
    """Overwrite the first page that holds these bytes, or the first page of the table so named."""
    data = bytearray(path.read_bytes())
    if isinstance(holding, bytes):
        page = data.index(holding) // 4096
    else:
        with closing(sqlite3.connect(path)) as db:
            [(page,)] = db.execute("SELECT rootpage - 1 FROM sqlite_master WHERE name=?", [holding])
    data[page * 4096 : (page + 1) * 4096] = b"\xff" * 4096
    path.write_bytes(data)


@pytest.mark.parametrize("missing", [1, 2, 500, 4095, 4096, 4097])
def test_a_project_that_is_cut_short_is_refused_with_its_backup(make_file, cli, missing):
    file = make_file(echo_project(["The result is 42" * 600]))
    file.back_up_if_changed()
    file.close()
    file.path.write_bytes(cut := file.path.read_bytes()[:-missing])
    status, _, said = cli("export", file.path, "out.yaml")
    assert (status, "it is damaged" in said, file.path.read_bytes() == cut) == (2, True, True)
    assert f"(1 case, 0 runs) is {backups(file.path)[0].path}" in said


def test_what_is_cut_short_is_neither_backed_up_nor_restored(make_file, tmp_path):
    file = make_file(echo_project(["The result is 42" * 600]))
    file.back_up_if_changed()
    [backup] = backups(file.path)
    sound = backup.path.read_bytes()
    os.truncate(file.path, file.path.stat().st_size - 1)
    file.back_up_if_changed()
    assert [each.path.read_bytes() for each in backups(file.path)] == [sound]
    with pytest.raises(DamagedFile):
        file.save(replace(file.project, name="Later"))
    backup.path.write_bytes(sound[:-1])
    with pytest.raises(DamagedFile):
        backup.restore(tmp_path / "restored.evalstudio")


@pytest.mark.parametrize("copy", [shutil.copyfile, shutil.copy2, os.replace])
def test_another_version_with_as_many_saves_is_not_mixed_in(make_file, tmp_path, copy, request):
    if copy is os.replace:
        request.getfixturevalue("removing_open_files")
    mine = make_file(echo_project())
    shutil.copyfile(mine.path, other := tmp_path / "theirs.evalstudio")
    mine.save(with_scenario(mine.project, name="Mine"))
    with closing(ProjectFile.open(other)) as theirs:
        theirs.save(with_scenario(theirs.project, name="Ours"))
    before = other.read_bytes()
    copy(other, mine.path)
    edited = replace(mine.project, name="Edited")
    with pytest.raises(StorageError, match="replaced"):
        mine.save(edited)
    assert mine.path.read_bytes() == before
    assert mine.save_copy(tmp_path / "kept.evalstudio", edited) == ""
    with closing(ProjectFile.open(tmp_path / "kept.evalstudio")) as kept:
        assert kept.project == edited


@pytest.mark.usefixtures("removing_open_files")
def test_a_file_that_another_is_renamed_over_is_noticed_before_a_save(make_file, tmp_path):
    file = make_file(echo_project())
    file.outside_version()
    shutil.copyfile(file.path, tmp_path / "synced.evalstudio").replace(file.path)
    with pytest.raises(DamagedFile, match="replaced by another version"):
        file.outside_version()


def test_a_file_that_was_only_touched_or_run_elsewhere_is_still_saved(server, make_file):
    file = make_file(echo_project())
    os.utime(file.path, (1, 1))
    with closing(ProjectFile.open(file.path)) as command:
        run(command)
    file.save(edited := replace(file.project, name="Edited"))
    with closing(ProjectFile.open(file.path)) as again:
        assert (again.project, len(again.runs.all())) == (edited, 1)


def test_a_run_stops_when_another_version_is_copied_over_its_file(server, make_file):
    file = make_file(echo_project())
    earlier = file.path.read_bytes()

    def reply(body):
        if len(server.chats) == 3:
            file._connection.between_transactions(lambda _: file.path.write_bytes(earlier))
        return says(question(body))

    server.reply = reply
    with pytest.raises(StorageError, match="replaced"):
        run(file)
    assert file.path.read_bytes() == earlier


@pytest.mark.parametrize(
    ("damage", "runs", "said"),
    [
        ("cases", [True], "Nothing was lost"),
        ("answers_by_request", [True], "Nothing was lost"),
        ("notes", [True], "could not be read: some or all of the notes."),
        ("rating_samples", [True], "could not be read: some or all of the rating samples."),
        ("case_versions", [], "could not be read: run 1."),
        ("results", [False], "could not be read: part of run 1."),
        (b"SQLite format 3", [], "runs, answers, ratings, notes and attached files"),
    ],
)
def test_a_damaged_file_is_saved_elsewhere_as_far_as_it_can_be_read(
    server, make_file, tmp_path, damage, runs, said
):
    run(file := make_file(echo_project()))
    ruin_page(file.path, damage)
    before, edited = file.path.read_bytes(), replace(file.project, name="Edited")
    assert said in file.save_copy(tmp_path / "kept.evalstudio", edited)
    assert file.path.read_bytes() == before
    with closing(ProjectFile.open(tmp_path / "kept.evalstudio")) as kept:
        assert (kept.project, [each.finished for each in kept.runs.all()]) == (edited, runs)
        outcome = run(kept)
        assert outcome.reused == (0 if isinstance(damage, bytes) else 6)
        assert standings_of(kept, outcome.run_id)[0].passed == 6


def test_lost_answers_are_reported_even_if_no_run_has_them(server, make_file, tmp_path):
    run(file := make_file(echo_project()))
    file.runs.delete(1, keep_cache=True)
    ruin_page(file.path, "answers")
    said = file.save_copy(tmp_path / "kept.evalstudio", file.project)
    assert "could not be read: some stored answers that are in no run." in said


def test_answers_on_both_sides_of_the_damage_are_kept(server, make_file, tmp_path):
    server.reply = lambda body: says(f"Said {question(body)}")
    run(file := make_file(echo_project(WORDS, repeats=1)))
    ruin_page(file.path, b"Said word 30 ")
    left = file.path.read_bytes()
    readable = sum(f"Said {word}".encode() in left for word in WORDS)
    assert "part of run 1" in file.save_copy(tmp_path / "kept.evalstudio", file.project)
    with closing(ProjectFile.open(tmp_path / "kept.evalstudio")) as kept:
        outcome = run(kept)
    assert 45 < readable < 60
    assert (outcome.run_id, outcome.reused, outcome.generated) == (1, readable, 60 - readable)


def test_any_damage_leaves_a_sound_copy_whose_answers_are_unchanged(server, make_file, tmp_path):
    run(file := make_file(echo_project(WORDS, repeats=1)))
    sound, chance, path = file.path.read_bytes(), random.Random(5), tmp_path / "kept.evalstudio"
    for trial in range(24):
        at = chance.randrange(len(sound) // 4096) * 4096
        ruined = sound[:at] + chance.choice([bytes(4096), chance.randbytes(4096)])
        cut = sound[: len(sound) - chance.choice([1, 300, at, len(sound)])]
        file.path.write_bytes(ruined + sound[at + 4096 :] if trial % 2 else cut)
        said = file.save_copy(path, file.project)
        with closing(ProjectFile.open(path)) as kept, closing(sqlite3.connect(path)) as db:
            assert kept.project == file.project
            assert {text for (text,) in db.execute("SELECT text FROM answers")} <= set(WORDS)
            assert db.execute("PRAGMA foreign_key_check").fetchall() == []
            whole = [standings_of(kept, 1)[0].passed for each in kept.runs.all() if each.finished]
            assert whole == [60] or (whole == [] and "could not be read" in said)


def test_backups_follow_a_moved_project_but_not_a_copy_or_a_namesake(make_file, tmp_path, cli):
    file = make_file(echo_project())
    file.back_up_if_changed()
    file.close()
    made = [each.made for each in backups(file.path)]
    ProjectFile.open(copy := shutil.copyfile(file.path, tmp_path / "copy.evalstudio")).close()
    moved = file.path.rename(tmp_path / "renamed.evalstudio")
    (tmp_path / "other").mkdir()
    ProjectFile.create(namesake := tmp_path / "other" / file.path.name, echo_project()).close()
    for path in (namesake, backups(file.path)[0].path, moved):
        ProjectFile.open(path).close()
    assert [backups(each) for each in (copy, namesake)] == [[], []]
    assert [each.made for each in backups(moved)] == made != []

    (damaged := tmp_path / "other" / moved.name).write_bytes(moved.read_bytes()[:-1])
    moved.unlink()
    assert str(backups(moved)[0].path) in cli("export", damaged, "out.yaml")[2]


def test_a_project_on_an_unplugged_drive_keeps_its_backups_when_a_copy_is_opened(
    make_file, tmp_path
):
    file = make_file(echo_project())
    file.back_up_if_changed()
    file.close()
    [backup] = backups(file.path)
    copy = shutil.copyfile(file.path, tmp_path / "copy.evalstudio")
    file.path.rename(tmp_path / "unplugged")
    ProjectFile.open(copy).close()
    backups(copy)[0].path.unlink()  # as thinning would
    assert backups(file.path) == [backup]


def test_backups_that_an_earlier_release_made_follow_too(make_file, tmp_path):
    file = make_file(echo_project())
    file.back_up_if_changed()
    file.close()
    [backup] = backups(file.path)
    [origin] = backup.path.parent.glob("*.txt")
    origin.unlink()
    ProjectFile.open(file.path).close()
    ProjectFile.open(moved := file.path.rename(tmp_path / "moved.evalstudio")).close()
    assert [each.path.name for each in backups(moved)] == [backup.path.name]
