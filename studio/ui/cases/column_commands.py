"""What can be done with a column: adding, sorting by, renaming and deleting it."""

from functools import partial
from typing import Literal

from studio.core.cases import edits as case_edits
from studio.core.cases.columns import CaseColumn
from studio.core.limits import MAX_CHOICES
from studio.core.prompts.file_variables import with_new_case_variable
from studio.core.prompts.template import variable_name_objection
from studio.core.setup.edits import with_tag_renamed, with_variable_renamed
from studio.kinds.expected_cells import sort_value
from studio.ui.cases.grid import CaseGrid
from studio.ui.cases.table_model import column_title
from studio.ui.scoring.field_commands import ask_for_new_field, ask_to_rename_field, remove_field
from studio.ui.widgets.dialogs import ask_for_new_name, ask_text, taken


class ColumnCommands:
    def __init__(self, grid: CaseGrid) -> None:
        self._document = grid.table.document
        self._table, self._grid = grid.table, grid

    def _names(self, kind: str) -> list[str]:
        return [column.name for column in self._table.columns if column.kind == kind]

    def add_answers(self, kind: Literal["expected", "wrong", "choice"]) -> None:
        if kind != "choice" or len(self._names(kind)) < MAX_CHOICES:
            self._add(CaseColumn(kind, position=len(self._names(kind))))

    def add_tag(self) -> None:
        ask_text(
            self._grid,
            "New tag",
            "Name what you would group the cases by, such as “language” or “difficulty”.",
            lambda name: self._add(CaseColumn("tag", name)),
            accept="Add",
            objection=taken(self._names("tag")),
        )

    def add_field(self) -> None:
        ask_for_new_field(
            self._grid, self._document, lambda name: self._go_to(CaseColumn("field", name))
        )

    def add_files(self, noun: str) -> None:
        scenario, name = with_new_case_variable(self._document.scenario, noun)
        self._document.edit_scenario("add column", scenario)
        self._go_to(CaseColumn("value", name))
        text = f"The prompt now uses “{name}”. Drop a file on each of its cells."
        self._document.messages.show(text, "good")

    def _add(self, new: CaseColumn) -> None:
        self._table.add_column(new)
        self._go_to(new)

    def _go_to(self, new: CaseColumn) -> None:
        self._grid.setFocus()
        self._grid.go_to(max(0, self._grid.currentIndex().row()), self._table.columns.index(new))

    def sort(self, *, descending: bool) -> None:
        column = self._grid.current_column()
        read = sort_value(self._table.scenario, column)
        self._document.edit_cases(
            f"sort by {column_title(column)}",
            partial(case_edits.sorted_by, column=column, descending=descending, read=read),
            size=len(self._table.cases),
        )

    def can_rename(self) -> bool:
        return self._grid.current_column().kind in ("value", "tag", "field")

    def rename(self) -> None:
        column = self._grid.current_column()
        is_tag, in_use = column.kind == "tag", taken(self._names(column.kind))

        def objection(name: str) -> str:
            return in_use(name) or ("" if is_tag else variable_name_objection(name))

        def apply(name: str) -> None:
            change = partial(
                with_tag_renamed if is_tag else with_variable_renamed, old=column.name, new=name
            )
            self._table.forget_column(column)
            self._document.change_scenario("rename column", change, size=len(self._table.cases))

        if column.kind == "field":
            ask_to_rename_field(self._grid, self._document, column.name)
        elif self.can_rename():
            noun = "tag" if is_tag else "variable"
            about = "Its values stay." if is_tag else "Its values stay, and every prompt follows."
            ask_for_new_name(self._grid, noun, about, column.name, apply, objection)

    def can_delete(self) -> bool:
        column = self._grid.current_column()
        return column.kind not in ("name", "right") and not (
            column.kind == "value" and column.name in self._table.used
        )

    def delete(self) -> None:
        column = self._grid.current_column()
        if column.kind == "field":
            remove_field(self._document, column.name)
            return
        self._document.edit_cases(
            "delete column",
            partial(case_edits.without_column, column=column),
            size=len(self._table.cases),
            then=partial(self._table.forget_column, column),
        )
