"""The run's cases, to step through."""

from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QAbstractListModel, QModelIndex, QPersistentModelIndex, Qt
from PySide6.QtWidgets import QListView

from studio.core.project import Case
from studio.ui.widgets.labels import one_line, tip

Index = QModelIndex | QPersistentModelIndex
_TOP = QModelIndex()


class _Names(QAbstractListModel):
    cases: tuple[Case, ...] = ()

    def rowCount(self, parent: Index = _TOP) -> int:
        return 0 if parent.isValid() else len(self.cases)

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if role == Qt.ItemDataRole.DisplayRole:
            return one_line(self.cases[index.row()].name)
        return tip(self.cases[index.row()].name) if role == Qt.ItemDataRole.ToolTipRole else None


class CaseList(QListView):
    def __init__(self, on_case: Callable[[Case], object]) -> None:
        super().__init__(uniformItemSizes=True)
        self.setAccessibleName("Cases of the run")
        self._names = _Names(self)
        self._on_case = on_case
        self._drawing = False
        self.setModel(self._names)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.selectionModel().currentChanged.connect(self._chosen)

    def display(self, cases: tuple[Case, ...], position: int) -> None:
        self._drawing = True
        if cases != self._names.cases:
            self._names.beginResetModel()
            self._names.cases = cases
            self._names.endResetModel()
        if position != self.currentIndex().row():
            self.setCurrentIndex(self._names.index(position))
        self._drawing = False

    def _chosen(self, index: QModelIndex) -> None:
        if index.isValid() and not self._drawing:
            self._on_case(self._names.cases[index.row()])
