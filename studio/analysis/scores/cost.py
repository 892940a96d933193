"""The time and memory that each entrant took. A reused answer keeps those of its making."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from studio.analysis.scores.figures import Figures
from studio.backends.registry import capabilities_of
from studio.core.formatting import some_of, when
from studio.core.runs.run import MemoryUse

CASES_TRACED = 100  # how many cases' answers are traced to the runs that made them
LEAST_OVERLAP = 0.9  # the share of two entrants' times that must come from the same runs
FROM_DELETED_RUN = "Some of these times may be from an earlier run that has been deleted."


@dataclass(frozen=True, slots=True)
class Cost:
    """An entrant's median timings, without loading time, and its size. An unknown value is None."""

    seconds: float | None
    first_token_seconds: float | None
    tokens_per_second: float | None
    load_seconds: float | None  # the longest
    size: int | None  # on disk
    memory: MemoryUse | None
    timed_in: dict[int, float]  # the share of its times that each run measured, by the run's id
    batched: bool  # each time is an answer's share of a batch, and not how long one waits for it

    @property
    def runs_in_words(self) -> str:
        """Such as "run 2" or "runs 1 and 2"."""
        ids = [str(run_id) for run_id in sorted(self.timed_in)]
        return when(ids, f"run{when(len(ids) > 1, 's')} {some_of(ids, 2)}")


def timed_together(entrants: Sequence[Cost]) -> bool:
    """Whether these times come from the same runs in about the same shares. Another run may have
    had a busier computer, or another one."""
    timed = [each.timed_in for each in entrants if each.timed_in]
    return all(
        sum(min(share, other.get(run_id, 0)) for run_id, share in one.items()) >= LEAST_OVERLAP
        for one, other in combinations(timed, 2)
    )


def timed_alike(entrants: Sequence[Cost]) -> bool:
    """A share of a batch's time is shorter than the wait for one answer, so they do not compare."""
    return len({each.batched for each in entrants if each.seconds}) <= 1


def compares_memory(entrants: Sequence[Cost]) -> bool:
    """Sizes on disk stand in where more of them are known, as in runs of earlier releases."""
    measured = sum(each.memory is not None for each in entrants)
    return measured > 0 and measured >= sum(each.size is not None for each in entrants)


def may_be_from_deleted_run(figures: Figures, entrants: Sequence[Cost]) -> bool:
    """A deleted run's answers seem to have been made by the next run that reused them."""
    earlier = {run_id - 1 for each in entrants for run_id in each.timed_in} - {0}
    return bool(earlier and earlier - {run.id for run in figures.run.file.runs.all()})


def costs(figures: Figures) -> list[Cost]:
    columns, models, found = figures.data.columns, figures.run.frozen.setup.models, []
    # A model loads once, for whichever of its entries and scenarios comes first.
    loads: dict[str, float] = {}
    for data in map(figures.run.scenario, range(len(figures.run.frozen.setup.scenarios))):
        for entrant, span in zip(data.entrants, data.spans, strict=True):
            if len(known := _known(data.columns.load_seconds[span])):
                spec = models[entrant.model].spec
                loads[spec] = max(loads.get(spec, 0), float(known.max()))
    origins = _origins(figures)
    for entrant, span, timed_in in zip(figures.entrants, figures.data.spans, origins, strict=True):
        own = figures.chosen[columns.case[span]]
        found.append(
            Cost(
                _median(columns.total_seconds[span][own]),
                _median(columns.first_token_seconds[span][own]),
                _median(columns.tokens_per_second[span][own]),
                loads.get(models[entrant.model].spec),
                figures.run.frozen.sizes[entrant.model],
                figures.run.frozen.memory_use(entrant.model, figures.data.position),
                timed_in,
                figures.scenario.method in capabilities_of(models[entrant.model]).batched_methods,
            )
        )
    return found


def _origins(figures: Figures) -> list[dict[int, float]]:
    """Tracing every answer of a large run would take seconds, so evenly spaced cases stand in."""
    data, cases = figures.data, np.flatnonzero(figures.chosen)
    traced = cases[:: -(-len(cases) // CASES_TRACED) or 1].tolist()
    counts: list[dict[int, int]] = [{} for _ in figures.entrants]
    rows = figures.run.file.runs.answer_origins(figures.run.id, data.position, traced)
    for model, prompt, run_id, answers in rows:
        counts[data.entrant_of(model, prompt)][run_id] = answers
    return [{run_id: n / sum(each.values()) for run_id, n in each.items()} for each in counts]


def _known(values: NDArray[np.float32]) -> NDArray[np.float32]:
    return values[~np.isnan(values)]


def _median(values: NDArray[np.float32]) -> float | None:
    known = _known(values)
    return float(np.median(known)) if len(known) else None
