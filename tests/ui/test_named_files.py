"""Sheets and folders of files in the window, and what is checked before they are run."""

from dataclasses import replace

import pytest

from studio.core.setup.model import Model
from studio.exchange.attachments import read_attachment
from tests.support.files import picture, word
from tests.support.gguf_folders import write
from tests.support.projects import echo_project, with_photos, with_scenario


def test_starting_from_a_sheet_of_photos_attaches_them(user, server, tmp_path):
    server.capabilities = {"alpha:latest": ["completion"], "beta:latest": ["completion", "vision"]}
    for n in range(6):
        picture(tmp_path / "images" / f"{n}.jpg", size=(30 + n, 30))
    rows = "".join(f"images/{n}.jpg,{'cat' if n % 2 else 'dog'}\n" for n in range(7))
    (tmp_path / "pets.csv").write_text(f"file,label\n{rows}")
    user.click("Start from my spreadsheet")
    user.give_path(tmp_path / "pets.csv")
    user.sees("The files that the sheet names are attached")
    user.sees("except for “images/6.jpg”, which cannot be found.")
    user.click("Next: choose models")
    user.sees("images/6.jpg is missing")
    user.click("Go on")
    user.wait_until(lambda: user.window.workspace)
    assert [bool(case.files) for case in user.scenario.cases] == [True] * 6 + [False]
    assert user.find("beta:latest")
    assert not user.all_named("alpha:latest")
    user.sees("They try your 6 cases.")
    user.click("Use a model file…")
    user.give_path(write(tmp_path / "blind.gguf"))
    user.sees("blind cannot see pictures.")
    user.click("beta:latest")
    user.click("Not now")
    assert [model.spec for model in user.project.models] == ["ollama:beta:latest"]
    user.click("Cases")
    assert user.page.table.index(6, 1).data() == "No file: images/6.jpg"


def test_a_folder_of_photos_is_imported_and_a_blind_model_is_pointed_out(
    user, server, make_file, tmp_path
):
    server.capabilities = {
        "alpha": ["completion"],
        "alpha:latest": ["completion"],
        "beta:latest": ["completion", "vision", "tools"],
    }
    picture(tmp_path / "photos" / "one.png")
    user.open(make_file(replace(echo_project(), models=(Model("ollama:alpha"),))))
    user.window.bench.importer.import_table(tmp_path / "photos")
    user.click("Import 1 case")
    user.sees("Attached 1 file")
    assert user.scenario.cases[-1].files["text"].name == "one.png"
    user.click("Run")
    user.click("Run anyway")  # although the photo has no expected answer
    user.sees("alpha cannot see pictures.")
    user.click("Go to Models")
    user.sees("Sees pictures · Calls actions")
    assert not server.chats


def test_a_warning_that_is_passed_does_not_hide_the_next(user, server, make_file, tmp_path):
    project = with_photos(echo_project(), tmp_path)
    [scenario] = project.scenarios
    long = read_attachment(word(tmp_path / "long.docx", "word " * 5000))
    cases = (long.put_in(scenario.cases[0], "text"), *scenario.cases[1:])
    user.open(make_file(with_scenario(project, cases=cases)))
    user.click("Run")
    user.sees("alpha is set to read 4,096.")
    user.click("Run anyway")
    user.sees("alpha cannot see pictures.")


def test_a_long_document_is_offered_a_larger_context(user, server, make_file, tmp_path):
    project = replace(echo_project(), models=(Model("ollama:alpha"),))
    [scenario] = project.scenarios
    long = read_attachment(word(tmp_path / "long.docx", "word " * 5000))
    cases = (long.put_in(scenario.cases[0], "text"), *scenario.cases[1:])
    user.open(make_file(project.with_scenario(replace(scenario, cases=cases))))
    user.click("Run")
    user.sees("alpha is set to read 4,096.")
    user.click("Raise it and run")
    user.sees("is finished")
    assert {body["options"]["num_ctx"] for body in server.chats} == {8192}


@pytest.mark.parametrize("role", ["Files for “text”", "Fills in “text”"])
def test_a_column_of_names_is_imported_as_files_or_as_text(user, make_file, tmp_path, role):
    picture(tmp_path / "a.jpg")
    (tmp_path / "t.csv").write_text("photo,expected\na.jpg,cat\n")
    user.open(make_file(echo_project(["one"])))
    user.window.bench.importer.import_table(tmp_path / "t.csv")
    assert user.find("Use photo as").currentText() == "Files for “text”"
    user.pick("Use photo as", role)
    user.click("Import 1 case")
    user.sees("Imported 1 new case")
    assert bool(user.scenario.cases[-1].files) == role.startswith("Files")
