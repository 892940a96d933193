"""Which model is ahead on the mean of several scenarios, and whether that is more than luck."""

from dataclasses import dataclass

import numpy as np

from studio.analysis.scores.across_scenarios import ScenarioMean
from studio.analysis.scores.leaderboard import Leaderboard
from studio.analysis.scores.score_format import ScoreFormat
from studio.analysis.statistics import significant_leads
from studio.core.formatting import quoted, some_of, when


@dataclass(frozen=True, slots=True)
class OverallVerdict:
    mean: ScenarioMean
    headline: str
    explanation: str = ""
    model: int | None = None  # the winner's position; None where the cases cannot tell

    @property
    def text(self) -> str:
        return f"{self.headline} {self.explanation}".strip()


def overall_verdicts(board: Leaderboard) -> list[OverallVerdict]:
    """One for the user's own scenarios and one for the benchmarks, where there are several."""
    return [_overall_verdict(mean, board.mean_format) for mean in board.means]


def _overall_verdict(mean: ScenarioMean, unit: ScoreFormat) -> OverallVerdict:
    run, public = mean.scenarios[0].run, mean.scenarios[0].scenario.benchmark
    across = f"Across {'the' if public else 'your'} {len(mean.scenarios)} "
    across += "benchmarks" if public else "tasks"
    if not run.frozen.run.finished:
        return OverallVerdict(mean, f"{across}, there is no verdict yet.")
    if not mean.ranking:
        return OverallVerdict(mean, f"{across}, no model has a score in every one.")
    if any(each.by_outcome for each in mean.scenarios):
        return OverallVerdict(mean, f"{across}, cases picked by outcome cannot name a winner.")
    if any(each.unrated_answers for each in mean.scenarios):
        return OverallVerdict(mean, f"{across}, there is no verdict until all answers are rated.")
    leader, *rivals = mean.ranking
    name = run.labels[leader]
    lacking = [label for model, label in enumerate(run.labels) if model not in mean.ranking]
    aside = when(lacking, f" Left out, for lack of a score in each: {some_of(lacking, 2)}.")
    if not rivals:
        score = unit.in_words(mean.scores[leader])
        return OverallVerdict(mean, f"{across}, {name} {unit.verb} {score}.", aside.strip())

    beaten = significant_leads(mean.lead(leader, rival) for rival in rivals)
    rival = rivals[int(beaten.argmin())]  # the best that is not beaten, or else the runner-up
    own, theirs = unit.told_apart(mean.scores[leader], mean.scores[rival])
    low, high = mean.gap_interval(leader, rival)
    facts = f"{name} averages {own} against {theirs} for {run.labels[rival]}, and is likely "
    doubt = when(low > 0 and not beaten.all(), ", but with this many models that could be luck")
    facts += f"{unit.gap_range(low, high)}{doubt}."
    explanation = facts + _where_behind(mean, leader) + aside
    if beaten.all():
        return OverallVerdict(mean, f"{across}, {name} is clearly ahead.", explanation, leader)
    return OverallVerdict(mean, f"{across}, no model is clearly ahead.", explanation)


def _where_behind(mean: ScenarioMean, leader: int) -> str:
    """A mean can hide a scenario in which another model is clearly better."""
    leads, names = [], []
    for figures, own in zip(mean.scenarios, mean.standings[leader], strict=True):
        for rival in figures.contenders:
            if figures.entrants[rival].model != leader:
                leads.append(figures.lead(rival, own.entrant).difference)
                names.append(figures.scenario.name)
    behind = list(dict.fromkeys(names[at] for at in np.flatnonzero(significant_leads(leads))))
    return when(behind, f" It is clearly behind another model on {quoted(behind)}.")
