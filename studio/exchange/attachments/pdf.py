"""The text of a PDF or, where it is a scan, its pages as pictures."""

import threading
from contextlib import closing
from pathlib import Path

import pypdfium2 as pdfium

from studio.core.errors import InputError
from studio.core.formatting import count, some_of
from studio.core.limits import MAX_SCANNED_PAGES, MAX_TEXT_CHARACTERS, require_at_most
from studio.core.setup.attachments import Picture
from studio.exchange.attachments.pictures import stored_picture
from studio.exchange.files import opened, refusing_damage

PAGE_SIDE = 2000  # pixels, or about 170 to the inch on A4
# A scanned page may still have a little real text, such as its number or the scanner app's name.
FEW_CHARACTERS = 50
_ONE_AT_A_TIME = threading.Lock()  # PDFium must not be used by two threads at once


def read_pdf(path: Path) -> tuple[str, tuple[Picture, ...], str]:
    """If half its pages or more are scans, all become pictures. Otherwise those are left out."""
    with _ONE_AT_A_TIME, refusing_damage(path, "a PDF"), closing(_document(path)) as pdf:
        texts, scans, size = [], [], 0
        for number, page in enumerate(pdf, 1):
            with closing(page):
                texts.append(page.get_textpage().get_text_bounded().strip())
                if len(texts[-1]) < FEW_CHARACTERS and _is_drawn(page, has_text=bool(texts[-1])):
                    scans.append(str(number))
            if (size := size + len(texts[-1])) > MAX_TEXT_CHARACTERS:
                break
        if scans and 2 * len(scans) >= len(pdf):
            require_at_most(f"The scan {path.name}", len(pdf), MAX_SCANNED_PAGES, "pages")
            return "", tuple(map(_as_picture, pdf)), ""
    left_out = (
        f"Left out {count(len(scans), 'page')} with a picture and no text: {some_of(scans, 8)}."
    )
    # PDFium puts U+0002 where a word was hyphenated at the end of a line.
    return "\n\n".join(filter(None, texts)).replace("\x02", "-"), (), left_out if scans else ""


def _document(path: Path) -> pdfium.PdfDocument:
    try:
        with opened(path) as file:
            return pdfium.PdfDocument(file.read())
    except pdfium.PdfiumError as error:
        if error.err_code not in (pdfium.raw.FPDF_ERR_PASSWORD, pdfium.raw.FPDF_ERR_SECURITY):
            raise
        raise InputError(
            f"{path.name} is locked with a password. Open it, and save a copy without one."
        ) from None


def _is_drawn(page: pdfium.PdfPage, *, has_text: bool) -> bool:
    """Whether the page is a picture. With some text on it, a logo is not enough for that."""
    width, height = page.get_size()
    for image in page.get_objects([pdfium.raw.FPDF_PAGEOBJ_IMAGE]):
        left, bottom, right, top = image.get_bounds()
        if not has_text or (right - left) * (top - bottom) > width * height / 4:
            return True
    # Writing that was turned into outlines is many small shapes.
    return sum(1 for _ in page.get_objects([pdfium.raw.FPDF_PAGEOBJ_PATH])) > 100 and not has_text


def _as_picture(page: pdfium.PdfPage) -> Picture:
    with closing(page):
        image = page.render(scale=PAGE_SIDE / max(page.get_size())).to_pil()
        return stored_picture(image, lossless=False)
