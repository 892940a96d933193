"""What someone thought of an answer. It belongs to a case and a text, and so to no one run."""

from dataclasses import dataclass
from typing import Literal

Grade = Literal["good", "acceptable", "bad"]
Preference = Literal["better", "worse", "tie"]  # of `text`, against `other_text`
Rater = Literal["user", "model"]

# "Acceptable" is the usual pass mark: it only just passes.
POINTS: dict[str, float] = {"good": 1.0, "acceptable": 0.8, "bad": 0.0}


@dataclass(frozen=True, slots=True)
class Rating:
    case_id: str
    text: str
    rating: Grade | Preference
    other_text: str = ""
    source: Rater = "user"
