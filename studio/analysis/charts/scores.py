"""Charts of whole scores: overall, across scenarios, by metric, and prompt against model."""

from collections.abc import Iterable, Sequence
from functools import partial

import numpy as np

from studio.analysis.charts.chart_types import (
    Bar,
    BarChart,
    ChartElement,
    Heading,
    HeatMap,
    entrant_headings,
    entrant_rows,
    heat_of,
)
from studio.analysis.conclusions.overall_verdict import OverallVerdict
from studio.analysis.scores.field_scores import all_fields_in_words
from studio.analysis.scores.figures import Figures
from studio.analysis.scores.leaderboard import Leaderboard, best_standing
from studio.analysis.scores.rule_wording import is_rule, rule_title
from studio.analysis.scores.standings import Standing
from studio.core.badges import Badge
from studio.core.formatting import count, when
from studio.kinds.registry import kind_of
from studio.scoring.entry_titles import full_title_of, part_in_words
from studio.scoring.scores import Floats

MOST_BARS_IN_A_GROUP = 4
STAR_EXPLAINED = " * Some cases have no score, and count as failures."


def standing_element(figures: Figures, standing: Standing, where: str = "") -> ChartElement:
    name = figures.entrants[standing.entrant].name
    about = f"{name}: no scored answer."
    likely = standing.interval
    if standing.score is not None and standing.missing:
        about = (
            f"{name}: {figures.score_in_words(standing.entrant)}. On the "
            f"{count(standing.cases, 'case')} with a score, it has "
            f"{figures.format.exact(standing.score_without_missing)}."
        )
    elif standing.score is not None and figures.format.is_share:
        span = f", likely {figures.format.span(*likely)}" if likely else ""
        whole = all_fields_in_words(figures, standing.entrant)
        score = figures.score_in_words(standing.entrant)
        about = f"{name}: {score} on {count(standing.cases, 'case')}{span}."
        about += when(whole, f" It has {whole}.")
    elif standing.score is not None:
        span = f", likely between {likely[0]:.2f} and {likely[1]:.2f}" if likely else ""
        about = (
            f"{name}: {standing.score:.3f} on {count(standing.cases, 'case')}{span}. "
            f"{standing.passed:,} of {count(standing.scored, 'answer')} passed."
        )
    return ChartElement(
        f"{where}\n{about}".strip(), partial(figures.drill_down, name, standing.entrant)
    )


def _marked(figures: Figures, standing: Standing) -> str:
    """A score for a cell, with a star if missing cases lowered it."""
    mark = None if figures.scenario.benchmark else figures.threshold
    return figures.format.short(standing.score, mark) + when(_lowered([standing]), "*")


def _lowered(standings: Iterable[Standing]) -> bool:
    return any(standing.missing and standing.cases for standing in standings)


def overall(figures: Figures) -> BarChart:
    ranked = [figures.standings[n] for n in figures.ranking]
    return BarChart(
        title="Overall",
        about="The thin line shows where the score likely lies on other such cases (95%).",
        rows=entrant_rows(figures),
        bars=[
            [
                Bar(
                    figures.entrants[s.entrant].badge,
                    s.score,
                    standing_element(figures, s),
                    s.interval,
                    figures.score_in_words(s.entrant),
                )
            ]
            for s in ranked
        ],
        threshold=None if figures.scenario.benchmark else figures.threshold,
        format=figures.format,
    )


def by_scenario(board: Leaderboard, verdicts: Sequence[OverallVerdict]) -> HeatMap | None:
    run, scenarios = board.run, board.run.frozen.setup.scenarios
    if len(scenarios) < 2:
        return None
    # Each mean has a column for its scores, and another for their intervals.
    means = [(mean, ranges) for mean in board.means for ranges in (False, True)]
    unit = board.mean_format
    own = [at for at, scenario in enumerate(scenarios) if not scenario.benchmark]
    order = np.argsort(-board.scores[:, own or slice(None)].mean(axis=1), kind="stable").tolist()
    scores = board.scores[order]
    heats = [
        np.full(len(order), np.nan)
        if each.benchmark
        else heat_of(scores[:, n], each.recipe.threshold)
        for n, each in enumerate(scenarios)
    ]

    def element(row: int, column: int) -> ChartElement:
        model = order[row]
        if column >= len(scenarios):
            mean, _ = means[column - len(scenarios)]
            span = f", likely {unit.span(*likely)}" if (likely := mean.intervals[model]) else ""
            score = unit.exact(mean.scores[model])
            return ChartElement(f"{mean.title}\n{run.labels[model]}: {score}{span}.")
        if (figures := board.scenarios[column]) is None:
            return ChartElement(f"The filter does not apply to {scenarios[column].name}.")
        where = figures.scenario.name
        if method := kind_of(figures.scenario).method_title(figures.scenario):
            where += f" ({method.lower()})"
        return standing_element(figures, best_standing(figures, model), where)

    def text(row: int, column: int) -> str:
        model = order[row]
        if column < len(scenarios):
            figures = board.scenarios[column]
            return _marked(figures, best_standing(figures, model)) if figures else "–"
        mean, ranges = means[column - len(scenarios)]
        if ranges:
            return unit.span(*likely) if (likely := mean.intervals[model]) else "–"
        starred = model in mean.ranking and _lowered(mean.standings[model])
        return unit.short(mean.scores[model]) + when(starred, "*")

    shown = (best_standing(each, model) for each in board.scenarios if each for model in order)
    several = any(len(scenario.prompts) > 1 for scenario in scenarios)
    return HeatMap(
        title="Leaderboard",
        conclusion="\n".join(each.text for each in verdicts),
        about="Tasks count equally in a mean."
        + when(
            len(own) < len(scenarios),
            " Public benchmarks are kept apart from your own tasks; the leaderboard's own "
            "average has six of them.",
        )
        + when(several, " Each model has its best prompt.")
        + when(_lowered(shown), STAR_EXPLAINED),
        rows=[Heading(run.labels[model], Badge(run.colours[model])) for model in order],
        columns=[
            *(Heading(scenario.name) for scenario in scenarios),
            *(Heading("Likely range" if ranges else mean.title) for mean, ranges in means),
        ],
        heat=np.column_stack([*heats, np.full((len(order), len(means)), np.nan)]),
        text=text,
        element=element,
    )


def by_metric(figures: Figures) -> BarChart | HeatMap:
    shares, entries = figures.scores.recipe.shares, figures.scores.recipe.entries
    names, ranking = [name for name, entry in entries.items() if entry.counts], figures.ranking
    tables = [figures.scores.of_metric(name) for name in names]
    means = np.array([figures.means(table, ranking) for table in tables]).reshape(-1, len(ranking))
    all_rules = all(is_rule(entries[name]) for name in names)

    def note(name: str) -> str:
        if all_rules and figures.scores.only_rules:  # Each must pass, so that goes without saying.
            return "by the judge" if entries[name].metric == "judge" else "checked exactly"
        return part_in_words(entries[name], shares.get(name, 0))

    rows = [Heading(rule_title(entries[name]), note=note(name)) for name in names]

    def element(row: int, column: int) -> ChartElement:
        entrant, title = ranking[column], f"Lowest “{rows[row].text}” first"
        name = figures.entrants[entrant].name
        mean = figures.format.exact(means[row, column])
        about = f"{full_title_of(entries[names[row]])}\n{name}: {mean}."
        opens = partial(figures.drill_down_by, title, tables[row][entrant], entrant)
        return ChartElement(about, opens)

    title, about = "What the score is made of", "Each measure's average, before it is weighted."
    if all_rules:
        title, about = (
            "Rule by rule",
            "How well each rule is kept, from 0 for never to 1 for always.",
        )
    chart = HeatMap(
        title=title,
        about=about + when(figures.data.checked, " The cases' own checks are not shown."),
        rows=rows,
        columns=entrant_headings(figures),
        heat=heat_of(means, figures.threshold),
        text=lambda row, column: figures.format.short(means[row, column]),
        element=element,
        format=figures.format,
    )
    return as_bars(chart, means) if len(ranking) <= MOST_BARS_IN_A_GROUP else chart


def as_bars(chart: HeatMap, scores: Floats) -> BarChart:
    """Redraw a heat map whose columns are entrants as one group of bars for each row."""

    def bar(row: int, column: int) -> Bar:
        badge, score = chart.columns[column].badge, float(scores[row, column])
        assert badge
        return Bar(badge, None if np.isnan(score) else score, chart.element(row, column))

    bars = [[bar(r, c) for c in range(len(chart.columns))] for r in range(len(chart.rows))]
    return BarChart(
        title=chart.title,
        about=chart.about,
        legend=chart.columns,
        rows=chart.rows,
        bars=bars,
        format=chart.format,
    )


def by_prompt(figures: Figures) -> HeatMap | None:
    prompts, run = figures.scenario.prompts, figures.run
    if len(prompts) < 2:
        return None
    models = list(dict.fromkeys(figures.entrants[n].model for n in figures.ranking))
    table = [figures.standings[m * len(prompts) : (m + 1) * len(prompts)] for m in models]
    scores = np.array([[standing.score for standing in row] for row in table], dtype=float)
    return HeatMap(
        title="Prompt against model",
        about="A wording that suits one model need not suit another."
        + when(_lowered(figures.standings), STAR_EXPLAINED),
        rows=[Heading(run.labels[model], Badge(run.colours[model])) for model in models],
        columns=[Heading(prompt.name) for prompt in prompts],
        heat=heat_of(scores, figures.threshold),
        text=lambda row, column: _marked(figures, table[row][column]),
        element=lambda row, column: standing_element(figures, table[row][column]),
    )
