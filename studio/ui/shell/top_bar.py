"""The scenario on view, what Run will do or what it lacks, and the Run button."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame

from studio.core.setup.edits import scenario_copy
from studio.core.setup.project import Scenario, without
from studio.ui.shell.case_menu import CaseMenuButton
from studio.ui.shell.task_dialog import ask_for_task
from studio.ui.state.document import Document
from studio.ui.state.run_commands import RunCommands
from studio.ui.widgets.buttons import Button
from studio.ui.widgets.dialogs import ask_for_new_name, taken
from studio.ui.widgets.fields import Dropdown
from studio.ui.widgets.labels import ElidedLabel, label, tip
from studio.ui.widgets.layout import MARGIN, NEAR, row


class TopBar(QFrame):
    def __init__(
        self,
        document: Document,
        runs: RunCommands,
        add_benchmarks: Callable[[], object],
        add_table: Callable[[], object],
    ) -> None:
        super().__init__()
        self.setObjectName("topBar")
        self._document, self._job, self._forecast = document, runs.job, runs.forecast
        self._scenario = Dropdown("Task", self._document.show_scenario, max_width=300)
        self._scenario.setMinimumWidth(180)
        self._scenario.setToolTip(tip("Each task has its own prompts, cases and scoring."))
        more = Button("Add or change tasks", icon="dots-horizontal", look="icon")
        menu = more.with_menu()
        menu.addAction("New task from a spreadsheet…", add_table)
        menu.addAction("New task…", self._add)
        menu.addAction("Add public benchmarks…", add_benchmarks)
        menu.addAction("Rename task…", self._rename)
        menu.addAction("Duplicate task", self._duplicate)
        self._delete = menu.addAction("Delete task", self._remove)

        self.summary = ElidedLabel(look="muted")
        self.summary.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self._fix = Button("Show me", self._show_problem, look="link")
        self.run = Button("Run", runs.run, icon="play", look="primary")
        layout = row(
            label("Task", "muted"),
            self._scenario,
            more,
            self.summary,
            self._fix,
            CaseMenuButton(document),
            4,
            self.run,
            grow=3,
        )
        layout.setContentsMargins(MARGIN, NEAR, MARGIN, NEAR)
        self.setLayout(layout)
        for signal in (self._document.changed, runs.forecast.changed, runs.job.changed):
            signal.connect(self._draw)
        self._draw()

    def _draw(self) -> None:
        scenarios, forecast = self._document.project.scenarios, self._forecast.now
        self._scenario.display(((s.id, s.name) for s in scenarios), self._document.scenario.id)
        self._delete.setEnabled(len(scenarios) > 1)
        problem = forecast.setup_problems[0].message if forecast.setup_problems else ""
        self.summary.setText(forecast.summary or problem)
        self._fix.set_text("Some cases get no score" if forecast.summary else "Show me")
        self._fix.setToolTip(tip(problem))
        self._fix.setVisible(bool(forecast.setup_problems))
        self.run.set_text("Finish run" if forecast.resumes and not self._job.busy else "Run")
        self.run.setEnabled(not self._job.busy)

    def _show_problem(self) -> None:
        self._document.show_problem(self._forecast.now.setup_problems[0])

    def _names(self) -> list[str]:
        return [scenario.name for scenario in self._document.project.scenarios]

    def _store_new(self, text: str, scenario: Scenario) -> None:
        self._document.show_page("prompts")
        self._document.edit(
            text, self._document.project.with_scenario(scenario), scenario_id=scenario.id
        )

    def _add(self) -> None:
        ask_for_task(self, "New task", partial(self._store_new, "add task"), taken=self._names())

    def _duplicate(self) -> None:
        project, scenario = self._document.project, self._document.scenario
        self._store_new(
            "duplicate task", scenario_copy(project, scenario, f"{scenario.name} (copy)")
        )

    def _rename(self) -> None:
        document, about = self._document, "Earlier runs stay with it."

        def rename(name: str) -> None:
            document.edit_scenario("rename task", replace(document.scenario, name=name))

        ask_for_new_name(self, "task", about, document.scenario.name, rename, taken(self._names()))

    def _remove(self) -> None:
        project, scenario = self._document.project, self._document.scenario
        remaining = without(project.scenarios, scenario.id)
        self._document.edit("delete task", replace(project, scenarios=remaining))
        self._document.messages.show(
            f"Deleted “{scenario.name}”. Edit › Undo brings it back.", "info"
        )
