"""What labels, numbers and fields share: holding a model to the form, and scoring the reading."""

import json
from abc import abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any, ClassVar, Generic, TypeVar

from studio.core.cases.columns import CaseColumn, ColumnKind
from studio.core.cases.problems import has_expected
from studio.core.runs.answer import Answer, Measurement, Status
from studio.core.setup.answer_format import AnswerFormat
from studio.core.setup.project import Case, Message, Prompt, Scenario
from studio.kinds.base import AnswerKind, ComparedValue, Question
from studio.kinds.cache_key import CasesByIdentity
from studio.kinds.interface.asking import before_question
from studio.kinds.interface.diagnosing import ScenarioFix, first_sentence, with_prompts_held
from studio.scoring.metrics import TEXT_METRICS
from studio.scoring.readers.json_text import NOTHING, json_in
from studio.scoring.reading_facts import OFF_SCHEMA, UNREADABLE
from studio.scoring.recipe_entries import stored_name

Reading = TypeVar("Reading")
Schema = dict[str, Any]
REASONING = "reasoning"


def object_schema(properties: Mapping[str, Schema]) -> Schema:
    # Servers' grammars fail on patterns and long limits, so a schema holds neither.
    return {
        "type": "object",
        "properties": dict(properties),
        "required": list(properties),
        "additionalProperties": False,
    }


class TypedKind(AnswerKind, Generic[Reading]):
    """A kind whose replies are read into a value, which is compared as what it is.

    The methods that take an `AnswerFormat` are given a settled one.
    """

    compares_texts = False
    can_be_held = True
    right_or_wrong = True
    answer_columns: ClassVar[tuple[ColumnKind, ...]] = ("expected",)
    scoring_editor = "answer"
    export_columns = ("read",)
    metric: ClassVar[str]
    reasons_by_default: ClassVar[bool] = False

    @abstractmethod
    def settle(self, answer_format: AnswerFormat, cases: Sequence[Case]) -> AnswerFormat:
        """Fill in what the user left open, from the cases' expected values."""

    @abstractmethod
    def schema(self, answer_format: AnswerFormat, *, reasons: bool) -> Schema: ...

    @abstractmethod
    def instructions(self, answer_format: AnswerFormat, prompt: Prompt) -> str:
        """Tell the model the form, since servers do not show it the schema."""

    @abstractmethod
    def read(self, answer_format: AnswerFormat, reply: str) -> Reading | None: ...

    @abstractmethod
    def as_json(self, reading: Reading, answer_format: AnswerFormat) -> object: ...

    @abstractmethod
    def as_text(self, reading: Reading, answer_format: AnswerFormat) -> str: ...

    @abstractmethod
    def compare(
        self, scenario: Scenario, case: Case, reading: Reading | None
    ) -> list[ComparedValue]: ...

    @abstractmethod
    def metric_values(self, scenario: Scenario, compared: list[ComparedValue]) -> dict[str, float]:
        """Turn the scored comparisons, of which there is at least one, into metric values."""

    def held_reply(
        self, reading: Reading, answer_format: AnswerFormat, reasons: str | None
    ) -> object:
        """What a held model would write to give this reading."""
        value = self.as_json(reading, answer_format)
        return value if reasons is None else {REASONING: reasons, "answer": value}

    # Setting up

    def settled(self, scenario: Scenario) -> AnswerFormat:
        if scenario.answer.settled:
            return scenario.answer
        return _settled(self, scenario.answer, CasesByIdentity(scenario.cases))

    def _expected_columns(self, case: Case) -> list[CaseColumn]:
        return [CaseColumn("expected", position=at) for at in range(len(case.expected))]

    def unreadable_cases(self, scenario: Scenario) -> list[Case]:
        return [
            case
            for case in scenario.cases
            if any(self.cell_problem(scenario, case, c) for c in self._expected_columns(case))
        ]

    def can_score(self, scenario: Scenario, case: Case) -> bool:
        compared = self.compare(scenario, case, None)
        return not has_expected(case) or any(each.right is not None for each in compared)

    # Asking

    def gives_reasons(self, prompt: Prompt) -> bool:
        return self.reasons_by_default if prompt.reasons is None else prompt.reasons

    def question(self, scenario: Scenario, prompt: Prompt, case: Case) -> Question:
        # The instructions are added after rendering, so that braces in a label stay as they are.
        offered = self.offered_format(scenario, prompt, case)
        conversation = self.conversation(scenario, prompt, case)
        messages = self._with_format_instructions(scenario, prompt, conversation, offered)
        schema = self.schema(offered, reasons=self.gives_reasons(prompt))
        return Question(
            before_question(messages, case.history), output_schema=schema if prompt.hold else None
        )

    def offered_format(self, scenario: Scenario, prompt: Prompt, case: Case) -> AnswerFormat:
        """The format that the model is told of for this case."""
        return self.settled(scenario)

    def standalone_prompt(self, scenario: Scenario, prompt: Prompt) -> Prompt:
        whole = self.settled(scenario)
        messages = self._with_format_instructions(scenario, prompt, prompt.messages, whole)
        return replace(prompt, messages=messages)

    def _with_format_instructions(
        self, scenario: Scenario, prompt: Prompt, messages: Sequence[Message], offered: AnswerFormat
    ) -> tuple[Message, ...]:
        answer_format, reasons = self.settled(scenario), self.gives_reasons(prompt)

        def as_held(message: Message) -> Message:
            """A model copies the examples' answers, so they must be in the held form."""
            reading = (
                self.read(answer_format, message.content) if message.role == "assistant" else None
            )
            if reading is None or (reasons and REASONING in message.content):
                return message
            reply = self.held_reply(reading, answer_format, message.content if reasons else None)
            return Message("assistant", json.dumps(reply, ensure_ascii=False))

        messages = tuple(map(as_held, messages) if prompt.hold else messages)
        as_published = scenario.benchmark and not prompt.hold
        if as_published or not (instructions := self.instructions(offered, prompt)):
            return messages
        if messages and messages[0].role == "system":
            whole = f"{messages[0].content.rstrip()}\n\n{instructions}".lstrip()
            return (Message("system", whole), *messages[1:])
        return (Message("system", instructions), *messages)

    # Reading and scoring

    def metrics(self, scenario: Scenario) -> list[str]:
        return list(dict.fromkeys([self.metric, *TEXT_METRICS]))

    def reading(self, scenario: Scenario, answer: Answer) -> Reading | None:
        return self.read(self.settled(scenario), answer.text)

    def compared_values(
        self, scenario: Scenario, case: Case, answer: Answer
    ) -> list[ComparedValue]:
        compared = self.compare(scenario, case, self.reading(scenario, answer))
        if not self.is_accepted(scenario, case, answer):
            return compared
        return [each if each.right is None else each._replace(right=True) for each in compared]

    def measure(self, scenario: Scenario, case: Case, answer: Answer) -> Measurement:
        compared = self.compared_values(scenario, case, answer)
        unreadable = bool(answer.text) and self.reading(scenario, answer) is None
        off_schema = unreadable or json_in(answer.text, anywhere=False) is NOTHING
        facts = {
            UNREADABLE: float(unreadable),
            OFF_SCHEMA: float(off_schema and answer.status == Status.OK),
        }
        if scored := [each for each in compared if each.right is not None]:
            return Measurement(facts | self.metric_values(scenario, scored))
        entries = filter(self.measures, scenario.recipe.metrics if has_expected(case) else ())
        why = "The expected value cannot be read as its type, so this is not scored."
        return Measurement(facts, reasons={stored_name(entry): why for entry in entries})

    def rescored_format(self, then: Scenario, now: Scenario) -> AnswerFormat:
        old, new = self.settled(then), self.settled(now)
        # The model is told whether the order of dates is known, but not which order it is.
        dates = new.dates if old.dates and new.dates else old.dates
        return replace(old, dates=dates, decimal=new.decimal, column=new.column)

    def accepted_form(self, scenario: Scenario, case: Case, answer: Answer) -> str:
        reading = self.reading(scenario, answer)
        return answer.text if reading is None else self.as_text(reading, self.settled(scenario))

    # Diagnosing

    def given_values(self, scenario: Scenario, case: Case, answer: Answer) -> list[ComparedValue]:
        return self.compared_values(scenario, case, answer)

    def right_values(self, scenario: Scenario, case: Case) -> dict[str, tuple[str, ...]]:
        compared = self.compare(scenario, case, None)
        return {each.name: (each.expected or "",) for each in compared if each.right is not None}

    def holds_right_answer(self, scenario: Scenario, case: Case, answer: Answer) -> bool:
        """It opens with the answer and talks on, or it lacks the mark that a benchmark wants."""
        if answer.status != Status.OK or json_in(answer.text, anywhere=False) is not NOTHING:
            return False

        def is_right(reading: Reading | None) -> bool:
            return {each.right for each in self.compare(scenario, case, reading)} - {None} == {True}

        parts, answer_format = (answer.text, first_sentence(answer.text)), self.settled(scenario)
        return not is_right(self.reading(scenario, answer)) and any(
            is_right(self.read(answer_format, part)) for part in parts
        )

    def fix_for_form(
        self, scenario: Scenario, replies: Sequence[tuple[Case, Answer]]
    ) -> ScenarioFix | None:
        free = not all(prompt.hold for prompt in scenario.prompts)
        return ScenarioFix("Allow only the right form", with_prompts_held) if free else None

    def fix_for_same_answer(self, scenario: Scenario) -> ScenarioFix | None:
        def with_reasons(now: Scenario) -> Scenario:
            prompts = tuple(replace(p, reasons=True) if p.enabled else p for p in now.prompts)
            return replace(now, prompts=prompts)

        tried = any(map(self.gives_reasons, scenario.prompts))
        return None if tried else ScenarioFix("Ask for reasons first", with_reasons)

    # Showing

    def reading_in_words(self, scenario: Scenario, case: Case, answer: Answer) -> str:
        if self.reading(scenario, answer) is None:
            return f"This {self.unreadable_words}."
        return f"Read as {self.accepted_form(scenario, case, answer)}"

    def reasons_if_held(self, scenario: Scenario, answer: Answer) -> str | None:
        reply = json_in(answer.text, anywhere=False)
        if reply is NOTHING or self.reading(scenario, answer) is None:
            return None
        # The reasons are always the first property of the schema.
        key = next(iter(self.schema(self.settled(scenario), reasons=True)["properties"]))
        reasons = reply.get(key) if isinstance(reply, dict) else None
        return reasons.strip() if isinstance(reasons, str) else ""

    def change_in_words(self, before: Scenario, after: Scenario) -> str:
        old, new = self.settled(before), self.settled(after)
        changes = {
            "The labels are different.": (old.labels, old.several) != (new.labels, new.several),
            "The fields are different.": old.fields != new.fields,
            f"Dates are read {new.dates or 'either way'}.": old.dates != new.dates,
            f"The decimal mark is “{new.decimal or '.'}”.": old.decimal != new.decimal,
        }
        return " ".join(words for words, changed in changes.items() if changed)

    def slice_conditions(self, scenario: Scenario) -> tuple[str, ...]:
        return ("unreadable",)

    def export_fields(
        self, scenario: Scenario, case: Case, answer: Answer, values: Mapping[str, float]
    ) -> dict[str, object]:
        reading = self.reading(scenario, answer)
        return {"read": None if reading is None else self.as_json(reading, self.settled(scenario))}

    def project_text(self, scenario: Scenario) -> dict[str, Any]:
        answer_format = scenario.answer
        options = {
            "kind": answer_format.kind,
            "labels": list(answer_format.labels),
            "several": answer_format.several,
            "fields": {each.name: list(each.options) or each.type for each in answer_format.fields},
            "may-be-empty": [each.name for each in answer_format.fields if each.may_be_empty],
            "dates": answer_format.dates,
            "decimal": answer_format.decimal,
            "column": answer_format.column,
        }
        return {
            "answer": {
                key: value
                for key, value in options.items()
                if value and key in ("kind", *self.options)
            },
            "benchmark": scenario.benchmark,
        }


@lru_cache(maxsize=8)
def _settled(
    kind: TypedKind[Any], answer_format: AnswerFormat, key: CasesByIdentity
) -> AnswerFormat:
    return replace(kind.settle(answer_format, key.cases), settled=True)
