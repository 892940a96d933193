"""The verdict, findings, costs and leaderboard of one scenario of one run, computed together."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from studio.analysis.calibration.rating_summary import RatingSummary, rating_summary
from studio.analysis.conclusions.findings import Finding, findings, rating_findings
from studio.analysis.conclusions.notable_groups import weak_groups
from studio.analysis.conclusions.overall_verdict import OverallVerdict, overall_verdicts
from studio.analysis.conclusions.smallest_model import SmallestModel, smallest_good_enough
from studio.analysis.conclusions.verdict import Verdict, verdict
from studio.analysis.conclusions.verdict_wording import TOO_CLOSE, TOO_FEW
from studio.analysis.diagnosis.diagnose import diagnose
from studio.analysis.diagnosis.diagnosis import Diagnosis
from studio.analysis.scores.cost import Cost, costs
from studio.analysis.scores.figures import Figures
from studio.analysis.scores.leaderboard import Leaderboard, leaderboard

# Below another headline, these would seem to cast doubt on it.
_UNDER_A_DIAGNOSIS = {
    TOO_FEW: "There are also too few cases to tell which is best.",
    TOO_CLOSE: "Which is best is too close to call.",
}


@dataclass(frozen=True, slots=True)
class Assessment:
    figures: Figures
    verdict: Verdict
    findings: list[Finding]
    costs: list[Cost]
    leaderboard: Leaderboard
    overall: list[OverallVerdict]  # across the run's scenarios
    ratings: RatingSummary | None = None  # what people rated, if anything
    diagnoses: tuple[Diagnosis, ...] = ()
    smallest: SmallestModel | None = None

    @property
    def leading_diagnosis(self) -> Diagnosis | None:
        return next((each for each in self.diagnoses if each.is_primary), None)


def assess(figures: Figures, board: Leaderboard | None = None) -> Assessment:
    board = board or leaderboard(figures.run, figures.slice, figures)
    model_costs, overall = costs(figures), overall_verdicts(board)
    if not figures.run.frozen.run.finished:
        # Testing again and again as answers arrive would find a winner sooner or later.
        waiting = Verdict("No verdict yet.", "The scores cover only some of the answers.")
        return Assessment(figures, waiting, [], model_costs, board, overall)
    weak, ratings = weak_groups(figures), rating_summary(figures)
    diagnoses = tuple(diagnose(figures))
    decided = in_order_of_importance(verdict(figures, weak), diagnoses, ratings)
    smallest = smallest_good_enough(figures, model_costs, diagnoses)
    found = rating_findings(ratings) + findings(figures, weak, model_costs, smallest, board)
    return Assessment(
        figures, decided, found, model_costs, board, overall, ratings, diagnoses, smallest
    )


def in_order_of_importance(
    decided: Verdict, diagnoses: Sequence[Diagnosis], ratings: RatingSummary | None
) -> Verdict:
    """Return the verdict as it is shown, with a leading diagnosis and people's ratings in it."""
    return _with_ratings(_after_diagnosis(decided, diagnoses), ratings)


def _after_diagnosis(decided: Verdict, diagnoses: Sequence[Diagnosis]) -> Verdict:
    """Put a cause of most failures first. The ranking's figures then matter less, and fold away."""
    if not (diagnoses and diagnoses[0].is_primary):
        return decided
    details = tuple(filter(None, (decided.explanation, *decided.details)))
    ranking = _UNDER_A_DIAGNOSIS.get(decided.headline, decided.headline)
    return replace(decided, headline=diagnoses[0].title, explanation=ranking, details=details)


def _with_ratings(decided: Verdict, ratings: RatingSummary | None) -> Verdict:
    """If people rank the entrants differently, that matters more than the score's own figures."""
    if not (ratings and ratings.ranking_difference):
        return decided
    details = tuple(filter(None, (decided.explanation, *decided.details)))
    return replace(decided, explanation=ratings.ranking_difference.text, details=details)
