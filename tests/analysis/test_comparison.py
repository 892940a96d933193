from dataclasses import replace

import numpy as np

from studio.analysis.history.comparison import compare
from studio.core.control import JobControl
from studio.core.setup.edits import restored
from studio.core.setup.model import Model, Settings
from studio.core.setup.project import Case, Message
from studio.core.setup.recipe import Recipe
from studio.operations.history import HistoryReader
from studio.operations.rescore import rescore
from studio.running.case_selection import runnable_part
from studio.scoring.recipes import weighted
from tests.support.made_up import made_up
from tests.support.projects import echo_project, figures_of, run, with_scenario

WORDS = [f"word{n}" for n in range(12)]


def worded(project, text):
    prompt = replace(project.scenarios[0].prompts[0], messages=(Message("user", text),))
    return with_scenario(project, prompts=(prompt,))


def compared(file):
    return compare(figures_of(file, 1), figures_of(file, 2))


def test_a_better_prompt_is_a_real_improvement_and_every_change_is_listed(server, make_file):
    project = echo_project(WORDS)
    file = make_file(worded(project, "Say {{text}}"))
    run(file)
    server.models["alpha:latest"]["digest"] = "a2"
    cases = (Case("New", {"text": "n"}, ("n",)), *project.scenarios[0].cases[:0:-1])
    model = replace(project.models[0], settings=Settings(temperature=0))
    run(
        file,
        with_scenario(
            replace(project, models=(model, Model("ollama:beta")), repeats=1), cases=cases
        ),
    )

    comparison = compared(file)
    [shift] = comparison.score_changes
    assert (shift.before, shift.after, shift.better, shift.worse, shift.real) == (0, 1, 11, 0, True)
    assert comparison.headline == "A real improvement."
    assert "Left out: 1 case" in comparison.explanation
    assert [change.text for change in comparison.changes] == [
        "“Plain” was reworded:",
        "alpha is another version: it went from a1 to a2.",
        "alpha has variety 0 instead of variety 0.7.",
        "Added “beta”.",
        "Added “New”.",
        "Left out “Case word0”.",
        "From 2 to 1.",
    ]


def test_a_few_cases_show_no_real_change(server, make_file):
    project = echo_project()
    file = make_file(worded(project, "Say {{text}}"))
    run(file)
    run(file, project)
    comparison = compared(file)
    assert not comparison.score_changes[0].real
    assert comparison.headline == "Higher, but it could be luck."
    assert comparison.explanation.startswith("alpha went from 0.00 to 1.00, with 3 cases better")


def right_on(*counts, cases):
    """Each model gets its first so many cases right."""
    return made_up((np.arange(cases) < np.reshape(counts, (-1, 1)))[:, None, :, None])


def test_a_small_wobble_is_no_clear_change():
    assert compare(right_on(30, cases=40), right_on(32, cases=40)).headline == "No clear change."


def test_a_new_best_model_is_an_improvement_however_many_others_stayed_the_same():
    before, after = right_on(9, 5, 2, cases=16), right_on(9, 5, 2, 16, cases=16)
    comparison = compare(before, after)
    assert comparison.headline == "A real improvement."
    assert comparison.explanation == (
        "Higher by more than luck: the best score (0.56 to 1.00). The best was A, and is now D."
    )
    assert comparison.score_changes[0].p_value == 2**-6  # 7 cases, all one way
    assert compare(after, before).headline == "A real decline."


def test_a_new_best_model_on_too_few_cases_is_still_reported():
    comparison = compare(right_on(5, cases=9), right_on(5, 9, cases=9))
    assert comparison.headline == "Higher, but it could be luck."
    assert comparison.explanation.startswith("The best score went from 0.56 to 1.00, with 4 cases")


def test_failing_on_most_cases_is_no_improvement():
    before = made_up([[[[0]] * 7 + [[1]] * 53]])
    survivor = made_up([[[[1]] * 8 + [[np.nan]] * 52]])
    assert not compare(before, survivor).score_changes[0].real
    assert not compare(survivor, before).score_changes[0].real


def test_the_luckiest_of_several_new_models_is_rarely_an_improvement():
    drawn = np.random.default_rng(0).random((100, 6, 1, 40, 1)) < 0.6
    found = [compare(made_up(each[:1]), made_up(each)).headline for each in drawn]
    assert found.count("A real improvement.") <= 0.05 * len(found)


def test_a_kinder_recipe_is_not_called_an_improvement(server, make_file):
    file = make_file(worded(echo_project(WORDS), "Say {{text}}"))
    run(file)
    kinder = with_scenario(file.project, recipe=Recipe(weighted({"edit": 1})))
    rescore(file, file.runs.get(1), kinder, JobControl(), lambda progress: None)
    comparison = compared(file)
    assert comparison.headline == "The scores moved, but so did the scoring."
    assert "counts for 100% instead of 0%" in comparison.changes[-1].text


def test_restoring_a_set_up_loses_nothing():
    then = echo_project()
    cases = (Case("New"), *then.scenarios[0].cases[1:])
    now = with_scenario(
        replace(worded(then, "Other"), models=(Model("ollama:beta"),), repeats=9), cases=cases
    )
    back = restored(now, then)
    assert runnable_part(back) == then
    assert [(c.name, c.enabled) for c in back.scenarios[0].cases][-1] == ("New", False)
    assert [(m.name, m.ticked) for m in back.models] == [("beta", False), ("alpha", True)]


def test_a_better_second_prompt_shows_as_an_improvement(server, make_file):
    project = echo_project(WORDS)
    file = make_file(worded(project, "Say {{text}}"))
    run(file)
    better = replace(project.scenarios[0].prompts[0], name="Better", id="new")
    run(file, with_scenario(project, prompts=(*file.project.scenarios[0].prompts, better)))
    assert compared(file).headline == "A real improvement."
    assert "is now alpha with “Better”" in compared(file).explanation


def test_history_reads_the_compared_run_again_only_if_that_one_changed(server, make_file):
    file = make_file(worded(echo_project(), "Say {{text}}"))
    run(file)
    run(file, worded(file.project, "{{text}}"))
    reader, shown = HistoryReader(), figures_of(file, 2)

    def earlier():
        return reader.read(file.runs.all(), shown, None, file.project.models).comparison.before

    first = earlier()
    file.runs.annotate(2, name="Terse", note="Better")
    assert earlier() is first
    file.runs.annotate(1, name="Wordy")
    assert earlier().run.frozen.run.title == "Wordy"
