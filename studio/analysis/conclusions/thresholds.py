"""How a score stands against the pass mark, and against answering without reading."""

from studio.analysis.diagnosis.baseline import baseline
from studio.analysis.scores.figures import Figures
from studio.analysis.statistics import NEGLIGIBLE
from studio.core.formatting import when

CLOSE_ENOUGH = 0.05  # a score this near to the leader's counts as nearly as good


def falls_short(figures: Figures, entrant: int) -> bool:
    """Whether the answers that it gave are clearly below the pass mark."""
    interval = figures.standings[entrant].interval_without_missing
    return bool(interval and interval[1] < figures.threshold and not figures.scenario.benchmark)


def misses_only_by_missing_cases(figures: Figures, entrant: int) -> bool:
    """For an entrant below the pass mark: whether the answers that it gave reach it."""
    standing = figures.standings[entrant]
    return bool(standing.missing) and (standing.score_without_missing or 0) >= figures.threshold


def against_pass_mark(figures: Figures, entrant: int, subject: str) -> str:
    if figures.scenario.benchmark:  # It has no pass mark, only the score that guessing gets.
        return ""
    standing, threshold = figures.standings[entrant], figures.threshold
    mark = f"the pass mark of {figures.format.short(threshold)}"
    if standing.reaches(threshold):
        if standing.interval and standing.interval[0] >= threshold:
            return f"{subject} is safely above {mark}."
        return f"{subject} reaches {mark}, though that could be luck."
    if misses_only_by_missing_cases(figures, entrant):
        return f"{subject} misses {mark} only because its unscored cases count as failures."
    if falls_short(figures, entrant):
        return f"{subject} is clearly below {mark}."
    return f"{subject} is below {mark} on these cases, though that could be bad luck."


def against_baseline(figures: Figures, leader: int) -> str:
    """Say what guessing, or always giving the commonest answer, would score."""
    standing, found = figures.standings[leader], baseline(figures, leader)
    if not (found and found.score):
        return ""
    would, words = found.sentence_start(figures), figures.format.in_words(found.score)
    if found.score - (standing.score_without_missing or 0) >= NEGLIGIBLE:
        return f"{would} more: {words}."
    if (interval := standing.interval_without_missing) and interval[0] <= found.score:
        return f"{would} {words}, which it does not clearly beat."
    return when(figures.data.guessing is not None, f"{would} {words}.")
