from pathlib import Path

import openpyxl
from PySide6.QtWidgets import QApplication, QComboBox

from tests.support.projects import echo_project
from tests.support.scripted_ollama import question, says

MISREAD = Path(__file__).parents[1] / "exchange" / "misread"
TICKETS = [
    (f"T-{n}", f"Message {n}: my {topic} is wrong", team)
    for n, (topic, team) in enumerate([("bill", "Billing"), ("parcel", "Delivery")] * 4)
]


def test_from_a_messy_workbook_and_a_pasted_prompt_to_a_finished_run_with_no_syntax(
    user, server, tmp_path
):
    book = openpyxl.Workbook()
    book.active.append(["Nothing here"])
    sheet = book.create_sheet("March")
    for row in [
        ["Support export"],
        [],
        ["Ticket", None, "What they wrote", "Team"],
        *([a, None, b, c] for a, b, c in TICKETS),
    ]:
        sheet.append(row)
    book.save(tmp_path / "tickets.xlsx")
    server.reply = lambda body: says("billing." if "bill is" in question(body) else "Delivery")

    user.click("New project")
    user.click("Sort into categories")
    user.click("Create")
    QApplication.clipboard().setText("Billing or Delivery?")
    user.fill("Question", "")
    user.press("Ctrl+V")
    QApplication.clipboard().clear()
    user.click("Add “text” at the end")
    user.drop(tmp_path / "tickets.xlsx")
    user.sees("Skipped 1 line above the header.")
    user.click("Import 8 cases")
    user.click("Models")
    user.click("alpha:latest")
    user.run()
    user.sees("alpha:latest gets 100% right (40 of 40 answers).")
    assert question(server.chats[0]) == "Billing or Delivery?\n\nMessage 0: my bill is wrong"
    assert user.scenario.cases[0].name == "T-0"


def test_roles_can_be_changed_and_an_import_with_a_models_answers_is_one_step(
    user, server, make_file, tmp_path
):
    (tmp_path / "a.csv").write_text("text;expected;Chatbot\none;one;one\nfour;four;no\n")
    user.open(make_file(start := echo_project()))
    user.choose("Import Cases…")
    user.give_path(tmp_path / "a.csv")
    user.pick("Use Chatbot as", "A model's answers")
    user.click("Import 2 cases")
    user.sees("Imported 1 new case and updated 1.")
    user.run()
    overall = user.chart("Overall")
    assert {r.text: bar.value for r, [bar] in zip(overall.rows, overall.bars, strict=True)} == {
        "alpha": 1,
        "Chatbot": 0.25,  # It has no answer to two of the four cases.
    }
    user.press("Ctrl+Z")
    assert user.project == start


def test_pasted_cells_without_a_header_and_a_bad_file(user, make_file, tmp_path):
    user.open(make_file(echo_project(words=())))
    user.click("Cases")
    QApplication.clipboard().setText("a long question\tyes\nanother question\tno\n")
    user.click("Paste copied cells")
    QApplication.clipboard().clear()
    user.click("Import 2 cases")
    assert [(c.values["text"], *c.expected) for c in user.scenario.cases] == [
        ("a long question", "yes"),
        ("another question", "no"),
    ]
    (tmp_path / "a.xlsx").write_text("no workbook")
    user.drop(tmp_path / "a.xlsx")
    user.sees("a.xlsx is damaged")


def test_exported_cases_and_prompts_come_back_through_the_window(user, make_file, tmp_path):
    user.open(make_file(echo_project()))
    original = user.scenario
    user.choose("Export Cases…")
    user.give_path(tmp_path / "out.xlsx")
    user.sees("Exported")
    user.drop(tmp_path / "out.xlsx")
    user.click("Import 3 cases")
    assert user.scenario == original

    user.click("Prompts")
    user.choose("Export as a prompt file (Prompty)…", within="More for this prompt")
    user.give_path(tmp_path / "out.prompty")
    user.sees("Exported")
    user.drop(tmp_path / "out.prompty")
    user.click("Import")
    assert (user.scenario.name, user.scenario.prompts[0].messages) == (
        "Echo 2",
        original.prompts[0].messages,
    )


def test_a_folder_dropped_on_the_welcome_page_starts_a_project(user, tmp_path):
    (tmp_path / "reports").mkdir()
    (tmp_path / "reports" / "March.txt").write_text("Sales rose.")
    user.drop(tmp_path / "reports")
    user.click("Summarise")
    user.click("Create")
    user.click("Import 1 case")
    assert [(case.name, case.values) for case in user.scenario.cases] == [
        ("March", {"text": "Sales rose."})
    ]


def test_a_sorting_prompt_is_offered_its_categories(user, make_file, tmp_path):
    (tmp_path / "a.csv").write_text("text,label\n" + "".join(f"{b},{c}\n" for _, b, c in TICKETS))
    user.open(make_file(echo_project(())))
    user.drop(tmp_path / "a.csv")
    user.click("Import 8 cases")
    user.click("Name them")
    assert user.scenario.prompts[0].messages[0].content.endswith("are: Billing, Delivery.")


def test_passing_through_a_role_costs_no_other_column_its_own(user, make_file, tmp_path):
    (tmp_path / "a.csv").write_text("name,text,tag:team\nT-1,Hello,a\nT-2,Bye,b\n")
    user.open(make_file(echo_project(())))
    user.drop(tmp_path / "a.csv")
    user.pick("Use tag:team as", "Expected answer")
    user.click("Import 2 cases")
    user.settle()
    assert [(c.name, c.expected) for c in user.scenario.cases] == [("T-1", ("a",)), ("T-2", ("b",))]


def test_an_encoding_that_is_chosen_in_the_preview_holds_for_filling(user, make_file):
    user.open(make_file(echo_project(())))
    user.drop(MISREAD / "polish-windows.csv")
    assert user.find("Encoding", QComboBox).currentText() == "Western European (Windows)"
    user.pick("Encoding", "Unicode (UTF-8)")
    user.sees("cannot be read as utf-8")
    user.pick("Encoding", "Central European (Windows)")
    user.click("Import 3 cases")
    assert user.scenario.cases[1].expected == ("płatność",)
    user.click("Fill a sheet")
    user.sees("3 rows")
    assert user.find("Encoding", QComboBox).currentText() == "Central European (Windows)"
    user.pick("Encoding", "Unicode (UTF-8)")
    user.sees("cannot be read as utf-8")
    user.pick("Encoding", "Central European (Windows)")
    user.sees("3 rows")


def test_a_chat_file_is_imported_as_conversations(user, make_file):
    user.open(make_file(echo_project(())))
    user.drop(MISREAD / "chat.jsonl")
    user.sees("Each row is a conversation")
    user.click("Import 1 case")
    [case] = user.scenario.cases
    assert (len(case.history), case.values, case.expected) == (
        2,
        {"text": "It is 4471."},
        ("It arrives on Monday.",),
    )


def test_a_project_starts_from_a_chat_file(user):
    user.click("Start from my spreadsheet")
    user.give_path(MISREAD / "chat.jsonl")
    user.sees("Each row is a conversation")
    user.click("Next: choose models")
    user.wait_until(lambda: user.window.workspace and user.dialog)
    user.dialog.reject()
    assert [turn.role for turn in user.scenario.cases[0].history] == ["user", "assistant"]
