"""The solved cases that are asked along with the rows, to measure the marks."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain
from typing import NamedTuple

from studio.analysis.calibration.review_threshold import KnownAnswer, cases_lacking
from studio.analysis.scores.score_format import score_format
from studio.core.cases.copies import copy_key
from studio.core.prompts.template import variables
from studio.core.runs.answer import Answer
from studio.core.setup.project import Case
from studio.kinds.registry import kind_of
from studio.operations.fill.readings import RowReader
from studio.operations.fill.task import FillTask
from studio.running.case_selection import stratified_order
from studio.running.measurer import Measurer
from studio.scoring.recipe_entries import unscorable
from studio.scoring.scores import score_of

MOST_TESTED = 400


class CaseSplit(NamedTuple):
    choosing: list[Case]  # these choose the threshold
    judging: list[Case]  # and these measure what it achieves
    lacking: int = 0  # how many more it takes before either is worth asking

    @property
    def asked(self) -> list[Case]:
        return [*self.choosing, *self.judging]


def split_tested_cases(task: FillTask) -> CaseSplit:
    """Copies count once, and a case that helped to make the prompt never judges."""
    scenario, used, kind = task.scenario, variables([task.prompt]), kind_of(task.scenario)
    unscored, made_from = {case.id for case in unscorable(scenario)}, set(task.prompt.made_from)
    distinct = {copy_key(case, used): case for case in scenario.cases if case.id not in unscored}
    cases = tuple(case for case in distinct.values() if kind.can_score(scenario, case))
    ordered = stratified_order(replace(scenario, cases=cases))
    shown = {each.content for each in task.prompt.messages if each.role == "user"}
    unseen = [
        case
        for case in ordered[: MOST_TESTED + len(made_from)]
        if copy_key(case, used) not in made_from
        and kind.as_example(scenario, task.prompt, case)[0].content not in shown
    ]
    judging = unseen[: min(len(ordered), MOST_TESTED) // 2]
    judging_ids = {case.id for case in judging}
    choosing = [case for case in ordered if case.id not in judging_ids][: MOST_TESTED // 2]
    lacking = cases_lacking(len(choosing), len(judging))
    return CaseSplit([], [], lacking) if lacking else CaseSplit(choosing, judging)


def known_answers(
    task: FillTask,
    cases: Sequence[Case],
    replies: Sequence[Sequence[Answer]],
    reader: RowReader,
    measurer: Measurer,
) -> dict[str, KnownAnswer]:
    """By case id. A row is right if all its values are or, for a text, if it passes."""
    scenario, recipe = task.scenario, task.scenario.recipe
    needed = 1 if score_format(scenario).is_share else recipe.threshold
    found, answered = {}, []
    for case, answers in zip(cases, replies, strict=True):
        if answers[0].status.failed:
            found[case.id] = KnownAnswer({}, right=False, always_marked=True)
        else:
            answered.append((case, answers))
    batches = measurer.measure(scenario, [(case, answers[0]) for case, answers in answered], {})
    for (case, answers), measured in zip(answered, chain.from_iterable(batches), strict=True):
        score = score_of(measured.measurement, recipe, case)
        if score.total is not None:
            reading = reader.read(case, answers, tested=True)
            right = score.passes(needed)
            found[case.id] = KnownAnswer(reading.signals, right, bool(reading.problem))
    return found
