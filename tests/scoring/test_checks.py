import random
from contextlib import closing

import numpy as np
import pytest

from studio.backends.servers import Servers
from studio.core.control import JobControl
from studio.core.errors import InputError
from studio.core.setup.project import Case, Scenario
from studio.core.setup.recipe import Recipe
from studio.running.measurer import InMemoryCache, Measurer
from studio.scoring.entry_titles import title_of
from studio.scoring.metrics import METRICS
from studio.scoring.readers.numerals import numerals, plain_maths
from studio.scoring.recipes import checked_entries
from studio.scoring.scores import score_of, weighted_scores
from tests.support.projects import check

CASE = Case("Case", {"item": "a.b"}, ('{"team": "billing", "n": 42}',))


def measured(recipe, texts):
    with closing(Measurer(InMemoryCache(), Servers(), JobControl())) as grader:
        return grader.measure_texts(Scenario("", (), (), recipe), texts)


def score(text, *entries, case=CASE, **how):
    recipe = Recipe(checked_entries(entries), **how)
    return score_of(measured(recipe, [(case, text)])[0], recipe, case)


# A check, the answers that keep it and those that break it. Each has some in another script.
CHECKS = [
    (
        check("contains", any=("refund", "возврат")),
        ["A Refund!", "ВОЗВРАТ денег"],
        ["Sorry", "Нет"],
    ),
    (check("contains", any=("don’t", "l'été")), ["I don't", "l’été"], ["dont", "не"]),
    (check("contains", all=("lamp", "灯")), ["lamp 台灯"], ["lamp", "台灯"]),
    (check("contains", none=("sorry", "ごめん")), ["Fine", "はい"], ["So SORRY", "ごめんなさい"]),
    (check("contains", any=("No", "Да"), match_case=True), ["No", "Да"], ["no", "да"]),
    (
        check("contains", any=("no", "да", "退款", "c++"), whole_words=True),
        ["oh, no.", "ну да", "请退款吧", "in c++!"],
        ["know", "дал"],
    ),
    (check("contains", any=("cafe\u0301", "{{item}}")), ["café", "το a.b"], ["cafe", "το axb"]),
    (check("starts-with", any=("Dear", "Αγαπητ")), ["dear Jo", "Αγαπητέ"], ["My dear", "Γεια"]),
    (
        check("starts-with", any=("As an AI", "作为"), reverse=True),
        ["Yes", "是"],
        ["As an AI, I", "作为人工智能"],
    ),
    (check("one-of", any=("billing", "配送")), ["Billing", "配送"], ["billing team", "退货"]),
    (
        check("length", min=2, max=3),
        ["it's well-known", "a - b - c", "два слова", "退款"],
        ["one", "a b c d", "我要退款了", "слово"],
    ),
    (
        check("number", value="1,000", tolerance=5),
        ["3 steps give 1,004.5", "٩٩٥", "约1000元"],
        ["1000, no: 12", "-1000", "нет", "٩٩٤"],
    ),
    (
        check("number", value="0.3", tolerance=10, percent=True),
        ["0,33", "равно .27"],
        ["0.34", "равно 3"],
    ),
    (check("number"), ["It is 42.", "४२"], ["41.9", "४३"]),
    (
        check("valid-json"),
        ['{"имя": [1, null]}', "[]"],
        ["{'a': 1}", "NaN", 'Вот: {"a": 1}', "[" * 5000],
    ),
    (check("valid-json", anywhere=True), ['Вот {x}: {"a": 1}.'], ["Вот {a}", "[" * 5000]),
    (
        check("json-fields"),
        ['Voilà ```{"n": 42.0, "team": "Billing", "и": 1}```'],
        ['{"team": "счета", "n": "x"}', "billing"],
    ),
    (
        check("json-fields", fields=(("a.b", "真"), ("ok", "true"))),
        ['{"a": {"b": "真"}, "ok": true}'],
        ['{"a": "真", "ok": 1}'],
    ),
    (check("characters", min=2, max=3), ["ab", "да👍🏽"], ["a", "a bc"]),
    (check("starts-with", any=("Hi",), whole_words=True), ["Hi, Ann"], ["High"]),
    (check("pattern", pattern=r"^\p{Lu}\w+ \d{2}$"), ["Room 12", "Дом ١٢"], ["room 12", "Дом 1"]),
    (check("pattern", pattern="{{item}}", reverse=True), ["axb", "нет"], ["a.b", "это a.b"]),
]


@pytest.mark.parametrize(
    ("entry", "right", "wrong"), CHECKS, ids=[title_of(row[0]) for row in CHECKS]
)
def test_a_check_on_right_wrong_empty_and_non_latin_answers(entry, right, wrong):
    assert {text: score(text, entry).total for text in right} == dict.fromkeys(right, 1)
    for text in [*wrong, "", " \n"]:
        part = score(text, entry).parts[entry.metric]
        assert (text, part.value, bool(part.reason)) == (text, 0, True)


def test_every_check_is_in_the_table():
    assert {row[0].metric for row in CHECKS} == {n for n, m in METRICS.items() if m.check}


@pytest.mark.parametrize(
    ("text", "numbers"),
    [
        ("1,234.5 or 1.234,5 or 1\u202f234,5 or 1'234.5", [1234.5] * 4),
        ("1,234 1.234 0,125 1,5 1.234.567", [1234, 1.234, 0.125, 1.5, 1234567]),
        ("pages 3-4, −2 °C, -$5, A-7", [None, -2, -5, None]),
        ("1e3, 2.5E-1, 4 eggs, 12, 13.", [1000, 0.25, 4, 12, 13]),
    ],
)
def test_numbers_as_people_write_them(text, numbers):
    assert [each.value and float(each.value) for each in numerals(plain_maths(text))] == numbers


def test_some_right_fields_get_their_share():
    assert score('{"team": "billing", "n": 1}', check("json-fields")).total == 0.5


def test_what_cannot_be_decided_is_unscored_with_the_reason():
    slow = score("a" * 60 + "!", check("pattern", pattern=r"^(a|aa)+\1$"))
    assert (slow.total, "took longer" in slow.parts["pattern"].reason) == (None, True)
    wordy = Case("Case", expected=("many",))
    assert [score("5", check(name), case=wordy).total for name in ("number", "json-fields")] == [
        None
    ] * 2


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        (check("contains"), "at least one text"),
        (check("length", min=5, max=2), "above the most"),
        (check("number", value="many"), "needs a number"),
        (check("pattern", pattern="(a"), "is not a pattern"),
        (check("pattern", pattern="((a{999}){999}){999}"), "over 100,000"),
        (check("judge"), "needs what the judge looks for"),
        (check("exact", any=("a",)), "has no option “any”"),
    ],
)
def test_an_unusable_check_is_refused_with_the_cause(entry, message):
    with pytest.raises(InputError, match=message):
        checked_entries((entry,))


def test_checks_read_trimmed_text_with_its_identifiers_whole():
    camel = check("pattern", pattern="^get[A-Z][a-z]+$")
    assert (
        score('"getUser"', camel, cleanup=("trim-quotes", "split-identifiers", "ignore-case")).total
        == 1
    )


def test_a_gate_gives_0_and_never_passes_and_a_weight_counts():
    gate, short = check("contains", 0, True, none=("sorry",)), check("length", 1, max=1)
    word = Case("Case", expected=("sorry",))
    assert score("sorry", check("exact", 3), short, case=word).total == 1
    assert score("so sad", check("contains", 3, any=("sad",)), short, gate).total == 0.75
    barred = score("sorry", check("exact"), gate, case=word)
    assert (barred.total, barred.passes(0)) == (0, False)
    assert score("fine", gate).total == 1


def test_without_an_expected_answer_only_a_case_with_its_own_checks_is_scored():
    entries = (check("exact"), check("contains", 0, True, any=("a",)))
    assert [score(text, *entries, case=Case("Bare")).total for text in "ab"] == [None, None]
    own = Case("Own", checks=(check("length", max=1),))
    assert [score(text, *entries, case=own).total for text in ("a", "a a", "b")] == [1, 0, 0]


@pytest.mark.parametrize("seed", range(10))
def test_columns_of_answers_get_the_weighted_mean_of_their_own_entries(seed):
    chance = random.Random(seed)

    def some():
        letters = chance.sample("abcd", chance.randrange(4))
        return tuple(
            check("contains", chance.choice([0, 1, 2.5]), chance.random() < 0.3, any=(c,))
            for c in letters
        )

    recipe, cases = (
        Recipe((check("exact"), *some())),
        [Case("C", expected=("ab",), checks=some()) for _ in range(6)],
    )
    asked = [(chance.randrange(6), "".join(chance.sample("abcd", 2))) for _ in range(40)]
    found = [each.values for each in measured(recipe, [(cases[at], text) for at, text in asked])]
    stored = {
        n: np.array([each.get(n) for each in found], dtype=float) for n in set().union(*found)
    }
    scores = weighted_scores(
        stored, recipe, {at: c for at, c in enumerate(cases) if c.checks}, [at for at, _ in asked]
    ).scores
    for (at, text), got in zip(asked, scores, strict=True):
        entries = (*recipe.metrics, *cases[at].checks)
        kept = [e.options.any[0] in text if e.options.any else text == "ab" for e in entries]
        barred = any(e.must_pass and not ok for e, ok in zip(entries, kept, strict=True))
        assert got == pytest.approx(
            0 if barred else np.average(kept, weights=[e.weight for e in entries])
        )
