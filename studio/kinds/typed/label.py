"""A label as a kind of answer: one of a list, or several."""

import json
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

from studio.core.cases.call_text import NOTHING_EXPECTED
from studio.core.cases.columns import CaseColumn, expected_in_cell
from studio.core.cases.problems import CellProblem
from studio.core.formatting import count, quoted
from studio.core.limits import MAX_LABELS
from studio.core.runs.answer import Answer
from studio.core.setup.answer_format import AnswerFormat
from studio.core.setup.project import Case, Prompt, Scenario
from studio.core.setup.recipe import Recipe, WeightedMetric
from studio.kinds.base import ComparedValue
from studio.kinds.interface.asking import subject_of
from studio.kinds.interface.filling import SheetValue
from studio.kinds.typed.base import REASONING, Schema, TypedKind, object_schema
from studio.kinds.typed.field_types import joined_items
from studio.scoring.readers.label_keys import distinct_labels, label_key
from studio.scoring.readers.labels import parse_yes_no, read_label, read_labels, split_labels

Labels = tuple[str, ...]


class Label(TypedKind[Labels]):
    metric = "label"
    options = ("labels", "several", "column")
    default_recipe = Recipe((WeightedMetric("label"),))
    unreadable_words = "named no one label"
    result_sections = ("labels",)
    offers_labels = True

    def settle(self, answer_format: AnswerFormat, cases: Sequence[Case]) -> AnswerFormat:
        written = [
            name for c in cases for cell in c.expected for name in _names_in(cell, answer_format)
        ]
        labels = tuple(_by_key(answer_format.labels).values()) or _labels_among(written)
        return replace(answer_format, labels=labels)

    def format_fault(self, scenario: Scenario) -> str:
        found = len(self.labels(scenario))
        if found > MAX_LABELS:
            return f"There are {found:,} different labels; the limit is {MAX_LABELS:,}."
        if found < 2 and scenario.cases and not (found and scenario.answer.several):
            return "There must be at least two labels. List them, or give the cases more."
        return ""

    def cell_problem(
        self, scenario: Scenario, case: Case, column: CaseColumn
    ) -> CellProblem | None:
        answer_format = self.settled(scenario)
        names = (
            _names_in(column.text(case) or "", answer_format) if column.kind == "expected" else []
        )
        if all(_label_for(name, answer_format.labels) for name in names):
            return None
        return CellProblem(
            "Not a label", "Correct it, or add it to the labels on the Scoring page."
        )

    def task_in_words(self, scenario: Scenario) -> str:
        return (
            f"Choose the {subject_of(scenario.answer.column) or 'label'} that fits the text best."
        )

    def schema(self, answer_format: AnswerFormat, *, reasons: bool) -> Schema:
        value: Schema = {"type": "string", "enum": list(answer_format.labels)}
        if answer_format.several:
            # Without a limit, a small model repeats labels until it is cut off.
            value = {
                "type": "array",
                "items": value,
                "maxItems": min(len(answer_format.labels), 50),
            }
        return object_schema({REASONING: {"type": "string"}, "answer": value}) if reasons else value

    def instructions(self, answer_format: AnswerFormat, prompt: Prompt) -> str:
        reasons = self.gives_reasons(prompt)
        if not (reasons or answer_format.several) and _names_every_label(
            prompt, answer_format.labels
        ):
            return ""
        what = "a JSON list of all the labels that apply" if answer_format.several else "one label"
        if not reasons:
            how = f"Reply with {what}, and nothing else."
        elif prompt.hold:
            how = f'Reply in JSON: your reasons in brief as "{REASONING}", then {what} as "answer".'
        else:
            how = f'Give your reasons in brief. End with "Answer:" and {what}.'
        separator = "\n" if any("," in label for label in answer_format.labels) else ", "
        return f"{how} The labels are:\n{separator.join(answer_format.labels)}"

    def offered_format(self, scenario: Scenario, prompt: Prompt, case: Case) -> AnswerFormat:
        answer_format = self.settled(scenario)
        if not prompt.nearest_labels:
            return answer_format
        # The examples' own labels must be among those on offer.
        most = max(prompt.nearest_labels, prompt.nearest_examples)
        nearest = self.nearest_solved(scenario, prompt, case, most)
        seen = {label for each in nearest for label in self.expected_labels(scenario, each.case)}
        offered = tuple(label for label in answer_format.labels if label in seen)
        return replace(answer_format, labels=offered or answer_format.labels)

    def offered_labels(self, scenario: Scenario, prompt: Prompt, case: Case) -> Labels:
        return self.offered_format(scenario, prompt, case).labels

    def solution(self, scenario: Scenario, case: Case) -> str:
        labels = self.expected_labels(scenario, case)
        if not scenario.answer.several:
            return "".join(labels[:1])
        readable = self.compare(scenario, case, None)[0].right is not None
        return json.dumps(labels, ensure_ascii=False) if readable else ""

    def read(self, answer_format: AnswerFormat, reply: str) -> Labels | None:
        if answer_format.several:
            found = read_labels(reply, answer_format.labels)
            return found and tuple(label for label in answer_format.labels if label in found)
        label = read_label(reply, answer_format.labels) or _by_meaning(reply, answer_format.labels)
        return None if label is None else (label,)

    def as_json(self, reading: Labels, answer_format: AnswerFormat) -> object:
        return list(reading) if answer_format.several else reading[0]

    def as_text(self, reading: Labels, answer_format: AnswerFormat) -> str:
        return (joined_items(reading) or NOTHING_EXPECTED) if answer_format.several else reading[0]

    def compare(
        self, scenario: Scenario, case: Case, reading: Labels | None
    ) -> list[ComparedValue]:
        answer_format, expected = self.settled(scenario), self.expected_labels(scenario, case)
        read = None if reading is None else self.as_text(reading, answer_format)
        cells = [cell for cell in case.expected if cell.strip()]
        right: bool | None = None
        if not answer_format.several:
            right = bool(set(reading or ()) & set(expected)) if expected else None
        elif cells and not self.unreadable_cases(
            replace(scenario, answer=answer_format, cases=(case,))
        ):
            right = reading is not None and set(reading) == set(expected)
        written = ("; " if answer_format.several else " or ").join(cells)
        return [ComparedValue("", written or None, read, right)]

    def metric_values(self, scenario: Scenario, compared: list[ComparedValue]) -> dict[str, float]:
        return {self.metric: float(bool(compared[0].right))}

    def labels(self, scenario: Scenario) -> Labels:
        return self.settled(scenario).labels

    def expected_labels(self, scenario: Scenario, case: Case) -> Labels:
        answer_format = self.settled(scenario)
        names = (name for cell in case.expected for name in _names_in(cell, answer_format))
        return tuple(
            dict.fromkeys(filter(None, (_label_for(n, answer_format.labels) for n in names)))
        )

    def labels_read(self, scenario: Scenario, reply: str) -> Labels | None:
        return self.read(self.settled(scenario), reply)

    def right_values(self, scenario: Scenario, case: Case) -> dict[str, tuple[str, ...]]:
        answer_format, labels = self.settled(scenario), self.expected_labels(scenario, case)
        if answer_format.several:
            return {"": (self.as_text(tuple(sorted(labels)), answer_format),)}
        return {"": labels} if labels else {}

    def sheet_values(
        self, scenario: Scenario, case: Case, answer: Answer
    ) -> list[SheetValue] | None:
        reading = self.reading(scenario, answer)
        return None if reading is None else [self.as_text(reading, self.settled(scenario))]

    def sheet_options(self, scenario: Scenario) -> list[Sequence[str]]:
        return [() if scenario.answer.several else self.labels(scenario)]

    def title(self, scenario: Scenario) -> str:
        return "labels"

    def description(self, scenario: Scenario) -> str:
        labels, how_many = self.labels(scenario), "any" if scenario.answer.several else "one"
        return f"Each answer is {how_many} of {count(len(labels), 'label')}: {quoted(labels)}."

    def expected_in_words(self, scenario: Scenario, case: Case) -> list[str]:
        cells = super().expected_in_words(scenario, case)
        return ["; ".join(cells)] if cells and scenario.answer.several else cells


def _names_every_label(prompt: Prompt, labels: Labels) -> bool:
    """A label inside another word does not count, and nor does a single letter or digit."""
    wording = " ".join(m.content for m in prompt.messages if m.role != "assistant").casefold()
    return all(
        len(label) > 1 and re.search(rf"(?<![a-z]){re.escape(label.casefold())}(?![a-z])", wording)
        for label in labels
    )


def _names_in(cell: str, answer_format: AnswerFormat) -> list[str]:
    if not expected_in_cell(cell):
        return []
    # A listed label may itself hold a comma.
    whole = not answer_format.several or label_key(cell) in _by_key(answer_format.labels)
    return [cell.strip()] if whole else split_labels(cell)


def _labels_among(names: Sequence[str]) -> Labels:
    """Where all say yes or no, as “yes”, “Y” and “TRUE” do, each side's commonest spelling."""
    labels = distinct_labels(names)
    meanings = {label_key(label): parse_yes_no(label) for label in labels}
    if set(meanings.values()) != {True, False}:
        return labels
    uses = Counter(map(label_key, names))
    commonest = {meanings[key]: key for key, _ in reversed(uses.most_common())}
    return tuple(label for label in labels if label_key(label) in commonest.values())


def _label_for(name: str, labels: Labels) -> str | None:
    return _by_key(labels).get(label_key(name)) or _by_meaning(name, labels)


def _by_meaning(word: str, labels: Labels) -> str | None:
    """If the labels are a yes and a no, the one that the word means."""
    sides = {parse_yes_no(label): label for label in labels} if len(labels) == 2 else {}
    return sides.get(parse_yes_no(word)) if sides.keys() == {True, False} else None


@lru_cache(maxsize=32)
def _by_key(labels: Labels) -> dict[str, str]:
    found: dict[str, str] = {}
    for label in labels:
        found.setdefault(label_key(label), label)
    return found
