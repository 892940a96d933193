"""Giving a run's answers their measurements, from the project file where it has them."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from studio.core.project import Project
from studio.core.run import Slot
from studio.scoring.measure import Comparison, Measurer, batches
from studio.store.project_file import ProjectFile


def measure(
    file: ProjectFile, measurer: Measurer, setup: Project, texts: Iterable[tuple[Slot, str]]
) -> Iterator[list[tuple[Slot, int]]]:
    """Yields the slots with their measurements' ids, a stored batch at a time."""
    by_scenario: dict[int, dict[Comparison, list[Slot]]] = defaultdict(lambda: defaultdict(list))
    for slot, text in texts:
        scenario = setup.scenarios[slot.scenario]
        comparison = Comparison.of(text, scenario.cases[slot.case].expected, scenario.recipe)
        by_scenario[slot.scenario][comparison].append(slot)

    for position, slots in by_scenario.items():
        for batch in batches(slots):
            known = {comparison: file.measurements.get(comparison.key) for comparison in batch}
            measured = measurer.complete(known, setup.scenarios[position].recipe)
            with file.transaction():
                ids = {each: file.measurements.put(each.key, measured[each]) for each in batch}
            yield [(slot, ids[comparison]) for comparison in batch for slot in slots[comparison]]
