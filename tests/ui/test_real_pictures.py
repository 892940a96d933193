"""Real models, which can or cannot see, are asked about pictures in the window."""

from dataclasses import replace

from studio.backends.servers import Server, Servers
from studio.core.setup.model import Model, Settings
from studio.core.setup.project import Message, Prompt
from studio.core.setup.recipe import Recipe
from studio.scoring.recipes import weighted
from tests.store.test_runs import sql
from tests.support.action_projects import ROWS, action_project
from tests.support.files import picture
from tests.support.projects import echo_project, standings_of, with_photos, with_scenario

COLOURS = ("red", "blue")


def test_the_answer_depends_on_the_picture_and_a_text_model_gets_no_score(
    ollama_vision, llama_vision_url, user, make_file, tmp_path
):
    llama = Server("openai", llama_vision_url, any_name=True)
    user.window.preferences.servers = Servers(added=(llama,))
    seeing = (f"ollama:{ollama_vision}", llama.spec("smolvlm"))
    settings = Settings(temperature=0, max_tokens=3)
    models = tuple(Model(spec, settings=settings) for spec in (*seeing, "ollama:smollm2:135m"))
    prompt = Prompt("Plain", (Message("user", "{{text}} What colour is this? Say one word."),))
    project = echo_project(COLOURS, repeats=1, recipe=Recipe(weighted({"rouge-1": 1})))
    user.open(make_file(with_scenario(replace(project, models=models), prompts=(prompt,))))
    user.click("Cases")
    for row, colour in enumerate(COLOURS):
        # The names are the same, so that only the pixels tell the cases apart.
        user.drop(picture(tmp_path / colour / "photo.png", colour), at=user.cell_centre(row, 1))

    user.click("Run")
    user.sees("smollm2:135m cannot see pictures.")
    user.click("Run anyway")
    user.sees("is finished", 300)
    file = user.window.bench.document.file
    rows = sql(file, "SELECT model, \"case\", answer FROM run_answers WHERE answer != ''")
    said = {(model, case): answer.strip(" .").lower() for model, case, answer in rows}
    assert said == {(spec, f"Case {colour}"): colour for spec in seeing for colour in COLOURS}
    assert [each.score for each in standings_of(file, 1)] == [1, 1, None]


def test_a_model_that_lacks_abilities_answers_the_scenario_that_needs_none(
    small_gguf, user, make_file, tmp_path
):
    parts = {
        "Colours": with_photos(echo_project(["red"]), tmp_path),
        "Policy": echo_project(["Hello"]),
        "Shop": action_project(rows=ROWS[:1]),
    }
    scenarios = tuple(replace(each.scenarios[0], name=name) for name, each in parts.items())
    model = Model(f"llama:{small_gguf}", settings=Settings(0, max_tokens=3, context=512))
    user.open(make_file(replace(echo_project(repeats=1), scenarios=scenarios, models=(model,))))
    user.click("Run")
    user.sees("Not every model can see pictures for “Colours”, or call actions for “Shop”")
    user.sees("cannot call actions. That is needed for “Shop”.")
    user.click("Run anyway")
    user.sees("is finished", 120)
    file = user.window.bench.document.file
    assert sql(file, "SELECT scenario FROM run_answers WHERE answer != ''") == [("Policy",)]
    user.sees("cannot see pictures, so it gets no score for 1 answer.")
    user.sees("of 1 answer, 1 not asked")
    assert not user.all_named("Try again")
    assert "failed" not in user.text()
    user.click("Answers")
    user.sees("Not asked")
    assert not user.all_named("Ask again for the failed answers")
