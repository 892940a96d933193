"""Each cause of failed answers is found with its count, and none on a healthy run."""

import json
import random
from dataclasses import replace

import pytest

from studio.analysis.conclusions.assessment import assess
from studio.analysis.conclusions.recommendation import recommendation
from studio.analysis.diagnosis import evidence
from studio.analysis.diagnosis.diagnose import diagnose
from studio.analysis.diagnosis.diagnosis import OTHER_MODEL
from studio.analysis.diagnosis.too_long import too_long
from studio.core.cases.choices import with_right
from studio.core.runs.answer import Status, Timing
from studio.core.setup.answer_format import AnswerFormat
from studio.core.setup.project import Case
from studio.core.setup.recipe import Recipe
from studio.core.setup.slices import Condition, Slice
from studio.scoring.rules import entries_for_rules
from tests.support import troubled_projects as troubled
from tests.support.diagnosis_simulation import false_alarms
from tests.support.projects import (
    check,
    choice_project,
    choosing,
    echo_project,
    figures_of,
    run,
    with_scenario,
)
from tests.support.scripted_ollama import chunk, done, question, says
from tests.support.typed_projects import RECEIPT, typed_project


@pytest.fixture
def diagnosed(make_file):
    def of(project):
        run(file := make_file(project))
        return diagnose(figures_of(file, 1))

    return of


def summary(diagnoses):
    return [(each.cause, each.count, each.is_primary) for each in diagnoses]


def quiz(size=24, models=troubled.TWO):
    cases = (
        with_right(
            Case(f"Q{n}", {"text": f"Q {n} ?"}, choices=("ant", "bee", "cat", "dog")), [n % 4]
        )
        for n in range(size)
    )
    project = choice_project(models=models)
    return with_scenario(project, cases=tuple(cases), answer=choosing(shuffle=False))


def number_asked(body):
    return int(question(body).split()[1])


@pytest.mark.parametrize(
    ("template", "expected", "action"),
    [
        ("{}.", troubled.TEAMS, "Switch on “Ignore a final full stop”"),
        ('"{}"\nI hope that helps', troubled.TEAMS, "Clean up the replies"),
        ("This one is about {}, I think.", troubled.TEAMS, "Allow only the labels"),
        ("That makes {} in all.", ("12", "7", "31", "5"), "Ask for a number"),
        (
            "The capital is {}.",
            ("Paris", "Rome", "Oslo", "Bern"),
            "Look for the answer inside replies",
        ),
    ],
)
def test_the_wrong_form_is_found_and_mended(server, make_file, template, expected, action):
    run(file := make_file(troubled.chatty(server, template, expected)))
    assessment = assess(figures_of(file, 1))
    (found,) = assessment.diagnoses
    assert (found.cause, found.count, found.remedy.action) == (
        "wrong-form",
        2 * len(expected),
        action,
    )
    assert assessment.verdict.headline == "The right answer is there, but in the wrong form."
    assert "more case" not in assessment.verdict.explanation
    mended = figures_of(file, run(file, found.remedy.change(file.project)).run_id)
    assert [each.score for each in mended.standings] == [1, 1]
    assert diagnose(mended) == []


def test_right_sentences_pass_after_the_cure_and_wrong_ones_do_not(server, make_file):
    replies = {
        "30 days": "Items can be returned within 30 days.",
        "No": "No, sale items cannot be returned.",
        "7 euros": "It is 7 euros.",
        "5 days": "Refunds are paid within 15 days.",
    }
    project = troubled.chatty(server, "", tuple(replies))
    server.reply = lambda body: says(list(replies.values())[number_asked(body)])
    recipe = Recipe((check("rouge-1"), check("length", max=20)), threshold=0.9)
    run(file := make_file(with_scenario(project, recipe=recipe)))
    (found,) = diagnose(figures_of(file, 1))
    assert found.remedy.title == "Look for the answer inside replies and re-score"
    asked = len(server.chats)
    mended = figures_of(file, run(file, found.remedy.change(file.project)).run_id)
    assert list(mended.scenario.recipe.shares) == ["contains-expected", "length"]
    assert ([each.passed for each in mended.standings], len(server.chats)) == ([3, 3], asked)


@pytest.mark.parametrize("template", ["It is not {}.", "{} or else billing or returns", "No{}x"])
def test_a_mention_is_not_the_right_answer(server, diagnosed, template):
    assert "wrong-form" not in [each.cause for each in diagnosed(troubled.chatty(server, template))]


def test_typed_kinds_have_a_wrong_form_when_they_are_not_held(server, diagnosed):
    numbers = [(str(n), f"It is {n}. I checked it in {n + 1} ways".encode()) for n in range(4)]
    values = {"company": "Aldi", "date": "03/01/2026", "total": "12.50"}
    prose = [(values, b"Aldi took 12.50 on 03/01/2026")] * 4
    for answer, rows in ((AnswerFormat("number"), numbers), (RECEIPT, prose)):
        (found,) = diagnosed(typed_project(server, answer, rows, hold=False))
        assert (found.cause, found.count) == ("wrong-form", 4)
        assert found.remedy.title == "Allow only the right form and run again"


def test_cut_off_replies_are_counted_for_their_model(server, diagnosed):
    (found,) = diagnosed(troubled.short_of_room(server))
    assert found.text == (
        "Replies of alpha are cut off before they end. "
        "The model reached the length limit and failed in 9 of 12 answers."
    )
    assert (found.is_primary, len(found.answers.case_ids)) == (True, 9)


def test_a_model_that_is_cut_off_while_thinking_needs_more_room(server, diagnosed):
    server.reply = lambda body: [chunk(thinking="Well, first"), done("length")]
    (found,) = diagnosed(echo_project(repeats=1))
    assert found.remedy.title == "Raise the length limit to 2,048 and run again"


@pytest.mark.parametrize(
    ("rule", "causes"), [("At most 3 words", []), ("9 to 20 words", ["cut-off"])]
)
def test_more_room_is_not_offered_for_a_reply_that_is_too_long(server, diagnosed, rule, causes):
    server.reply = lambda body: [chunk("Let me think about"), done("length")]
    project = echo_project(repeats=1, recipe=Recipe(tuple(entries_for_rules(rule))))
    assert [each.cause for each in diagnosed(project)] == causes


@pytest.mark.parametrize(("cut", "leads"), [(12, True), (7, True), (2, False)])
def test_replies_that_keep_the_rules_by_being_cut_off_are_found(server, make_file, cut, leads):
    def reply(body):
        if int(question(body)[1:]) >= cut:
            return says("Done.")
        short = body["options"]["num_predict"] < 100
        return [chunk("Let me think about"), done("length")] if short else says("word " * 9)

    server.reply = reply
    recipe = Recipe(tuple(entries_for_rules("At most 5 words")))
    project = echo_project([f"w{n}" for n in range(12)], repeats=1, recipe=recipe)
    run(file := make_file(troubled.with_settings(project, max_tokens=20)))
    assessment = assess(figures_of(file, 1))
    assert summary(assessment.diagnoses) == [("passed-unfinished", cut, leads)]
    (found,) = assessment.diagnoses
    assert f"Of 12 answers that kept every rule, {cut} stopped at the length limit" in found.text
    assert ("cut off" in repr(recommendation(assessment))) == leads
    mended = figures_of(file, run(file, found.remedy.change(file.project)).run_id)
    assert mended.standings[0].score == pytest.approx(1 - cut / 12)


def test_more_room_is_not_offered_for_a_loop(server, diagnosed):
    project = troubled.looping(server)
    (found,) = diagnosed(project)
    assert summary([found]) == [("loop", 5, True)]
    assert found.remedy.change(project).models[0].settings.max_tokens == 512


def test_a_long_prompt_gets_the_tokens_needed_and_the_maximum(server, diagnosed):
    (found,) = diagnosed(troubled.long_prompts(server))
    assert found.text == (
        "The prompt is too long for alpha. The prompt did not fit for 6 of 8 answers. The "
        "longest needs about 5,000 tokens (about 3,800 words); alpha is set to 4,096, and can "
        "read at most 8,192."
    )
    (found,) = diagnosed(troubled.long_prompts(server, 20_000))
    assert "about 20,000 tokens" in found.explanation
    assert found.remedy == OTHER_MODEL


def test_a_counted_prompt_length_is_given_as_it_was_counted(make_file, server):
    run(file := make_file(troubled.long_prompts(server)))
    found = evidence.Evidence(figures_of(file, 1))
    for reply in found.sample(found.with_status(Status.TOO_LONG)).replies:
        object.__setattr__(
            reply, "answer", replace(reply.answer, timing=Timing(prompt_tokens=4000))
        )
    assert "The longest needs 4,000 tokens" in next(too_long(found)).explanation


def test_a_model_that_passes_by_always_giving_the_commonest_label_is_not_advised(server, make_file):
    rows = [("yes" if n < 5 else "no", "no") for n in range(80)]
    run(file := make_file(typed_project(server, AnswerFormat("label"), rows)))
    assessment = assess(figures_of(file, 1))
    assert assessment.figures.standings[0].interval[0] > 0.8
    assert assessment.verdict.headline == "alpha does not beat always answering “no”."
    advice = recommendation(assessment)
    assert (advice.signal, advice.action) == ("caution", "Do not rely on alpha yet.")


def test_a_leader_that_always_picks_a_is_not_the_headline(server, make_file):
    def reply(body):
        n = number_asked(body)
        return says("A" if "alpha" in body["model"] else "ABCD"[(n + (n > 3)) % 4])

    server.reply = reply
    run(file := make_file(quiz()))
    assessment = assess(figures_of(file, 1))
    assert assessment.verdict.headline == "alpha gives nearly the same answer to everything."
    first, second = assessment.diagnoses
    assert first.explanation.startswith("alpha gave “A” in 24 of 24 answers.")
    assert second.title == "No model beats blind guessing."
    assert not first.remedy.change(file.project).scenarios[0].answer.multiple_choice.shows_choices


def test_one_label_for_nearly_all(server, diagnosed):
    found = diagnosed(troubled.first_label(server))
    assert summary(found) == [("same-answer", 32, True)]
    assert "alpha gave “topic a” in 32 of 37 answers." in found[0].explanation


def test_one_value_of_a_field_for_all(server, diagnosed):
    rows = [
        ({"company": f"S{n}", "total": str(n)}, {"company": f"S{n}", "total": 0}) for n in range(9)
    ]
    (found,) = diagnosed(typed_project(server, RECEIPT, rows))
    assert "alpha gave “0” as total in 9 of 9 answers." in found.explanation


def test_an_answer_that_is_right_for_nearly_all_may_be_given_for_nearly_all(server, diagnosed):
    rows = [(x, x) for x in ["ham"] * 90 + ["spam"] * 10]
    assert diagnosed(typed_project(server, AnswerFormat("label"), rows)) == []


def test_no_model_beats_the_commonest_label(server, diagnosed):
    (found,) = diagnosed(troubled.no_better_than_billing(server))
    assert found.is_primary
    assert found.text.startswith(
        "No model beats always answering “billing”. Always answering “billing” would get 60% "
        "right, and alpha, the best, gets 50% right (15 of 30)."
    )


def test_a_few_doubtful_cases_stay_quiet(server, diagnosed):
    (found,) = diagnosed(troubled.mislabelled(server))
    assert summary([found]) == [("doubtful-cases", 4, False)]
    offered = [(old.name, new.expected) for old, new in found.remedy.suggestions]
    assert offered == [("Case 0", ("billing",)), ("Case 5", ("delivery",))]


def test_the_models_answer_is_offered_for_every_kind(server, diagnosed):
    def offered(project):
        (found,) = diagnosed(project)
        ((_, case),) = found.remedy.suggestions
        return case.fields or case.expected

    numbers = [("9,25" if n == 3 else f"{n},5", *[{"answer": n + 0.5}] * 2) for n in range(12)]
    assert offered(typed_project(server, AnswerFormat("number"), numbers)) == ("3,5",)
    receipts = [
        ({"company": f"S{n}", "total": str(n or 99)}, *[{"company": f"S{n}", "total": n}] * 2)
        for n in range(12)
    ]
    assert offered(typed_project(server, RECEIPT, receipts)) == {"company": "S0", "total": "0"}
    server.reply = lambda body: says(("ant", "bee", "cat", "dog")[(number_asked(body) or 2) % 4])
    assert offered(with_scenario(quiz(), answer=choosing())) == ("cat",)
    server.reply = lambda body: says(question(body).replace("w3", "three"))
    assert offered(echo_project([f"w{n}" for n in range(12)], troubled.TWO, 1)) == ("three",)


def test_models_that_share_a_habit_cast_no_doubt_on_the_cases(server, diagnosed):
    server.reply = lambda body: says("A" if (n := number_asked(body)) % 5 < 3 else "ABCD"[n % 4])
    assert "doubtful-cases" not in [each.cause for each in diagnosed(quiz(40))]


def test_a_slice_has_its_own_diagnosis(server, make_file):
    project = troubled.short_of_room(server)
    cases = (replace(c, tags={"n": str(n // 6)}) for n, c in enumerate(project.scenarios[0].cases))
    run(file := make_file(with_scenario(project, cases=tuple(cases))))
    later = Slice("", (Condition("tag", "n", values=("1",)),))
    assert summary(diagnose(figures_of(file, 1, later))) == [("cut-off", 3, True)]


def test_a_large_run_is_sampled_and_says_so(server, diagnosed, monkeypatch):
    monkeypatch.setattr(evidence, "MOST_ANSWERS_READ", 10)
    expected = random.Random(0).choices(troubled.TEAMS, k=60)
    found = diagnosed(troubled.chatty(server, "{}.", expected))[0]
    assert (found.count, found.estimated, len(found.answers.case_ids)) == (120, True, 40)
    assert "about 120 of the 120 answers" in found.explanation


def test_healthy_runs_get_no_diagnosis(sized):
    runs = sized(120, 3000)
    leading, quiet = false_alarms(runs)
    assert leading <= 0.01 * runs
    assert quiet <= 0.03 * runs


def test_the_command_line_prints_them(server, make_file, cli):
    file = make_file(troubled.short_of_room(server))
    file.close()
    (scenario,) = json.loads(cli("run", file.path, "--json")[1])["scenarios"]
    (found,) = scenario["diagnoses"]
    assert (found["cause"], found["answers"], found["leads"]) == ("cut-off", 9, True)
    assert found["cases"] == [f"Case w{n}" for n in range(9)]
    assert scenario["verdict"].startswith("Replies of alpha are cut off before they end.")
    assert (
        "failed in 9 of 12 answers. To mend it: Raise the length limit to 256"
        in cli("run", file.path)[1]
    )


@pytest.mark.parametrize(
    ("project", "cause"),
    [
        (lambda server: troubled.chatty(server, "{}."), "wrong-form"),
        (troubled.looping, "loop"),
        (troubled.long_prompts, "too-long"),
        (troubled.first_label, "same-answer"),
        (troubled.mislabelled, "doubtful-cases"),
        (troubled.no_better_than_billing, "no-better-than-baseline"),
    ],
)
def test_every_cause_can_be_written_as_json(server, make_file, cli, project, cause):
    (scenario,) = json.loads(cli("run", make_file(project(server)).path, "--json")[1])["scenarios"]
    assert (scenario["diagnoses"][0]["cause"], scenario["diagnoses"][0]["estimated"]) == (
        cause,
        False,
    )
