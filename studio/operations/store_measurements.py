"""Measuring a run's answers, and storing the measurements."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from studio.core.runs.answer import Answer
from studio.core.runs.run import AnswerSlot
from studio.core.setup.project import Project
from studio.running.measurer import Measurer
from studio.store.project_file import ProjectFile


def measure_answers(
    file: ProjectFile,
    measurer: Measurer,
    setup: Project,
    answers: Iterable[tuple[AnswerSlot, Answer]],
) -> Iterator[list[tuple[AnswerSlot, int]]]:
    """Yield the slots with the ids of their measurements, one stored batch at a time."""
    # Equal answers to a case are measured once.
    by_scenario: dict[int, dict[tuple[int, Answer], list[AnswerSlot]]] = defaultdict(dict)
    for slot, answer in answers:
        bare = Answer(
            answer.status, answer.text, loglikelihoods=answer.loglikelihoods, calls=answer.calls
        )
        by_scenario[slot.scenario].setdefault((slot.case, bare), []).append(slot)
    for position, groups in by_scenario.items():
        scenario, slots = setup.scenarios[position], iter(groups.values())
        replies = [(scenario.cases[case], answer) for case, answer in groups]
        for batch in measurer.measure(scenario, replies, file.ratings.graded(scenario)):
            with file.transaction():
                ids = {key: file.measurements.put(key, each) for key, each in dict(batch).items()}
            yield [(slot, ids[key]) for key, _ in batch for slot in next(slots)]
