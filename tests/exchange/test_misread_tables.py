"""Tables that were once read as something other than what they say."""

import csv
import json
from pathlib import Path

import pytest

from studio.core.errors import InputError
from studio.core.prompts.logic_template import logic_template
from studio.exchange.cases.column_roles import ColumnRole
from studio.exchange.cases.reader import read_cases, read_table
from studio.exchange.cases.role_guess import guessed_roles
from studio.exchange.cases.task_columns import guessed_task_columns
from studio.exchange.filled_sheet.new_columns import NewColumns
from studio.exchange.filled_sheet.source import read_source, write_filled
from studio.kinds.multiple_choice.reading import relettered
from tests.support.projects import json_lines

FILES = Path(__file__).parent / "misread"
POLISH = FILES / "polish-windows.csv"
QUIZ = """
name: Quiz
scenarios:
  - {name: Quiz, multiple-choice: {}, prompts: [{messages: [{role: user, content: "{{q}}"}]}]}
"""


@pytest.fixture
def table(tmp_path):
    def read(text, name="a.csv", variables=()):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return read_table(tmp_path / name, variables)

    return read


def test_letters_from_elsewhere_refer_to_the_order_in_the_file(cli):
    Path("p.yaml").write_text(QUIZ)
    cli("new", "p.evalstudio", "--from", "p.yaml", "--cases", FILES / "letters-from-elsewhere.csv")
    [result] = json.loads(cli("run", "p.evalstudio", "--json")[1])["scenarios"][0]["results"]
    assert (result["score"], result["cases"]) == (1, 12)


@pytest.mark.parametrize(
    ("answer", "shown"),
    [
        ("A", "B"),
        ("b)", "C"),
        ("Not A. The answer is (C).", "Not B. The answer is (A)."),
        ("green", "green"),
        ("No idea", "No idea"),
    ],
)
def test_an_answer_keeps_its_pick_when_the_choices_move(answer, shown):
    assert relettered(answer, ["red", "green", "blue"], [2, 0, 1]) == shown


def test_a_blank_choice_moves_the_letters_of_answers_from_elsewhere(tmp_path):
    (tmp_path / "a.csv").write_text("choice:1,choice:2,choice:3,expected,model:m\nx,,z,C,C\n")
    [case], _ = read_cases(tmp_path / "a.csv")
    assert (case.choices, case.answers) == (("x", "z"), {"m": "B"})


def test_a_file_without_a_header_keeps_its_first_row_and_says_so(cli):
    _, out, said = cli("cases", FILES / "no-header.tsv")
    assert [case["values"]["Column 2"] for case in json_lines(out)] == ["7", "12", "15"]
    assert "no header" in said


@pytest.mark.parametrize(
    ("text", "has_header"),
    [
        ("Great,pos\nAwful,neg\nFine,pos\n", False),
        ("Capital of Peru?,Lima\nCapital of Chad?,N'Djamena\n", False),
        ("1,Oslo\n2,Lima\n", False),
        ("Country,2023,2024\nPeru,5,6\nChad,7,8\n", True),
        ("0,1\n5,a\n7,b\n", True),
        ("Word,Other\nOther,x\nword,y\n", True),
        (
            "Review,Other\nIt came late and was broken too,Other\nIt was just what I had hoped,x\n",
            True,
        ),
        ("What did you like about our shop?\nThe staff were kind to all of us\n", True),
        ("Who,How many of them did you buy today\nAnn,4\nBo,5\n", True),
    ],
)
def test_a_header_is_told_from_a_first_row_of_data(table, text, has_header):
    assert (table(text).headers[0] != "Column 1") == has_header


@pytest.mark.parametrize("name", ["plain-quotes.tsv", "plain-quotes-across-lines.tsv"])
def test_quotation_marks_between_tabs_stay_text(name):
    lines = (FILES / name).read_text().splitlines()
    assert read_table(FILES / name).rows == [line.split("\t") for line in lines[1:]]


@pytest.mark.parametrize(
    "row", ['"It rained.\tIt stopped."', 'He agreed.\t"I agree."', '"a\tb\nc\td"']
)
def test_one_such_line_is_enough(table, row):
    text = f"text\texpected\nShe left.\tShe went away.\n{row}\n"
    assert table(text, "a.tsv").rows == [line.split("\t") for line in text.splitlines()[1:]]


@pytest.mark.parametrize("quoting", [csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
@pytest.mark.parametrize("cell", ['"I agree."', "two\nlines", "a\ttab", "well, then", "plain"])
def test_tabs_that_a_program_quoted_are_still_unquoted(tmp_path, quoting, cell):
    rows = [["text", "expected"], ["She left.", "She went away."], [cell, cell]]
    with (tmp_path / "a.tsv").open("w", newline="") as file:
        csv.writer(file, delimiter="\t", quoting=quoting).writerows(rows)
    assert read_table(tmp_path / "a.tsv").rows == rows[1:]


def test_a_sheet_with_plain_quotes_is_filled_without_quoting(tmp_path):
    source = read_source(FILES / "plain-quotes.tsv", ["one"])
    write_filled(source, NewColumns(["New"], [['a, "b"\nc']] * 3), tmp_path / "out.tsv")
    assert read_table(tmp_path / "out.tsv").rows == [[*r, 'a, "b" c'] for r in source.table.rows]


def test_nested_questions_each_become_a_case():
    cases, notes = read_cases(FILES / "nested-questions.json")
    assert [(c.values["question"], c.values["context"][:6], c.expected) for c in cases] == [
        ("How many queens has a hive?", "A hive", ("one",)),
        ("How long do workers live?", "A hive", ("six weeks",)),
    ]
    assert notes == ["Made a row of each item under “qas”."]


def test_other_shapes_of_nested_questions(table):
    hub = {"question": "q", "answers": {"text": ["a", "a", "b"], "answer_start": [1, 1, 2]}}
    assert table(json.dumps(hub), "a.jsonl").rows == [["q", ["a", "b"]]]
    story = {"id": "s", "questions": [{"id": "1", "question": "q", "answer": "a"}]}
    found = table(json.dumps([story]), "a.json")
    assert (found.headers, found.rows) == (
        ["outer id", "id", "question", "answer"],
        [["s", "1", "q", "a"]],
    )
    assert table(json.dumps([story]), "a.json", ["questions"]).headers == ["id", "questions"]
    with_examples = {"question": "q", "examples": [{"question": "x"}, {"question": "y"}]}
    assert len(table(json.dumps([with_examples]), "a.json").rows) == 1


@pytest.mark.parametrize("name", ["a.json", "a.jsonl"])
def test_json_is_read_by_its_content_whatever_its_name(table, name):
    text = (FILES / "array-named-lines.jsonl").read_text()
    rows = json.loads(text)
    for form in (
        text,
        json.dumps(rows),
        json.dumps({"data": rows}, indent=1),
        "\n".join(map(json.dumps, rows)),
        "\n".join(json.dumps(row, indent=1) for row in rows),
    ):
        assert table(form, name).rows == [list(row.values()) for row in rows]
    with pytest.raises(InputError, match=r"not valid JSON.*line 3"):
        table(text.replace('"Lima"', "Lima"), name)


def test_a_list_of_objects_can_be_looped_over(tmp_path):
    row = {"turns": [{"role": "a", "n": 1}, {"role": "b", "n": 2}], "numbers": [1, None, "2"]}
    (tmp_path / "a.jsonl").write_text(json.dumps(row))
    [case], _ = read_cases(tmp_path / "a.jsonl", ["turns", "numbers"])
    template = logic_template("{% for m in turns %}{{m.role}}={{m.n}} {% endfor %}{{numbers}}")
    assert template.fill(case.values) == 'a=1 b=2 [1, null, "2"]'


@pytest.mark.parametrize("header", ["target", "output", "completion", "ideal"])
def test_other_tools_names_for_the_expected_answer(cli, header):
    Path("a.csv").write_text(f"{header},input,source\nA long answer to it,One?,x\nAnother,Two?,y\n")
    found = read_table(Path("a.csv"))
    for variables in ([], ["input"], ["text"]):
        assert guessed_roles(found, variables)[0] == ColumnRole("expected")
    assert guessed_task_columns(found).expect == (0,)
    assert f"If “{header}” holds them" in cli("cases", "a.csv")[2]


def test_a_guessed_encoding_is_named_and_another_can_be_chosen(cli):
    assert "cp1252" in (said := cli("cases", POLISH)[2])
    assert "--encoding" in said
    _, out, said = cli("cases", POLISH, "--encoding", "windows-1250")
    assert (json_lines(out)[1]["expected"], said) == (["płatność"], "")
    for encoding, cause in (("utf-8", "cannot be read as utf-8"), ("hex", "no encoding “hex”")):
        status, _, said = cli("cases", POLISH, "--encoding", encoding)
        assert (status, cause in said) == (2, True)


def test_every_command_that_reads_a_table_takes_its_encoding(cli, server):
    polish = ("--encoding", "cp1250")
    cli(
        "new",
        "p.evalstudio",
        "--table",
        POLISH,
        "--ask",
        "pytanie",
        "--expect",
        "expected",
        *polish,
    )
    cli("export", "p.evalstudio", "p.yaml")
    assert "przesyłka" in Path("p.yaml").read_text("utf-8")
    cli("new", "q.evalstudio", "--from", "p.yaml", "--cases", POLISH, *polish)
    assert cli("apply", "q.evalstudio", POLISH, "o.csv", "--model", "ollama:alpha", *polish)[0] == 0
    assert Path("o.csv").read_bytes().startswith(b"pytanie;")
    assert "przesyłka" in Path("o.csv").read_text("cp1250").rpartition("dostawa")[0]
    Path("s.csv").write_text("answer,expected\nŚ,ś\n", "cp1250")
    for command in (
        ("score", "s.csv", "--metric", "exact"),
        ("ratings", "q.evalstudio", "--in", "s.csv", "--rater", "A"),
    ):
        assert "cannot be read as ascii" in cli(*command, "--encoding", "ascii")[2]


def test_an_answer_that_the_chosen_encoding_cannot_hold_is_not_spoilt(tmp_path):
    source = read_source(POLISH, ["pytanie"], encoding="cp1250")
    with pytest.raises(InputError, match=r"line 3 has “日”.*\.xlsx"):
        write_filled(source, NewColumns(["New"], [["ż"], ["日"], [""]]), tmp_path / "out.csv")
    assert not (tmp_path / "out.csv").exists()
