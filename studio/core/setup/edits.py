"""Edits of scenarios and prompts that take more than replacing one field."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict, replace
from functools import partial
from typing import Any, TypeVar

from studio.core.errors import InputError
from studio.core.formatting import unused_name
from studio.core.ids import new_id
from studio.core.prompts.template import renamed, renamed_in
from studio.core.setup.model import Model, Settings
from studio.core.setup.project import Case, Message, Project, Prompt, Scenario, find, put
from studio.core.setup.recipe import WeightedMetric
from studio.core.setup.slices import Condition

T = TypeVar("T")


def scenario_copy(project: Project, scenario: Scenario, name: str = "") -> Scenario:
    """Copy the scenario with a new id, and a name that `project` does not use."""
    name = unused_name(name or scenario.name, (each.name for each in project.scenarios))
    return replace(scenario, id=new_id(), name=name)


def prompt_copy(scenario: Scenario, prompt: Prompt) -> Prompt:
    name = unused_name("Rewording", (each.name for each in scenario.prompts))
    return replace(prompt, id=new_id(), name=name, enabled=True)


def prompt_twin(scenario: Scenario, prompt: Prompt) -> Prompt:
    """Copy a prompt that holds the model to the form as one that does not, or the reverse."""
    name = f"{prompt.name}, {'any form' if prompt.hold else 'right form only'}"
    name = unused_name(name, (each.name for each in scenario.prompts))
    return replace(prompt, id=new_id(), name=name, hold=not prompt.hold, enabled=True)


def with_example(prompt: Prompt) -> Prompt:
    """Add a blank question and answer before the last message."""
    example = (Message("user", ""), Message("assistant", ""))
    return replace(prompt, messages=(*prompt.messages[:-1], *example, *prompt.messages[-1:]))


def with_variable_renamed(scenario: Scenario, old: str, new: str) -> Scenario:
    """Rename a variable in every prompt, check and case."""
    holders: list[Case | Scenario] = [scenario, *scenario.cases]
    if old != new and any(
        old in h.values and (h.values.get(new) or new in scenario.values) for h in holders
    ):
        raise InputError(f"There is already a column called “{new}”, with values of its own.")

    def following(entries: tuple[WeightedMetric, ...]) -> tuple[WeightedMetric, ...]:
        rename = partial(renamed_in, old=old, new=new)
        return tuple(
            replace(e, options=e.options.mapped(rename), rule=rename(e.rule)) for e in entries
        )

    def moved(by_name: dict[str, T]) -> dict[str, T]:
        if old not in by_name or old == new:
            return by_name
        return {new if name == old else name: v for name, v in by_name.items() if name != new}

    def carried(case: Case) -> Case:
        if old in case.values:
            case = replace(case, values=moved(case.values), files=moved(case.files))
        return replace(case, checks=following(case.checks)) if case.checks else case

    prompts = tuple(renamed(prompt, old, new) for prompt in scenario.prompts)
    return replace(
        scenario,
        prompts=prompts,
        values=moved(scenario.values),
        files=moved(scenario.files),
        recipe=replace(scenario.recipe, metrics=following(scenario.recipe.metrics)),
        cases=tuple(map(carried, scenario.cases)),
        examples=tuple(map(carried, scenario.examples)),
    )


def with_tag_renamed(scenario: Scenario, old: str, new: str) -> Scenario:
    cases = tuple(
        replace(case, tags={new if tag == old else tag: group for tag, group in case.tags.items()})
        for case in scenario.cases
    )
    average_by = new if scenario.average_by == old else scenario.average_by

    def follow(condition: Condition) -> Condition:
        about_it = (condition.kind, condition.subject) == ("tag", old)
        return replace(condition, subject=new) if about_it else condition

    slices = tuple(replace(s, conditions=tuple(map(follow, s.conditions))) for s in scenario.slices)
    return replace(scenario, cases=cases, average_by=average_by, slices=slices)


def with_sweep(
    project: Project, models: Iterable[Model], setting: str, values: Sequence[Any]
) -> Project:
    """Tick an entry for each model at each value of the setting, adding those that are new."""
    for model in models:
        for value in values:
            settings = replace(model.settings, **{setting: value})
            new = Model(model.spec, settings=settings)
            alike = (m for m in project.models if (m.spec, m.settings) == (new.spec, settings))
            project = project.with_model(replace(next(alike, new), ticked=True))
    return project


def with_shared_settings(project: Project, chosen: Model) -> Project:
    """Give every model the settings of `chosen`, except those in which its entries differ."""
    models = []
    for model in project.models:
        compared = _compared([each.settings for each in project.models if each.spec == model.spec])
        kept = {name: getattr(model.settings, name) for name in compared}
        models.append(replace(model, settings=replace(chosen.settings, **kept)))
    return replace(project, models=tuple(models))


def _compared(entries: Sequence[Settings]) -> list[str]:
    """Return the names of as few settings as are needed to tell the entries apart."""

    def kinds(*names: str) -> int:
        return len({tuple(getattr(each, name) for name in names) for each in entries})

    names = sorted(asdict(Settings()), key=kinds, reverse=True)
    return next(names[:n] for n in range(len(names) + 1) if kinds(*names[:n]) == kinds(*names))


def restored(project: Project, setup: Project) -> Project:
    """Set the project up as a run was. Other cases and models are kept, but switched off."""
    for then in setup.scenarios:
        now = find(project.scenarios, then.id) or scenario_copy(project, then)
        ran = {case.id for case in then.cases}
        others = (replace(case, enabled=False) for case in now.cases if case.id not in ran)
        cases = (*then.cases, *others)
        unused = (p for p in now.prompts if not (p.enabled or find(then.prompts, p.id)))
        project = project.with_scenario(
            replace(
                then,
                name=now.name,
                prompts=(*then.prompts, *unused),
                cases=cases,
                slices=now.slices,
                answer=replace(then.answer, settled=False),
                subset=None,
                solved=(),
            )
        )
    models = tuple(replace(model, ticked=False) for model in project.models)
    for model in setup.models:
        # A model named on the command line has an id of its own in every run.
        alike = (m for m in models if replace(model, id=m.id, ticked=False) == m)
        models = put(models, replace(model, id=(find(models, model.id) or next(alike, model)).id))
    return replace(
        project,
        models=models,
        repeats=setup.repeats,
        stop_when_clear=setup.stop_when_clear,
        sample=0,
    )


def joined(project: Project, other: Project) -> Project:
    """Add the scenarios of `other` to the project, and those of its models that are new."""
    for scenario in other.scenarios:
        project = project.with_scenario(scenario_copy(project, scenario))
    known = {model.spec for model in project.models}
    models = (*project.models, *(model for model in other.models if model.spec not in known))
    return replace(project, models=models, settings=project.settings if known else other.settings)
