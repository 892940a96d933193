from dataclasses import replace

import pytest

from studio.analysis.answers.answer_groups import case_answers
from studio.analysis.scores.slice_description import describe
from studio.analysis.scores.slicing import CONDITIONS, InapplicableSlice
from studio.core.setup.project import Case
from studio.core.setup.slices import Condition, EntrantId, Slice
from tests.support.projects import EXACT, echo_project, figures_of, run, with_scenario
from tests.support.scripted_ollama import chunk, done, question, says

ALPHA, BETA = EntrantId("0", "p"), EntrantId("1", "p")


@pytest.fixture
def file(server, make_file):
    def reply(body):
        alpha, asked = body["model"] == "alpha", question(body)
        if asked == "odd" and alpha:
            return [chunk("odd" if body["options"]["seed"] % 2 else "x"), done("length")]
        right = asked in ("both", "odd") or (asked == "alpha only" and alpha)
        return says(asked if right else "ÄRGER [50%]*" if asked == "none" else "x")

    server.reply = reply
    project = echo_project(models=("ollama:alpha", "ollama:beta"))
    tags = {"both": {"t": "a"}, "alpha only": {"t": "a"}, "none": {"t": "b"}, "odd": {}}
    project = with_scenario(
        replace(project, models=tuple(replace(m, id=str(n)) for n, m in enumerate(project.models))),
        prompts=(replace(project.scenarios[0].prompts[0], id="p"),),
        cases=tuple(Case(w, {"text": w}, (w,), tags=t, id=w) for w, t in tags.items()),
    )
    file = make_file(project)
    run(file)
    file.notes.put(project.scenarios[0].id, "odd", "x", "Hm")
    return file


def held(file, *conditions, any=False):
    chosen = Slice("", conditions, any)
    figures = figures_of(file, 1, chosen)
    assert describe(chosen, figures.data)
    return sorted(figures.drill_down("").case_ids)


def test_every_kind_of_condition(file):
    expectations = [
        (Condition("tag", "t", values=("a",)), ["alpha only", "both"]),
        (Condition("tag", "t", True, ("a",)), ["none", "odd"]),
        (Condition("tag", "t", values=("", "b")), ["none", "odd"]),
        (Condition("text", "question", values=("ALPHA",)), ["alpha only"]),
        (Condition("text", "answer", values=("ärger [50%]*",)), ["none"]),
        (Condition("text", "answer", values=("?",)), []),
        (Condition("text", "answer", values=("x",), who=BETA), ["alpha only"]),
        (Condition("length", "question", number=4), ["alpha only"]),
        (Condition("length", "answer", True, number=2, who=ALPHA), ["odd"]),
        (Condition("status", values=("cut-off",)), ["odd"]),
        (Condition("status", values=("cut-off",), who=BETA), []),
        (Condition("score", "exact", number=0.8, who=ALPHA), ["none", "odd"]),
        (Condition("score", "", True, number=1, who=BETA), ["both", "odd"]),
        (Condition("beats", number=0.2, who=ALPHA, other=BETA), ["alpha only"]),
        (Condition("beats", number=0.5, who=BETA, other=ALPHA), []),
        (Condition("disagree"), ["alpha only", "odd"]),
        (Condition("all-fail"), ["none"]),
        (Condition("all-pass"), ["both"]),
        (Condition("wavers"), ["odd"]),
        (Condition("noted"), ["odd"]),
    ]
    assert {condition.kind for condition, _ in expectations} == set(CONDITIONS) - {
        "field",
        "mistake",
        "normalised",
        "unreadable",
    }
    for condition, cases in expectations:
        assert held(file, condition) == cases, condition


def test_conditions_combine(file):
    two = (Condition("tag", "t", values=("a",)), Condition("disagree"))
    assert held(file, *two) == ["alpha only"]
    assert held(file, *two, any=True) == ["alpha only", "both", "odd"]


def test_every_figure_is_of_the_slice(file):
    figures = figures_of(file, 1, Slice("", (Condition("tag", "t", values=("a",)),)))
    assert [(s.score, s.cases, s.scored, s.passed) for s in figures.standings] == [
        (1, 2, 4, 4),
        (0.5, 2, 4, 2),
    ]


@pytest.mark.parametrize(
    "condition",
    [
        Condition("tag", "gone"),
        Condition("score", "bleu"),
        Condition("beats", who=ALPHA, other=EntrantId("9", "p")),
    ],
)
def test_a_slice_that_does_not_fit_says_so(file, condition):
    with pytest.raises(InapplicableSlice):
        held(file, condition)


def test_an_empty_answer_fails_everywhere_even_at_a_pass_mark_of_0(server, make_file):
    server.reply = lambda body: says("" if question(body) == "silent" else "other")
    file = make_file(echo_project(("silent", "wrong"), recipe=replace(EXACT, threshold=0)))
    run(file)
    figures = figures_of(file, 1)
    assert figures.scores.passed.tolist() == [[0, 2]]
    assert [case_answers(figures.data, at)[0][0].passed for at in (0, 1)] == [False, True]
    failing = figures_of(file, 1, Slice("", (Condition("all-fail"),)))
    assert failing.chosen.tolist() == [True, False]
    assert figures.standings[0].reaches(0)
    assert not failing.standings[0].reaches(0)
