import json
import re
from collections import Counter
from contextlib import closing
from dataclasses import replace
from types import SimpleNamespace

import pytest

from studio.analysis.conclusions.against_lookup import against_lookup
from studio.analysis.conclusions.prompt_origin import seen_cases
from studio.backends.base import finished_answer
from studio.backends.registry import BACKENDS
from studio.backends.servers import Servers
from studio.core.control import JobControl
from studio.core.errors import InputError, StudioError
from studio.core.runs.answer import Timing
from studio.core.setup.answer_format import AnswerFormat
from studio.core.setup.model import Model
from studio.core.setup.project import Case, Message
from studio.core.setup.recipe import Recipe
from studio.operations.improve.ideas import Idea, nearest_ideas
from studio.operations.improve.improve import prove
from studio.operations.improve.improvement import with_improved_prompt
from studio.operations.improve.split import split_cases
from studio.operations.improve.wording import conclusion
from studio.scoring.rules import entries_for_rules
from studio.store.held_back import StoredSplit
from studio.store.project_file import ProjectFile
from tests.support import improving, null_searches
from tests.support.improving import (
    copies_last_example,
    improved,
    improved_in_one_transaction,
    inbox_cases,
    inbox_project,
    knows_the_topic,
)
from tests.support.projects import (
    choice_project,
    choosing,
    echo_project,
    figures_of,
    run,
    with_scenario,
)
from tests.support.scripted_ollama import question, says
from tests.support.toy_backend import HoldingToy, Toy


@pytest.fixture
def scripted(monkeypatch):
    """Like `server`, without the HTTP that would take most of a search's time."""
    script = SimpleNamespace(chats=[], reply=None)

    class InProcess(HoldingToy):
        def answer(self, request, control, on_text):
            body = {
                "model": request.model,
                "messages": [{"role": m.role, "content": m.text} for m in request.messages],
                "format": request.output_schema,
                "options": {"temperature": request.settings.temperature},
            }
            script.chats.append(body)
            text = "".join(line["message"]["content"] for line in script.reply(body))
            return finished_answer(text, "", False, Timing())

    monkeypatch.setitem(BACKENDS, "ollama", InProcess)
    return script


def split_of(cases, earlier=StoredSplit(), **prompt):  # noqa: B008
    scenario = with_scenario(inbox_project(), cases=tuple(cases)).scenarios[0]
    scenario = replace(scenario, prompts=(replace(scenario.prompts[0], **prompt),))
    return split_cases(scenario, scenario.prompts[0], earlier)


def texts(cases):
    return {case.values["text"] for case in cases}


def rewriting(instructions, otherwise):
    def reply(body):
        if body["model"].startswith("beta"):
            return says(json.dumps({"mistake": "It guesses.", "instructions": instructions}))
        return otherwise(body)

    return reply


def test_a_third_is_held_back_evenly_over_labels_and_groups():
    split = split_of(inbox_cases(180))
    counts = Counter((case.expected, case.tags["source"]) for case in split.held_back)
    assert (len(split.held_back), set(counts.values())) == (60, {10})
    assert not texts(split.held_back) & texts(split.searched)


def test_copies_are_one_case_on_one_side():
    cases = inbox_cases(45)
    copies = [Case("Copy", {"text": f" {c.values['text'].upper()}?"}, c.expected) for c in cases]
    split = split_of([*cases, *copies])
    assert (len(split.held_back), len(split.searched)) == (15, 30)


def test_cases_stay_on_their_side_through_edits_imports_and_additions():
    cases = inbox_cases(60)
    first = split_of(cases)
    held = {case.name for case in first.held_back}
    reworded = [replace(case, values={"text": case.values["text"] + " now"}) for case in cases]
    imported = [Case(c.name, c.values, c.expected) for c in reversed(cases)]
    for changed in (reworded, imported):
        later = split_of([*changed, *inbox_cases(30, 60)], first.stored)
        names = {case.name for case in later.held_back}
        assert len(names) == 30
        assert names & {case.name for case in cases} == held


def test_a_case_that_the_prompt_shows_is_not_held_back():
    cases = inbox_cases(60)
    text = split_of(cases).held_back[0].values["text"]
    messages = (Message("user", text), Message("assistant", "billing"), Message("user", "{{text}}"))
    assert text in texts(split_of(cases, messages=messages).searched)


def test_a_case_that_is_a_shot_of_others_is_not_held_back():
    cases = inbox_cases(60)
    shot = replace(split_of(cases).held_back[0], id="copy")
    with_shots = tuple(replace(case, shots=(0,)) for case in cases)
    scenario = with_scenario(inbox_project(), cases=with_shots, examples=(shot,)).scenarios[0]
    split = split_cases(scenario, scenario.prompts[0], StoredSplit())
    assert (len(split.held_back), shot.values["text"] in texts(split.searched)) == (20, True)


def test_the_count_of_missing_cases_is_enough_after_searched_ones_were_deleted():
    first = split_of(inbox_cases(75))
    left = [*first.held_back, *first.searched[:5]]
    with pytest.raises(InputError, match="Add 15 more cases"):
        split_of(left, first.stored)
    split_of([*left, *inbox_cases(15, 75)], first.stored)


def test_too_few_cases_are_counted():
    with pytest.raises(InputError, match=r"at least 30 different cases.* Add 18 more cases"):
        split_of([*inbox_cases(12), *inbox_cases(12)])
    split_of(inbox_cases(30))


def test_no_held_back_text_reaches_any_request_before_the_final_test(make_file, scripted):
    # Some answers are always wrong, so that the rewriter has failures to read.
    def reply(body):
        return says("?") if re.search("[01]>", question(body)) else copies_last_example(body)

    scripted.reply = rewriting("Think.", reply)
    file = make_file(inbox_project(150))
    found = improved_in_one_transaction(file, rewriter=Model("ollama:beta"), budget=600)
    sent = [json.dumps(body["messages"]) for body in scripted.chats]
    held = texts(found.held_back)
    search, test = sent[: -2 * len(held)], scripted.chats[-2 * len(held) :]
    assert any(body["model"].startswith("beta") for body in scripted.chats)
    assert len(search) > 200
    assert not [text for text in held for request in search if text in request]
    # In the final test, each is asked twice and is nobody's example.
    assert Counter(map(question, test)) == dict.fromkeys(held, 2)
    assert not [t for t in held for body in test if t in json.dumps(body["messages"][:-1])]


def test_a_gain_is_proved_within_the_budget_and_adds_no_run(make_file, scripted):
    scripted.reply = copies_last_example
    file = make_file(inbox_project(150))
    found = improved_in_one_transaction(file, budget=300)
    proof = found.proof
    assert (proof.proved, proof.after, proof.lookup, len(proof.pairs)) == (True, 1, 1, 50)
    assert proof.before == pytest.approx(1 / 3, abs=0.02)
    assert 0.45 < proof.low < proof.after - proof.before < proof.high < 0.85
    assert (len(proof.fixed), len(proof.broken)) == (round(50 * (1 - proof.before)), 0)
    assert found.best.prompt.nearest_examples
    assert found.generated == len(scripted.chats) <= 300
    assert file.runs.all() == []
    # Weak ideas were dropped early.
    assert min(each.cases for each in found.tried) * 2 <= max(each.cases for each in found.tried)
    words = conclusion(found)
    pattern = r"From 3\d% to 100% on 50 cases that it never saw \(a gain of \d\d to \d\d points\)\."
    assert re.fullmatch(pattern, words.headline)
    assert words.lookup.startswith("You may not need a model")


def test_a_prompt_that_cannot_be_beaten_is_kept_and_wears_nothing_out(make_file, scripted):
    scripted.reply = knows_the_topic
    file = make_file(inbox_project())
    found = improved_in_one_transaction(file)
    assert (found.is_new, found.proved, found.proof.before, found.proof.high) == (
        False,
        False,
        1,
        0,
    )
    assert file.held_back.tests(file.project.scenarios[0].id) == []


def test_each_further_test_on_the_same_cases_is_stricter_and_says_so(make_file, scripted):
    scripted.reply = copies_last_example
    file = make_file(inbox_project())
    first, again = improved_in_one_transaction(file), improved_in_one_transaction(file)
    assert (again.generated, again.proof.number, again.proof.low) == (0, 1, first.proof.low)
    prompt = file.project.scenarios[0].prompts[0]
    second = improved_in_one_transaction(file, prompt=replace(prompt, messages=prompt.messages[1:]))
    assert texts(second.held_back) == texts(first.held_back)
    assert (second.proof.number, second.proof.after) == (2, first.proof.after)
    assert second.proof.low < first.proof.low
    assert "have now tested 2 improved prompts" in conclusion(second).explanation
    file.save(with_scenario(file.project, cases=inbox_cases(300)))
    assert improved_in_one_transaction(file).proof.number == 1


def test_a_stopped_search_keeps_its_best_and_its_answers(make_file, server):
    server.reply = copies_last_example
    file, control = make_file(inbox_project()), JobControl()
    stopped = improved(file, control, lambda found: found.is_new and control.stop())
    assert (stopped.proof, stopped.is_new) == (None, True)
    assert not texts(stopped.held_back) & set(map(question, server.chats))
    assert prove(file, stopped, Servers(), JobControl(), lambda progress: None).proved
    assert improved(file).reused >= stopped.generated > 0
    assert max(Counter(map(json.dumps, server.chats)).values()) == 1


def test_failures_of_the_original_make_no_gain(make_file, server):
    def reply(body):
        plain = len(body["messages"]) == 2
        return (
            (500, "out of memory")
            if plain and "<1" not in question(body) and len(server.chats) > 2
            else knows_the_topic(body)
        )

    server.reply = reply
    with pytest.raises(StudioError, match=r"nothing is proved.*out of memory"):
        improved_in_one_transaction(make_file(inbox_project()))


def test_a_model_that_never_answers_ends_the_search_at_once(make_file, server):
    server.reply = lambda body: (500, "out of memory")
    with pytest.raises(StudioError, match=r"alpha gave no answers.*out of memory"):
        improved_in_one_transaction(make_file(inbox_project()))
    assert len(server.chats) <= 6


def test_holding_and_temperature_0_are_tried(make_file, scripted):
    def reply(body):
        steady = body.get("format") and body["options"]["temperature"] == 0
        return (
            knows_the_topic(body)
            if steady and len(body["messages"]) == 2 and "reasoning" not in json.dumps(body)
            else says("Hm.")
        )

    scripted.reply = reply
    found = improved_in_one_transaction(
        make_file(inbox_project(hold=False)), model=Model("ollama:alpha")
    )
    assert (found.best.title, found.proved) == ("Only the right form allowed and no variety", True)


def reply_project():
    recipe = Recipe(tuple(entries_for_rules("At most 3 words")))
    cases = tuple(replace(case, expected=()) for case in inbox_cases(60))
    return with_scenario(inbox_project(), cases=cases, recipe=recipe, answer=AnswerFormat())


def test_rules_are_spelt_out_where_there_are_no_right_answers(make_file, scripted):
    scripted.reply = lambda b: says("Sorry." if "3 words" in str(b) else "We are so very sorry.")
    found = improved_in_one_transaction(make_file(reply_project()))
    assert (found.best.title, found.proved, found.proof.lookup) == (
        "Your rules spelt out",
        True,
        None,
    )


def test_the_same_search_after_reopening_is_no_further_test(make_file, server):
    server.reply = lambda b: says("Sorry." if "3 words" in str(b) else "We are so very sorry.")
    first = improved(file := make_file(reply_project()), budget=60)
    file.close()
    with closing(ProjectFile.open(file.path)) as reopened:
        assert (first.is_new, improved(reopened, budget=60).proof.number) == (True, 1)


def test_the_rewriter_reads_the_broken_rule_and_its_words_stay_text(make_file, scripted):
    def reply(body):
        return says("Sorry." if "Be brief" in str(body) else "We are so very sorry.")

    scripted.reply = rewriting("Be brief about {{text}}.", reply)
    found = improved_in_one_transaction(make_file(reply_project()), rewriter=Model("ollama:beta"))
    read = next(question(body) for body in scripted.chats if body["model"].startswith("beta"))
    assert "We are so very sorry." in read
    assert "It breaks the rule “At most 3 words”" in read
    assert found.proved
    assert scripted.chats[-1]["messages"][0]["content"] == "Be brief about { {text}}."


def test_a_rewriter_that_writes_nonsense_is_reported_and_the_search_goes_on(make_file, scripted):
    scripted.reply = lambda body: says("We are so very sorry.")
    found = improved_in_one_transaction(make_file(reply_project()), rewriter=Model("ollama:beta"))
    assert found.notes == ("beta wrote no instructions that could be used.",)
    assert not found.proved


def test_multiple_choice_and_free_text_gain_from_examples(make_file, scripted):
    def reply(body):
        if len(body["messages"]) < 3:
            return says("Well")
        return says((re.search(r"(\w)\. right", question(body)) or [0, question(body)])[1])

    scripted.reply = reply
    for project in (choice_project(45), echo_project([f"word {n}" for n in range(45)])):
        proof = improved_in_one_transaction(make_file(project)).proof
        assert (proof.before, proof.after, proof.proved) == (0, 1, True)


def test_a_later_run_says_which_cases_made_the_prompt_and_that_a_lookup_wins(make_file, scripted):
    scripted.reply = copies_last_example
    file = make_file(inbox_project())
    found = improved_in_one_transaction(file)
    run(file, file.project.with_scenario(with_improved_prompt(file.project.scenarios[0], found)))
    figures = figures_of(file, file.runs.all()[0].id)
    [seen] = seen_cases(figures)
    names = {case.name for case, was in zip(figures.scenario.cases, seen.cases, strict=True) if was}
    assert len(names) == len(found.made_from) > 20
    assert not names & {case.name for case in found.held_back}
    assert seen.text.startswith(
        f"{len(names)} of these 90 cases helped to make “Improved for alpha”"
    )
    assert seen.text.endswith(f"On the other {90 - len(names)}, alpha gets 100% right with it.")
    assert against_lookup(figures)[:2] == (1, True)


def test_a_sample_is_set_beside_a_lookup_among_all_cases_which_a_good_model_beats(
    make_file, scripted
):
    project = inbox_project(60)
    labels = list(improving.TOPICS)
    cases = [Case(str(n), {"text": f"{n * 7919:x}"}, (labels[n % 3],)) for n in range(200)]
    right = {case.values["text"]: case.expected[0] for case in cases}
    scripted.reply = lambda body: says(right[question(body)])
    file = make_file(replace(with_scenario(project, cases=tuple(cases)), sample=30))
    run(file)
    figures = figures_of(file, file.runs.all()[0].id)
    found = against_lookup(figures)
    assert (len(figures.scenario.solved), found.wins, found.score < 0.7) == (200, False, True)
    assert found.text.endswith("and alpha is clearly better.")


def test_luck_alone_is_seldom_called_a_gain(sized, tmp_path):
    searches = sized(20, 200)
    outcomes = null_searches.outcomes(searches, tmp_path)
    assert sum(each.is_new for each in outcomes) > searches / 2  # so the final test decided
    assert sum(each.proved for each in outcomes) <= 0.05 * searches


def test_the_command_prints_the_figures_and_adds_the_prompt(cli, make_file, server):
    server.reply = copies_last_example
    file = make_file(inbox_project())
    file.close()
    status, out, _ = cli("improve", file.path, "--model", "ollama:alpha", "--budget", 200, "--json")
    found = json.loads(out)
    assert status == 0
    assert list(found) == "before after low high proved prompt held_back generated lookup".split()  # noqa: SIM905
    assert (found["prompt"], found["held_back"], found["proved"]) == (
        "Improved for alpha",
        30,
        True,
    )
    assert found["generated"] == len(server.chats) <= 200
    out = cli("run", file.path)[1]
    assert "helped to make “Improved for alpha”" in out
    assert "You may not need a model" in out
    again = cli("improve", file.path, "--model", "ollama:alpha", "--budget", 200)[1]
    assert "0 new answers" in again


def test_the_rewriter_need_not_give_probabilities(cli, make_file, server, monkeypatch):
    monkeypatch.setitem(BACKENDS, "toy", Toy)
    project = with_scenario(choice_project(30), answer=choosing("letter"))
    file = make_file(project.with_model(Model("toy:parrot")))
    file.close()
    options = ("--model", "ollama:alpha", "--rewriter", "toy:parrot", "--budget", 50)
    status, _, said = cli("improve", file.path, *options)
    assert status == 0, said


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--budget", 5], "must be between 50 and"),
        (["--scenario", "Other"], "no scenario called “Other”, only “Inbox”"),
        (["--rewriter", "ollama:gamma"], "gamma"),
    ],
)
def test_the_command_refuses_bad_input_before_it_asks(cli, make_file, server, options, message):
    file = make_file(inbox_project())
    file.close()
    status, _, said = cli("improve", file.path, "--model", "ollama:alpha", *options)
    assert (status, server.chats) == (2, [])
    assert message in said


def test_fewer_examples_are_used_where_the_text_takes_many_tokens():
    def most(word):
        project = echo_project([f"{n} {word * 20}" for n in range(30)])
        scenario = project.scenarios[0]
        found = nearest_ideas(scenario, Idea(scenario.prompts[0]), project.models[0])
        return max(idea.prompt.nearest_examples for idea in found)

    assert (most("house "), most("19.85 ")) == (10, 2)
