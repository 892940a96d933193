"""Cases on which every model gives one answer that is not the expected one."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby

import numpy as np

from studio.analysis.diagnosis.diagnosis import Cause, Diagnosis, ReviewCases
from studio.analysis.diagnosis.evidence import Evidence, Reply
from studio.analysis.diagnosis.same_answer import modal_answers
from studio.core.formatting import count, quoted
from studio.core.runs.answer import Status
from studio.core.setup.project import Case

FALSE_ALARMS = 0.005
# Models that give one answer this often where it is wrong agree out of habit.
MODAL_SHARE = 0.4
OPEN_ANSWERS = 10  # where answers come from no list, two wrong ones are taken to meet 1 time in 10


def doubtful_cases(evidence: Evidence) -> Iterator[Diagnosis]:
    data = evidence.data
    answered, wrong = data.totals(evidence.scored), data.totals(evidence.wrong)
    entrants = np.flatnonzero(answered.any(axis=1)).tolist()
    if len({evidence.model_of(at).spec for at in entrants}) < 2:
        return
    all_wrong = ((wrong == answered) & (answered > 0))[entrants].all(axis=0)
    sample = evidence.sample(evidence.wrong & all_wrong[data.columns.case])
    if not sample.replies:
        return
    habits = modal_answers(evidence, evidence.sample(evidence.scored), MODAL_SHARE)
    usual = {(each.field, each.value) for each in habits}
    found: list[Reply] = []
    suggestions = []
    for _, group in groupby(sample.replies, lambda reply: reply.position):
        replies = list(group)
        if suggested := _suggested_case(evidence, replies, usual):
            found += replies
            suggestions.append((replies[0].case, suggested))
    cases = round(len(suggestions) * sample.scale)
    if not found or _could_be_chance(evidence, entrants, cases):
        return
    old, new = (evidence.kind.expected_in_words(evidence.scenario, c) for c in suggestions[0])
    example = (
        ""
        if evidence.kind.field_names(evidence.scenario)
        else (f", such as {quoted(new[:1])} where {quoted(old[:1])} is expected")
    )
    number = f"{'about ' if sample.estimated else ''}{count(cases, 'case')}"
    yield Diagnosis(
        Cause.DOUBTFUL_CASES,
        f"The expected answer may be wrong in {number}.",
        f"Every model agrees on another answer{example}. Models can share a mistake, so "
        "check before you change anything.",
        sample.total(found),
        evidence.failures_among(found, sample),
        evidence.drill_down("Every model agrees on another answer", found),
        ReviewCases(f"Check {'this case' if cases == 1 else 'these cases'}…", tuple(suggestions)),
        sample.estimated,
    )


def _suggested_case(
    evidence: Evidence, replies: list[Reply], usual: set[tuple[str, str]]
) -> Case | None:
    """Return the case with the models' shared answer as its expected one, or None."""
    if any(reply.answer.status != Status.OK for reply in replies):
        return None
    each_gave = (
        {(each.name, each.read or "") for each in reply.values if evidence.is_wrong(reply, each)}
        for reply in replies
    )
    agreed = set.intersection(*each_gave) - usual
    if not agreed or replies[0].holds_right_answer:
        return None
    scenario, kind, case = evidence.scenario, evidence.kind, replies[0].case
    suggested = kind.expecting(scenario, case, dict(agreed))
    alone = replace(scenario, answer=kind.settled(scenario), cases=(suggested,))
    same = set(suggested.expected) <= set(case.expected)
    same &= (suggested.fields, suggested.calls) == (case.fields, case.calls)
    return None if same or kind.unreadable_cases(alone) else suggested


def _could_be_chance(evidence: Evidence, entrants: list[int], agreed: int) -> bool:
    """Whether models that err independently, as often as these do elsewhere, would agree so often.

    A model's prompts are not independent of each other, so only its best one counts.
    """
    from scipy.special import bdtrc

    scenario, cases = evidence.scenario, len(evidence.cases_with(evidence.scored))
    wrong, scored = evidence.by_entrant(evidence.wrong), evidence.by_entrant(evidence.scored)
    rates: dict[str, float] = {}
    for at in entrants:
        elsewhere = max(0, wrong[at] / scored[at] * cases - agreed)
        spec = evidence.model_of(at).spec
        rates[spec] = min(rates.get(spec, 1), (elsewhere + 0.25) / (max(0, cases - agreed) + 1))
    listed = len(evidence.kind.labels(scenario) or scenario.cases[0].choices)
    others = min(OPEN_ANSWERS, max(1, listed - 1)) if listed else OPEN_ANSWERS
    chance = float(np.prod(list(rates.values()))) / others ** (len(rates) - 1)
    return bool(bdtrc(min(agreed, cases) - 1, cases, chance) > FALSE_ALARMS)
