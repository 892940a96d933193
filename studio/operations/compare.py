"""Comparing two runs, scenario by scenario."""

from collections.abc import Collection

from studio.analysis.history.comparison import RunComparison, compare
from studio.analysis.scores.figures import Figures
from studio.analysis.scores.run_data import RunData
from studio.analysis.scores.standings import Scores
from studio.core.errors import InputError
from studio.core.setup.model_names import labels
from studio.store.project_file import ProjectFile


def compare_runs(file: ProjectFile, run_ids: Collection[int] = ()) -> list[RunComparison]:
    """Compare the scenarios that two runs share. By default they are the latest two."""
    runs = file.runs.all()
    if unknown := set(run_ids) - {run.id for run in runs}:
        raise InputError(f"{file.path.name} has no run {min(unknown)}.")
    chosen = set(run_ids) or {run.id for run in runs[:2] if not run.probe}
    if len(chosen) != 2:
        raise InputError("Comparing takes two different runs.")
    frozen = map(file.runs.get, sorted(chosen))
    first, second = (RunData(file, each, (), labels(each.setup.models)) for each in frozen)
    found = [
        compare(Figures(Scores(first.scenario(earlier))), Figures(Scores(second.scenario(later))))
        for later, scenario in enumerate(second.frozen.setup.scenarios)
        if (earlier := first.position_of(scenario.id)) is not None
    ]
    if not found:
        raise InputError(f"Runs {first.id} and {second.id} have no task in common.")
    return found
