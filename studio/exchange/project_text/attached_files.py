"""The files that a project's text refers to."""

from pathlib import Path
from typing import Any

from studio.core.setup.attachments import Attachment
from studio.core.setup.project import Case, Scenario
from studio.exchange.attachments import FileValue, read_attachment
from studio.exchange.attachments.writer import FileWriter
from studio.exchange.imported_project import file_beside
from studio.exchange.project_text.schema import Values


class FileReader:
    """Reads each file once, and only within the folder of the text at `origin`."""

    def __init__(self, origin: Path, notes: list[str]) -> None:
        self._origin, self._notes = origin, notes
        self._read: dict[str, FileValue] = {}

    def values_and_files(self, given: Values) -> tuple[dict[str, str], dict[str, Attachment]]:
        values, files = {}, {}
        for name, value in given.items():
            if isinstance(value, str):
                values[name] = value
            else:
                values[name], files[name] = self._file(value.file)
        return values, files

    def _file(self, reference: str) -> FileValue:
        if reference not in self._read:
            self._read[reference] = found = read_attachment(file_beside(self._origin, reference))
            if found.file.note:
                self._notes.append(f"{found.file.name}: {found.file.note}")
        return self._read[reference]


def values_data(holder: Case | Scenario, writer: FileWriter) -> dict[str, Any]:
    return holder.values | {name: {"file": writer.write(f)} for name, f in holder.files.items()}
