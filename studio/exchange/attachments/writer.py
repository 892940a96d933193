"""Writing attached files out, for a text or a table that refers to them."""

import re
from pathlib import Path, PurePath

from studio.core.setup.attachments import Attachment
from studio.exchange.files import replacing

_SIGNATURES = {b"\xff\xd8\xff": (".jpg", ".jpeg"), b"\x89PNG": (".png",)}
_NOT_IN_NAMES = re.compile(r'[<>:"/\\|?*\x00-\x1f]')


class FileWriter:
    """Writes attached files into a folder beside `origin`. It never writes over another file."""

    def __init__(self, origin: Path) -> None:
        self._folder = origin.with_name(f"{origin.stem} files")
        self._written: dict[tuple[str, str], str] = {}

    def write(self, file: Attachment) -> str:
        """Write the file if that is still to do, and return its path from `origin`'s folder."""
        if (key := (file.name, file.content.digest)) not in self._written:
            content = file.content.read()
            path = self._folder / _file_name(file, content)
            if path.exists() and path.read_bytes() != content:
                path = self._folder / file.content.digest[:12] / path.name
            with replacing(path, make_folder=True) as draft:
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
