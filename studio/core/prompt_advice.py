"""Slips in a prompt, each with the ways to mend it."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

from rapidfuzz import fuzz

from studio.core.edits import with_variable_renamed
from studio.core.project import Message, Prompt, Scenario, put
from studio.core.template import placeholder, renamed, variables
from studio.core.wording import folded

Mend = tuple[str, Callable[[Scenario], Scenario]]
_GAP = re.compile(r"\[[\w ']{3,60}\]|<[\w ']{3,60}>|\{[\w ']{3,60}\}")  # as in [paste it here]
_ALIKE = 70  # of 100: one slip in a word of four letters or more


@dataclass(frozen=True, slots=True)
class Advice:
    message: str
    mends: tuple[Mend, ...]


def lookalike(name: str, candidates: list[str]) -> str | None:
    best = max(candidates, key=lambda each: fuzz.ratio(folded(name), folded(each)), default=None)
    return best if best and fuzz.ratio(folded(name), folded(best)) >= _ALIKE else None


def filled_variables(scenario: Scenario) -> list[str]:
    """Those that any case has a value for."""
    return list(dict.fromkeys(name for case in scenario.cases for name in case.values))


def advice(scenario: Scenario, prompt: Prompt, filled: list[str]) -> Advice | None:
    used = variables([prompt])
    spare = [name for name in filled if name not in used]
    abandoned = [name for name in spare if name not in variables(scenario.prompts)]
    for name in (name for name in used if name not in filled):
        alike = lookalike(name, filled)
        if old := alike or (abandoned[0] if len(abandoned) == 1 else None):
            mends: list[Mend] = (
                [(f"Use “{old}”", partial(_put, renamed(prompt, name, old)))]
                if old.isidentifier() or not prompt.logic
                else []
            )
            if old in abandoned:
                mends.append(
                    (
                        f"Rename “{old}” to “{name}”",
                        partial(with_variable_renamed, old=old, new=name),
                    )
                )
            hint = f"Did you mean “{old}”?" if alike else f"They have “{old}”, which is not used."
            return Advice(f"No case has a value for “{name}”. {hint}", tuple(mends))
    for name in spare:
        # Other tools mark a gap with one pair of braces, or with brackets.
        gap = re.compile(rf"(?<!\{{)[{{\[<] ?{re.escape(name)} ?[}}\]>](?!\}})", re.IGNORECASE)
        found = next(
            filter(None, (gap.search(message.content) for message in prompt.messages)), None
        )
        if found and not prompt.logic:
            mend = ("Make it a variable", partial(_put, _with_gap_filled(prompt, found[0], name)))
            return Advice(f"{found[0]} is sent as it stands, not filled in by the cases.", (mend,))
    if (
        not used
        and not prompt.logic
        and any(message.content.strip() for message in prompt.messages)
    ):
        name = spare[0] if spare else "text"
        mend = (f"Add “{name}” at the end", partial(_put, _ending_in(prompt, name)))
        if found := next(
            filter(None, (_GAP.search(m.content) for m in reversed(prompt.messages))), None
        ):
            there = (f"Put “{name}” there", partial(_put, _with_gap_filled(prompt, found[0], name)))
            return Advice(f"Should each case fill in {found[0]}?", (there, mend))
        return Advice("This prompt has no variable, so every case would ask the same.", (mend,))
    return categories_advice(scenario, prompt)


def categories_advice(scenario: Scenario, prompt: Prompt) -> Advice | None:
    """A model cannot hit on labels that it was never told."""
    answers = [text for case in scenario.cases[:500] for text in case.expected[:1] if text]
    labels = list({text.casefold(): text for text in answers}.values())
    wording = " ".join(message.content for message in prompt.messages).casefold()
    sorts = "exact" in scenario.recipe.shares and 1 < len(labels) <= min(20, len(answers) / 2)
    # Single letters are a multiple-choice question's, and longer texts are no labels.
    if (
        not sorts
        or not all(1 < len(text) <= 40 for text in labels)
        or any(text.casefold() in wording for text in labels)
    ):
        return None
    first, *others = prompt.messages
    line = f"The categories are: {', '.join(sorted(labels))}."
    if first.role == "system":
        messages = (Message("system", f"{first.content.rstrip()} {line}".lstrip()), *others)
    else:
        messages = (Message("system", line), first, *others)
    mend = ("Name them", partial(_put, replace(prompt, messages=messages)))
    return Advice("The prompt does not name the categories that the cases expect.", (mend,))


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
