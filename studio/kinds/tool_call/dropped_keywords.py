"""The keywords of a tool's schema that a server does not pass on to the model."""

from collections.abc import Iterator, Sequence

from studio.core.formatting import quoted
from studio.core.setup.tools import Tool

# Ollama passes on only these keywords of an argument, but all that is under `items`.
_KEPT_BY_OLLAMA = {"type", "description", "enum", "items", "anyOf", "properties", "required"}
_SAYS_NOTHING = {"title", "$schema", "additionalProperties", "$defs"}


def dropped_in_words(tools: Sequence[Tool]) -> str:
    found = dict.fromkeys(key for tool in tools for key in _dropped(tool.parameters))
    if not found:
        return ""
    return (
        f"Ollama does not show a model {quoted(list(found))}. If that matters, say it in the "
        "argument's description too."
    )


def _dropped(schema: object) -> Iterator[str]:
    if not isinstance(schema, dict):
        return
    yield from (key for key in schema if key not in _KEPT_BY_OLLAMA | _SAYS_NOTHING)
    properties, options = schema.get("properties"), schema.get("anyOf")
    for inner in properties.values() if isinstance(properties, dict) else ():
        yield from _dropped(inner)
    for inner in options if isinstance(options, list) else ():
        yield from _dropped(inner)
