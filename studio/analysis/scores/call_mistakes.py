"""How often each kind of mistake is made in calling tools."""

from studio.analysis.scores.figures import Figures
from studio.analysis.scores.score_format import Tally
from studio.core.formatting import when
from studio.scoring.reading_facts import MISTAKE_TITLES


def mistake_counts(figures: Figures, entrant: int) -> dict[str, Tally]:
    """The answers with each mistake. Empty where no calls were scored."""
    if not MISTAKE_TITLES.keys() & figures.data.columns.values.keys():
        return {}
    return {name: tally for name in MISTAKE_TITLES if (tally := figures.tally(entrant, fact=name))}


def mistakes_in_words(figures: Figures, entrant: int) -> str:
    counts = mistake_counts(figures, entrant).items()
    made = [f"{MISTAKE_TITLES[name]} {tally.right:,}" for name, tally in counts if tally.right]
    return when(made, f"mistakes: {', '.join(made)}")
