"""Tools that a model may call, which the window calls actions. None is ever executed."""

import json
from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True, slots=True)
class Tool:
    """A function that the model may ask to have called."""

    name: str
    description: str
    parameters: dict[str, Any]  # a JSON schema


@dataclass(frozen=True, slots=True)
class ToolCall:
    name: str
    arguments: dict[str, Any] | str  # the model's own text, if that is not a JSON object

    @property
    def text(self) -> str:
        given = self.arguments
        listed = given if isinstance(given, str) else json.dumps(given, ensure_ascii=False)
        return f"{self.name}({listed})"


@dataclass(frozen=True, slots=True)
class ExpectedCall:
    name: str
    # The accepted values of each argument. "" among them means that it may be left out.
    arguments: dict[str, list[Any]] = field(default_factory=dict)
