"""Changing the kind of answer and the fields, and reading fields from a JSON schema."""

import datetime
import json
from dataclasses import replace
from typing import Literal

import pytest
from pydantic import BaseModel

from studio.core.errors import InputError
from studio.core.runs.answer import Answer, Status
from studio.core.setup.answer_format import AnswerField, AnswerFormat
from studio.core.setup.project import Case, Project
from studio.core.setup.recipe import Recipe
from studio.exchange.project_text.reader import read_project
from studio.exchange.project_text.writer import write_project
from studio.kinds.expected_cells import with_answer_expected
from studio.kinds.registry import KINDS, kind_of
from studio.kinds.switching import dropped_checks, with_kind
from studio.kinds.typed.field_edits import with_field_moved, with_field_renamed, without_field
from studio.kinds.typed.json_schema import fields_from_schema
from studio.operations.run.readiness import scoring_problems
from tests.support.projects import check, choice_project, choosing, echo_project, receipt_project

RECEIPTS = receipt_project().scenarios[0]


def reply(text):
    return Answer(Status.OK, text)


@pytest.mark.parametrize("name", KINDS)
def test_a_change_of_kind_and_back_leaves_the_cases_as_they_were(name, tmp_path):
    cases = (Case("a", {"text": "x"}, ("1", "one"), ("3",)), Case("b", {"text": "y"}, ("2",)))
    text = replace(echo_project().scenarios[0], cases=cases)
    quiz = choice_project().scenarios[0]
    quiz = replace(quiz, cases=(*quiz.cases, Case("c", {"text": "z"}, ("b",), choices=("a", "b"))))
    for scenario in (text, RECEIPTS, quiz):
        changed = with_kind(scenario, name)
        assert with_kind(changed, scenario.answer.kind).cases == scenario.cases
        write_project(Project("P", (changed,)), tmp_path / "p.yaml")
        [read] = read_project(tmp_path / "p.yaml").project.scenarios
        assert (read.answer.kind, read.cases) == (name, changed.cases)
    problems = [each.message for each in scoring_problems(with_kind(text, name))]
    needs_actions = ["Add at least one action that the models can call."]
    assert problems == (needs_actions if name == "tool-call" else [])


def test_labels_become_a_field_or_choices_and_choices_known_wrong_answers():
    labels = with_kind(echo_project().scenarios[0], "label")
    fields = with_kind(labels, "fields")
    assert fields.answer.fields == (AnswerField("answer", "one-of"),)
    assert (fields.cases[0].fields, fields.cases[0].expected) == ({"answer": "one"}, ())
    choices = with_kind(labels, "multiple-choice")
    assert choices.cases[0].choices == ("one", "three", "two")
    assert with_kind(choices, "label").cases == labels.cases
    text = with_kind(replace(choice_project().scenarios[0], answer=choosing("letter")), "text")
    assert (text.method, text.cases[0].wrong) == ("ask", ("wrong", "false"))


def test_checks_stay_where_they_fit_and_a_number_check_gives_its_tolerance():
    short, near = check("length", 0, True, max=9), check("number", 0, True, tolerance=0.5)
    text = echo_project(recipe=Recipe((check("exact"), short, near))).scenarios[0]
    number, fields = with_kind(text, "number"), with_kind(text, "fields")
    assert number.recipe.metrics == (check("number", tolerance=0.5), short)
    assert fields.recipe.metrics == (check("fields"), short)
    assert (dropped_checks(text, number), dropped_checks(text, fields)) == ([], [near])


def test_an_accepted_reading_follows_its_fields():
    kind, wrong = kind_of(RECEIPTS), reply('{"shop": "X", "total": 1, "paid": true}')
    scenario = replace(RECEIPTS, cases=(kind.accepting(RECEIPTS, RECEIPTS.cases[0], wrong),))
    scenario = with_field_moved(with_field_renamed(scenario, "shop", "store"), "total", -1)
    scenario = without_field(scenario, "paid")
    assert kind.is_accepted(scenario, scenario.cases[0], reply('{"store": "X", "total": 1}'))


def test_an_adopted_number_is_written_with_the_columns_decimal_mark():
    scenario = replace(RECEIPTS, answer=AnswerFormat("number", decimal=","))
    case = with_answer_expected(scenario, Case("a", expected=("7",)), reply('{"answer": 1.125}'))
    assert case.expected == ("1,125",)
    assert with_answer_expected(scenario, case, reply("No idea.")) == case


class Customer(BaseModel):
    city: str
    tier: Literal["gold", "plain"] | None


class Order(BaseModel):
    day: datetime.date
    total: float
    paid: bool
    items: list[str]
    note: str | None = None
    customer: Customer


def test_a_schema_as_pydantic_writes_it_gives_fields_that_a_nested_reply_fills():
    fields = fields_from_schema(json.dumps(Order.model_json_schema()))
    assert fields == (
        AnswerField("day", "date"),
        AnswerField("total", "number"),
        AnswerField("paid", "yes-no"),
        AnswerField("items", "list"),
        AnswerField("note", may_be_empty=True),
        AnswerField("customer.city"),
        AnswerField("customer.tier", "one-of", ("gold", "plain"), True),
    )
    scenario = replace(RECEIPTS, answer=AnswerFormat("fields", fields=fields))
    case = with_answer_expected(scenario, Case("a"), reply('{"customer": {"city": "Oslo"}}'))
    assert case.fields["customer.city"] == "Oslo"


@pytest.mark.parametrize(
    ("given", "words"),
    [
        ({"type": "string", "pattern": "x"}, "“a” uses “pattern”"),
        ({"type": "string", "format": "email"}, "“a” has the format “email”"),
        ({"type": ["string", "number"]}, "“a” uses “type” for something other"),
        ({"type": "array", "items": {"type": "object"}}, "“a” is a list of something other"),
        ({"type": "object"}, "“a” has no “properties”"),
        ({"$ref": "other.json"}, "“other.json”, which is not in this schema"),
        ({"$ref": "#"}, "“a” contains itself"),
        ({"$ref": "#/properties/a"}, "“a” refers to itself"),
        ({"type": {}}, "“a” has no type"),
        (True, "“a” has no type"),
    ],
)
def test_what_a_field_cannot_be_is_refused_by_name(given, words):
    with pytest.raises(InputError, match=words):
        fields_from_schema(json.dumps({"properties": {"a": given}}))
