"""Whether a public benchmark ranks the models as one of the user's own scenarios does."""

from itertools import combinations

from studio.analysis.figures import Figures
from studio.analysis.leaderboard import best_standing
from studio.analysis.statistics import NEGLIGIBLE, holding
from studio.core.wording import when


def _gaps(figures: Figures, pairs: list[tuple[int, int]]) -> list[tuple[float, bool]]:
    """For each pair of models: how far the first is ahead, and whether that is more than luck."""
    duels = [
        figures.duel(*(best_standing(figures, model).entrant for model in pair)) for pair in pairs
    ]
    clear = holding([duel.difference.chance for duel in duels])
    return [(duel.gap, bool(holds)) for duel, holds in zip(duels, clear, strict=True)]


def agreement(benchmark: Figures, own: Figures) -> str:
    """Nothing, with fewer than two models that have both scores."""
    labels = own.run.labels
    models = [
        m for m in range(len(labels)) if all(best_standing(f, m).cases for f in (benchmark, own))
    ]
    if not (pairs := list(combinations(models, 2))):
        return ""
    public, yours = benchmark.scenario.name, f"“{own.scenario.name}”"
    compared = list(zip(pairs, _gaps(benchmark, pairs), _gaps(own, pairs), strict=True))
    decided = [each for each in compared if min(abs(each[1][0]), abs(each[2][0])) >= NEGLIGIBLE]
    opposed = [each for each in decided if each[1][0] * each[2][0] < 0]
    if not decided:
        return f"{public} and {yours} cannot be compared: one of them has the models level."
    if not opposed:
        unsure = when(
            not all(there[1] and here[1] for _, there, here in compared),
            ", though some of the gaps could be luck",
        )
        return f"{public} ranks the models as {yours} does{unsure}."
    pair, there, here = max(opposed, key=lambda each: (each[1][1] and each[2][1], abs(each[2][0])))
    better, worse = pair if here[0] > 0 else pair[::-1]
    return (
        f"{public} ranks the models differently from {yours}: it puts {labels[worse]} above "
        f"{labels[better]}, which does better on your cases"
        + ("." if there[1] and here[1] else ", though that could be luck.")
        + when(len(pairs) > 1, f" They disagree on {len(opposed)} of {len(pairs)} pairs of models.")
    )
