"""The public benchmarks, and the rules by which their leaderboards ran them."""

from collections.abc import Mapping
from dataclasses import dataclass

from studio.core.formatting import listing, when
from studio.core.setup.project import Message, Scenario


@dataclass(frozen=True, slots=True)
class TaskRules:
    """How the leaderboard posed and scored one task."""

    questions: int
    shots: int
    metrics: dict[str, float]  # the one that counts comes first
    lettered: bool = False


# Its four original tasks, which are multiple choice.
LEADERBOARD = {
    "mmlu": TaskRules(14_042, 5, {"acc": 1}, lettered=True),
    "arc": TaskRules(1_172, 25, {"acc_norm": 1, "acc": 0}),
    "hellaswag": TaskRules(10_042, 10, {"acc_norm": 1, "acc": 0}),
    "truthfulqa": TaskRules(817, 0, {"mc2": 1, "mc1": 0}),
}


GSM8K = "gsm8k"
GSM8K_MESSAGES = (Message("user", "Question: {{question}}\nAnswer:"),)
GSM8K_MAX_TOKENS = 256
# The colon also ends a solution that has one before its result. It did so on the leaderboard too.
GSM8K_STOP = (":", "Question")
TASK_RULES = LEADERBOARD | {
    GSM8K: TaskRules(1_319, 5, {"number": 1}),
    "bfcl": TaskRules(1_240, 0, {"tool-call": 1}),
}


def differences_in_words(differing: Mapping[str, bool]) -> str:
    found = [what for what, differs in differing.items() if differs]
    return when(found, f"This differs from the leaderboard in its {listing(found)}.")


def sample_size(scenario: Scenario) -> str:
    """Say so if the scenario has only some of a public task's questions, or of its own cases."""
    own, subset, rules = len(scenario.cases), scenario.subset, TASK_RULES.get(scenario.benchmark)
    whole, things = (rules.questions, "questions") if rules else (own, "cases")
    if subset and subset.how == "first":
        of_sample = rules and subset.out_of < whole
        source = f"a sample of {subset.out_of:,}" if of_sample else f"its {subset.out_of:,}"
        return f"These are the first {own:,} of {source} {things}, which may not be typical."
    whole = max(whole, subset.out_of if subset else 0)
    skewed = subset and subset.skewed and not scenario.average_by
    return when(own < whole, f"This is a sample: {own:,} of its {whole:,} {things}.") + when(
        skewed, " It is drawn evenly, so rare labels and groups count for more than in the whole."
    )
