"""Reading a picture or a document, to attach it to a case or a prompt."""

from dataclasses import replace
from io import BytesIO
from pathlib import Path, PurePath
from typing import NamedTuple, TypeVar

from studio.core.errors import InputError
from studio.core.formatting import listing
from studio.core.limits import MAX_PICTURE_BYTES, MAX_TEXT_CHARACTERS, require_at_most
from studio.core.setup.attachments import Attachment
from studio.core.setup.project import Case, Scenario
from studio.exchange.attachments.documents import DOCUMENT_READERS
from studio.exchange.attachments.staging import spool_blob
from studio.exchange.files import opened, with_plain_newlines

PICTURE_SUFFIXES = (
    *(".jpg", ".jpeg", ".png", ".webp", ".heic", ".heif"),
    *(".gif", ".bmp", ".tif", ".tiff"),
)
SUFFIXES = (*PICTURE_SUFFIXES, *DOCUMENT_READERS)

Holder = TypeVar("Holder", Case, Scenario)


class FileValue(NamedTuple):
    """A variable's value, and the file that it came from."""

    text: str
    file: Attachment

    def put_in(self, holder: Holder, variable: str) -> Holder:
        values, files = holder.values | {variable: self.text}, holder.files | {variable: self.file}
        return replace(holder, values=values, files=files)


def can_attach(name: str) -> bool:
    return PurePath(name).suffix.lower() in SUFFIXES


def cannot_attach(name: str) -> InputError:
    kinds = listing(("JPEG", "PNG", "WebP", "HEIC", "PDF", "Word (.docx)", "text"), "or")
    return InputError(f"{name} cannot be attached. Choose a {kinds} file.")


def read_attachment(path: Path) -> FileValue:
    """Raises `InputError`, with the file's name, if it cannot be attached."""
    if not can_attach(path.name):
        raise cannot_attach(path.name)
    if not path.is_file():
        raise InputError(f"{path.name} is missing. It was looked for in {path.parent}.")
    with opened(path) as file:
        if path.suffix.lower() in PICTURE_SUFFIXES:
            require_at_most(path.name, path.stat().st_size, MAX_PICTURE_BYTES, "bytes")
            return picture_value(path.name, file.read())
        content = file.read()
    text, note, is_scan = DOCUMENT_READERS[path.suffix.lower()](path)
    if is_scan:
        from studio.exchange.attachments.pdf import pdf_pages  # its libraries are slow to import

        return FileValue(path.name, Attachment(path.name, spool_blob(content), pdf_pages(path)))
    if not (text := with_plain_newlines(text).strip()):
        raise InputError(f"{path.name} has no text.")
    if len(text) > MAX_TEXT_CHARACTERS:
        raise InputError(
            f"{path.name} has more than the limit of {MAX_TEXT_CHARACTERS:,} characters."
        )
    return FileValue(text, Attachment(path.name, spool_blob(content), note=note))


def picture_value(name: str, data: bytes) -> FileValue:
    """For a picture that is in no file of its own, such as a pasted one."""
    from studio.exchange.attachments.pictures import read_pictures  # Pillow is slow to import

    require_at_most(name, len(data), MAX_PICTURE_BYTES, "bytes")
    pictures = read_pictures(name, BytesIO(data))
    # The pages of a TIFF need their original, to be written out as one file again.
    content = pictures[0].content if len(pictures) == 1 else spool_blob(data)
    return FileValue(name, Attachment(name, content, pictures))
