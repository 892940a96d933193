"""A scenario's cases, as a table to edit."""

from dataclasses import replace
from typing import Literal

from PySide6.QtWidgets import QStackedWidget

from studio.core.case_columns import Column
from studio.core.edits import blank_cases, with_cases_duplicated
from studio.core.project import without
from studio.core.wording import count
from studio.running.readiness import Gap
from studio.ui.cases.grid import Grid
from studio.ui.cases.table_model import CaseTable
from studio.ui.shell.page import Page
from studio.ui.state.workbench import Workbench
from studio.ui.widgets.basics import (
    GAP,
    MARGIN,
    STRETCH,
    Button,
    Elided,
    column,
    framed,
    label,
    row,
)
from studio.ui.widgets.dialogs import ask_text, taken
from studio.ui.widgets.notices import EmptyState


class CasesPage(Page):
    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench)
        self.table = CaseTable(self.document)
        self.table.refused.connect(bench.failed)
        self.grid = Grid(self.table)
        self._count = label(look="muted")
        more = Button("Add column", icon="table-column-plus-after")
        menu = more.with_menu()
        menu.addAction("Another accepted answer", lambda: self._add_answers("expected"))
        menu.addAction("A known-wrong answer", lambda: self._add_answers("wrong"))
        menu.addAction("A tag to group cases by…", self._add_tag)
        tools = row(
            Button("Add case", self._add, icon="plus"),
            Button("Duplicate", self._duplicate, icon="content-copy"),
            Button("Delete", self._delete, icon="trash-can-outline"),
            more,
            STRETCH,
            self._count,
        )
        hint = Elided(
            "Select a cell and type. Tab moves on; Shift+Enter starts a new line.", "small"
        )
        empty = EmptyState("table")
        empty.say(
            "No cases yet",
            "A case is one question to put to the models, with an answer that you would accept. "
            "Twenty or more give results that you can trust.",
            ("Add the first case", self._add),
        )
        self._stack = QStackedWidget()
        self._stack.addWidget(empty)
        self._stack.addWidget(framed(column(tools, self.grid, hint, spacing=GAP, grow=1)))
        self.setLayout(column(self._stack, margin=MARGIN))
        self.document.changed.connect(self.redraw)

    def draw(self) -> None:
        self.table.sync()
        cases = self.table.cases
        off = sum(not case.enabled for case in cases)
        self._count.setText(count(len(cases), "case") + (f", {off:,} switched off" if off else ""))
        self._stack.setCurrentIndex(bool(cases))

    def point_at(self, gap: Gap) -> None:
        for position, case in enumerate(self.table.cases):
            if case.id == gap.item_id:
                empty = (
                    at for at, each in enumerate(self.table.columns) if each.text(case) is None
                )
                self._show(position, next(empty, 0))

    def _show(self, position: int, column: int) -> None:
        self.grid.setFocus()
        self.grid.go_to(position, column)

    def _selected_ids(self) -> set[str]:
        return {self.table.cases[position].id for position in self.grid.selected_rows()}

    def _add(self) -> None:
        self.bench.commit_typing()
        scenario = self.document.scenario
        cases = (*scenario.cases, next(blank_cases(scenario)))
        self.document.edit_scenario("add case", replace(scenario, cases=cases))
        self._show(len(cases) - 1, 1)
        self.grid.edit(self.grid.currentIndex())

    def _duplicate(self) -> None:
        self.bench.commit_typing()
        duplicated = with_cases_duplicated(self.document.scenario, self._selected_ids())
        self.document.edit_scenario("duplicate cases", duplicated)

    def _delete(self) -> None:
        self.bench.commit_typing()
        scenario = self.document.scenario
        cases = without(scenario.cases, *self._selected_ids())
        self.document.edit_scenario("delete cases", replace(scenario, cases=cases))

    def _add_answers(self, kind: Literal["expected", "wrong"]) -> None:
        position = sum(each.kind == kind for each in self.table.columns)
        self._add_column(Column(kind, position=position))

    def _add_tag(self) -> None:
        ask_text(
            self,
            "New tag",
            "Name what you would group the cases by, such as “language” or “difficulty”.",
            lambda name: self._add_column(Column("tag", name)),
            accept="Add",
            objection=taken([each.name for each in self.table.columns if each.kind == "tag"]),
        )

    def _add_column(self, new: Column) -> None:
        self.table.add_column(new)
        self._show(max(0, self.grid.currentIndex().row()), self.table.columns.index(new))
