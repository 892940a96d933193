"""The files that a project's text refers to."""

import re
from collections.abc import Mapping
from pathlib import Path, PurePath
from typing import Any

from studio.core.setup.attachments import Attachment
from studio.exchange.attachments import FileValue, read_attachment
from studio.exchange.files import replacing
from studio.exchange.imported_project import file_beside
from studio.exchange.project_text.schema import Values

_SIGNATURES = {b"\xff\xd8\xff": (".jpg", ".jpeg"), b"\x89PNG": (".png",)}
_NOT_IN_NAMES = re.compile(r'[<>:"/\\|?*\x00-\x1f]')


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


class FileWriter:
    """Writes attached files into a folder beside `origin`. It never writes over another file."""

    def __init__(self, origin: Path) -> None:
        self._folder = origin.with_name(f"{origin.stem} files")
        self._written: dict[tuple[str, str], str] = {}

    def values_data(
        self, values: Mapping[str, str], files: Mapping[str, Attachment]
    ) -> dict[str, Any]:
        return {**values, **{name: {"file": self.reference(file)} for name, file in files.items()}}

    def reference(self, file: Attachment) -> str:
        """Write the file if that is still to do, and return its path from `origin`'s folder."""
        if (key := (file.name, file.content.digest)) not in self._written:
            content = file.content.read()
            path = self._folder / _file_name(file, content)
            if path.exists() and path.read_bytes() != content:
                path = self._folder / file.content.digest[:12] / path.name
            with replacing(path) as draft:
                path.parent.mkdir(parents=True, exist_ok=True)
                draft.write_bytes(content)
            self._written[key] = path.relative_to(self._folder.parent).as_posix()
        return self._written[key]


def _file_name(file: Attachment, content: bytes) -> str:
    """The name is made safe, since it may come from someone else's project. A picture that was
    converted when it was attached gets the ending of what it is now."""
    name = PurePath(_NOT_IN_NAMES.sub("_", file.name).lstrip(".")[-150:] or "file")
    for start, suffixes in _SIGNATURES.items():
        if content.startswith(start) and name.suffix.lower() not in suffixes:
            return name.stem + suffixes[0]
    return str(name)
