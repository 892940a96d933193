"""Reading a Prompty file.

Roles are split before any value is inserted, so a value cannot start a turn, and `${env:…}` is
never resolved. The prompty package does the opposite of both, and reads only version 2.
"""

import re
from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import Any

from studio.core.errors import InputError
from studio.core.formatting import listing, unused_name
from studio.core.ids import new_id
from studio.core.prompts.logic_template import logic_template
from studio.core.prompts.template import VARIABLE, from_jinja, placeholder, variables
from studio.core.setup.model import Model
from studio.core.setup.project import Case, Message, Project, Role, Scenario
from studio.exchange.attachments import PICTURE_SUFFIXES, can_attach, read_attachment
from studio.exchange.attachments.finder import FileReference
from studio.exchange.chat_messages import as_history, embedded_picture, read_turns
from studio.exchange.files import read_text, with_plain_newlines
from studio.exchange.imported_project import (
    ImportedProject,
    as_list,
    as_map,
    file_beside,
    foreign_settings,
)
from studio.exchange.prompty.syntax import ROLE_LINE, jinja_literal
from studio.exchange.tables.json_rows import as_text, is_chat, parse_as_written
from studio.exchange.yaml_text import parse_yaml, read_yaml
from studio.scoring.recipes import PRESETS

_FRONT_MATTER = re.compile(r"\s*---[ \t]*\n(.*?)^---[ \t]*$\n?", re.DOTALL | re.MULTILINE)
_ROLES: dict[str, Role] = {
    "system": "system",
    "developer": "system",
    "user": "user",
    "assistant": "assistant",
}
_FILE = re.compile(r"\$\{file:(.+)\}")
_WRITING_APIS = ("chat", "completion", "responses", "agent")
_PICTURE = re.compile(r"!\[[^\]\n]{0,200}\]\(((?:\{\{[^{}\n]*\}\}|[^\s()])++)[^()\n]*\)")
_LOOP = re.compile(
    r"\{%-?\s*for\b(?:(?!\{%-?\s*(?:end)?for\b).)*+\{%-?\s*endfor\s*-?%\}", re.DOTALL
)
_STARTS_TURN = re.compile(
    rf"{ROLE_LINE.pattern}|^[ \t]*\{{\{{[^}}\n]*role[^}}\n]*\}}\}}:[ \t]*$",
    re.IGNORECASE | re.MULTILINE,
)

Inputs = dict[str, dict[str, Any]]  # by name


def read_prompty(path: Path) -> ImportedProject:
    text = with_plain_newlines(read_text(path))
    front = _FRONT_MATTER.match(text)
    if front is None and text.lstrip().startswith("---"):
        raise InputError(f"{path.name}: the part that starts with --- has no closing --- line.")
    top = as_map(parse_yaml(f"\n{front[1]}", path.name, typed=True)) if front else {}
    left_out = [key for key in ("tools", "outputs", "base") if top.get(key)]
    name = as_text(top.get("displayName") or top.get("name")).strip() or path.stem
    body = text[front.end() :] if front else text
    if "mustache" in str(top.get("template")):
        body = _from_mustache(body, path)
    model = as_map(top.get("model"))
    api = as_text(model.get("api") or model.get("apiType")) or "chat"
    if api not in _WRITING_APIS:
        raise InputError(f"{path.name} is for the “{api}” API, and not for a model that writes.")
    inputs = _inputs(top, path)
    case = Case("Sample", _sample(top, inputs, path))
    body, case = _with_pictures(body, case, inputs, path, left_out)
    # A file that is not a chat is one text, in which a line such as “User:” starts no message.
    if api == "completion":
        messages = [Message("user", body.strip())] * bool(body.strip())
    else:
        messages, case = _chat(body, case, inputs, left_out)
    prompt = from_jinja(path.stem, messages)
    if not prompt.messages:
        raise InputError(f"{path.name} has no prompt below its settings.")

    options = as_map(model.get("parameters")) | as_map(model.get("options"))
    settings, unknown = foreign_settings(
        as_map(options.pop("additionalProperties", None)) | options
    )
    left_out += [f"the setting {key}" for key in unknown]
    model_id = as_text(model.get("id") or (top.get("model") if not model else ""))
    local = model.get("provider") == "ollama" and model_id and "${" not in model_id
    if not local and (model_id or model.get("configuration") or model.get("connection")):
        left_out.append(f"the model {model_id}".strip() + " and its connection")

    cases = (case,) if case.values or case.history or not variables([prompt]) else ()
    scenario = Scenario(name, (prompt,), cases, PRESETS["sentence"].recipe)
    models = (Model(f"ollama:{model_id}", settings=settings),) if local else ()
    notes = [f"Left out of {path.name}: {listing(dict.fromkeys(left_out))}."] if left_out else []
    if api == "completion":
        notes.append(f"{path.name} is a text to be continued. It is sent as one user message.")
    if "${env:" in text:
        notes.append("References to environment variables are kept as text and never looked up.")
    return ImportedProject(Project(name, (scenario,), models, settings=settings), notes=notes)


def _from_mustache(body: str, path: Path) -> str:
    if re.search(r"\{\{\s*[#^/>]", body):
        raise InputError(f"{path.name} uses Mustache sections, which are not supported.")
    body = re.sub(r"\{\{![^}]*\}\}", "", body)
    body = re.sub(r"\{\{(?:\{([^{}]*)\}|&([^{}]*))\}\}", r"{{\1\2}}", body)  # {{{a}}} and {{&a}}
    return re.sub(r"\{[%#]", lambda mark: jinja_literal(mark[0]), body)


def _with_pictures(
    body: str, case: Case, inputs: Inputs, path: Path, left_out: list[str]
) -> tuple[str, Case]:
    """`![alt]({{photo}})` shows a picture, and so does an input of the kind “image”."""
    names = [name for name, given in inputs.items() if _kind(given) == "image"]
    names += [name for name, text in case.values.items() if isinstance(text, FileReference)]

    def as_variable(link: re.Match[str]) -> str:
        if variable := VARIABLE.search(link[1]):
            names.append(variable[1])
            return variable[0]
        left_out.append(f"the picture at {link[1][:80]}")
        return ""

    body = _PICTURE.sub(as_variable, body)
    for name in (name for name in dict.fromkeys(names) if case.values.get(name)):
        address = case.values[name]
        if can_attach(address) and "://" not in address and not address.startswith("data:"):
            case = read_attachment(file_beside(path, address)).put_in(case, name)
        elif picture := embedded_picture(address, name):
            case = picture.put_in(case, name)
        else:
            left_out.append(f"the picture at {address[:80]}")
            case = replace(case, values={n: v for n, v in case.values.items() if n != name})
    return body, case


def _kind(given: dict[str, Any]) -> str:
    return as_text(given.get("kind") or given.get("type"))


def _chat(body: str, case: Case, inputs: Inputs, left_out: list[str]) -> tuple[list[Message], Case]:
    """A thread, or a loop that starts turns, becomes the sample's earlier turns."""
    threads = [name for name, given in inputs.items() if _kind(given) == "thread"]
    markers = [r"!\[thread\]", *(rf"\{{\{{\s*{re.escape(name)}\s*\}}\}}" for name in threads)]
    loops = (loop for loop in _LOOP.finditer(body) if _STARTS_TURN.search(loop[0]))
    found = re.search("|".join(markers), body) or next(loops, None)
    if found is None:
        # With no role line at all, there would be instructions and no question.
        return _messages(body, "system" if ROLE_LINE.search(body) else "user", left_out), case
    lost: Counter[str] = Counter()
    if found.re is _LOOP:
        used = list(logic_template(found[0]).variables)
        history = _looped_turns(found[0], case.values, left_out)
    else:
        chats = [n for n, text in case.values.items() if is_chat(parse_as_written(text))]
        used = [name for name in threads if name in found[0]] or (threads or chats)[:1]
        turns = as_list(parse_as_written(case.values.get(used[0], "")) if used else None)
        history = list(as_history(read_turns(turns, lost), lost))
    left_out += lost
    before, after = body[: found.start()], body[found.end() :]
    values = {
        name: text
        for name, text in case.values.items()
        if name not in used or name in before + after
    }
    closing = _messages(after, "user", left_out)
    if all(message.role != "user" for message in closing):  # the thread ends with the question
        question = unused_name("question", values, "_")
        closing.insert(0, Message("user", placeholder(question)))
        if history and history[-1].role == "user":
            values[question] = history.pop().content
    messages = [*_messages(before, "system", left_out), *closing]
    return messages, replace(case, values=values, history=tuple(history))


def _looped_turns(loop: str, values: dict[str, str], left_out: list[str]) -> list[Message]:
    """The role lines are marked before the values go in, so that a value cannot start a turn."""
    mark = new_id()
    marked = _STARTS_TURN.sub(lambda line: f"{mark}{line[1] or line[0].strip()[:-1]}{mark}", loop)
    _, *parts = logic_template(marked).fill(values).split(mark)
    turns = [
        (role.lower(), text.strip()) for role, text in zip(parts[::2], parts[1::2], strict=False)
    ]
    left_out += (f"the {role} message" for role, _ in turns if role not in _ROLES)
    return [Message(_ROLES[role], text) for role, text in turns if role in _ROLES and text]


def _messages(body: str, first_role: Role, left_out: list[str]) -> list[Message]:
    opening, *parts = ROLE_LINE.split(body)
    messages = []
    for role, text in zip([first_role, *parts[::2]], [opening, *parts[1::2]], strict=True):
        if role.lower() not in _ROLES:
            left_out.append(f"the {role.lower()} message")
        elif text.strip():
            messages.append(Message(_ROLES[role.lower()], text.strip()))
    return messages


def _resolved(value: object, path: Path) -> object:
    if isinstance(value, str) and (reference := _FILE.fullmatch(value)):
        file = file_beside(path, reference[1])
        if file.suffix.lower() in PICTURE_SUFFIXES:
            return FileReference(reference[1])
        is_data = file.suffix in (".json", ".yaml", ".yml")
        return read_yaml(file, typed=True) if is_data else read_text(file)
    return value


def _inputs(top: dict[str, Any], path: Path) -> Inputs:
    inputs = _resolved(top.get("inputs"), path)
    if isinstance(inputs, list):
        inputs = {as_text(each.get("name")): each for each in map(as_map, inputs)}
    return {n: v if isinstance(v, dict) else {"default": v} for n, v in as_map(inputs).items()}


def _sample(top: dict[str, Any], inputs: Inputs, path: Path) -> dict[str, str]:
    values = {
        name: given[key]
        for name, given in inputs.items()
        for key in ("default", "sample", "example")  # the last that is there holds
        if key in given
    }
    sample = top.get("sample")
    if isinstance(sample, str) and sample.endswith(".json"):
        sample = f"${{file:{sample}}}"
    named = (values | as_map(_resolved(sample, path))).items()
    resolved = {str(name): _resolved(value, path) for name, value in named}
    return {n: v if isinstance(v, FileReference) else as_text(v) for n, v in resolved.items()}
