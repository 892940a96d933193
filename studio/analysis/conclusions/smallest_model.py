"""The smallest model that is good enough for the task."""

from collections.abc import Sequence
from dataclasses import dataclass

from studio.analysis.conclusions.thresholds import CLOSE_ENOUGH, against_pass_mark
from studio.analysis.diagnosis.diagnosis import Diagnosis
from studio.analysis.scores.cost import Cost, compares_memory
from studio.analysis.scores.figures import Figures
from studio.core.formatting import file_size, some_of, when

SAME_SIZE = 1.05  # one model's memory differs by about this ratio between two loadings


@dataclass(frozen=True, slots=True)
class SmallestModel:
    entrant: int
    text: str
    safe: bool  # its whole interval is above the pass mark


def smallest_good_enough(
    figures: Figures, costs: Sequence[Cost], diagnoses: Sequence[Diagnosis]
) -> SmallestModel | None:
    """There is none unless the models differ in size, and one of them is good enough."""
    leader = figures.leader
    if leader is None or figures.by_outcome or not figures.run.frozen.run.finished:
        return None
    in_memory = compares_memory([costs[n] for n in figures.contenders])
    sizes = {n: size for n in figures.contenders if (size := _size(costs[n], in_memory))}
    good = [
        n
        for n in figures.contenders
        if _is_good_enough(figures, leader, n) and not any(d.discredits(n) for d in diagnoses)
    ]
    measured = [n for n in good if n in sizes]
    if not measured or max(sizes.values()) <= SAME_SIZE * min(sizes.values()):
        return None
    least = min(sizes[n] for n in measured)
    best = next(n for n in measured if sizes[n] <= SAME_SIZE * least)

    name, standing = figures.entrants[best].name, figures.standings[best]
    takes = f"{file_size(sizes[best])} {'of memory' if in_memory else 'on disk'}"
    if best != leader:
        theirs = f" in {file_size(sizes[leader])}" if leader in sizes else ""
        own, leaders = figures.format.told_apart(
            standing.score or 0, figures.standings[leader].score or 0
        )
        text = (
            f"{name} is the smallest that is good enough: it {figures.format.verb} {own} in "
            f"{takes}, and {figures.entrants[leader].name} {leaders}{theirs}."
        )
    elif sizes[best] <= SAME_SIZE * min(sizes.values()):
        text = f"{name} is the smallest that is good enough, at {takes}, and also scores highest."
    else:
        text = (
            f"{name} is the smallest that is good enough, at {takes}. No smaller one scored high "
            "enough."
        )
    safe = bool(standing.interval and standing.interval[0] >= figures.threshold)
    if best != leader:
        text += f" {_how_good(figures, leader, best)}"
    unknown = [figures.run.labels[figures.entrants[n].model] for n in good if n not in sizes]
    names = some_of(list(dict.fromkeys(unknown)), 2)
    text += when(unknown, f" The size of {names} is not known.")
    return SmallestModel(best, text, safe and not figures.scenario.benchmark)


def _size(cost: Cost, in_memory: bool) -> int | None:
    return (cost.memory.total if cost.memory else None) if in_memory else cost.size


def _is_good_enough(figures: Figures, leader: int, entrant: int) -> bool:
    if figures.scenario.benchmark:  # It has no pass mark.
        return entrant == leader or figures.shortfall(leader, entrant).gap <= CLOSE_ENOUGH
    return figures.standings[entrant].reaches(figures.threshold)


def _how_good(figures: Figures, leader: int, entrant: int) -> str:
    if not figures.scenario.benchmark:
        return against_pass_mark(figures, entrant, "It")
    at_worst = figures.shortfall(leader, entrant).difference.interval(len(figures.rivals))[1]
    doubt = f", but could be up to {figures.format.gap(at_worst)} behind on other questions"
    near = figures.format.gap(CLOSE_ENOUGH)
    return f"It is within {near} of the leader{when(at_worst > CLOSE_ENOUGH, doubt)}."
