"""Fields as a kind of answer: several named values, each compared by its type."""

import json
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache

from studio.core.cases.call_text import NOTHING_EXPECTED
from studio.core.cases.columns import CaseColumn, expected_in_cell, with_cells
from studio.core.cases.problems import CellProblem
from studio.core.formatting import count, listing, quoted, unused_name, when
from studio.core.limits import MAX_FIELDS
from studio.core.runs.answer import Answer
from studio.core.setup.answer_format import AnswerField, AnswerFormat, FieldType
from studio.core.setup.project import Case, Prompt, Scenario
from studio.core.setup.recipe import Recipe, WeightedMetric
from studio.kinds.base import ComparedValue
from studio.kinds.cache_key import CasesByIdentity
from studio.kinds.interface.asking import subject_of
from studio.kinds.interface.filling import SheetValue
from studio.kinds.typed.base import REASONING, Schema, TypedKind, object_schema
from studio.kinds.typed.field_types import FIELD_TYPES
from studio.kinds.typed.inference import infer_format
from studio.scoring.cleanup import trim_quotes
from studio.scoring.readers.dates import date_order, is_ambiguous_date
from studio.scoring.readers.json_text import json_in, read_fields, value_text
from studio.scoring.readers.label_keys import distinct_labels
from studio.scoring.readers.labels import parse_yes_no
from studio.scoring.readers.numbers import decimal_mark, is_ambiguous_number
from studio.scoring.readers.text import comparable, without_thinking
from studio.scoring.reading_facts import ALL_FIELDS_RIGHT, FIELD

Values = dict[str, object]  # by field, as the reply gives them
_DATE_MAX_LENGTH = 48  # characters, with a weekday and a time
_WORDS_FOR_NOTHING = {"", "null", "none", "n/a", "-", "unknown", "not given", NOTHING_EXPECTED}


class Fields(TypedKind[Values]):
    metric = "fields"
    options = ("fields", "may-be-empty", "dates", "decimal")
    default_recipe = Recipe((WeightedMetric("fields"),))
    unreadable_words = "gave none of the fields"
    answer_columns = ()
    result_sections = ("fields",)

    def settle(self, answer_format: AnswerFormat, cases: Sequence[Case]) -> AnswerFormat:
        def settled(field: AnswerField) -> AnswerField:
            cells = [case.fields[field.name] for case in cases if field.name in case.fields]
            if field.type == "one-of" and not field.options:
                field = replace(field, options=distinct_labels(filter(None, cells)))
            return replace(field, may_be_empty=field.may_be_empty or "" in cells)

        return replace(
            answer_format,
            fields=tuple(map(settled, answer_format.fields)),
            dates=answer_format.dates or date_order(set(_cells(answer_format, cases, "date"))),
            decimal=answer_format.decimal
            or decimal_mark(set(_cells(answer_format, cases, "number"))),
        )

    def format_fault(self, scenario: Scenario) -> str:
        answer_format = self.settled(scenario)
        if not answer_format.fields:
            return "Name at least one field."
        if bare := [f.name for f in answer_format.fields if f.type == "one-of" and not f.options]:
            return f"List the values that {quoted(bare)} can have."
        if example := self.open_points(scenario).get("dates"):
            return f"Say whether the day or the month comes first in a date such as “{example}”."
        return ""

    def open_points(self, scenario: Scenario) -> dict[str, str]:
        answer_format = self.settled(scenario)
        dates = () if answer_format.dates else _cells(answer_format, scenario.cases, "date")
        numbers = () if answer_format.decimal else _cells(answer_format, scenario.cases, "number")
        examples = {
            "dates": next(filter(is_ambiguous_date, dates), ""),
            "decimal": next(filter(is_ambiguous_number, numbers), ""),
        }
        return {option: example for option, example in examples.items() if example}

    def fitted_to_cases(self, scenario: Scenario) -> Scenario:
        """Add the fields that the cases brought, in place of any that no case has."""
        cases, known = scenario.cases, self.field_names(scenario)
        names = dict.fromkeys(name for case in cases for name in case.fields)
        columns = {n: [case.fields.get(n, "") for case in cases] for n in names if n not in known}
        if not columns:
            return scenario
        inputs = ["\n".join(case.values.values()) for case in cases]
        kept = (field for field in scenario.answer.fields if field.name in names)
        fields = (*kept, *infer_format(columns, inputs, "fields").fields)
        return replace(scenario, answer=replace(scenario.answer, fields=fields))

    def field_names(self, scenario: Scenario) -> list[str]:
        return [field.name for field in scenario.answer.fields]

    def _expected_columns(self, case: Case) -> list[CaseColumn]:
        return [CaseColumn("field", name) for name in case.fields]

    def cell_problem(
        self, scenario: Scenario, case: Case, column: CaseColumn
    ) -> CellProblem | None:
        answer_format, cell = self.settled(scenario), case.fields.get(column.name)
        field = next((each for each in answer_format.fields if each.name == column.name), None)
        if column.kind != "field" or not (cell and field):
            return None
        rules = FIELD_TYPES[field.type]
        if rules.parse(cell, field, answer_format) is not None:
            return None
        if field.type == "date" and is_ambiguous_date(cell):
            return CellProblem("Day or month first?", "Say which, once, on the Scoring page.")
        return rules.problem

    def task_in_words(self, scenario: Scenario) -> str:
        names = self.field_names(scenario)
        if not any(map(subject_of, names)):
            return "Give the short answer that the text calls for."
        return f"Find the {listing(names)} in the text."

    def schema(self, answer_format: AnswerFormat, *, reasons: bool) -> Schema:
        def of_field(field: AnswerField) -> Schema:
            options = {"enum": list(field.options)} if field.type == "one-of" else {}
            # Without a limit, a small model can add digits to a date until it is cut off.
            limit = {"maxLength": _DATE_MAX_LENGTH} if field.type == "date" else {}
            schema = FIELD_TYPES[field.type].schema | options | limit
            return {"anyOf": [schema, {"type": "null"}]} if field.may_be_empty else schema

        first = {_reasoning_key(answer_format): {"type": "string"}} if reasons else {}
        return object_schema(
            first | {field.name: of_field(field) for field in answer_format.fields}
        )

    def instructions(self, answer_format: AnswerFormat, prompt: Prompt) -> str:
        def hint(field: AnswerField) -> str:
            words = FIELD_TYPES[field.type].hint
            if field.type == "date":
                # A copied date can be read only where the order of day and month is known.
                words += ", as the text writes it" if answer_format.dates else ", as YYYY-MM-DD"
            elif field.type == "one-of":
                words += f" {', '.join(field.options)}"
            return words + when(field.may_be_empty, "; null if there is none")

        reasons = self.gives_reasons(prompt)
        hints = {_reasoning_key(answer_format): "your reasons, in brief"} if reasons else {}
        hints |= {field.name: hint(field) for field in answer_format.fields}
        lines = (f"- {name}: {words}" for name, words in hints.items())
        return "\n".join(["Reply with a JSON object that has these keys:", *lines])

    def solution(self, scenario: Scenario, case: Case) -> str:
        given = [each for each in self.compare(scenario, case, None) if each.name in case.fields]
        if not given or any(each.right is None for each in given):
            return ""
        values = {each.name: case.fields[each.name] or None for each in given}
        return json.dumps(values, ensure_ascii=False)

    def held_reply(
        self, reading: Values, answer_format: AnswerFormat, reasons: str | None
    ) -> object:
        # Dates stay as they were written, which is what the model is asked for.
        dates = {f.name: reading.get(f.name) for f in answer_format.fields if f.type == "date"}
        first = {} if reasons is None else {_reasoning_key(answer_format): reasons}
        return first | self.as_json(reading, answer_format) | (dates if answer_format.dates else {})

    def read(self, answer_format: AnswerFormat, reply: str) -> Values | None:
        found = read_fields(reply, [field.name for field in answer_format.fields])
        if found is None and json_in(reply, anywhere=False) == {}:
            return {}  # it says that the text has none of them
        if found is None and len(answer_format.fields) == 1:  # the reply may be the value by itself
            bare = trim_quotes(without_thinking(reply).strip())
            return {answer_format.fields[0].name: bare} if bare and bare[0] != "{" else None
        return found

    def as_json(self, reading: Values, answer_format: AnswerFormat) -> Values:
        def typed(field: AnswerField) -> object:
            value = _parsed(reading.get(field.name), field, answer_format)
            return None if value is None else FIELD_TYPES[field.type].as_json(value)

        return {field.name: typed(field) for field in answer_format.fields}

    def as_text(self, reading: Values, answer_format: AnswerFormat) -> str:
        shown = (
            (f.name, _shown(reading.get(f.name), f, answer_format)) for f in answer_format.fields
        )
        return "\n".join(f"{name}: {' '.join(text.split())}" for name, text in shown)

    def compare(
        self, scenario: Scenario, case: Case, reading: Values | None
    ) -> list[ComparedValue]:
        answer_format = self.settled(scenario)

        def compared(field: AnswerField) -> ComparedValue:
            cell, given = case.fields.get(field.name), (reading or {}).get(field.name)
            right: bool | None = None
            if cell == "":
                right = reading is not None and _is_nothing(given)
            elif (wanted := _parsed(cell, field, answer_format)) is not None:
                found = _parsed(given, field, answer_format)
                right = found is not None and FIELD_TYPES[field.type].same(found, wanted)
            read = None if reading is None else _shown(given, field, answer_format)
            return ComparedValue(
                field.name, CaseColumn("field", field.name).text(case), read, right
            )

        return list(map(compared, answer_format.fields))

    def metric_values(self, scenario: Scenario, compared: list[ComparedValue]) -> dict[str, float]:
        each = {FIELD + value.name: float(bool(value.right)) for value in compared}
        share = sum(each.values()) / len(each)
        return {self.metric: share, ALL_FIELDS_RIGHT: float(share == 1)} | each

    def expecting(self, scenario: Scenario, case: Case, values: Mapping[str, str]) -> Case:
        answer_format = self.settled(scenario)
        numbers = {field.name for field in answer_format.fields if field.type == "number"}
        cells = {
            CaseColumn("field", name): text.replace(".", answer_format.decimal or ".")
            if name in numbers
            else text
            for name, text in values.items()
        }
        return with_cells(case, cells)

    def holds_right_answer(self, scenario: Scenario, case: Case, answer: Answer) -> bool:
        """It gives every expected value, but not under the names of the fields."""
        cells, reply = list(filter(None, case.fields.values())), comparable(answer.text)
        copied = any(comparable(text) in reply for text in case.values.values() if text)
        given = bool(cells) and not copied and all(comparable(cell) in reply for cell in cells)
        return given and self.reading(scenario, answer) is None

    def sheet_headings(self, scenario: Scenario) -> list[str]:
        return self.field_names(scenario)

    def sheet_values(
        self, scenario: Scenario, case: Case, answer: Answer
    ) -> list[SheetValue] | None:
        answer_format, reading = self.settled(scenario), self.reading(scenario, answer)

        def cell(field: AnswerField, given: object) -> SheetValue:
            rules = FIELD_TYPES[field.type]
            if (value := _parsed(given, field, answer_format)) is None:
                return None
            if field.type == "yes-no":
                return _yes_and_no(field.name, CasesByIdentity(scenario.cases))[not value]
            return (rules.as_cell or rules.as_text)(value)

        fields = answer_format.fields
        return None if reading is None else [cell(each, reading.get(each.name)) for each in fields]

    def unread_headings(self, scenario: Scenario, answer: Answer) -> list[str]:
        answer_format, reading = self.settled(scenario), self.reading(scenario, answer) or {}
        return [
            field.name
            for field in answer_format.fields
            if _parsed(reading.get(field.name), field, answer_format) is None
            and not (field.may_be_empty and _is_nothing(reading.get(field.name)))
        ]

    def sheet_options(self, scenario: Scenario) -> list[Sequence[str]]:
        fields = self.settled(scenario).fields
        cases = CasesByIdentity(scenario.cases)
        return [_yes_and_no(f.name, cases) if f.type == "yes-no" else f.options for f in fields]

    def solved_by(self, scenario: Scenario, case: Case, cells: Sequence[str]) -> Case:
        given = zip(self.field_names(scenario), map(expected_in_cell, cells), strict=True)
        return replace(case, fields=dict(given))

    def title(self, scenario: Scenario) -> str:
        return "fields"

    def description(self, scenario: Scenario) -> str:
        answer_format = self.settled(scenario)
        fields = (f"{f.name} ({FIELD_TYPES[f.type].title.lower()})" for f in answer_format.fields)
        return (
            f"Each answer has {count(len(answer_format.fields), 'field')}: {listing(fields)}."
            + when(answer_format.dates, f" Dates are read {answer_format.dates.replace('-', ' ')}.")
            + when(answer_format.decimal == ",", " The decimal mark is a comma.")
        )

    def reading_in_words(self, scenario: Scenario, case: Case, answer: Answer) -> str:
        return super().reading_in_words(scenario, case, answer).replace("\n", "; ")

    def slice_conditions(self, scenario: Scenario) -> tuple[str, ...]:
        return ("field", *super().slice_conditions(scenario))

    def expected_in_words(self, scenario: Scenario, case: Case) -> list[str]:
        cells = (
            (name, CaseColumn("field", name).text(case)) for name in self.field_names(scenario)
        )
        lines = [f"{name}: {cell}" for name, cell in cells if cell is not None]
        return ["\n".join(lines)] if lines else []


def _cells(answer_format: AnswerFormat, cases: Sequence[Case], of_type: FieldType) -> Iterator[str]:
    names = [field.name for field in answer_format.fields if field.type == of_type]
    return (cell for name in names for case in cases if (cell := case.fields.get(name)))


@lru_cache(maxsize=MAX_FIELDS)
def _yes_and_no(name: str, key: CasesByIdentity) -> tuple[str, str]:
    """The user's commonest spelling of each, in this field."""
    cells = Counter(case.fields.get(name, "") for case in key.cases)
    spellings = {parse_yes_no(cell): cell for cell, _ in reversed(cells.most_common()) if cell}
    return spellings.get(True, "yes"), spellings.get(False, "no")


def _reasoning_key(answer_format: AnswerFormat) -> str:
    return unused_name(REASONING, (field.name.casefold() for field in answer_format.fields))


def _is_nothing(value: object) -> bool:
    return value == [] or comparable(value_text(value)) in _WORDS_FOR_NOTHING


def _parsed(value: object, field: AnswerField, answer_format: AnswerFormat) -> object:
    return (
        None if value in (None, "") else FIELD_TYPES[field.type].parse(value, field, answer_format)
    )


def _shown(value: object, field: AnswerField, answer_format: AnswerFormat) -> str:
    rules = FIELD_TYPES[field.type]
    if (parsed := _parsed(value, field, answer_format)) is not None:
        return rules.as_text(parsed) or NOTHING_EXPECTED
    if _is_nothing(value) or rules.problem is None:
        return NOTHING_EXPECTED
    text = value_text(value)
    ambiguous = field.type == "date" and is_ambiguous_date(text)
    return f"{text} ({'day or month first?' if ambiguous else rules.problem.title.lower()})"
