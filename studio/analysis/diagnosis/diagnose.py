"""Looking for every cause of failed answers, and deciding whether one comes before the ranking."""

from dataclasses import replace

from studio.analysis.diagnosis.baseline import below_baseline
from studio.analysis.diagnosis.cut_off import cut_off, passed_unfinished
from studio.analysis.diagnosis.diagnosis import Cause, Diagnosis
from studio.analysis.diagnosis.doubtful_cases import doubtful_cases
from studio.analysis.diagnosis.evidence import Evidence
from studio.analysis.diagnosis.same_answer import same_answer
from studio.analysis.diagnosis.too_long import too_long
from studio.analysis.diagnosis.wrong_form import wrong_form
from studio.analysis.scores.figures import Figures

# On a tie the earlier cause wins, because it can produce the later ones.
CAUSES = (
    too_long,
    wrong_form,
    cut_off,
    passed_unfinished,
    same_answer,
    doubtful_cases,
    below_baseline,
)
# A cause becomes the headline only if it affects this share of all answers, or discredits the
# leader.
LEAST_SHARE_OF_ANSWERS = 0.15
FEWEST_ANSWERS = 3
# These cast no doubt on the test. If the leader is free of them, they only say why the others lost.
MODELS_OWN_FAULTS = (Cause.SAME_ANSWER, Cause.LOOP)


def diagnose(figures: Figures) -> list[Diagnosis]:
    """The causes that were found, the weightiest first. Only the first can lead."""
    if not figures.run.frozen.run.finished:
        return []
    evidence = Evidence(figures)
    found = [diagnosis for cause in CAUSES for diagnosis in cause(evidence)]
    # The baseline is about all the failures and names no cause, so any other goes before it.
    found.sort(key=lambda each: (each.cause == Cause.NO_BETTER_THAN_BASELINE, -sum(each.failures)))
    first = next((each for each in found if _explains_most(evidence, each)), None)
    if first is None or figures.by_outcome:
        return found
    return [replace(first, is_primary=True), *(each for each in found if each is not first)]


def _explains_most(evidence: Evidence, diagnosis: Diagnosis) -> bool:
    """Whether it explains over half of all the failures, or of the leader's. A cause of passes
    must explain over half of the leader's passes, or of all."""
    failed, answers = evidence.by_entrant(evidence.failed), evidence.by_entrant(evidence.in_slice)
    leader = evidence.figures.leader
    discredits = leader is not None and diagnosis.discredits(leader)
    if diagnosis.cause == Cause.PASSED_UNFINISHED:
        passes = int((evidence.scored & ~evidence.wrong).sum())
        return diagnosis.count >= FEWEST_ANSWERS and (discredits or diagnosis.count > passes / 2)
    if _is_behind_a_good_prompt(evidence, diagnosis):
        return False
    if (
        diagnosis.cause in MODELS_OWN_FAULTS
        and leader is not None
        and not diagnosis.failures[leader]
    ):
        return False
    least_share = 0 if discredits else LEAST_SHARE_OF_ANSWERS
    for entrants in (range(len(failed)), [] if leader is None else [leader]):
        explained, failures, total = (
            sum(counts[at] for at in entrants) for counts in (diagnosis.failures, failed, answers)
        )
        enough = max(min(FEWEST_ANSWERS, total), least_share * total)
        if explained > failures / 2 and explained >= enough:
            return True
    return False


def _is_behind_a_good_prompt(evidence: Evidence, diagnosis: Diagnosis) -> bool:
    """Whether the leader passes with a prompt that is free of the cause, which is then mended."""
    figures, leader = evidence.figures, evidence.figures.leader
    if leader is None or not figures.standings[leader].reaches(figures.threshold):
        return False
    affected = {figures.entrants[at].prompt for at, n in enumerate(diagnosis.failures) if n}
    return not diagnosis.discredits(leader) and figures.entrants[leader].prompt not in affected
