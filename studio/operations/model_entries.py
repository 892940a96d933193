"""Edits to a project's models that depend on where those run."""

from collections.abc import Callable
from dataclasses import replace

from studio.backends.registry import imported_model
from studio.backends.servers import Server
from studio.core.setup.model import Model
from studio.core.setup.project import Project


def with_server_moved(project: Project, old: Server, new: Server) -> Project:
    def moved(spec: str) -> str:
        name = Model(spec).name
        return new.spec(name) if spec == old.spec(name) else spec

    return _with_specs(project, moved)


def with_file_moved(project: Project, old_spec: str, new_spec: str) -> Project:
    return _with_specs(project, lambda spec: new_spec if spec == old_spec else spec)


def _with_specs(project: Project, moved: Callable[[str], str]) -> Project:
    scenarios = (
        replace(each, recipe=replace(each.recipe, judge=moved(each.recipe.judge)))
        for each in project.scenarios
    )
    models = (replace(each, spec=moved(each.spec)) for each in project.models)
    return replace(project, scenarios=tuple(scenarios), models=tuple(models))


def with_imported_models(project: Project) -> Project:
    """Add an entry for each model whose answers the cases bring along."""
    names = dict.fromkeys(
        name for s in project.scenarios for case in s.cases for name in case.answers
    )
    known = {model.spec for model in project.models}
    new = [model for model in map(imported_model, names) if model.spec not in known]
    return replace(project, models=(*project.models, *new)) if new else project
