"""Runs a probe (a change that should not matter) and charts how far each score moved."""

from dataclasses import replace

from studio.analysis.charts.chart_types import blank
from studio.analysis.charts.history import score_changes
from studio.analysis.history.comparison import RunComparison
from studio.operations import probe as probes
from studio.operations.probe import PROBES
from studio.ui.charts.card import ChartCard
from studio.ui.state.run_commands import RunCommands
from studio.ui.widgets.buttons import Button


class ProbeCard(ChartCard):
    def __init__(self, runs: RunCommands, name: str) -> None:
        self._name, self._probe = name, PROBES[name]
        self._start = Button("Try it", lambda: runs.probe(name), icon="play-outline")
        self._start.setAccessibleName(self._probe.title)
        super().__init__(runs.review, self._start)
        self._job = runs.job

    def display_comparison(self, comparison: RunComparison | None) -> None:
        figures, probe = self._review.now.figures, self._probe
        scenario = figures.scenario if figures else self._document.scenario
        why_not = probes.objection_to_probe(
            self._name, scenario, figures.run.frozen.setup.models if figures else ()
        )
        if not why_not and not (figures and figures.run.frozen.run.finished):
            why_not = "Run the task first."
        self._start.setEnabled(not (why_not or self._job.busy))
        if comparison is None or not comparison.score_changes:
            about = f"{probe.explanation} {why_not or 'This asks every model again.'}"
            self.display(blank(probe.title, about))
            return
        about = f"{probe.explanation} {comparison.movement}"
        self.display(replace(score_changes(comparison), title=probe.title, about=about))
