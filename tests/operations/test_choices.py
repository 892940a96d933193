from dataclasses import replace

import pytest

from studio.analysis.scores.caveats import flags
from studio.backends.servers import Servers
from studio.core.control import JobControl
from studio.core.runs.answer import Status
from studio.core.setup.model import Settings
from studio.operations.run.prepare import check_prerequisites
from tests.support.projects import (
    choice_project,
    choosing,
    figures_of,
    run,
    standings_of,
    with_scenario,
)


def answers(file, run_id=1):
    return [result.answer for result in file.runs.results(file.runs.get(run_id))]


def test_the_three_methods_on_a_real_ollama_and_the_built_in_engine(ollama, small_model, make_file):
    project = choice_project(2, ("ollama:smollm2:135m", f"builtin:{small_model}"))
    project = replace(
        project,
        models=tuple(replace(m, settings=Settings(0, max_tokens=8)) for m in project.models),
    )
    [asked] = project.scenarios
    weighed = (
        replace(asked, id=method, name=method, answer=choosing(method))
        for method in ("letter", "likelihood")
    )
    file = make_file(replace(project, scenarios=(asked, *weighed), repeats=2))
    assert run(file).generated == 2 * 2 * (2 + 1 + 1)
    written, by_letter, by_likelihood = answers(file)[:8], answers(file)[8:12], answers(file)[12:]
    assert all(answer.text and not answer.loglikelihoods for answer in written)
    # Ollama's own letters, its file in our engine, and the original weights all agree.
    reported = [
        pair
        for pair in zip(by_letter[0].loglikelihoods, by_letter[2].loglikelihoods, strict=True)
        if pair[0]
    ]
    assert reported
    assert all(abs(ollamas - ours) < 0.6 for ollamas, ours in reported)
    for answer in (by_likelihood[0], by_likelihood[2]):
        assert answer.loglikelihoods == pytest.approx(by_letter[2].loglikelihoods, abs=0.6)

    short = replace(project.models[0], settings=Settings(context=16))
    long = replace(asked.cases[0], values={"text": "word " * 400})
    models = (short, replace(short, id="b", spec=f"builtin:{small_model}"))
    run(
        file,
        with_scenario(replace(project, models=models), answer=choosing("letter"), cases=(long,)),
    )
    assert [answer.status for answer in answers(file, 2)] == [Status.TOO_LONG] * 2


def test_missing_letters_and_missing_probabilities_are_flagged(server, make_file):
    tops = iter([{" A": -1, " B": -2, " C": -3}, {" A": -1, "the": -2}, {"the": -1}, None, None])
    server.top_tokens = lambda body: next(tops)
    file = make_file(with_scenario(choice_project(4), answer=choosing("letter", shuffle=False)))
    assert run(file).failed == 1
    [standing] = standings_of(file, 1)
    assert (standing.score_without_missing, standing.cases, standing.score) == (1, 2, 0.5)
    assert "2 had a letter outside the model's top 20" in flags(figures_of(file, 1), 0)
    assert answers(file)[1].loglikelihoods == (-1, None, None)
    assert "no probabilities" in answers(file)[3].problem


@pytest.mark.parametrize(
    ("source", "reason"),
    [
        ("some-cloud-model", "no model file on this computer"),
        ("{folder}/gone", "cannot be read"),
        ("{folder}/blob\nADAPTER {folder}/gone", "gone cannot be read"),
        ("{folder}/blob", "not a model file"),
    ],
)
def test_likelihood_says_why_not_and_is_never_swapped_for_another_method(
    server, make_file, tmp_path, source, reason
):
    (tmp_path / "blob").touch()
    server.modelfile = f"# FROM alpha\nFROM {source.format(folder=tmp_path)}\n"
    project = with_scenario(choice_project(), answer=choosing("likelihood"))
    [said] = check_prerequisites(project, Servers(), JobControl()).unsupported.values()
    assert reason in said
    file = make_file(project)
    assert run(file).failed == 3
    assert reason in answers(file)[0].problem
    assert "Letter probability" in answers(file)[0].problem
    assert server.chats == []
