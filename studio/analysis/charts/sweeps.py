"""The score against one setting, for entries of a model that differ in nothing else."""

from collections import defaultdict
from dataclasses import replace

from studio.analysis.charts.chart_types import Heading, Point, ScatterPlot
from studio.analysis.charts.scores import standing_element
from studio.analysis.scores.figures import Figures
from studio.core.setup.model import Model, Settings
from studio.core.setup.model_names import SETTING_WORDS, short_labels
from studio.core.setup.project import Project

TITLES = {
    "temperature": "Variety",
    "top_p": "Word choice",
    "thinking": "Thinking",
    "max_tokens": "Length limit",
    "context": "Context size",
}


def _apart_from(settings: Settings, setting: str) -> Settings:
    return replace(settings, **{setting: getattr(Settings(), setting)})


def swept(setup: Project) -> dict[str, list[list[int]]]:
    """Map each varied setting to its sweeps: lists of model positions, from the lowest value up."""
    found = {}
    for setting in TITLES:
        alike: dict[tuple[str, Settings], dict[float, int]] = defaultdict(dict)
        for at, model in enumerate(setup.models):
            rest = _apart_from(model.settings, setting)
            alike[model.spec, rest].setdefault(getattr(model.settings, setting), at)
        sweeps = [[each[v] for v in sorted(each)] for each in alike.values() if len(each) > 1]
        if sweeps:
            found[setting] = sweeps
    return found


def against_setting(figures: Figures, setting: str, sweeps: list[list[int]]) -> ScatterPlot:
    models, prompts = figures.run.frozen.setup.models, figures.scenario.prompts
    firsts = (models[each[0]] for each in sweeps)
    names = short_labels([Model(m.spec, settings=_apart_from(m.settings, setting)) for m in firsts])
    values = {at: getattr(models[at].settings, setting) for sweep in sweeps for at in sweep}
    legend, series = [], []
    for name, sweep in zip(names, sweeps, strict=True):
        for p, prompt in enumerate(prompts):
            standings = {at: figures.standings[figures.data.entrant_of(at, p)] for at in sweep}
            series.append(
                [
                    Point(float(values[at]), s.score, standing_element(figures, s), s.interval)
                    for at, s in standings.items()
                    if s.score is not None
                ]
            )
            title = f"{name} with “{prompt.name}”" if len(prompts) > 1 else name
            lettered = figures.entrants[figures.data.entrant_of(sweep[-1], p)]
            legend.append(Heading(title, lettered.badge))
    low, high = float(min(values.values())), float(max(values.values()))
    # Side by side, or their intervals would cover each other.
    step, middle = (high - low) * min(0.02, 0.1 / len(series)), (len(series) - 1) / 2
    series = [
        [replace(point, x=point.x + (at - middle) * step) for point in line]
        for at, line in enumerate(series)
    ]
    words = SETTING_WORDS[setting] if setting == "thinking" else "{:g}".format
    return ScatterPlot(
        title=f"Score against {TITLES[setting].lower()}",
        about="A line is a model. Where the thin lines overlap, the setting may not matter.",
        legend=legend,
        series=series,
        x_title=TITLES[setting],
        x_range=(low - (high - low) / 12, high + (high - low) / 12),
        x_ticks=[(float(value), words(value)) for value in sorted(set(values.values()))],
        threshold=figures.threshold,
        format=figures.format,
    )
