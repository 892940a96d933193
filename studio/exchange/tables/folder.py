"""A folder of documents and pictures, as a table with a row for each."""

import os
from collections import defaultdict
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from studio.core.errors import InputError
from studio.core.formatting import count, when
from studio.core.limits import MAX_CASES, MAX_TEXT_CHARACTERS, require_at_most
from studio.exchange.attachments import PICTURE_SUFFIXES, can_attach
from studio.exchange.attachments.documents import DOCUMENT_READERS, DocumentContent
from studio.exchange.attachments.finder import FileReference
from studio.exchange.tables.header_row import Cell
from studio.exchange.tables.sheet import Sheet, from_records

NOTES_SHOWN = 3
_NO_TEXT = DocumentContent("")


def read_folder(path: Path, root: Path | None = None, *, prefer_text: bool = False) -> Sheet:
    """A document's cell holds its text. That of a picture or a scan refers to its file.

    No link that leads out of `root` is followed. With `prefer_text`, pictures are taken only if
    there is no text at all.
    """
    files = list(islice(_files(path), MAX_CASES + 1))
    require_at_most(f"The folder {path.name}", len(files), MAX_CASES, "files or more")
    skipped: dict[str, list[str]] = defaultdict(list)
    pictures: list[Path] = []
    partly_read: list[str] = []

    def record(file: Path, cell: str) -> dict[str, Cell]:
        folder = file.parent.relative_to(path).as_posix()
        tag = {} if folder == "." else {"tag:folder": folder}
        return {"name": file.stem, "text": cell, **tag}

    def records() -> Iterator[dict[str, Cell]]:
        texts = 0
        for file in files:
            (text, note, _), reason = _content(file, root)
            if reason:
                skipped[reason].append(file.name)
            elif text:
                texts += 1
                partly_read.extend([f"{file.name}: {note}"] * bool(note))
                yield record(file, text)
            else:
                pictures.append(file)
        # A stray logo must not make the task one for models that see pictures.
        if texts and pictures and (prefer_text or texts >= len(pictures)):
            skipped["with no text, as in a picture or a scan"] = [file.name for file in pictures]
            pictures.clear()
        yield from (record(f, FileReference(f.relative_to(path).as_posix())) for f in pictures)

    found = from_records(path.name, records())
    for reason, names in skipped.items():
        which = ", ".join(names[:5]) + when(len(names) > 5, ", …")
        found.notes.append(f"Skipped {count(len(names), 'file')} {reason}: {which}.")
    found.notes += partly_read[:NOTES_SHOWN]
    if more := len(partly_read[NOTES_SHOWN:]):
        found.notes.append(f"Parts of {count(more, 'other file')} were left out too.")
    if len(found.rows) == 1:
        kinds = "pictures, and no TXT, Markdown, DOCX or PDF text"
        raise InputError(" ".join([f"The folder {path.name} has no {kinds}.", *found.notes]))
    if len(pictures) == len(found.rows) - 1:
        found.rows[0] = (0, ["picture" if each == "text" else each for each in found.rows[0][1]])
    return found


def _files(folder: Path) -> Iterator[Path]:
    """Walk the folder, skipping hidden files and Word's lock files."""
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        yield from (
            Path(parent, name) for name in sorted(names) if not name.startswith((".", "~$"))
        )


def _content(file: Path, root: Path | None) -> tuple[DocumentContent, str]:
    """Return the file's text, which a picture does not have, and any reason to skip the file."""
    suffix = file.suffix.lower()
    if not (can_attach(file.name) and file.is_file()):
        return _NO_TEXT, "of another kind"
    if root and not file.resolve().is_relative_to(root):
        return _NO_TEXT, f"linked from outside {root.name}"
    if suffix in PICTURE_SUFFIXES:
        return _NO_TEXT, ""
    try:
        content = DOCUMENT_READERS[suffix](file)
    except InputError:
        return _NO_TEXT, "that could not be read (damaged, locked or too large)"
    text = content.text.replace("\r\n", "\n").strip()
    if len(text) > MAX_TEXT_CHARACTERS:
        return _NO_TEXT, f"with more than {MAX_TEXT_CHARACTERS:,} characters"
    return content._replace(text=text), "" if text or content.is_scan else "with no text"
