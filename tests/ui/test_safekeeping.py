import configparser
import shlex
import shutil
import subprocess
import sys
import threading
import time
from contextlib import closing
from dataclasses import replace
from itertools import chain
from pathlib import Path

import pytest
from PySide6.QtCore import QPoint, QUrl
from PySide6.QtGui import QAction, QDesktopServices
from PySide6.QtWidgets import QApplication, QTextBrowser

from studio.backends.base import ModelInfo
from studio.core.system.bug_log import log_path
from studio.core.system.bundled import MANUAL
from studio.store.backups import backups
from studio.store.project_file import ProjectFile
from studio.ui.bug_reporter import BugReporter
from studio.ui.shell import launcher, menus
from studio.ui.shell.manual import SECTIONS, title_of
from tests.support.projects import echo_project, run, standings_of
from tests.support.scripted_ollama import HANG, chunk, question, says


def test_a_damaged_project_is_refused_and_its_backup_restored(user, server, make_file):
    user.open(file := make_file(echo_project()))
    user.run()
    user.choose("Close Project")
    file.path.write_bytes(damaged := file.path.read_bytes()[:9000])
    user.window.open_project(file.path)
    user.sees("it is damaged")
    user.click("Restore a backup…")
    assert user.find("Backups").item(0, 2).text() == "3 cases, 1 run"
    user.click("Restore")
    user.sees("alpha scores 1.00")
    assert "(restored)" in user.window.bench.document.file.path.name
    assert file.path.read_bytes() == damaged
    user.choose("Restore a Backup…")
    user.sees("Nothing is overwritten")


def test_opening_it_twice_says_so(user, make_file):
    first = make_file(echo_project())
    user.window.open_project(first.path)
    user.sees("also open in another window")
    first.save(replace(first.project, name="Theirs"))
    user.fill("Question", "Mine")
    user.sees("To keep the edits made here, save them elsewhere")
    with closing(ProjectFile.open(first.path)) as stored:
        assert stored.project == first.project


def test_a_backup_is_made_at_intervals_and_on_closing(user, make_file, monkeypatch):
    def newest():
        with closing(ProjectFile.open(backups(file.path)[0].path)) as backup:
            return backup.project.scenarios[0].prompts[0].messages[0].content

    monkeypatch.setattr("studio.ui.shell.backups.BACKUP_CHECK_SECONDS", 1)
    user.open(file := make_file(echo_project()))
    user.fill("Question", "a")
    user.settle()
    [first] = backups(file.path)
    first.path.rename(first.path.with_stem("2001-01-01 00.00.00"))
    user.wait_until(lambda: len(backups(file.path)) == 2)
    assert newest() == "a"
    user.fill("Question", "b")
    user.choose("Close Project")
    assert newest() == "b"


@pytest.mark.parametrize("fault", ["moved or deleted", "the disk is full", "read-only"])
def test_a_run_that_cannot_be_stored_is_rescued_and_finished(
    user, server, make_file, tmp_path, fault, request
):
    if fault == "moved or deleted":
        request.getfixturevalue("removing_open_files")

    def reply(body):
        if len(server.chats) == 3:
            while len(file.runs.answer_ids(1)) < 2:
                time.sleep(0.01)
            if fault == "moved or deleted":
                file.path.unlink()
            else:
                # Permissions would not stop an administrator, and a test cannot fill a disk.
                setting = "query_only = ON" if fault == "read-only" else "max_page_count = 1"
                file._connection.between_transactions(lambda raw: raw.execute(f"PRAGMA {setting}"))
        return [chunk(thinking="x" * 20_000), *says(question(body))]

    server.reply = reply
    user.open(make_file(echo_project()))
    file = user.window.bench.document.file
    user.click("Run")
    user.sees(fault)
    if fault == "moved or deleted":
        user.choose("Close Project")
        user.sees("Your work is not saved")
    user.click("Save elsewhere…")
    user.give_path(tmp_path / "Llama 3.2 test")
    user.wait_until(lambda: user.window.windowTitle().startswith("Llama 3.2 test"))
    assert (tmp_path / "Llama 3.2 test.evalstudio").is_file()
    user.click("Finish run")
    user.sees("Run 1 is finished: 4 new answers, 2 reused")


def test_enter_presses_the_button_that_has_the_focus(user, server, make_file):
    server.reply = lambda body: [HANG]
    user.open(make_file(echo_project()))
    user.click("Run")
    user.wait_until(server.hanging.is_set)
    user.choose("Close Project")
    user.find("Keep running").setFocus()
    user.press("Return")
    assert (user.dialog, user.window.bench.job.busy) == (None, True)


def test_a_dialog_does_not_outlive_its_project(user, make_file):
    user.open(make_file(echo_project()))
    (other := make_file(echo_project())).close()
    user.window.open_project(other.path)
    user.window.add_benchmarks()  # before the other has opened
    assert user.dialog
    user.settle()
    assert (user.dialog, user.window.bench.document.file.path) == (None, other.path)


def test_cancelling_public_benchmarks_leaves_no_project_behind(user, tmp_path):
    user.click("Public benchmarks")
    user.click("Cancel")
    assert (user.window.workspace, list((tmp_path / "projects").iterdir())) == (None, [])


@pytest.mark.usefixtures("removing_open_files")
def test_edits_to_a_project_whose_folder_has_gone_are_saved_elsewhere(user, tmp_path):
    (folder := tmp_path / "stick").mkdir()
    user.open(ProjectFile.create(folder / "p.evalstudio", echo_project()))
    shutil.rmtree(folder)
    user.fill("Question", "Kept")
    user.sees(
        "Your latest edits are not saved. p.evalstudio cannot be used: it or its folder was moved"
    )
    user.click("Save elsewhere…")
    user.give_path(tmp_path / "Nouveau départ.evalstudio")
    user.wait_until(lambda: user.window.windowTitle().startswith("Nouveau départ"))
    assert (
        user.window.bench.document.file.project.scenarios[0].prompts[0].messages[0].content
        == "Kept"
    )


def test_a_server_that_goes_down_pauses_the_run_until_it_is_back(user, server, make_file):
    def reply(body):
        if len(server.chats) == 3:
            server.stop_listening()
            return [chunk("half")]
        return says(question(body))

    server.reply = reply
    user.open(make_file(echo_project()))
    user.click("Run")
    user.sees("The run goes on when it is back")
    user.sees("2 of 6 · waiting for a server")
    server.__enter__()
    user.sees("Run 1 is finished: 6 new answers.")


def test_the_window_closed_in_the_middle_of_a_run(user, server, make_file):
    server.reply = lambda body: [HANG] if len(server.chats) == 3 else says(question(body))
    user.open(file := make_file(echo_project()))
    user.click("Run")
    user.wait_until(server.hanging.is_set)
    user.window.close()
    user.sees("What is finished is saved")
    user.click("Stop and leave")
    with closing(ProjectFile.open(file.path)) as again:
        outcome = run(again)
        assert (outcome.run_id, outcome.reused, standings_of(again, 1)[0].passed) == (1, 2, 6)


def test_an_unexpected_error_shows_once_with_details_to_copy_and_is_logged(user, monkeypatch):
    monkeypatch.setattr("studio.ui.bug_reporter.watch_for_crashes", str)  # pytest has its own watch
    for module in (sys, threading):
        monkeypatch.setattr(module, "excepthook", module.excepthook)  # to be put back
    BugReporter(user.window).install()
    for _ in range(2):
        (thread := threading.Thread(target=lambda: 1 / 0)).start()
        thread.join()
    user.sees("Something unexpected went wrong")
    user.click("Copy the details")
    assert "ZeroDivisionError" in QApplication.clipboard().text()
    user.click("Close")
    assert (user.dialog, log_path().read_text().count("ZeroDivisionError")) == (None, 2)


def test_a_crash_is_shown_at_the_next_start_and_only_then(user, monkeypatch):
    def start(then=""):
        code = (
            f"import studio.core.system.bug_log as b; print(b.watch_for_crashes(), end=''); {then}"
        )
        return subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout

    crashing = "import studio.core.system.bug_log as b, os; b.watch_for_crashes(); os.abort()"
    # While another is open, which then ends well.
    assert (
        start(f"import subprocess, sys; subprocess.run([sys.executable, '-c', {crashing!r}])") == ""
    )
    monkeypatch.setattr("studio.ui.bug_reporter.watch_for_crashes", start)
    for module in (sys, threading):
        monkeypatch.setattr(module, "excepthook", module.excepthook)  # to be put back
    BugReporter(user.window).install()
    user.sees("crashed the last time")
    user.click("Copy the details")
    assert "Aborted" in QApplication.clipboard().text()
    assert (start(), log_path().read_text().count("Aborted")) == ("", 1)


def test_opening_someones_project_reads_no_other_file(user, make_file, tmp_path, monkeypatch):
    (tmp_path / "mail").mkdir()
    (tmp_path / "private.csv").write_text("text,expected\nsecret,x")
    (text := tmp_path / "mail" / "p.yaml").write_text(
        "{name: P, scenarios: [{name: S, prompts: [{messages: []}], cases: ../private.csv}]}"
    )
    user.window.open_project(text)
    user.sees("outside its folder")
    user.click("Close")

    looked_at = []
    monkeypatch.setattr(
        "studio.backends.builtin.backend.describe",
        lambda name: looked_at.append(name) or ModelInfo(name),
    )
    user.open(make_file(echo_project(models=(f"builtin:{tmp_path}",))))
    user.click("Models")
    user.sees("It is read when you run it")
    assert str(tmp_path) not in looked_at


@pytest.mark.skipif(sys.platform != "linux", reason="the launcher differs by system")
def test_the_launcher_starts_the_app_from_an_awkward_path(user, tmp_path, monkeypatch):
    (python := tmp_path / "Mes données 日本 (100%)").write_text(
        f'#!/bin/sh\nexec "{sys.executable}" "$@"'
    )
    python.chmod(0o755)
    monkeypatch.setattr(launcher, "_COMMAND", (str(python), *launcher._COMMAND[1:]))
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "share"))
    user.choose("Add to My Applications")
    user.sees("like any other program")
    entry = configparser.ConfigParser(interpolation=None)
    entry.read(tmp_path / "share/applications/eval-studio.desktop", encoding="utf-8")
    assert Path(entry["Desktop Entry"]["Icon"]).is_file()
    command = shlex.split(
        entry["Desktop Entry"]["Exec"].replace("%f", "--version").replace("%%", "%")
    )
    assert subprocess.check_output(command).startswith(b"eval-studio ")


@pytest.fixture(params=[False, True])
def installed(request, tmp_path, monkeypatch):
    monkeypatch.setattr(menus, "INSTALLER_MARKER", mark := tmp_path / "mark")
    if request.param:
        mark.touch()
    return request.param


def test_the_launcher_is_offered_unless_an_installer_made_one(installed, user):
    offered = [action.text().replace("&", "") for action in user.window.findChildren(QAction)]
    assert ("Add to My Applications" in offered) != installed


def test_the_manual_is_under_help_and_shows_every_page(user):
    user.choose("Manual")
    user.sees("Choose a job to start with")
    topics, text = user.find("Topics"), user.find("Manual", QTextBrowser)
    for name in chain(*SECTIONS.values()):
        assert topics.currentItem().text() == title_of(name)
        assert text.toPlainText().startswith(title_of(name))
        assert text.horizontalScrollBar().maximum() == 0, name
        topics.setFocus()
        user.press("Down")


def test_a_link_in_the_manual_leads_to_its_heading_or_opens_its_folder(user, monkeypatch):
    monkeypatch.setattr(QDesktopServices, "openUrl", (opened := []).append)
    user.choose("Manual")
    text = user.find("Manual", QTextBrowser)
    text.anchorClicked.emit(QUrl("samples"))
    assert opened == [QUrl.fromLocalFile(MANUAL / "samples")]
    text.anchorClicked.emit(QUrl("results.md#filters"))
    assert user.find("Topics").currentItem().text() == "Reading results"
    assert text.cursorForPosition(QPoint(40, 10)).block().text() == "Filters"
