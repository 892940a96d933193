"""Which slots a run fills: all at once or, to stop when it is clear, round by round."""

from collections import Counter
from collections.abc import Callable, Iterator

import numpy as np
from numpy.typing import NDArray

from studio.core.project import Project
from studio.core.run import Slot
from studio.scoring.repeats import STRANDS, open_strands, rounds
from studio.scoring.weigh import weighed
from studio.store.columns import Columns

Wanted = Callable[[Slot], bool]


def wanted_slots(setup: Project, columns_of: Callable[[int], Columns]) -> Iterator[Wanted]:
    """Each round must be answered and scored before the next is drawn."""
    if not setup.stop_when_clear:
        yield lambda slot: True
        return
    done, *later = rounds(setup.repeats)
    yield lambda slot: slot.repeat <= STRANDS
    for last in later:
        strands = [
            _open_strands(setup, at, columns_of(at), done) for at in range(len(setup.scenarios))
        ]
        if not any(each.any() for each in strands):
            return
        yield _within(strands, last)
        done = last


def _within(strands: list[NDArray[np.bool_]], last: int) -> Wanted:
    return lambda s: (
        s.repeat <= last
        and bool(strands[s.scenario][s.model, s.prompt, s.case, (s.repeat - 1) % STRANDS])
    )


def _open_strands(setup: Project, position: int, columns: Columns, done: int) -> NDArray[np.bool_]:
    scenario = setup.scenarios[position]
    shape = (len(setup.models), len(scenario.prompts), len(scenario.cases))
    checked = {at: case for at, case in enumerate(scenario.cases) if case.checks}
    found = np.broadcast_to(
        weighed(columns.values, scenario.recipe, checked, columns.case).scores, columns.case.shape
    )
    # A resumed run may hold later rounds already, which must not change what this one decides.
    scores, its = np.full((*shape, done), np.nan), columns.repeat <= done
    scores[columns.model[its], columns.prompt[its], columns.case[its], columns.repeat[its] - 1] = (
        found[its]
    )
    groups = [case.tags.get(scenario.average_by, "") for case in scenario.cases]
    sizes = Counter(groups)
    weights = np.array([1 / sizes[group] for group in groups])
    return open_strands(
        scores.reshape(-1, shape[2], done), weights, scenario.recipe.threshold
    ).reshape(*shape, STRANDS)
