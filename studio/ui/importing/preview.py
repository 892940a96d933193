"""A table before it is imported, with what each column will be used as."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QWidget

from studio.core.errors import InputError
from studio.core.formatting import count, listing
from studio.core.prompts.case_messages import case_variables
from studio.core.setup.project import Scenario
from studio.exchange.attachments.finder import FileReference, is_file_name
from studio.exchange.cases.column_roles import ColumnRole, recogniser, stated_role
from studio.exchange.cases.json_cells import header_in_words
from studio.exchange.cases.reader import check_roles
from studio.exchange.cases.role_guess import guessed_roles, role_choices
from studio.exchange.tables.json_rows import as_text
from studio.exchange.tables.sheet import Sheet, Table
from studio.kinds.registry import kind_of
from studio.ui.importing.sheet_dialog import ROWS_SHOWN, ParsedSheet, SheetDialog, SheetParser
from studio.ui.state.document import Document
from studio.ui.widgets.fields import CheckBox, Dropdown
from studio.ui.widgets.labels import label, show_text
from studio.ui.widgets.layout import Part

_ROLE_TITLES = {
    "skip": "Leave out",
    "name": "The case's name",
    "expected": "Expected answer",
    "accepted": "An accepted reading",
    "wrong": "Known-wrong answer",
    "tag": "A tag to group by",
    "answer": "A model's answers",
    "choice": "A choice",
    "id": "Which case it is",
    "off": "Switched off",
    "checks": "The case's own checks",
    "history": "Earlier turns",
    "tools": "Actions to choose from",
    "calls": "Expected actions",
    "unfilled": "Not filled in yet",
}


def parser_for(
    scenario: Scenario, name: str, read_sheet: Callable[[str, str], Sheet]
) -> SheetParser:
    used, fields = case_variables(scenario), kind_of(scenario).field_names(scenario)
    wording = " ".join(m.content for prompt in scenario.prompts for m in prompt.messages)
    return SheetParser(
        name,
        read_sheet,
        recogniser([*used, *fields]),
        lambda table: guessed_roles(table, used, wording, fields),
        used,
    )


class ImportPreview(SheetDialog):
    def __init__(
        self,
        window: QWidget,
        document: Document,
        parser: SheetParser,
        parsed: ParsedSheet,
        on_import: Callable[[Table, list[ColumnRole], bool], object],
    ) -> None:
        title, scenario = f"Import from {parsed.sheet.name}", document.scenario
        super().__init__(window, title, document.background, parser, parsed)
        self._variables = case_variables(scenario)
        self._fields = kind_of(scenario).field_names(scenario)
        self._chosen: set[int] = set()  # the columns whose role the user set
        # The roles that other columns lost, keyed by the column that took them.
        self._displaced: dict[int, dict[int, ColumnRole]] = {}
        self._notes = label(look="small", wrap=True)
        existing = len(scenario.cases)
        self._replace = CheckBox(f"Replace the {count(existing, 'case')} already here")
        about = "Check what each column will be used as. One Undo takes the whole import back."
        parts: list[Part] = [self._sheet_options, self._grid, self._notes, self._notice]
        self.present(parts, "Import", about=about, extra=[self._replace], grow=1)
        self._replace.setVisible(existing > 0)
        self._on_import = on_import
        self.accepted.connect(self._import)
        self._show(parsed)
        self.accept_button.setFocus()

    def _import(self) -> None:
        if table := self._parsed.table:
            self._on_import(table, self._parsed.roles, self._replace.isChecked())

    def _show(self, parsed: ParsedSheet) -> None:
        self._chosen.clear()
        self._displaced.clear()
        super()._show(parsed)

    def _role_control(self, at: int, header: str, role: ColumnRole) -> Dropdown:
        choice = Dropdown(f"Use {header_in_words(header)} as", partial(self._choose_role, at))
        table = self._parsed.table
        rows = table.rows[:ROWS_SHOWN] if table and table.path else []
        cells = (row[at] for row in rows if not isinstance(row[at], FileReference))
        named = any(map(is_file_name, map(as_text, cells)))
        roles = role_choices(header, role, self._variables, self._fields, names_files=named)
        choice.display(((each, self._role_title(each)) for each in roles), role)
        return choice

    def _role_title(self, role: ColumnRole) -> str:
        if role.kind == "value":
            return f"Fills in “{role.name}”" if role.name in self._variables else "A new column"
        if role.kind == "file":
            known = role.name in self._variables
            return f"Files for “{role.name}”" if known else "Files for a new column"
        if role.kind == "field":
            return f"The expected “{role.name}”" if role.name in self._fields else "A new field"
        return _ROLE_TITLES[role.kind]

    def _choose_role(self, at: int, role: ColumnRole) -> None:
        roles = self._parsed.roles
        headers = self._parsed.table.headers if self._parsed.table else []
        self._chosen.add(at)
        # Arrow keys step through the roles, so give back any that the previous step took away.
        for other, its in self._displaced.pop(at, {}).items():
            if roles[other] == ColumnRole("skip"):
                self._give(other, its)
        for other, its in enumerate(roles):
            # A variable or the name can have only one column, and the user's choice beats a guess.
            guessed = (
                role.kind == "expected"
                and other not in self._chosen
                and stated_role(headers[other]) != role
            )
            taken = its == role and (guessed or role.kind in ("field", "name"))
            if other != at and (taken or its.variable == role.variable != ""):
                self._displaced.setdefault(at, {})[other] = its
                self._give(other, ColumnRole("skip"))
        roles[at] = role
        self._draw_roles()

    def _give(self, at: int, role: ColumnRole) -> None:
        choice = self._grid.cellWidget(0, at)
        assert isinstance(choice, Dropdown)
        self._parsed.roles[at] = role
        choice.select(role)

    def _draw_roles(self) -> None:
        table, roles, error_text = self._parsed.table, self._parsed.roles, self._parsed.error_text
        super()._draw_roles()
        show_text(self._notes, " ".join(table.notes if table else ()))
        try:
            if table:
                check_roles(table, roles)
        except InputError as error:
            error_text = str(error)
        filled = {role.variable for role in roles}
        unfilled = [f"“{name}”" for name in self._variables if name not in filled]
        doubts = [f"No column fills in the prompt's {listing(unfilled)}."] if unfilled else []
        if not any(role.kind in ("expected", "field", "calls") for role in roles):
            doubts.append(
                "No column is the expected answer, so these cases cannot be scored until they "
                "have one."
            )
        self._notice.say(error_text or " ".join(doubts), "bad" if error_text else "warning")
        self.accept_button.set_text(
            f"Import {count(len(table.rows), 'case')}" if table else "Import"
        )
        self.accept_button.setEnabled(not error_text)
