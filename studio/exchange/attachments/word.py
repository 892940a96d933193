"""The text of a Word document.

python-docx's own `text` leaves out tracked insertions, form fields, text boxes and nested tables,
so this walks the document's XML.
"""

from pathlib import Path

import docx
from docx.document import Document
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.oxml.ns import qn
from docx.oxml.xmlchemy import BaseOxmlElement

from studio.core.formatting import count, listing, when
from studio.exchange.files import opened_archive, refusing_damage

# Text that was deleted or moved away, a text box's copy for old programs, and tab stops.
_HIDDEN = {"del", "moveFrom", "Fallback", "pPr"}
_CHARACTERS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_MARGINS = (RELATIONSHIP_TYPE.HEADER, RELATIONSHIP_TYPE.FOOTER)


def word_text(path: Path) -> tuple[str, str]:
    """Return the text, and a note on what was left out."""
    with refusing_damage(path, "a Word document"), opened_archive(path) as file:
        document = docx.Document(file)
        return _text(document.element.body), _left_out(document)


def _text(element: BaseOxmlElement) -> str:
    tag = str(element.tag).rpartition("}")[2]
    if tag in _HIDDEN or element.get(qn("w:type")) in ("page", "column"):
        return ""
    if tag == "t":
        return element.text or ""
    inner = "".join(map(_text, element))
    match tag:
        case "p":
            return inner + "\n"
        case "tc":
            return inner.removesuffix("\n") + "\t"
        case "tr":
            return inner.removesuffix("\t") + "\n"
        case "txbxContent":
            return "\n" + inner
    return _CHARACTERS.get(tag, inner)


def _left_out(document: Document) -> str:
    pictures = len(document.element.xpath("//pic:pic"))
    notes = len(document.element.xpath("//w:footnoteReference | //w:endnoteReference"))
    margins = (r.target_part.element for r in document.part.rels.values() if r.reltype in _MARGINS)
    parts = [
        when(pictures, count(pictures, "picture")),
        when(notes, count(notes, "footnote")),
        when(any(map(str.isalpha, "".join(map(_text, margins)))), "the headers and footers"),
    ]
    return when(any(parts), f"Left out {listing(filter(None, parts))}.")
