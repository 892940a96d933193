"""Slices in a project as text, which names models by their labels and prompts by their names."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from studio.core.setup.model import Model
from studio.core.setup.model_names import labels
from studio.core.setup.project import Prompt
from studio.core.setup.slices import Condition, EntrantId, Slice
from studio.exchange.project_text.schema import ConditionSchema, EntrantSchema, SliceSchema


def read_slice(parsed: SliceSchema, models: Sequence[Model], prompts: Sequence[Prompt]) -> Slice:
    model_ids = dict(zip(labels(models), (model.id for model in models), strict=True))
    prompt_ids = {"": prompts[0].id} | {prompt.name: prompt.id for prompt in prompts}

    def who(named: EntrantSchema | None) -> EntrantId | None:
        # One that is gone stays unknown, and the window says so when the slice is chosen.
        if named is None:
            return None
        return EntrantId(
            model_ids.get(named.model, named.model), prompt_ids.get(named.prompt, named.prompt)
        )

    conditions = (
        Condition(c.kind, c.subject, c.reverse, tuple(c.values), c.number, who(c.who), who(c.other))
        for c in parsed.conditions
    )
    return Slice(parsed.name, tuple(conditions), parsed.any)


def slice_data(saved: Slice, models: Sequence[Model], prompts: Sequence[Prompt]) -> dict[str, Any]:
    names = dict(zip((model.id for model in models), labels(models), strict=True))
    names |= {prompt.id: prompt.name for prompt in prompts}

    def named(who: EntrantId | None) -> EntrantSchema | None:
        if who is None:
            return None
        return EntrantSchema(
            model=names.get(who.model, who.model), prompt=names.get(who.prompt, who.prompt)
        )

    conditions = [
        ConditionSchema.model_validate(asdict(c) | {"who": named(c.who), "other": named(c.other)})
        for c in saved.conditions
    ]
    parsed = SliceSchema(name=saved.name, any=saved.any, conditions=conditions)
    return parsed.model_dump(exclude_defaults=True)
