import sqlite3
import subprocess
import sys
from contextlib import closing

from studio.core.system.atomic_write import atomic_write
from studio.exchange.files import writing
from studio.store.backups import back_up, backups, backups_folder
from tests.support.projects import echo_project

# It ends without any cleaning up, just before the first draft would get its name.
KILLED = """
import os, sys
from pathlib import Path
from studio.exchange.files import writing
from studio.store.project_file import ProjectFile
Path.replace = lambda draft, path: os._exit(9)
file, out = ProjectFile.open(Path(sys.argv[1])), Path(sys.argv[2])
"""


def killed_in(statement, file, out):
    command = [sys.executable, "-c", KILLED + statement, file.path, out]
    assert subprocess.run(command).returncode == 9


def test_the_next_export_clears_away_what_a_killed_one_left(make_file, tmp_path):
    (out := tmp_path / "out.txt").write_text("earlier")
    killed_in("with writing(out) as text: text.write('half')", make_file(echo_project()), out)
    assert (out.read_text(), len(list(tmp_path.glob(".*")))) == ("earlier", 1)
    with writing(out) as text:
        text.write("whole")
    assert (out.read_text(), list(tmp_path.glob(".*"))) == ("whole", [])


def test_the_next_copy_clears_away_what_a_killed_one_left(make_file, tmp_path):
    file, out = make_file(echo_project()), tmp_path / "copies" / "copy.evalstudio"
    killed_in("file.save_copy(out, file.project)", file, out)
    assert [each.suffix for each in out.parent.iterdir()] == [".part"]
    file.save_copy(out, file.project)
    assert list(out.parent.iterdir()) == [out]


def test_the_next_backup_clears_away_what_a_killed_one_left(make_file):
    file = make_file(echo_project())
    killed_in("file.back_up_if_due()", file, "")
    assert [each.suffix for each in backups_folder(file.path).iterdir()] == [".part"]
    with closing(sqlite3.connect(file.path)) as db:
        back_up(db, file.path, "under another name")
    assert (len(backups(file.path)), list(backups_folder(file.path).glob(".*"))) == (1, [])


def test_a_backup_leaves_alone_one_that_is_being_written(make_file):
    file = make_file(echo_project())

    class Interrupted(sqlite3.Connection):
        def backup(self, target):
            file.back_up_if_due()
            super().backup(target)

    with closing(sqlite3.connect(file.path, factory=Interrupted)) as db:
        back_up(db, file.path, "the slower")
    assert [each.contents for each in backups(file.path)] == ["3 cases, 0 runs"] * 2


def test_two_writers_of_one_file_both_succeed_and_the_last_one_wins(tmp_path):
    with atomic_write(out := tmp_path / "out") as slower:
        slower.write_text("slower")
        with atomic_write(out) as quicker:
            quicker.write_text("quicker")
        assert out.read_text() == "quicker"
    assert (out.read_text(), list(tmp_path.iterdir())) == ("slower", [out])
