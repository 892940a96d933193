"""Who is ahead and whether the cases can tell, in three sentences, and the details behind them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from studio.analysis.conclusions.contest import Contest
from studio.analysis.conclusions.notable_groups import GroupScore, weak_groups, weakest_group
from studio.analysis.conclusions.prompt_comparison import compare_prompts
from studio.analysis.conclusions.thresholds import against_baseline, against_pass_mark
from studio.analysis.conclusions.verdict_wording import Outcome, outcome
from studio.analysis.scores.field_scores import all_fields_in_words, weakest_fields
from studio.analysis.scores.figures import DrillDown, Figures
from studio.analysis.scores.score_format import RIGHT
from studio.core.formatting import count, quoted, some_of, when
from studio.kinds.registry import kind_of
from studio.scoring.judge import judging_blind, self_judging
from studio.scoring.leaderboard_tasks import sample_size


@dataclass(frozen=True, slots=True)
class Verdict:
    """The headline and the explanation are at most three short sentences together."""

    headline: str
    explanation: str
    model: int | None = None  # the winners' positions; None where the cases cannot tell
    prompt: int | None = None
    weakest: GroupScore | None = None
    weakest_is_significant: bool = False
    prompt_comparison: str = (
        ""  # how the prompts compare on the leader's model; shown with the details
    )
    prompt_disagreements: DrillDown | None = (
        None  # the cases on which its best two differ, if any do
    )
    details: tuple[str, ...] = ()  # the rest, which the window shows one click away
    has_enough_cases: bool = False  # to say something of the leader
    incomplete_entrant: int | None = None  # whose missing cases are why there is no winner

    @property
    def text(self) -> str:
        return " ".join(
            filter(None, (self.headline, self.explanation, self.prompt_comparison, *self.details))
        )


def verdict(figures: Figures, weak: Sequence[GroupScore] | None = None) -> Verdict:
    """`weak` saves looking for the weak groups again."""
    if not figures.case_count:
        return Verdict("No case fits this filter.", "")
    if (leader := figures.leader) is None:
        return Verdict("No answer has been scored.", "")
    if unrated := figures.unrated_answers:
        verb = "is" if unrated == 1 else "are"
        return Verdict(
            f"No verdict until {count(unrated, 'more answer')} {verb} rated.",
            "Unrated answers are left out and expected ones are not, which flatters a weak model. "
            "Rate them on the Rate page, then re-score.",
        )
    contest, name = Contest(figures, leader), figures.entrants[leader].name
    found = outcome(contest) if contest.leads else _without_rivals(figures, leader)
    details, weakest, significant, prompt_comparison, apart = [], None, False, "", None
    if found.has_enough_cases:
        prompt_comparison, apart = compare_prompts(contest)
        if weakest := weakest_group(figures, leader):
            significant = any(
                (each.entrant, each.title) == (weakest.entrant, weakest.title)
                for each in (weak_groups(figures) if weak is None else weak)
            )
        details = [
            when(contest.leads, against_pass_mark(figures, leader, name)),
            _of_weakest(figures, weakest, significant) if weakest else "",
            against_baseline(figures, leader),
        ]
    details += [_of_fields(figures, leader), *found.details, *_of_evidence(figures)]
    named = not figures.by_outcome
    return Verdict(
        found.headline,
        f"{found.facts} {found.certainty}".strip(),
        model=figures.entrants[leader].model if named and contest.model_wins else None,
        prompt=figures.entrants[leader].prompt if named and contest.prompt_wins else None,
        weakest=weakest,
        weakest_is_significant=significant,
        prompt_comparison=prompt_comparison,
        prompt_disagreements=apart,
        details=tuple(filter(None, details)),
        has_enough_cases=found.has_enough_cases,
        incomplete_entrant=found.incomplete_entrant,
    )


def _without_rivals(figures: Figures, leader: int) -> Outcome:
    name, score = figures.entrants[leader].name, figures.score_in_words(leader)
    headline = f"{name} {figures.format.verb} {score}."
    if figures.by_outcome:
        why = "These cases were picked by outcome, so that proves nothing."
        return Outcome(headline, why, has_enough_cases=False)
    cases, copies = figures.case_count, figures.data.copies(figures.chosen)
    facts = when(copies, f"That is on {count(cases, 'case')} ({cases - copies:,} without copies).")
    return Outcome(headline, facts, against_pass_mark(figures, leader, "It"))


def _of_weakest(figures: Figures, weakest: GroupScore, significant: bool) -> str:
    return (
        f"{figures.entrants[weakest.entrant].name} is weakest on “{weakest.title}” "
        f"({figures.format.short(weakest.score)} on {count(weakest.cases, 'case')}"
        f"{when(not significant, ', which may be chance')})."
    )


def _of_fields(figures: Figures, leader: int) -> str:
    if figures.by_outcome or not (whole := all_fields_in_words(figures, leader)):
        return ""
    names, score = weakest_fields(figures, leader)
    which = "field is" if len(names) == 1 else "fields are"
    weakest = f", and its weakest {which} {quoted(names)} ({RIGHT.in_words(score)})"
    return f"{figures.entrants[leader].name} has {whole}{when(names, weakest)}."


def _of_evidence(figures: Figures) -> Iterator[str]:
    """Say what limits the evidence, and how it was gathered."""
    if copies := figures.data.copies(figures.chosen):
        yield (
            f"{count(copies, 'case')} {'sends' if copies == 1 else 'send'} the same request as "
            "an earlier one. Copies count in the score, but make no result surer."
        )
    if aside := [e.name for n, e in enumerate(figures.entrants) if n not in figures.contenders]:
        yield f"Not compared, for lack of scored answers: {some_of(aside, 2)}."
    scenario, kind = figures.scenario, kind_of(figures.scenario)
    if method := kind.method_title(scenario):
        yield f"Method: {method.lower()}."
    yield kind.benchmark_differences(scenario)
    yield sample_size(scenario)
    yield self_judging(scenario, figures.run.frozen.setup.models)
    yield judging_blind(scenario)
