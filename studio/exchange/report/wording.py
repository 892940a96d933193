"""Words and excerpts that only a report needs, because its reader cannot click for more."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TypeVar

from studio.analysis.answers.case_titles import excerpt
from studio.analysis.charts.chart_types import BarChart, Heading, HeatMap
from studio.analysis.scores.run_data import RunData
from studio.core.formatting import shortened, tokens_with_word_count, when
from studio.core.setup.model import Settings

Named = TypeVar("Named", BarChart, HeatMap)

_LONGEST_NAME = 40
_MOST_LINES = 4


def name_shortener(run: RunData) -> Callable[[str], str]:
    """Return a function that shortens the long names of models, prompts and scenarios in a text.
    Names that would then look alike are left whole."""
    scenarios = run.frozen.setup.scenarios
    names = {*run.labels, *(scenario.name for scenario in scenarios)}
    names |= {prompt.name for scenario in scenarios for prompt in scenario.prompts}
    short = {name: shortened(name, _LONGEST_NAME) for name in names if name}
    uses = Counter(short.values())
    longest_first = sorted(short, key=len, reverse=True)
    pattern = re.compile("|".join(map(re.escape, longest_first)))

    def brief(found: re.Match[str]) -> str:
        return short[found[0]] if uses[short[found[0]]] == 1 else found[0]

    return lambda text: pattern.sub(brief, text)


def with_brief_names(chart: Named, brief: Callable[[str], str]) -> Named:
    def shorten(headings: Sequence[Heading]) -> list[Heading]:
        return [replace(each, text=brief(each.text), note=brief(each.note)) for each in headings]

    if isinstance(chart, HeatMap):
        chart = replace(chart, columns=shorten(chart.columns))
    return replace(chart, rows=shorten(chart.rows))


def passage(text: str, most: int) -> str:
    """Return the start of a text. One of many lines, such as a receipt, is run together."""
    text = text.strip()
    lines = [line for line in text[: 20 * most].splitlines() if line.strip()]
    if len(text) <= most and len(lines) <= _MOST_LINES:
        return "\n".join(lines)
    return excerpt(" · ".join(lines), most)


def settings_in_words(settings: Settings) -> str:
    randomness = "It always picks its likeliest word."
    if settings.temperature:
        among = when(settings.top_p < 1, f", among the likeliest {settings.top_p:.0%} of words")
        randomness = f"Variety (temperature) {settings.temperature:g}{among}."
    randomness += when(settings.own_sampling, " It picks words in its maker's own way.")
    return (
        f"{randomness} Room for {tokens_with_word_count(settings.max_tokens)} in a reply, and "
        f"{settings.context:,} with the question.{when(settings.thinking, ' It may think first.')}"
    )
