"""What a rater needs to know of a task and a case, without anything that tells entrants apart."""

from studio.analysis.scores.rule_wording import is_rule
from studio.core.prompts.rules import without_rules
from studio.core.prompts.template import VARIABLE, render, variables
from studio.core.setup.project import Case, Scenario
from studio.scoring.entry_titles import title_of


def task_in_words(scenario: Scenario, case: Case) -> str:
    """The rules and the instructions. These are the first prompt's, whichever prompt was used."""
    entries = [each for each in (*scenario.recipe.metrics, *case.checks) if each.counts]
    rules = [
        entry.rule or entry.options.rubric or title_of(entry)
        for entry in entries
        if entry.rule or is_rule(entry)
    ]
    listed = "\n".join(f"• {_filled(rule, scenario.with_shared_values(case))}" for rule in rules)
    return "\n\n".join(
        filter(None, (listed and f"Rules:\n{listed}", _instructions(scenario, case)))
    )


def question_in_words(scenario: Scenario, case: Case) -> str:
    """Any earlier turns, and the values that the prompts use, named if there are several."""
    used = variables(scenario.prompts)
    values = {name: text for name, text in case.values.items() if name in used} or case.values
    lines = [*values.values()] if len(values) == 1 else [f"{n}: {t}" for n, t in values.items()]
    return "\n".join(
        [*(f"{turn.role.capitalize()}: {turn.content}" for turn in case.history), *lines]
    )


def _filled(rule: str, case: Case) -> str:
    return VARIABLE.sub(lambda use: case.values.get(use[1], use[0]), rule)


def _instructions(scenario: Scenario, case: Case) -> str:
    prompt = without_rules(scenario.prompts[0], scenario.recipe)
    # A prompt with conditions or loops can only be filled with real values.
    case = scenario.with_shared_values(case)
    values = case.values if prompt.logic else {name: f"[{name}]" for name in case.values}
    texts = (each.content.strip() for each in render(prompt, values) if each.role != "assistant")
    return "\n\n".join(text for text in texts if text and text not in values.values())
