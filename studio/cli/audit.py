"""The `audit` command."""

import json
from argparse import Namespace
from contextlib import closing
from itertools import chain

from studio.analysis import audit as checks
from studio.analysis.calibration.proof import prove
from studio.analysis.calibration.specimens import automatic, known_answers, scored, texts_of
from studio.cli.downloads import fetch
from studio.cli.terminal import DONE, say
from studio.core.control import Control
from studio.core.errors import StudioError
from studio.core.model import Servers
from studio.core.project import Scenario
from studio.core.wording import some_of
from studio.running.grader import Grader, Scratch
from studio.running.plan import scoring_downloads
from studio.store.project_file import ProjectFile


def audit(arguments: Namespace) -> int:
    with closing(ProjectFile.open(arguments.project)) as file:
        scenarios = file.project.scenarios
    found = [
        (each, flaw) for each in scenarios for flaw in (*checks.audit(each), *_recipe_flaws(each))
    ]
    findings = [
        {
            "check": flaw.check,
            "scenario": scenario.name,
            "message": flaw.message,
            "cases": [case.name for case in flaw.cases],
        }
        for scenario, flaw in found
    ]
    if arguments.json:
        print(json.dumps(findings))
        return DONE
    for scenario, flaw in found:
        print(f"{scenario.name} · {flaw.check}: {flaw.message}")
        print(f"  Cases: {some_of([case.name for case in flaw.cases], 8)}")
    if not found:
        print("No findings.")
    return DONE


def _recipe_flaws(scenario: Scenario) -> list[checks.Flaw]:
    if not checks.has_wrong_answers(scenario):
        return []
    recipe, known, control = automatic(scenario.recipe), known_answers(scenario), Control()
    try:
        fetch(scoring_downloads(recipe, scenario.cases, control), control)
        with closing(Grader(Scratch(), Servers(), control)) as grader:
            graded = chain.from_iterable(grader.grade(recipe, texts_of(known), {}))
            answers = scored(known, (each.measurement for each in graded), recipe)
    except StudioError as error:
        say(f"{scenario.name}: {checks.WRONG_ANSWER_PASSES} was not checked. {error}")
        return []
    return checks.recipe_flaws(prove(answers, recipe))
