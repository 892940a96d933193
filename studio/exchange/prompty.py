"""Prompty files, in both versions of the format.

Roles are split before any value is inserted, so a value cannot start a turn, and `${env:…}` is
never resolved. The prompty package does the opposite of both, and reads only version 2.
"""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, TextIO

from studio.core.errors import InputError
from studio.core.formatting import listing, unused_name
from studio.core.prompts.template import VARIABLE, from_jinja, variables
from studio.core.setup.model import Model, Settings
from studio.core.setup.project import Case, Message, Project, Prompt, Role, Scenario
from studio.exchange.files import read_text, with_plain_newlines
from studio.exchange.imported_project import ImportedProject, as_map, file_beside, foreign_settings
from studio.exchange.tables.json_rows import as_text
from studio.exchange.yaml_text import parse_yaml, read_yaml, write_yaml
from studio.scoring.recipes import PRESETS

_FRONT_MATTER = re.compile(r"\s*---[ \t]*\n(.*?)^---[ \t]*$\n?", re.DOTALL | re.MULTILINE)
_ROLE_LINE = re.compile(
    r"^[ \t]*+(?:#[ \t]*+)?(system|user|assistant|developer|function|tool)"
    r"(?:\[[^\]\n]*\])?[ \t]*:[ \t]*$",
    re.IGNORECASE | re.MULTILINE,
)
_ROLES: dict[str, Role] = {
    "system": "system",
    "developer": "system",
    "user": "user",
    "assistant": "assistant",
}
_FILE = re.compile(r"\$\{file:(.+)\}")


def read_prompty(path: Path) -> ImportedProject:
    text = with_plain_newlines(read_text(path))
    front = _FRONT_MATTER.match(text)
    if front is None and text.lstrip().startswith("---"):
        raise InputError(f"{path.name}: the part that starts with --- has no closing --- line.")
    top = as_map(parse_yaml(f"\n{front[1]}", path.name)) if front else {}
    left_out = [key for key in ("tools", "outputs", "base") if top.get(key)]
    name = as_text(top.get("displayName") or top.get("name")).strip() or path.stem
    body = text[front.end() :] if front else text
    if "mustache" in str(top.get("template")):
        body = _from_mustache(body, path)
    prompt = from_jinja(path.stem, _messages(body, left_out))
    if not prompt.messages:
        raise InputError(f"{path.name} has no prompt below its settings.")

    model = as_map(top.get("model"))
    options = as_map(model.get("parameters")) | as_map(model.get("options"))
    settings, unknown = foreign_settings(
        as_map(options.pop("additionalProperties", None)) | options
    )
    left_out += [f"the setting {key}" for key in unknown]
    model_id = as_text(model.get("id") or (top.get("model") if not model else ""))
    local = model.get("provider") == "ollama" and model_id and "${" not in model_id
    if not local and (model_id or model.get("configuration") or model.get("connection")):
        left_out.append(f"the model {model_id}".strip() + " and its connection")

    sample = _sample(top, path)
    cases = (Case("Sample", sample),) if sample or not variables([prompt]) else ()
    scenario = Scenario(name, (prompt,), cases, PRESETS["sentence"].recipe)
    models = (Model(f"ollama:{model_id}", settings=settings),) if local else ()
    notes = [f"Left out of {path.name}: {listing(dict.fromkeys(left_out))}."] if left_out else []
    if "${env:" in text:
        notes.append("References to environment variables are kept as text and never looked up.")
    return ImportedProject(Project(name, (scenario,), models, settings=settings), notes=notes)


def _from_mustache(body: str, path: Path) -> str:
    if re.search(r"\{\{\s*[#^/>]", body):
        raise InputError(f"{path.name} uses Mustache sections, which are not supported.")
    body = re.sub(r"\{\{![^}]*\}\}", "", body)
    body = re.sub(r"\{\{(?:\{([^{}]*)\}|&([^{}]*))\}\}", r"{{\1\2}}", body)  # {{{a}}} and {{&a}}
    return re.sub(r"\{[%#]", lambda mark: _quoted(mark[0]), body)


def _messages(body: str, left_out: list[str]) -> Iterator[Message]:
    if re.search(r"^[ \t]*\{\{[^}\n]*role[^}\n]*\}\}:[ \t]*$", body, re.MULTILINE):
        left_out.append("turns that a loop starts (their text stays in the message around them)")
    opening, *parts = _ROLE_LINE.split(body)
    for role, text in zip(["system", *parts[::2]], [opening, *parts[1::2]], strict=True):
        if role.lower() not in _ROLES:
            left_out.append(f"the {role.lower()} message")
        elif text.strip():
            yield Message(_ROLES[role.lower()], text.strip())


def _sample(top: dict[str, Any], path: Path) -> dict[str, str]:
    def resolved(value: object) -> object:
        if isinstance(value, str) and (reference := _FILE.fullmatch(value)):
            file = file_beside(path, reference[1])
            return read_yaml(file) if file.suffix in (".json", ".yaml", ".yml") else read_text(file)
        return value

    inputs = resolved(top.get("inputs"))
    if isinstance(inputs, list):
        inputs = {as_text(each.get("name")): each for each in map(as_map, inputs)}
    values = {}
    for name, value in as_map(inputs).items():
        if isinstance(value, dict):
            value = next((value[k] for k in ("example", "sample", "default") if k in value), None)
        if value is not None:
            values[name] = value
    sample = top.get("sample")
    if isinstance(sample, str) and sample.endswith(".json"):
        sample = f"${{file:{sample}}}"
    return {
        name: as_text(resolved(value))
        for name, value in (values | as_map(resolved(sample))).items()
    }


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
    sample = {word: values.get(name, "") for name, word in names.items()}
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
                {"name": word, "kind": "string", "default": text} for word, text in sample.items()
            ],
            "template": {"format": {"kind": "jinja2"}, "parser": {"kind": "prompty"}},
        }
    out.write("---\n")
    write_yaml(top, out)
    out.write("---\n")
    for message in prompt.messages:
        if message.content.strip():
            text = message.content if prompt.logic else _as_jinja(message.content, names)
            out.write(f"\n{message.role}:\n{_ROLE_LINE.sub(_defused, text)}\n")


def _jinja_names(names: list[str]) -> dict[str, str]:
    """Give each variable a distinct name that is a single word and is not reserved in Jinja."""
    words: dict[str, str] = {}
    for name in names:
        stem = re.sub(r"\W", "_", name, flags=0 if name.isidentifier() else re.ASCII)
        if stem[0].isdigit() or stem.lower() in ("true", "false", "none", "not", "self"):
            stem = f"_{stem}"
        words[name] = unused_name(stem, words.values(), "_")
    return words


def _quoted(text: str) -> str:
    return "{{ '" + text + "' }}"


def _defused(role_line: re.Match[str]) -> str:
    return role_line[0].replace(role_line[1], _quoted(role_line[1]), 1)


def _as_jinja(text: str, names: dict[str, str]) -> str:
    parts = VARIABLE.split(text)
    parts[::2] = (re.sub(r"\{(?=[{%#]|\Z)", _quoted("{"), part) for part in parts[::2])
    parts[1::2] = ("{{" + names[name] + "}}" for name in parts[1::2])
    return "".join(parts)
