"""What to do about a result, for a reader who must decide and will read one page."""

from dataclasses import dataclass
from typing import Literal

from studio.analysis.conclusions.assessment import Assessment
from studio.analysis.conclusions.thresholds import falls_short, misses_only_by_missing_cases
from studio.analysis.scores.figures import Figures
from studio.analysis.scores.score_format import percent
from studio.core.formatting import count, when

Signal = Literal["go", "caution", "stop"]

# The share of answers that people must accept, where the pass mark is not a share of answers.
ENOUGH_ACCEPTED = 0.8

_OWN_CASES = "Test on your own cases before choosing."
_NONE_YET = "Do not rely on any of these models yet."


@dataclass(frozen=True, slots=True)
class Recommendation:
    signal: Signal
    action: str
    reason: str


def recommendation(assessment: Assessment) -> Recommendation:
    """Advise using a model only where the verdict, the pass mark and any ratings all support it."""
    figures = assessment.figures
    if not figures.run.frozen.run.finished:
        return _undecided("The run is unfinished.")
    if (leader := figures.leader) is None:
        return _undecided("There are no scores to go by.")
    if figures.by_outcome:
        return _undecided("These cases were picked by how the models answered.")
    if figures.scenario.benchmark:
        return Recommendation(
            "caution",
            _OWN_CASES,
            f"{figures.entrants[leader].name} {_score(figures, leader)} here, but a public "
            "benchmark does not show which model suits your task.",
        )
    return _by_ratings(assessment, leader) or _by_score(assessment, leader)


def _score(figures: Figures, leader: int) -> str:
    return f"{figures.format.verb} {figures.score_in_words(leader)}"


def _by_ratings(assessment: Assessment, leader: int) -> Recommendation | None:
    """People overrule the score, but only as far as their ratings are more than luck."""
    figures, ratings = assessment.figures, assessment.ratings
    if ratings is None:
        return None
    if ratings.ranking_difference and ratings.ranking_difference.significant:
        reason = "People rank the models in another order, so the scoring misses what they value."
        return Recommendation("caution", "Do not choose by the score alone.", reason)
    rated = next((each for each in ratings.estimates if each.entrant == leader), None)
    passes = figures.standings[leader].reaches(figures.threshold)
    is_share = figures.format.is_share or figures.scores.only_rules
    enough = figures.threshold if is_share else ENOUGH_ACCEPTED
    if rated is None or (rated.share >= enough if passes else rated.low < enough):
        return None
    facts = (
        f"{rated.name} {_score(figures, leader)}, which {'reaches' if passes else 'is below'} the "
        f"pass mark, but people would accept {when(passes, 'only ')}about {percent(rated.share)} "
        f"of its answers (likely {rated.likely})."
    )
    if not passes:
        return Recommendation("caution", "Check whether the scoring is too strict.", facts)
    if rated.high >= enough:
        return Recommendation("caution", "Have more answers rated before deciding.", facts)
    return Recommendation("stop", f"Do not rely on {rated.name} yet.", facts)


def _by_score(assessment: Assessment, leader: int) -> Recommendation:
    figures, alone = assessment.figures, len(assessment.figures.entrants) == 1
    name, standing = figures.entrants[leader].name, figures.standings[leader]
    score = _score(figures, leader)
    mark = f"the pass mark of {figures.format.short(figures.threshold)}"
    if not standing.reaches(figures.threshold):
        if (cause := assessment.leading_diagnosis) and cause.understates_scores:
            return _undecided("The test itself may be holding the scores down. Mend it first.")
        for entrant in figures.ranking:
            if misses_only_by_missing_cases(figures, entrant):
                return _lacking_scores(figures, entrant)
        surely = falls_short(figures, leader)
        return Recommendation(
            "stop" if surely else "caution",
            f"Do not rely on {name} yet." if alone else _NONE_YET,
            f"{'It' if alone else f'The best so far, {name},'} {score}, which is below {mark}. "
            f"Try a better prompt or a larger model{when(not surely, ', and more cases')}.",
        )
    for each in assessment.diagnoses:
        if each.discredits(leader):
            reason = f"{each.title} So passing here shows little."
            return Recommendation("caution", f"Do not rely on {name} yet.", reason)
    safe = standing.interval is not None and standing.interval[0] >= figures.threshold
    ahead = _is_ahead(assessment)
    incomplete = next(iter(figures.set_aside), assessment.verdict.incomplete_entrant)
    if not safe and incomplete is not None:
        return _lacking_scores(figures, incomplete)
    if not assessment.verdict.has_enough_cases or not (safe or ahead):
        return Recommendation(
            "caution",
            "Test more cases before deciding.",
            f"{name} {score} and reaches {mark}, but the evidence is too thin to rely on.",
        )
    if not safe:
        return Recommendation(
            "caution",
            f"Choose {name}, but have its answers checked.",
            f"It {score}. That reaches {mark}, but on other cases it may fall below.",
        )
    return Recommendation(
        "go",
        f"Use {name}.",
        f"It {score}, safely above {mark}."
        + when(not (ahead or alone), " It is not proved the best, so another may do as well.")
        + _smaller_alternative(assessment),
    )


def _smaller_alternative(assessment: Assessment) -> str:
    figures, smallest = assessment.figures, assessment.smallest
    if not (smallest and smallest.safe) or smallest.entrant == figures.leader:
        return ""
    return f" {figures.entrants[smallest.entrant].name} is the smallest that is good enough."


def _undecided(reason: str) -> Recommendation:
    return Recommendation("caution", "Do not decide yet.", reason)


def _lacking_scores(figures: Figures, entrant: int) -> Recommendation:
    name, missing = figures.entrants[entrant].name, figures.standings[entrant].missing
    cases = count(figures.case_count, "case")
    return _undecided(f"{name} has no score on {missing:,} of {cases}. Mend that first.")


def _is_ahead(assessment: Assessment) -> bool:
    """Whether the leader beats every entrant that has a score."""
    one_model = len(assessment.figures.run.labels) == 1
    winner = assessment.verdict.prompt if one_model else assessment.verdict.model
    return winner is not None and not assessment.figures.set_aside


def overall_recommendation(assessments: list[Assessment]) -> Recommendation:
    """Sum up several scenarios. Public benchmarks count only if there is nothing else."""
    own = [each for each in assessments if not each.figures.scenario.benchmark]
    if len(own or assessments) == 1:
        return recommendation((own or assessments)[0])
    if not own:
        reason = "Public benchmarks do not show which model suits your task."
        return Recommendation("caution", _OWN_CASES, reason)
    advice = [recommendation(each) for each in own]
    ready = [each.figures for each, its in zip(own, advice, strict=True) if its.signal == "go"]
    models = {_leading_model(figures) for figures in ready}
    if len(ready) == len(own) and len(models) == 1:
        reason = "It is safely above the pass mark in every task."
        return Recommendation("go", f"Use {models.pop()}.", reason)
    if len(ready) == len(own):
        reason = "Every task has a model that is safely above its pass mark."
        return Recommendation("go", "Choose a model for each task.", reason)
    if ready:
        return Recommendation(
            "caution",
            f"Use {models.pop() if len(models) == 1 else 'a model'} for only some of the work.",
            f"A model is shown to be good enough in {len(ready)} of {len(own)} tasks.",
        )
    if all(its.signal == "stop" for its in advice):
        reason = "In every task, even the best model is clearly below the pass mark."
        return Recommendation("stop", _NONE_YET, reason)
    reason = "In no task is a model shown to be good enough to work unchecked."
    return Recommendation("caution", _NONE_YET, reason)


def _leading_model(figures: Figures) -> str:
    return figures.run.labels[figures.entrants[figures.leader or 0].model]
