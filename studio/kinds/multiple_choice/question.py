"""Putting a multiple-choice case to a model: its choices in order, after any solved examples."""

import random
import re
from collections.abc import Sequence
from dataclasses import replace

from studio.core.cases.choices import LETTERS, right_positions
from studio.core.ids import digest
from studio.core.prompts.case_messages import case_messages
from studio.core.setup.answer_format import MultipleChoiceOptions
from studio.core.setup.project import Case, Message, Prompt, Scenario, user_message
from studio.kinds.base import Question
from studio.kinds.plain_text import as_plain_text

_ABOUT_ALL = re.compile(
    r"\b(all|none|both|neither|any|either)( of)? (the )?(above|these|others|previous|preceding)\b",
    re.IGNORECASE,
)
_NAME = r"\(?[A-F]\)?"
_ABOUT_SOME = re.compile(
    rf"^(?i:(both|either|neither|only|options?|choices?|answers?) )*{_NAME}"
    rf"((, ?|,? (and|or|nor|&) |&){_NAME})+(?!\w)"
    r"|^(?i:both|either|neither) [1-4] (and|or|nor|&) [2-5]\b"
)


def shown_order(case: Case, options: MultipleChoiceOptions) -> tuple[int, ...]:
    """Return the choices' positions in the order that every model is shown them."""
    order = list(range(len(case.choices)))
    # “Both A and B” needs the order as it is, and “All of the above” its place.
    if options.shuffle and options.shows_choices and not any(map(_ABOUT_SOME.search, case.choices)):
        movable = [at for at in order if not _ABOUT_ALL.search(case.choices[at])]
        rng = random.Random(digest(options.seed, sorted(case.values.items()), case.choices))
        # Not shuffle(), whose results Python does not promise to keep.
        for place, at in zip(movable, sorted(movable, key=lambda _: rng.random()), strict=True):
            order[place] = at
    return tuple(order)


def order_is_seen(scenario: Scenario) -> bool:
    """Whether the choices are listed for the model, by us or by a prompt with lettered choices."""
    lettered = any(case.choices[:2] == ("A", "B") for case in scenario.cases[:1])
    return scenario.answer.multiple_choice.shows_choices or lettered


def question_with_choices(
    scenario: Scenario, prompt: Prompt, case: Case, nearest: Sequence[Message] = ()
) -> Question:
    """For probabilities, the messages are joined into one text for the model to continue."""
    options = scenario.answer.multiple_choice
    order = shown_order(case, options)
    *opening, question = _question_messages(scenario, prompt, case, order) or [Message("user", "")]
    for shot in filter(right_positions, (scenario.examples[at] for at in case.shots)):
        opening += solved_question(scenario, prompt, shot, range(len(shot.choices)))
    opening += [*nearest, *case.history]
    if options.method == "ask":
        return Question((*opening, question))
    return Question((as_plain_text([*opening, question]),), _continuations(case, order, options))


def solved_question(
    scenario: Scenario, prompt: Prompt, case: Case, order: Sequence[int]
) -> list[Message]:
    options = scenario.answer.multiple_choice
    answer = _continuations(case, order, options)[right_positions(case)[0]]
    return [
        *_question_messages(scenario, prompt, case, order)[-1:],
        Message("assistant", answer[1:]),
    ]


def _continuations(
    case: Case, order: Sequence[int], options: MultipleChoiceOptions
) -> tuple[str, ...]:
    if options.shows_choices:
        return tuple(f" {LETTERS[order.index(at)]}" for at in range(len(order)))
    return tuple(f" {choice}" for choice in case.choices)


def _question_messages(
    scenario: Scenario, prompt: Prompt, case: Case, order: Sequence[int]
) -> list[Message]:
    """The choices go at the end, or above a last line such as “Answer:”."""
    options = scenario.answer.multiple_choice
    if not options.shows_choices:
        return list(case_messages(scenario, prompt, case))
    *opening, last = prompt.messages
    body, _, cue = last.content.rstrip().rpartition("\n")
    if not (body and cue.endswith(":")) or "{" in cue:
        body, cue = last.content.rstrip(), "" if options.method == "ask" else "Answer:"
    without_cue = replace(prompt, messages=(*opening, replace(last, content=body)))
    filled = list(case_messages(scenario, without_cue, case))
    label = "({})" if options.brackets else "{}."
    lines = [f"{label.format(LETTERS[n])} {case.choices[at]}" for n, at in enumerate(order)]
    asked = [filled.pop()] if filled and body.strip() else []
    text = "\n".join([*(each.content for each in asked), *lines, *filter(None, [cue])])
    return [*filled, user_message(text, asked)]
