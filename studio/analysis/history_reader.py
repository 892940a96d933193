"""Reading every run's scores, and two runs in full, on one background thread."""

from collections.abc import Sequence
from dataclasses import dataclass

from studio.analysis.comparison import Comparison, compare
from studio.analysis.figures import Figures
from studio.analysis.history import ModelScore, RunScores, model_scores
from studio.analysis.run_data import RunData
from studio.analysis.slicing import NO_CASE, Inapplicable
from studio.analysis.standings import Scores
from studio.core.model import Model
from studio.core.run import Run
from studio.store.project_file import ProjectFile


@dataclass(frozen=True, slots=True)
class History:
    runs: list[RunScores]  # those that have the scenario, newest first
    other_id: int | None = None
    comparison: Comparison | None = None


class HistoryReader:
    def __init__(self, file: ProjectFile) -> None:
        self._file = file
        self._scope: object = None
        self._scores: dict[int, list[ModelScore] | None] = {}

    def read(
        self, runs: list[Run], shown: Figures, other_id: int | None, known: Sequence[Model]
    ) -> History:
        """`shown` is compared with the run `other_id`, or else with its neighbour."""
        chosen = None if shown.by_outcome else shown.slice

        def figures_of(run_id: int) -> Figures | None:
            if run_id == shown.run.id:
                return Figures(shown.scores, chosen)
            data = RunData(self._file, self._file.runs.get(run_id), known)
            if (position := data.position_of(shown.scenario.id)) is None:
                return None
            scores = Scores(data.scenario(position))
            try:
                return Figures(scores, chosen)
            except Inapplicable:  # it stays in the list, without a score
                return Figures(scores, NO_CASE)

        if (scope := (shown.scenario.id, chosen, [model.id for model in known])) != self._scope:
            self._scope, self._scores = scope, {}
        listed = []
        for run in (run for run in runs if not run.probe or run.id == shown.run.id):
            if run.id not in self._scores:
                figures = figures_of(run.id)
                self._scores[run.id] = model_scores(figures) if figures else None
            scores = self._scores[run.id] if run.finished else self._scores.pop(run.id)
            listed += [] if scores is None else [RunScores(run, scores)]

        others = [each.run.id for each in listed if each.run.id != shown.run.id]
        if not others:
            return History(listed)
        if other_id is None or other_id not in others:
            other_id = next((each for each in others if each < shown.run.id), others[-1])
        before, after = map(figures_of, sorted((other_id, shown.run.id)))
        return History(listed, other_id, compare(before, after) if before and after else None)
