"""Each model across a run's scenarios, which count equally in a mean."""

from dataclasses import dataclass

import numpy as np

from studio.analysis.scores.across_scenarios import ScenarioMean
from studio.analysis.scores.figures import Figures
from studio.analysis.scores.run_data import RunData
from studio.analysis.scores.score_format import DECIMALS, RIGHT, ScoreFormat
from studio.analysis.scores.slicing import InapplicableSlice
from studio.analysis.scores.standings import Scores, Standing
from studio.core.formatting import when
from studio.core.setup.slices import Slice
from studio.kinds.registry import kind_of
from studio.scoring.leaderboard_tasks import LEADERBOARD
from studio.scoring.scores import Floats

OWN_MEAN = "Your tasks"  # where there are public benchmarks too


@dataclass(frozen=True, slots=True)
class Leaderboard:
    run: RunData
    scenarios: list[Figures | None]  # None where the slice does not apply
    scores: Floats  # a row for each model, and a column for each scenario
    means: list[ScenarioMean]

    @property
    def mean_format(self) -> ScoreFormat:
        shares = all(each.format.is_share for each in self.scenarios if each)
        return RIGHT if shares else DECIMALS


def best_standing(figures: Figures, model: int) -> Standing:
    """Return the model's standing with the prompt that it did best with."""
    return next(figures.standings[n] for n in figures.ranking if figures.entrants[n].model == model)


def leaderboard(run: RunData, chosen: Slice | None, known: Figures | None = None) -> Leaderboard:
    """`known` saves working one of the scenarios out again."""

    def figures_of(position: int) -> Figures | None:
        if known and known.data.position == position:
            return known
        try:
            return Figures(Scores(run.scenario(position)), chosen)
        except InapplicableSlice:
            return None

    scenarios = [figures_of(position) for position in range(len(run.frozen.setup.scenarios))]
    scores = [
        [each and best_standing(each, model).score for each in scenarios]
        for model in range(len(run.labels))
    ]
    return Leaderboard(run, scenarios, np.array(scores, dtype=float), _means(run, scenarios))


def _means(run: RunData, found: list[Figures | None]) -> list[ScenarioMean]:
    """Keep the user's scenarios apart from public benchmarks. A single scenario gets no mean, and
    nor do some of which one does not fit the slice."""
    scenarios = run.frozen.setup.scenarios
    public = [scenario.benchmark for scenario in scenarios if scenario.benchmark]
    tasks = (
        "these four tasks" if sorted(public) == sorted(LEADERBOARD) else f"{len(public)} benchmarks"
    )
    changed = when(any(kind_of(s).benchmark_differences(s) for s in scenarios), ", altered")
    titles = {False: OWN_MEAN if public else "Overall", True: f"Mean of {tasks}{changed}"}
    means = []
    for is_public, title in titles.items():
        group = [f for f, s in zip(found, scenarios, strict=True) if bool(s.benchmark) == is_public]
        if len(group) > 1 and all(group):
            its = list(filter(None, group))
            best = [
                [best_standing(f, model).entrant for f in its] for model in range(len(run.labels))
            ]
            means.append(ScenarioMean(title, its, best))
    return means
