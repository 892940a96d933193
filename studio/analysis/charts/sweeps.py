"""The score against one setting, for entries of a model that differ in nothing else."""

from collections import defaultdict
from dataclasses import replace

from studio.analysis.charts.scores import standing_spot
from studio.analysis.charts.shapes import Heading, Point, Points
from studio.analysis.figures import Figures
from studio.core.model import SETTING_WORDS, Model, Settings, short_labels
from studio.core.project import Project

TITLES = {
    "temperature": "Variety (temperature)",
    "top_p": "Word choice (top-p)",
    "thinking": "Thinking",
    "max_tokens": "Length limit",
    "context": "Context size",
}


def swept(setup: Project) -> dict[str, list[list[int]]]:
    """By setting: the positions of the entries of each sweep, from the lowest value up."""
    found = {}
    for setting in TITLES:
        alike: dict[tuple[str, Settings], dict[float, int]] = defaultdict(dict)
        for at, model in enumerate(setup.models):
            rest = replace(model.settings, **{setting: getattr(Settings(), setting)})
            alike[model.spec, rest].setdefault(getattr(model.settings, setting), at)
        if sweeps := [
            [each[value] for value in sorted(each)] for each in alike.values() if len(each) > 1
        ]:
            found[setting] = sweeps
    return found


def against_setting(figures: Figures, setting: str, sweeps: list[list[int]]) -> Points:
    models, prompts = figures.run.frozen.setup.models, figures.scenario.prompts
    default = {setting: getattr(Settings(), setting)}
    names = short_labels(
        [
            Model(models[each[0]].spec, settings=replace(models[each[0]].settings, **default))
            for each in sweeps
        ]
    )
    values = {at: getattr(models[at].settings, setting) for sweep in sweeps for at in sweep}
    legend, series = [], []
    for name, sweep in zip(names, sweeps, strict=True):
        for p, prompt in enumerate(prompts):
            standings = {at: figures.standings[at * len(prompts) + p] for at in sweep}
            series.append(
                [
                    Point(float(values[at]), s.score, standing_spot(figures, s), s.interval)
                    for at, s in standings.items()
                    if s.score is not None
                ]
            )
            title = f"{name} with “{prompt.name}”" if len(prompts) > 1 else name
            legend.append(Heading(title, figures.entrants[sweep[0] * len(prompts) + p].mark))
    low, high = float(min(values.values())), float(max(values.values()))
    words = SETTING_WORDS[setting] if setting == "thinking" else "{:g}".format
    return Points(
        title=f"Score against {TITLES[setting].lower()}",
        about="A line is a model. Where the thin lines overlap, the setting may not matter.",
        legend=legend,
        series=series,
        x_title=TITLES[setting],
        x_range=(low - (high - low) / 12, high + (high - low) / 12),
        x_ticks=[(float(value), words(value)) for value in sorted(set(values.values()))],
        threshold=figures.threshold,
    )
