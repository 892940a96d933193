"""How often two entrants give the same answer, whether it is right or wrong."""

from collections import defaultdict
from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from itertools import product
from statistics import fmean

import numpy as np

from studio.analysis.conclusions.pair_comparison import PairComparison
from studio.analysis.diagnosis.evidence import Evidence, Reply
from studio.analysis.scores.figures import DrillDown, Figures
from studio.analysis.scores.score_format import percent
from studio.core.formatting import when
from studio.core.setup.quantisation import are_quantisations_of_one

MOST_PAIRS = 3
_Answers = dict[int, Hashable]  # what one entrant said to one case, by repeat


@dataclass(frozen=True, slots=True)
class AnswerAgreement:
    figures: Figures
    first: int
    second: int
    by_case: dict[int, float]  # the share of pairs of answers that are the same, by position
    with_itself: float | None  # the same between the first one's repeats
    repeated: bool
    sampled: bool  # only some of the cases were read

    @property
    def share(self) -> float:
        return fmean(self.by_case.values())

    @property
    def differing(self) -> list[int]:
        return sorted(
            (case for case, share in self.by_case.items() if share < 1),
            key=self.by_case.__getitem__,
        )

    @property
    def in_words(self) -> str:
        """Words that follow "They"."""
        share, cases = percent(self.share), len(self.by_case)
        if self.repeated:
            often = f"{when(self.sampled, 'about ')}{share} of the time"
        else:
            among = "a sample of the cases" if self.sampled else "the cases"
            often = f"on {share} of {among} ({cases - len(self.differing):,} of {cases:,})"
        return f"give the same answer {often}.{when(self.share < 1, self._chance())}"

    def _chance(self) -> str:
        """A model that samples its words also differs from itself."""
        figures = self.figures
        if self.with_itself is not None:
            name, share = figures.entrants[self.first].name, percent(self.with_itself)
            return when(self.with_itself < 1, f" Two repeats of {name} agree {share} of the time.")
        entrants = (figures.entrants[n] for n in (self.first, self.second))
        models, prompts = figures.run.frozen.setup.models, figures.scenario.prompts
        random = figures.scenario.method == "ask" and any(
            prompts[each.prompt].applied_to(models[each.model].settings).temperature
            for each in entrants
        )
        return when(random, " Some of the rest is chance, since the variety is above 0.")

    def drill_down(self) -> DrillDown:
        return self.figures.drill_down_to("Where their answers differ", np.array(self.differing))


def answer_agreement(figures: Figures, first: int, second: int) -> AnswerAgreement | None:
    """There is none unless both have answered some case."""
    evidence = Evidence(figures)
    theirs = np.zeros_like(evidence.in_slice)
    theirs[figures.data.spans[first]] = theirs[figures.data.spans[second]] = True
    sample = evidence.sample(theirs & evidence.in_slice)
    said: dict[int, dict[int, _Answers]] = {n: defaultdict(dict) for n in (first, second)}
    for reply in sample.replies:
        if not reply.answer.status.failed:
            repeat = int(figures.data.columns.repeat[reply.row])
            said[reply.entrant][reply.position][repeat] = _reading(reply)
    pairs = {at: (one, said[second][at]) for at, one in said[first].items() if at in said[second]}
    if not pairs:
        return None
    own = [_share_alike(one, one) for one, _ in pairs.values() if len(one) > 1]
    return AnswerAgreement(
        figures,
        first,
        second,
        {case: _share_alike(*pair) for case, pair in pairs.items()},
        with_itself=fmean(own) if own else None,
        repeated=any(len(each) > 1 for pair in pairs.values() for each in pair),
        sampled=sample.estimated,
    )


def _reading(reply: Reply) -> Hashable:
    return tuple((each.name, each.read) for each in reply.values) or reply.answer.text.strip()


def _share_alike(one: _Answers, other: _Answers) -> float:
    """Repeats of one number share a seed, which makes them more alike than two answers in use. So
    they are paired only if there are no others."""
    pairs = list(product(one, other))
    return fmean(one[a] == other[b] for a, b in [(a, b) for a, b in pairs if a != b] or pairs)


def quantisation_agreements(figures: Figures) -> list[AnswerAgreement]:
    """Compare each quantisation of a model with the largest, under equal prompts and settings."""
    if figures.by_outcome or not figures.run.frozen.run.finished:
        return []
    pairs = list(_quantisation_pairs(figures))[:MOST_PAIRS]
    return list(filter(None, (answer_agreement(figures, *pair) for pair in pairs)))


def _quantisation_pairs(figures: Figures) -> Iterator[tuple[int, int]]:
    frozen, entrants = figures.run.frozen, figures.entrants
    largest_first = sorted(
        figures.contenders, key=lambda n: -(frozen.sizes[entrants[n].model] or 0)
    )
    models = {n: frozen.setup.models[entrants[n].model] for n in largest_first}
    compared: set[str] = set()
    for at, one in enumerate(largest_first):
        for other in largest_first[at + 1 :]:
            if (
                models[other].spec not in compared
                and entrants[one].prompt == entrants[other].prompt
                and models[one].settings == models[other].settings
                and are_quantisations_of_one(models[one].name, models[other].name)
            ):
                compared.add(models[other].spec)
                yield one, other


def about_quantisations(found: AnswerAgreement) -> str:
    pair = PairComparison(found.figures, found.first, found.second)
    return (
        f"Going by their names, {' and '.join(pair.names)} are one model in two sizes. "
        f"They {found.in_words}{when(found.differing, f' {pair.headline}')}"
    )
