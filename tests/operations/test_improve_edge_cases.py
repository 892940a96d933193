"""Improve with unusual prompts, budgets and kinds of answer. The model runs in this process."""

from dataclasses import replace

import pytest

from studio.backends.base import finished_answer
from studio.backends.registry import BACKENDS
from studio.core.cases.copies import copy_key
from studio.core.prompts.template import variables
from studio.core.runs.answer import Answer, Status, Timing
from studio.core.setup.answer_format import AnswerFormat
from studio.core.setup.model import Model
from studio.core.setup.project import Case, Message
from studio.core.setup.recipe import Recipe
from studio.operations.improve.evaluator import ScoredAnswer
from studio.operations.improve.ideas import Idea, fixed_examples
from studio.operations.improve.rewriter import rewriting_request
from studio.operations.improve.split import split_cases
from studio.operations.improve.wording import comparison_in_words, conclusion
from studio.scoring.rules import entries_for_rules
from studio.scoring.scores import score_of
from studio.store.held_back import StoredSplit
from tests.support.improving import improved_in_one_transaction, inbox_cases, inbox_project
from tests.support.projects import choice_project, choosing, with_scenario
from tests.support.toy_backend import HoldingToy


class Imitator(HoldingToy):
    """Follows a rule that it is told, or else copies the last example. It can also rewrite."""

    def answer(self, request, control, on_text):
        shown = [each.text for each in request.messages if each.role == "assistant"]
        text = shown[-1] if shown else "billing"
        if request.model == "rewriter":
            text = f'{{"instructions": "Try {request.seed}."}}'
        elif "Follow these rules" in request.messages[0].text:
            text = request.messages[0].text
        return finished_answer(text, "", False, Timing())


@pytest.fixture(autouse=True)
def imitator(monkeypatch):
    monkeypatch.setitem(BACKENDS, "toy", Imitator)


def inbox(size=45, **changes):
    return with_scenario(inbox_project(size, ("toy:a", "toy:b")), **changes)


@pytest.mark.parametrize("budget", [50, 61, 100])
@pytest.mark.parametrize("several", [False, True])
def test_a_small_budget_is_kept(make_file, budget, several):
    file = make_file(inbox(answer=AnswerFormat("label", several=several)))
    found = improved_in_one_transaction(file, budget=budget, rewriter=Model("toy:rewriter"))
    assert found.is_new
    assert found.generated + found.reused <= budget


def test_fixed_examples_go_before_the_question_when_a_blank_message_follows_it():
    scenario = inbox().scenarios[0]
    prompt = scenario.prompts[0]
    prompt = replace(prompt, messages=(*prompt.messages, Message("user", " ")))
    _, idea = fixed_examples(scenario, Idea(prompt), Model("toy:a"), scenario.cases, 1)
    assert [each.content for each in idea.prompt.messages[2:]] == ["billing", "{{text}}", " "]


def test_a_prompt_remembers_its_cases_when_a_rule_adds_a_variable(make_file):
    cases = tuple(Case(c.name, c.values | {"who": c.name}) for c in inbox_cases(45))
    recipe = Recipe(tuple(entries_for_rules('Mention "{{who}}"')))
    found = improved_in_one_transaction(
        make_file(inbox(cases=cases, recipe=recipe, answer=AnswerFormat()))
    )
    used = variables([found.best.prompt])
    assert used == ["who", "text"]
    assert copy_key(found.searched.cases[0], used) in found.made_from


def test_the_same_test_after_an_import_is_not_counted_as_another(make_file):
    file = make_file(inbox())
    first = improved_in_one_transaction(file, budget=100)
    file.save(with_scenario(file.project, cases=inbox_cases(45)))
    again = improved_in_one_transaction(file, budget=100)
    assert (first.is_new, again.generated, again.proof.number) == (True, 0, 1)


def test_the_rewriter_is_told_what_was_picked_by_probabilities():
    scenario = with_scenario(choice_project(), answer=choosing("letter")).scenarios[0]
    case, answer = scenario.cases[0], Answer(Status.OK, loglikelihoods=(-3.0, -1.0, -2.0))
    failure = ScoredAnswer(case, answer, score_of(None, scenario.recipe, case))
    request = rewriting_request(Model("toy:rewriter"), scenario, scenario.prompts[0], [failure])
    assert "The model's answer: wrong" in request.messages[-1].text


def test_the_words_agree_with_the_interval_at_its_edges(make_file):
    found = improved_in_one_transaction(make_file(inbox()), budget=100)

    def words(**figures):
        return " ".join(conclusion(replace(found, proof=replace(found.proof, **figures))))

    assert "(a gain of 0.5 to 30 points)" in words(before=0.5, after=0.65, low=1e-9, high=0.3)
    assert "too small to matter" in words(before=0.5, after=0.505, low=0.001, high=0.009)
    assert "So it is worse" not in words(before=0.5, after=0.4, low=-0.2, high=0.0)
    assert "So it is worse" in words(before=0.5, after=0.4, low=-0.2, high=-1e-9)


def test_models_are_compared_by_the_scenario_s_average_and_only_on_shared_cases(make_file):
    cases = inbox_cases(45)
    cases = tuple(replace(c, tags={"rare": str(c.expected == ("billing",))}) for c in cases)
    found = improved_in_one_transaction(
        make_file(inbox(cases=cases, average_by="rare")), budget=100
    )

    def having(pairs):
        return replace(found, proof=replace(found.proof, pairs=tuple(pairs)))

    # The original is right on all of one group, which has a third of the cases.
    original = having((old, old) for old, _ in found.proof.pairs)
    assert "leads with 50%" in comparison_in_words([original, original])
    halves = [having(found.proof.pairs[at::2]) for at in (0, 1)]
    assert "different held-back cases" in comparison_in_words(halves)


def test_a_second_search_meets_the_cases_in_the_same_order():
    for size in range(30, 60):
        [scenario] = inbox_project(size).scenarios
        first = split_cases(scenario, scenario.prompts[0], StoredSplit(frozenset(), frozenset()))
        assert split_cases(scenario, scenario.prompts[0], first.stored) == first
