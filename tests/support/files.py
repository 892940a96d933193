"""Small pictures and documents to attach."""

import docx
import pillow_heif
from PIL import Image
from pypdf import PdfWriter
from pypdf.generic import DecodedStreamObject, DictionaryObject, NameObject

pillow_heif.register_heif_opener()


def picture(path, colour="red", size=(40, 30), **options):
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.new("RGB", size, colour).save(path, **options)
    return path


def scan(path, *colours):
    first, *others = (Image.new("RGB", (60, 80), colour) for colour in colours)
    first.save(path, save_all=True, append_images=others)
    return path


def text_pdf(path, *pages, password=None):
    def names(**entries):
        return DictionaryObject({NameObject(f"/{key}"): value for key, value in entries.items()})

    font = names(
        Type=NameObject("/Font"), Subtype=NameObject("/Type1"), BaseFont=NameObject("/Helvetica")
    )
    writer = PdfWriter()
    for text in pages:
        page, content = writer.add_blank_page(600, 800), DecodedStreamObject()
        content.set_data(f"BT /F 10 Tf 20 700 Td ({text}) Tj ET".encode())
        page.replace_contents(content)
        page[NameObject("/Resources")] = names(Font=names(F=font))
    if password:
        writer.encrypt(password, algorithm="RC4-128")
    writer.write(path)
    return path


def word(path, *paragraphs):
    document = docx.Document()
    for text in paragraphs:
        document.add_paragraph(text)
    document.save(path)
    return path
