"""The solved cases that are most like a case."""

from collections.abc import Sequence
from functools import lru_cache
from statistics import median_high
from typing import NamedTuple

from studio.core.cases.copies import compared_values, question_text
from studio.core.cases.problems import has_expected
from studio.core.prompts.template import variables
from studio.core.setup.project import Case, Prompt, Scenario
from studio.kinds.cache_key import CasesByIdentity
from studio.scoring.similarity import TextIndex

# A case whose expected value cannot be read is passed over, so some more are looked up.
SPARE = 5


class Neighbour(NamedTuple):
    case: Case
    similarity: float  # from 0 to 1


def solved_cases(cases: Sequence[Case]) -> tuple[Case, ...]:
    """The cases that can be examples. One with fewer fields than most is not, since it would teach
    a model to leave them out."""
    solved = [case for case in cases if case.enabled and has_expected(case)]
    usual = median_high([len(case.fields) for case in solved] or [0])
    return tuple(case for case in solved if len(case.fields) >= usual)


def neighbours(scenario: Scenario, prompt: Prompt, case: Case, wanted: int) -> list[Neighbour]:
    """`wanted` and a few more, the most similar first. None is the case itself or a copy of it."""
    pool = CasesByIdentity(scenario.solved or scenario.cases)
    return _index(pool, tuple(variables([prompt]))).neighbours(case, wanted + SPARE)


class _SolvedIndex:
    def __init__(self, cases: Sequence[Case], used: Sequence[str]) -> None:
        self._used = used
        # Sorting makes the examples independent of the order of the cases.
        ordered = sorted(solved_cases(cases), key=lambda c: (c.expected, *c.fields.values()))
        by_text = {question_text(case, used): case for case in ordered}
        self._texts = sorted(by_text)
        self._cases = [by_text[text] for text in self._texts]
        # Only the start of a text is compared, and a value that all cases share could fill it.
        self._compared = [name for name in used if _varies(name, self._cases)] or list(used)
        compared = self._texts
        if len(self._compared) < len(used):
            compared = [question_text(case, self._compared) for case in self._cases]
        # A run makes each request several times.
        self._nearest = lru_cache(maxsize=10_000)(TextIndex(compared).nearest)

    def neighbours(self, case: Case, most: int) -> list[Neighbour]:
        text = question_text(case, self._used)
        return [
            Neighbour(self._cases[at], similarity)
            for at, similarity in self._nearest(question_text(case, self._compared), most + 1)
            if self._texts[at] != text and self._cases[at].id != case.id
        ][:most]


def _varies(name: str, cases: Sequence[Case]) -> bool:
    values = (compared_values(case).get(name) for case in cases)
    first = next(values, None)
    return any(value != first for value in values)


@lru_cache(maxsize=3)
def _index(pool: CasesByIdentity, used: tuple[str, ...]) -> _SolvedIndex:
    return _SolvedIndex(pool.cases, used)
