"""Recognising cases that ask the same, however they are capitalised or spaced."""

import json
from collections.abc import Sequence
from hashlib import blake2b

from studio.core.setup.project import Case


def normalised(text: str) -> str:
    return " ".join(text.casefold().split()).rstrip(" .?!")


def compared_values(case: Case) -> dict[str, str]:
    """The case's values, with a picture's digest in place of its name, which no model is told."""
    if not case.files:
        return case.values
    return case.values | {n: file.content.digest for n, file in case.files.items() if file.pictures}


def question_context(case: Case) -> tuple[str, ...]:
    """What else the case puts to a model: its earlier turns, and its own tools."""
    if not (case.history or case.tools):
        return ()
    tools = (f"{tool.name} {tool.description} {json.dumps(tool.parameters)}" for tool in case.tools)
    return (*(f"{turn.role}: {turn.content}" for turn in case.history), *tools)


def whole_question(case: Case) -> tuple[object, ...]:
    """All of the case that bears on what a model is sent, for telling whether it has changed."""
    return compared_values(case), case.choices, case.history, case.tools


def question_text(case: Case, used: Sequence[str]) -> str:
    """The case's values for the variables `used`, its choices and its context, normalised."""
    values = compared_values(case)
    parts = (
        *(values.get(name, "") for name in used),
        *sorted(case.choices),
        *question_context(case),
    )
    return "\n".join(map(normalised, parts))


def copy_key(case: Case, used: Sequence[str]) -> str:
    """A short digest that a case shares with its copies. It is stored, so it must not change."""
    return blake2b(question_text(case, used).encode(errors="replace"), digest_size=8).hexdigest()
