"""What is said of an answer beside its text: how it fared, and how it was read."""

from dataclasses import dataclass

from studio.analysis.answers.answer_groups import AnswerGroup
from studio.analysis.scores.score_format import ScoreFormat
from studio.core.setup.project import Case, Prompt, Scenario
from studio.kinds.base import ComparedValue
from studio.kinds.registry import kind_of


@dataclass(frozen=True, slots=True)
class AnswerSummary:
    outcome: str  # such as "Right", "3 of 4 right" or "Fail 0.75"; "" without a score
    text: str  # the reply or, if it is `folded`, the one value that it holds
    folded: bool  # the reply is JSON, held or calls, so its contents are shown in its place
    reasons: str  # those in a folded reply
    reading: str  # in words, unless `text` or `fields` already show it
    fields: list[ComparedValue]


def answer_summary(
    scenario: Scenario, prompt: Prompt, case: Case, group: AnswerGroup, unit: ScoreFormat
) -> AnswerSummary:
    kind, answer = kind_of(scenario), group.answer
    if answer.status.failed:
        return AnswerSummary("", answer.text, False, "", "", [])
    compared = kind.compared_values(scenario, case, answer)
    fields = [each for each in compared if each.name and each.read is not None]
    outcome = _outcome(group, compared, unit, scenario.recipe.threshold)
    if kind.offers_tools:
        return _of_calls(scenario, case, group, unit, fields)
    if prompt.hold and (reasons := kind.reasons_if_held(scenario, answer)) is not None:
        value = "" if fields else kind.accepted_form(scenario, case, answer)
        return AnswerSummary(outcome, value, True, reasons, "", fields)
    reading = "" if fields else kind.reading_in_words(scenario, case, answer)
    return AnswerSummary(outcome, answer.text, False, "", reading, fields)


def _of_calls(
    scenario: Scenario,
    case: Case,
    group: AnswerGroup,
    unit: ScoreFormat,
    compared: list[ComparedValue],
) -> AnswerSummary:
    """Calls are right only as a whole. They are set beside the expected ones only if wrong."""
    kind, answer = kind_of(scenario), group.answer
    outcome = _outcome(group, [], unit, scenario.recipe.threshold)
    if outcome and unit.is_share and not group.passed:
        outcome = kind.mistakes_in_words(scenario, case, answer) or outcome
    if not (words := kind.reply_in_words(answer)):
        reading = kind.reading_in_words(scenario, case, answer)
        return AnswerSummary(outcome, answer.text, False, "", reading, [])
    wrong = any(each.right is False for each in compared)
    return AnswerSummary(outcome, words, True, "", "", compared if wrong else [])


def _outcome(
    group: AnswerGroup, compared: list[ComparedValue], unit: ScoreFormat, threshold: float
) -> str:
    if (score := group.score.total) is None:
        return ""
    if not unit.is_share:
        return f"{'Pass' if group.passed else 'Fail'} {unit.told_apart(score, threshold)[0]}"
    if (scored := sum(each.right is not None for each in compared)) > 1:
        return f"{round(score * scored)} of {scored} right"
    return "Right" if score == 1 else "Wrong"
