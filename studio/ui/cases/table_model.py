"""A scenario's cases as a Qt table."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt, Signal

from studio.core.case_columns import Column, columns_for, merged, with_cells
from studio.core.errors import InputError
from studio.core.project import Case
from studio.core.template import variables
from studio.running.readiness import has_expected
from studio.ui.state.document import Document
from studio.ui.theme import theme
from studio.ui.widgets.basics import one_line, tip

Index = QModelIndex | QPersistentModelIndex
Role = Qt.ItemDataRole
_TOP = QModelIndex()

_PURPOSES = {
    "name": "What the case is called in the results. Untick a case to leave it out of runs.",
    "value": "Fills in this variable in the prompt.",
    "expected": "An answer that you would accept. The closest of them counts.",
    "wrong": "An answer that should not pass, kept for checking the scoring.",
    "tag": "Sorts the cases into groups.",
}


def column_title(column: Column) -> str:
    if column.kind == "expected":
        return "Also accepted" if column.position else "Expected answer"
    fixed = {"name": "Name", "wrong": "Known wrong", "tag": f"Tag: {column.name}"}
    return fixed.get(column.kind, column.name)


class CaseTable(QAbstractTableModel):
    refused = Signal(object)  # the InputError of an edit that could not be made

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self._document = document
        self._scenario_id = ""
        self._used: list[str] = []
        self._added: list[Column] = []  # by the user, and still empty
        self.cases: tuple[Case, ...] = ()
        self.columns: list[Column] = []

    def sync(self) -> None:
        scenario = self._document.scenario
        if scenario.id != self._scenario_id:
            self._added = []
        self._used = variables(scenario.prompts)
        columns = merged(columns_for(self._used, scenario.cases), self._added)
        if (scenario.id, columns, len(scenario.cases)) == (
            self._scenario_id,
            self.columns,
            len(self.cases),
        ):
            self.cases = scenario.cases
            self.dataChanged.emit(
                self.index(0, 0), self.index(len(self.cases) - 1, len(columns) - 1)
            )
        else:
            self.beginResetModel()
            self._scenario_id, self.cases, self.columns = scenario.id, scenario.cases, columns
            self.endResetModel()

    def add_column(self, column: Column) -> None:
        self._added.append(column)
        self.sync()

    def edit_cells(self, text: str, cells: Mapping[int, Mapping[Column, str]]) -> None:
        cases = list(self.cases)
        try:
            for position, changes in cells.items():
                cases[position] = with_cells(cases[position], changes)
        except InputError as error:
            self.refused.emit(error)
        else:
            self._store(text, cases)

    def _store(self, text: str, cases: list[Case]) -> None:
        self._document.edit_scenario(text, replace(self._document.scenario, cases=tuple(cases)))

    def _problem(self, case: Case, column: Column) -> str:
        if case.enabled and column.kind == "value" and column.name in self._used:
            return "" if column.name in case.values else "Needs a value"
        if case.enabled and column == Column("expected") and not has_expected(case):
            return "Needs an expected answer"
        return ""

    def rowCount(self, parent: Index = _TOP) -> int:
        return 0 if parent.isValid() else len(self.cases)

    def columnCount(self, parent: Index = _TOP) -> int:
        return 0 if parent.isValid() else len(self.columns)

    def flags(self, index: Index) -> Qt.ItemFlag:
        flags = super().flags(index) | Qt.ItemFlag.ItemIsEditable
        return flags | Qt.ItemFlag.ItemIsUserCheckable if index.column() == 0 else flags

    def headerData(
        self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole
    ) -> Any:
        if orientation == Qt.Orientation.Vertical or section >= len(self.columns):
            return section + 1 if role == Role.DisplayRole else None
        column = self.columns[section]
        unused = column.kind == "value" and column.name not in self._used
        if role == Role.DisplayRole:
            return column_title(column) + (" (not in the prompt)" if unused else "")
        if role == Role.ToolTipRole:
            return tip("No prompt uses this variable." if unused else _PURPOSES[column.kind])
        return None

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        case, column = self.cases[index.row()], self.columns[index.column()]
        text = column.text(case) or ""
        if role == Role.EditRole:
            return text
        if role == Role.CheckStateRole and column.kind == "name":
            return Qt.CheckState.Checked if case.enabled else Qt.CheckState.Unchecked
        problem = self._problem(case, column)
        if role == Role.DisplayRole:
            return problem or one_line(text[:400].replace("\n", " ↵ "))
        if role == Role.ForegroundRole and (problem or not case.enabled):
            return theme().colour("warning" if problem else "faint")
        if role == Role.BackgroundRole and problem:
            return theme().colour("warning_soft")
        if role == Role.ToolTipRole:
            lacks_value = problem and column.kind == "value"
            return tip(
                "Type one, or press Delete to leave it empty on purpose." if lacks_value else text
            )
        return None

    def setData(self, index: Index, value: Any, role: int = Role.EditRole) -> bool:
        if role == Role.CheckStateRole:
            cases = list(self.cases)
            enabled = Qt.CheckState(value) == Qt.CheckState.Checked
            cases[index.row()] = replace(cases[index.row()], enabled=enabled)
            self._store("switch case on" if enabled else "switch case off", cases)
        elif value != self.data(index, Role.EditRole):
            self.edit_cells("edit cell", {index.row(): {self.columns[index.column()]: value}})
        return True
