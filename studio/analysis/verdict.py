"""Who is ahead, by how much, whether the cases can tell, and where the leader is weakest."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from studio.analysis.figures import Duel, Figures
from studio.analysis.groups import Group, weakest_group
from studio.analysis.run_data import Entrant
from studio.analysis.statistics import FEWEST_CASES, NEGLIGIBLE, cases_to_settle, holding
from studio.core.wording import count, roughly, told_apart, when

# A gap that would take more cases than this to settle is not worth settling.
MOST_CASES_TO_ASK_FOR = 10_000


@dataclass(frozen=True, slots=True)
class Verdict:
    headline: str
    explanation: str
    model: int | None = None  # the winners' positions; None where the cases cannot tell
    prompt: int | None = None
    weakest: Group | None = None

    @property
    def text(self) -> str:
        return f"{self.headline} {self.explanation}".strip()


def verdict(figures: Figures) -> Verdict:
    if not figures.case_count:
        return Verdict("No case is in this slice.", "")
    if figures.leader is None:
        return Verdict("No answer has been scored.", "")
    leader = figures.entrants[figures.leader]
    if not figures.duels:
        score = figures.standings[figures.leader].score
        return _with_standard(figures, Verdict(f"{leader.name} scores {score:.2f}.", ""), "It")

    by_model = _closest_if_all_beaten(figures, leader, lambda entrant: entrant.model)
    by_prompt = _closest_if_all_beaten(figures, leader, lambda entrant: entrant.prompt)
    duel = by_model or by_prompt or _hardest(figures, leader)
    rival = figures.entrants[duel.rival].name
    if duel.cases == 0:
        return Verdict(
            "Nothing to compare yet.", f"{leader.name} and {rival} have no scored case in common."
        )
    own, theirs = told_apart(duel.own, duel.theirs)
    facts = f"On {count(duel.cases, 'case')}, {leader.name} has {own} against {theirs} for {rival}"
    left_out = ""
    if missing := figures.case_count - duel.cases:
        left_out = f" Left out: {count(missing, 'case')} without a score on both sides."

    if figures.by_outcome:
        why = "These cases were picked by how the models answered, so they cannot name a winner."
        return Verdict(
            f"{count(figures.case_count, 'case')}, picked by outcome.", f"{facts}. {why}{left_out}"
        )
    if by_model or by_prompt:
        winner = leader.name if by_model and by_prompt else figures.run.labels[leader.model]
        if not by_model:
            winner = f"The prompt “{figures.scenario.prompts[leader.prompt].name}”"
        reach = duel.difference.reach()
        span = f"{max(duel.gap - reach, NEGLIGIBLE / 2):.2f} to {min(1, duel.gap + reach):.2f}"
        decided = Verdict(
            f"{winner} is clearly ahead.",
            f"{facts}. The lead is more than luck: likely {span}.{left_out}",
            leader.model if by_model else None,
            leader.prompt if by_prompt else None,
        )
    elif duel.cases < FEWEST_CASES:
        advice = f"Add at least {FEWEST_CASES - duel.cases} more to rule out luck; 20 are better."
        return Verdict("Too few cases to tell.", f"{facts}. {advice}{left_out}")
    else:
        beaten = int(holding([_chance(each) for each in figures.duels]).sum())
        others = when(beaten, f" Clearly behind: {beaten} of the {len(figures.duels)} others.")
        prospect = _prospect(figures, duel)
        decided = Verdict("Too close to call.", f"{facts}, {prospect}{others}{left_out}")
    return _with_standard(figures, decided, "The leader")


def _rivals(figures: Figures, leader: Entrant, side: Callable[[Entrant], int]) -> list[Duel]:
    return [d for d in figures.duels if side(figures.entrants[d.rival]) != side(leader)]


def _chance(duel: Duel) -> float:
    return duel.difference.chance if duel.gap >= NEGLIGIBLE else 1.0


def _closest_if_all_beaten(
    figures: Figures, leader: Entrant, side: Callable[[Entrant], int]
) -> Duel | None:
    against = _rivals(figures, leader, side)
    beaten = against and holding([_chance(duel) for duel in against]).all()
    return min(against, key=lambda duel: duel.gap) if beaten else None


def _hardest(figures: Figures, leader: Entrant) -> Duel:
    """The duel that stands most in the way of a winning model or, with one model, prompt."""
    against = _rivals(figures, leader, lambda entrant: entrant.model) or figures.duels
    return max(against, key=lambda duel: (_chance(duel), -duel.gap))


def _prospect(figures: Figures, duel: Duel) -> str:
    if duel.gap < NEGLIGIBLE:
        return "which is as good as level."
    more = cases_to_settle(duel.difference, len(figures.duels)) - duel.cases
    if more > MOST_CASES_TO_ASK_FOR:
        return (
            f"which could be luck. Even {MOST_CASES_TO_ASK_FOR:,} more cases might not settle it."
        )
    return (
        f"which could be luck. If the gap is real, about {count(roughly(more), 'more case')} "
        "would show it."
    )


def _with_standard(figures: Figures, decided: Verdict, subject: str) -> Verdict:
    standing, threshold = figures.standings[figures.leader or 0], figures.threshold
    if standing.reaches(threshold):
        sure = standing.interval is not None and standing.interval[0] >= threshold
        standard = "is safely above" if sure else "reaches"
    else:
        standard = (
            "is just below" if 0 < threshold - (standing.score or 0) < NEGLIGIBLE else "is below"
        )
    sentence = f"{subject} {standard} the pass mark of {threshold:.2f}"
    if weakest := weakest_group(figures, standing.entrant):
        sentence += (
            f", and is weakest on “{weakest.title}” "
            f"({weakest.score:.2f} on {count(weakest.cases, 'case')})"
        )
    return replace(
        decided, explanation=f"{decided.explanation} {sentence}.".strip(), weakest=weakest
    )
