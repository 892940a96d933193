"""Tools that a model may call, which the window calls actions. None is ever executed."""

import json
from dataclasses import asdict, dataclass, field
from typing import Any

TOOL_CALL = "tool-call"  # the name of the kind of answer, and of its metric


@dataclass(frozen=True, slots=True)
class Tool:
    """A function that the model may ask to have called."""

    name: str
    description: str
    parameters: dict[str, Any]  # a JSON schema

    @property
    def as_function(self) -> dict[str, Any]:
        """The tool as OpenAI's and Ollama's requests list it."""
        return {"type": "function", "function": asdict(self)}

    @property
    def arguments(self) -> dict[str, dict[str, Any]]:
        """Each argument's schema. What is not laid out as a schema says nothing."""
        listed = self.parameters.get("properties")
        pairs = listed.items() if isinstance(listed, dict) else ()
        return {name: schema if isinstance(schema, dict) else {} for name, schema in pairs}

    @property
    def required(self) -> list[str]:
        listed = self.parameters.get("required")
        return (
            [each for each in listed if isinstance(each, str)] if isinstance(listed, list) else []
        )


@dataclass(frozen=True, slots=True)
class ToolCall:
    name: str
    # The model's own text, if that is not a JSON object. A dict has no hash, but answers need one.
    arguments: dict[str, Any] | str = field(hash=False)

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
