from dataclasses import replace

from PySide6.QtWidgets import QTableWidget

from tests.support.improving import copies_last_example, inbox_project, knows_the_topic, topic_of
from tests.support.projects import run
from tests.support.scripted_ollama import HANG, question, says


def open_improve(user, file):
    user.open(file)
    user.click("Improve")
    user.settle()


def test_one_press_proves_a_gain_and_adds_a_prompt_that_undo_removes(user, make_file, server):
    server.reply = copies_last_example
    open_improve(user, make_file(inbox_project()))
    user.sees("Ideas are tried on up to 60 cases. Another 30 are held back")
    user.click("Start improving")
    user.sees("From 33% to 100% on 30 cases that it never saw")
    user.sees("You may not need a model")
    user.sees("The new prompt puts 5 similar solved cases before each question.")
    user.sees("it fixed 20 and broke 0")
    assert user.find("Cases that changed", QTableWidget).rowCount() == 20
    titles = [heading.text for heading in user.chart("Ideas tried").rows]
    assert titles[:2] == ["Your prompt as it is", "5 similar cases as examples"]
    assert [prompt.name for prompt in user.scenario.prompts] == ["Plain", "Improved for alpha"]

    user.click("Open the prompt")
    assert user.find("Show it the most similar solved cases").isChecked()
    assert len(user.page.preview.conversation.messages) == 12
    user.press("Ctrl+Z")
    assert len(user.scenario.prompts) == 1
    user.click("Add it")
    user.run()
    user.sees("helped to make “Improved for alpha”")
    user.sees("is clearly ahead")
    assert "gives nearly the same answer" not in user.text()
    user.sees("You may not need a model")
    user.click("Use this model…" if user.all_named("Use this model…") else "Use a model…")
    user.sees("A copy, a prompt file or an Ollama model cannot do that")


def test_stop_keeps_the_best_so_far_which_can_then_be_tested(user, make_file, server):
    server.reply = lambda body: [HANG] if len(server.chats) == 110 else copies_last_example(body)
    open_improve(user, make_file(inbox_project()))
    user.click("Start improving")
    user.sees("Best so far: 5 similar cases as examples.")
    user.wait_until(server.hanging.is_set)
    user.click("Stop")
    user.sees("Stopped, with no gain proved yet.")
    assert len(user.scenario.prompts) == 1
    user.click("Test it now")
    user.sees("that it never saw")
    assert len(user.scenario.prompts) == 2


def test_an_early_stop_says_how_to_carry_on(user, make_file, server):
    server.reply = lambda body: [HANG]
    open_improve(user, make_file(inbox_project()))
    user.click("Start improving")
    user.wait_until(server.hanging.is_set)
    assert not user.find("How long to spend").isEnabled()
    user.click("Stop")
    user.sees("Press Improve to carry on")
    assert user.find("How long to spend").isEnabled()


def test_every_ticked_model_gets_its_own_prompt(user, make_file, server):
    server.reply = lambda b: (copies_last_example if "alpha" in b["model"] else knows_the_topic)(b)
    open_improve(user, make_file(inbox_project(models=("ollama:alpha", "ollama:beta"))))
    user.click("Improve all ticked models")
    user.sees("Each with its own best prompt, alpha leads with 100% right on 30 held-back cases.")
    user.sees("no idea beat your prompt")
    chart = user.chart("Each model with its own best prompt")
    assert [[bar.text for bar in bars] for bars in chart.bars] == [
        ["33% before", "100% after"],
        ["100% before", "100% after"],
    ]
    user.pick("Model to improve for", "alpha")
    user.sees("From 33% to 100%")


def test_with_too_few_cases_the_page_says_how_many_to_add(user, make_file, server):
    open_improve(user, make_file(inbox_project(12)))
    user.sees("Add 18 more cases")
    assert not user.find("Start improving").isEnabled()
    user.click("Go to Cases")
    assert user.window.bench.document.page == "cases"


def test_results_lead_to_improve_with_the_leader_and_a_time(user, make_file, server):
    server.reply = lambda b: (copies_last_example if "alpha" in b["model"] else knows_the_topic)(b)
    run(file := make_file(inbox_project(30, ("ollama:alpha", "ollama:beta"))))
    user.open(file)
    user.click("Results")
    user.click("Improve the prompt")
    user.settle()
    assert user.find("Model to improve for").currentText() == "beta"
    assert user.find("How long to spend").currentText().startswith("Normal: about ")


def test_nearest_examples_are_ticked_on_and_previewed_among_many_cases(user, make_file, server):
    user.open(make_file(replace(inbox_project(600), sample=5)))
    user.click("Prompts")
    user.click("More options")
    user.click("Show it the most similar solved cases")
    user.fill("Number of similar cases", "2\t")
    user.click("Offer only their labels")
    user.settle()
    prompt, shown = user.scenario.prompts[0], user.page.preview.conversation.messages
    assert (prompt.nearest_examples, prompt.nearest_labels, len(shown)) == (2, 2, 6)
    assert shown[0].content.endswith("The labels are:\nbilling")
    user.sees("It can give only the labels of the similar cases.")
    user.click("Show it the most similar solved cases")
    assert not user.scenario.prompts[0].uses_solved_cases


def test_a_model_that_fails_does_not_keep_the_others_from_being_improved(user, make_file, server):
    server.reply = lambda b: (500, "no memory") if "alpha" in b["model"] else copies_last_example(b)
    open_improve(user, make_file(inbox_project(30, ("ollama:alpha", "ollama:beta"))))
    user.click("Improve all ticked models")
    user.sees("alpha gave no answers")
    user.sees("on 10 cases that it never saw")


def test_a_large_gain_on_few_cases_is_promising_and_leads_on_to_fill(user, make_file, server):
    def errs_on_one_topic(body):
        wrong = len(body["messages"]) == 2 and topic_of(question(body)) == "account"
        return says('"billing"') if wrong else knows_the_topic(body)

    server.reply = errs_on_one_topic
    open_improve(user, make_file(inbox_project(30)))
    user.click("Start improving")
    user.sees("Promising, but not proved: from ")
    user.sees("The truth may be anything from a loss of")
    assert len(user.scenario.prompts) == 1
    table = user.find("Cases that changed", QTableWidget)
    assert table.columnWidth(1) > sum(map(table.columnWidth, (2, 3, 4)))
    user.click("Add it")
    user.click("Fill a sheet with it")
    bench = user.window.bench
    assert (bench.document.page, bench.fill.choice[1].name) == ("fill", "Improved for alpha")
