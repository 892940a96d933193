from contextlib import closing

from studio.core.errors import StudioError
from studio.core.model import Settings
from studio.scoring.encoders import ENCODERS
from studio.scoring.recipes import PRESETS
from studio.store.project_file import ProjectFile
from tests.support.projects import echo_project
from tests.support.scripted_ollama import ScriptedOllama


def saved(user):
    user.settle()
    with closing(ProjectFile.open(user.window.bench.document.file.path)) as file:
        return file.project


def test_the_preview_follows_typing_which_is_saved_and_undone_as_one_step(user, make_file):
    file = make_file(echo_project())
    user.open(file)
    user.fill("Question", "Say {{text}} {now}")
    user.sees("Say one {now}")
    user.click("Next case")
    user.sees("Say two {now}")
    assert saved(user).scenarios[0].prompts[0].messages[0].content == "Say {{text}} {now}"
    user.press("Ctrl+Z")
    assert user.find("Question").text() == "{{text}}"
    assert saved(user) == file.project


def test_examples_instructions_and_a_second_prompt(user, make_file):
    user.open(make_file(echo_project()))
    user.click("Compare a rewording")
    user.click("Add an example")
    user.type("hi\tho")
    user.click("Add instructions")
    user.type("Echo.")
    original, copy = user.scenario.prompts
    assert len(original.messages) == 1
    assert [(m.role, m.content) for m in copy.messages] == [
        ("system", "Echo."),
        ("user", "hi"),
        ("assistant", "ho"),
        ("user", "{{text}}"),
    ]
    user.click("Remove this example")
    assert [m.role for m in user.scenario.prompts[1].messages] == ["system", "user"]
    user.choose("Delete prompt", within="Rename or delete this prompt")
    assert user.scenario.prompts == (original,)


def test_editing_cases(user, make_file):
    user.open(make_file(echo_project()))
    first_id = user.scenario.cases[0].id
    user.click("Cases")
    user.click_cell(0, 1)
    user.type("two")
    user.press("Shift+Return")
    user.type("lines\n")
    user.choose("A tag to group cases by…", within="Add column")
    user.type("size\n")
    user.type("big\n")
    user.click_cell(1, 0)
    user.press("Space")
    user.click("Duplicate")
    user.click_cell(3, 1)
    user.click("Delete")
    cases = saved(user).scenarios[0].cases
    assert (cases[0].id, cases[0].values) == (first_id, {"text": "two\nlines"})
    assert [(c.name, c.enabled, c.tags) for c in cases[1:]] == [
        ("Case two", False, {"size": "big"}),
        ("Case two (copy)", False, {"size": "big"}),
    ]


def test_editing_the_recipe_and_undo_returns_to_its_page(user, make_file):
    user.open(make_file(echo_project()))
    user.click("Scoring")
    user.click("Identifiers")
    assert user.scenario.recipe == PRESETS["identifier"].recipe
    user.click("Ignore letter case")
    user.pick("Meaning model", "104 languages")
    user.fill("The same at", "0.97\n")
    user.fill("Pass mark", "0.6\n")
    user.click("Remove Similar spelling")
    recipe = saved(user).scenarios[0].recipe
    assert recipe.cleanup == ("split-identifiers", "ignore-case")
    assert (recipe.bounds, recipe.threshold) == ((ENCODERS[recipe.encoder].bounds[0], 0.97), 0.6)
    assert list(recipe.shares) == ["bert-f", "rouge-1", "rouge-l"]
    user.click("Prompts")
    user.press("Ctrl+Z")
    user.find("Weight of Similar spelling")


def test_a_typed_address_and_one_model_at_two_temperatures(user, make_file):
    user.open(make_file(echo_project(models=())))
    user.click("Models")
    user.sees("Ollama is not answering")
    with ScriptedOllama() as server:
        server.models["far:cloud"] = {}
        user.fill("Ollama's address", server.address + "\n")
        user.sees("Leaves this computer")
        user.click("alpha:latest")
        user.click("Think first")
        user.choose("Add it again, to compare settings", within="More for this model")
        user.fill("Variety (temperature)", "1.2\n")
        user.sees("alpha:latest (temperature 1.2)")
        assert [m.settings for m in saved(user).models] == [
            Settings(thinking=True),
            Settings(1.2, thinking=True),
        ]
        user.run()
    assert len(server.chats) == 12


def test_edits_that_cannot_be_saved_are_not_lost_in_silence(user, make_file, monkeypatch):
    def fail(file, project):
        raise StudioError("The disk is full.")

    user.open(make_file(echo_project()))
    with monkeypatch.context() as patched:
        patched.setattr(ProjectFile, "save", fail)
        user.fill("Question", "x")
        user.sees("not saved. The disk is full.")
        assert not user.window.close()
        user.click("Cancel")
    user.click("Try again")
    assert saved(user) == user.project
    assert "not saved" not in user.text()
