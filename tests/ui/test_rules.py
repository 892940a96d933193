"""A task with no single right answer, by clicks and keys."""

import json

from PySide6.QtWidgets import QLabel

from studio.core.runs.answer import Measurement
from studio.core.setup.recipe import Recipe
from studio.scoring.recipe_entries import stored_name
from studio.scoring.rules import judged
from studio.scoring.scores import score_of
from studio.ui.widgets.score_breakdown import ScoreBreakdown
from tests.support.scripted_ollama import question, says

RULES = ["at most 12 words", "must mention the order number {{order}}", "do not promise a refund"]


def instructions(user):
    return user.scenario.prompts[0].messages[0].content


def test_from_a_sheet_without_answers_to_a_verdict_by_rules(user, server, tmp_path):
    def reply(body):
        if "format" in body:
            promises = "We will" in json.loads(question(body))["answer"]
            return says(json.dumps({"reason": "So.", "grade": "no" if promises else "yes"}))
        order = question(body).split()[1]
        verb = "cannot promise" if "alpha" in body["model"] else "will give"
        return says(f"We {verb} a refund for {order}.")

    server.reply = reply
    rows = (f"A-{n},Lamp {n} arrived broken" for n in range(10))
    (tmp_path / "mail.csv").write_text("\n".join(["order,message", *rows]))
    user.drop(tmp_path / "mail.csv")
    user.pick("Use order as", "Goes in")
    user.pick("Use message as", "Goes in")
    user.click("Next: the rules")
    user.fill("Rules", "\n".join([*RULES, "Greet {{name}}"]))
    user.sees("No case has a value for “name”.")
    user.fill("Rules", "\n".join(RULES))
    user.sees("Exact check: At most 12 words.")
    user.click("Next: choose models")
    user.click("alpha:latest")
    user.click("beta:latest")
    assert user.find("Model that judges").currentIndex() == 0
    user.pick("Model that judges", "beta")
    user.sees("judges its own answers")
    user.click("Run")
    user.sees("alpha:latest is clearly ahead")
    assert user.scenario.recipe.judge == "ollama:beta:latest"
    assert "\n- must mention the order number A-0\n" in server.chats[0]["messages"][0]["content"]
    user.sees("of 10 answers, 10 broke a rule")
    user.sees("The judge, beta:latest, marked down 10 of the 10 failed answers.")
    user.sees("plus judging")
    notes = [row.note for row in user.chart("Rule by rule").rows]
    assert notes == ["checked exactly", "checked exactly", "by the judge"]
    user.click("Answers")
    user.sees("Breaks “do not promise a refund”. Judge: No. So.")
    user.click("Test the test")
    user.sees("With 10 cases, each one moves the score by up to 10%.")


def test_rules_are_listed_switched_and_edited(user, server):
    user.click("New project")
    user.click("Write a reply")
    user.click("Next: the rules")
    user.find("Rules")
    assert not user.dialog.accept_button.isEnabled()
    user.type("\n".join(RULES))
    user.click("Create")
    user.settle()
    assert [entry.metric for entry in user.scenario.recipe.rules] == ["length", "contains", "judge"]
    user.click("Scoring")
    user.settle()
    user.click("Let it judge")
    choice = user.find("Model that judges")
    assert (choice.currentIndex(), choice.value()) == (0, user.scenario.recipe.judge)
    assert "Pass mark" not in user.text()

    user.choose("The judge reads each answer and decides", f"Change how “{RULES[0]}” is checked")
    user.choose("Contains…", f"Change how “{RULES[2]}” is checked")
    user.fill("None of these", "we will refund")
    user.click("Save")
    user.sees("Exact check: Does not contain “we will refund”.")
    user.click("Edit rules…")
    user.fill("Rules", "\n".join([RULES[0], RULES[2], "No emoji"]))
    user.click("Save")
    assert [e.metric for e in user.scenario.recipe.rules] == ["judge", "contains", "pattern"]
    assert instructions(user).endswith(f"rules:\n- {RULES[0]}\n- {RULES[2]}\n- No emoji")

    user.click("More")
    user.click("Remove No emoji")
    assert instructions(user).endswith(RULES[2])
    user.press("Ctrl+Z")
    assert instructions(user).endswith("No emoji")


def test_a_long_name_is_shown_whole_in_why_this_score(qtbot):
    entry = judged("Do not promise a refund, a voucher or anything else that costs us money")
    widget = ScoreBreakdown(score_of(Measurement({stored_name(entry): 0}), Recipe((entry,))))
    qtbot.addWidget(widget)
    widget.resize(240, 300)
    widget.show()
    [name] = [each for each in widget.findChildren(QLabel) if each.text() == entry.rule]
    needed = name.heightForWidth(name.width())
    assert 2 * name.fontMetrics().height() <= needed <= name.height()
