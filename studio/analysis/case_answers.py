"""One model's answers to one case, with identical repeats folded together."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from studio.analysis.standings import passes
from studio.core.answer import Answer
from studio.core.recipe import Recipe
from studio.core.run import Result
from studio.scoring.weigh import Score, score_of


@dataclass(frozen=True, slots=True)
class Folded:
    answer: Answer  # the first of its kind
    times: int
    score: Score
    passed: bool
    truncated: bool


def fold(results: Iterable[Result], recipe: Recipe) -> list[Folded]:
    """The commonest first, then the best."""
    alike = defaultdict(list)
    for result in results:
        alike[result.answer.status, result.answer.text, result.answer.problem].append(result)
    folded = []
    for group in alike.values():
        answer = group[0].answer
        measurement = next((each.measurement for each in group if each.measurement), None)
        score = score_of(measurement, recipe)
        passed = passes(score.total, answer.status, recipe.threshold)
        truncated = bool(measurement and measurement.truncated)
        folded.append(Folded(answer, len(group), score, passed, truncated))
    return sorted(folded, key=lambda each: (-each.times, -(each.score.total or 0)))
