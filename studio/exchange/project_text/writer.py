"""Writing a project as text."""

from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from studio.core.setup.model import Model, Settings, settings_data
from studio.core.setup.project import USUAL_PICTURE_SIZE, Case, Project, Prompt, Scenario
from studio.core.setup.recipe import Recipe, WeightedMetric
from studio.exchange.attachments.writer import FileWriter
from studio.exchange.files import writing
from studio.exchange.project_text.attached_files import values_data
from studio.exchange.project_text.recipe_entries import entries_data
from studio.exchange.project_text.schema import SettingsSchema
from studio.exchange.project_text.slices import slice_data
from studio.exchange.project_text.tools import calls_data, tools_data
from studio.exchange.yaml_text import write_yaml
from studio.kinds.registry import kind_of


def write_project(project: Project, path: Path) -> None:
    """Attached files go into a folder beside the text."""
    attached = FileWriter(path)
    models = [
        {"spec": model.spec}
        | ({"label": model.label} if model.label else {})
        | {"settings": _settings_data(model.settings)}
        | ({} if model.ticked else {"ticked": False})
        for model in project.models
    ]
    scenarios = [
        _scenario_data(scenario, project.models, attached) for scenario in project.scenarios
    ]
    data = {
        "name": project.name,
        "repeats": project.repeats,
        **({"stop-when-clear": True} if project.stop_when_clear else {}),
        **({"sample": project.sample} if project.sample else {}),
        **({"only-scorable": True} if project.only_scorable else {}),
        "settings": _settings_data(project.settings),
        "models": models,
        "scenarios": scenarios,
    }
    with writing(path) as out:
        write_yaml(data, out)


def _settings_data(settings: Settings) -> dict[str, Any]:
    return SettingsSchema(**settings_data(settings)).model_dump(by_alias=True, exclude_unset=True)


def _scenario_data(
    scenario: Scenario, models: Sequence[Model], attached: FileWriter
) -> dict[str, Any]:
    def stored(case: Case) -> dict[str, Any]:
        values = values_data(case, attached)
        return case_data(case) | {"values": values, "id": case.id}

    recipe = scenario.recipe
    optional = {
        "values": values_data(scenario, attached),
        "tools": tools_data(scenario.tools),
        "picture-size": scenario.picture_size != USUAL_PICTURE_SIZE and scenario.picture_size,
        "slices": [slice_data(each, models, scenario.prompts) for each in scenario.slices],
        **kind_of(scenario).project_text(scenario),
        "examples": list(map(stored, scenario.examples)),
    }
    return {
        "name": scenario.name,
        "id": scenario.id,
        "prompts": list(map(_prompt_data, scenario.prompts)),
        "cases": list(map(stored, scenario.cases)),
        "scoring": {
            "cleanup": list(recipe.cleanup),
            "metrics": _metrics_data(recipe),
            "threshold": recipe.threshold,
            "encoder": recipe.encoder,
            "bounds": list(recipe.bounds),
        }
        | ({"judge": recipe.judge} if recipe.judge else {})
        | ({"average-by": scenario.average_by} if scenario.average_by else {}),
    } | {key: value for key, value in optional.items() if value}


def _prompt_data(prompt: Prompt) -> dict[str, Any]:
    usual = Prompt("", ())
    options = (
        "logic",
        "hold",
        "reasons",
        "enabled",
        "nearest_examples",
        "nearest_labels",
        "greedy",
    )
    changed = (name for name in options if getattr(prompt, name) != getattr(usual, name))
    return {
        "name": prompt.name,
        "id": prompt.id,
        "messages": list(map(asdict, prompt.messages)),
        **{name.replace("_", "-"): getattr(prompt, name) for name in changed},
        **({"made-from": " ".join(prompt.made_from)} if prompt.made_from else {}),
    }


def _metrics_data(recipe: Recipe) -> object:
    if all(entry == WeightedMetric(name, entry.weight) for name, entry in recipe.entries.items()):
        return {entry.metric: entry.weight for entry in recipe.metrics}
    return entries_data(recipe.metrics)


def case_data(case: Case) -> dict[str, Any]:
    """A case under the keys that it has in YAML, without its id."""
    optional = {
        "history": list(map(asdict, case.history)),
        "choices": list(case.choices),
        "tools": tools_data(case.tools),
        "fields": case.fields,
        "accepted": list(case.accepted),
        "wrong": list(case.wrong),
        "tags": case.tags,
        "answers": case.answers,
        "right": list(case.right),
        "mc1": list(case.mc1),
        "shots": list(case.shots),
        "checks": entries_data(case.checks),
    }
    return (
        {"name": case.name, "values": case.values, "expected": list(case.expected)}
        | {key: value for key, value in optional.items() if value}
        | ({} if case.calls is None else {"calls": calls_data(case.calls)})
        | ({} if case.enabled else {"enabled": False})
    )
