"""Reading the run on view, on one background thread. Each step is kept until its inputs change,
so that a moved weight or a changed slice repeats only the arithmetic."""

from dataclasses import dataclass, field, replace

from studio.analysis.charts.choices import right_places
from studio.analysis.conclusions.assessment import Assessment, assess
from studio.analysis.scores.figures import Figures
from studio.analysis.scores.run_data import RunData
from studio.analysis.scores.slicing import InapplicableSlice
from studio.analysis.scores.standings import Scores
from studio.core.runs.run import Run
from studio.core.setup.project import Project, Scenario, find
from studio.core.setup.recipe import Recipe
from studio.core.setup.slices import Slice
from studio.kinds.registry import kind_of
from studio.operations.rescore import asks_differently, measures_suffice, recipe_for, rescored_setup
from studio.store.project_file import ProjectFile


@dataclass(frozen=True, slots=True)
class ReviewSnapshot:
    """Everything that the review pages show about the run on view."""

    runs: list[Run] = field(default_factory=list)
    run: Run | None = None
    assessment: Assessment | None = None
    problems: list[tuple[int, str, int]] = field(default_factory=list)
    slice_problem: str = ""  # why the slice is not applied
    preview: Figures | None = None  # under today's recipe, if stored values suffice
    scoring_changed: bool = False
    questions_changed: bool = False

    @property
    def figures(self) -> Figures | None:
        return self.assessment.figures if self.assessment else None


@dataclass(frozen=True, slots=True)
class _ChangesSinceRun:
    """How the project differs from the run, recipes aside."""

    project: Project
    asks_differently: bool
    cases_changed: list[bool]  # for each of the run's scenarios


def without_review_edits(project: Project) -> Project:
    """Drop recipes and slices, so that projects can be compared quickly without them."""
    scenarios = (replace(each, recipe=Recipe(()), slices=()) for each in project.scenarios)
    return replace(project, scenarios=tuple(scenarios))


class ReviewReader:
    """Reads the run on view, and caches each step until its inputs change."""

    def __init__(self, file: ProjectFile) -> None:
        self._file = file
        self._runs: list[Run] | None = None
        self._data: RunData | None = None
        self._changes: _ChangesSinceRun | None = None
        self._scores: Scores | None = None
        self._assessed: tuple[Slice | None, ReviewSnapshot] | None = None

    def forget(self) -> None:
        """The runs, or the notes on them, have changed."""
        self._runs = self._assessed = None
        if self._data and not self._data.frozen.run.finished:
            self._data = None

    def read(
        self, run_id: int | None, project: Project, scenario: Scenario, chosen: Slice | None
    ) -> ReviewSnapshot:
        runs = self._runs = self._file.runs.all() if self._runs is None else self._runs
        if not runs:
            return ReviewSnapshot()
        run = next((run for run in runs if run.id == run_id), runs[0])
        data = self._run_data(run, project)
        if (position := data.position_of(scenario.id)) is None:
            return ReviewSnapshot(runs, run)
        if self._scores is None or self._scores.data is not data.scenario(position):
            self._scores, self._assessed = Scores(data.scenario(position)), None
        if self._assessed is None or self._assessed[0] != chosen:
            self._assessed = (chosen, _assessed(self._scores, chosen))

        changes, then = self._changes_since(data, project), data.frozen.setup.scenarios
        recipes = [recipe_for(each, find(project.scenarios, each.id) or each) for each in then]
        preview = None
        if not changes.cases_changed[position] and then[position].recipe == recipes[position]:
            preview = Figures(self._scores)
        elif not changes.cases_changed[position] and measures_suffice(
            then[position].recipe, recipes[position]
        ):
            preview = Figures(Scores(data.scenario(position), recipes[position]))
        return replace(
            self._assessed[1],
            runs=runs,
            run=run,
            preview=preview,
            scoring_changed=any(changes.cases_changed) or [s.recipe for s in then] != recipes,
            questions_changed=changes.asks_differently,
        )

    def _run_data(self, run: Run, project: Project) -> RunData:
        data, known = self._data, [model.id for model in project.models]
        # Another version of the file, copied over this one, may have another run of this number.
        wanted = (run.id, run.created, known)
        if data is None or (data.id, data.frozen.run.created, data.known_ids) != wanted:
            # Frees the memory first.
            self._data = self._changes = self._scores = self._assessed = None
            data = self._data = RunData(self._file, self._file.runs.get(run.id), project.models)
        data.frozen = replace(
            data.frozen, run=replace(data.frozen.run, name=run.name, note=run.note)
        )
        return data

    def _changes_since(self, data: RunData, project: Project) -> _ChangesSinceRun:
        comparable, setup = without_review_edits(project), data.frozen.setup
        if self._changes is None or self._changes.project != comparable:
            pairs = zip(setup.scenarios, rescored_setup(setup, project).scenarios, strict=True)
            changed = [replace(now, recipe=then.recipe) != then for then, now in pairs]
            self._changes = _ChangesSinceRun(comparable, asks_differently(setup, project), changed)
        return self._changes


def _assessed(scores: Scores, chosen: Slice | None) -> ReviewSnapshot:
    try:
        figures, problem = Figures(scores, chosen), ""
    except InapplicableSlice as error:
        figures, problem = Figures(scores), str(error)
    if "choices" in kind_of(figures.scenario).result_sections:
        # Worked out here, so that its chart does not stall the window.
        _ = right_places(figures.data)
    failed = any(status.failed for standing in figures.standings for status in standing.statuses)
    problems = figures.data.problems if failed else []
    return ReviewSnapshot(assessment=assess(figures), problems=problems, slice_problem=problem)
