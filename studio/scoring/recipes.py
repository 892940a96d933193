"""The preset recipes, and checking a recipe against what can be measured."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace

from studio.core.cases.problems import has_expected
from studio.core.errors import InputError
from studio.core.formatting import listing
from studio.core.setup.project import Case, Scenario
from studio.core.setup.recipe import Recipe, WeightedMetric
from studio.scoring.cleanup import CLEANUP_STEPS, clean
from studio.scoring.encoders import ENCODERS, INFERENCE_MODEL, Encoder
from studio.scoring.metrics import METRICS
from studio.scoring.overlap import words
from studio.scoring.recipe_entries import all_entries, checked_entry, stored_name


@dataclass(frozen=True, slots=True)
class RecipePreset:
    title: str
    explanation: str
    recipe: Recipe


def weighted(weights: dict[str, float]) -> tuple[WeightedMetric, ...]:
    return tuple(WeightedMetric(metric, weight) for metric, weight in weights.items())


PRESETS = {
    "sentence": RecipePreset(
        "Sentences",
        "For summaries and descriptions, where the wording may vary.",
        Recipe(weighted({"bert-f": 0.45, "edit": 0.10, "rouge-2": 0.25, "rouge-l": 0.20})),
    ),
    "short-answer": RecipePreset(
        "Short answers",
        "For answers of a few words or a line, in any word order.",
        Recipe(weighted({"bert-f": 0.6, "rouge-1": 0.4}), ("trim-quotes",), 0.7),
    ),
    "identifier": RecipePreset(
        "Joined names",
        "For names made of joined words, such as getUserById.",
        Recipe(
            weighted({"bert-f": 0.45, "edit": 0.10, "rouge-1": 0.25, "rouge-l": 0.20}),
            cleanup=("split-identifiers",),
        ),
    ),
    "label": RecipePreset(
        "Labels",
        "For sorting into categories, where only the exact label is right.",
        Recipe(
            weighted({"exact": 1}),
            cleanup=("trim-quotes", "first-line", "trim-full-stop", "ignore-case"),
        ),
    ),
}


def matching_preset(recipe: Recipe) -> str | None:
    """The preset with the same comparisons. The pass mark and any checks are set apart from it."""

    def preset_fields(recipe: Recipe) -> object:
        metrics = {entry for entry in recipe.metrics if not is_extra(entry)}
        return metrics, set(recipe.cleanup)

    matching = (
        name
        for name, each in PRESETS.items()
        if preset_fields(each.recipe) == preset_fields(recipe)
    )
    return next(matching, None)


def stored_metrics(recipe: Recipe) -> set[str]:
    """Return the stored names of the values that the recipe needs."""
    return set(map(stored_name, recipe.metrics))


def encoder_of(recipe: Recipe) -> Encoder | None:
    """The recipe's encoder, if any of its metrics needs one."""
    needed = any(METRICS[entry.metric].category == "meaning" for entry in recipe.metrics)
    return ENCODERS[recipe.encoder] if needed else None


def scoring_models(scenario: Scenario) -> dict[str, str]:
    """Return the hub models that are needed to score the scenario, each with its purpose."""
    entries = all_entries(scenario) if any(map(has_expected, scenario.cases)) else set()
    kinds = {METRICS[entry.metric].category for entry in entries}
    models = {
        "meaning": (ENCODERS[scenario.recipe.encoder].repo, "(scores the meaning of answers)"),
        "inference": (INFERENCE_MODEL, "(finds answers that say the opposite)"),
    }
    return dict(model for kind, model in models.items() if kind in kinds)


def with_preset(recipe: Recipe, name: str) -> Recipe:
    """Switch to the preset, but keep the recipe's own checks, judges and ratings."""
    preset = PRESETS[name].recipe
    metrics = (*preset.metrics, *filter(is_extra, recipe.metrics))
    return replace(
        preset, metrics=metrics, encoder=recipe.encoder, bounds=recipe.bounds, judge=recipe.judge
    )


def with_common_checks_shared(scenario: Scenario) -> Scenario:
    """Move the checks that every case has into the recipe."""
    cases, recipe = scenario.cases, scenario.recipe
    # Its checks are all that gives a case without an expected answer a score.
    if len(cases) < 2 or (recipe.metrics and not all(map(has_expected, cases))):
        return scenario
    common = [check for check in cases[0].checks if all(check in case.checks for case in cases)]
    cases = tuple(replace(c, checks=tuple(e for e in c.checks if e not in common)) for c in cases)
    return replace(
        scenario, cases=cases, recipe=replace(recipe, metrics=(*recipe.metrics, *common))
    )


def is_extra(entry: WeightedMetric) -> bool:
    """Whether the entry is of a category that no preset has, such as a check or a judge."""
    return METRICS[entry.metric].category not in ("words", "meaning", "reading")


def mismatch_warning(recipe: Recipe, cases: Sequence[Case]) -> str:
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


def checked_entries(entries: tuple[WeightedMetric, ...]) -> tuple[WeightedMetric, ...]:
    require_known("metric", (entry.metric for entry in entries), METRICS)
    listed = Counter((entry.metric, entry.options) for entry in map(checked_entry, entries))
    for (name, _), times in listed.items():
        if times > 1:
            raise InputError(f"The metric “{name}” is listed more than once.")
    return entries


def checked_recipe(recipe: Recipe) -> Recipe:
    checked_entries(recipe.metrics)
    require_known("clean-up step", recipe.cleanup, CLEANUP_STEPS)
    require_known("encoder", [recipe.encoder], ENCODERS)
    return recipe
