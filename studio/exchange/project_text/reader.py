"""Reading a project from text."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from pydantic import TypeAdapter

from studio.backends.registry import checked_spec
from studio.core.cases.choices import resolved, right_positions
from studio.core.errors import InputError
from studio.core.ids import new_id
from studio.core.prompts.template import variables
from studio.core.setup.answer_format import MultipleChoiceOptions
from studio.core.setup.model import Model, Settings
from studio.core.setup.project import Case, Message, Project, Prompt, Scenario
from studio.core.setup.recipe import Recipe
from studio.exchange.cases.reader import read_cases
from studio.exchange.imported_project import ImportedProject, file_beside
from studio.exchange.project_text.answer_format import read_answer_format, read_expected_fields
from studio.exchange.project_text.attached_files import FileReader
from studio.exchange.project_text.recipe_entries import read_checks, read_entries
from studio.exchange.project_text.schema import (
    CaseSchema,
    MultipleChoiceSchema,
    ProjectSchema,
    ScenarioSchema,
    ScoringSchema,
)
from studio.exchange.project_text.slices import read_slice
from studio.exchange.project_text.tools import read_expected_calls, read_tools
from studio.exchange.promptfoo.config import is_promptfoo_config, read_promptfoo
from studio.exchange.validation import errors_in, validated
from studio.exchange.yaml_text import read_yaml
from studio.kinds.multiple_choice.methods import multiple_choice, with_options
from studio.kinds.registry import KINDS
from studio.scoring.encoders import ENCODERS
from studio.scoring.recipes import PRESETS, checked_recipe, require_known

_CASE = TypeAdapter(Case)


def read_project(path: Path, *, confined: bool = False) -> ImportedProject:
    """Project text, or a promptfoo config, whose files have the same ending."""
    data = read_yaml(path)
    if is_promptfoo_config(data):
        return read_promptfoo(path)
    parsed = validated(ProjectSchema, data, path.name)
    notes: list[str] = []
    for name in (parsed.recorded, *(each.cases for each in parsed.scenarios)) if confined else ():
        if name and isinstance(name, str):
            file_beside(path, name)
    with errors_in(path.name):
        models = tuple(
            Model(
                checked_spec(m.spec),
                m.label,
                Settings(
                    **parsed.settings.model_dump() | m.settings.model_dump(exclude_unset=True)
                ),
                m.ticked,
            )
            for m in parsed.models
        )
        scenarios = tuple(
            _scenario(each, models, path, notes, confined) for each in parsed.scenarios
        )
        _require_distinct("scenarios", "name", (scenario.name for scenario in scenarios))
        _require_distinct("scenarios", "id", (scenario.id for scenario in scenarios))
        project = Project(
            parsed.name,
            scenarios,
            models,
            parsed.repeats,
            Settings(**parsed.settings.model_dump()),
            parsed.stop_when_clear,
            parsed.sample,
            parsed.only_scorable,
        )
    return ImportedProject(
        project, path.parent / parsed.recorded if parsed.recorded else None, notes
    )


def _require_distinct(things: str, key: str, values: Iterable[str]) -> None:
    for value, times in Counter(values).items():
        if times > 1:
            raise InputError(f"{times} {things} have the {key} “{value}”. Each needs its own.")


def _scenario(
    parsed: ScenarioSchema, models: Sequence[Model], origin: Path, notes: list[str], confined: bool
) -> Scenario:
    attached = FileReader(origin, notes)
    with errors_in(f"scenario “{parsed.name}”"):
        prompts = tuple(
            Prompt(
                prompt.name or f"Prompt {number}",
                tuple(Message(message.role, message.content) for message in prompt.messages),
                prompt.id or new_id(),
                prompt.logic,
                prompt.hold,
                prompt.reasons,
                prompt.enabled,
                prompt.nearest_examples,
                prompt.nearest_labels,
                prompt.greedy,
                tuple(prompt.made_from.split()),
            )
            for number, prompt in enumerate(parsed.prompts, 1)
        )
        values, files = attached.values_and_files(parsed.values)
        answer = read_answer_format(parsed.answer)
        fields, kind = [field.name for field in answer.fields], KINDS[answer.kind]
        if isinstance(parsed.cases, str):
            used = [name for name in variables(prompts) if name not in values]
            table = origin.parent / parsed.cases
            cases, skipped = read_cases(
                table, used, "", fields, root=_root(origin, table, confined)
            )
            notes += skipped
        elif isinstance(parsed.cases, list):
            cases = tuple(
                _case(n, data, attached, fields) for n, data in enumerate(parsed.cases, 1)
            )
        else:
            raise InputError("“cases” must be a list, or the path of a table.")
        _require_distinct("prompts", "name", (prompt.name for prompt in prompts))
        _require_distinct("prompts", "id", (prompt.id for prompt in prompts))
        _require_distinct("cases", "id", (case.id for case in cases))
        average_by = parsed.average_by or parsed.scoring.average_by
        if average_by and cases and not any(average_by in case.tags for case in cases):
            raise InputError(f"“average-by” names the tag “{average_by}”, which no case has.")
        if not kind.offers_tools and any(case.calls is not None for case in cases):
            raise InputError("Its cases expect calls, so it needs “answer: {kind: tool-call}”.")
        tools = read_tools(parsed.tools)
        if not kind.offers_tools and (tools or any(case.tools for case in cases)):
            notes.append(
                f"The tools of “{parsed.name}” are sent only with “answer: {{kind: tool-call}}”."
            )
        recipe = _recipe(parsed.scoring, kind.default_recipe if kind.right_or_wrong else None)
        examples = tuple(
            _case(number, data, attached) for number, data in enumerate(parsed.examples, 1)
        )
        _require_distinct("examples", "id", (example.id for example in examples))
        has_choices = parsed.multiple_choice is not None or any(case.choices for case in cases)
        if has_choices and not all(map(right_positions, examples)):
            raise InputError("Each of the examples needs choices, and a right one among them.")
        if not all(example.choices or any(example.expected) for example in examples):
            raise InputError("Each of the examples needs an expected answer.")
        if lost := next((c for c in cases if max(c.shots, default=-1) >= len(examples)), None):
            raise InputError(f"The case “{lost.name}” has a shot that is not among the examples.")
    slices = tuple(read_slice(each, models, prompts) for each in parsed.slices)
    scenario = Scenario(
        parsed.name,
        prompts,
        cases,
        recipe,
        average_by,
        parsed.id or new_id(),
        slices,
        answer,
        examples,
        parsed.benchmark,
        values=values,
        files=files,
        tools=tools,
        picture_size=parsed.picture_size,
    )
    if kind.right_or_wrong:
        # Fields that the answer does not name are worked out from the cases.
        return scenario if fields else kind.fitted_to_cases(scenario)
    if not (has_choices or "choice" in kind.answer_columns):
        return scenario
    given = (parsed.multiple_choice or MultipleChoiceSchema()).model_dump()
    scenario = replace(scenario, benchmark=given.pop("benchmark"))
    options = MultipleChoiceOptions(**given)
    if parsed.scoring.metrics is None or set(recipe.shares) == {"exact"}:
        return with_options(scenario, options)
    # A metric that does not fit stays, so that it is refused by name.
    return replace(scenario, answer=multiple_choice(options))


def _root(origin: Path, table: Path, confined: bool) -> Path | None:
    """The folder within which files are read for `table`. Unless the text is confined, the table
    may lie elsewhere, and a folder of documents may hold links to anywhere."""
    if table.is_dir() and not confined:
        return None
    own = origin.resolve().parent
    return own if table.resolve().is_relative_to(own) else table.resolve().parent


def _case(number: int, data: object, attached: FileReader, fields: Sequence[str] = ()) -> Case:
    parsed = validated(CaseSchema, data, f"case #{number}")
    name = parsed.name or f"Case {number}"
    if max(parsed.right + parsed.mc1, default=-1) >= len(parsed.choices):
        raise InputError(f"The case “{name}” gives a position that is not among its choices.")
    checks = read_checks(parsed.checks, name) if parsed.checks else ()
    completed = {"name": name, "id": parsed.id or new_id(), "checks": checks}
    expected = read_expected_fields(parsed.fields, fields, name) if parsed.fields else {}
    values, files = attached.values_and_files(parsed.values)
    history = [Message(turn.role, turn.content) for turn in parsed.history]
    read = {"fields": expected, "values": values, "files": files, "history": history}
    actions = {"tools": read_tools(parsed.tools), "calls": read_expected_calls(parsed.calls)}
    case = _CASE.validate_python(dict(parsed) | completed | read | actions)
    if case.choices and not set(case.expected) <= set(case.choices):
        case = resolved(case)
        if not right_positions(case):
            raise InputError(f"The case “{name}” expects an answer that is not among its choices.")
    return case


def _recipe(parsed: ScoringSchema, default: Recipe | None) -> Recipe:
    preset, encoder = parsed.preset or "sentence", parsed.encoder or "roberta-large"
    require_known("preset", [preset], PRESETS)
    require_known("encoder", [encoder], ENCODERS)
    # Where the answer has a form, the preset for labels could only mean that form's own scoring.
    usual = default if parsed.preset in (None, "label") else None
    recipe = replace(
        usual or PRESETS[preset].recipe,
        encoder=encoder,
        bounds=parsed.bounds or ENCODERS[encoder].bounds,
    )
    if parsed.metrics is not None:
        recipe = replace(recipe, metrics=read_entries(parsed.metrics))
    if parsed.judge:
        recipe = replace(recipe, judge=checked_spec(parsed.judge))
    if parsed.cleanup is not None:
        recipe = replace(recipe, cleanup=tuple(parsed.cleanup))
    if parsed.threshold is not None:
        recipe = replace(recipe, threshold=parsed.threshold)
    return checked_recipe(recipe)
