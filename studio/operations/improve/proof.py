"""The final test: the original and the winner meet the held-back cases once, in a paired test."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from pydantic import TypeAdapter

from studio.analysis.conclusions.thresholds import CLOSE_ENOUGH
from studio.analysis.scores.lookup import cases_without_a_choice, lookup_scores
from studio.analysis.statistics import NEGLIGIBLE, PairedDifference, paired
from studio.core.errors import StudioError
from studio.core.ids import digest
from studio.core.setup.project import Case, Prompt, Scenario
from studio.core.setup.recipe import Recipe
from studio.operations.improve.evaluator import Evaluator, ScoredAnswer
from studio.operations.improve.split import keys_of
from studio.scoring.scores import Floats
from studio.store.held_back import FinalTest, HeldBackCases

AnswerPair = tuple[ScoredAnswer, ScoredAnswer]  # of the original, and of the winner
_RECIPE = TypeAdapter(Recipe)
NOTICEABLE = 0.1  # the change in a case's score from which it counts as fixed or broken


@dataclass(frozen=True, slots=True)
class Proof:
    pairs: tuple[AnswerPair, ...]
    before: float
    after: float
    low: float  # this and `high` bound the gain
    high: float
    number: int  # 1 if this is the first test on these cases for this model, and so on
    lookup: float | None
    over_lookup: PairedDifference[float] | None
    without_a_choice: int  # cases for which the winner offered a single label

    @property
    def proved(self) -> bool:
        return self.low > 0 and self.after - self.before >= NEGLIGIBLE

    @property
    def promising(self) -> bool:
        """Whether the gain is large enough to matter, though it may be luck."""
        return self.after - self.before > CLOSE_ENOUGH

    @property
    def fixed(self) -> list[AnswerPair]:
        return [(old, new) for old, new in self.pairs if new.points - old.points >= NOTICEABLE]

    @property
    def broken(self) -> list[AnswerPair]:
        return [(old, new) for old, new in self.pairs if old.points - new.points >= NOTICEABLE]


def final_test(
    record: HeldBackCases,
    evaluator: Evaluator,
    original: Prompt,
    winner: Prompt,
    held_back: Sequence[Case],
    size: int,
) -> Proof:
    scenario, model = evaluator.scenario, evaluator.model
    earlier = [each for each in record.tests(scenario.id) if each.model == model.spec]
    keyed = [(case, keys_of([case], original)) for case in held_back]
    used_before = frozenset[str]().union(*(each.cases for each in earlier))
    fresh = [case for case, own_keys in keyed if not own_keys & used_before]

    # Validating turns a weight of 1 into 1.0, as saving and opening the project does.
    recipe = repr(_RECIPE.validate_json(_RECIPE.dump_json(scenario.recipe)))

    def comparison(cases: Sequence[Case]) -> str:
        requests = (evaluator.request(p, case) for p in (original, winner) for case in cases)
        return digest([each.key("", "").digest for each in requests], recipe)

    # The same comparison on the same cases is no new test, and has the same outcome as before.
    cases, number = fresh[:size] if len(fresh) >= size else held_back[:size], 0
    for test in earlier:
        then = [case for case, own_keys in keyed if own_keys & test.cases]
        if len(then) == size and comparison(then) == test.comparison:
            cases, number = then, test.number
    keys = keys_of(cases, original)
    number = number or 1 + sum(bool(test.cases & keys) for test in earlier)

    evaluator.activity = "testing on the held-back cases"
    before = evaluator.score(original, cases)
    after = before if winner == original else evaluator.score(winner, cases)
    proof = _compared(scenario, winner, list(zip(before, after, strict=True)), number)
    if winner != original:
        record.add_test(scenario.id, FinalTest(model.spec, comparison(cases), number, keys))
    return proof


def _compared(scenario: Scenario, winner: Prompt, tested: list[AnswerPair], number: int) -> Proof:
    # The winner's missing scores count as 0, and the original's are left out. So neither is a gain.
    pairs = [(old, new) for old, new in tested if old.score.total is not None]
    if len(pairs) < max(2, len(tested) / 2):
        why = next(old.answer.problem for old, _ in tested if old.score.total is None)
        raise StudioError(
            f"Your own prompt got no score on most held-back cases, so nothing is proved. {why}"
        )
    cases = [old.case for old, _ in pairs]
    before, after = (np.array([each.points for each in side]) for side in zip(*pairs, strict=True))
    weights = case_weights(scenario, cases)
    low, high = 0.0, 0.0
    if any(old is not new for old, new in pairs):
        # Alpha spending: the n-th use has a one-sided level of 5% / (n (n + 1)), which sums to 5%.
        low, high = paired(after - before, weights).interval(number * (number + 1) // 2)
    looked_up = lookup_scores(scenario, winner, cases)
    return Proof(
        tuple(pairs),
        float(np.average(before, weights=weights)),
        float(np.average(after, weights=weights)),
        float(low),
        float(high),
        number,
        None if looked_up is None else float(np.average(looked_up, weights=weights)),
        None if looked_up is None else paired(after - looked_up, weights),
        cases_without_a_choice(scenario, winner, cases),
    )


def case_weights(scenario: Scenario, cases: Sequence[Case]) -> Floats:
    """If the scenario averages by groups, each group weighs the same. Otherwise each case does."""
    names = [
        case.tags.get(scenario.average_by, "") if scenario.average_by else "" for case in cases
    ]
    _, group, sizes = np.unique(names, return_inverse=True, return_counts=True)
    return np.asarray(1 / sizes[group])
