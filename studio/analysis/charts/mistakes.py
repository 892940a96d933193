"""The map of the kinds of mistake in calling tools, against models."""

from functools import partial

import numpy as np

from studio.analysis.charts.chart_types import ChartElement, Heading, HeatMap, entrant_headings
from studio.analysis.scores.call_mistakes import mistake_counts
from studio.analysis.scores.figures import Figures
from studio.core.formatting import count
from studio.scoring import reading_facts as facts

_MEANINGS = {
    facts.WRONG_ACTION: "It called another action than the expected one.",
    facts.WRONG_ARGUMENTS: "It called the right action, but a value is wrong, missing or extra.",
    facts.MISSED_CALL: "It did not make a call that was expected.",
    facts.NEEDLESS_CALL: "It made a call where none, or no further one, was expected.",
    facts.CALL_AS_TEXT: "It wrote a call into its reply, where no program would carry it out.",
    facts.EMPTY_REPLY: "It said nothing, where a reply in words was expected.",
}
_RARE = (facts.CALL_AS_TEXT, facts.EMPTY_REPLY)  # these have a row only if they happen


def by_mistake(figures: Figures) -> HeatMap | None:
    ranking = figures.ranking
    counts = [mistake_counts(figures, entrant) for entrant in ranking]
    if not any(counts):
        return None
    names = [
        name
        for name in facts.MISTAKE_TITLES
        if name not in _RARE or any(each[name].right for each in counts if each)
    ]
    rows = [Heading(facts.MISTAKE_TITLES[name].capitalize()) for name in names]
    shares = np.array(
        [[its[n].right / its[n].out_of if its else np.nan for its in counts] for n in names]
    )

    def element(row: int, column: int) -> ChartElement:
        entrant, name, title = ranking[column], names[row], rows[row].text
        who = figures.entrants[entrant].name
        if not (tally := counts[column].get(name)):
            return ChartElement(f"{title}\n{who}: no scored answers.")
        made = figures.scores.of_fact(name)[entrant] > 0
        return ChartElement(
            f"{title}\n{who}: {tally.right:,} of {count(tally.out_of, 'answer')}.\n"
            f"{_MEANINGS[name]}",
            partial(figures.drill_down, title, entrant, made) if tally.right else None,
        )

    return HeatMap(
        title="Kinds of mistake",
        about="How many answers have each. One answer can have several.",
        rows=rows,
        columns=entrant_headings(figures),
        heat=np.where(shares == 0, 0, -0.2 - 1.6 * shares),
        text=lambda row, column: f"{its[names[row]].right:,}" if (its := counts[column]) else "–",
        element=element,
    )
