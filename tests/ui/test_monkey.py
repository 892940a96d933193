import json
import os
import random
import time
from dataclasses import replace

from studio.backends.http.connection import Connection
from studio.core.setup.project import Message
from studio.core.setup.recipe import Recipe
from studio.scoring.recipes import weighted
from studio.store.project_file import ProjectFile
from tests.support.action_projects import FIVE, action_project, calls
from tests.support.monkey import Monkey
from tests.support.projects import (
    choice_project,
    echo_project,
    receipt_project,
    run,
    with_photos,
    with_scenario,
)
from tests.support.scripted_ollama import question, says

SEED = int(os.environ.get("MONKEY_SEED", "0"))


def test_random_actions(
    user, server, make_file, empty_hub_cache, ring, monkeypatch, tmp_path, qtbot, sized
):
    """pytest-qt fails it on an exception or a Qt warning, and `user` on a leaked thread."""
    connect = Connection.__init__

    def only_ours(self, url, *more):
        assert url.netloc.decode() == server.address
        connect(self, url, *more)

    def reply(body):
        time.sleep(0.1)
        wordy = " too" * (body["options"]["seed"] % 3 == 0)
        if body.get("tools") and not wordy:
            return calls(FIVE)
        return says(
            json.dumps({"grade": "yes"}) if "format" in body else question(body)[:40] + wordy
        )

    monkeypatch.setattr(Connection, "__init__", only_ours)
    monkeypatch.setattr("PySide6.QtGui.QDesktopServices.openUrl", lambda url: None)
    monkeypatch.setenv("HOME", str(tmp_path))
    server.reply, server.capabilities = reply, ["completion", "tools", "vision"]
    (tmp_path / "cases.csv").write_text("text,expected,tag:kind\nfour,four,a\nfive,five,b\n")
    project = echo_project(
        ["one", "two"] * 4,
        ("ollama:alpha", "ollama:beta"),
        recipe=Recipe(weighted({"edit": 1, "exact": 1})),
    )
    cases = (
        replace(c, values={"text": f"{c.name} {n}"}, wrong=("no",), tags={"kind": "ab"[n % 2]})
        for n, c in enumerate(project.scenarios[0].cases)
    )
    project = with_scenario(project, cases=tuple(cases)).with_scenario(
        replace(choice_project().scenarios[0], name="Quiz")
    )
    project = project.with_scenario(replace(receipt_project().scenarios[0], name="Receipts"))
    project = project.with_scenario(replace(action_project().scenarios[0], name="Home"))
    photos = with_photos(echo_project(), tmp_path).scenarios[0]
    turns = (Message("user", "Hello"), Message("assistant", "Yes?"))
    chats = (replace(photos.cases[0], history=turns), *photos.cases[1:])
    project = project.with_scenario(replace(photos, name="Photos", cases=chats))
    file = make_file(project)
    run(file)
    user.open(file)

    monkey, during_a_run = Monkey(user, random.Random(SEED), server.address, tmp_path), 0
    while len(monkey.done) < sized(400, 2000) or during_a_run < sized(20, 100):
        if len(monkey.done) % 250 == 0:  # edits soon leave a project that cannot be run
            if new_file := len(monkey.done) % 500:  # which opens on another scenario each time
                *others, last = project.scenarios
                project = replace(project, scenarios=(last, *others))
            _start_afresh(user, make_file(project) if new_file else None)
            monkey.done.append("Run")
        monkey.act()
        qtbot.wait(1)
        during_a_run += bool(user.window.workspace and user.window.bench.runs.under_way)
    assert len(set(monkey.done)) > sized(100, 150)
    user.window.quit_now()
    for path in tmp_path.glob("**/*.evalstudio"):
        ProjectFile.open(path).close()


def _start_afresh(user, file):
    while user.dialog:
        user.dialog.reject()
    if file:
        if user.window.workspace:
            user.window.bench.job.stop()
        user.settle()
        while user.dialog:
            user.dialog.reject()
        user.open(file)
    if user.window.workspace:
        user.press("Ctrl+R")
