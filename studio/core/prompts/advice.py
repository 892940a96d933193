"""Common mistakes in a prompt, each with quick fixes."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import partial

from rapidfuzz import fuzz

from studio.core.formatting import folded, unused_name
from studio.core.prompts.case_messages import case_variables
from studio.core.prompts.template import placeholder, renamed, variables
from studio.core.setup.edits import with_variable_renamed
from studio.core.setup.project import Message, Prompt, Scenario, put

QuickFix = tuple[str, Callable[[Scenario], Scenario]]
_GAP = re.compile(r"\[[\w ']{3,60}\]|<[\w ']{3,60}>|\{[\w ']{3,60}\}")  # as in [paste it here]
_ALIKE = 70  # of 100: one typo in a word of four letters or more


@dataclass(frozen=True, slots=True)
class PromptAdvice:
    message: str
    fixes: tuple[QuickFix, ...]
    expects_labels: bool = False  # so the kind of answer could be a label


def lookalike(name: str, candidates: list[str]) -> str | None:
    best = max(candidates, key=lambda each: fuzz.ratio(folded(name), folded(each)), default=None)
    return best if best and fuzz.ratio(folded(name), folded(best)) >= _ALIKE else None


def filled_variables(scenario: Scenario) -> list[str]:
    """List the variables that at least one case has a value for, and those that all share."""
    return list({name: "" for case in scenario.cases for name in case.values} | scenario.values)


def advice(scenario: Scenario, prompt: Prompt, filled: list[str]) -> PromptAdvice | None:
    used = variables([prompt])
    spare = [name for name in filled if name not in used]
    own = next((name for name in spare if name not in scenario.values), "")
    return (
        _misnamed_variable(scenario, prompt, filled)
        or _foreign_gap(prompt, spare)
        or _no_variable(scenario, prompt, own or unused_name("text", scenario.values))
        or categories_advice(scenario, prompt)
    )


def _misnamed_variable(
    scenario: Scenario, prompt: Prompt, filled: list[str]
) -> PromptAdvice | None:
    in_use = [*variables([prompt, *scenario.prompts]), *scenario.values]
    abandoned = [name for name in filled if name not in in_use]
    for name in (name for name in variables([prompt]) if name not in filled):
        alike = lookalike(name, filled)
        if old := alike or (abandoned[0] if len(abandoned) == 1 else None):
            fixes: list[QuickFix] = []
            if old.isidentifier() or not prompt.logic:
                fixes.append((f"Use “{old}”", partial(_put, renamed(prompt, name, old))))
            if old in abandoned:
                rename = partial(with_variable_renamed, old=old, new=name)
                fixes.append((f"Rename “{old}” to “{name}”", rename))
            hint = f"Did you mean “{old}”?" if alike else f"They have “{old}”, which is not used."
            return PromptAdvice(f"No case has a value for “{name}”. {hint}", tuple(fixes))
    return None


def _foreign_gap(prompt: Prompt, spare: list[str]) -> PromptAdvice | None:
    """Other tools mark a gap with one pair of braces, or with brackets."""
    if prompt.logic:
        return None
    for name in spare:
        marked = re.compile(rf"(?<!\{{)[{{\[<] ?{re.escape(name)} ?[}}\]>](?!\}})", re.IGNORECASE)
        if gap := _first_found(marked, prompt.messages):
            fix = ("Fill it in from the cases", partial(_put, _with_gap_filled(prompt, gap, name)))
            return PromptAdvice(f"{gap} is sent as it stands, not filled in by the cases.", (fix,))
    return None


def _no_variable(scenario: Scenario, prompt: Prompt, name: str) -> PromptAdvice | None:
    is_written = any(message.content.strip() for message in prompt.messages)
    if prompt.logic or case_variables(scenario, [prompt]) or not is_written:
        return None
    at_end = (f"Add “{name}” at the end", partial(_put, _ending_in(prompt, name)))
    if gap := _first_found(_GAP, reversed(prompt.messages)):
        there = (f"Put “{name}” there", partial(_put, _with_gap_filled(prompt, gap, name)))
        return PromptAdvice(f"Should each case fill in {gap}?", (there, at_end))
    lack = "has nothing for a case to fill in" if variables([prompt]) else "uses no column"
    return PromptAdvice(f"This prompt {lack}, so every case would ask the same.", (at_end,))


def _first_found(pattern: re.Pattern[str], messages: Iterable[Message]) -> str:
    return next((found[0] for each in messages if (found := pattern.search(each.content))), "")


def categories_advice(scenario: Scenario, prompt: Prompt) -> PromptAdvice | None:
    """Warn if the prompt does not name the labels that the cases expect."""
    answers = [text for case in scenario.cases[:500] for text in case.expected[:1] if text]
    labels = list({text.casefold(): text for text in answers}.values())
    sorts = "exact" in scenario.recipe.shares and 1 < len(labels) <= min(20, len(answers) / 2)
    # Single letters are a multiple-choice question's, and longer texts are no labels.
    if not sorts or not all(1 < len(text) <= 40 for text in labels):
        return None
    shared = (scenario.values.get(name, "") for name in variables([prompt]))
    wording = " ".join([*(message.content for message in prompt.messages), *shared]).casefold()
    if any(text.casefold() in wording for text in labels):
        return None
    first, *others = prompt.messages
    line = f"The categories are: {', '.join(sorted(labels))}."
    if first.role == "system":
        messages = (Message("system", f"{first.content.rstrip()} {line}".lstrip()), *others)
    else:
        messages = (Message("system", line), first, *others)
    fix = ("Name them", partial(_put, replace(prompt, messages=messages)))
    message = "The prompt does not name the categories that the cases expect."
    return PromptAdvice(message, (fix,), expects_labels=True)


def _put(prompt: Prompt, scenario: Scenario) -> Scenario:
    return replace(scenario, prompts=put(scenario.prompts, prompt))


def _with_gap_filled(prompt: Prompt, gap: str, name: str) -> Prompt:
    messages = (
        replace(m, content=m.content.replace(gap, placeholder(name))) for m in prompt.messages
    )
    return replace(prompt, messages=tuple(messages))


def _ending_in(prompt: Prompt, name: str) -> Prompt:
    *messages, last = prompt.messages
    if last.role != "user":
        messages, last = [*messages, last], Message("user", "")
    text = f"{last.content.rstrip()}\n\n{placeholder(name)}".lstrip()
    return replace(prompt, messages=(*messages, Message("user", text)))
