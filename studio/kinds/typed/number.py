"""A number as a kind of answer."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from fractions import Fraction

from studio.core.cases.columns import CaseColumn
from studio.core.cases.problems import CellProblem
from studio.core.formatting import count, tokens_with_word_count, when
from studio.core.prompts.case_messages import case_messages
from studio.core.runs.answer import Answer
from studio.core.runs.request import Request
from studio.core.setup.answer_format import AnswerFormat
from studio.core.setup.model import Model, Settings
from studio.core.setup.project import Case, Message, Prompt, Scenario
from studio.core.setup.recipe import Recipe, WeightedMetric
from studio.kinds.base import ComparedValue, Question
from studio.kinds.interface.asking import before_question, subject_of
from studio.kinds.interface.filling import SheetValue
from studio.kinds.plain_text import as_plain_text
from studio.kinds.typed.base import REASONING, Schema, TypedKind, object_schema
from studio.kinds.typed.field_types import FIELD_TYPES, json_number, sheet_number
from studio.scoring.leaderboard_tasks import (
    GSM8K,
    GSM8K_MAX_TOKENS,
    GSM8K_MESSAGES,
    GSM8K_STOP,
    TASK_RULES,
    differences_in_words,
)
from studio.scoring.readers.json_text import json_in
from studio.scoring.readers.numbers import (
    decimal_mark,
    expected_number,
    final_number,
    is_ambiguous_number,
    number_text,
    parse_number,
    same_number,
)
from studio.scoring.recipe_entries import stored_name

_GSM8K_RESULT = re.compile(r"#### (-?[0-9.,]+)")


class Number(TypedKind[Fraction]):
    metric = "number"
    options = ("decimal", "column")
    default_recipe = Recipe((WeightedMetric("number"),))
    unreadable_words = "gave no number"
    reasons_by_default = True

    def settle(self, answer_format: AnswerFormat, cases: Sequence[Case]) -> AnswerFormat:
        cells = {cell for case in cases for cell in case.expected}
        return replace(answer_format, decimal=answer_format.decimal or decimal_mark(cells))

    def open_points(self, scenario: Scenario) -> dict[str, str]:
        cases = () if self.settled(scenario).decimal else scenario.cases
        cells = (cell for case in cases for cell in case.expected)
        example = next(filter(is_ambiguous_number, cells), "")
        return {"decimal": example} if example else {}

    def cell_problem(
        self, scenario: Scenario, case: Case, column: CaseColumn
    ) -> CellProblem | None:
        cell = (column.text(case) or "").strip() if column.kind == "expected" else ""
        if not cell or expected_number(cell, self.settled(scenario).decimal) is not None:
            return None
        return FIELD_TYPES["number"].problem

    def task_in_words(self, scenario: Scenario) -> str:
        # Otherwise a model may as well give 0.19 for 19%.
        percent = any(cell.rstrip().endswith("%") for c in scenario.cases for cell in c.expected)
        unit = when(percent, ", as a percentage")
        return f"Work out the {subject_of(scenario.answer.column) or 'answer'}{unit}."

    def schema(self, answer_format: AnswerFormat, *, reasons: bool) -> Schema:
        # A bare number has no last character, so a held model could add digits without end.
        working = {REASONING: {"type": "string"}} if reasons else {}
        return object_schema(working | {"answer": {"type": "number"}})

    def instructions(self, answer_format: AnswerFormat, prompt: Prompt) -> str:
        reasons = self.gives_reasons(prompt)
        if prompt.hold and reasons:
            return (
                f'Reply in JSON: your working, step by step, as "{REASONING}", then the final '
                'number as "answer".'
            )
        if prompt.hold:
            return 'Reply in JSON, with the number as "answer".'
        if reasons:
            return 'Work it out step by step. End with "Answer:" and the number.'
        return "Reply with the number, and nothing else."

    def question(self, scenario: Scenario, prompt: Prompt, case: Case) -> Question:
        """The case's solved examples go before it. An example's expected answer is its solution."""
        if not case.shots and not _is_completion(scenario, prompt):
            return super().question(scenario, prompt, case)
        *opening, last = case_messages(scenario, prompt, case) or [Message("user", "")]
        for shot in (scenario.examples[at] for at in case.shots):
            solution = Message("assistant", next(filter(None, shot.expected), ""))
            opening += [*case_messages(scenario, prompt, shot)[-1:], solution]
        messages = [*opening, *self.nearest_turns(scenario, prompt, case), last]
        if _is_completion(scenario, prompt):
            return Question((as_plain_text(before_question(messages, case.history)),))
        told = self._with_format_instructions(scenario, prompt, messages, self.settled(scenario))
        told = before_question(told, case.history)
        return super().question(scenario, prompt, case)._replace(messages=told)

    def solution(self, scenario: Scenario, case: Case) -> str:
        decimal = self.settled(scenario).decimal
        return next((c for c in case.expected if expected_number(c, decimal) is not None), "")

    def request(self, scenario: Scenario, prompt: Prompt, case: Case, model: Model) -> Request:
        request = super().request(scenario, prompt, case, model)
        if not _is_completion(scenario, prompt):
            return request
        greedy = Settings(0, 1, GSM8K_MAX_TOKENS, model.settings.context)
        return replace(request, settings=greedy, completion=True, stop=GSM8K_STOP)

    def answers_vary(self, scenario: Scenario) -> bool:
        return not all(_is_completion(scenario, p) for p in scenario.prompts if p.enabled)

    def held_reply(
        self, reading: Fraction, answer_format: AnswerFormat, reasons: str | None
    ) -> object:
        return ({} if reasons is None else {REASONING: reasons}) | {"answer": json_number(reading)}

    def read(self, answer_format: AnswerFormat, reply: str) -> Fraction | None:
        return final_number(reply, answer_format.decimal)

    def reading(self, scenario: Scenario, answer: Answer) -> Fraction | None:
        """On GSM8K only the first number after “####” counts, if examples have shown that mark."""
        marks_result = scenario.benchmark == GSM8K and scenario.examples
        if not marks_result or isinstance(json_in(answer.text, anywhere=False), dict):
            return super().reading(scenario, answer)
        found = _GSM8K_RESULT.search(answer.text)
        return parse_number(found[1].replace(",", "").rstrip("."), ".") if found else None

    def as_json(self, reading: Fraction, answer_format: AnswerFormat) -> object:
        return json_number(reading)

    def as_text(self, reading: Fraction, answer_format: AnswerFormat) -> str:
        return number_text(reading)

    def measures(self, entry: WeightedMetric) -> bool:
        return entry.metric == self.metric and not entry.options.value

    def _entry(self, scenario: Scenario) -> WeightedMetric:
        """The first of the recipe's entries for the number, which gives the tolerance."""
        return next(filter(self.measures, scenario.recipe.metrics), WeightedMetric(self.metric))

    def compare(
        self, scenario: Scenario, case: Case, reading: Fraction | None
    ) -> list[ComparedValue]:
        decimal, options = self.settled(scenario).decimal, self._entry(scenario).options
        numbers = (expected_number(cell, decimal) for cell in case.expected)
        wanted = [number for number in numbers if number is not None]
        right = reading is not None and any(
            same_number(reading, number, options.tolerance, options.percent) for number in wanted
        )
        written = " or ".join(map(number_text, wanted)) or " or ".join(filter(None, case.expected))
        read = None if reading is None else number_text(reading)
        return [ComparedValue("", written or None, read, right if wanted else None)]

    def metric_values(self, scenario: Scenario, compared: list[ComparedValue]) -> dict[str, float]:
        return {stored_name(self._entry(scenario)): float(bool(compared[0].right))}

    def expecting(self, scenario: Scenario, case: Case, values: Mapping[str, str]) -> Case:
        decimal = self.settled(scenario).decimal or "."
        return replace(case, expected=(values[""].replace(".", decimal),))

    def sheet_values(
        self, scenario: Scenario, case: Case, answer: Answer
    ) -> list[SheetValue] | None:
        reading = self.reading(scenario, answer)
        return None if reading is None else [sheet_number(reading)]

    def title(self, scenario: Scenario) -> str:
        return "numbers"

    def description(self, scenario: Scenario) -> str:
        comma = self.settled(scenario).decimal == ","
        shots = max((len(case.shots) for case in scenario.cases[:1]), default=0)
        sentences = [
            "Each answer is a number.",
            when(comma, "The decimal mark is a comma."),
            when(shots, f"Each question follows {count(shots, 'solved example')}."),
        ]
        if any(_is_completion(scenario, p) for p in scenario.prompts if p.enabled):
            sentences += [
                "Unless it is limited to a form, the model continues plain text with its likeliest "
                "words, whatever its settings, for at most "
                f"{tokens_with_word_count(GSM8K_MAX_TOKENS)}.",
                when(shots, "Its answer is the number after “####”."),
            ]
        return " ".join(filter(None, sentences))

    def benchmark_differences(self, scenario: Scenario) -> str:
        if scenario.benchmark != GSM8K:
            return ""
        rules, prompts = TASK_RULES[GSM8K], [p for p in scenario.prompts if p.enabled]
        entries = [each for each in scenario.recipe.metrics if each.weight]
        differing = {
            "limiting of the model to a form": any(prompt.hold for prompt in prompts),
            "prompt": any(prompt.messages != GSM8K_MESSAGES for prompt in prompts),
            "metric": any(not self.measures(e) or e.options.tolerance for e in entries),
            "number of solved examples": any(
                len(case.shots) != rules.shots for case in scenario.cases[:1]
            ),
        }
        return differences_in_words(differing)


def _is_completion(scenario: Scenario, prompt: Prompt) -> bool:
    """Whether the model continues a plain text, as it did on the leaderboard."""
    return scenario.benchmark == GSM8K and not prompt.hold
