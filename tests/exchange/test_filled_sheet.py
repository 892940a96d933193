import csv
import errno
import io
import random
import re
from datetime import date, datetime
from pathlib import Path
from zipfile import ZipFile

import pytest
from openpyxl import Workbook, load_workbook
from openpyxl.styles import PatternFill
from openpyxl.utils.datetime import MAC_EPOCH
from openpyxl.worksheet.table import Table

from studio.core.errors import InputError
from studio.exchange.filled_sheet.new_columns import CellInUse, NewColumns
from studio.exchange.filled_sheet.source import read_source, write_filled
from tests.support.filling import messy_workbook, new_texts
from tests.support.projects import AWKWARD_TEXTS


def echoed(path, out, value=lambda text: text, decimal="."):
    """Fill the sheet with something made from each row's own text."""
    source = read_source(path, ["text"])
    at = [heading.lower() for heading in source.table.headers].index("text")
    write_filled(
        source, NewColumns(["Echo"], [[value(r[at])] for r in source.table.rows], decimal), out
    )
    return out


def test_a_workbook_comes_back_as_it_was_with_answers_beside_their_rows(tmp_path):
    path = messy_workbook(tmp_path / "in.xlsx", new_texts(6))
    before = path.read_bytes()
    out = echoed(path, tmp_path / "out.xlsx")
    with ZipFile(path) as old, ZipFile(out) as new:
        assert old.namelist() == new.namelist()
        assert [n for n in old.namelist() if old.read(n) != new.read(n)] == [
            "xl/worksheets/sheet1.xml"
        ]
    old, new = (load_workbook(each)["Inbox"] for each in (path, out))
    assert [row[:4] for row in new.values] == list(old.values)
    assert [row[4] for row in new.values] == [
        None,
        None,
        "Echo",
        *(row[1] for row in list(old.values)[3:]),
    ]
    assert (new["E3"].font.b, new["E3"].fill.start_color.rgb) == (True, "00FFEE99")
    assert (new.column_dimensions["B"].width, str(new.merged_cells)) == (55, "A1:D1")
    assert path.read_bytes() == before


@pytest.mark.parametrize("from_1904", [False, True])
def test_cells_are_typed_and_text_stays_text(tmp_path, from_1904):
    values = [date(2026, 3, 1), 12.5, -3, *AWKWARD_TEXTS, " spaced ", "bell\x07"]
    book = Workbook()
    book.epoch = MAC_EPOCH if from_1904 else book.epoch
    for row in ["text", *range(len(values))]:
        book.active.append([row, "x"])
    book.save(tmp_path / "in.xlsx")
    out = echoed(tmp_path / "in.xlsx", tmp_path / "out.xlsx", lambda text: values[int(text)])
    cells = load_workbook(out).active["C"][1:]
    assert [cell.value for cell in cells[:-1]] == [datetime(2026, 3, 1), *values[1:-1]]
    assert {cell.data_type for cell in cells[3:]} == {"s"}
    assert read_source(out, ["text"]).table.rows[-1][2] == "bell\x07"


def test_side_notes_styled_cells_and_hidden_columns_do_not_get_in_the_way(tmp_path):
    book = Workbook()
    sheet = book.active
    for row in (["text", "team"], ["one", "a"], ["two", "b"], ["three", "a", None, "a side note"]):
        sheet.append(row)
    for place in ("E2", "H2"):
        sheet[place].fill = PatternFill("solid", start_color="FF0000")
    sheet.column_dimensions.group("E", "XFD", hidden=True)
    book.save(tmp_path / "in.xlsx")
    out = echoed(tmp_path / "in.xlsx", tmp_path / "out.xlsx")
    new = load_workbook(out).active
    assert [cell.value for cell in new["E"]] == ["Echo", "one", "two", "three"]
    assert (new["D4"].value, new["H2"].fill.start_color.rgb) == ("a side note", "00FF0000")
    assert (new.column_dimensions["E"].hidden, new.column_dimensions["F"].hidden) == (False, True)
    with ZipFile(out) as archive:
        xml = archive.read("xl/worksheets/sheet1.xml").decode()
    assert re.findall(r'r="([A-Z])2"', xml) == ["A", "B", "E", "H"]


@pytest.mark.parametrize("seed", range(40))
def test_any_delimited_text_keeps_its_letters_and_gets_each_answer_on_its_row(tmp_path, seed):
    rng = random.Random(seed)
    separator, ending = rng.choice(",;\t|"), rng.choice(["\n", "\r\n", "\r"])
    texts = [f"{n} {rng.choice([*AWKWARD_TEXTS, 'a' + ending + 'b'])}" for n in range(12)]
    rows = [*[["Report"], []][: rng.randint(0, 2)], ["id", "text", "team"]]
    for number, text in enumerate(texts):
        rows += [[str(number), text, "a"], *rng.choice([[], [], [[]], [["", "", ""]]])]
    written = io.StringIO(newline="")
    csv.writer(
        written, delimiter=separator, quoting=csv.QUOTE_ALL, lineterminator=ending
    ).writerows(rows)
    text = written.getvalue().removesuffix(rng.choice(["", ending]))
    (tmp_path / "in.csv").write_bytes(text.encode(rng.choice(["utf-8", "utf-8-sig", "utf-16"])))
    out = echoed(tmp_path / "in.csv", tmp_path / "out.csv").read_bytes()
    assert out.startswith(b"\xef\xbb\xbf")
    back = list(csv.reader(io.StringIO(out.decode("utf-8-sig"), newline=""), delimiter=separator))
    assert [row[:3] for row in back] == rows[: len(back)]
    assert [row[3] for row in back if row[3:]] == ["Echo", *texts]
    assert all(row[1] == row[3] for row in back if row[3:] and row[3] != "Echo")


def test_csv_has_the_users_decimal_mark_and_no_formula_from_a_model(tmp_path):
    (tmp_path / "in.csv").write_bytes("text;more\ncafé;=1+1\nthé\nau lait;\n".encode("cp1252"))
    values = {"café": -1.5, "thé": "=cmd()", "au lait": date(2026, 3, 1)}
    out = echoed(tmp_path / "in.csv", tmp_path / "out.csv", values.get, ",")
    assert (
        out.read_text("utf-8-sig")
        == 'text;more;Echo\ncafé;=1+1;"-1,5"\nthé;;\'=cmd()\nau lait;;2026-03-01\n'
    )


def test_tabs_with_stray_quotes_and_a_cell_of_two_lines_stay_in_step(tmp_path):
    (tmp_path / "in.tsv").write_text('text\tteam\n"one\ntwo"\ta\n"big" deal\tb\nlast\tc\n')
    out = echoed(tmp_path / "in.tsv", tmp_path / "out.tsv", lambda text: text[-3:])
    assert (
        out.read_text("utf-8-sig")
        == 'text\tteam\tEcho\n"one\ntwo"\ta\ttwo\n"big" deal\tb\teal\nlast\tc\tast\n'
    )


def test_rows_are_numbered_as_in_a_spreadsheet_whatever_lines_they_take(tmp_path):
    (path := tmp_path / "a.csv").write_text('text,topic\n"one\ntwo\nthree",a\n\nfour,b\nfive,c\n')
    assert read_source(path, ["text"]).row_numbers == [2, 4, 5]


def test_other_formats_come_back_as_a_workbook(tmp_path):
    (tmp_path / "in.jsonl").write_text('{"text": "one"}\n{"text": "=2", "n": 4}\n')
    rows = list(load_workbook(echoed(tmp_path / "in.jsonl", tmp_path / "out.xlsx")).active.values)
    assert [(row[0], row[2]) for row in rows] == [("text", "Echo"), ("one", "one"), ("=2", "=2")]
    workbook = read_source(messy_workbook(tmp_path / "in.xlsx", new_texts(5)), ["text"])
    assert (workbook.losses(".xlsx"), "without other sheets" in workbook.losses(".csv")) == (
        "",
        True,
    )


def test_an_edit_of_the_original_meanwhile_moves_no_answer(tmp_path):
    source = read_source(messy_workbook(tmp_path / "in.xlsx", new_texts(5)), ["text"])
    messy_workbook(tmp_path / "in.xlsx", new_texts(5)[::-1])
    write_filled(
        source, NewColumns(["Echo"], [[row[1]] for row in source.table.rows]), tmp_path / "out.xlsx"
    )
    rows = list(load_workbook(tmp_path / "out.xlsx")["Inbox"].values)[3:]
    assert [row[4] for row in rows] == [row[1] for row in rows]


def test_the_original_an_open_file_and_a_full_disk_are_refused_and_nothing_is_lost(
    tmp_path, monkeypatch
):
    path, out = tmp_path / "in.csv", tmp_path / "out.csv"
    path.write_text("text,team\none,a\n")
    out.write_text("earlier")
    (tmp_path / "link.csv").hardlink_to(path)
    with pytest.raises(InputError, match="never overwritten"):
        echoed(path, tmp_path / "link.csv")
    (tmp_path / "~$out.csv").touch()
    with pytest.raises(InputError, match="is open in Excel"):
        echoed(path, out)
    (tmp_path / "~$out.csv").unlink()

    def fill_up(draft, data):
        draft.write_text("half")
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(Path, "write_bytes", fill_up)
    with pytest.raises(InputError, match="cannot be written: No space left"):
        echoed(path, out)
    assert (out.read_text(), len(list(tmp_path.iterdir()))) == ("earlier", 3)


def sortable_workbook(path, *, as_table, side_note=None):
    book = Workbook()
    sheet = book.create_sheet("Inbox")
    for row in (["text", "team"], ["one", "a"], ["two", "b", None, side_note]):
        sheet.append(row)
    if as_table:
        sheet.add_table(Table(displayName="Messages", ref="A1:B3"))
    else:
        sheet.auto_filter.ref = "A1:B3"
    book.save(path)
    return path


def test_a_filter_takes_in_the_new_columns_so_that_sorting_keeps_rows_whole(tmp_path):
    out = echoed(sortable_workbook(tmp_path / "in.xlsx", as_table=False), tmp_path / "out.xlsx")
    assert load_workbook(out)["Inbox"].auto_filter.ref == "A1:C3"
    with ZipFile(out) as archive:
        assert b"!$A$1:$C$3<" in archive.read("xl/workbook.xml")


def test_an_excel_table_takes_in_the_new_columns_or_the_user_is_told(tmp_path):
    path = sortable_workbook(tmp_path / "in.xlsx", as_table=True)
    table = load_workbook(echoed(path, tmp_path / "out.xlsx"))["Inbox"].tables["Messages"]
    assert (table.ref, table.autoFilter.ref) == ("A1:C3", "A1:C3")
    assert [(c.id, c.name) for c in table.tableColumns] == [(1, "text"), (2, "team"), (3, "Echo")]
    assert read_source(path, ["text"]).losses(".xlsx") == ""

    sortable_workbook(path, as_table=True, side_note="Ask Dana")
    assert "beside other rows" in read_source(path, ["text"]).losses(".xlsx")
    assert (
        load_workbook(echoed(path, tmp_path / "out.xlsx"))["Inbox"].tables["Messages"].ref
        == "A1:B3"
    )


def test_tabs_saved_as_csv_get_commas(tmp_path):
    (tmp_path / "in.tsv").write_text("text\tteam\none\ta\n")
    out = echoed(tmp_path / "in.tsv", tmp_path / "out.csv")
    assert out.read_text("utf-8-sig") == "text,team,Echo\none,a,one\n"


def test_a_long_sheet_is_read_and_written_in_pieces_and_loses_no_row(tmp_path):
    texts = new_texts(1500)
    path = messy_workbook(tmp_path / "in.xlsx", texts)
    assert "no result for 1,500 formulas" in " ".join(read_source(path, ["text"]).sheet.notes)
    out = echoed(path, tmp_path / "out.xlsx")
    rows = [row for row in load_workbook(out)["Inbox"].values if row[1]][1:]
    assert [(row[1], row[4]) for row in rows] == [(text, text) for text in texts]
    with ZipFile(out) as archive:
        assert archive.read("xl/worksheets/sheet1.xml").count(b"xmlns") <= 2


def with_own_cells(path, out, own_cells):
    source = read_source(path, ["text"])
    by = [["x"]] * len(source.table.rows)
    write_filled(source, NewColumns(["By"], by, ",", own_cells), out)
    return out


def test_own_cells_get_their_columns_formats_and_keep_their_colour(tmp_path):
    book = Workbook()
    sheet = book.active
    for row in (
        [None, "text", "share", "stars", "due", "note"],
        [None, "one", 0.2, 4, "1 May", "a"],
        [None, "two", None, None, None, "b"],
    ):
        sheet.append(row)
    sheet["C2"].number_format = "0%"
    sheet["C3"].fill = sheet["E3"].fill = PatternFill("solid", start_color="FF0000")
    book.save(tmp_path / "in.xlsx")
    cells = {1: {1: 7.0, 2: "5", 3: date(2026, 5, 2)}}
    out = with_own_cells(tmp_path / "in.xlsx", tmp_path / "out.xlsx", cells)
    new = load_workbook(out).active
    assert list(new.values)[2] == (None, "two", 0.07, 5, datetime(2026, 5, 2), "b", "x")
    assert new["C3"].number_format == "0%"
    assert {new[at].fill.start_color.rgb for at in ("C3", "E3")} == {"00FF0000"}
    with ZipFile(out) as archive:
        xml = archive.read("xl/worksheets/sheet1.xml").decode()
    assert re.findall(r'r="([A-Z])3"', xml) == list("BCDEFG")


def test_no_saved_result_of_a_formula_outlives_the_filling_of_own_cells(tmp_path):
    plain, path = messy_workbook(tmp_path / "plain.xlsx", new_texts(3)), tmp_path / "in.xlsx"
    with ZipFile(plain) as old, ZipFile(path, "w") as new:
        for name in old.namelist():
            xml = re.sub(rb"<v ?/>|<v></v>", b"<v>77</v>", old.read(name))
            new.writestr(name, re.sub(rb"<calcPr[^>]*>", b"", xml))

    def results(path):
        book = load_workbook(path, data_only=True)
        return book["Inbox"]["D4"].value, book["Notes"]["A1"].value

    assert results(echoed(path, tmp_path / "beside.xlsx")) == (77, 77)
    out = with_own_cells(path, tmp_path / "out.xlsx", {2: {2: "billing"}})
    assert results(out) == (None, None)
    assert load_workbook(out)["Notes"]["A1"].value == "=Inbox!A4"
    with ZipFile(out) as archive:
        assert b'<calcPr fullCalcOnLoad="1"/>' in archive.read("xl/workbook.xml")


def test_a_merged_cell_is_not_filled_and_no_file_is_left(tmp_path):
    book = load_workbook(path := messy_workbook(tmp_path / "in.xlsx", new_texts(3)))
    book["Inbox"].merge_cells("B6:C6")
    book.save(path)
    with pytest.raises(CellInUse):
        with_own_cells(path, tmp_path / "out.xlsx", {2: {2: "billing"}})
    assert list(tmp_path.iterdir()) == [path]


def test_own_cells_of_delimited_text_are_filled_and_the_rest_stays_to_the_letter(tmp_path):
    (path := tmp_path / "in.csv").write_bytes(
        b'text;sum;note\r\n"a;\r\n""b""";"";"c"\r\nd\r\ne;1;\r\n'
    )
    cells = {0: {1: 2.5}, 1: {2: "=1;2"}}
    assert with_own_cells(path, tmp_path / "out.csv", cells).read_bytes()[3:] == (
        b'text;sum;note;By\r\n"a;\r\n""b""";"2,5";"c";x\r\nd;;"\'=1;2";x\r\ne;1;;x\r\n'
    )
    rows = list(load_workbook(with_own_cells(path, tmp_path / "out.xlsx", cells)).active.values)
    assert (rows[1][1], rows[2][2], rows[3][1]) == (2.5, "=1;2", "1")
