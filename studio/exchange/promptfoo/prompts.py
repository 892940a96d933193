"""The prompts of a promptfoo config: texts, chats, and files or tables of them."""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from studio.core.errors import InputError
from studio.core.formatting import unused_name
from studio.core.prompts.logic_template import logic_template
from studio.core.prompts.template import VARIABLE, from_jinja, placeholder
from studio.core.setup.project import Message, Prompt
from studio.exchange.attachments import FileValue, read_attachment
from studio.exchange.chat_messages import Turn, embedded_picture, read_turns
from studio.exchange.files import read_text, with_plain_newlines
from studio.exchange.imported_project import as_list, as_map
from studio.exchange.promptfoo.chat_template import split_chat
from studio.exchange.promptfoo.sources import DATA_SUFFIXES, Sources, is_file
from studio.exchange.tables.json_rows import as_text, parse_as_written
from studio.exchange.yaml_text import parse_yaml

LAST_MESSAGE = "last_message"  # the variable for the question, where each case has a whole chat
_PROMPT_FILE = re.compile(r"[^\s{]+\.(txt|md|j2|jsonl?|ya?ml|csv)")
_DIVIDER = re.compile(r"^---[ \t]*$", re.MULTILINE)
_JSON_CHAT = re.compile(r"""\s*\[\s*\{(?=.*["']role["']\s*:|.*dump)""", re.DOTALL)
_YAML_CHAT = re.compile(r"\s*- +role:")
_ONLY_A_LIST = re.compile(r"\s*\{\{\s*(\w+)\s*(\|\s*(dump|safe)\s*)*\}\}\s*")


@dataclass(slots=True)
class ConfigPrompt:
    prompt: Prompt
    names: set[str] = field(default_factory=set)  # by which a provider may ask for it
    turns: str = ""  # a template that gives each case's earlier turns
    pictures: set[str] = field(default_factory=set)  # the variables that are used as pictures
    config: dict[str, Any] = field(default_factory=dict)


class PromptReader:
    def __init__(self, sources: Sources, chat_variables: set[str]) -> None:
        """`chat_variables` are those whose values are lists of messages."""
        self._sources, self._left_out = sources, sources.left_out
        self._chat_variables = chat_variables
        self.shared_pictures: dict[str, FileValue] = {}

    def read(self, entries: object) -> list[ConfigPrompt]:
        if isinstance(entries, dict):
            entries = [{"id": source, "label": label} for source, label in entries.items()]
        prompts: dict[str, ConfigPrompt] = {}
        for each in (found for entry in as_list(entries) for found in self._entry(entry)):
            name = unused_name(each.prompt.name or f"Prompt {len(prompts) + 1}", prompts)
            prompts[name] = replace(each, prompt=replace(each.prompt, name=name))
        return list(prompts.values())

    def _entry(self, entry: object, *, may_list: bool = True) -> Iterator[ConfigPrompt]:
        fields = as_map(entry)
        given = fields.get("raw") or fields.get("id") or (None if fields else entry)
        text, label = as_text(given), as_text(fields.get("label"))
        if not text.strip():
            self._left_out["a prompt without a text"] += 1
        elif re.match(r"(?!file:)\w+://\S+$", text):
            self._left_out[f"the prompt at {text}"] = 1
        elif not self._sources.is_code(text):
            if is_file(text) or _PROMPT_FILE.fullmatch(text):
                files = self._sources.files(text)
                found = [each for file in files for each in self._file(file, label, may_list)]
            else:
                found = list(self._prompt(label, text))
            for each in found:
                each.names |= {label, text, as_text(fields.get("id")), each.prompt.name} - {""}
                yield replace(each, config=each.config | as_map(fields.get("config")))

    def _file(self, file: Path, label: str, may_list: bool) -> Iterator[ConfigPrompt]:
        whole, suffix = with_plain_newlines(read_text(file)), file.suffix.lower()
        if suffix == ".csv":
            for its_label, text in _prompts_in_table(whole):
                yield from self._prompt(its_label or label or file.stem, text)
            return
        if suffix in DATA_SUFFIXES and may_list and (listed := _listed_prompts(whole, file.name)):
            yield from (each for entry in listed for each in self._entry(entry, may_list=False))
            return
        parts = {".txt": _DIVIDER.split(whole), ".jsonl": whole.split("\n")}.get(suffix, [whole])
        for part in filter(str.strip, parts):
            in_yaml = suffix in (".yaml", ".yml")
            yield from self._prompt(label or file.stem, part.strip(), in_yaml=in_yaml)

    def _prompt(self, name: str, text: str, *, in_yaml: bool = False) -> Iterator[ConfigPrompt]:
        pictures: set[str] = set()
        try:
            opening, varying, closing = self._parts(text, in_yaml)
            if varying and [as_map(each).get("role") for each in closing] != ["user"]:
                # No one question follows the earlier turns, so it is the last of each case's own.
                varying += "".join("," + _as_template(each) for each in closing)
                closing = [{"role": "user", "content": placeholder(LAST_MESSAGE)}]
            if varying and "_conversation" in logic_template(varying).variables:
                self._left_out["“_conversation”, the model's answers to earlier tests"] = 1
            turns = read_turns([*opening, *closing], self._left_out)
            messages = [self._message(turn, pictures) for turn in turns]
            prompt = from_jinja(name, messages or [Message("user", "")])
        except InputError as error:
            self._left_out[f"the prompt “{name or text[:40]}” ({error})"] = 1
        else:
            yield ConfigPrompt(prompt, turns=varying, pictures=pictures)

    def _parts(self, text: str, in_yaml: bool) -> tuple[Sequence[object], str, Sequence[object]]:
        if (only := _ONLY_A_LIST.fullmatch(text)) and only[1] in self._chat_variables:
            return [], placeholder(only[1]), []
        if _JSON_CHAT.match(text):
            data = parse_as_written(text)
            return (data, "", []) if isinstance(data, list) else split_chat(text)
        if in_yaml or _YAML_CHAT.match(text):
            data = parse_yaml(text, "it", typed=True)
            if isinstance(data, list):
                return data, "", []
        return [{"role": "user", "content": text}], "", []

    def _message(self, turn: Turn, pictures: set[str]) -> Message:
        self._left_out.update(["a tool call in a prompt"] * len(turn.calls))
        names = []
        for address in turn.pictures:
            if variable := VARIABLE.search(address):
                names.append(variable[1].partition("|")[0].strip())
                pictures.add(names[-1])
            elif picture := self._fixed_picture(address):
                names.append(unused_name("prompt_picture", self.shared_pictures, "_"))
                self.shared_pictures[names[-1]] = picture
            else:
                self._left_out[f"the picture at {address[:80]}"] = 1
        return Message(turn.role, "".join(map(placeholder, names)) + turn.text)

    def _fixed_picture(self, address: str) -> FileValue | None:
        if is_file(address):
            return read_attachment(self._sources.files(address)[0])
        return embedded_picture(address, "The prompt's picture")


def _as_template(message: object) -> str:
    """Write a fixed message as a part of the varying template."""
    return split_chat("{% if true %}" + as_text(message) + "{% endif %}").varying


def _listed_prompts(text: str, name: str) -> list[object]:
    """The entries of a file that lists prompts. A file that is one chat has none."""
    try:
        data = parse_yaml(text, name, typed=True)
    except InputError:
        return []
    is_listing = isinstance(data, list) and not any("role" in as_map(each) for each in data)
    return as_list(data) if is_listing else []


def _prompts_in_table(text: str) -> list[tuple[str, str]]:
    """Each label with its prompt. Without a header, each line is a prompt."""
    try:
        header, *rows = [row for row in csv.reader(io.StringIO(text)) if any(row)] or [[]]
    except csv.Error as error:
        raise InputError(f"A table of prompts cannot be read: {error}.") from error
    names = [name.strip().lower() for name in header]
    if "prompt" not in names:
        return [("", line) for line in text.split("\n") if line.strip()]
    if len(names) == 1:
        return [("", ",".join(row)) for row in rows]
    records = (dict(zip(names, row, strict=False)) for row in rows)
    return [(r.get("label", ""), r["prompt"]) for r in records if r.get("prompt", "").strip()]
