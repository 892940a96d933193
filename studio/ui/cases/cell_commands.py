"""What can be done with the selected cells: the clipboard, clearing and filling down."""

from PySide6.QtCore import QMimeData
from PySide6.QtWidgets import QApplication

from studio.core import case_edits
from studio.core.case_columns import Column
from studio.core.case_edits import Cases
from studio.core.wording import count
from studio.exchange.column_roles import recogniser
from studio.exchange.tables import clipboard
from studio.ui.cases.grid import Grid
from studio.ui.cases.table_model import CaseTable
from studio.ui.importing.flow import import_pasted
from studio.ui.state.workbench import Workbench

# Above this many cells only plain text is offered, which is a tenth of the size.
_MOST_HTML_CELLS = 20_000


class CellCommands:
    def __init__(self, bench: Workbench, table: CaseTable, grid: Grid) -> None:
        self._bench, self._document, self._table, self._grid = bench, bench.document, table, grid

    def copy(self) -> None:
        cases, rows, columns = (
            self._table.cases,
            self._grid.selected_positions(),
            self._grid.selected_columns(),
        )

        def texts() -> tuple[str, str]:
            block = [[column.text(cases[row]) or "" for column in columns] for row in rows]
            small = len(rows) * len(columns) <= _MOST_HTML_CELLS
            return clipboard.block_text(block), clipboard.block_html(block) if small else ""

        def put(forms: tuple[str, str]) -> None:
            data = QMimeData()
            data.setText(forms[0])
            if forms[1]:
                data.setHtml(forms[1])
            QApplication.clipboard().setMimeData(data)

        if rows:
            self._document.compute(texts, put, size=len(rows))

    def cut(self) -> None:
        self.copy()
        self.clear()

    def clear(self) -> None:
        blocks = self._grid.selected_blocks()

        def cleared(cases: Cases) -> Cases:
            for rows, columns in blocks:
                cases = case_edits.filled(cases, rows, dict.fromkeys(columns, ""))
            return cases

        self._document.edit_cases("clear cells", cleared, size=sum(len(rows) for rows, _ in blocks))

    def fill_down(self) -> None:
        rows, columns = self._grid.selected_rows(), self._grid.selected_columns()
        if len(rows) == 1 and rows[0] > 0:  # one row takes from the row above
            rows.insert(0, rows[0] - 1)
        positions = [self._table.positions[row] for row in rows]
        if positions:
            self._document.edit_cases(
                "fill down",
                lambda cases: case_edits.filled_down(cases, positions, columns),
                size=len(rows),
            )

    def paste(self) -> None:
        if text := QApplication.clipboard().text():
            self._document.compute(
                lambda: clipboard.parse_block(text), self._paste, size=len(text) // 50
            )
        else:
            self._bench.said.emit(
                "There is nothing to paste. Copy some cells in your spreadsheet first.", "info"
            )

    def _paste(self, block: list[list[str]]) -> None:
        table, rows, columns = (
            self._table,
            self._grid.selected_rows(),
            self._grid.selected_columns(),
        )
        room: list[Column] = table.columns[table.columns.index(columns[0]) :] if rows else []
        headed = len(block) > 1 and sum(map(recogniser(table.used), block[0])) > 1
        if headed or max(map(len, block)) > len(room):
            # A table of its own, or cells with no column to go to: ask what each column is.
            import_pasted(self._bench, block)
        elif len(block) == len(block[0]) == 1:
            positions, cells = self._grid.selected_positions(), dict.fromkeys(columns, block[0][0])
            self._document.edit_cases(
                "paste", lambda cases: case_edits.filled(cases, positions, cells), size=len(rows)
            )
        else:
            below = table.positions[rows[0] :]
            added = len(block) - len(below)

            def done() -> None:
                if added > 0:
                    table.show_all()
                    self._bench.said.emit(
                        f"Pasted {count(len(block), 'row')}, {added:,} as new cases.", "good"
                    )

            self._document.edit_cases(
                "paste",
                lambda cases: case_edits.pasted(cases, below, room, block),
                size=len(block),
                then=done,
            )
