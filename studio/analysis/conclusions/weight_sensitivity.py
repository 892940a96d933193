"""How far a weight can move before another model comes first."""

import numpy as np

from studio.analysis.scores.figures import Figures
from studio.core.formatting import listing, when
from studio.scoring.entry_titles import title_of

MOST_NAMED = 2


def stability(figures: Figures) -> str:
    """Each weight is moved alone, while the others keep their proportions."""
    scores, shares = figures.scores, figures.scores.recipe.shares
    order = [n for n in figures.ranking if n in figures.contenders]
    own_weights = any(
        check.weight for case in figures.data.checked.values() for check in case.checks
    )
    if len(order) < 2 or len(shares) < 2 or own_weights:
        return ""
    overall = np.array([figures.standings[n].score for n in order], dtype=float)
    if overall[0] == overall[1]:
        return f"{figures.entrants[order[0]].name} and {figures.entrants[order[1]].name} are level."
    turns = []
    for name, share in shares.items():
        counted = np.where(
            np.isnan(scores.of_answers),
            np.nan,
            np.where(scores.failed_must_pass, 0, scores.values[name]),
        )
        alone = figures.means(np.where(scores.missing, 0, scores.by_case(counted)), order)
        # A score is linear in the share, so a lead is too: it is known here and at a share of 1.
        lead, lead_alone = overall[0] - overall[1:], alone[0] - alone[1:]
        with np.errstate(divide="ignore"):
            level_at = share + (1 - share) * lead / (lead - lead_alone)
        title = f"“{title_of(scores.recipe.entries[name])}”"
        for word, sign in (("more", 1), ("less", -1)):
            reachable = (sign * (level_at - share) > 0) & (level_at > 1e-9) & (level_at < 1 - 1e-9)
            if reachable.any():
                turn = sign * (sign * level_at[reachable]).min()
                turns.append((abs(turn - share), f"{title} counts for {word} than {turn:.0%}"))
    leader = figures.entrants[order[0]].name
    if not turns:
        return f"{leader} stays first however much any one measure counts."
    nearest = [words for _, words in sorted(turns)[:MOST_NAMED]]
    further = when(turns[MOST_NAMED:], " Larger changes to other weights would also unseat it.")
    return f"{leader} stays first unless {listing(nearest, 'or')}.{further}"
