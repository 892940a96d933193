"""Reading a row's reply into cells, with the signs of whether it can be trusted."""

from collections.abc import Sequence
from math import exp
from typing import NamedTuple

import numpy as np

from studio.core.cases.copies import question_text
from studio.core.formatting import quoted
from studio.core.prompts.case_messages import shows_pictures
from studio.core.prompts.template import variables
from studio.core.runs.answer import Answer, Status
from studio.core.setup.project import Case, Scenario
from studio.exchange.cases.task_columns import stands_in_text
from studio.kinds.interface.filling import SheetValue
from studio.kinds.registry import kind_of
from studio.operations.fill.task import FillTask
from studio.scoring.recipe_entries import unscorable
from studio.scoring.similarity import TextIndex

NEIGHBOURS = 7
VOTE_POWER = 4  # a neighbour's vote is its similarity to this power, so the nearest count most
# A row is unfamiliar if it is further from the cases than all but this share are from each other.
UNFAMILIAR_SHARE = 0.01
SAMPLED_CASES = 300
COPIED_SHARE = 0.8  # a field is expected in the text if this share of its right values is there

# Each signal runs from 0, doubtful, to 1. These are the words for a row where it is the lowest.
DOUBTS = {
    "probability": "The model was not sure enough.",
    "repeats": "The model gave another answer when it was asked again.",
    "neighbours": "Few similar cases have this answer.",
}
NOT_ACCURATE_ENOUGH = "Answers like this were not right often enough in the test."


class Reading(NamedTuple):
    values: Sequence[SheetValue] | None  # None if the reply could not be read
    problem: str  # a reason to mark the row, whatever its confidence
    signals: dict[str, float]
    not_in_text: Sequence[str] = ()  # headings

    def doubt(self, used: Sequence[str]) -> str:
        """Say why the confidence is low, going by the weakest of the signals in use."""
        signals = {name: self.signals[name] for name in used if name in self.signals}
        if min(signals.values(), default=1) == 1:
            return NOT_ACCURATE_ENOUGH
        weakest = min(signals, key=signals.__getitem__)
        if weakest == "source":
            verb = "is" if len(self.not_in_text) == 1 else "are"
            return f"{quoted(self.not_in_text)} {verb} not in the text."
        return DOUBTS[weakest]


def own_values(scenario: Scenario, solved: Case) -> Sequence[SheetValue] | None:
    """A solved case's answer as cells, or None if it cannot be read."""
    kind = kind_of(scenario)
    if solved.choices:
        return [choice] if (choice := kind.solution(scenario, solved)) else None
    answer = kind.typed_answer(scenario, solved, kind.solution(scenario, solved))
    return kind.sheet_values(scenario, solved, answer)


class RowReader:
    def __init__(self, task: FillTask) -> None:
        self._scenario, self._prompt = scenario, prompt = task.scenario, task.prompt
        self._kind, self._used = kind_of(scenario), variables([prompt])
        self._compares = not shows_pictures(scenario)  # only texts can be like each other
        self._headings = self._kind.sheet_headings(scenario)
        # A case that cannot be scored was never tested, so it makes no row familiar.
        unscored = {case.id for case in unscorable(scenario)}
        cases = [case for case in scenario.cases if case.id not in unscored]
        sample = cases[:: len(cases) // SAMPLED_CASES + 1]
        self._index = TextIndex(sorted({question_text(case, self._used) for case in cases}))
        familiar = [self._familiarity(case, tested=True) for case in sample]
        self._least_familiar = np.quantile(familiar or [0], UNFAMILIAR_SHARE, method="lower")
        solved = [(case, own_values(scenario, case)) for case in sample]
        # The fields whose right value can nearly always be found in the text.
        self._copied = [
            at
            for at in range(len(self._kind.field_names(scenario)))
            if np.mean([_is_in(v[at], case) for case, v in solved if v and v[at]] or [False])
            >= COPIED_SHARE
        ]

    def read(self, case: Case, replies: Sequence[Answer], *, tested: bool = False) -> Reading:
        """`tested` says that it is one of the scenario's own cases."""
        answer, *repeats = replies
        if answer.status.failed:
            return Reading(None, f"No answer. {answer.problem}", {})
        values = self._kind.sheet_values(self._scenario, case, answer)
        if answer.status == Status.CUT_OFF:
            return Reading(values, "The reply was cut off.", {})
        if values is None:
            return Reading(None, "The reply could not be read.", {})
        signals = {}
        if answer.lowest_logprob is not None:
            signals["probability"] = exp(answer.lowest_logprob)
        if repeats := [each for each in repeats if not each.status.failed]:
            again = (self._kind.sheet_values(self._scenario, case, each) for each in repeats)
            signals["repeats"] = sum(each == values for each in again) / len(repeats)
        if self._compares and self._kind.labels(self._scenario):
            signals["neighbours"] = self._support(case, answer)
        absent = [self._headings[at] for at in self._copied if not _is_in(values[at], case)]
        if self._copied:
            signals["source"] = 1 - len(absent) / len(self._copied)
        return Reading(values, self._problem(case, answer, tested), signals, absent)

    def _problem(self, case: Case, answer: Answer, tested: bool) -> str:
        if unread := self._kind.unread_headings(self._scenario, answer):
            return f"No value for {quoted(unread)} could be read."
        if self._compares and self._familiarity(case, tested=tested) < self._least_familiar:
            return "It is unlike any tested case."
        return ""

    def _familiarity(self, case: Case, *, tested: bool) -> float:
        """The similarity of the nearest tested case. A tested one would find itself first."""
        found = self._index.nearest(question_text(case, self._used), 1 + tested)
        return found[-1][1] if len(found) > tested else 0.0

    def _support(self, case: Case, answer: Answer) -> float:
        """The share of the nearest solved cases' votes that goes to the answer's labels."""
        scenario, kind = self._scenario, self._kind
        given = set(kind.labels_read(scenario, answer.text) or ())
        nearest = kind.nearest_solved(scenario, self._prompt, case, NEIGHBOURS)
        votes = [
            (each.similarity**VOTE_POWER, set(kind.expected_labels(scenario, each.case)) == given)
            for each in nearest
        ]
        # The small constant makes weak agreement count for less than strong agreement.
        return sum(v for v, agrees in votes if agrees) / (
            sum(v for v, _ in votes) + 0.2**VOTE_POWER
        )


def _is_in(value: SheetValue, case: Case) -> bool:
    return value is None or stands_in_text(str(value), "\n".join(case.values.values())[:20_000])
