"""The grid's commands as menus and shortcuts."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMenu

from studio.kinds.registry import kind_of
from studio.ui.attaching.attacher import Attacher
from studio.ui.cases.cell_commands import CellCommands
from studio.ui.cases.column_commands import ColumnCommands
from studio.ui.cases.grid import CaseGrid
from studio.ui.cases.row_commands import RowCommands
from studio.ui.importing.importer import Importer
from studio.ui.widgets.buttons import commit_typing


class GridMenus:
    def __init__(self, attacher: Attacher, importer: Importer, grid: CaseGrid) -> None:
        self._grid, self._table = grid, grid.table
        self.cells = cells = CellCommands(attacher, importer, grid)
        self.rows = rows = RowCommands(grid)
        self._columns = columns = ColumnCommands(grid)
        add = self._action
        self._for_cells = [
            add("Cut", cells.cut, "Ctrl+X"),
            add("Copy", cells.copy, "Ctrl+C"),
            add("Paste", cells.paste, "Ctrl+V"),
            add("Clear cells", cells.clear, "Del", "Backspace"),
            add("Fill down", cells.fill_down, "Ctrl+D"),
            add("Attach a file…", cells.attach),
        ]
        self._for_rows = [
            add("Duplicate cases", rows.duplicate, "Ctrl+Shift+D"),
            add("Delete cases", rows.delete, "Ctrl+-"),
            add("Move up", partial(rows.move, -1), "Alt+Up"),
            add("Move down", partial(rows.move, 1), "Alt+Down"),
            add("Tag cases…", rows.tag, "Ctrl+T"),
            add("Switch off", partial(rows.switch, False)),
            add("Switch on", partial(rows.switch, True)),
        ]
        self._rename = add("Rename column…", columns.rename)
        self._delete = add("Delete column", columns.delete)
        self._for_column = [
            add("Sort A to Z", partial(columns.sort, descending=False)),
            add("Sort Z to A", partial(columns.sort, descending=True)),
            self._rename,
            self._delete,
        ]
        self._new_field = add("Add a column for a field…", columns.add_field)
        self._new_columns = [
            add(
                "Add a column for another accepted answer", partial(columns.add_answers, "expected")
            ),
            add("Add a column for a known-wrong answer", partial(columns.add_answers, "wrong")),
            add("Add a column for a choice", partial(columns.add_answers, "choice")),
            self._new_field,
            add("Add a column for a picture", partial(columns.add_files, "picture")),
            add("Add a column for a document", partial(columns.add_files, "document")),
            add("Add a column for a tag…", columns.add_tag),
        ]
        self._menu, self._header_menu = QMenu(grid), QMenu(grid)
        self.fill_edit_menu(self._menu)
        self.fill_column_menu(self._header_menu)
        for widget, show in (
            (grid, self._show_menu),
            (grid.verticalHeader(), self._show_row_menu),
            (grid.horizontalHeader(), self._show_header_menu),
        ):
            widget.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
            widget.customContextMenuRequested.connect(show)
        grid.horizontalHeader().sectionDoubleClicked.connect(lambda _: columns.rename())

    def fill_edit_menu(self, menu: QMenu) -> None:
        _fill(menu, self._for_cells, self._for_rows)

    def fill_column_menu(self, menu: QMenu) -> None:
        _fill(menu, self._for_column, self._new_columns)
        menu.aboutToShow.connect(self._enable)

    def _action(self, text: str, do: Callable[[], object], *keys: str) -> QAction:
        action = QAction(text, self._grid)
        action.setShortcuts([QKeySequence(each) for each in keys])
        action.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)  # not while a cell is edited
        action.triggered.connect(commit_typing)
        action.triggered.connect(lambda: do())
        self._grid.addAction(action)
        return action

    def _enable(self) -> None:
        self._rename.setEnabled(self._columns.can_rename())
        self._delete.setEnabled(self._columns.can_delete())
        self._new_field.setVisible("fields" in kind_of(self._table.scenario).options)
        for action, kind in zip(self._new_columns, ("expected", "wrong", "choice"), strict=False):
            action.setVisible(kind in self._table.answer_columns)

    def _show_menu(self, at: QPoint) -> None:
        self._menu.popup(self._grid.viewport().mapToGlobal(at))

    def _show_row_menu(self, at: QPoint) -> None:
        header = self._grid.verticalHeader()
        if (row := header.logicalIndexAt(at)) >= 0:
            if row not in self._grid.selected_rows():
                self._grid.go_to_row(row)
            self._menu.popup(header.mapToGlobal(at))

    def _show_header_menu(self, at: QPoint) -> None:
        header = self._grid.horizontalHeader()
        self._grid.go_to(max(0, self._grid.currentIndex().row()), max(0, header.logicalIndexAt(at)))
        self._header_menu.popup(header.mapToGlobal(at))


def _fill(menu: QMenu, first: list[QAction], second: list[QAction]) -> None:
    menu.addActions(first)
    menu.addSeparator()
    menu.addActions(second)
