"""What a test's assertions become: an expected answer, expected calls and checks."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from studio.core.cases.call_text import ANYTHING
from studio.core.formatting import count
from studio.core.setup.recipe import MetricOptions, WeightedMetric
from studio.core.setup.tools import ExpectedCall, Tool
from studio.exchange.chat_messages import read_openai_calls
from studio.exchange.imported_project import as_list, as_map
from studio.exchange.promptfoo.checks import check_for
from studio.exchange.tables.json_rows import as_text

# The assertions that compare with a text: our nearest metric, and promptfoo's threshold.
COMPARISONS = {
    "equals": ("exact", 1.0),
    "similar": ("bert-f", 0.75),
    "rouge-n": ("rouge-1", 0.75),
    "bleu": ("bleu", 0.5),
    "levenshtein": ("one-of", 5.0),
}


class Assertion(NamedTuple):
    kind: str
    value: object
    weight: float = 1
    threshold: float | None = None


@dataclass(slots=True)
class Expectation:
    text: str = ""
    data: object = None  # what the answer must equal as JSON
    calls: tuple[ExpectedCall, ...] | None = None
    comparisons: list[WeightedMetric] = field(default_factory=list)  # with `text`
    checks: list[WeightedMetric] = field(default_factory=list)


def expectation(
    assertions: Iterable[Assertion], left_out: Counter[str], tools: Sequence[Tool] = ()
) -> Expectation:
    """Each assertion must hold by itself, so a second value to compare with is no alternative."""
    found = Expectation()
    for assertion in assertions:
        kind, value, weight, _ = assertion
        text = value if isinstance(value, str) and not value.startswith("file://") else ""
        if tools and (calls := _expected_calls(assertion, tools, left_out)):
            found.calls = found.calls if kind == "tool-call-f1" and found.calls else calls
        elif kind in COMPARISONS and text and found.text in ("", text):
            found.text = str(text)
            found.comparisons.append(_comparison(assertion))
        elif kind in COMPARISONS and text:
            left_out[f"a second {kind}"] += 1
        elif check := check_for(kind, value):
            found.checks.append(replace(check, weight=weight, must_pass=weight > 0))
            found.data = value if kind == "equals" else found.data
        else:
            left_out[kind] += 1
    return found


def _comparison(assertion: Assertion) -> WeightedMetric:
    kind, value, weight, threshold = assertion
    metric, usual = COMPARISONS[kind]
    level = usual if threshold is None else max(0, threshold)
    if kind == "levenshtein":
        options = MetricOptions(any=(str(value),), match_case=True, tolerance=level)
        return WeightedMetric(metric, weight, weight > 0, options)
    passes_from = None if kind == "equals" else min(level, 1)
    return WeightedMetric(metric, weight, weight > 0, passes_from=passes_from)


def _with_any_arguments(name: str, tools: Sequence[Tool]) -> ExpectedCall:
    """A required argument may have any value already, but an optional one must be allowed."""
    optional = (a for t in tools if t.name == name for a in t.arguments if a not in t.required)
    return ExpectedCall(name, {argument: [ANYTHING, ""] for argument in optional})


def _expected_calls(
    assertion: Assertion, tools: Sequence[Tool], left_out: Counter[str]
) -> tuple[ExpectedCall, ...]:
    kind, value, _, _ = assertion
    if kind == "tool-call-f1":  # it names the tools, and says nothing of their arguments
        names = value if isinstance(value, list) else as_text(value).split(",")
        return tuple(
            _with_any_arguments(name, tools) for each in names if (name := as_text(each).strip())
        )
    items = list(map(as_map, as_list(value)))
    if (
        kind == "equals"
        and items
        and all(each.keys() & {"function", "arguments"} for each in items)
    ):
        return tuple(read_openai_calls(value, left_out))
    return ()


def left_out_note(left_out: Counter[str]) -> list[str]:
    items = ", ".join(
        name if times == 1 else f"{name} ({count(times, 'time')})"
        for name, times in left_out.items()
    )
    return [f"Left out, having no counterpart here: {items}. No code was run."] if items else []
