"""Asking a run's questions again in a way that should not matter, to see whether it does."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from studio.backends.registry import capabilities_of
from studio.backends.servers import Servers
from studio.core.control import JobControl
from studio.core.runs.run import FrozenRun
from studio.core.setup.model import Model
from studio.core.setup.project import HARNESS, Message, Prompt, Scenario
from studio.kinds.registry import kind_of
from studio.operations.run.record import UNATTENDED_PATIENCE, RunOutcome, run
from studio.running.progress import ProgressCallback
from studio.store.project_file import ProjectFile

_OPENINGS = {"Question: ": "Q: ", "Q: ": "Question: "}
_CUES = {"Answer:": "The correct answer is:", "A:": "Answer:"}


def _relabelled(text: str) -> str:
    text = re.sub(r"(?m)^(Question: |Q: )", lambda found: _OPENINGS[found[0]], text)
    return re.sub(r"(?m)^(Answer:|A:)", lambda found: _CUES[found[0]], text)


def _reworded(scenario: Scenario) -> Scenario:
    kind = kind_of(scenario)

    def question(message: Message) -> Message:
        text = _relabelled(message.content)
        if message.role == "user" and not message.content.startswith(tuple(_OPENINGS)):
            text = f"{kind.question_label}: {text}"
        return message if message.role == "assistant" else replace(message, content=text)

    def prompt(old: Prompt) -> Prompt:
        return replace(old, messages=tuple(map(question, old.messages)))

    return kind.relabelled(replace(scenario, prompts=tuple(map(prompt, scenario.prompts))))


@dataclass(frozen=True, slots=True)
class Probe:
    """A change to the questions that ought to leave the scores as they are."""

    title: str
    run_name: str
    explanation: str
    change: Callable[[Scenario], Scenario | None]  # None if the model would not see the change


PROBES = {
    "shuffle": Probe(
        "Shuffle the choices",
        "Choices shuffled",
        "A model that knows the answer finds it under any letter.",
        lambda scenario: kind_of(scenario).shuffled(scenario),
    ),
    "reword": Probe(
        "Reword the question format",
        "Format reworded",
        "Only the words around the question change, such as “Q:” for “Question:” and, where there "
        "are choices, “(A)” for “A.”.",
        _reworded,
    ),
}


def objection_to_probe(probe: str, scenario: Scenario, models: Sequence[Model]) -> str:
    """Say why the probe cannot be run, if it cannot."""
    if models and not any(capabilities_of(model).generates for model in models):
        return "These answers were imported, so there is no model to ask again."
    if scenario.benchmark.startswith(HARNESS):
        return "These prompts came whole from a log, so their parts cannot be changed."
    if probe not in kind_of(scenario).probes:
        return "This task has no choices."
    if PROBES[probe].change(scenario) is None:
        return "The model never sees the choices side by side, so their order cannot matter."
    return ""


def run_probe(
    file: ProjectFile,
    shown: FrozenRun,
    scenario_id: str,
    probe: str,
    servers: Servers,
    control: JobControl,
    report: ProgressCallback,
    patience: float = UNATTENDED_PATIENCE,
) -> RunOutcome:
    """Probe a scenario of the run `shown` or, if that is itself a probe, of its parent."""
    base = file.runs.get(shown.run.parent) if shown.run.probe and shown.run.parent else shown
    scenario = next(each for each in base.setup.scenarios if each.id == scenario_id)
    # Imported answers cannot be asked for again.
    models = tuple(model for model in base.setup.models if capabilities_of(model).generates)
    changed, mark = PROBES[probe].change(scenario) or scenario, (probe, base.run.id)
    setup = replace(base.setup, scenarios=(changed,), models=models)
    outcome = run(file, file.project, setup, servers, control, report, mark, patience=patience)
    file.runs.annotate(outcome.run_id, name=PROBES[probe].run_name)
    return outcome
