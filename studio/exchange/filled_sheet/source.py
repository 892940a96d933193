"""Reading a sheet that is to be filled, and writing it back under another name."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from studio.core.errors import InputError
from studio.core.formatting import listing
from studio.exchange.cases.column_roles import recogniser
from studio.exchange.files import opened, read_decoded, replacing
from studio.exchange.filled_sheet import delimited_text, workbook
from studio.exchange.filled_sheet.new_columns import NewColumns
from studio.exchange.tables import read_sheet
from studio.exchange.tables.delimited_text import lines_taken
from studio.exchange.tables.json_rows import as_text
from studio.exchange.tables.sheet import Sheet, Table, guessed_header, table_of
from studio.exchange.tables.writing import write_table

_WORKBOOKS = (".xlsx", ".xlsm")


@dataclass(frozen=True, eq=False, slots=True)
class SourceSheet:
    """A sheet as it was read, so that later edits of the file cannot move the answers."""

    path: Path
    sheet: Sheet
    table: Table
    row_numbers: list[int]  # of the table's rows, as a spreadsheet program shows them
    content: bytes | str | None  # of a workbook or of delimited text; other formats are rebuilt
    workbook_losses: str = ""
    chosen_encoding: str = ""  # empty where it was guessed

    @property
    def suffixes(self) -> list[str]:
        """Those that the filled sheet can have. The first keeps the most."""
        own = [] if self.content is None else [self.path.suffix.lower()]
        return list(dict.fromkeys([*own, ".xlsx", ".csv"]))

    def losses(self, suffix: str) -> str:
        """Say what a filled sheet of this format cannot keep."""
        if isinstance(self.content, bytes) and suffix == self.suffixes[0]:
            return self.workbook_losses
        if self.sheet.sheet_names:
            return (
                f"Only the values of the sheet “{self.sheet.sheet_name}” are kept, without other "
                "sheets, formulas or styles. To keep those, fill an .xlsx file and save it as one."
            )
        return ""


def read_source(
    path: Path, names: Sequence[str], sheet_name: str = "", encoding: str = ""
) -> SourceSheet:
    """`names` are headings to look for."""
    is_known, changed = recogniser(names), path.exists() and path.stat().st_mtime_ns
    sheet = read_sheet(path, is_known, sheet_name, encoding)
    content: bytes | str | None = read_decoded(path, encoding).text if sheet.separator else None
    if path.suffix.lower() in _WORKBOOKS and not path.is_dir():
        with opened(path) as file:
            content = file.read()
    if path.stat().st_mtime_ns != changed:
        raise InputError(f"{path.name} was saved while it was being read. Choose it again.")
    table = table_of(sheet, guessed_header(sheet, is_known))
    losses = workbook.losses(content, sheet, table) if isinstance(content, bytes) else ""
    numbers = _spreadsheet_rows(sheet, table) if sheet.separator else table.row_numbers
    return SourceSheet(path, sheet, table, numbers, content, losses, encoding and sheet.encoding)


def _spreadsheet_rows(sheet: Sheet, table: Table) -> list[int]:
    """Delimited text is numbered by its lines, of which a cell may take several."""
    by_line, extra_lines = {}, 0
    for line, cells in sheet.rows:
        by_line[line] = line - extra_lines
        extra_lines += lines_taken(cells) - 1
    return [by_line[line] for line in table.row_numbers]


def check_target(source: SourceSheet, out: Path) -> None:
    if out.exists() and source.path.exists() and out.samefile(source.path):
        raise InputError(
            f"{out.name} is your original, which is never overwritten. Choose another name."
        )
    if out.suffix.lower() not in source.suffixes:
        raise InputError(f"{out.name} must end in {listing(source.suffixes, 'or')}.")
    if not out.parent.is_dir():
        raise InputError(f"There is no folder {out.parent}.")
    # Excel and LibreOffice keep such a file beside an open one, and would later save over ours.
    locks = (f"~${out.name}", f".~lock.{out.name}#")
    if out.exists() and any(out.with_name(name).exists() for name in locks):
        raise InputError(f"{out.name} is open in Excel or another program. Close it there first.")


def write_filled(source: SourceSheet, columns: NewColumns, out: Path) -> None:
    check_target(source, out)
    table, content, suffix = source.table, source.content, out.suffix.lower()
    if isinstance(content, bytes) and suffix == source.suffixes[0]:
        with replacing(out) as draft:
            workbook.write(content, source.sheet.sheet_name, table, columns, draft)
    elif isinstance(content, str) and suffix == source.suffixes[0]:
        with replacing(out) as draft:
            delimited_text.write(
                content, source.sheet, table, columns, draft, source.chosen_encoding
            )
    else:
        rows = (
            [*(columns.own_cells.get(n, {}).get(at, as_text(c)) for at, c in enumerate(own)), *new]
            for n, (own, new) in enumerate(zip(table.rows, columns.rows, strict=True))
        )
        write_table([[*table.headers, *columns.headings], *rows], "Filled", out)
