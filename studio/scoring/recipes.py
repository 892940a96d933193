"""The preset recipes, and checking a recipe against what can be measured."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

from studio.core.errors import InputError
from studio.core.project import Case
from studio.core.recipe import Recipe, WeightedMetric
from studio.core.wording import listing
from studio.scoring.cleanup import STEPS, clean
from studio.scoring.encoders import ENCODERS, Encoder
from studio.scoring.metrics import METRICS
from studio.scoring.overlap import words


@dataclass(frozen=True, slots=True)
class Preset:
    title: str
    explanation: str
    recipe: Recipe


def weighted(weights: dict[str, float]) -> tuple[WeightedMetric, ...]:
    return tuple(WeightedMetric(metric, weight) for metric, weight in weights.items())


PRESETS = {
    "sentence": Preset(
        "Sentences",
        "For summaries and descriptions, where the wording may vary.",
        Recipe(weighted({"bert-f": 0.45, "edit": 0.10, "rouge-2": 0.25, "rouge-l": 0.20})),
    ),
    "identifier": Preset(
        "Identifiers",
        "For names made of joined words, such as getUserById.",
        Recipe(
            weighted({"bert-f": 0.45, "edit": 0.10, "rouge-1": 0.25, "rouge-l": 0.20}),
            cleanup=("split-identifiers",),
        ),
    ),
    "label": Preset(
        "Labels",
        "For sorting into categories, where only the exact label is right.",
        Recipe(
            weighted({"exact": 1}),
            cleanup=("trim-quotes", "first-line", "trim-full-stop", "ignore-case"),
        ),
    ),
}


def matching_preset(recipe: Recipe) -> str | None:
    def essence(recipe: Recipe) -> object:
        return set(recipe.metrics), set(recipe.cleanup), recipe.threshold

    return next(
        (n for n, preset in PRESETS.items() if essence(preset.recipe) == essence(recipe)), None
    )


def stored_metrics(recipe: Recipe) -> set[str]:
    """What must be measured for the recipe; stretching and weights are applied on reading."""
    return {METRICS[entry.metric].stretched_from or entry.metric for entry in recipe.metrics}


def encoder_of(recipe: Recipe) -> Encoder | None:
    """The recipe's encoder, if any of its metrics needs one."""
    needed = any(METRICS[entry.metric].kind == "meaning" for entry in recipe.metrics)
    return ENCODERS[recipe.encoder] if needed else None


def misfit(recipe: Recipe, cases: Sequence[Case]) -> str:
    """Why the recipe would fail right answers to these cases, if it plainly would."""
    texts = [clean(text, recipe.cleanup) for case in cases[:200] for text in case.expected]
    single = sum(len(words(text[:200])) == 1 for text in texts)
    if "rouge-2" in recipe.shares and single > len(texts) / 2:
        return (
            "Most expected answers are one word, so “Same word pairs” gives 0 to all but an "
            "exact match. Labels suits them better."
        )
    return ""


def require_known(kind: str, names: Iterable[str], known: Collection[str]) -> None:
    for name in names:
        if name not in known:
            raise InputError(f"There is no {kind} “{name}”. Choose from {listing(known)}.")


def checked_recipe(recipe: Recipe) -> Recipe:
    names = Counter(entry.metric for entry in recipe.metrics)
    require_known("metric", names, METRICS)
    require_known("clean-up step", recipe.cleanup, STEPS)
    require_known("encoder", [recipe.encoder], ENCODERS)
    for name, times in names.items():
        if times > 1:
            raise InputError(f"The metric “{name}” is listed more than once.")
    return recipe
