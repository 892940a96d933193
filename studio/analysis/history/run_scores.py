"""A scenario's scores in each run, kept small enough to hold for every run."""

from dataclasses import dataclass

from studio.analysis.scores.figures import Figures
from studio.analysis.scores.leaderboard import best_standing
from studio.analysis.scores.score_format import ScoreFormat, Tally
from studio.core.runs.run import Run
from studio.core.setup.model_names import labels


@dataclass(frozen=True, slots=True)
class ModelScore:
    key: str  # the same for the same entry in other runs
    label: str
    colour: int
    score: float
    cases: int
    format: ScoreFormat
    tally: Tally | None


@dataclass(frozen=True, slots=True)
class RunScores:
    run: Run
    models: list[ModelScore]  # best first


def model_scores(figures: Figures) -> list[ModelScore]:
    run, found = figures.run, []
    whole_labels = labels(run.frozen.setup.models)
    for position, model in enumerate(run.frozen.setup.models):
        standing, label = best_standing(figures, position), run.labels[position]
        if standing.score is not None:
            # A model named on the command line has a new id in every run.
            key = model.id if model.id in run.known_ids else whole_labels[position]
            colour, tally = run.colours[position], figures.tally(standing.entrant)
            found.append(
                ModelScore(
                    key, label, colour, standing.score, standing.cases, figures.format, tally
                )
            )
    return sorted(found, key=lambda each: -each.score)
