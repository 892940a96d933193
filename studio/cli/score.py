"""The `score` command."""

import json
from argparse import Namespace
from contextlib import closing
from itertools import chain

from studio.backends.servers import Servers
from studio.cli.downloads import fetch
from studio.cli.terminal import DONE, say
from studio.core.cases.problems import has_expected
from studio.core.control import JobControl
from studio.core.errors import InputError
from studio.core.runs.answer import Answer, Status
from studio.core.setup.project import Case, Scenario
from studio.core.setup.recipe import Recipe, WeightedMetric
from studio.exchange.answers.table_reader import read_answers
from studio.operations.run.prepare import scoring_downloads
from studio.running.measurer import InMemoryCache, Measurer
from studio.scoring.encoders import ENCODERS
from studio.scoring.metrics import TEXT_METRICS
from studio.scoring.recipes import checked_recipe, require_known
from studio.scoring.scores import score_of


def score(arguments: Namespace) -> int:
    recipe = _recipe(arguments)
    rows, notes = read_answers(arguments.answers, arguments.encoding)
    for note in notes:
        say(note)
    control = JobControl()
    answers = [(Case("", expected=expected), Answer(Status.OK, text)) for text, expected in rows]
    # Only a case with an expected answer needs a model to score it, and one such case is enough.
    cases = tuple(case for case, _ in answers if has_expected(case))
    scenario = Scenario("", (), cases[:1], recipe)
    fetch(scoring_downloads([scenario], control), control)
    with closing(Measurer(InMemoryCache(), Servers(), control)) as measurer:
        for _, measurement in chain.from_iterable(measurer.measure(scenario, answers, {})):
            result = score_of(measurement, recipe)
            flag = {"truncated": True} if measurement.truncated else {}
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
    require_known("metric for texts", (entry.metric for entry in recipe.metrics), TEXT_METRICS)
    if not recipe.shares:
        raise InputError("Give at least one metric a weight above 0.")
    return checked_recipe(recipe)


def _weighted_metric(option: str) -> WeightedMetric:
    name, has_weight, weight = option.partition("=")
    try:
        return WeightedMetric(name, float(weight) if has_weight else 1.0)
    except ValueError:
        raise InputError(f"The weight in “{option}” must be a number, such as 0.5.") from None
