"""Rules in plain words: which become exact checks, and how they reach the prompt."""

from dataclasses import replace

import pytest

from studio.core.errors import InputError
from studio.core.prompts.rules import prompts_lacking_rules, with_recipe, with_rules_stated
from studio.core.setup.edits import with_variable_renamed
from studio.core.setup.project import Case, Message, Prompt
from studio.core.setup.recipe import Recipe
from studio.kinds.task_templates import TASK_TEMPLATES
from studio.scoring.entry_titles import explanation_of, full_title_of, title_of
from studio.scoring.metrics import METRICS
from studio.scoring.recipe_entries import check_inputs
from studio.scoring.rules import entries_for_rules, judged, require_distinct

CASE = Case("Lamp", {"order": "A-17", "message": "It broke"})


def words(number):
    return " ".join(["word"] * number)


# A rule, a reply that only just keeps it, and one that only just breaks it.
EXACT = [
    ("at most 80 words", words(80), words(81)),
    ("The reply must be no longer than 80 words.", words(80), words(81)),
    ("Keep it under 80 words", words(79), words(80)),
    ("Don’t use more than eighty words", words(80), words(81)),
    ("Must not exceed 1,000 words", words(1000), words(1001)),
    ("50 words or fewer", words(50), words(51)),
    ("at least 5 words", words(5), words(4)),
    ("more than 5 words", words(6), words(5)),
    ("between 3 and 5 words long", words(3), words(6)),
    ("3-5 words", words(5), words(2)),
    ("exactly three words", words(3), words(4)),
    ("Max 5 characters", "Hi 👍🏽!", "Hello!"),
    ("must mention the order number {{order}}", "Order #A-17 left.", "Order A-171 left."),
    ("Include {{order}}", "a-17", "Your order"),
    ("Never mention the customer's order number ({{order}})", "Your order", "A-17"),
    ("no bullet points", "It is 5 - 3 = 2.\n**Thanks**\n- Anna", "Steps:\n- one\n- two"),
    ("Do not use bullets", "-5 degrees\nis cold", "• one"),
    ("Use bullet points", "* one", "one"),
    ("No numbered lists", "1. May is a holiday", "1. Pack it\n\n2. Post it"),
    ("Avoid emojis", "Acme™ © 2030 #1", "Thanks ❤️"),
    ("No exclamation marks", "Hi.", "Hi!"),
    ("No links", "Write to help@acme.com.", "See acme.com/help"),
    ("Must be valid JSON", '{"a": 1}', "{a: 1}"),
    ("Do not use the word refund", "It is refundable", "We cannot promise a Refund."),
    ('Never say "cheap" or “sadly.”', "Cheaply", "Sadly, no"),
    ('Must include "thank you" and "Acme"', "Thank you from Acme", "Thank you"),
    ("Say 'sorry' or 'apologies'", "Apologies", "Oops"),
    ("say sorry", "We apologise.", "Oops"),
    ("Always apologize", "I'm sorry.", "That is a pity"),
    ("Never apologise", "That is a pity", "Our apologies"),
    ("Thank the customer", "Many thanks", "Cheers"),
    ('Start with "Dear" or "Hi"', "Hi, Ann", "High time"),
    ('Do not mention the word "refund"', "Refunds are fine", "A refund"),
    ('Always start with "Hi,"', "Hi, Ann", "Hi Ann"),
    ('Never say "cheap," or "sadly"', "Cheaply", "It is cheap"),
    ("You must always use bullet points", "* one", "one"),
    ('Do not start with "I"', "It left", "I sent it"),
]
FOR_THE_JUDGE = [
    "do not promise a refund",
    "do not mention refunds",
    "say sorry if we are at fault",
    "apologise for the delay",
    'do not mention "refund"',
    'do not say "no."',
    'include "1."',
    "do not always use bullet points",
    "mention the order number",
    "mention the problem in {{message}}",
    "mention {{message}}",
    "give the delivery date {{date}}",
    "mention the order number {{order}} if the customer gave one",
    "at most 80 words unless the customer is angry",
    "at most 80 words and polite",
    "at most 20 words per sentence",
    "each sentence must be at most 20 words",
    "about 80 words",
    "80 words",
    "at most 3 sentences",
    "at most several words",
    "between 50 and 20 words",
    "under 1 word",
    "not at most 80 words",
    "do not use at least 5 words",
    "no bullet points except for steps",
    "no links to competitors",
    "do not forget to say 'sorry'",
    "include the word count",
    'start with "Dear [name]"',
    'say "a" and "b" or "c"',
    'say "sorry", "apologies"',
    'say "sorry" only once',
    'do not say "no" rudely',
    "höchstens 80 Wörter",
    "never",
]


@pytest.mark.parametrize(("rule", "keeps", "breaks"), EXACT, ids=[row[0] for row in EXACT])
def test_a_rule_of_form_is_checked_exactly(rule, keeps, breaks):
    [entry] = entries_for_rules(rule)
    check = METRICS[entry.metric].check
    kept, broken = (check(*check_inputs(entry, Recipe(()), CASE, t)) for t in (keeps, breaks))
    assert (kept.value, broken.value) == (1, 0)
    assert "pattern" not in broken.reason + explanation_of(entry)
    assert title_of(entry) == full_title_of(entry) == rule


def test_any_other_rule_goes_to_the_judge_in_its_own_words():
    entries = entries_for_rules("\n".join(FOR_THE_JUDGE))
    assert [entry.options.rubric for entry in entries] == FOR_THE_JUDGE


def test_a_pasted_list_is_tidied_and_keeps_the_users_choices():
    chosen = judged("No emoji")
    entries = entries_for_rules("1. Be  kind\r\n\n- No emoji\n• Be kind\n-\n5 words max", [chosen])
    assert [entry.rule for entry in entries] == ["Be kind", "No emoji", "5 words max"]
    assert entries[1] == chosen


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("under 81 words\n80 words max", "are the same check"),
        ("x" * 1001, "1,000"),
        ("\n".join(f"Rule {n}" for n in range(101)), "100"),
    ],
    ids=["twice", "long", "many"],
)
def test_an_unusable_list_is_refused_with_the_cause(text, message):
    with pytest.raises(InputError, match=message):
        require_distinct(entries_for_rules(text))


def with_rules(scenario, text):
    return with_recipe(scenario, Recipe(tuple(entries_for_rules(text))))


def instructions(scenario):
    return scenario.prompts[0].messages[0].content


def with_instructions(scenario, text):
    return replace(scenario, prompts=(Prompt("Own", (Message("system", text),)),))


def test_the_prompt_follows_the_rules_and_keeps_what_the_user_wrote():
    plain = TASK_TEMPLATES["reply"].scenario("Replies")
    scenario = with_rules(plain, "Be kind\nNo emoji")
    opening = "Write a reply to the message.\n\nFollow these rules:"
    assert instructions(scenario) == f"{opening}\n- Be kind\n- No emoji"
    assert with_rules(scenario, "").prompts == plain.prompts
    scenario = with_instructions(scenario, f"{instructions(scenario)}\n- Sign it\n\nThanks.")
    changed = with_rules(scenario, "Be kind\nNo \\1 digits")
    assert instructions(changed) == f"{opening}\n- Be kind\n- No \\1 digits\n- Sign it\n\nThanks."


def test_a_prompt_without_the_list_is_left_alone_until_the_user_asks():
    scenario = with_rules(TASK_TEMPLATES["reply"].scenario("Replies"), "Be kind")
    scenario = with_rules(with_instructions(scenario, "Reply, and be kind."), "Be kind\nNo emoji")
    assert instructions(scenario) == "Reply, and be kind."
    assert prompts_lacking_rules(scenario) == [*scenario.prompts]
    stated = with_rules_stated(scenario)
    assert instructions(stated) == "Reply, and be kind.\n\nFollow these rules:\n- No emoji"
    assert prompts_lacking_rules(stated) == []


def test_a_renamed_variable_is_renamed_in_the_rule_too():
    scenario = with_rules(TASK_TEMPLATES["reply"].scenario("Replies"), "Mention {{order}}")
    renamed = with_variable_renamed(scenario, "order", "ticket")
    assert renamed.recipe.metrics == tuple(entries_for_rules("Mention {{ticket}}"))
    assert prompts_lacking_rules(renamed) == []
