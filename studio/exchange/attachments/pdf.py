"""The text of a PDF or, where it is a scan, its pages as pictures."""

import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import pypdfium2 as pdfium

from studio.core.errors import InputError
from studio.core.formatting import count, some_of, when
from studio.core.limits import MAX_SCANNED_PAGES, MAX_TEXT_CHARACTERS, require_at_most
from studio.core.setup.attachments import Picture
from studio.exchange.attachments.pictures import stored_picture
from studio.exchange.files import opened, refusing_damage

PAGE_SIDE = 2000  # pixels, or about 170 to the inch on A4
# A scanned page may still have a little real text, such as its number or the scanner app's name.
FEW_CHARACTERS = 50
SCANS_PER_TEXT_PAGE = 5  # so many make it a scan that has a typed cover sheet
_ONE_AT_A_TIME = threading.Lock()  # PDFium must not be used by two threads at once


def pdf_text(path: Path) -> tuple[str, str, bool]:
    """Return the text, a note on what was left out, and whether it is a scan."""
    with _opened_pdf(path) as pdf:
        texts, scanned = _page_texts(pdf)
    written = sum(bool(text) and str(n) not in scanned for n, text in enumerate(texts, 1))
    if scanned and written * SCANS_PER_TEXT_PAGE <= len(scanned):
        return "", "", True
    pages = f"{count(len(scanned), 'page')} with a picture and no text: {some_of(scanned, 8)}"
    # PDFium puts U+0002 where a word was hyphenated at the end of a line.
    text = "\n\n".join(filter(None, texts)).replace("\x02", "-")
    return text, when(scanned, f"Left out {pages}."), False


def pdf_pages(path: Path) -> tuple[Picture, ...]:
    with _opened_pdf(path) as pdf:
        require_at_most(f"The scan {path.name}", len(pdf), MAX_SCANNED_PAGES, "pages")
        return tuple(map(_as_picture, pdf))


def _page_texts(pdf: pdfium.PdfDocument) -> tuple[list[str], list[str]]:
    """Return each page's text, and the numbers of the pages that are pictures."""
    texts, scanned, size = [], [], 0
    for number in range(1, len(pdf) + 1):
        if pdf.formenv:  # What was typed into a form is text of the page only once it is flattened.
            with closing(pdf[number - 1]) as page:
                page.flatten()
        with closing(pdf[number - 1]) as page:
            texts.append(text := page.get_textpage().get_text_bounded().strip())
            if len(text) < FEW_CHARACTERS and _is_drawn(page, has_text=bool(text)):
                scanned.append(str(number))
        if (size := size + len(text)) > MAX_TEXT_CHARACTERS:
            break
    return texts, scanned


@contextmanager
def _opened_pdf(path: Path) -> Iterator[pdfium.PdfDocument]:
    with _ONE_AT_A_TIME, refusing_damage(path, "a PDF"), closing(_document(path)) as pdf:
        pdf.init_forms()
        yield pdf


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
