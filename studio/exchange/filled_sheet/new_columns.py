"""The cells that are added to a sheet."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from studio.exchange.tables.sheet import Table
from studio.exchange.tables.writing import Cell


class NewColumns(NamedTuple):
    headings: Sequence[str]
    rows: Sequence[Sequence[Cell]]  # one for each of the table's
    decimal_mark: str = "."  # for delimited text, where a number has no type
    # Values for the table's own empty cells, by the position of the row and then of the column.
    own_cells: Mapping[int, Mapping[int, Cell]] = {}

    def own_cells_in_file(self, table: Table) -> dict[int, dict[int, Cell]]:
        """The same values, by the file's numbers for the row and the column."""
        return {
            table.row_numbers[row]: {table.column_numbers[at]: cell for at, cell in cells.items()}
            for row, cells in self.own_cells.items()
        }


class CellInUse(Exception):
    """A cell that looks empty holds a formula, or is merged with another."""
