"""Fitting a recipe's weights and pass mark to the user's ratings and the known answers."""

from studio.analysis.calibration.fit import RecipeFit, fit, shortage
from studio.analysis.calibration.labelled_answers import (
    known_answers,
    rated_answers,
    scored,
    texts_of,
)
from studio.core.setup.project import Scenario
from studio.operations.try_recipe import MeasureTexts, without_ratings
from studio.store.project_file import ProjectFile

MOST_KNOWN = 2000  # more known answers teach nothing new, and would drown the ratings


def fit_scenario(file: ProjectFile, scenario: Scenario, measure: MeasureTexts) -> RecipeFit | str:
    """Return the fit, or else a sentence on what is lacking for one."""
    scenario, known = without_ratings(scenario), known_answers(scenario)
    if not scenario.recipe.shares:
        return "There is nothing to tune. Give a measure a weight first."
    rated = rated_answers(scenario, file.ratings.of(scenario))
    labelled = [*rated, *known[:: len(known) // MOST_KNOWN + 1]]
    answers = scored(labelled, measure(scenario, texts_of(labelled)), scenario.recipe)
    return shortage(answers) or fit(answers, scenario.recipe)
