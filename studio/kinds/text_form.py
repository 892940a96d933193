"""Free-text replies that have the right answer in the wrong form, and what mends them."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache, partial
from itertools import combinations

from studio.core.formatting import quoted
from studio.core.limits import MAX_LABELS
from studio.core.setup.project import Case, Prompt, Scenario
from studio.core.setup.recipe import WeightedMetric
from studio.kinds.cache_key import CasesByIdentity
from studio.kinds.interface.diagnosing import ScenarioFix, with_prompts_held
from studio.scoring.cleanup import CLEANUP_STEPS, clean
from studio.scoring.inclusion import contains_expected
from studio.scoring.metrics import CONTAINS_EXPECTED, METRICS
from studio.scoring.readers.label_keys import distinct_labels, label_key
from studio.scoring.readers.labels import read_label
from studio.scoring.readers.numbers import final_number, parse_number
from studio.scoring.readers.text import comparable
from studio.scoring.recipes import is_extra

LONGEST_SHORT_ANSWER = 60  # characters; a longer expected answer is not looked for inside a reply
LONGEST_REPLY = 2000  # characters; in a longer one, a short answer may stand by luck
REPLIES_TRIED = 100
ANSWER_ONLY = "Reply with the answer only, and nothing else."
ENOUGH_MENDED = 0.9  # the share of the replies that a change of scoring must mend to be offered


def has_right_answer(scenario: Scenario, case: Case, reply: str) -> bool:
    recipe, expected = scenario.recipe, tuple(filter(None, case.expected))
    compared = any(METRICS[entry.metric].compares and entry.counts for entry in recipe.metrics)
    if not (compared and expected) or len(reply) > LONGEST_REPLY:
        return False
    if _matches(case, reply, recipe.cleanup):
        return False  # so it failed for another reason, such as a check
    if _matches(case, reply, (*recipe.cleanup, *_steps_for([case]))):
        return True
    if (number := parse_number(expected[0])) is not None:
        return final_number(reply) == number
    short = {label_key(text) for text in expected if len(text) <= LONGEST_SHORT_ANSWER}
    if not any(key in label_key(reply) for key in short) or _copies_the_question(case, reply):
        return False
    rivals = _categories(CasesByIdentity(scenario.cases)) or distinct_labels(expected + case.wrong)
    return label_key(read_label(reply, rivals) or "") in short


def fix_for(scenario: Scenario, replies: Sequence[tuple[Case, str]]) -> ScenarioFix:
    """Prefer clean-up, which asks no model, and then a kind of answer that reads the reply."""
    tried = replies[:: max(1, len(replies) // REPLIES_TRIED)]
    steps, mended = _best_steps(scenario, tried)
    if mended >= ENOUGH_MENDED * len(tried):
        titles = quoted([CLEANUP_STEPS[step].title for step in steps])
        title = f"Switch on {titles}" if len(steps) == 1 else "Clean up the replies"
        return ScenarioFix(title, partial(_with_steps, steps=steps), asks_again=False)
    expected = {text for case in scenario.cases for text in case.expected if text}
    if all(parse_number(text) is not None for text in expected):
        return ScenarioFix("Ask for a number", with_prompts_held, kind="number")
    if _categories(CasesByIdentity(scenario.cases)):
        return ScenarioFix("Allow only the labels", with_prompts_held, kind="label")
    # A model that is held to a text field can still write a sentence in it, so that is no cure.
    short = all(len(text) <= LONGEST_SHORT_ANSWER for text in expected)
    found = sum(_contains(case, text, scenario.recipe.cleanup) for case, text in tried)
    changes = _with_inclusion(scenario).recipe != scenario.recipe
    if short and changes and found >= ENOUGH_MENDED * len(tried):
        return ScenarioFix("Look for the answer inside replies", _with_inclusion, asks_again=False)
    return ScenarioFix("Ask for the answer only", _asking_for_less)


def _matches(case: Case, reply: str, steps: Sequence[str]) -> bool:
    return clean(reply, steps) in (clean(text, steps) for text in case.expected if text)


def _contains(case: Case, reply: str, steps: Sequence[str]) -> bool:
    reply = clean(reply, steps)
    return any(contains_expected(reply, clean(text, steps)) for text in case.expected if text)


def _steps_for(cases: Sequence[Case]) -> list[str]:
    """Keeping only the first line would drop part of an expected answer that has several."""
    lines = any("\n" in text.strip() for case in cases for text in case.expected)
    return [step for step in CLEANUP_STEPS if not (lines and step == "first-line")]


def _best_steps(
    scenario: Scenario, replies: Sequence[tuple[Case, str]]
) -> tuple[tuple[str, ...], int]:
    """The fewest further steps that mend the most replies, and how many they mend."""
    used = scenario.recipe.cleanup
    unused = [step for step in _steps_for(scenario.cases) if step not in used]
    mendable = [(case, text) for case, text in replies if _matches(case, text, (*used, *unused))]
    for size in range(len(unused)):
        for steps in combinations(unused, size):
            if all(_matches(case, text, (*used, *steps)) for case, text in mendable):
                return steps, len(mendable)
    return tuple(unused), len(mendable)


def _copies_the_question(case: Case, reply: str) -> bool:
    """A reply that repeats the text in which the answer stands has not picked the answer out."""
    answers, reply = [comparable(text) for text in case.expected if text], comparable(reply)
    return any(
        text in reply and any(answer in text and answer != text for answer in answers)
        for text in map(comparable, case.values.values())
    )


@lru_cache(maxsize=8)
def _categories(key: CasesByIdentity) -> tuple[str, ...]:
    """The expected answers, if they are short and recur as the labels of a sorting task do."""
    written = [text for case in key.cases for text in case.expected[:1] if text]
    distinct = set(written)
    if len(distinct) > MAX_LABELS or any(len(text) > LONGEST_SHORT_ANSWER for text in distinct):
        return ()
    labels = distinct_labels(written)
    return labels if 1 < len(labels) <= len(written) * 3 / 4 else ()


def _with_steps(scenario: Scenario, steps: Sequence[str]) -> Scenario:
    cleanup = tuple(step for step in CLEANUP_STEPS if step in (*scenario.recipe.cleanup, *steps))
    return replace(scenario, recipe=replace(scenario.recipe, cleanup=cleanup))


def _with_inclusion(scenario: Scenario) -> Scenario:
    """Put one metric in place of the comparisons, with their weight. Checks and judges stay."""
    recipe = scenario.recipe
    old = [entry for entry in recipe.metrics if not is_extra(entry)]
    weight, must_pass = sum(e.weight for e in old), any(e.must_pass for e in old)
    inclusion = WeightedMetric(CONTAINS_EXPECTED, weight if old else 1, must_pass)
    metrics = (inclusion, *filter(is_extra, recipe.metrics))
    return replace(scenario, recipe=replace(recipe, metrics=metrics))


def _asking_for_less(scenario: Scenario) -> Scenario:
    def asking(prompt: Prompt) -> Prompt:
        *opening, last = prompt.messages
        if not prompt.enabled or ANSWER_ONLY in last.content:
            return prompt
        last = replace(last, content=f"{last.content.rstrip()}\n\n{ANSWER_ONLY}")
        return replace(prompt, messages=(*opening, last))

    return replace(scenario, prompts=tuple(map(asking, scenario.prompts)))
