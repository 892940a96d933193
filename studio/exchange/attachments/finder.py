"""Finding the files that a table's cells name."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property
from itertools import islice
from pathlib import Path, PurePosixPath
from unicodedata import normalize
from urllib.request import url2pathname

from studio.exchange.attachments import can_attach

LONGEST_PATH = 400
# A table may lie in a folder as large as the user's home, which must not all be searched.
FOLDERS_SEARCHED = 200
CELLS_LOOKED_AT = 200
_ANY_FILE = re.compile(r"\w+://\S+|.*\S\.[A-Za-z][A-Za-z0-9]{1,4}")


class FileReference(str):
    """A cell or a value that names a file which is still to be attached."""


def looks_like_file(text: str) -> bool:
    """Whether it names a file of any kind, even one that cannot be attached or is on the web."""
    return is_file_name(text) or (
        len(text) <= LONGEST_PATH and bool(_ANY_FILE.fullmatch(_as_path(text)))
    )


def is_file_name(text: str) -> bool:
    if len(text) > LONGEST_PATH:
        return False
    name = _as_path(text)
    return "\n" not in name and "://" not in name and can_attach(name)


def _as_path(text: str) -> str:
    """Windows copies a path with quotation marks, and a file manager may copy it as a URL."""
    text = text.strip().strip('"')
    is_url = text.startswith("file:///")
    return (url2pathname(text.removeprefix("file://")) if is_url else text).replace("\\", "/")


def _comparable(name: str) -> str:
    return normalize("NFC", name).casefold()


class FileFinder:
    """Looks from the table at `origin`, or in it if it is a folder that was read as a table.

    Given a `root`, it finds no file outside that folder.
    """

    def __init__(self, origin: Path, root: Path | None = None) -> None:
        self.origin, self._root = origin, root
        self.folder = (origin if origin.is_dir() else origin.parent).resolve()

    def find(self, text: str) -> Path | None:
        """A table made on another computer may have other folders, or another letter case."""
        if not is_file_name(text):
            return None
        path = self.folder / _as_path(text)
        if not os.path.isfile(path):  # noqa: PTH113 - which copes with any text
            path = self._by_ending(_as_path(text)) or path
        allowed = os.path.isfile(path) and (  # noqa: PTH113
            self._root is None or path.resolve().is_relative_to(self._root)
        )
        return path if allowed else None

    def names_files(self, cells: Iterable[str]) -> bool:
        """Whether a column is one of file names, and the files are there."""
        filled = [text for text in cells if text.strip()]
        names = [text for text in filled if is_file_name(text)]
        if 2 * len(names) < len(filled):
            return False
        return any(map(self.find, names[:: len(names) // CELLS_LOOKED_AT + 1]))

    def _by_ending(self, wanted: str) -> Path | None:
        """Among the files of that name, the only one that has the most of its folders too."""
        parts = [_comparable(part) for part in PurePosixPath(wanted).parts]
        found = self._files_by_name.get(parts[-1], [])
        for size in range(len(parts), 0, -1):
            ending = parts[-size:]
            if alike := [p for p in found if list(map(_comparable, p.parts[-size:])) == ending]:
                # “cats/1.jpg” must not be taken for “dogs/1.jpg”.
                elsewhere = size == 1 < len(parts) and alike[0].parent != self.folder
                return alike[0] if len(alike) == 1 and not elsewhere else None
        return None

    @cached_property
    def _files_by_name(self) -> dict[str, list[Path]]:
        found = defaultdict(list)
        for parent, folders, names in islice(os.walk(self.folder), FOLDERS_SEARCHED):
            deep = len(Path(parent).relative_to(self.folder).parts) >= 2
            folders[:] = [] if deep else sorted(n for n in folders if not n.startswith("."))
            for name in filter(can_attach, names):
                found[_comparable(name)].append(Path(parent, name))
        return found
