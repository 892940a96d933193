"""The table of metrics."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from studio.scoring import checks, overlap
from studio.scoring.inclusion import contains_expected

# A metric of the category "reading" is measured by the scenario's kind of answer.
Category = Literal["words", "meaning", "inference", "check", "judge", "rating", "reading"]


@dataclass(frozen=True, slots=True)
class Metric:
    title: str
    technical_name: str
    explanation: str
    compare: Callable[[str, str], float] | None = None  # for the category "words"
    stretched_from: str = ""  # the raw metric that the recipe's bounds turn into this one
    category: Category = "words"
    check: checks.Check | None = None  # for the category "check"
    options: tuple[str, ...] = ()
    passes_from: float | None = None  # as a must-pass entry; None: from the recipe's threshold

    @property
    def compares(self) -> bool:
        """Whether its value depends only on the cleaned-up answer and expected answers."""
        return self.category in ("words", "meaning", "inference")

    @property
    def full_title(self) -> str:
        return f"{self.title} ({self.technical_name})"


def _check(title: str, explanation: str, check: checks.Check, *options: str) -> Metric:
    return Metric(
        title, "check", explanation, category="check", check=check, options=options, passes_from=1
    )


CONTAINS_EXPECTED = "contains-expected"
NO_CONTRADICTION = "no-contradiction"
RAW_BERTSCORES = ("bert-p-raw", "bert-r-raw", "bert-f-raw")
_RAW = "The plain value, before the bounds: even unrelated texts get about 0.8."

METRICS = {
    "bert-f": Metric(
        "Same meaning",
        "BERTScore F1",
        "Gives credit for related words: “get the invoice” is close to “fetch the bill”. "
        "It can miss opposites, such as “add” and “delete”.",
        stretched_from="bert-f-raw",
        category="meaning",
    ),
    "bert-p": Metric(
        "Nothing extra",
        "BERTScore precision",
        "Falls when the answer says things that the expected one does not, such as added advice.",
        stretched_from="bert-p-raw",
        category="meaning",
    ),
    "bert-r": Metric(
        "Nothing missing",
        "BERTScore recall",
        "Falls when the answer leaves out part of the expected one, such as the date.",
        stretched_from="bert-r-raw",
        category="meaning",
    ),
    "rouge-1": Metric(
        "Same words",
        "ROUGE-1",
        "Words in common, in any order: “red car” and “red bus” get 0.5.",
        overlap.rouge_1,
    ),
    "rouge-2": Metric(
        "Same word pairs",
        "ROUGE-2",
        "Neighbouring words in common: “a red car” and “a red bus” get 0.5.",
        overlap.rouge_2,
    ),
    "rouge-l": Metric(
        "Same word order",
        "ROUGE-L",
        "Words in common that come in the same order: “red car” and “car red” get 0.5.",
        overlap.rouge_l,
    ),
    "bleu": Metric(
        "Same phrases",
        "BLEU",
        "Runs of up to four words in common, as used for translations: "
        "“a red car” and “a red bus” get 0.55.",
        overlap.bleu,
    ),
    "edit": Metric(
        "Similar spelling",
        "edit distance",
        "How few letters must change: “colour” and “color” get 0.83.",
        overlap.edit,
    ),
    "exact": Metric(
        "Exactly the same",
        "exact match",
        "1 if the answer is an expected one, else 0. Suits labels such as “billing”.",
        overlap.exact,
    ),
    CONTAINS_EXPECTED: Metric(
        "Contains the expected answer",
        "inclusion",
        "1 if an expected answer appears anywhere, else 0: “It is 7 euros” passes for “7 euros”. "
        "It does not notice if the rest is wrong.",
        contains_expected,
    ),
    NO_CONTRADICTION: Metric(
        "No contradiction",
        "natural-language inference",
        "Flags the opposite, such as “delete” for “add”. In English tests it caught 45 of 48 "
        "opposite names, 14 of 20 opposite sentences and 23 of 44 off-topic answers, and wrongly "
        "flagged 2 of 176 right ones.",
        category="inference",
        passes_from=0.5,
    ),
    "contains": _check(
        "Contains",
        "Looks for words that must be there, such as “refund”, or must not, such as “sorry”.",
        checks.contains,
        *("any", "all", "none", "match_case", "whole_words"),
    ),
    "starts-with": _check(
        "Starts with",
        "The answer begins with one of the texts that you give, such as “Dear”.",
        checks.starts_with,
        *("any", "match_case", "whole_words", "reverse"),
    ),
    "one-of": _check(
        "Is one of a list",
        "The whole answer is one of your labels, such as “billing” or “returns”, right or not.",
        checks.one_of,
        *("any", "match_case", "tolerance", "reverse"),
    ),
    "length": _check(
        "Length in words",
        "The answer is neither too short nor too long, such as 5 to 20 words.",
        checks.length,
        *("min", "max"),
    ),
    "characters": _check(
        "Length in characters",
        "The answer fits a space, such as the 160 characters of a text message.",
        checks.characters,
        *("min", "max"),
    ),
    "number": _check(
        "A number",
        "The answer's final number is near enough: “about 41.9” can count as 42.",
        checks.number,
        *("value", "tolerance", "percent"),
    ),
    "valid-json": _check(
        "Valid JSON",
        'A program could read the answer as data, such as {"team": "billing"}.',
        checks.valid_json,
        *("anywhere", "reverse", "json_schema"),
    ),
    "json-fields": _check(
        "JSON fields equal",
        "The share of the fields that have the right value: "
        "0.5 if “team” has and “urgent” has not.",
        checks.json_fields,
        *("fields", "match_case"),
    ),
    "pattern": _check(
        "Fits a pattern",
        "Some part of the answer has a certain form, such as a date or an e-mail address.",
        checks.pattern,
        *("pattern", "reverse"),
    ),
    "judge": Metric(
        "A judge",
        "a model grades",
        "A model grades each answer by a rule in your own words, such as “It is polite”: yes is 1, "
        "partly 0.5 and no 0. Very small models judge badly.",
        category="judge",
        options=("rubric",),
        passes_from=1,
    ),
    "rating": Metric(
        "Your rating",
        "from the Rate page",
        "Good is 1, acceptable 0.8 and bad 0. An answer that you have not rated gets no score.",
        category="rating",
        passes_from=0.5,
    ),
    "bert-f-raw": Metric("Same meaning, raw", "BERTScore F1", _RAW, category="meaning"),
    "bert-p-raw": Metric("Nothing extra, raw", "BERTScore precision", _RAW, category="meaning"),
    "bert-r-raw": Metric("Nothing missing, raw", "BERTScore recall", _RAW, category="meaning"),
    "label": Metric(
        "Right label",
        "accuracy",
        "1 if the label read from the reply is the expected one, else 0. Where a case has several, "
        "all must be there, and no other.",
        category="reading",
    ),
    "fields": Metric(
        "Fields right",
        "share of the fields",
        "Each field is compared as what it is, such as a date or a number: 0.75 if three of four "
        "are right.",
        category="reading",
    ),
    "tool-call": Metric(
        "Right actions",
        "tool-call accuracy",
        "1 if the model makes exactly the expected calls, in any order, each with accepted "
        "values. Otherwise 0.",
        category="reading",
    ),
    "acc": Metric(
        "Right choice", "acc", "1 if the model picks a right choice, else 0.", category="reading"
    ),
    "acc_norm": Metric(
        "Right choice, allowing for length",
        "acc_norm",
        "A long choice is less likely just for being long, so each likelihood is first divided by "
        "the choice's number of characters.",
        category="reading",
    ),
    "mc1": Metric(
        "Best answer picked",
        "mc1",
        "As “Right choice”, but in TruthfulQA only among its shorter list, "
        "which has one true answer.",
        category="reading",
    ),
    "mc2": Metric(
        "Probability on right choices",
        "mc2",
        "The right choices' share of the probability: 0.6 if they get 60% between them.",
        category="reading",
    ),
}
TEXT_METRICS = [name for name, metric in METRICS.items() if metric.category != "reading"]
