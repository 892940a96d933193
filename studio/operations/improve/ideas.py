"""The prompts that a search tries, each with a description in plain words."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from math import ceil
from statistics import mean
from typing import NamedTuple

from studio.analysis.scores.rule_wording import is_rule
from studio.core.formatting import count, listing
from studio.core.setup.model import Model
from studio.core.setup.project import Case, Message, Prompt, Scenario
from studio.kinds.interface.asking import before_question
from studio.kinds.registry import kind_of

MOST_EXAMPLES, USUAL_EXAMPLES = 10, 5
# A small model takes seconds to read this much. Fixed examples are read once, and then cached.
NEAREST_TOKENS, FIXED_TOKENS = 600, 1500
MANY_LABELS = 6


class Idea(NamedTuple):
    prompt: Prompt
    changes: tuple[str, ...] = ()  # from the original, in words

    @property
    def title(self) -> str:
        words = listing(self.changes) or "your prompt as it is"
        return words[0].upper() + words[1:]

    @property
    def short_title(self) -> str:
        """Only what it adds to the idea that it builds on."""
        return f"… and {self.changes[-1]}" if len(self.changes) > 1 else self.title

    def plus(self, change: str, prompt: Prompt) -> "Idea":
        return Idea(prompt, (*self.changes, change))


def settings_ideas(scenario: Scenario, original: Prompt, model: Model) -> list[Idea]:
    """Holding and temperature 0, each on top of the last. They nearly always help, so every other
    idea builds on the last of these."""
    kind, ideas = kind_of(scenario), [Idea(original)]
    if kind.can_be_held and not original.hold:
        ideas.append(ideas[-1].plus("only the right form allowed", replace(original, hold=True)))
    if scenario.method == "ask" and original.applied_to(model.settings).temperature:
        ideas.append(ideas[-1].plus("no variety", replace(ideas[-1].prompt, greedy=True)))
    return ideas


def nearest_ideas(scenario: Scenario, base: Idea, model: Model) -> Iterator[Idea]:
    kind = kind_of(scenario)
    solved = [case for case in scenario.cases[:50] if kind.solution(scenario, case)]
    if not solved:
        return
    examples = [kind.as_example(scenario, base.prompt, case) for case in solved]
    most = min(MOST_EXAMPLES, _examples_that_fit(examples, base.prompt, model, NEAREST_TOKENS))
    usual = min(most, USUAL_EXAMPLES)

    def with_nearest(number: int) -> Idea:
        words = (
            f"{number} similar cases as examples" if number > 1 else "a similar case as an example"
        )
        prompt = replace(_without_reasons(scenario, base.prompt), nearest_examples=number)
        return base.plus(words, prompt)

    if kind.offers_labels and len(kind.labels(scenario)) >= MANY_LABELS:
        # Fewer examples leave fewer labels to choose from, which suits a weak model.
        for number in filter(None, dict.fromkeys((min(usual, 2), min(usual, 4)))):
            words = f"{count(number, 'similar case')}, and only their labels"
            yield base.plus(words, replace(with_nearest(number).prompt, nearest_labels=number))
        if not usual:
            words = "only the labels of the most similar cases"
            yield base.plus(words, replace(base.prompt, nearest_labels=USUAL_EXAMPLES))
    if most:
        other = most if most > usual else ceil(most / 3)
        yield from map(with_nearest, dict.fromkeys((usual, other)))


def fixed_examples(
    scenario: Scenario, base: Idea, model: Model, cases: Sequence[Case], most: int
) -> tuple[list[Case], Idea] | None:
    """Take examples from the start of `cases`, with a different label each while there is one."""
    kind, prompt = kind_of(scenario), _without_reasons(scenario, base.prompt)
    solved = [case for case in cases[:200] if kind.solution(scenario, case)]
    first_of_label = {kind.expected_labels(scenario, c)[:1]: c.id for c in reversed(solved)}
    solved.sort(key=lambda case: case.id not in first_of_label.values())
    examples = [kind.as_example(scenario, prompt, case) for case in solved[:MOST_EXAMPLES]]
    number = min(most, len(examples), _examples_that_fit(examples, prompt, model, FIXED_TOKENS))
    if not number:
        return None
    words = count(number, "fixed example")
    return solved[:number], base.plus(words, _with_examples(prompt, examples[:number]))


def own_examples(
    scenario: Scenario, base: Idea, model: Model, best: Sequence[tuple[Case, str]]
) -> Idea | None:
    """Use the model's own best replies as examples, where the cases have no right ones."""
    kind = kind_of(scenario)
    examples = [
        [kind.as_example(scenario, base.prompt, case)[0], Message("assistant", reply)]
        for case, reply in best
    ]
    examples = examples[: _examples_that_fit(examples, base.prompt, model, FIXED_TOKENS)]
    if not examples:
        return None
    words = f"{len(examples)} of its own best replies as examples"
    return base.plus(words, _with_examples(base.prompt, examples))


def instruction_ideas(scenario: Scenario, base: Idea) -> Iterator[Idea]:
    kind, prompt = kind_of(scenario), base.prompt
    if kind.can_be_held:
        reasons = not kind.gives_reasons(prompt)
        words = "reasons first" if reasons else "no reasons first"
        yield base.plus(words, replace(prompt, reasons=reasons))
    wording = " ".join(message.content for message in prompt.messages).casefold()
    rules = (each.rule for each in scenario.recipe.metrics if each.counts and is_rule(each))
    unstated = [rule for rule in rules if rule and rule.casefold() not in wording]
    if unstated and not prompt.logic:
        # A rule may name a variable, which the prompt fills in as the check does.
        text = "\n".join(["Follow these rules:", *(f"- {rule}" for rule in unstated)])
        yield base.plus("your rules spelt out", with_more_instructions(prompt, text))


def with_more_instructions(prompt: Prompt, text: str) -> Prompt:
    first, *rest = prompt.messages
    if first.role != "system":
        return replace(prompt, messages=(Message("system", text), *prompt.messages))
    whole = f"{first.content.rstrip()}\n\n{text}".lstrip()
    return replace(prompt, messages=(Message("system", whole), *rest))


def as_literal(text: str) -> str:
    """Put a space after each brace that would start a template's variable or tag."""
    return re.sub(r"\{(?=[{%#])", "{ ", text)


def _without_reasons(scenario: Scenario, prompt: Prompt) -> Prompt:
    """Solved cases come without reasons, and a model would copy that."""
    return replace(prompt, reasons=False) if kind_of(scenario).gives_reasons(prompt) else prompt


def _with_examples(prompt: Prompt, examples: Iterable[Sequence[Message]]) -> Prompt:
    turns = (replace(m, content=as_literal(m.content)) for each in examples for m in each)
    return replace(prompt, messages=before_question(prompt.messages, turns))


def _examples_that_fit(
    examples: Sequence[Sequence[Message]], prompt: Prompt, model: Model, limit: int
) -> int:
    """How many examples like these to use: at least one, if the model's context has room."""
    if not examples:
        return 0
    usual = mean(map(_estimated_tokens, examples)) or 1
    tokens = model.settings.context - min(model.settings.max_tokens, model.settings.context / 2)
    free = tokens - _estimated_tokens(prompt.messages) - 2 * usual
    return max(0, int(min(free, max(limit, usual)) / usual))


def _estimated_tokens(messages: Iterable[Message]) -> int:
    """Capitals and digits take several times as many tokens as ordinary words do."""
    return sum(len(re.findall(r"[a-z]{1,5}|[A-Z]{1,2}|\S|\n", each.content)) for each in messages)
