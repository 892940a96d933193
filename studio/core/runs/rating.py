"""What someone thought of an answer. It belongs to a case and a text, and so to no one run."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from studio.core.cases.copies import compared_values, question_context
from studio.core.ids import digest
from studio.core.setup.project import Case
from studio.core.setup.slices import EntrantId

Grade = Literal["good", "acceptable", "bad"]
Preference = Literal["better", "worse", "tie"]  # of `text`, against `other_text`
Rater = Literal["user", "model"]

USER_AS_RATER = "You"

# "Acceptable" is the usual pass mark: it only just passes.
POINTS: dict[str, float] = {"good": 1.0, "acceptable": 0.8, "bad": 0.0}


@dataclass(frozen=True, slots=True)
class Rating:
    case_id: str
    text: str
    rating: Grade | Preference
    other_text: str = ""
    source: Rater = "user"
    asked: str = ""  # `question_digest` of the case as it was then; empty if that is not known
    rater: str = ""  # a colleague's name; empty for the user
    at_random: bool = False  # the answer was drawn at random, whatever its score
    comment: str = ""

    @property
    def acceptable(self) -> bool:
        """Whether a grade is good or acceptable."""
        return self.rating != "bad"

    @property
    def subject(self) -> tuple[str, str, str]:
        """What was rated. A scenario holds one rating of each from each rater."""
        return self.case_id, self.text, self.other_text


class DrawnAnswer(NamedTuple):
    """An answer on a rating sheet. Equal answers to a case share a row, and so its code."""

    code: str
    case_id: str
    asked: str
    text: str
    entrant: EntrantId


@dataclass(frozen=True, slots=True)
class RatingSample:
    """One scenario's part of a rating sheet. It stays in the project, so the sheet is blind."""

    sheet: str
    scenario_id: str
    population: frozenset[str]  # the ids of the cases that it was drawn from
    answers: tuple[DrawnAnswer, ...]
    graded: frozenset[str] = frozenset()  # the codes of the rows that came back with a grade


def question_digest(case: Case) -> str:
    values = sorted(filter(None, map(str.strip, compared_values(case).values())))
    return digest([*values, *question_context(case)])[:12]


def known_points(case: Case, text: str) -> float | None:
    """Return the points of an empty, expected or known-wrong answer, which needs no rating."""
    if text and text in case.expected:
        return 1.0
    return 0.0 if not text or text in case.wrong else None
