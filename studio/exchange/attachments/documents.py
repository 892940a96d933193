"""Taking the text from a document."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from studio.exchange.attachments.word import word_text
from studio.exchange.files import read_text


class DocumentContent(NamedTuple):
    text: str
    note: str = ""  # says what was left out
    is_scan: bool = False  # it has pictures of pages in place of text


def _plain(path: Path) -> DocumentContent:
    return DocumentContent(read_text(path))


def _word(path: Path) -> DocumentContent:
    return DocumentContent(*word_text(path))


def _pdf(path: Path) -> DocumentContent:
    from studio.exchange.attachments.pdf import pdf_text  # its libraries are slow to import

    return DocumentContent(*pdf_text(path))


DOCUMENT_READERS: dict[str, Callable[[Path], DocumentContent]] = {
    ".txt": _plain,
    ".md": _plain,
    ".markdown": _plain,
    ".docx": _word,
    ".pdf": _pdf,
}
