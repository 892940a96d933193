"""The `score` command."""

import json
from argparse import Namespace
from contextlib import closing

from studio.cli.downloads import fetch
from studio.cli.terminal import DONE, say
from studio.core.answer import Measurement
from studio.core.control import Control
from studio.core.errors import InputError
from studio.core.recipe import Recipe, WeightedMetric
from studio.engine import hub
from studio.exchange.answer_table import read_answers
from studio.scoring.choice_methods import fitting_metrics
from studio.scoring.encoders import ENCODERS
from studio.scoring.measure import Comparison, Measurer, batches
from studio.scoring.recipes import checked_recipe, encoder_of, require_known
from studio.scoring.weigh import score_of


def score(arguments: Namespace) -> int:
    recipe = _recipe(arguments)
    rows, notes = read_answers(arguments.answers)
    for note in notes:
        say(note)
    control = Control()
    if (encoder := encoder_of(recipe)) and hub.downloaded_folder(encoder.repo) is None:
        fetch([hub.plan_download(encoder.repo, control)], control)

    comparisons = [Comparison.of(answer, expected, recipe) for answer, expected in rows]
    measured: dict[Comparison, Measurement] = {}
    with closing(Measurer(control)) as measurer:
        for batch in batches(comparisons):
            measured |= measurer.complete(dict.fromkeys(batch, Measurement()), recipe)
    for comparison in comparisons:
        result = score_of(measured[comparison], recipe)
        flag = {"truncated": True} if measured[comparison].truncated else {}
        print(json.dumps({"metrics": result.metrics, "score": result.total} | flag))
    return DONE


def _recipe(arguments: Namespace) -> Recipe:
    require_known("encoder", [arguments.encoder], ENCODERS)
    recipe = Recipe(
        tuple(map(_weighted_metric, arguments.metric)),
        tuple(arguments.cleanup),
        encoder=arguments.encoder,
        bounds=ENCODERS[arguments.encoder].bounds,
    )
    require_known(
        "metric for texts", (entry.metric for entry in recipe.metrics), fitting_metrics(None)
    )
    if not recipe.shares:
        raise InputError("Give at least one metric a weight above 0.")
    return checked_recipe(recipe)


def _weighted_metric(option: str) -> WeightedMetric:
    name, has_weight, weight = option.partition("=")
    try:
        return WeightedMetric(name, float(weight) if has_weight else 1.0)
    except ValueError:
        raise InputError(f"The weight in “{option}” must be a number, such as 0.5.") from None
