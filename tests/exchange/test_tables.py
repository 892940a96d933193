import datetime
import json
import random
import zipfile
from dataclasses import replace

import docx
import openpyxl
import pyarrow
import pytest
from pyarrow import parquet
from PySide6.QtGui import QPdfWriter, QTextDocument

from studio.core.errors import InputError
from studio.core.setup.project import Case
from studio.exchange.cases.column_roles import ColumnRole
from studio.exchange.cases.reader import read_cases, read_table
from studio.exchange.cases.role_guess import guessed_roles
from studio.exchange.cases.writer import export_cases
from studio.exchange.tables import clipboard
from studio.exchange.tables.encodings import guess_note
from studio.exchange.tables.number_formats import displayed
from tests.support.projects import AWKWARD_TEXTS, json_lines

CLEAN = [
    ["name", "text", "expected"],
    ["Café", "Wo ist mein Päckchen, bitte? Es kostet 5 €", "007"],
    ["Two", "first\nsecond", "None"],
    ["Json", '{"answer":""}', "NA"],
]
CSV = (
    'name,text,expected\nCafé,"Wo ist mein Päckchen, bitte? Es kostet 5 €",007\n'
    'Two,"first\nsecond",None\nJson,{"answer":""},NA\n'
)
SEMICOLONS = CSV.replace(",", ";").replace("; bitte", ", bitte")


def as_rows(cases):
    return [CLEAN[0], *([case.name, case.values["text"], *case.expected] for case in cases)]


@pytest.fixture
def read(tmp_path):
    def cases(content, name="cases.csv", variables=("text",)):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return read_cases(tmp_path / name, variables)

    return cases


SAVED_AS = {
    "clean": (CSV, ""),
    "byte-order mark": (CSV.encode("utf-8-sig"), ""),
    "UTF-16 and tabs": (SEMICOLONS.replace(";", "\t").encode("utf-16"), ""),
    "Windows": (SEMICOLONS.replace("\n", "\r\n").encode("cp1252"), *guess_note("cp1252")),
    "code fence": (f"```csv\n{CSV}```\n", ""),
    "sep line": ("sep=;\n" + SEMICOLONS, ""),
    "spaces": (CSV.replace(",", ", ").replace(",  ", ", "), ""),
    "odd headers": (CSV.replace("name,text,expected", " NAME ,Text,Expected_Answer"), ""),
    "title": (
        "Test cases, March,,\nBy,Anna\n\n" + CSV,
        "Skipped 1 empty row. Skipped 2 lines above the header.",
    ),
    "empty rows": (CSV.replace("Two", ",,\n\nTwo") + "\n,,\n", "Skipped 2 empty rows."),
    "empty column": (
        CSV.replace("name,", ",name,")
        .replace("\nCafé", "\n,Café")
        .replace("\nTwo", "\n,Two")
        .replace("\nJson", "\n,Json"),
        "Skipped 1 empty column without a name.",
    ),
    "joined files": (
        CSV.replace("Two", "name,text,expected\nTwo"),
        "Skipped 1 repeated header further down.",
    ),
}


@pytest.mark.parametrize("how", SAVED_AS)
def test_a_file_as_people_save_it_reads_like_a_clean_one(read, how):
    cases, notes = read(SAVED_AS[how][0])
    assert (as_rows(cases), " ".join(notes)) == (CLEAN, SAVED_AS[how][1])


def test_what_the_columns_mean(read):
    [case], _ = read("Q,expected 2,Reference,wrong,Category,tag: Size,model:GPT\na,c,b,d,e,f,g\n")
    assert replace(case, id="") == Case(
        "Case 1",
        {"Q": "a"},
        ("b", "c"),
        ("d",),
        {"category": "e", "Size": "f"},
        id="",
        answers={"GPT": "g"},
    )
    [case], _ = read("name,category\nAnna,friend\n", variables=["Name"])
    assert (case.values, case.expected, case.tags) == (
        {"Name": "Anna"},
        ("friend",),
        {"category": "friend"},
    )


def test_json_keeps_numbers_as_spelt_and_reads_what_cases_prints(read):
    [case], _ = read('{"rows": [{"text": {"a": 1.50}, "expected": [1.0, true]}]}', "a.json")
    assert (case.values, case.expected) == ({"text": '{"a": 1.50}'}, ("1.0", "true"))
    line = {"name": "N", "values": {"name": "v"}, "expected": ["e"], "tags": {"t": "g"}}
    [case], _ = read(json.dumps(line), "a.jsonl")
    assert (case.name, case.values, case.tags) == ("N", {"name": "v"}, {"t": "g"})


def test_parquet(tmp_path):
    columns = {name: [row[at] for row in CLEAN[1:]] for at, name in enumerate(CLEAN[0])}
    more = {"small": pyarrow.array([0.1, None, 2], "float32"), "picture": [b"\xff"] * 3}
    parquet.write_table(pyarrow.table(columns | more), tmp_path / "a.parquet")
    cases, notes = read_cases(tmp_path / "a.parquet")
    assert (as_rows(cases), [case.values["small"] for case in cases]) == (CLEAN, ["0.1", "", "2"])
    assert notes == ["Skipped the column “picture”, which is not text."]


def test_xlsx_finds_its_sheet_and_shows_cells_as_excel_did(tmp_path):
    book = openpyxl.Workbook()
    book.active.title = "Read me"
    book.active.append(["Notes", "on this file"])
    book.active.append(["Made", "in March"])
    sheet = book.create_sheet("Cases")
    for row in [["Title"], [], *CLEAN, ["Typed", datetime.date(2024, 1, 2), 7]]:
        sheet.append([None, *row])
    sheet["C7"].number_format, sheet["D7"].number_format = "dd/mm/yyyy", "000"
    book.save(tmp_path / "a.xlsx")
    cases, notes = read_cases(tmp_path / "a.xlsx")
    assert as_rows(cases) == [*CLEAN, ["Typed", "02/01/2024", "007"]]
    assert "Read the sheet “Cases”, and not “Read me”." in notes
    assert len(read_cases(tmp_path / "a.xlsx", sheet="Read me")[0]) == 1
    with pytest.raises(InputError, match="no sheet “Other”"):
        read_cases(tmp_path / "a.xlsx", sheet="Other")


MOMENT = datetime.datetime(2024, 3, 7, 14, 5, 9)


@pytest.mark.parametrize(
    ("value", "number_format", "shown"),
    [
        (0.1 + 0.2, "General", "0.3"),
        (-12.0, "General", "-12"),
        (100, "General", "100"),
        (1234567890123, "General", "1234567890123"),
        (1.5, "0.00", "1.50"),
        (2.675, "0.00", "2.68"),
        (1.5, "0.0#", "1.5"),
        (0.256, "0.0%", "25.6%"),
        (1234567.891, "#,##0.00\\ [$€-407]", "1,234,567.89 €"),
        (-1234, '"$"#,##0_);[Red]\\("$"#,##0\\)', "($1,234)"),
        (0, '_("$"* #,##0.00_);_("$"* \\(#,##0.00\\);_("$"* "-"??_);_(@_)', "$-"),
        (5551234, "000\\-0000", "555-1234"),
        (12345, "0.00E+00", "1.23E+04"),
        (0.75, "# ?/?", "0.75"),
        (True, "General", "TRUE"),
        (MOMENT, "mm-dd-yy", "2024-03-07"),
        (MOMENT, "d\\.m\\.yy", "7.3.24"),
        (MOMENT, "[$-409]dddd, mmmm d, yyyy", "Thursday, March 7, 2024"),
        (MOMENT, "m/d/yyyy h:mm AM/PM", "3/7/2024 2:05 PM"),
        (MOMENT.time(), "mm:ss", "05:09"),
        (datetime.timedelta(hours=30, minutes=2), "[h]:mm", "30:02"),
    ],
)
def test_number_formats(value, number_format, shown):
    assert displayed(value, number_format) == shown


def write_ods(path, rows):
    spaces = " ".join(
        f'xmlns:{n}="urn:oasis:names:tc:opendocument:xmlns:{n}:1.0"'
        for n in ("office", "table", "text")
    )
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr(
            "content.xml",
            f"<office:body {spaces}><table:table>{rows}</table:table></office:body>",
        )


def ods_row(cells, times=1):
    paragraphs = (
        "".join(f"<text:p>{line}</text:p>" for line in cell.split("\n")) for cell in cells
    )
    filled = "".join(
        f'<table:table-cell office:value="7">{each}</table:table-cell>' for each in paragraphs
    )
    padding = '<table:table-cell table:number-columns-repeated="16000"/>'
    return (
        f'<table:table-row table:number-rows-repeated="{times}">{filled}{padding}</table:table-row>'
    )


def test_ods(tmp_path):
    rows = "".join(map(ods_row, CLEAN)).replace(
        "ist mein", "ist<text:s/><text:span>mein</text:span>"
    )
    write_ods(tmp_path / "a.ods", rows + ods_row([], 1_000_000))
    assert as_rows(read_cases(tmp_path / "a.ods")[0]) == CLEAN
    write_ods(tmp_path / "a.ods", rows + ods_row(["x"], 10**9))
    with pytest.raises(InputError, match="limit of 200,000 rows"):
        read_cases(tmp_path / "a.ods")


def test_a_folder_of_documents(tmp_path, qapp):
    (tmp_path / "old").mkdir()
    (tmp_path / "old" / "note.MD").write_text("# Größe", encoding="utf-16")
    (tmp_path / "plain.txt").write_text("plain text")
    word = docx.Document()
    word.add_paragraph("Dear all")
    word.add_table(1, 2).rows[0].cells[1].text = "cell"
    word.save(tmp_path / "letter.docx")
    QTextDocument("Quarterly").print_(QPdfWriter(str(tmp_path / "report.pdf")))
    for name, content in {
        "broken.pdf": "x",
        "blank.txt": " ",
        "photo.png": "x",
        ".hidden.txt": "x",
    }.items():
        (tmp_path / name).write_text(content)
    cases, notes = read_cases(tmp_path, ["document"])
    texts = {case.name: case.values["document"] for case in cases}
    assert texts.pop("report").startswith("Quarterly")
    assert texts == {"letter": "Dear all\n\tcell", "plain": "plain text", "note": "# Größe"}
    assert cases[-1].tags == {"folder": "old"}
    assert [note.rpartition(": ")[2] for note in notes] == [
        "blank.txt.",
        "broken.pdf.",
        "photo.png.",
    ]


@pytest.mark.parametrize(
    ("content", "name", "cause"),
    [
        ("", "a.csv", "is empty"),
        ("text,expected\n", "a.csv", "no rows of data"),
        ("text,expected\na,b\nwell, then,c\n", "a.csv", "line 3, has more cells"),
        ('text,expected\n"open,b\nc,d\n', "a.csv", "line 2: a quotation mark is not closed"),
        ("a,b;c\n1,2;3\n", "a.csv", "commas or by semicolons"),
        ("text,Text,expected\na,b,c\n", "a.csv", "“text” and “Text” stand for the same"),
        ('{"text": "a"}\n{"text": \n', "a.jsonl", "line 2 is not valid JSON"),
        ("[1]", "a.json", "item 1 must be an object"),
        ("no zip", "a.xlsx", "damaged, or is not an Excel workbook"),
        ("no", "a.parquet", "Parquet"),
        ("x", "a.xls", "Save it as .xlsx"),
        pytest.param("[" * 100_000, "a.json", "nested", id="deep"),
        pytest.param("text,expected\n" + "x" * 1_000_001, "a.csv", "limit of 1,000,000", id="cell"),
        pytest.param("text,expected\n" + "a,b\n" * 200_001, "a.csv", "limit is 200,000", id="rows"),
        pytest.param("a," * 1001 + "\n1", "a.csv", "limit of 1,000 columns", id="columns"),
    ],
)
def test_bad_tables_name_their_cause(read, content, name, cause):
    with pytest.raises(InputError, match=cause):
        read(content, name)


def test_a_file_past_the_size_limit_is_not_read(tmp_path):
    with (tmp_path / "a.csv").open("wb") as file:
        file.truncate(200_000_001)
    with pytest.raises(InputError, match="the limit is 200,000,000"):
        read_cases(tmp_path / "a.csv")


def test_roles_are_guessed_from_the_cells_where_headers_do_not_say(tmp_path):
    lines = (
        f"T-{n},Customer number {n} writes about an order,{'AB'[n % 2]},{'xy'[n // 5]},"
        for n in range(10)
    )
    (tmp_path / "a.csv").write_text(
        "Ticket,What they wrote,Team,Channel,Notes\n" + "\n".join(lines)
    )
    assert guessed_roles(read_table(tmp_path / "a.csv"), ["text"]) == [
        ColumnRole("name"),
        ColumnRole("value", "text"),
        ColumnRole("expected"),
        ColumnRole("tag", "Channel"),
        ColumnRole("skip"),
    ]


def awkward_text(chance):
    pieces = [
        *AWKWARD_TEXTS,
        " ",
        "\n",
        "\r\n",
        "'",
        "-",
        "@",
        '"',
        "\x01",
        "_x000D_",
        "sep=;",
        "#N/A",
    ]
    return (
        "".join(chance.choices(pieces, k=chance.randint(0, 2)))
        + chance.choice(AWKWARD_TEXTS)
        + chance.choice(["", " "])
    )


@pytest.mark.parametrize("suffix", [".csv", ".xlsx"])
def test_exported_cases_come_back_unchanged(tmp_path, suffix):
    chance = random.Random(7)

    def texts(most):
        return tuple(awkward_text(chance) for _ in range(chance.randint(0, most)))

    for _ in range(40):
        names = chance.sample(
            ["text", "Text", "name", "answer", "label", "category", "=x", "__a", "tag:x", "é"], 3
        )
        cases = tuple(
            Case(
                awkward_text(chance),
                {name: "".join(texts(1)) for name in names if chance.random() < 0.9},
                *(
                    texts(3),
                    texts(2),
                    dict(zip(["size", "category"], texts(2), strict=False)),
                    texts(2),
                ),
                enabled=chance.random() < 0.7,
                answers=dict(zip(["GPT"], texts(1), strict=False)),
            )
            for _ in range(chance.randint(1, 6))
        )
        export_cases(cases, tmp_path / f"cases{suffix}")
        assert read_cases(tmp_path / f"cases{suffix}")[0] == cases


def test_an_export_keeps_its_ids_when_an_editor_pads_them(read):
    [case], _ = read("name,text,case:id\nA,one, 351b36184207 \n")
    assert case.id == "351b36184207"


def test_an_export_keeps_its_unfilled_values_when_saved_with_windows_line_ends(read):
    [case], _ = read('name,text,tone,case:unfilled,case:id\r\nA,,,"text\r\ntone",1\r\n')
    assert case.values == {}


def test_checks_retyped_with_curly_quotes_are_refused_by_case_and_column(read):
    with pytest.raises(InputError, match="The “case:checks” cell of “A” is not valid JSON"):
        read("name,text,case:checks\nA,one,[{“metric”: “valid-json”}]\n")


def test_a_formula_stays_text_in_exports(tmp_path):
    cases = [Case("a", {"text": "=1+1"})]
    export_cases(cases, tmp_path / "a.csv")
    export_cases(cases, tmp_path / "a.xlsx")
    assert ",'=1+1," in (tmp_path / "a.csv").read_text(encoding="utf-8")
    assert openpyxl.load_workbook(tmp_path / "a.xlsx").active["B2"].data_type == "s"
    with pytest.raises(InputError, match="Export to CSV"):
        export_cases([Case("a", {"text": "x" * 40_000})], tmp_path / "a.xlsx")


def test_the_clipboard_as_spreadsheets_fill_it():
    text = 'a\t"two\r\nlines, ""q"""\t\r\n"Hi" she said\t"quoted"\t5" disk\r\n'
    assert clipboard.parse_block(text) == [
        ["a", 'two\nlines, "q"', ""],
        ['"Hi" she said', '"quoted"', '5" disk'],
    ]
    chance = random.Random(8)
    for _ in range(200):
        block = [
            [chance.choice(["", awkward_text(chance).replace("\r", "")]) for _ in range(3)]
            for _ in range(2)
        ]
        assert clipboard.parse_block(clipboard.block_text(block)) == block
    assert "&lt;b&gt;" in clipboard.block_html([["<b>"]])


@pytest.mark.parametrize(
    ("text", "headers", "rows"),
    [
        (",line,mood\n0,good,pos\n1,bad,neg\n", ["Column 1", "line", "mood"], 2),
        ("Name,Dana\nDate,2024\n\nQ,Answer\na,b\nc,d\n", ["Q", "Answer"], 2),
        ("Q,Intent\nhi,greet\nreference,answer\nbye,bye\n", ["Q", "Intent"], 3),
        ("Q,expected,n\na,b,1\nc,d,2\nTotal,,3\n", ["Q", "expected", "n"], 2),
        ("__index_level_0__,expected\n0,a\n", ["__index_level_0__", "expected"], 1),
        ('Q\texpected\n"Great" he said\tpos\n"a, b"\tneg\n', ["Q", "expected"], 2),
    ],
)
def test_the_right_row_is_the_header(tmp_path, text, headers, rows):
    (tmp_path / "a.csv").write_text(text)
    table = read_table(tmp_path / "a.csv")
    assert (table.headers, len(table.rows)) == (headers, rows)


@pytest.mark.parametrize("word", ["Café", "5 €", "Größe", "naïve", "½ cup"])
def test_short_western_files(read, word):
    assert read(f"text,expected\n{word},a\n".encode("cp1252"))[0][0].values["text"] == word


def test_one_column_with_commas_in_it_is_not_split(read):
    cases, _ = read("Question\nHello, how are you?\nWhat is it\nYes, please\n")
    assert [c.values["Question"] for c in cases] == [
        "Hello, how are you?",
        "What is it",
        "Yes, please",
    ]


def test_merged_cells_hidden_rows_and_formulas_without_a_value(tmp_path):
    book = openpyxl.Workbook()
    for row in (["text", "category"], ["a", "Billing"], ["b"], ["=1+1", "Other"]):
        book.active.append(row)
    book.active.merge_cells("B2:B3")
    book.active.row_dimensions[3].hidden = True
    book.save(tmp_path / "a.xlsx")
    cases, notes = read_cases(tmp_path / "a.xlsx")
    assert [case.expected for case in cases] == [("Billing",), ("Billing",), ("Other",)]
    assert [note[:16] for note in notes] == ["Also read 1 row ", "The file holds n"]


@pytest.mark.parametrize(
    ("header", "expected"),
    [("Q,ChatGPT output,Correct answer", 2), ("Q,Priority,Team", 2), ("Q,Team,Priority", 1)],
)
def test_the_surest_hint_picks_the_expected_answer(tmp_path, header, expected):
    cells = {"Q": "A long question {}", "Team": "{team}", "Priority": "{level}"}
    lines = (
        ",".join(
            cells.get(name, "x{}").format(
                n, team=["Billing", "Returns"][n % 2], level=["High", "Low"][n // 3]
            )
            for name in header.split(",")
        )
        for n in range(6)
    )
    (tmp_path / "a.csv").write_text("\n".join([header, *lines]))
    roles = guessed_roles(read_table(tmp_path / "a.csv"), ["text"], "Is it billing or returns?")
    assert roles.index(ColumnRole("expected")) == expected


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ("Rome,,Paris,C\nx,y,z,a", [["Paris"], ["x"]]),
        ("B,O,A,A\nx,y,z,C", [["B"], ["z"]]),
        ("3,1,2,1\nx,y,z,3", [["3"], ["z"]]),
        ("x,y,z,0\nx,y,z,2", [["x"], ["z"]]),
        ("3,1,2,1\n4,5,6,6", [["1"], ["6"]]),
        ("x,y,z,B) y\nx,y,z,AC", [["y"], ["x", "z"]]),
        ("x,y,z,1\nx,y,z,2", "count from 0 or from 1"),
    ],
)
def test_the_right_choice_is_read_as_its_words_its_letter_or_its_number(
    cli, tmp_path, rows, expected
):
    (tmp_path / "quiz.csv").write_text(f"choice:1,choice:2,choice:3,expected\n{rows}\n")
    _, out, said = cli("cases", "quiz.csv")
    if isinstance(expected, str):
        assert expected in said
    else:
        assert [case["expected"] for case in json_lines(out)] == expected
        assert all(all(case["choices"]) for case in json_lines(out))


def test_the_team_is_guessed_to_be_the_answer_and_neither_a_name_nor_a_date(tmp_path):
    rows = (
        f"2026-03-0{n % 5 + 1},Customer {n % 9},{'high' if n % 3 else 'low'},"
        f"This is message number {n},{('Billing', 'Delivery', 'Account')[n % 3]}"
        for n in range(40)
    )
    (tmp_path / "a.csv").write_text("\n".join(["Date,Customer,Priority,Message,Team", *rows]))
    roles = guessed_roles(read_table(tmp_path / "a.csv"), ["text"])
    assert [role.kind for role in roles] == ["value", "tag", "tag", "value", "expected"]
