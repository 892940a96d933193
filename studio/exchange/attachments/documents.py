"""Taking the text from a document."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import docx
from docx.table import Table
from docx.text.paragraph import Paragraph

from studio.core.formatting import count, when
from studio.core.setup.attachments import Picture
from studio.exchange.files import opened_archive, read_text, refusing_damage


class DocumentContent(NamedTuple):
    text: str
    pages: tuple[Picture, ...] = ()  # in place of the text, if it is a scan
    note: str = ""  # says what was left out


def _plain(path: Path) -> DocumentContent:
    return DocumentContent(read_text(path))


def _word(path: Path) -> DocumentContent:
    def lines(block: Table | Paragraph) -> list[str]:
        if isinstance(block, Table):
            return ["\t".join(cell.text for cell in row.cells) for row in block.rows]
        return [block.text]

    with refusing_damage(path, "a Word document"), opened_archive(path) as file:
        document = docx.Document(file)
        text = "\n".join(line for block in document.iter_inner_content() for line in lines(block))
        pictures = len(document.inline_shapes)
    return DocumentContent(text, note=when(pictures, f"Left out {count(pictures, 'picture')}."))


def _pdf(path: Path) -> DocumentContent:
    from studio.exchange.attachments.pdf import read_pdf  # its libraries are slow to import

    return DocumentContent(*read_pdf(path))


DOCUMENT_READERS: dict[str, Callable[[Path], DocumentContent]] = {
    ".txt": _plain,
    ".md": _plain,
    ".markdown": _plain,
    ".docx": _word,
    ".pdf": _pdf,
}
