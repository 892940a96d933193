import os
import random
import shutil
import time
from dataclasses import replace
from threading import Event
from typing import NamedTuple

import pytest

from studio.backends.http.connection import Connection
from studio.store.project_file import ProjectFile
from studio.ui.actions.expected_calls import ExpectedCallsEditor
from studio.ui.cases.history_editor import HistoryEditor
from studio.ui.cases.value_editor import ValueEditor
from studio.ui.scoring.actions_card import ActionsCard
from tests.support.mixed_project import CAPABILITIES, mixed_project, mixed_reply
from tests.support.monkey import Monkey
from tests.support.monkey_coverage import Coverage
from tests.support.projects import choice_project, run

SEED = int(os.environ.get("MONKEY_SEED", "0"))


class Visit(NamedTuple):
    """Edits soon leave a project that cannot be used, so each visit opens a fresh copy."""

    scenario: str
    actions: int
    page: str = ""  # without one, a run is started and the monkey goes anywhere
    parts: tuple = ()
    goals: tuple = ()  # each must happen in this scenario; in the quick test, only the first


FILLING = ("sheet chosen", "sheet previewed", "sheet filled", "row reviewed", "sheet saved")
IMPROVING = (
    *("search started", "search stopped", "search finished"),
    *("improved prompt added", "improved prompt undone"),
)
NEW_KINDS = ("Pictures", "Documents", "Conversations", "Actions")
VISITS = (
    Visit("Texts", 200, goals=("action during a run",)),
    Visit("Labels", 70, "fill", goals=FILLING),
    Visit("Labels", 60, "improve", goals=IMPROVING),
    Visit("Pictures", 70, "cases", (ValueEditor,), ("pictures edited", "picture viewed")),
    Visit("Documents", 60, "cases", (ValueEditor,), ("documents edited",)),
    Visit("Conversations", 60, "cases", (HistoryEditor,), ("conversations edited",)),
    Visit("Actions", 60, "cases", (ExpectedCallsEditor,), ("expected calls edited",)),
    Visit("Actions", 70, "scoring", (ActionsCard,), ("action opened", "actions edited")),
    *(
        Visit(name, 60, "fill", goals=("sheet filled", f"{name.lower()} sent"))
        for name in NEW_KINDS
    ),
    *(Visit(name, 40, "improve", goals=("search finished",)) for name in (*NEW_KINDS, "Fields")),
    Visit("Fields", 60, "fill"),
    *(Visit(name, 145) for name in (*NEW_KINDS, "Fields", "Quiz")),
)
MOST_FURTHER_VISITS = 30


@pytest.mark.timeout(1800)
def test_random_actions(
    user, server, make_file, new_computer, ring, monkeypatch, tmp_path, qtbot, sized
):
    """pytest-qt fails it on an exception or a Qt warning, and `user` on a leaked thread."""
    connect, hurry = Connection.__init__, Event()

    def only_ours(self, url, *more):
        assert url.netloc.decode() == server.address
        connect(self, url, *more)

    def reply(body):
        hurry.wait(0.1)
        return mixed_reply(body)

    def wait():
        job, end = user.window.bench.job, time.monotonic() + sized(1, 5)
        hurry.set()
        user.wait_until(lambda: not job.busy or job.paused or time.monotonic() > end)
        hurry.clear()

    monkeypatch.setattr(Connection, "__init__", only_ours)
    monkeypatch.setattr("PySide6.QtGui.QDesktopServices.openUrl", lambda url: None)
    server.reply, server.capabilities = mixed_reply, CAPABILITIES
    quiz = replace(choice_project().scenarios[0], name="Quiz")
    project = mixed_project(tmp_path, 30, repeats=2).with_scenario(quiz)
    original = make_file(project)
    run(original, replace(project, sample=3))
    original.save(replace(project, sample=6))
    original.close()

    server.reply, coverage = reply, Coverage(user, server)
    monkey = Monkey(user, random.Random(SEED), server.address, tmp_path, wait)

    def make(visit):
        _open_copy(user, original.path, tmp_path / f"copy {len(monkey.done)}.evalstudio", visit)
        monkey.turn_to(visit.page, user.scenario.id, visit.parts)
        end = len(monkey.done) + visit.actions
        while len(monkey.done) < end:
            monkey.act()
            qtbot.wait(1)
            coverage.observe()

    def unmet():
        goals = ((visit, goal) for visit in visits for goal in visit.goals[: sized(1, None)])
        return [(v, goal) for v, goal in goals if v.scenario not in coverage.scenarios[goal]]

    for visit in (visits := sized(VISITS[:4], VISITS)):
        make(visit)
    for _ in range(MOST_FURTHER_VISITS):
        for visit, _ in unmet()[:1]:
            make(visit)
    print(f"{len(monkey.done):,} actions, {len(set(monkey.done))} of them different")
    for what, number in sorted(coverage.counts.items()):
        print(f"{number:>6,} {what}", *sorted(coverage.scenarios[what]), sep=" · ")
    assert [(visit.scenario, goal) for visit, goal in unmet()] == []
    assert len(set(monkey.done)) > sized(100, 250)
    user.window.quit_now()
    for path in tmp_path.glob("**/*.evalstudio"):
        ProjectFile.open(path).close()


def _open_copy(user, original, path, visit):
    def is_idle():
        while user.dialog:
            user.dialog.reject()
        if job := user.window.workspace and user.window.bench.job:
            job.stop()  # The end of one job may start another.
        return not (job and job.busy)

    for _ in range(2):  # A project that is still opening has no job yet.
        user.wait_until(is_idle)
        user.settle()
    user.window.open_project(shutil.copy(original, path))
    user.settle()
    document = user.window.bench.document
    assert document.file.path == path
    scenario = next(each for each in user.project.scenarios if each.name == visit.scenario)
    document.show_scenario(scenario.id)
    if not visit.page:
        user.window.bench.runs.run()
