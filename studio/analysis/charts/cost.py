"""Charts of quality against speed, memory and size."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from math import floor, log10

import numpy as np

from studio.analysis.charts.chart_types import (
    ChartElement,
    Heading,
    HeatMap,
    Point,
    ScatterPlot,
    entrant_rows,
)
from studio.analysis.charts.scores import standing_element
from studio.analysis.scores.cost import (
    FROM_DELETED_RUN,
    Cost,
    compares_memory,
    may_be_from_deleted_run,
    timed_alike,
    timed_together,
)
from studio.analysis.scores.figures import Figures
from studio.analysis.scores.score_format import percent
from studio.backends.registry import capabilities_of
from studio.core.formatting import ABOUT_TOKENS, file_size, seconds, some_of, when


@dataclass(frozen=True, slots=True)
class CostMeasure:
    """A timing or size that can be plotted, with how to read and format it."""

    title: str
    of: Callable[[Cost], float | None]
    text: Callable[[float], str]
    better: str = "left"
    timed: bool = True


def _bytes(size: float) -> str:
    return file_size(int(size))


def _share_on_gpu(cost: Cost) -> float | None:
    use = cost.memory
    return None if use is None or use.on_gpu is None else use.on_gpu / use.total


_ABOUT_RATE = f"Writing speed is in tokens a second. {ABOUT_TOKENS}"
MEASURES = {
    "answer": CostMeasure("Time per answer", lambda s: s.seconds, seconds),
    "first": CostMeasure("Time to first word", lambda s: s.first_token_seconds, seconds),
    "rate": CostMeasure("Writing speed", lambda s: s.tokens_per_second, "{:.0f}".format, "right"),
    "load": CostMeasure("Time to load", lambda s: s.load_seconds, seconds),
    "memory": CostMeasure("Memory", lambda s: s.memory and s.memory.total, _bytes, timed=False),
    "gpu": CostMeasure("On a graphics card", _share_on_gpu, percent, timed=False),
    "size": CostMeasure("Size on disk", lambda s: s.size, _bytes, timed=False),
}


def size_measure(costs: list[Cost]) -> CostMeasure:
    return MEASURES["memory" if compares_memory(costs) else "size"]


def pareto_front(points: Mapping[int, tuple[float, float]]) -> set[int]:
    """Of points that are a cost and a score, those that no other equals on one and beats on the
    other, or beats on both."""
    return {
        key
        for key, (cost, score) in points.items()
        if not any(c <= cost and s >= score and (c, s) != (cost, score) for c, s in points.values())
    }


def _caution(figures: Figures, costs: list[Cost]) -> str:
    """Say why the times cannot be taken at face value, or return "" if they can."""
    sentences = []
    if figures.scenario.method == "likelihood":
        sentences.append(
            "These are the times to work out likelihoods, often for many cases at once. They do "
            "not show how fast a model answers."
        )
    elif batched := [
        figures.entrants[n].name for n, s in enumerate(costs) if s.batched and s.seconds
    ]:
        sentences.append(
            f"Several answers were made at once by {some_of(batched, 2)}, and each counts its "
            "share of the time. One answer alone takes longer."
            + when(not timed_alike(costs), " So these times cannot be compared with the others.")
        )
    if not timed_together(costs):
        sentences.append(
            "These were not timed together: reused answers keep the times of an earlier run, "
            "when the computer may have been more or less busy."
        )
    elif may_be_from_deleted_run(figures, costs):
        sentences.append(FROM_DELETED_RUN)
    elif reused := next((s for s in costs if s.timed_in.keys() - {figures.run.id}), None):
        sentences.append(f"Answers were reused, so the times are from {reused.runs_in_words}.")
    return " ".join(sentences)


def _about_memory(figures: Figures, costs: list[Cost]) -> str:
    models = figures.run.frozen.setup.models
    measured = [n for n, cost in enumerate(costs) if cost.memory]
    engines = {capabilities_of(models[figures.entrants[n].model]).engine for n in measured}
    if figures.scenario.method == "likelihood":
        return " This is for likelihoods. Writing answers may take another amount."
    return when(len(engines) > 1, " Each program counts memory its own way, so ignore small gaps.")


def _element(figures: Figures, entrant: int, measure: CostMeasure, cost: Cost) -> ChartElement:
    element, value = standing_element(figures, figures.standings[entrant]), measure.of(cost)
    told = "not known" if value is None else measure.text(value)
    if value is not None and measure.timed and cost.timed_in.keys() - {figures.run.id}:
        told += f", timed in {cost.runs_in_words}"
    return replace(element, about=f"{element.about}\n{measure.title}: {told}.")


def _tick(measure: CostMeasure, value: float) -> str:
    return "0" if not value else f"{value:g} s" if measure.text is seconds else measure.text(value)


def against_quality(figures: Figures, costs: list[Cost], measure: CostMeasure) -> ScatterPlot:
    points = {
        n: Point(x, standing.score, _element(figures, n, measure, costs[n]), standing.interval)
        for n in figures.ranking
        if (x := measure.of(costs[n])) is not None
        and (standing := figures.standings[n]).score is not None
    }
    widest = 1.1 * max((point.x for point in points.values()), default=1) or 1
    unit = 10 ** floor(log10(widest / 6))
    step = next(unit * times for times in (1, 2, 5, 10) if widest / (unit * times) <= 6)
    entrants, apart = figures.entrants, measure.timed and not timed_together(costs)
    about = f"Higher and further {measure.better} is better."
    unlike = figures.scenario.method == "likelihood" or not timed_alike(costs)
    comparable = not (apart or (measure.timed and unlike))
    if len(points) > 1 and comparable and figures.run.frozen.run.finished:
        unbeaten = f"other is both higher and further {measure.better}."
        about += f" A ring means that no {unbeaten}"
        sign = 1 if measure.better == "left" else -1
        for n in pareto_front({n: (sign * point.x, point.y) for n, point in points.items()}):
            told = f"{points[n].element.about}\nNo {unbeaten}"
            points[n] = replace(
                points[n], ringed=True, element=replace(points[n].element, about=told)
            )
    about += when(measure is MEASURES["rate"], f" {_ABOUT_RATE}")
    if measure.timed:
        about = f"{about} {_caution(figures, costs)}".strip()
    elif measure is MEASURES["memory"]:
        about += _about_memory(figures, costs)
    if unknown := [entrants[n].name for n in figures.contenders if n not in points]:
        about += f" This is not known for {some_of(unknown, 2)}."
    legend = [
        Heading(entrants[n].name + when(apart, f" ({costs[n].runs_in_words})"), entrants[n].badge)
        for n in points
    ]
    return ScatterPlot(
        title=f"Quality against {measure.title.lower()}",
        about=about if points else "This was not measured.",
        legend=legend,
        series=[[point] for point in points.values()],
        x_title=measure.title,
        x_range=(0, widest),
        x_ticks=[(x, _tick(measure, x)) for x in np.arange(0, widest, step).tolist()],
        threshold=figures.threshold,
        format=figures.format,
    )


def cost_table(figures: Figures, costs: list[Cost]) -> HeatMap:
    ranking = figures.ranking
    measures = [each for each in MEASURES.values() if any(map(each.of, costs))]
    titles = ["Score", *(measure.title for measure in measures)]
    if not timed_together(costs):
        titles.append("Timed in")

    def text(row: int, column: int) -> str:
        if column == 0:
            return figures.format.short(figures.standings[ranking[row]].score)
        if column > len(measures):
            return costs[ranking[row]].runs_in_words or "–"
        value = measures[column - 1].of(costs[ranking[row]])
        return "–" if value is None else measures[column - 1].text(value)

    def element(row: int, column: int) -> ChartElement:
        measure = measures[column - 1] if 0 < column <= len(measures) else MEASURES["answer"]
        return _element(figures, ranking[row], measure, costs[ranking[row]])

    about = (
        f"{_caution(figures, costs)} Typical (median) times, with loading counted apart. "
        + _ABOUT_RATE
    ).strip()
    setup = figures.run.frozen.setup
    if setup.repeats > 1 and any(capabilities_of(model).batches_repeats for model in setup.models):
        about += " PyTorch answers repeats together, and reports what each would take alone."
    if any(model.address for model in setup.models):
        about += " A server's times include the network, and its other requests at that moment."
    if all(_share_on_gpu(each) == 0 for each in costs):
        about += " Nothing ran on a graphics card."
    if figures.run.frozen.run.recorded:
        about += " These were recorded on another computer."
    return HeatMap(
        title="Speed and size",
        about=about,
        rows=entrant_rows(figures),
        columns=list(map(Heading, titles)),
        heat=np.full((len(ranking), len(titles)), np.nan),
        text=text,
        element=element,
    )
