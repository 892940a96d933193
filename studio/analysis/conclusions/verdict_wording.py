"""A contest's outcome in three sentences: who is ahead, the scores, and how sure that is."""

from typing import NamedTuple

import numpy as np

from studio.analysis.conclusions.contest import Contest
from studio.analysis.conclusions.notable_groups import NOTABLE
from studio.analysis.conclusions.thresholds import falls_short
from studio.analysis.scores.figures import Figures, HeadToHead
from studio.analysis.scores.score_format import RIGHT
from studio.analysis.statistics import ALPHA, FEWEST_CASES, NEGLIGIBLE, cases_to_settle
from studio.core.formatting import count, some_of, when
from studio.core.runs.answer import Status

# The number of cases that would settle a gap is a rough guess, so it is rounded up to one of these.
ROUND_NUMBERS = (20, 30, 50, 100, 200, 300, 500, 1000, 2000, 3000, 5000, 10_000)
# Scores are called close only with a smaller gap than this, and with a large one ruled out.
CLOSE_GAP, LARGE_GAP = 0.095, 0.25
MANY_MISSING = 0.1  # the share of cases from which the missing ones are the main news
TOO_FEW, TOO_CLOSE = "Too few cases to tell.", "Too close to call."


class Outcome(NamedTuple):
    headline: str
    facts: str = ""
    certainty: str = ""
    details: tuple[str, ...] = ()
    has_enough_cases: bool = True  # to say something of the leader
    incomplete_entrant: int | None = None  # whose missing cases are why there is no winner


def outcome(contest: Contest) -> Outcome:
    figures, lead = contest.figures, contest.deciding
    if figures.by_outcome:
        why = "These cases were picked by how the models answered, so they cannot name a winner."
        headline = f"{count(figures.case_count, 'case')}, picked by outcome."
        return Outcome(headline, _facts(contest, lead), why, _left_out(figures, lead), False)
    if contest.has_winner:
        return _naming_those_set_aside(figures, _winner(contest, lead))
    beaten = contest.beaten
    behind = when(any(beaten), f"Clearly behind: {sum(beaten)} of the {len(beaten)} others.")
    found = _incomplete(contest, lead) or _naming_those_set_aside(
        figures, _no_winner(contest, lead)
    )
    return found._replace(details=(*found.details, behind))


def _naming_those_set_aside(figures: Figures, found: Outcome) -> Outcome:
    """One of them may be the best, so the headline must not seem to be about all the entrants."""
    if not (names := [figures.entrants[n].name for n in figures.set_aside]):
        return found
    why = f"{some_of(names, 2)} {'has' if len(names) == 1 else 'have'} too few scores to compare"
    return found._replace(headline=f"{found.headline.removesuffix('.')} ({why}).")


def both_scores(figures: Figures, leader: int, lead: HeadToHead) -> tuple[str, str]:
    """Word the two scores on the cases that were compared."""
    unit, shared = figures.format, ~np.isnan(figures.table[leader] - figures.table[lead.rival])
    mark = None if figures.scenario.benchmark else figures.threshold
    own, theirs = (
        max(figure, unit.short(score, mark), key=len)
        for figure, score in zip(
            unit.told_apart(lead.own, lead.theirs), (lead.own, lead.theirs), strict=True
        )
    )
    if not unit.is_share:
        return own, theirs
    counts = [
        figures.tally(n, shared) if shared.sum() == lead.cases else None
        for n in (leader, lead.rival)
    ]
    rivals = unit.in_words(lead.theirs, counts[1], theirs)
    return unit.in_words(lead.own, counts[0], own), rivals.replace(f" {unit.suffix}", "")


def _facts(contest: Contest, lead: HeadToHead) -> str:
    figures, leader = contest.figures, contest.leader
    compared = ~np.isnan(figures.missing_as_zero[leader] - figures.table[lead.rival])
    copies = figures.data.copies(compared)
    missing = int(np.count_nonzero(compared & figures.scores.missing[leader]))
    own, theirs = both_scores(figures, leader, lead)
    by_rules = figures.scores.only_rules and figures.scores.recipe.rules
    distinct = when(copies, f" ({lead.cases - copies:,} without copies)")
    return (
        f"On {count(lead.cases, 'case')}{distinct}, "
        f"{figures.entrants[leader].name} has {own} against {theirs} for "
        f"{figures.entrants[lead.rival].name}"
        f"{when(missing, f', counting its {missing:,} unscored as {figures.format.failure}')}."
        f"{when(by_rules, ' A score is the share of answers that keep every rule.')}"
    )


def _left_out(figures: Figures, lead: HeadToHead) -> tuple[str, ...]:
    if not (cases := figures.case_count - lead.cases):
        return ()
    chart = when(figures.standings[lead.rival].missing, ", which is why the chart differs")
    name = figures.entrants[lead.rival].name
    return (f"Left out: {count(cases, 'case')} on which {name} has no score{chart}.",)


def _winner(contest: Contest, lead: HeadToHead) -> Outcome:
    figures, details = contest.figures, _left_out(contest.figures, lead)
    leader, labels = figures.entrants[contest.leader], figures.run.labels
    name = leader.name if contest.prompt_wins else labels[leader.model]
    if not contest.model_wins:
        name = f"The prompt “{figures.scenario.prompts[leader.prompt].name}”"
        if contest.over_models:
            close = labels[figures.entrants[contest.least_certain.rival].model]
            details += (f"Between {labels[leader.model]} and {close} it is too close to call.",)
    low, high = lead.difference.interval()
    if figures.format.is_share:
        things = "cases" if figures.format == RIGHT else "fields"
        span = f"{max(1, round(100 * low))} to {max(1, round(100 * high))}"
        size = f"out of 100 such {things}, it would likely get {span} more right"
    else:
        span = figures.format.gap(max(low, NEGLIGIBLE), high)
        size = f"on other such cases, it would likely lead by {span}"
    poor = when(falls_short(figures, contest.leader), ", but not good enough")
    return Outcome(
        f"{name} is clearly ahead{poor}.",
        _facts(contest, lead),
        f"That is more than luck: {size}.",
        details,
    )


def _incomplete(contest: Contest, lead: HeadToHead) -> Outcome | None:
    """Say so if missing cases, more than luck, are why there is no winner."""
    figures, leader = contest.figures, contest.leader
    pair = [figures.standings[n] for n in (leader, lead.rival)]
    worst = max(pair, key=lambda standing: standing.missing)
    shared = figures.head_to_head(leader, lead.rival)
    decisive = shared.difference.p_value <= ALPHA < lead.difference.p_value
    if lead.cases and not decisive and worst.missing < MANY_MISSING * figures.case_count:
        return None
    ours, theirs = (figures.entrants[each.entrant].name for each in pair)
    if not worst.missing:
        why = f"{ours} and {theirs} have no scored case in common."
        return Outcome("Nothing to compare yet.", why, has_enough_cases=False)
    causes = {
        "They were too long for it, so raise its context size": Status.TOO_LONG,
        "Their requests failed, so try them again": Status.ERROR,
    }
    counts = {advice: worst.statuses.get(status, 0) for advice, status in causes.items()}
    counts["The Answers page says why they have none"] = worst.unscored
    own, rivals = (figures.format.short(each.score, figures.threshold) for each in pair)
    return Outcome(
        f"No winner: {figures.entrants[worst.entrant].name} has no score on "
        f"{worst.missing:,} of {count(figures.case_count, 'case')}.",
        f"With unscored cases counted as {figures.format.failure}, {ours} has "
        f"{figures.format.in_words(0, figure=own)} against {rivals} for {theirs}.",
        f"{max(counts, key=counts.__getitem__)}.",
        incomplete_entrant=worst.entrant,
    )


def _no_winner(contest: Contest, lead: HeadToHead) -> Outcome:
    figures, facts = contest.figures, _facts(contest, lead)
    details, outlook = _left_out(figures, lead), _outlook(contest, lead)
    side = "model" if contest.over_models else "prompt"
    enough = lead.difference.effective_sample_size >= FEWEST_CASES
    if min(lead.own, lead.theirs) >= 1:
        advice = f"To tell them apart, add {when(lead.cases < 20, 'more and ')}harder cases."
        return Outcome("Level, with full marks.", facts, advice, details, enough)
    if _nothing_right(figures):
        wholly = when(figures.format.is_share and figures.format != RIGHT, "wholly ")
        advice = "More cases will not help: read the answers to see what goes wrong."
        return Outcome(f"No {side} gets any case {wholly}right.", facts, advice, details, enough)
    if not enough:
        return Outcome(TOO_FEW, facts, outlook, details, False)
    # If even a large gap could be luck, the lack of cases is the news.
    if abs(lead.gap) < LARGE_GAP and all(falls_short(figures, n) for n in figures.contenders):
        mark = figures.format.short(figures.threshold)
        why = f"None is clearly ahead, and all are clearly below the pass mark of {mark}."
        return Outcome(f"No {side} is good enough.", facts, why, details)
    close = abs(lead.gap) < CLOSE_GAP and lead.difference.interval()[1] <= LARGE_GAP
    return Outcome(TOO_CLOSE if close else TOO_FEW, facts, outlook, details)


def _nothing_right(figures: Figures) -> bool:
    if not figures.format.is_share:
        return not np.nansum(figures.table)
    return not any(tally and tally.right for tally in map(figures.tally, figures.contenders))


def _outlook(contest: Contest, lead: HeadToHead) -> str:
    """Say roughly how many cases in all would settle the gap."""
    figures, difference, level = contest.figures, lead.difference, lead.gap < NEGLIGIBLE
    if level and difference.interval()[1] <= NOTABLE:
        return "They are as good as level."
    copies = figures.data.copies(figures.chosen)
    cases = f"{when(copies, 'different ')}cases"
    if copies and difference.effective_sample_size < (figures.case_count - copies) / 2:
        return "A few cases have so many copies that they decide the score, so remove the copies."
    if difference.effective_sample_size < FEWEST_CASES and lead.cases - copies < ROUND_NUMBERS[0]:
        return f"So few cannot rule out luck: try {ROUND_NUMBERS[0]} {cases} or more."
    needed = cases_to_settle(difference, NOTABLE if level else lead.gap, len(contest.leads))
    needed *= max(1, lead.cases - copies) / lead.cases
    so_far = "Neither is ahead so far" if level else "That could be luck"
    if enough := next((number for number in ROUND_NUMBERS if number >= needed), None):
        return f"{so_far}, and it may take {enough:,} {cases} or more to tell."
    return f"{so_far}, and even {ROUND_NUMBERS[-1]:,} {cases} might not tell."
