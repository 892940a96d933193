"""Users' files in and out, with plain messages for what the system refuses."""

import codecs
import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple, TextIO
from zipfile import ZipFile

import chardet

from studio.core.errors import InputError
from studio.core.formatting import when
from studio.core.limits import MAX_FILE_BYTES, MAX_NESTING, MAX_UNPACKED_BYTES, require_at_most
from studio.core.system.atomic_write import atomic_write

# Given more to choose from, chardet takes a short Western file for Greek or Icelandic.
_ENCODINGS = (
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("cp1252", "cp1251", "cp932", "gb18030", "cp949", "big5"),
)


@contextmanager
def opened(path: Path) -> Iterator[BinaryIO]:
    try:
        with path.open("rb") as file:
            require_at_most(path.name, os.fstat(file.fileno()).st_size, MAX_FILE_BYTES, "bytes")
            yield file
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror or error}.") from error


@contextmanager
def opened_archive(path: Path) -> Iterator[BinaryIO]:
    """Open an office file, which is a zip archive, unless it unpacks to more than the limit."""
    with opened(path) as file:
        with ZipFile(file) as archive:
            size = sum(member.file_size for member in archive.infolist())
        require_at_most(f"Unpacked, {path.name}", size, MAX_UNPACKED_BYTES, "bytes")
        yield file


@contextmanager
def refusing_damage(path: Path, kind: str) -> Iterator[None]:
    """Turn whatever a library raises on a damaged file into an `InputError`."""
    try:
        yield
    except InputError:
        raise
    except Exception as error:
        raise InputError(f"{path.name} is damaged, or is not {kind}.", repr(error)) from error


class WrongEncoding(InputError):
    """A file's bytes are not text in the encoding that was tried. Another may fit."""


class DecodedText(NamedTuple):
    text: str
    encoding: str  # by Python's own name for it


def read_decoded(path: Path, encoding: str = "") -> DecodedText:
    """Without an `encoding`, chardet finds one."""
    with opened(path) as file:
        data = file.read(MAX_FILE_BYTES)
    if not encoding:
        detected = chardet.detect(data, max_bytes=MAX_FILE_BYTES, include_encodings=_ENCODINGS)
        if not (encoding := detected["encoding"] or ""):
            raise WrongEncoding(f"{path.name} is not a text file.")
        if data.isascii() and not encoding.lower().startswith("utf"):
            encoding = "utf-8"  # which it is as well, and there is no doubt to tell the user of
    try:
        text = data.decode(encoding)
        return DecodedText(
            text.removeprefix("\ufeff"), codecs.lookup(encoding).name.removesuffix("-sig")
        )
    except LookupError:
        raise InputError(
            f"There is no encoding “{encoding}”. Examples are utf-8, cp1250 and shift-jis."
        ) from None
    except UnicodeError as error:
        raise WrongEncoding(
            f"{path.name} has characters that cannot be read as {encoding}. Choose another "
            "encoding, or save it as UTF-8."
        ) from error


def read_text(path: Path) -> str:
    return read_decoded(path).text


def with_plain_newlines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


def parse_json(text: str, where: str, **options: Any) -> Any:
    try:
        return json.loads(text, **options)
    except json.JSONDecodeError as error:
        place = when("\n" in text, f"line {error.lineno}, ") + f"column {error.colno}"
        raise InputError(f"{where} is not valid JSON: {error.msg} ({place}).") from error
    except RecursionError:
        raise InputError(f"{where} is nested more than {MAX_NESTING} levels deep.") from None


def numbered_lines(path: Path) -> Iterator[tuple[str, str]]:
    """Each line that is not blank, after a description of its place."""
    # Not splitlines, which also splits at characters that JSON may hold inside a string.
    for number, line in enumerate(with_plain_newlines(read_text(path)).split("\n"), 1):
        if line.strip():
            yield f"{path.name}, line {number}", line


@contextmanager
def replacing(path: Path, *, make_folder: bool = False) -> Iterator[Path]:
    """Yield a temporary path, which replaces the file only once all of it is written."""
    try:
        if make_folder:
            path.parent.mkdir(parents=True, exist_ok=True)
        with atomic_write(path) as draft:
            yield draft
    except OSError as error:
        # Windows refuses to replace a file that another program has open.
        in_use = isinstance(error, PermissionError) and path.is_file()
        advice = when(in_use, " If it is open in Excel or another program, close it there.")
        raise InputError(f"{path} cannot be written: {error.strerror}.{advice}") from error


@contextmanager
def writing(path: Path) -> Iterator[TextIO]:
    with replacing(path) as draft, draft.open("w", encoding="utf-8", newline="\n") as file:
        yield file
