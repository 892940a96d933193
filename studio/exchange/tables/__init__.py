"""Reading tables as people really save them. Cells stay the text that the user saw."""

from importlib import import_module
from pathlib import Path

from studio.core.errors import InputError
from studio.core.formatting import listing
from studio.exchange.files import read_decoded
from studio.exchange.tables.header_row import IsKnown
from studio.exchange.tables.sheet import Sheet

# The module with each format's `read`. Some take long to import, so that waits for a file.
READERS = {
    ".csv": "delimited_text",
    ".tsv": "delimited_text",
    ".txt": "delimited_text",
    ".xlsx": "xlsx",
    ".xlsm": "xlsx",
    ".ods": "ods",
    ".json": "json_rows",
    ".jsonl": "json_rows",
    ".ndjson": "json_rows",
    ".parquet": "parquet",
}
_TEXT_READERS = ("delimited_text", "json_rows")  # their `read` takes the text, and no sheet


def read_sheet(
    path: Path,
    is_known: IsKnown,
    sheet: str = "",
    encoding: str = "",
    *,
    root: Path | None = None,
    prefer_text: bool = False,
) -> Sheet:
    """`is_known` recognises headers, which tells the right separator and sheet from the others.

    `root` and `prefer_text` are for a folder, as in `read_folder`.
    """
    module = "folder" if path.is_dir() else READERS.get(path.suffix.lower())
    if module is None:
        kinds = listing((".xlsx", ".ods", ".csv", ".tsv", ".json", ".jsonl", ".parquet"), "or")
        raise InputError(f"{path.name} cannot be read as a table. Save it as {kinds}.")
    reader = import_module(f"{__name__}.{module}")
    if module in _TEXT_READERS:
        decoded = read_decoded(path, encoding)
        found: Sheet = reader.read(path, is_known, decoded.text)
        found.encoding = decoded.encoding
    elif encoding:
        raise InputError(f"{path.name} is not a text file, so it has no encoding to choose.")
    elif path.is_dir():
        found = reader.read_folder(path, root, prefer_text=prefer_text)
    else:
        found = reader.read(path, is_known, sheet)
    if sheet and not found.sheet_names:
        raise InputError(f"{path.name} has no sheets to choose from.")
    found.path = path
    return found
