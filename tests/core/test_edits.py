import pytest

from studio.core.cases import edits as case_edits
from studio.core.cases.columns import CaseColumn
from studio.core.cases.edits import merged_in
from studio.core.errors import InputError
from studio.core.prompts.advice import advice
from studio.core.prompts.template import variables
from studio.core.setup.edits import with_variable_renamed
from studio.core.setup.project import Case, Message, Prompt
from tests.support.projects import check, echo_project, with_scenario


def scenario_asking(text, logic=False):
    prompt = Prompt("p", (Message("user", text),), logic=logic)
    return with_scenario(echo_project(), prompts=(prompt,)).scenarios[0]


def test_sorting_goes_by_size_and_leaves_blanks_last():
    cases = tuple(Case(name) for name in ["b 10", " ", "10", "B 9", "-2", "9.5"])
    assert [c.name for c in case_edits.sorted_by(cases, CaseColumn("name"))] == [
        "-2",
        "9.5",
        "10",
        "B 9",
        "b 10",
        " ",
    ]
    assert case_edits.sorted_by(cases, CaseColumn("name"), descending=True)[-2:] == (
        cases[4],
        cases[1],
    )


def test_replacing_takes_both_texts_literally():
    [case] = case_edits.replaced((Case("A.c abc"),), [CaseColumn("name")], "a.c", r"\1")
    assert case.name == r"\1 abc"


def test_imported_answers_join_the_cases_that_ask_the_same():
    cases = echo_project().scenarios[0].cases
    merged = case_edits.merged_in(
        cases, (Case("x", {"text": "two"}, answers={"M": "2"}),), ["text"]
    )
    assert [(c.id, c.answers) for c in merged] == [
        (cases[0].id, {}),
        (cases[1].id, {"M": "2"}),
        (cases[2].id, {}),
    ]


def test_a_rename_reaches_conditions_and_never_overwrites_values():
    scenario = with_variable_renamed(
        scenario_asking("text {% if text %}{{ text|upper }}{% endif %}", True), "text", "q"
    )
    assert scenario.prompts[0].messages[0].content == "text {% if q %}{{ q|upper }}{% endif %}"
    both = with_scenario(echo_project(), cases=(Case("c", {"text": "a", "q": "b"}),)).scenarios[0]
    with pytest.raises(InputError, match="already a column"):
        with_variable_renamed(both, "text", "q")


@pytest.mark.parametrize(
    "text",
    [
        "{{txet}}",
        "{{Text}}",
        "{{story}}",
        "Say {text}",
        "Say [TEXT]",
        "Say [paste it here]",
        "Say it.",
    ],
)
def test_each_slip_is_pointed_out_and_its_first_mend_cures_it(text):
    scenario = scenario_asking(text)
    mended = advice(scenario, scenario.prompts[0], ["text"]).fixes[0][1](scenario)
    assert variables(mended.prompts) == ["text"]
    assert advice(mended, mended.prompts[0], ["text"]) is None


def test_a_benchmarks_case_keeps_its_shots_through_a_spreadsheet():
    case = Case("Q", choices=("a", "b"), mc1=(1,), shots=(3, 2))
    assert merged_in((case,), (Case("Q", choices=("a", "b"), id=case.id),)) == (case,)


def test_a_rename_reaches_the_checks_of_a_case_that_has_no_value_yet():
    case = Case("Unfilled", checks=(check("contains", any=("{{text}}",)),))
    scenario = with_scenario(echo_project(), cases=(case,)).scenarios[0]
    [case] = with_variable_renamed(scenario, "text", "message").cases
    assert case.checks[0].options.any == ("{{message}}",)
