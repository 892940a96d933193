"""The table of metrics."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from studio.scoring import overlap


@dataclass(frozen=True, slots=True)
class Metric:
    title: str
    technical_name: str
    explanation: str
    compare: Callable[[str, str], float] | None = None  # for the kind "words"
    stretched_from: str = ""  # the raw metric that the recipe's bounds turn into this one
    kind: Literal["words", "meaning", "choice"] = "words"

    @property
    def full_title(self) -> str:
        return f"{self.title} ({self.technical_name})"


RAW_BERTSCORES = ("bert-p-raw", "bert-r-raw", "bert-f-raw")
_RAW = "The plain value, before the bounds: even unrelated texts get about 0.8."

METRICS = {
    "bert-f": Metric(
        "Same meaning",
        "BERTScore F1",
        "Gives credit for related words: “get the invoice” is close to “fetch the bill”. "
        "It can miss opposites, such as “add” and “delete”.",
        stretched_from="bert-f-raw",
        kind="meaning",
    ),
    "bert-p": Metric(
        "Nothing extra",
        "BERTScore precision",
        "Falls when the answer says things that the expected one does not, such as added advice.",
        stretched_from="bert-p-raw",
        kind="meaning",
    ),
    "bert-r": Metric(
        "Nothing missing",
        "BERTScore recall",
        "Falls when the answer leaves out part of the expected one, such as the date.",
        stretched_from="bert-r-raw",
        kind="meaning",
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
    "bert-f-raw": Metric("Same meaning, raw", "BERTScore F1", _RAW, kind="meaning"),
    "bert-p-raw": Metric("Nothing extra, raw", "BERTScore precision", _RAW, kind="meaning"),
    "bert-r-raw": Metric("Nothing missing, raw", "BERTScore recall", _RAW, kind="meaning"),
    "acc": Metric(
        "Right choice", "acc", "1 if the model picks a right choice, else 0.", kind="choice"
    ),
    "acc_norm": Metric(
        "Right choice, allowing for length",
        "acc_norm",
        "A long choice is less likely just for being long, so each likelihood is first divided by "
        "the choice's number of characters.",
        kind="choice",
    ),
    "mc1": Metric(
        "Best answer picked",
        "mc1",
        "As “Right choice”, but in TruthfulQA only among its shorter list, which has one true "
        "answer.",
        kind="choice",
    ),
    "mc2": Metric(
        "Probability on right choices",
        "mc2",
        "The right choices' share of the probability: 0.6 if they get 60% between them.",
        kind="choice",
    ),
}
