"""The user's own rules, worded for a reader who has not seen the project."""

import re
from collections import Counter
from dataclasses import dataclass

from studio.core.formatting import count, when
from studio.core.prompts.template import VARIABLE
from studio.core.setup.project import Scenario
from studio.core.setup.recipe import WeightedMetric
from studio.scoring.entry_titles import check_title, full_title_of, part_in_words, title_of
from studio.scoring.metrics import METRICS

_QUOTED_VARIABLE = re.compile(f'["“]{VARIABLE.pattern}["”]')


@dataclass(frozen=True, slots=True)
class Criterion:
    """A rule or a metric that counts in the score."""

    title: str
    how: str  # it is measured
    part: str  # of the score


def is_rule(entry: WeightedMetric) -> bool:
    """Whether the user wrote the entry, as opposed to picking a ready-made metric."""
    return METRICS[entry.metric].category in ("check", "judge")


def rule_title(entry: WeightedMetric) -> str:
    return _without_braces(entry.rule or entry.options.rubric or title_of(entry))


def criteria(scenario: Scenario) -> list[Criterion]:
    """List the recipe's entries, and then the cases' own checks with the commonest first."""
    recipe = scenario.recipe
    shared = [
        _criterion(entry, part_in_words(entry, recipe.shares.get(name, 0)))
        for name, entry in recipe.entries.items()
        if entry.counts
    ]
    own = Counter(entry for case in scenario.cases for entry in set(case.checks) if entry.counts)
    return shared + [
        _criterion(entry, f"in {count(cases, 'case')}{when(entry.must_pass, ', must pass')}")
        for entry, cases in sorted(own.items(), key=lambda each: (-each[1], rule_title(each[0])))
    ]


def _criterion(entry: WeightedMetric, part: str) -> Criterion:
    if not is_rule(entry):
        return Criterion(full_title_of(entry), METRICS[entry.metric].explanation, part)
    title = rule_title(entry)
    judged = entry.metric == "judge"
    test = _without_braces(entry.options.rubric if judged else check_title(entry))
    how = "A model judges this" if judged else "Checked exactly"
    return Criterion(title, f"{how}{when(test != title, f': {test}')}".rstrip(".") + ".", part)


def _without_braces(text: str) -> str:
    """Turn {{order}} into "the case's order"."""
    return VARIABLE.sub(r"the case's \1", _QUOTED_VARIABLE.sub(r"the case's \1", text))
