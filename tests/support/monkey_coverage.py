"""Counting what random actions in the window have brought about. No label is read."""

from collections import Counter, defaultdict

from studio.ui.actions.action_dialog import ActionDialog
from studio.ui.improve.commands import ImproveCommands
from studio.ui.widgets.picture_viewer import PictureViewer
from tests.support.mixed_project import DOCUMENT_TEXT, GREETING

_DIALOGS = {PictureViewer: "picture viewed", ActionDialog: "action opened"}


class Coverage:
    """Call `observe` after each action. `counts` has the number of times that each thing happened,
    and `scenarios` the names of those that were on view then."""

    def __init__(self, user, server):
        self._user, self._server = user, server
        self.counts, self.scenarios = Counter(), defaultdict(set)
        self._seen = {}  # by id; holding the objects keeps their ids from being used again
        self._requests = len(server.chats)
        self._document = self._project = None

    def observe(self):
        if not self._user.window.workspace:
            return
        self._observe_requests()
        bench = self._user.window.bench
        if bench.runs.under_way:
            self._count("action during a run")
        if what := _DIALOGS.get(type(self._user.dialog)):
            self._once(what, self._user.dialog)
        self._observe_filling(bench.fill.state)
        if commands := bench.document.findChild(ImproveCommands):
            self._observe_improving(commands)
        if bench.document is self._document:
            self._observe_edits(self._project, bench.document)
        self._document, self._project = bench.document, bench.document.project

    def _count(self, what):
        self.counts[what] += 1
        self.scenarios[what].add(self._user.scenario.name)

    def _once(self, what, thing):
        if thing and (what, id(thing)) not in self._seen:
            self._seen[what, id(thing)] = thing
            self._count(what)

    def _observe_requests(self):
        new = self._server.chats[self._requests :]
        self._requests += len(new)
        for body in new:
            texts = " ".join(each["content"] for each in body["messages"])
            holds = {
                "pictures sent": any(each.get("images") for each in body["messages"]),
                "documents sent": DOCUMENT_TEXT in texts,
                "conversations sent": GREETING in texts,
                "actions sent": body.get("tools"),
            }
            for what in filter(holds.get, holds):
                self._count(what)

    def _observe_filling(self, state):
        self._once("sheet chosen", state.source)
        self._once("sheet previewed", state.preview)
        self._once("sheet saved", state.saved_to)
        if filled := state.filled:
            self._once("sheet filled", filled.readings)
            for row in (each for each in filled.rows if each.checked):
                self._once("row reviewed", row.case)

    def _observe_improving(self, commands):
        self._once("search started", commands.running)
        for found in commands.results.values():
            self._once("search started", found.task)
            if found.task is not commands.running:
                self._once("search finished" if found.proof else "search stopped", found.task)

    def _observe_edits(self, before, document):
        if document.project is before:
            return
        earlier = {scenario.id: _parts(scenario) for scenario in before.scenarios}
        for scenario in (each for each in document.project.scenarios if each.id in earlier):
            old, new = earlier[scenario.id], _parts(scenario)
            improved, was_improved = new.pop("improved prompts"), old["improved prompts"]
            if improved - was_improved:
                self._count("improved prompt added")
            if was_improved - improved and document.history.canRedo():
                self._count("improved prompt undone")
            for name in (name for name in new if new[name] != old[name]):
                self._count(f"{name} edited")


def _parts(scenario):
    """Sets, so that moving or copying a case is no edit of what it holds."""
    files = [file for each in (scenario, *scenario.cases) for file in each.files.values()]
    return {
        "improved prompts": {each.id for each in scenario.prompts if each.made_from},
        "pictures": {file.content.digest for file in files if file.pictures},
        "documents": {file.content.digest for file in files if not file.pictures},
        "conversations": {case.history for case in scenario.cases if case.history},
        "actions": {repr(each.tools) for each in (scenario, *scenario.cases) if each.tools},
        "expected calls": {repr(case.calls) for case in scenario.cases if case.calls},
    }
