import random
from dataclasses import replace

import pytest

from studio.core.errors import InputError
from studio.core.setup.model import Model, Settings
from studio.core.setup.project import Case, Message, Prompt
from studio.core.setup.recipe import Recipe
from studio.exchange.project_text.reader import read_project
from studio.exchange.project_text.writer import write_project
from studio.scoring.encoders import ENCODERS
from studio.scoring.recipes import weighted
from tests.support.projects import AWKWARD_TEXTS, choosing, echo_project, with_scenario

START = (
    "name: T\nscenarios:\n- name: S\n  prompts: [{messages: [{role: user, content: '{{q}}'}]}]\n"
)


@pytest.fixture
def read(tmp_path):
    def project(text):
        (tmp_path / "p.yaml").write_text(text, encoding="utf-8")
        return read_project(tmp_path / "p.yaml").project

    return project


def test_any_project_comes_back_as_it_was(tmp_path):
    chance = random.Random(6)

    def text():
        return "".join(
            chance.choices([*AWKWARD_TEXTS, " ", "\n", "\r\n", "<<"], k=chance.randint(1, 3))
        )

    for _ in range(60):
        right = text()
        cases = (
            Case(
                text(),
                {text(): text(), "blank": ""},
                (text(),),
                (text(),),
                {"t": text()},
                enabled=False,
            ),
            Case(text(), expected=(right,), choices=(text(), right)),
        )
        recipe = Recipe(
            weighted({"bert-r": 0.3, "bleu": 2}),
            ("first-line",),
            0.5,
            "distilroberta-base",
            (0.1, 0.2),
        )
        prompts = (Prompt(text(), (Message("system", text()), Message("user", ""))),)
        project = with_scenario(
            echo_project(),
            cases=cases,
            prompts=prompts,
            recipe=recipe,
            average_by="t",
            answer=choosing("letter", seed=3),
        )
        model = Model("builtin:a/b", text(), Settings(0.1, 0.2, 3, 400, True), ticked=False)
        write_project(replace(project, models=(model,)), tmp_path / "p.yaml")
        back = read_project(tmp_path / "p.yaml").project
        assert back == replace(project, models=(replace(model, id=back.models[0].id),))


def test_values_stay_the_text_that_was_typed(read):
    project = read(START + "  cases: [{values: {q: 007}, expected: [no, 1.50, null, 2024-01-02]}]")
    [case] = project.scenarios[0].cases
    assert (case.values, case.expected) == ({"q": "007"}, ("no", "1.50", "null", "2024-01-02"))


def test_metrics_as_a_list_and_an_encoder_with_its_own_bounds(read):
    scoring = "  scoring: {encoder: distilroberta-base, metrics: [{metric: edit, weight: 2}, bleu]}"
    recipe = read(START + scoring).scenarios[0].recipe
    assert recipe.metrics == weighted({"edit": 2, "bleu": 1})
    assert recipe.bounds == ENCODERS["distilroberta-base"].bounds


BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{n}: &a{n} [*a{n - 1}, *a{n - 1}]\n" for n in range(1, 40))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "key: value"),
        ("name: T", "scenarios is missing"),
        ("name: [", "line 2"),
        ("name: A\nname: B", "line 2: “name” is given twice"),
        (START.replace("'{{q}}'", "{{q}}"), "needs quotation marks"),
        (START.replace("role: user", "role: robot"), "role is not valid"),
        (START + "  cases: [{expcted: x}]", "case #1 › expcted is not a key"),
        (START + "  cases: [{id: a}, {id: a}]", "2 cases have the id “a”"),
        (START + "  cases: [{choices: [a, b], expected: c}]", "not among its choices"),
        (START + "  cases: gone.csv", "gone.csv cannot be read"),
        (START + "  scoring: {metrics: {rogue: 1}}", "no metric “rogue”"),
        (START + "  scoring: {metrics: {edit: -1}}", "weight of edit"),
        (START + "  scoring: {metrics: {edit: much}}", "must be a number"),
        (START + "  scoring: {cleanup: [wash]}", "no clean-up step “wash”"),
        (START + "  scoring: {threshold: 80}", r"\(threshold\) must be between 0 and 1"),
        (START + "models: [gpt]", "“gpt” does not name a model"),
        (START + "repeats: 101", "Repeats must be between 1 and 100"),
        ("name: !!python/object/apply:os.getcwd []", "could not determine a constructor"),
        ("name: &a [*a]", "does not refer to a finished value"),
        pytest.param("name: " + "[" * 100_000, "nesting", id="deep"),
        pytest.param("- a\n" * 200_001, "200,000 entries", id="long"),
        pytest.param(BOMB, "aliases", id="multiplying"),
    ],
)
def test_bad_input_names_its_cause(read, text, cause):
    with pytest.raises(InputError, match=cause):
        read(text)
