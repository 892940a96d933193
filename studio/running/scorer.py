"""Giving a run's answers their measurements, from the project file where it has them."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from studio.core.answer import Answer, Measurement
from studio.core.ids import digest
from studio.core.project import Project
from studio.core.run import Slot
from studio.scoring.measure import Comparison, Measurer, batches
from studio.scoring.multiple_choice import measure_choice
from studio.store.project_file import ProjectFile


def measure(
    file: ProjectFile, measurer: Measurer, setup: Project, answers: Iterable[tuple[Slot, Answer]]
) -> Iterator[list[tuple[Slot, int]]]:
    """Yields the slots with their measurements' ids, a stored batch at a time."""
    by_scenario: dict[int, dict[Comparison, list[Slot]]] = defaultdict(lambda: defaultdict(list))
    picks: dict[str, tuple[Measurement, list[Slot]]] = {}
    for slot, answer in answers:
        scenario = setup.scenarios[slot.scenario]
        case = scenario.cases[slot.case]
        if scenario.choosing:
            measurement = measure_choice(answer, case, scenario.choosing)
            picks.setdefault(digest(measurement.values), (measurement, []))[1].append(slot)
        else:
            comparison = Comparison.of(answer.text, case.expected, scenario.recipe)
            by_scenario[slot.scenario][comparison].append(slot)

    if picks:
        with file.transaction():
            kept = [(file.measurements.put(key, each), its) for key, (each, its) in picks.items()]
        yield [(slot, measurement_id) for measurement_id, its in kept for slot in its]

    for position, slots in by_scenario.items():
        for batch in batches(slots):
            known = {comparison: file.measurements.get(comparison.key) for comparison in batch}
            measured = measurer.complete(known, setup.scenarios[position].recipe)
            with file.transaction():
                ids = {each: file.measurements.put(each.key, measured[each]) for each in batch}
            yield [(slot, ids[comparison]) for comparison in batch for slot in slots[comparison]]
