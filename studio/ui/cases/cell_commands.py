"""What can be done with the selected cells: the clipboard, clearing and filling down."""

from functools import partial
from typing import NamedTuple

from PySide6.QtCore import QMimeData
from PySide6.QtWidgets import QApplication

from studio.core.cases import edits as case_edits
from studio.core.cases.columns import CaseColumn
from studio.core.cases.edits import Cases
from studio.core.formatting import count
from studio.core.ids import new_id
from studio.core.setup.attachments import Attachment
from studio.exchange.cases.column_roles import recogniser
from studio.exchange.tables import clipboard
from studio.ui.attaching.attacher import Attacher
from studio.ui.attaching.sources import pasted_sources
from studio.ui.cases.grid import CaseGrid
from studio.ui.importing.importer import Importer

# Larger selections are copied as plain text only, which is a tenth of the size of HTML.
_MOST_HTML_CELLS = 20_000

Blocks = list[tuple[list[int], list[CaseColumn]]]
# The clipboard holds only a token for copied cells that have files. The files stay here.
_TOKEN_FORMAT = "application/x-eval-studio-cells"


class _CopiedCells(NamedTuple):
    token: bytes
    texts: list[list[str]]
    files: list[list[Attachment | None]]


class CellCommands:
    def __init__(self, attacher: Attacher, importer: Importer, grid: CaseGrid) -> None:
        self._attacher = attacher
        self._copied: _CopiedCells | None = None
        grid.files_pasted.connect(self.paste)
        self._document, self._importer = grid.table.document, importer
        self._table, self._grid = grid.table, grid

    def copy(self) -> None:
        cases, blocks = self._table.cases, self._grid.selected_blocks()
        rows, columns = self._grid.selected_positions(), self._grid.selected_columns()

        def texts() -> tuple[str, str, _CopiedCells | None]:
            cells = {
                (r, c): c.text(cases[r]) or ""
                for down, across in blocks
                for r in down
                for c in across
            }
            block = [[cells.get((row, column), "") for column in columns] for row in rows]
            small = len(rows) * len(columns) <= _MOST_HTML_CELLS
            copied = None
            if any(cases[r].files and case_edits.file_in(cases[r], c) for r, c in cells):
                files = [
                    [case_edits.file_in(cases[r], c) if (r, c) in cells else None for c in columns]
                    for r in rows
                ]
                copied = _CopiedCells(new_id().encode(), block, files)
            return clipboard.block_text(block), clipboard.block_html(block) if small else "", copied

        def put(forms: tuple[str, str, _CopiedCells | None]) -> None:
            data = QMimeData()
            data.setText(forms[0])
            if forms[1]:
                data.setHtml(forms[1])
            self._copied = forms[2]
            if self._copied:
                data.setData(_TOKEN_FORMAT, self._copied.token)
            QApplication.clipboard().setMimeData(data)

        if rows:
            self._document.compute(texts, put, size=len(rows))

    def cut(self) -> None:
        self.copy()
        self.clear()

    def clear(self) -> None:
        self._fill("clear cells", self._grid.selected_blocks(), "")

    def _fill(self, title: str, blocks: Blocks, text: str, file: Attachment | None = None) -> None:
        def filled(cases: Cases) -> Cases:
            for rows, columns in blocks:
                cells, files = dict.fromkeys(columns, text), dict.fromkeys(columns, file)
                cases = case_edits.filled(cases, rows, cells, files)
            return cases

        self._document.edit_cases(title, filled, size=sum(len(rows) for rows, _ in blocks))

    def fill_down(self) -> None:
        blocks, shown = self._grid.selected_blocks(), self._table.positions

        def filled(cases: Cases) -> Cases:
            for rows, columns in blocks:
                if len(rows) == 1 and rows[0] != shown[0]:  # A single row copies the row above.
                    rows.insert(0, shown[shown.index(rows[0]) - 1])
                cases = case_edits.filled_down(cases, rows, columns) if rows else cases
            return cases

        self._document.edit_cases("fill down", filled, size=sum(len(rows) for rows, _ in blocks))

    def _file_target(self) -> tuple[str, str]:
        """The id of the case under the cursor, and the variable if the cursor is on one."""
        column = self._grid.current_column()
        is_variable = column.kind == "value" and self._table.cases
        return self._grid.current_case().id, column.name if is_variable else ""

    def attach(self) -> None:
        self._attacher.choose_for_case(*self._file_target())

    def paste(self) -> None:
        data = QApplication.clipboard().mimeData()
        if sources := pasted_sources(data):
            self._attacher.attach_to_case(sources, *self._file_target())
            return
        own = self._copied
        if own and not (data and data.data(_TOKEN_FORMAT).data() == own.token):
            own = None
        files = own.files if own else []
        text, table = QApplication.clipboard().text(), self._table
        if not text:
            self._document.messages.show(
                "There is nothing to paste. Copy some cells or a picture first.", "info"
            )
            return
        # Note the selection now, because it may move while a long text is parsed.
        blocks = self._grid.selected_blocks()
        rows, columns = self._grid.selected_rows(), self._grid.selected_columns()
        room = table.columns[table.columns.index(columns[0]) :] if columns and table.cases else []
        below = table.positions[rows[0] :] if rows else ()
        if own and not table.cases:  # There is no cursor. A line starts with its name or its file.
            room = table.columns[1:] if any(line[0] for line in files) else table.columns
        if own and len(own.texts[0]) > len(room):  # Importing them would lose the files.
            self._document.messages.show(
                "The copied cells need more columns than there are here.", "warning"
            )
            return

        def put(block: list[list[str]]) -> None:
            headed = not own and len(block) > 1 and sum(map(recogniser(table.used), block[0])) > 1
            if headed or max(map(len, block)) > len(room):
                # The block has headers or too many columns, so ask the user what each column is.
                self._importer.import_pasted(block)
            elif rows and len(block) == len(block[0]) == 1:
                self._fill("paste", blocks, block[0][0], files[0][0] if files else None)
            else:
                change = partial(
                    case_edits.pasted, rows=below, columns=room, block=block, files=files
                )
                report = partial(self._report_paste, len(block), len(block) - len(below))
                self._document.edit_cases("paste", change, size=len(block), then=report)

        if own:
            put(own.texts)
        else:
            self._document.compute(lambda: clipboard.parse_block(text), put, size=len(text) // 50)

    def _report_paste(self, rows: int, added: int) -> None:
        if added > 0:
            self._table.show_all()
            self._document.messages.show(
                f"Pasted {count(rows, 'row')}, {added:,} as new cases.", "good"
            )
