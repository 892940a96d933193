"""Taking a tested model and prompt out of the app, to use it."""

import json
from contextlib import closing
from dataclasses import replace

from studio.backends.registry import backend_for, capabilities_of
from studio.backends.servers import Servers
from studio.core.control import JobControl
from studio.core.prompts.case_messages import case_variables
from studio.core.prompts.template import VARIABLE, render, variables
from studio.core.setup.model import Model
from studio.core.setup.model_names import settings_text
from studio.core.setup.project import SPEAKERS, Prompt, Scenario
from studio.kinds.registry import kind_of


def as_text(model: Model, scenario: Scenario, prompt: Prompt) -> str:
    """The scenario's shared texts are filled in. A shared picture can only be named."""
    pictures = {name: f"[picture: {f.name}]" for name, f in scenario.files.items() if f.pictures}
    shared = scenario.values | pictures
    messages = (
        f"{SPEAKERS[m.role]}:\n{VARIABLE.sub(lambda use: shared.get(use[1], use[0]), m.content)}"
        for m in prompt.messages
        if m.content.strip()
    )
    settings = settings_text(prompt.applied_to(model.settings))
    return "\n\n".join([f"Model: {model.name}\nSettings: {settings}", *messages])


def _opening(prompt: Prompt) -> Prompt:
    """Leave out the last message, which the user of the saved model will send."""
    return Prompt(prompt.name, prompt.messages[:-1], logic=prompt.logic)


def objection_to_saving(model: Model, scenario: Scenario, prompt: Prompt) -> str:
    if not capabilities_of(model).installs_models:
        return "Only a model that runs in Ollama can be saved there."
    if case_variables(scenario, [_opening(prompt)]):
        return "Ollama cannot fill in the columns that this prompt has before its last message."
    for name in variables([prompt]):
        if name in scenario.files and scenario.files[name].pictures:
            return f"A model in Ollama cannot keep the picture {scenario.files[name].name}."
        if name in scenario.values and name not in variables([_opening(prompt)]):
            return f"The last message is not saved, so move “{name}” to the instructions first."
    return ""


def save_as_model(
    name: str,
    model: Model,
    scenario: Scenario,
    prompt: Prompt,
    servers: Servers,
    control: JobControl,
) -> None:
    with closing(backend_for(model, servers)) as backend:
        settings = prompt.applied_to(model.settings)
        opening = render(_opening(prompt), scenario.values)
        backend.derive(name, model.name, opening, settings, control)


def schema_text(scenario: Scenario, prompt: Prompt) -> str:
    """The JSON schema that the prompt held the model to, the tools that it offered, or ""."""
    prompt = replace(prompt, nearest_examples=0, nearest_labels=0)
    question = kind_of(scenario).question(scenario, prompt, scenario.cases[0])
    schema = question.output_schema or [tool.as_function for tool in question.tools]
    return json.dumps(schema, indent=2, ensure_ascii=False) if schema else ""
