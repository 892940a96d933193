"""Writing a prompt as a Prompty file."""

import re
from typing import TextIO

from studio.core.formatting import unused_name
from studio.core.prompts.template import VARIABLE, variables
from studio.core.setup.model import Model, Settings
from studio.core.setup.project import Case, Prompt, Scenario
from studio.exchange.prompty.syntax import ROLE_LINE, jinja_literal
from studio.exchange.yaml_text import write_yaml


def write_prompty(
    scenario: Scenario,
    prompt: Prompt,
    model: Model | None,
    settings: Settings,
    version: int,
    out: TextIO,
) -> None:
    """Write a Prompty file whose sample is the scenario's first case."""
    used = variables([prompt])
    names = {name: name for name in used} if prompt.logic else _jinja_names(used)
    values = scenario.with_shared_values(scenario.cases[0] if scenario.cases else Case("")).values
    # A picture gets no sample, since its name would be sent in its place.
    files = (scenario.files, *(case.files for case in scenario.cases))
    shown = {n for each in files for n, file in each.items() if file.pictures}
    pictures = [word for name, word in names.items() if name in shown]
    sample = {word: values.get(name, "") for name, word in names.items() if name not in shown}
    top: dict[str, object] = {"name": scenario.name}
    if version == 1:
        parameters = {
            "temperature": settings.temperature,
            "top_p": settings.top_p,
            "max_tokens": settings.max_tokens,
        }
        top |= {"model": {"api": "chat", "parameters": parameters}, "sample": sample}
    else:
        options = {
            "temperature": settings.temperature,
            "topP": settings.top_p,
            "maxOutputTokens": settings.max_tokens,
            "additionalProperties": {"num_ctx": settings.context, "think": settings.thinking},
        }
        served = (
            {"id": model.name, "provider": "ollama"} if model and model.backend == "ollama" else {}
        )
        top |= {
            "model": {**served, "apiType": "chat", "options": options},
            "inputs": [
                *({"name": word, "kind": "image"} for word in pictures),
                *({"name": w, "kind": "string", "default": text} for w, text in sample.items()),
            ],
            "template": {"format": {"kind": "jinja2"}, "parser": {"kind": "prompty"}},
        }
    out.write("---\n")
    write_yaml(top, out)
    out.write("---\n")
    for message in prompt.messages:
        if message.content.strip():
            text = message.content if prompt.logic else _as_jinja(message.content, names)
            if version == 1:  # which shows a picture by a link in Markdown
                text = VARIABLE.sub(
                    lambda v: f"![image]({v[0]})" if v[1] in pictures else v[0], text
                )
            out.write(f"\n{message.role}:\n{ROLE_LINE.sub(_defused, text)}\n")


def _jinja_names(names: list[str]) -> dict[str, str]:
    """Give each variable a distinct name that is a single word and is not reserved in Jinja."""
    words: dict[str, str] = {}
    for name in names:
        stem = re.sub(r"\W", "_", name, flags=0 if name.isidentifier() else re.ASCII)
        if stem[0].isdigit() or stem.lower() in ("true", "false", "none", "not", "self"):
            stem = f"_{stem}"
        words[name] = unused_name(stem, words.values(), "_")
    return words


def _defused(role_line: re.Match[str]) -> str:
    return role_line[0].replace(role_line[1], jinja_literal(role_line[1]), 1)


def _as_jinja(text: str, names: dict[str, str]) -> str:
    parts = VARIABLE.split(text)
    parts[::2] = (re.sub(r"\{(?=[{%#]|\Z)", jinja_literal("{"), part) for part in parts[::2])
    parts[1::2] = ("{{" + names[name] + "}}" for name in parts[1::2])
    return "".join(parts)
