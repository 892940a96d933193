from contextlib import closing

from studio.core.errors import StudioError
from studio.core.setup.model import Settings
from studio.kinds.task_templates import TASK_TEMPLATES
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
    user.click("Remove the example")
    assert [m.role for m in user.scenario.prompts[1].messages] == ["system", "user"]
    user.choose("Delete prompt", within="More for this prompt")
    assert user.scenario.prompts == (original,)


def test_editing_cases(user, make_file):
    user.open(make_file(echo_project()))
    first_id = user.scenario.cases[0].id
    user.click("Cases")
    user.click_cell(0, 1)
    user.type("two")
    user.press("Shift+Return")
    user.type("lines\n")
    user.choose("Add a column for a tag…", within="Column")
    user.type("size\n")
    user.type("big\n")
    user.click_cell(1, 0)
    user.press("Space")
    user.choose("Duplicate cases", within="Edit")
    user.click_cell(3, 1)
    user.choose("Delete cases", within="Edit")
    cases = saved(user).scenarios[0].cases
    assert (cases[0].id, cases[0].values) == (first_id, {"text": "two\nlines"})
    assert [(c.name, c.enabled, c.tags) for c in cases[1:]] == [
        ("Case two", False, {"size": "big"}),
        ("Case two (copy)", False, {"size": "big"}),
    ]


def test_editing_the_recipe_and_undo_returns_to_its_page(user, make_file):
    user.open(make_file(echo_project()))
    user.click("Scoring")
    user.click("Joined names")
    assert user.scenario.recipe == PRESETS["identifier"].recipe
    user.click("More")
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


def test_a_template_s_recipe_is_not_called_the_user_s_own(user, make_file):
    user.open(make_file(echo_project(recipe=TASK_TEMPLATES["answer"].recipe)))
    user.click("Scoring")
    assert user.find("Short answers").isChecked()
    user.click("More")
    user.fill("Pass mark", "0.6\n")
    assert user.find("Short answers").isChecked()
    user.click("Remove Same meaning")
    user.sees("Answers are now compared by “Same words”.")


def test_the_download_for_meaning_says_how_to_do_without_it(
    user, server, make_file, empty_hub_cache
):
    empty_hub_cache.models[ENCODERS["roberta-large"].repo] = {
        "config.json": b"{}",
        "model.safetensors": b"weights",
    }
    user.open(make_file(echo_project(recipe=PRESETS["sentence"].recipe)))
    user.click("Run")
    user.sees("go to Scoring and remove “Same meaning”")
    user.click("Go to Scoring")
    user.click("Remove Same meaning")
    user.run()
    assert empty_hub_cache.fetched == []


def test_a_typed_address_and_one_model_at_two_temperatures(user, make_file):
    user.open(make_file(echo_project(models=())))
    user.click("Models")
    user.click("Settings of Ollama")
    with ScriptedOllama() as server:
        server.models["far:cloud"] = {}
        user.fill("Address", server.address + "\n")
        user.sees("Leaves this computer")
        user.click("alpha:latest")
        user.click("More settings")
        user.click("Think first")
        user.choose("Add it again, to compare settings", within="More for this model")
        user.fill("Variety", "1.2\n")
        user.sees("alpha:latest (variety 1.2)")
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


def test_a_misspelt_variable_is_pointed_out_and_a_rename_carries_the_values(user, make_file):
    user.open(make_file(echo_project()))
    user.fill("Question", "{{texts}}")
    user.click("Run")
    user.sees("Not ready to run yet. No case has a value for “texts”. Did you mean “text”?")
    user.click("Rename “text” to “texts”")
    user.choose("Rename “texts”…", within="Insert a column")
    user.type("my word\n")
    assert user.find("Question").text() == "{{my word}}"
    assert user.scenario.cases[0].values == {"my word": "one"}


def test_a_reworded_prompt_shows_its_difference(user, make_file):
    user.open(make_file(echo_project()))
    user.fill("Question", "Say it now: {{text}}")
    user.click("Compare a rewording")
    user.sees("No difference yet")
    user.fill("Question", "Shout it now: {{text}}")
    assert user.find("Differences").toPlainText() == "Question: Say Shout it now: {{text}}"


def test_scenarios_are_added_by_kind_renamed_duplicated_and_deleted(user, make_file):
    user.open(make_file(echo_project()))
    user.choose("New task…")
    user.click("Name something")
    user.click("Create")
    assert user.scenario.recipe == PRESETS["identifier"].recipe
    user.choose("Rename task…")
    user.type("Titles\n")
    user.choose("Duplicate task")
    user.pick("Task", "Echo")
    user.choose("Delete task")
    assert [scenario.name for scenario in saved(user).scenarios] == ["Titles", "Titles (copy)"]
