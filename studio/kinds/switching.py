"""Changing a scenario's kind of answer, without losing what its cases hold.

An expected value that the new kind has no place for is set aside as a variable that no prompt uses.
It stays on view on the Cases page, and is taken up again by a change back.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from studio.core.cases.call_text import calls_in_cell, parse_calls
from studio.core.cases.choices import LETTERS
from studio.core.cases.columns import CaseColumn, listed, with_cells
from studio.core.limits import MAX_CHOICES
from studio.core.setup.answer_format import AnswerField, MultipleChoiceOptions
from studio.core.setup.project import Case, Scenario
from studio.core.setup.recipe import Recipe, WeightedMetric
from studio.core.setup.tools import TOOL_CALL
from studio.kinds.registry import kind_of
from studio.kinds.tool_call.expected_calls import expects_calls_as_text
from studio.kinds.tool_call.inference import with_tools_from_cases
from studio.kinds.typed.field_edits import variable_for_field
from studio.kinds.typed.inference import infer_format
from studio.scoring.recipe_entries import needs_expected
from studio.scoring.recipes import PRESETS, is_extra

_VARIABLE_FOR_CALLS = "Expected actions (set aside)"


class KindDescription(NamedTuple):
    title: str
    explanation: str


KIND_DESCRIPTIONS = {
    "text": KindDescription("Text", "The model's own words, compared with expected ones or rules."),
    "label": KindDescription("A label", "A category from a list, such as billing or delivery."),
    "number": KindDescription("A number", "One number, however it is written."),
    "fields": KindDescription("Fields", "Named values, such as a receipt's date and its total."),
    "multiple-choice": KindDescription("Multiple choice", "One of each case's own choices."),
    TOOL_CALL: KindDescription(
        "Actions", "The model calls your actions, such as switching a light. None is run."
    ),
}


def kind_name(scenario: Scenario) -> str:
    return scenario.answer.kind


def with_kind(scenario: Scenario, name: str) -> Scenario:
    old = scenario.answer.kind
    if name == old:
        return scenario
    answer = replace(scenario.answer, kind=name, multiple_choice=MultipleChoiceOptions())
    new = replace(scenario, answer=answer, benchmark="")
    if old == "fields":
        new = _out_of_fields(new)
    elif old == "multiple-choice":
        new = _out_of_choices(new)
    elif old == TOOL_CALL:
        new = replace(new, cases=tuple(_out_of_calls(c, name == "text") for c in new.cases))
    if name == "fields":
        new = _into_fields(new, scenario)
    elif name == "multiple-choice":
        new = _into_choices(new, scenario)
    elif name == TOOL_CALL:
        new = with_tools_from_cases(replace(new, cases=tuple(map(_into_calls, new.cases))))
    return replace(new, recipe=_recipe_for(new, scenario))


def with_imported_cases(scenario: Scenario, cases: tuple[Case, ...]) -> Scenario:
    """Give the scenario these cases. Calls that they expect make a scenario of texts one of
    actions, unless other cases expect texts. Any other kind sets the calls aside."""
    if not kind_of(scenario).offers_tools and any(case.calls is not None for case in cases):
        has_texts = any(any(case.expected) and case.calls is None for case in cases)
        if scenario.answer.kind == "text" and not has_texts:
            scenario = with_kind(replace(scenario, cases=()), TOOL_CALL)
        else:
            cases = tuple(map(_with_calls_set_aside, cases))
    return kind_of(scenario).fitted_to_cases(replace(scenario, cases=cases))


def notes_on_actions(before: Scenario, after: Scenario, imported: Sequence[Case]) -> list[str]:
    if kind_of(after).offers_tools:
        switched = not kind_of(before).offers_tools
        return ["The cases expect actions, so that is now the kind of answer."] * switched
    unused = any(case.tools or case.calls is not None for case in imported)
    return ["The cases' actions are used only if the kind of answer is Actions."] * unused


def _with_calls_set_aside(case: Case) -> Case:
    cell = CaseColumn("calls").text(case)
    return (
        replace(case, values=case.values | {_VARIABLE_FOR_CALLS: cell}, calls=None)
        if cell
        else case
    )


def dropped_checks(before: Scenario, after: Scenario) -> list[WeightedMetric]:
    """The user's own entries of the recipe that the new kind cannot measure."""
    kept = {(entry.metric, entry.options) for entry in after.recipe.metrics}
    return [entry for entry in _own_checks(before) if (entry.metric, entry.options) not in kept]


def _own_checks(scenario: Scenario) -> list[WeightedMetric]:
    measures = kind_of(scenario).measures
    return [entry for entry in scenario.recipe.metrics if is_extra(entry) and not measures(entry)]


def _recipe_for(new: Scenario, old: Scenario) -> Recipe:
    kind = kind_of(new)
    default, fitting = kind.default_recipe or PRESETS["sentence"].recipe, kind.metrics(new)
    has_texts = "expected" in kind.answer_columns
    own = [
        e for e in _own_checks(old) if e.metric in fitting and (has_texts or not needs_expected(e))
    ]
    # A check of the number becomes the comparison itself, and brings its tolerance.
    main = [WeightedMetric(e.metric, options=e.options) for e in own if kind.measures(e)][:1]
    checks = [entry for entry in own if not kind.measures(entry)]
    return replace(
        old.recipe,
        metrics=(*(main or default.metrics), *checks),
        threshold=default.threshold,
        cleanup=old.recipe.cleanup if checks else default.cleanup,
    )


def _variable_for_choice(position: int) -> str:
    """The unused variable that keeps a choice while the kind of answer has no choices."""
    return f"Choice {LETTERS[position]} (set aside)"


def _variable_for_answer(position: int) -> str:
    """The unused variable that keeps an expected answer while the answer is fields or calls."""
    return f"Expected answer {position + 1}"


def _into_calls(case: Case) -> Case:
    values = dict(case.values)
    cell = values.pop(_VARIABLE_FOR_CALLS, "")
    if not cell and expects_calls_as_text(case):
        cell = case.expected[0]
    else:
        texts = enumerate(filter(None, case.expected))
        values |= {_variable_for_answer(position): text for position, text in texts}
    return replace(case, values=values, expected=(), calls=calls_in_cell(cell))


def _out_of_calls(case: Case, to_text: bool) -> Case:
    values, expected = dict(case.values), list[str]()
    while _variable_for_answer(len(expected)) in values:
        expected.append(values.pop(_variable_for_answer(len(expected))))
    if cell := CaseColumn("calls").text(case):
        if expected or not to_text or parse_calls(cell) is None:
            values[_VARIABLE_FOR_CALLS] = cell
        else:
            expected = [cell]
    return replace(case, values=values, expected=tuple(expected), calls=None)


def _out_of_fields(scenario: Scenario) -> Scenario:
    fields = scenario.answer.fields
    only = fields[0].name if len(fields) == 1 else None

    def converted(case: Case) -> Case:
        values, expected = dict(case.values), [""]
        for name, cell in case.fields.items():
            if name == only and cell:
                expected[0] = cell
            else:
                values[variable_for_field(name)] = CaseColumn("field", name).text(case) or ""
        expected[0] = expected[0] or values.pop(_variable_for_answer(0), "")
        while _variable_for_answer(len(expected)) in values:
            expected.append(values.pop(_variable_for_answer(len(expected))))
        return replace(case, values=values, fields={}, expected=listed(expected) or case.expected)

    answer = replace(scenario.answer, column=only or scenario.answer.column)
    return replace(scenario, answer=answer, cases=tuple(map(converted, scenario.cases)))


def _into_fields(scenario: Scenario, old: Scenario) -> Scenario:
    fields = scenario.answer.fields or (_field_for(old),)
    only = fields[0].name if len(fields) == 1 else None

    def converted(case: Case) -> Case:
        values = dict(case.values)
        cells = {
            CaseColumn("field", field.name): values.pop(variable_for_field(field.name))
            for field in fields
            if variable_for_field(field.name) in values
        }
        for position, text in enumerate(filter(None, case.expected)):
            if only and position == 0:
                cells[CaseColumn("field", only)] = text
            else:
                values[_variable_for_answer(position)] = text
        return with_cells(replace(case, values=values, expected=()), cells)

    answer = replace(scenario.answer, fields=fields)
    return replace(scenario, answer=answer, cases=tuple(map(converted, scenario.cases)))


def _field_for(scenario: Scenario) -> AnswerField:
    """The field that stands for the scenario's one expected column."""
    answer, name = scenario.answer, scenario.answer.column or "answer"
    if answer.kind == "label":
        return (
            AnswerField(name, "list")
            if answer.several
            else AnswerField(name, "one-of", answer.labels)
        )
    if answer.kind == "number":
        return AnswerField(name, "number")
    cells = [next(filter(None, case.expected), "") for case in scenario.cases]
    inputs = ["\n".join(case.values.values()) for case in scenario.cases]
    return infer_format({name: cells}, inputs, "fields").fields[0]


def _into_choices(scenario: Scenario, old: Scenario) -> Scenario:
    kind, old = kind_of(old), replace(old, answer=kind_of(old).settled(old))
    labels = kind.labels(old)

    def with_labels(case: Case) -> Case:
        if case.choices or case.wrong:
            return case
        expected = kind.expected_labels(old, case)
        whole = len(expected) == len(case.expected)
        return replace(case, choices=labels, expected=expected if whole else case.expected)

    def restored(case: Case) -> Case:
        names = [
            name for at in range(MAX_CHOICES) if (name := _variable_for_choice(at)) in case.values
        ]
        values = {name: text for name, text in case.values.items() if name not in names}
        case = replace(case, values=values, choices=tuple(case.values[name] for name in names))
        return replace(case, wrong=()) if case.wrong == _wrong_choices(case) else case

    cases = (restored(c) if _variable_for_choice(0) in c.values else c for c in scenario.cases)
    scenario = replace(scenario, cases=tuple(cases))
    if 2 <= len(labels) <= MAX_CHOICES:
        scenario = replace(scenario, cases=tuple(map(with_labels, scenario.cases)))
    return kind_of(scenario).fitted_to_cases(scenario)


def _wrong_choices(case: Case) -> tuple[str, ...]:
    return tuple(text for text in case.choices if text and text not in case.expected)


def _out_of_choices(scenario: Scenario) -> Scenario:
    cases = scenario.cases
    if scenario.answer.kind == "label" and len(shared := {case.choices for case in cases}) == 1:
        answer = replace(scenario.answer, labels=tuple(filter(None, shared.pop())))
        cases = tuple(replace(case, choices=(), right=(), mc1=()) for case in cases)
        return replace(scenario, answer=answer, cases=cases)

    def converted(case: Case) -> Case:
        others = _wrong_choices(case)
        # The choices are set aside, unless a change back would make the same ones anyway.
        same = case.choices == (*case.expected, *others) and not case.wrong
        aside = (
            {} if same else {_variable_for_choice(at): text for at, text in enumerate(case.choices)}
        )
        return replace(case, values=case.values | aside, wrong=case.wrong or others, choices=())

    return replace(scenario, cases=tuple(map(converted, cases)))
