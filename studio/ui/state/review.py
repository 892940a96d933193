"""The run on view, read in the background and read again when it or the project changes."""

from dataclasses import dataclass

from PySide6.QtCore import QObject, Signal

from studio.analysis.standings import Standing, hardest_first, standings
from studio.analysis.verdict import Verdict, entrant_name, verdict
from studio.core.model import short_labels
from studio.core.project import Project, Scenario
from studio.core.run import FrozenRun, Run
from studio.running.rescore import asks_differently, only_reweighed, rescored_setup
from studio.store.project_file import ProjectFile
from studio.store.runs import Columns
from studio.ui.state.document import Document
from studio.ui.widgets.marks import Mark


@dataclass(frozen=True, slots=True)
class Figures:
    """One scenario of one run."""

    frozen: FrozenRun
    position: int
    columns: Columns
    labels: list[str]
    standings: list[Standing]
    verdict: Verdict
    hardest_first: list[int]
    problems: list[tuple[int, str, int]]

    @property
    def scenario(self) -> Scenario:
        return self.frozen.setup.scenarios[self.position]

    def name(self, standing: Standing) -> str:
        return entrant_name(standing, self.scenario, self.labels)


@dataclass(frozen=True, slots=True)
class _Loaded:
    runs: list[Run]
    run: Run | None = None
    figures: Figures | None = None
    preview: list[Standing] | None = None  # under today's recipe, if stored values suffice
    scoring_changed: bool = False
    questions_changed: bool = False


class Review(QObject):
    changed = Signal()

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self._document = document
        self._chosen: int | None = None  # None follows the latest run
        self._cached: Figures | None = None  # used only on the store's thread
        self._reading = False
        self.now = _Loaded([])
        self.loaded = False
        self.case_id = ""  # the case and the prompt on the Answers page
        self.prompt = 0
        document.changed.connect(lambda: document.when_quiet(self._read))
        self.reload()

    def show_run(self, run_id: int | None) -> None:
        self._chosen = run_id
        self.reload()

    def reload(self) -> None:
        self._document.store.submit(lambda: setattr(self, "_cached", None))
        self._read()

    def follow(self) -> None:
        """Take in new answers, unless the last ones are still being read."""
        if not self._reading:
            self.reload()

    def mark(self, figures: Figures, model: int, prompt: int | None = None) -> Mark:
        """A run's model has its colour in the project; one removed since comes after those."""
        entries = (*self._document.project.models, *figures.frozen.setup.models)
        ids = list(dict.fromkeys(entry.id for entry in entries))
        several = len(figures.scenario.prompts) > 1
        return Mark(ids.index(figures.frozen.setup.models[model].id), prompt if several else None)

    def _read(self) -> None:
        document, chosen = self._document, self._chosen
        project, scenario = document.project, document.scenario
        self._reading = True
        document.store.submit(
            lambda: self._load(chosen, project, scenario), self._arrived, replaces="review"
        )

    def _arrived(self, loaded: _Loaded) -> None:
        self.now, self.loaded, self._reading = loaded, True, False
        self.changed.emit()

    def _load(self, chosen: int | None, project: Project, scenario: Scenario) -> _Loaded:
        file = self._document.file
        runs = file.runs.all()
        if not runs:
            return _Loaded(runs)
        run = next((run for run in runs if run.id == chosen), runs[0])
        figures = self._cached
        if not figures or (figures.frozen.run, figures.scenario.id) != (run, scenario.id):
            figures = self._cached = _figures(file, run.id, scenario.id)
        if figures is None:
            return _Loaded(runs, run)
        setup = figures.frozen.setup
        rescored = rescored_setup(setup, project)
        wanted = rescored.scenarios[figures.position]
        preview: list[Standing] | None = None
        if wanted == figures.scenario:
            preview = figures.standings
        elif only_reweighed(figures.scenario, wanted):
            preview = standings(wanted, len(setup.models), figures.columns)
        return _Loaded(
            runs,
            run,
            figures,
            preview,
            scoring_changed=rescored != setup,
            questions_changed=asks_differently(setup, project),
        )


def _figures(file: ProjectFile, run_id: int, scenario_id: str) -> Figures | None:
    frozen = file.runs.get(run_id)
    ids = [scenario.id for scenario in frozen.setup.scenarios]
    if scenario_id not in ids:
        return None
    position = ids.index(scenario_id)
    scenario, labels = frozen.setup.scenarios[position], short_labels(frozen.setup.models)
    columns = file.runs.columns(run_id, position)
    table = standings(scenario, len(labels), columns)
    return Figures(
        frozen,
        position,
        columns,
        labels,
        table,
        verdict(scenario, table, labels),
        hardest_first(table),
        file.runs.problems(run_id, position),
    )
