"""A run as JSON Lines, one answer a line."""

import json
from collections.abc import Iterator, Set
from dataclasses import asdict
from pathlib import Path
from typing import Any

from studio.core.ids import digest
from studio.core.runs.answer import Answer
from studio.core.runs.run import AnswerSlot, FrozenRun
from studio.core.setup.model import settings_data
from studio.core.setup.model_names import labels
from studio.core.setup.project import Project, Scenario
from studio.exchange.files import writing
from studio.kinds.registry import kind_of
from studio.scoring.comparer import CleanedTexts
from studio.scoring.metrics import METRICS
from studio.scoring.reading_facts import FIELD
from studio.scoring.recipe_entries import entries_for, stored_name
from studio.scoring.scores import score_of
from studio.store.project_file import ProjectFile

Cases = Set[tuple[int, int]]  # positions in the run: of a scenario, and of a case in it


def comparison_for(setup: Project, slot: AnswerSlot, answer: Answer) -> CleanedTexts:
    scenario = setup.scenarios[slot.scenario]
    return CleanedTexts.of(answer.text, scenario.cases[slot.case].expected, scenario.recipe)


def fingerprint(setup: Project, slot: AnswerSlot, answer: Answer) -> str:
    """Hash the messages and tools that were sent, the texts that were compared and the checks."""
    scenario = setup.scenarios[slot.scenario]
    prompt, case = scenario.prompts[slot.prompt], scenario.cases[slot.case]
    question = kind_of(scenario).question(scenario, prompt, case)
    entries = entries_for(scenario.recipe, case).values()
    asked = sorted(stored_name(entry) for entry, _ in entries if METRICS[entry.metric].options)
    sent = [*map(asdict, question.messages), *map(asdict, question.tools)]
    return digest(sent, comparison_for(setup, slot, answer).key, *asked)[:12]


def field_metrics(scenario: Scenario) -> list[str]:
    return [FIELD + name for name in kind_of(scenario).field_names(scenario)]


def write_answers(file: ProjectFile, frozen: FrozenRun, path: Path) -> None:
    with writing(path) as out:
        out.writelines(json.dumps(line) + "\n" for line in answer_lines(file, frozen))


def answer_lines(
    file: ProjectFile, frozen: FrozenRun, only: Cases | None = None
) -> Iterator[dict[str, Any]]:
    setup = frozen.setup
    notes = [file.notes.of(scenario.id) for scenario in setup.scenarios]
    ratings = [file.ratings.graded(scenario) for scenario in setup.scenarios]
    names = labels(setup.models)
    for result in file.runs.results(frozen):
        slot, answer, measurement = result.slot, result.answer, result.measurement
        if only is not None and (slot.scenario, slot.case) not in only:
            continue
        scenario, model = setup.scenarios[slot.scenario], setup.models[slot.model]
        case = scenario.cases[slot.case]
        score = score_of(measurement, scenario.recipe, case)
        rating = ratings[slot.scenario].get((case.id, answer.text))
        stored = measurement.values if measurement else {}
        line = {
            "scenario": scenario.name,
            "prompt": scenario.prompts[slot.prompt].name,
            "model": model.spec,
            "label": names[slot.model],
            "case": case.name,
            "case_id": case.id,
            "repeat": slot.repeat,
            "status": answer.status,
            "answer": answer.text,
            "metrics": score.metrics | {name: stored.get(name) for name in field_metrics(scenario)},
            "score": score.total,
            **{name: value and round(value, 4) for name, value in asdict(answer.timing).items()},
            "settings": settings_data(model.settings),
            "fingerprint": fingerprint(setup, slot, answer),
            **kind_of(scenario).export_fields(scenario, case, answer, stored),
        }
        if memory := frozen.memory_use(slot.model, slot.scenario):
            line |= {"memory": memory.total, "memory_on_gpu": memory.on_gpu}
        raw_names = (f"{metric}-raw" for metric in score.metrics)
        optional = {
            "loglikelihoods": answer.loglikelihoods,
            "calls": list(map(asdict, answer.calls)),
            "raw": {name: stored[name] for name in raw_names if name in stored},
            "matched": measurement and measurement.matched,
            "size": frozen.sizes[slot.model],
            "note": notes[slot.scenario].get((case.id, answer.text)),
            "reasons": {name: part.reason for name, part in score.parts.items() if part.reason},
            "rating": rating and rating.rating,
            "rated_by": rating and rating.source,
            "truncated": bool(measurement and measurement.truncated),
            "thinking": answer.thinking,
            "problem": answer.problem,
        }
        yield line | {key: value for key, value in optional.items() if value}
