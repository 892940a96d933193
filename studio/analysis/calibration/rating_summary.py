"""What people rated in one scenario of a run: who, how far they agree, and what that shows."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations

from studio.analysis.calibration.acceptable_shares import (
    AcceptableShare,
    RankingDifference,
    acceptable_shares,
    ranking_difference,
)
from studio.analysis.calibration.agreement import Agreement, Judgements, agreement
from studio.analysis.calibration.labelled_answers import automatic
from studio.analysis.calibration.rating_pool import Key
from studio.analysis.calibration.rating_sample import SampledAnswer, valid_random_ratings
from studio.analysis.scores.figures import Figures
from studio.analysis.scores.standings import Scores
from studio.analysis.statistics import FEWEST_CASES
from studio.core.formatting import count, listing, when
from studio.core.runs.rating import USER_AS_RATER, Rating
from studio.scoring.scores import score_of


@dataclass(frozen=True, slots=True)
class RaterSummary:
    name: str
    rated: int
    accepted: int  # rated good or acceptable
    with_others: Agreement | None
    with_score: Agreement | None


@dataclass(frozen=True, slots=True)
class RatedAnswer:
    case: int  # its position
    text: str
    entrants: tuple[int, ...]  # who gave it
    passes: bool | None  # by the score, if it has one
    ratings: tuple[Rating, ...]

    @property
    def commented(self) -> bool:
        return any(each.comment for each in self.ratings)

    @property
    def disputed(self) -> bool:
        """Whether any rater differs from another, or from the score."""
        return {True, False} <= {self.passes, *(each.acceptable for each in self.ratings)}


@dataclass(frozen=True, slots=True)
class RatingSummary:
    raters: tuple[RaterSummary, ...]
    answers: tuple[RatedAnswer, ...]
    between_raters: Agreement | None
    with_score: Agreement | None
    estimates: tuple[AcceptableShare, ...]  # best first, from the ratings that were drawn at random
    ranking_difference: (
        RankingDifference | None
    )  # if the estimates rank the entrants unlike the score
    caveats: tuple[str, ...]

    @property
    def who_rated(self) -> str:
        names = listing(each.name for each in self.raters)
        drawn = sum(any(r.at_random for r in each.ratings) for each in self.answers)
        how = ", drawn at random" if drawn == len(self.answers) else f", {drawn:,} drawn at random"
        return f"{names} rated {count(len(self.answers), 'answer')}{when(drawn, how)}."

    @property
    def agreement_in_words(self) -> tuple[str, ...]:
        names = [each.name for each in self.raters if each.with_others]
        subjects = (
            (self.between_raters, listing(names) if len(names) == 2 else "The raters"),
            (self.with_score, "The ratings and the score"),
        )
        return tuple(found.in_words(who) for found, who in subjects if found)

    @property
    def sentences(self) -> tuple[str, ...]:
        """The whole summary, in the order to read it."""
        estimates = (f"{each.name}: {each.in_words}." for each in self.estimates)
        difference = self.ranking_difference.text if self.ranking_difference else ""
        said = (self.who_rated, *self.agreement_in_words, *estimates, difference)
        return tuple(filter(None, (*said, *self.caveats)))


def rating_summary(figures: Figures) -> RatingSummary | None:
    """Summarise people's grades of the slice's answers. Return None if there are none."""
    data, file = figures.data, figures.run.file
    by_answer: dict[Key, list[Rating]] = defaultdict(list)
    for each in file.ratings.by_everyone(data.scenario):
        if each.source == "user" and not each.other_text:
            by_answer[each.case_id, each.text].append(each)
    if not by_answer:
        return None

    # A score that includes the user's ratings would agree with them whatever they are.
    recipe, cases = automatic(figures.scores.recipe), data.scenario.cases
    samples = file.ratings.samples(data.scenario.id)
    ids = {case_id for case_id, _ in by_answer} | {a.case_id for s in samples for a in s.answers}
    places = sorted(data.places[each] for each in ids if each in data.places)
    scores: dict[SampledAnswer, float | None] = {}
    authors: dict[Key, list[int]] = defaultdict(list)
    passes: dict[Key, bool] = {}
    for given in file.runs.distinct_answers(data.run.id, data.position, places):
        case, entrant = cases[given.case], data.entrant_of(given.model, given.prompt)
        score, key = score_of(given.measurement, recipe, case), (case.id, given.text)
        scores[SampledAnswer(entrant, given.case, given.text)] = score.total
        if figures.chosen[given.case] and key in by_answer:
            authors[key].append(entrant)
            if score.total is not None:
                passes[key] = score.passes(recipe.threshold, empty=not given.text.strip())
    if not authors:
        return None
    answers = tuple(
        RatedAnswer(data.places[key[0]], key[1], tuple(who), passes.get(key), tuple(by_answer[key]))
        for key, who in authors.items()
    )

    drawn = [
        each for each in valid_random_ratings(data, samples, scores) if figures.chosen[each.case]
    ]
    grades = {
        each: [r.acceptable for r in by_answer[cases[each.case].id, each.text] if r.at_random]
        for each in drawn
    }
    rated = [(a, sum(grades[a]) / len(grades[a]), scores[a]) for a in drawn if grades[a]]
    scores_without_ratings = (
        figures.scores if recipe == figures.scores.recipe else Scores(data, recipe)
    )
    estimates = acceptable_shares(figures, scores_without_ratings, rated)

    judged = _judgements(answers)
    # The user's own ratings are of the doubtful answers, so they understate the score's agreement.
    colleagues = [own for name, own in judged.items() if name != USER_AS_RATER]
    return RatingSummary(
        tuple(_rater_summary(name, judged, passes) for name in judged),
        answers,
        agreement(combinations(judged.values(), 2)),
        agreement((own, passes) for own in colleagues or judged.values()),
        estimates,
        ranking_difference(estimates),
        _caveats(figures, estimates, bool(colleagues), bool(rated)),
    )


def _judgements(answers: Sequence[RatedAnswer]) -> dict[str, Judgements]:
    """Each rater's judgements, with the user first and the others by name."""
    found: dict[str, dict[Key, bool]] = defaultdict(dict)
    for rating in (each for answer in answers for each in answer.ratings):
        found[rating.rater][rating.case_id, rating.text] = rating.acceptable
    return {name or USER_AS_RATER: found[name] for name in sorted(found, key=str.casefold)}


def _rater_summary(name: str, judged: Mapping[str, Judgements], passes: Judgements) -> RaterSummary:
    own = judged[name]
    with_others = agreement((own, theirs) for other, theirs in judged.items() if other != name)
    return RaterSummary(name, len(own), sum(own.values()), with_others, agreement([(own, passes)]))


def _caveats(
    figures: Figures, estimates: Sequence[AcceptableShare], by_colleagues: bool, any_random: bool
) -> tuple[str, ...]:
    if not by_colleagues:
        return (
            "The Rate page asks mostly about doubtful answers, so agreement with the score is "
            "likely higher on the others.",
        )
    if not any_random:
        return (
            "The cases or the answers have changed since these were drawn, so they give no "
            "estimate for this run. Ask a colleague again.",
        )
    estimated = {each.entrant for each in estimates}
    missing = [each.name for at, each in enumerate(figures.entrants) if at not in estimated]
    if not missing:
        return ()
    return (
        f"There is no estimate for {listing(missing)}. It takes randomly drawn ratings on at least "
        f"{FEWEST_CASES} cases.",
    )
