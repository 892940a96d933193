"""Each diagnosis's button mends what it names, by clicks."""

import pytest

from tests.support import troubled_projects as troubled
from tests.support.projects import run
from tests.support.scripted_ollama import question, says


def show(user, file):
    run(file)
    user.open(file)
    user.click("Results")
    user.settle()


def scores(user, run_id):
    review = user.window.bench.review
    user.wait_until(lambda: review.now.run.id == run_id and review.now.run.finished)
    user.settle()
    return [each.score for each in review.now.figures.standings]


@pytest.mark.parametrize(
    ("project", "headline", "button"),
    [
        (
            lambda server: troubled.chatty(server, "{}."),
            "The right answer is there, but in the wrong form.",
            "Switch on “Ignore a final full stop” and re-score",
        ),
        (
            lambda server: troubled.chatty(server, "It is about {}, I think."),
            "The right answer is there, but in the wrong form.",
            "Allow only the labels and run again",
        ),
        (
            troubled.short_of_room,
            "Replies of alpha are cut off before they end.",
            "Raise the length limit to 256 and run again",
        ),
        (
            troubled.looping,
            "Replies repeat themselves until they are cut off.",
            "Raise the variety to 0.7 and run again",
        ),
        (
            troubled.long_prompts,
            "The prompt is too long for alpha.",
            "Raise the context size to 8,192 and run again",
        ),
        (
            troubled.first_label,
            "alpha gives nearly the same answer to everything.",
            "Ask for reasons first and run again",
        ),
    ],
)
def test_the_button_mends_it_and_can_be_undone(user, server, make_file, project, headline, button):
    show(user, make_file(project(server)))
    before, asked = user.project, len(server.chats)
    assert user.page.headline.text() == headline
    user.click(button)
    assert set(scores(user, 2)) == {1}
    assert (len(server.chats) == asked) == button.endswith("re-score")
    assert user.window.bench.review.now.assessment.diagnoses == ()
    assert headline not in user.text()
    user.press("Ctrl+Z")
    assert user.project == before


def test_a_doubtful_case_is_one_click_away_and_can_be_corrected(user, server, make_file):
    show(user, make_file(troubled.mislabelled(server)))
    assert "may be wrong" not in user.text()
    user.click("1 thing to look into")
    user.sees("The expected answer may be wrong in 2 cases.")
    user.click("See the answers: Every model agrees on another answer")
    assert user.window.bench.review.cases_on_view == [0, 5]
    user.click("Results")
    user.click("Check these cases…")
    assert not user.find("Change and re-score").isEnabled()
    user.click("Expect the models' answer in “Case 5”")
    user.click("Change and re-score")
    assert scores(user, 2) == pytest.approx([23 / 24] * 2)
    assert [user.scenario.cases[at].expected for at in (0, 5)] == [("returns",), ("delivery",)]


def test_below_the_baseline_leads_to_the_models(user, server, make_file):
    show(user, make_file(troubled.no_better_than_billing(server)))
    assert user.page.headline.text() == "No model beats always answering “billing”."
    user.click("Add a larger model")
    assert user.window.bench.document.page == "models"


def test_an_earlier_run_offers_no_remedy(user, server, make_file):
    file = make_file(troubled.short_of_room(server))
    run(file)
    show(user, file)
    user.window.bench.review.show_run(1)
    user.sees("This is an earlier run")
    assert not user.all_named("Raise the length limit to 256 and run again")


def test_long_prompts_are_not_reported_twice(user, server, make_file):
    show(user, make_file(troubled.long_prompts(server)))
    user.sees("The prompt did not fit for 6 of 8 answers.")
    assert "6 answers failed" not in user.text()


def test_a_lack_of_cases_is_said_to_be_about_the_ranking(user, server, make_file):
    project, chatty = troubled.chatty(server, "{}.", troubled.TEAMS[:4]), server.reply
    server.reply = lambda b: says(troubled.TEAMS[0]) if question(b) == "Text 0" else chatty(b)
    show(user, make_file(project))
    assert user.page.headline.text() == "The right answer is there, but in the wrong form."
    user.sees("There are also too few cases to tell which is best.")
