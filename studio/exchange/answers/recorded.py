"""Bringing a run's JSON Lines export into a new project, which is how an example has results."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated, NamedTuple

from pydantic import BaseModel, Field, FiniteFloat, NonNegativeInt, RootModel

from studio.backends.registry import checked_spec
from studio.core.formatting import count
from studio.core.limits import MAX_REPEATS
from studio.core.runs.answer import Answer, Measurement, Status, Timing
from studio.core.runs.rating import Grade, Rater, Rating
from studio.core.runs.run import AnswerSlot, MemoryUse
from studio.core.runs.written_calls import tool_call
from studio.core.setup.model import Model, Settings
from studio.core.setup.model_names import labels
from studio.core.setup.project import Project
from studio.core.setup.tools import ToolCall
from studio.exchange.answers.json_lines import comparison_for, fingerprint
from studio.exchange.files import numbered_lines, parse_json
from studio.exchange.project_text.schema import SettingsSchema
from studio.exchange.validation import validated
from studio.kinds.registry import kind_of
from studio.running.case_selection import runnable_part
from studio.running.measurer import read_answer
from studio.scoring.metrics import METRICS
from studio.scoring.recipe_entries import entries_for
from studio.store.project_file import ProjectFile

_Values = dict[str, Annotated[float, Field(ge=0, le=1.0001)] | None]
_Bytes = Annotated[int, Field(ge=0, lt=2**63)]


class _LineSchema(BaseModel):
    scenario: str
    prompt: str
    model: str
    label: str = ""
    case: str
    case_id: str = ""
    repeat: Annotated[int, Field(ge=0, le=MAX_REPEATS)]
    status: Status
    answer: str = ""
    thinking: str = ""
    problem: str = ""
    metrics: _Values | None = None
    raw: _Values = {}
    truncated: bool = False
    matched: dict[str, NonNegativeInt] = {}
    size: NonNegativeInt | None = None
    memory: _Bytes | None = None
    memory_on_gpu: _Bytes | None = None
    note: str = ""
    reasons: dict[str, str] = {}
    rating: Grade | None = None
    rated_by: Rater = "user"
    loglikelihoods: tuple[FiniteFloat | None, ...] | None = None
    calls: tuple[ToolCall, ...] = ()
    settings: SettingsSchema | None = None
    fingerprint: str = ""


class _RecordedAnswer(NamedTuple):
    line: _LineSchema
    answer: Answer


def add_recorded_run(file: ProjectFile, path: Path) -> list[str]:
    """Store the recording as a run whose answers are never reused. Returns notes for the user."""
    recorded = [_read_line(where, text) for where, text in numbered_lines(path)]
    if not recorded:
        return [f"{path.name} holds no answers."]
    entries = {(each.line.model, each.line.label): each.line for each in recorded}
    setup = replace(
        runnable_part(file.project),
        models=tuple(_model(file.project, line) for line in entries.values()),
        repeats=max(1, *(each.line.repeat for each in recorded)),
    )
    placed = _placed(setup, {entry: at for at, entry in enumerate(entries)}, recorded)
    if placed:
        run_id = file.runs.create(
            setup,
            [""] * len(entries),
            sizes=[line.size for line in entries.values()],
            recorded=True,
        )
        memory = {
            (slot.model, setup.scenarios[slot.scenario].method): MemoryUse(
                each.line.memory, each.line.memory_on_gpu
            )
            for slot, each in placed.items()
            if each.line.memory
        }
        file.runs.record_memory(run_id, memory)
        for slot, each in placed.items():
            file.runs.link_answers(
                run_id, [(slot, file.answers.add(None, slot.repeat, each.answer))]
            )
            scenario, line, text = setup.scenarios[slot.scenario], each.line, each.answer.text
            case_id = scenario.cases[slot.case].id
            if line.note:
                file.notes.put(scenario.id, case_id, text, line.note)
            if line.rating:
                file.ratings.put(
                    scenario.id, Rating(case_id, text, line.rating, source=line.rated_by)
                )
            if not each.answer.status.failed and each.line.metrics:
                file.runs.link_measurements(run_id, [(slot, _keep_values(file, setup, slot, each))])
        file.runs.finish(run_id)
    if len(placed) == len(recorded):
        return []
    return [
        f"Left out {count(len(recorded) - len(placed), 'recorded answer')} in {path.name}: their "
        "case, prompt or clean-up is no longer the same."
    ]


def _read_line(where: str, text: str) -> _RecordedAnswer:
    data = parse_json(text, where)
    line = validated(_LineSchema, data, where)
    timing = validated(RootModel[Timing], data, where).root
    answer = Answer(line.status, line.answer, line.thinking, line.problem, timing)
    calls = tuple(tool_call(call.name, call.arguments) for call in line.calls)
    return _RecordedAnswer(line, replace(answer, loglikelihoods=line.loglikelihoods, calls=calls))


def _model(project: Project, line: _LineSchema) -> Model:
    """The project's entry for the line's model, so that it keeps its colour, or else a new one."""
    label = line.label or line.model
    known = dict(zip(labels(project.models), project.models, strict=True)).get(label)
    if known is None or known.spec != line.model:
        known = Model(checked_spec(line.model), "" if label == line.model else label)
    settings = Settings(**line.settings.model_dump()) if line.settings else known.settings
    return replace(known, settings=settings, ticked=True)


def _placed(
    setup: Project, models: dict[tuple[str, str], int], recorded: list[_RecordedAnswer]
) -> dict[AnswerSlot, _RecordedAnswer]:
    prompts: dict[tuple[str, str], tuple[int, int]] = {}
    by_id: dict[tuple[str, str], int] = {}
    by_name: dict[tuple[str, str], int] = {}
    for s, scenario in enumerate(setup.scenarios):
        prompts |= {(scenario.name, each.name): (s, p) for p, each in enumerate(scenario.prompts)}
        by_id |= {(scenario.name, case.id): c for c, case in enumerate(scenario.cases)}
        by_name |= {(scenario.name, case.name): c for c, case in enumerate(scenario.cases)}
    placed = {}
    for each in recorded:
        line = each.line
        case = by_id.get((line.scenario, line.case_id), by_name.get((line.scenario, line.case)))
        if case is not None and (line.scenario, line.prompt) in prompts:
            model = models[line.model, line.label]
            slot = AnswerSlot(*prompts[line.scenario, line.prompt], model, case, line.repeat)
            choices = len(setup.scenarios[slot.scenario].cases[case].choices)
            fits = line.loglikelihoods is None or len(line.loglikelihoods) == choices
            if fits and line.fingerprint in ("", fingerprint(setup, slot, each.answer)):
                placed[slot] = each
    return placed


def _keep_values(file: ProjectFile, setup: Project, slot: AnswerSlot, each: _RecordedAnswer) -> int:
    line, scenario = each.line, setup.scenarios[slot.scenario]
    read = read_answer(scenario, scenario.cases[slot.case], each.answer)
    entries = entries_for(scenario.recipe, scenario.cases[slot.case])
    if all(kind_of(scenario).measures(entry) for entry, _ in entries.values()):
        return file.measurements.put(None, read)
    # A stretched value keeps its own name, beside the raw one.
    places = {
        name: place
        for name, (entry, place) in entries.items()
        if place != METRICS[entry.metric].stretched_from
    }
    given = (line.metrics or {}) | line.raw
    values = {places.get(name, name): value for name, value in given.items() if value is not None}
    values |= read.values
    reasons = {places.get(name, name): reason for name, reason in line.reasons.items()}
    shareable = all(n in METRICS and METRICS[n].compares for n in (*entries, *values))
    if not (line.fingerprint and shareable):
        # Nothing shows all that these values depend on, so no later run may reuse them.
        return file.measurements.put(
            None, Measurement(values, line.truncated, line.matched, reasons)
        )
    raw = {name: value for name, value in values.items() if not METRICS[name].stretched_from}
    key = comparison_for(setup, slot, each.answer).key
    return file.measurements.put(key, Measurement(raw, line.truncated, line.matched))
