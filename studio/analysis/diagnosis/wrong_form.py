"""Replies that have the right answer in them, and fail for its form."""

from collections.abc import Iterator

from studio.analysis.diagnosis.diagnosis import REWORD, Cause, Diagnosis, scenario_remedy
from studio.analysis.diagnosis.evidence import Evidence
from studio.core.formatting import count, quoted

# A few wrong replies mention the right answer by luck.
LEAST_SHARE = 0.1


def wrong_form(evidence: Evidence) -> Iterator[Diagnosis]:
    scenario, kind = evidence.scenario, evidence.kind
    sample = evidence.sample(evidence.wrong)
    found = [reply for reply in sample.replies if reply.holds_right_answer]
    if not found or len(found) < LEAST_SHARE * len(sample.replies):
        return
    fix = kind.fix_for_form(scenario, [(reply.case, reply.answer) for reply in found])
    example = min(found, key=lambda reply: len(reply.answer.text))
    expected = quoted(kind.expected_in_words(scenario, example.case)[:1])
    yield Diagnosis(
        Cause.WRONG_FORM,
        "The right answer is there, but in the wrong form.",
        f"The expected answer appears in {sample.total_in_words(found)} of the "
        f"{count(int(evidence.wrong.sum()), 'answer')} marked wrong, such as "
        f"{quoted([example.answer.text])} for {expected}.",
        sample.total(found),
        evidence.failures_among(found, sample),
        evidence.drill_down("Right, but in the wrong form", found),
        scenario_remedy(scenario, fix) if fix else REWORD,
        sample.estimated,
    )
