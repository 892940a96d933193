import csv
import json
import re
from contextlib import closing
from pathlib import Path

import pytest
from dateutil import parser

from studio.core.system.bundled import EXAMPLES
from studio.exchange.cases.reader import read_table
from studio.exchange.cases.task_columns import guessed_task_columns
from studio.kinds.typed.inference import infer_format
from studio.store.project_file import ProjectFile
from tests.support.benchmark_data import real
from tests.support.projects import json_lines
from tests.support.scripted_ollama import question, says

RECEIPT_FIELDS = ("company", "date", "address", "total")


def project_in(path):
    with closing(ProjectFile.open(Path(path))) as file:
        return file.project


@pytest.mark.parametrize(
    ("heading", "cells", "found"),
    [
        ("x", ["Billing", "billing ", "delivery", "Delivery", "returns", "returns"], "label"),
        ("Category", ["a", "b", "c", "d"], "label"),
        ("spam", ["yes", "no", "no", "Y"], "label"),
        ("Stars", ["1", "5", "4", "5", "1"], "label"),
        ("Tags", ["a; b", "b", "c; a", "a", "b; c"], "several"),
        ("x", ["Fees, charges", "Fees, charges", "Cards", "Cards"], "label"),
        ("result", ["3", "3", "4", "4", "3/4"], "number"),
        ("sum", ["RM 3.90", "$8.20", "1.250,50 €", "12", "?"], "number"),
        ("answer", ["Add 2 and 3.\n#### 5", "Twice 4.\n#### 8"], "number"),
        ("due", ["03/01/2026", "25/12/2018", "5 MAR 2018", "20180304"], "date"),
        ("zip", ["01067", "10115", "80331"], "text field"),
        ("Order no.", ["10234", "10235", "10236"], "text field"),
        ("Vendor", ["Acme", "Acme", "Bolt Ltd", "Bolt Ltd", "Acme"], "text field"),
        ("Vendors", ["Acme", "Acme", "Bolt", "Bolt"], "text field"),
        ("Billed by", ["Acme", "Acme", "Bolt", "Bolt"], "text field"),
        ("x", ["Acme GmbH", "Acme GmbH", "Bolt", "Bolt"], "text field"),
        ("x", ["fig", "plum"], "text field"),
        ("x", ["(nothing)", "(nothing)"], "text field"),
        ("Tagline", ["Go far", "Eat well", "Sleep on"], "text field"),
        ("Category", [f"topic {n}" for n in range(77)], "label"),
        ("y", ["card_arrival", "top_up_failed", "lost_card", "age_limit"], "label"),
        ("label", ["-1", "0", "1", "1"], "label"),
        ("spam", ["0", "1"] * 3, "label"),
        ("who", ["Ann Lee", "Ann Lee", "Bo Chan", "Bo Chan"], "text field"),
        ("gist", [f"The customer wants item {n} sent again very soon." for n in range(4)], "text"),
    ],
)
def test_the_kind_is_worked_out(heading, cells, found):
    answer = infer_format({heading: cells}, ["A letter from Ann Lee and Bo Chan."] * len(cells))
    field = (
        {"text": "text field"}.get(answer.fields[0].type, answer.fields[0].type)
        if answer.fields
        else ""
    )
    assert (field or ("several" if answer.several else answer.kind)) == found


@pytest.mark.parametrize(
    ("text", "ask", "expect"),
    [
        (
            "ID,Subject,Body,Channel,Team\n1,Hi,Where is it?,mail,post\n2,Ho,Pay me,mail,cash",
            [1, 2],
            [4],
        ),
        ("question,answer\n1+1?,One and one make two. #### 2\n2+2?,Two and two. #### 4", [0], [1]),
        ("Ticket,Message\n100,Where is my card?\n101,My PIN is blocked", [1], []),
        ("ID,Message\n7,Where is my card?\n8,My PIN is blocked\n8,My PIN is blocked", [1], []),
        ("Ticket,Came,Mail\nT-1,2026-03-01,Where is my card?\nT-2,2026-03-02,No PIN", [2], []),
        ("Mail,agent,Received\nWhere is my card?,Ana,3 Dec\nNo PIN came,bob,4 Dec", [0], []),
        ("Mail,tag:team\nWhere is my card?,a\nNo PIN came,b", [0], []),
        (
            "Mail,Who,Sum,Team\nAnn owes 12 now,Ann,12,a\nPay Bo 3,Bo,3,b\nCy 4,,,a\nDi 5,,,b",
            [0],
            [1, 2],
        ),
        (
            "Mail,Who,Sum,Team\nAnn owes 12 now,Ann,12,a\nPay Bo 3,Bo,3,b\nCy 4,,,\nDi 5,,,",
            [0],
            [1, 2, 3],
        ),
        ("Mail,,agent\nWhere is my card?,,Ana\nNo PIN came,chase,bob\nPay me,,Ana", [0], []),
        ("Sum,Total\nTwo and two,4\nThree and two,5", [0], [1]),
        ("Satz,Englisch\nGuten Morgen allerseits,Good morning\nGute Nacht,Good night", [0], [1]),
        (
            "Mail,Who,Sum,Note\nAnn owes 12.50 now,Ann,12.5,ok\nPay Bo 3 euros,Bo,3,later",
            [0],
            [1, 2],
        ),
    ],
)
def test_the_columns_are_guessed(tmp_path, text, ask, expect):
    (tmp_path / "t.csv").write_text(text)
    found = guessed_task_columns(read_table(tmp_path / "t.csv"))
    assert (list(found.ask), list(found.expect)) == (ask, expect)


def test_a_messy_sheet_becomes_fields_and_no_name_reaches_the_prompt(cli, tmp_path, server):
    rows = ["Invoices 2026;;;;", "Text;Vendor;Date;Total;Currency"]
    rows += [
        f"Bill {n};Zeta {n % 2} AG;{n + 10}.01.2026;1.25{n},50;{'EUR' if n % 3 else 'usd'}"
        for n in range(9)
    ]
    rows += [";;;;", "Bill 9;;;;", ";Zeta;;;"]
    (tmp_path / "Bills.csv").write_text("\r\n".join(rows), encoding="cp1252")
    expect = ("vendor", "date", "total", "currency")
    status, _, said = cli(
        "new", "p.evalstudio", "--table", "Bills.csv", "--ask", "text", "--expect", *expect
    )
    assert status == 0, said
    assert "fill in the 1 row with no answer yet" in said
    assert "with 9 cases" in said
    reply = {"Vendor": "ZETA 0 AG", "Date": "2026-01-10", "Total": 1250.5, "Currency": "usd"}
    server.reply = lambda body: says(json.dumps(reply))
    found = json.loads(
        cli("run", "p.evalstudio", "--model", "ollama:alpha", "--limit", 1, "--json")[1]
    )
    assert found["scenarios"][0]["results"][0]["score"] == 1
    assert "Zeta" not in json.dumps(server.chats)
    assert server.chats[0]["format"]["properties"]["Currency"]["enum"] == ["EUR", "usd"]


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        ("--ask txet --expect due", "Did you mean “text”?"),
        ("--ask text --expect text", "cannot both go in and come out"),
        ("--ask text --expect blank", "No row of t.csv has"),
        ("--ask text --expect due", "--dates day-first"),
        ("--ask text --expect due sum --kind label", "Several expected columns are fields"),
        ("--ask text", "name the columns"),
    ],
)
def test_what_cannot_be_worked_out_is_said(cli, tmp_path, options, complaint):
    (tmp_path / "t.csv").write_text("text,due,sum,blank\na,03/01/2026,1,\nb,04/02/2026,2,\n")
    status, _, said = cli("new", "p.evalstudio", "--table", "t.csv", *options.split())
    assert (status, complaint in said) == (2, True), said
    assert not (tmp_path / "p.evalstudio").exists()


@pytest.mark.outside_data
def test_the_columns_of_real_sheets_are_guessed():
    for name, ask, expect in (
        ("receipts/texts.csv", (1,), (2, 3, 4, 5)),
        ("banking77/train.csv", (0,), (1,)),
    ):
        found = guessed_task_columns(read_table(real(name)))
        assert (found.ask, found.expect) == (ask, expect)


def respelt(row):
    """The row's values in other spellings, made without the product's readers."""
    written = re.sub(r"^(\d\d)(\d\d)(201\d)$", r"\1/\2/\3", row["date"])
    day = parser.parse(written, dayfirst=not re.match(r"201\d", written), fuzzy=True).date()
    total = float(re.sub(r"[^\d.-]", "", row["total"]) or 0)
    return {
        "company": row["company"].lower(),
        "date": str(day),
        "address": row["address"].title(),
        "total": total,
    }


def with_a_digit_changed(value):
    changed = re.sub(r"\d", lambda digit: str((int(digit[0]) + 1) % 10), str(value), count=1)
    return (
        float(changed)
        if isinstance(value, float)
        else changed
        if changed != value
        else f"{value} 1"
    )


@pytest.mark.outside_data
def test_real_receipts_score_in_other_spellings_and_not_with_a_digit_changed(cli, tmp_path, server):
    path = real("receipts/texts.csv")
    with path.open(encoding="utf-8", newline="") as lines:
        rows = {row["receipt"]: respelt(row) for row in csv.DictReader(lines)}
    cli("new", "p.evalstudio", "--table", path, "--ask", "receipt", "--expect", *RECEIPT_FIELDS)
    types = [field.type for field in project_in("p.evalstudio").scenarios[0].answer.fields]
    assert types == ["text", "date", "text", "number"]

    def reply(body):
        change = with_a_digit_changed if "beta" in body["model"] else lambda value: value
        return says(
            json.dumps({name: change(value) for name, value in rows[question(body)].items()})
        )

    server.reply = reply
    cli("run", "p.evalstudio", "--model", "ollama:alpha", "--model", "ollama:beta")
    cli("export", "p.evalstudio", "out.jsonl")
    scores = {"ollama:alpha": [], "ollama:beta": []}
    for line in json_lines((tmp_path / "out.jsonl").read_text()):
        scores[line["model"]].append(line["score"])
    assert sum(scores["ollama:alpha"]) >= 0.99 * 300
    assert scores["ollama:beta"] == [0] * 300


def test_a_field_may_have_many_categories_or_a_third_answer():
    columns = {
        "Category": [f"topic {n % 77}" for n in range(90)],
        "ok": (["yes", "no"] * 4 + ["maybe"]) * 10,
    }
    assert [each.type for each in infer_format(columns, ["?"] * 90).fields] == ["one-of"] * 2


def test_an_unfilled_column_is_named_and_percentages_are_asked_for(cli, tmp_path):
    (tmp_path / "s.csv").write_text("text,share,due\nA fifth,20%,\nHalf,50%,\n")
    start = ("--table", "s.csv", "--ask", "text", "--expect", "share")
    assert "Nothing is filled in under “due”" in cli("new", "a.evalstudio", *start, "due")[2]
    cli("new", "b.evalstudio", *start)
    [prompt] = project_in(tmp_path / "b.evalstudio").scenarios[0].prompts
    assert prompt.messages[0].content == "Work out the share, as a percentage."


def test_a_heading_that_names_nothing_stays_out_of_the_instructions(cli, tmp_path):
    rows = "".join(f"It is {name} who wrote.,{name}\n" for name in ("Ann", "Bo", "Cy", "Di"))
    (tmp_path / "s.csv").write_text(f"text,Right answer\n{rows}")
    cli("new", "a.evalstudio", "--table", "s.csv", "--ask", "text", "--expect", "Right answer")
    [prompt] = project_in(tmp_path / "a.evalstudio").scenarios[0].prompts
    assert prompt.messages[0].content == "Give the short answer that the text calls for."


def test_a_cell_of_separators_alone_does_not_stop_the_guess():
    cells = ["; ; ;", *["urgent", "later"] * 5]
    assert infer_format({"Reply": cells}, ["A letter."] * len(cells)).kind == "label"


def test_a_currency_comes_out_with_the_other_fields_though_the_text_has_its_sign():
    table = read_table(EXAMPLES / "invoices" / "invoices.csv")
    expected = [table.headers[at] for at in guessed_task_columns(table).expect]
    assert expected == ["supplier", "date", "total", "currency"]
