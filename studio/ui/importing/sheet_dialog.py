"""What the dialogs that show a sheet share: its first rows, and the choice of how to read it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QTableWidget, QTableWidgetItem, QWidget
from shiboken6 import isValid

from studio.core.errors import InputError
from studio.exchange.cases.column_roles import ColumnRole
from studio.exchange.cases.json_cells import cell_in_words, header_in_words
from studio.exchange.cases.reader import cases_table
from studio.exchange.files import WrongEncoding
from studio.exchange.tables.encodings import encoding_options, is_unicode
from studio.exchange.tables.header_row import IsKnown
from studio.exchange.tables.json_rows import as_text
from studio.exchange.tables.sheet import Sheet, Table, guessed_header
from studio.ui.tasks import Failure, Tasks
from studio.ui.theme import theme
from studio.ui.widgets.dialogs import Dialog
from studio.ui.widgets.fields import Dropdown
from studio.ui.widgets.labels import label, one_line, tip
from studio.ui.widgets.layout import STRETCH, framed, row
from studio.ui.widgets.notices import Notice

ROWS_SHOWN = 30
NO_HEADER = -1


@dataclass(frozen=True, slots=True)
class ParsedSheet:
    """A sheet read as a table with a role for each column, or the reason why it cannot be."""

    sheet: Sheet
    header_at: int
    table: Table | None
    roles: list[ColumnRole]
    error_text: str = ""


@dataclass(slots=True)
class SheetParser:
    """Reads a file's sheets and guesses their columns' roles. Call it in the background."""

    name: str
    read_sheet: Callable[[str, str], Sheet]  # takes a sheet's name and an encoding
    is_known: IsKnown
    guess_roles: Callable[[Table], list[ColumnRole]]
    variables: Sequence[str] = ()  # of the prompts that the cases are for
    encoding: str = ""  # the user's choice

    def read(self, name: str = "") -> ParsedSheet:
        try:
            sheet = self.read_sheet(name, self.encoding)
        except WrongEncoding as error:  # The dialog still opens, to offer the others.
            unread = Sheet(self.name, [], keyed=True, encoding=self.encoding)
            return ParsedSheet(unread, 0, None, [], str(error))
        guess = guessed_header(sheet, self.is_known)
        return self.parse(sheet, NO_HEADER if guess is None else guess)

    def parse(self, sheet: Sheet, header_at: int) -> ParsedSheet:
        try:
            table = cases_table(
                sheet, None if header_at == NO_HEADER else header_at, self.variables
            )
        except InputError as error:  # The dialog still opens, as another header row may work.
            return ParsedSheet(sheet, header_at, None, [], str(error))
        return ParsedSheet(sheet, header_at, table, self.guess_roles(table))


class SheetDialog(Dialog):
    """Shows a sheet's first rows, under as many rows of controls as `control_rows` says."""

    control_rows = 1

    def __init__(
        self, window: QWidget, title: str, tasks: Tasks, parser: SheetParser, parsed: ParsedSheet
    ) -> None:
        width = max(920, min(60 + 180 * len(parsed.roles), window.width() - 60))
        super().__init__(window, title, width)
        self.setMinimumHeight(560)
        self._tasks, self._parser, self._parsed = tasks, parser, parsed
        self._sheet_title = label("Sheet", "muted")
        self._sheet = Dropdown("Sheet", lambda name: self._read(partial(parser.read, name)))
        self._header_title = label("Column names", "muted")
        self._header = Dropdown("Column names", self._choose_header)
        self._encoding_title = label("If letters look wrong, try", "muted")
        self._encoding = Dropdown("Encoding", self._choose_encoding)
        self._encoding.setPlaceholderText("Choose…")
        self._encoding.setToolTip("If letters such as é or ł look wrong, choose another.")
        choices = (self._sheet_title, self._sheet, self._header_title, self._header)
        self._sheet_options = framed(row(*choices, self._encoding_title, self._encoding, STRETCH))
        self._grid = QTableWidget()
        self._grid.setAccessibleName("Preview")
        self._grid.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)
        self._grid.setSelectionMode(QTableWidget.SelectionMode.NoSelection)
        self._grid.setTabKeyNavigation(False)
        self._grid.setWordWrap(False)
        self._grid.setHorizontalScrollMode(QTableWidget.ScrollMode.ScrollPerPixel)
        self._grid.verticalHeader().hide()
        self._grid.horizontalHeader().setDefaultAlignment(
            Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
        )
        self._notice = Notice()

    def _role_control(self, at: int, header: str, role: ColumnRole) -> Dropdown:
        raise NotImplementedError

    def _draw_roles(self) -> None:
        """Show what follows from the roles. Subclasses add to this."""
        for at, role in enumerate(self._parsed.roles):
            # Without a colour of its own, a cell follows a change between light and dark.
            colour = theme().colour("faint") if role.kind == "skip" else None
            for line in range(self.control_rows, self._grid.rowCount()):
                if item := self._grid.item(line, at):
                    item.setData(Qt.ItemDataRole.ForegroundRole, colour)

    def _show(self, parsed: ParsedSheet) -> None:
        if not isValid(self):
            return
        self._parsed = parsed
        sheet, table = parsed.sheet, parsed.table
        self._sheet.display(((name, name) for name in sheet.sheet_names), sheet.sheet_name)
        candidates = [
            (at, f"Row {number}: {one_line(', '.join(filter(None, map(as_text, cells))), 44)}")
            for at, (number, cells) in enumerate(sheet.rows[: max(12, parsed.header_at + 1)])
        ]
        candidates.append((NO_HEADER, "None: every row is a case"))
        self._header.display(candidates, parsed.header_at)
        for widget in (self._sheet_title, self._sheet):
            widget.setVisible(len(sheet.sheet_names) > 1)
        for widget in (self._header_title, self._header):
            widget.setVisible(not sheet.keyed)
        encoding = self._parser.encoding or sheet.encoding
        # Unicode is recognised for certain, which leaves nothing to choose.
        guessed = sheet.encoding and not is_unicode(sheet.encoding)
        in_doubt = bool(guessed or self._parser.encoding or not sheet.rows)
        self._encoding.display(encoding_options(encoding), encoding)
        for widget in (self._encoding_title, self._encoding):
            widget.setVisible(in_doubt)
        self._sheet_options.setVisible(in_doubt or not sheet.keyed)
        self._grid.clear()
        self._grid.setColumnCount(len(table.headers) if table else 0)
        if table:
            self._fill_grid(table)
        self._draw_roles()

    def _fill_grid(self, table: Table) -> None:
        rows = table.rows[:ROWS_SHOWN]
        widths, lengths = [], []
        self._grid.setRowCount(len(rows) + self.control_rows)
        self._grid.setHorizontalHeaderLabels(
            [one_line(header_in_words(header), 60) for header in table.headers]
        )
        for at, (header, role) in enumerate(zip(table.headers, self._parsed.roles, strict=True)):
            choice = self._role_control(at, header, role)
            texts = [cell_in_words(header, cells[at]) for cells in rows]
            self._grid.setCellWidget(0, at, choice)
            for line, text in enumerate(texts, self.control_rows):
                item = QTableWidgetItem(one_line(text, 120))
                item.setToolTip(tip(text[:600]))
                self._grid.setItem(line, at, item)
            widths.append(min(choice.sizeHint().width(), 230))
            lengths.append(1 + max((len(text[:120]) for text in texts), default=0))
        # The room that is left goes to the columns with the longest texts.
        spare = max(0, self.minimumWidth() - 60 - sum(widths))
        for at, (width, length) in enumerate(zip(widths, lengths, strict=True)):
            self._grid.setColumnWidth(at, width + spare * length // sum(lengths))
        for line in range(self.control_rows):
            self._grid.setRowHeight(line, self.fontMetrics().height() + 22)

    def _read(self, work: Callable[[], ParsedSheet]) -> None:
        def failed(failure: Failure) -> None:
            self._show(
                ParsedSheet(self._parsed.sheet, self._parsed.header_at, None, [], str(failure))
            )

        self.accept_button.setEnabled(False)
        self._notice.say("Reading…")
        self._tasks.submit(work, self._show, failed, replaces="import")

    def _choose_header(self, at: int) -> None:
        self._read(partial(self._parser.parse, self._parsed.sheet, at))

    def _choose_encoding(self, encoding: str) -> None:
        self._parser.encoding = encoding
        self._read(self._parser.read)
