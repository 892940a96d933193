"""YAML in which every value is the text that was typed: 007, no and 1.50 stay as they are.

Only in a tool's schema and a call's arguments, which are JSON, do 5, true and null have a type.
"""

import re
from pathlib import Path
from typing import Any, TextIO

import yaml

from studio.core.cases.call_text import plain_value
from studio.core.errors import InputError
from studio.core.limits import MAX_CASES, MAX_FILE_BYTES, MAX_NESTING
from studio.exchange.files import read_text
from studio.exchange.tables.json_rows import JsonText

MAX_ALIASED_VALUES = 2_000_000
_MERGE, _NULL = "tag:yaml.org,2002:merge", "tag:yaml.org,2002:null"
_TEXT, _JSON = "tag:yaml.org,2002:str", "tag:eval-studio:json"
_JSON_UNDER = {"tools": "parameters", "calls": "arguments"}
_TEXT_IN_A_SCHEMA = ("type", "description", "title", "required", "pattern", "format")
_DECIMAL = re.compile(r"-?(0|[1-9][0-9]{0,99})(\.[0-9]+)?([eE][-+]?[0-9]{1,2})?")


class _Loader(yaml.CSafeLoader):
    """Loads scalars as text, and refuses duplicate keys."""

    # Only a merge key and a value that is left out are anything other than text.
    yaml_implicit_resolvers = {  # noqa: RUF012
        first: [(tag, pattern) for tag, pattern in resolvers if tag in (_MERGE, _NULL)]
        for first, resolvers in yaml.CSafeLoader.yaml_implicit_resolvers.items()
        if first in ("<", "")
    }

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        seen = set()
        for key, value in node.value:
            if not isinstance(key, yaml.ScalarNode):
                raise _fault("text that starts with {{ needs quotation marks around it", key)
            if key.value in seen:
                raise _fault(f"“{key.value}” is given twice", key)
            seen.add(key.value)
            if key.value == "fields":
                _keep_bare_keys(value)
            if key.value in _JSON_UNDER and isinstance(value, yaml.SequenceNode):
                for item in value.value:
                    for name, inner in item.value if isinstance(item, yaml.MappingNode) else ():
                        if name.value == _JSON_UNDER[key.value]:
                            _mark_as_json(inner, in_schema=key.value == "tools")
        mapping = super().construct_mapping(node, deep)
        typed = {key.value for key, value in node.value if value.tag == _JSON}
        return {key: value for key, value in mapping.items() if value is not None or key in typed}


def _mark_as_json(node: yaml.Node, *, in_schema: bool) -> None:
    if isinstance(node, yaml.SequenceNode):
        for item in node.value:
            _mark_as_json(item, in_schema=in_schema)
    elif isinstance(node, yaml.MappingNode):
        for key, value in node.value:
            is_text = in_schema and key.value in _TEXT_IN_A_SCHEMA
            if not is_text or isinstance(value, yaml.MappingNode):
                _mark_as_json(value, in_schema=in_schema)
    elif isinstance(node, yaml.ScalarNode) and node.tag == _TEXT and not node.style:
        if in_schema and _DECIMAL.fullmatch(node.value) and plain_value(node.value) == node.value:
            node.value = repr(float(node.value))  # such as 0.50
        node.tag = _JSON


_Loader.add_constructor(_JSON, lambda loader, node: plain_value(node.value))


def _keep_bare_keys(node: yaml.Node) -> None:
    """Elsewhere a key without a value counts as left out, but an empty field is expected empty."""
    for _, value in node.value if isinstance(node, yaml.MappingNode) else ():
        if value.tag == _NULL:
            value.tag = _TEXT
        _keep_bare_keys(value)


def _fault(problem: str, at: Any) -> yaml.MarkedYAMLError:
    return yaml.MarkedYAMLError(problem=problem, problem_mark=at.start_mark)


class _TypedLoader(_Loader):
    """Numbers, true, false and null are still text, but go into JSON without quotation marks."""


_TypedLoader.add_implicit_resolver(
    "!as-written",
    re.compile(r"(true|false|null|-?(0|[1-9][0-9]*)(\.[0-9]+)?([eE][-+]?[0-9]+)?)\Z"),
    list("tfn-0123456789"),
)
_TypedLoader.add_constructor(
    "!as-written", lambda loader, node: JsonText("" if node.value == "null" else node.value)
)


def read_yaml(path: Path, *, typed: bool = False) -> object:
    return parse_yaml(read_text(path), path.name, typed=typed)


def parse_yaml(text: str, name: str, *, typed: bool = False) -> object:
    try:
        _check_size(text)
        return yaml.load(text, _TypedLoader if typed else _Loader)
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        raise InputError(f"{name}{line}: {error.problem}.") from error
    except (yaml.YAMLError, ValueError) as error:
        raise InputError(f"{name} is not valid YAML: {error}") from error


def _check_size(text: str) -> None:
    """Refuse deep nesting and aliases that multiply, before anything is built."""
    values = characters = aliased = 0
    sizes: dict[str | None, tuple[int, int]] = {}
    opened: list[tuple[str | None, int, int]] = []
    entries = [0]  # of each collection that is open
    for event in yaml.parse(text, _Loader):
        if isinstance(event, yaml.NodeEvent):
            entries[-1] += 1
            if entries[-1] > MAX_CASES:
                raise _fault(f"a list has more than the limit of {MAX_CASES:,} entries", event)
        if isinstance(event, yaml.CollectionStartEvent):
            opened.append((event.anchor, values, characters))
            entries.append(0)
            values += 1
            if len(opened) > MAX_NESTING:
                raise _fault(f"the nesting is deeper than the limit of {MAX_NESTING} levels", event)
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, values_before, characters_before = opened.pop()
            entries.pop()
            sizes[anchor] = (values - values_before, characters - characters_before)
        elif isinstance(event, yaml.ScalarEvent):
            sizes[event.anchor] = (1, len(event.value))
            values, characters = values + 1, characters + len(event.value)
        elif isinstance(event, yaml.AliasEvent):
            if event.anchor not in sizes:
                raise _fault(f"*{event.anchor} does not refer to a finished value above it", event)
            more_values, more_characters = sizes[event.anchor]
            values, characters = values + more_values, characters + more_characters
            aliased += more_values
            if aliased > MAX_ALIASED_VALUES or characters > MAX_FILE_BYTES:
                raise _fault("its aliases repeat more text than the limit allows", event)


class _Dumper(yaml.CSafeDumper):
    def ignore_aliases(self, data: Any) -> bool:
        return True


def _represent_text(dumper: _Dumper, text: str) -> yaml.ScalarNode:
    like_a_number = _DECIMAL.fullmatch(text) or plain_value(text) != text
    style = "|" if "\n" in text else "'" if like_a_number else None
    return dumper.represent_scalar(_TEXT, text, style)


_Dumper.add_representer(str, _represent_text)


def write_yaml(data: object, out: TextIO) -> None:
    yaml.dump(data, out, _Dumper, allow_unicode=True, sort_keys=False, width=100)
