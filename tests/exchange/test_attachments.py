"""Reading pictures and documents, and finding them from a table."""

import random
import struct
import zlib
from dataclasses import replace
from io import BytesIO

import docx
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from PIL import ExifTags, Image
from pypdf import PdfWriter

from studio.core.errors import InputError
from studio.exchange.attachments import read_attachment
from studio.exchange.attachments.finder import FileFinder
from studio.exchange.cases.named_files import with_named_files
from studio.exchange.cases.reader import cases_of, read_cases, read_table
from studio.exchange.cases.role_guess import guessed_roles
from studio.exchange.cases.task_columns import TaskColumns, guessed_task_columns
from studio.exchange.cases.writer import export_cases
from tests.support.files import picture, scan, text_pdf, word


def shown(file, page=0):
    return Image.open(BytesIO(file.pictures[page].content.read()))


def is_red(pixel):
    return pixel[0] > 200 and pixel[2] < 60


@pytest.mark.parametrize("suffix", [".jpg", ".png", ".webp", ".heic", ".tif"])
def test_a_phones_picture_is_turned_upright_and_loses_its_place(tmp_path, suffix):
    lying = Image.new("RGB", (128, 64), "blue")
    lying.paste("red", (0, 0, 64, 64))
    tags = Image.Exif()
    tags[ExifTags.Base.Orientation] = 6  # its left side is the top
    if suffix != ".tif":
        tags.get_ifd(ExifTags.IFD.GPSInfo)[ExifTags.GPS.GPSLatitudeRef] = "N"
    lying.save(path := tmp_path / f"a{suffix.upper()}", exif=tags.tobytes())
    text, file = read_attachment(path)
    image = shown(file)
    assert (text, image.size, file.pictures[0].height) == (path.name, (64, 128), 128)
    assert image.format in ("JPEG", "PNG")
    assert is_red(image.getpixel((32, 20)))
    assert not is_red(image.getpixel((32, 100)))
    assert not image.getexif()


def test_a_plain_picture_is_kept_as_it_is_and_a_large_one_is_scaled(tmp_path):
    small = picture(tmp_path / "small.jpg")
    assert read_attachment(small).file.content.read() == small.read_bytes()
    large = read_attachment(picture(tmp_path / "large.jpg", size=(4000, 1000))).file
    assert shown(large).size == (2560, 640)


@pytest.mark.parametrize(
    ("mode", "colour", "seen"),
    [("RGBA", (0, 0, 0, 0), 255), ("I;16", 32768, 128), ("1", 1, 255), ("LA", (0, 255), 0)],
)
def test_other_colour_modes_look_as_they_did(tmp_path, mode, colour, seen):
    Image.new(mode, (8, 8), colour).save(tmp_path / "a.png")
    assert shown(read_attachment(tmp_path / "a.png").file).convert("L").getpixel((0, 0)) == seen


def test_documents_give_their_text_and_scans_their_pages(tmp_path):
    assert read_attachment(text_pdf(tmp_path / "a.pdf", "One", "Two")).text == "One\n\nTwo"
    assert read_attachment(word(tmp_path / "a.docx", "Größe", "{{x}}")).text == "Größe\n{{x}}"
    for name in ("scan.pdf", "scan.tif"):
        text, file = read_attachment(scan(tmp_path / name, "red", "blue"))
        assert [is_red(shown(file, n).getpixel((20, 20))) for n in (0, 1)] == [True, False]
        assert (text, file.content.read()) == (name, (tmp_path / name).read_bytes())


def test_a_scanned_page_among_text_is_named_as_left_out(tmp_path):
    writer = PdfWriter(clone_from=text_pdf(tmp_path / "text.pdf", "One", "Two"))
    writer.append(scan(tmp_path / "scan.pdf", "red"))
    writer.write(tmp_path / "mixed.pdf")
    text, file = read_attachment(tmp_path / "mixed.pdf")
    assert (text, file.pictures) == ("One\n\nTwo", ())
    assert file.note == "Left out 1 page with a picture and no text: 3."


def test_a_cover_picture_does_not_make_a_scan_and_a_folder_names_it_too(tmp_path):
    writer = PdfWriter(clone_from=scan(tmp_path / "cover.pdf", "red"))
    writer.append(text_pdf(tmp_path / "text.pdf", "One"))
    (folder := tmp_path / "in").mkdir()
    writer.write(folder / "a.pdf")
    picture(folder / "logo.png")
    table = read_table(folder)
    assert table.rows == [["a", "One"]]
    assert table.notes[1] == "a.pdf: Left out 1 page with a picture and no text: 1."


def test_what_was_typed_into_a_pdf_form_is_part_of_its_text(tmp_path):
    (tmp_path / "a.pdf").write_text(
        "%PDF-1.4\n1 0 obj<</Type/Catalog/Pages 2 0 R/AcroForm<</Fields[4 0 R]>>>>endobj\n"
        "2 0 obj<</Type/Pages/Kids[3 0 R]/Count 1>>endobj\n"
        "3 0 obj<</Type/Page/Parent 2 0 R/MediaBox[0 0 600 800]/Annots[4 0 R]>>endobj\n"
        "4 0 obj<</Type/Annot/Subtype/Widget/FT/Tx/T(total)/V(123.45)/F 4/Rect[20 650 200 670]"
        "/DA(/Helv 10 Tf 0 g)>>endobj\ntrailer<</Root 1 0 R>>"
    )
    assert read_attachment(tmp_path / "a.pdf").text == "123.45"


def test_a_word_file_is_read_as_it_is_shown(tmp_path):
    document = docx.Document()
    document.sections[0].header.paragraphs[0].text = "Draft"
    paragraph = document.add_paragraph("Within ")
    for tag, inner in {
        "del": "<w:r><w:delText>14</w:delText><w:tab/></w:r>",
        "ins": "<w:r><w:t>30</w:t><w:tab/></w:r>",
        "sdt": "<w:sdtContent><w:r><w:t>days</w:t></w:r></w:sdtContent>",
    }.items():
        paragraph._p.append(parse_xml(f"<w:{tag} {nsdecls('w')}>{inner}</w:{tag}>"))
    table = document.add_table(2, 2)
    table.cell(0, 0).merge(table.cell(0, 1)).text = "Merged"
    table.cell(1, 0).add_table(1, 1).cell(0, 0).text = "Nested"
    document.save(tmp_path / "a.docx")
    text, file = read_attachment(tmp_path / "a.docx")
    assert text == "Within 30\tdays\nMerged\n\nNested"
    assert file.note == "Left out the headers and footers."


def test_a_place_in_xmp_is_not_kept(tmp_path):
    path = picture(tmp_path / "a.jpg", xmp=b'<rdf:Description exif:GPSLatitude="59,54.8N"/>')
    assert b"GPSLatitude" in path.read_bytes()
    assert b"GPSLatitude" not in read_attachment(path).file.content.read()


def claiming_size(path, side):
    """A tiny PNG whose header says that it is huge."""
    data = bytearray(picture(path).read_bytes())
    data[16:24] = struct.pack(">II", side, side)
    data[29:33] = struct.pack(">I", zlib.crc32(data[12:29]))
    path.write_bytes(data)


def cut_short(path):
    Image.frombytes("L", (200, 200), random.Random(0).randbytes(40_000)).save(path)
    path.write_bytes(path.read_bytes()[:5000])


def oversized(path):
    with path.open("wb") as file:
        file.truncate(50_000_001)


@pytest.mark.parametrize(
    ("name", "make", "says"),
    [
        ("huge.png", lambda path: claiming_size(path, 50_000), "has 2,500,000,000 pixels"),
        ("heavy.jpg", oversized, "has 50,000,001 bytes"),
        ("cut.jpg", cut_short, "is damaged"),
        ("cut.png", cut_short, "is damaged"),
        ("cut.heic", cut_short, "is damaged"),
        ("empty.webp", lambda path: path.touch(), "is damaged"),
        ("gone.jpg", lambda path: None, "is missing"),
        ("locked.pdf", lambda path: text_pdf(path, "a", password="x"), "is locked with a password"),
        ("broken.pdf", lambda path: path.write_text("%PDF-1.4"), "is damaged"),
        ("blank.pdf", lambda path: text_pdf(path, ""), "has no text"),
        ("long.pdf", lambda path: scan(path, *["red"] * 51), "has 51 pages"),
        ("old.doc", lambda path: path.touch(), "cannot be attached"),
    ],
)
def test_a_file_that_cannot_be_attached_is_named(tmp_path, name, make, says):
    make(tmp_path / name)
    with pytest.raises(InputError, match=f"{name} {says}"):
        read_attachment(tmp_path / name)


def cases_from(tmp_path, *cells, header="file:photo"):
    rows = "".join(f"{cell}\tyes\n" for cell in cells)
    (tmp_path / "t.tsv").write_text(f"{header}\texpected\n{rows}", encoding="utf-8")
    return read_cases(tmp_path / "t.tsv", ["photo"])


def test_a_file_is_found_however_its_path_is_spelt(tmp_path):
    path = picture(tmp_path / "Scans" / "cafe\u0301 1.JPG")
    spellings = ["Scans/café 1.JPG", "scans\\CAFÉ 1.jpg", " café 1.jpg ", path, path.as_uri()]
    cases, notes = cases_from(tmp_path, *spellings, "C:\\Users\\Ada\\Scans\\café 1.jpg")
    assert {case.files["photo"].content.read() for case in cases} == {path.read_bytes()}
    assert notes == ["Attached 6 files from “photo”."]


def test_a_file_of_the_same_name_in_another_folder_is_never_taken(tmp_path):
    for name in ("cats/1.jpg", "dogs/1.jpg", "dogs/2.jpg"):
        picture(tmp_path / name)
    (tmp_path / "bad.png").write_text("no")
    cases, notes = cases_from(tmp_path, "cats/1.jpg", "1.jpg", "cats/2.jpg", "bad.png")
    assert [(case.enabled, case.values) for case in cases] == [
        (True, {"photo": "1.jpg"}),
        *[(False, {"photo": name}) for name in ("1.jpg", "cats/2.jpg", "bad.png")],
    ]
    for words in ("1.jpg is missing", "cats/2.jpg is missing", "bad.png is damaged"):
        assert words in notes[1]


def test_names_of_files_under_a_plain_header_stay_text_and_are_remarked_on(tmp_path):
    cases, [note] = cases_from(tmp_path, "a.jpg", "b.jpg", header="photo")
    assert (cases[0].values, cases[0].files) == ({"photo": "a.jpg"}, {})
    assert "a.jpg and the like are missing" in note
    picture(tmp_path / "a.jpg")
    cases, [note] = cases_from(tmp_path, "a.jpg", "b.jpg", header="photo")
    assert [(case.values["photo"], case.files) for case in cases] == [("a.jpg", {}), ("b.jpg", {})]
    assert "head the column “file:photo”" in note


@pytest.mark.parametrize(
    ("cells", "kind"),
    [
        (["a.jpg", "gone.jpg", "none"], "file"),
        (["a.jpg", "I cannot open my files/a.jpg", "Hello", "Hi", "Where is it?"], "value"),
    ],
)
def test_the_window_takes_a_column_for_files_only_if_most_cells_name_one(tmp_path, cells, kind):
    picture(tmp_path / "a.jpg")
    cases_from(tmp_path, *cells, header="photo")
    assert guessed_roles(read_table(tmp_path / "t.tsv"), ["photo"])[0] == (kind, "photo")


def test_a_file_of_another_kind_or_on_the_web_switches_its_case_off(tmp_path):
    picture(tmp_path / "a.jpg")
    (sheets := tmp_path / "sheets").mkdir()
    cases, notes = cases_from(sheets, "../a.jpg", "cat.avif", "https://example.invalid/dog")
    assert [(c.enabled, c.files, c.values["photo"]) for c in cases[1:]] == [
        (False, {}, "cat.avif"),
        (False, {}, "https://example.invalid/dog"),
    ]
    assert notes[1] == f"Read files from outside sheets: {tmp_path.resolve()}."
    assert "cat.avif cannot be attached" in notes[2]
    assert "dog is on the web" in notes[2]


def test_a_folder_gives_a_case_for_each_picture_scan_and_document(tmp_path):
    picture(tmp_path / "cats" / "a.heic")
    assert read_table(tmp_path).headers == ["name", "picture", "tag:folder"]
    scan(tmp_path / "b.pdf", "red", "blue")
    word(tmp_path / "c.docx", "Dear Ada")
    assert [case.name for case in read_cases(tmp_path)[0]] == ["c"]  # as it was released
    table = read_table(tmp_path)  # as the window reads it
    cases, _ = with_named_files(
        cases_of(table, guessed_roles(table, ["receipt"])), FileFinder(tmp_path)
    )
    pages = {c.name: len(c.files["receipt"].pictures) for c in cases if c.files}
    assert (pages, cases[0].values) == ({"a": 1, "b": 2}, {"receipt": "Dear Ada"})


@pytest.mark.parametrize("suffix", [".csv", ".xlsx"])
def test_exported_cases_come_back_with_their_files(tmp_path, suffix):
    picture(tmp_path / "cats" / "1.png")
    picture(tmp_path / "dogs" / "1.png", "blue")
    word(tmp_path / "a.docx", "Dear Ada")
    cases, _ = cases_from(tmp_path, "cats/1.png", "dogs/1.png", "a.docx")
    others = {
        "w": {"photo": "none"},
        "x": {"photo": "cases files/1.png"},
        "y": {"photo": ""},
        "z": {},
    }
    cases += tuple(replace(cases[0], id=n, values=v, files={}) for n, v in others.items())
    (tmp_path / "out").mkdir()
    export_cases(cases, tmp_path / "out" / f"cases{suffix}")
    assert read_cases(tmp_path / "out" / f"cases{suffix}")[0] == cases


@pytest.mark.parametrize(
    ("header", "row", "ask", "expect"),
    [
        ("name,photo,company,total", "{n},images/{n}.jpg,Shop {n},{n}.50", (1,), (2, 3)),
        ("file,label", "{n}.png,cat", (0,), (1,)),
        ("image,question,answer", "{n}.png,Is it {n}?,yes", (0, 1), (2,)),
        ("file,text,label", "{n}.pdf," + "A long letter. " * 20 + ",bill", (1,), (2,)),
    ],
)
def test_a_column_of_files_is_guessed_to_go_in(tmp_path, header, row, ask, expect):
    (tmp_path / "t.csv").write_text("\n".join([header, *(row.format(n=n) for n in range(6))]))
    assert guessed_task_columns(read_table(tmp_path / "t.csv")) == TaskColumns(ask, expect)
