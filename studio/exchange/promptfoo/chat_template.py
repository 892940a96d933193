"""A promptfoo chat that is JSON only once it is filled in, such as one with a loop over messages.

A prompt of ours has a fixed list of messages. So the part that a loop or a condition makes is
filled in for each case, and becomes that case's earlier turns.
"""

import json
import re
from collections.abc import Mapping
from typing import NamedTuple

from studio.core.errors import InputError
from studio.core.prompts.logic_template import logic_template

_TAG = r"\{\{.*?\}\}|\{%.*?%\}|\{#.*?#\}"
_TOKEN = re.compile(rf'(?P<tag>{_TAG})|(?P<string>"(?:{_TAG}|[^"\\]|\\.)*+")|[{{}}]', re.DOTALL)
_OUTPUT = re.compile(r"\{\{-?(.*?)-?\}\}", re.DOTALL)
_DUMPED = re.compile(r"\{\{-?\s*(.*?)\s*\|\s*(?:dump|tojson)\s*(?:\|\s*safe\s*)?-?\}\}", re.DOTALL)
_BETWEEN = re.compile(r"[\s,\[\]]*")


class ChatTemplate(NamedTuple):
    opening: list[object]  # the messages before the part that varies
    varying: str  # a template, or "" if nothing but values varies
    closing: list[object]


def split_chat(text: str) -> ChatTemplate:
    """Raises `InputError` if the text is no list of messages."""
    # The varying part starts and ends between two messages.
    depth, last_boundary = 0, 0
    start = end = None
    is_open = False
    for token in _TOKEN.finditer(text):
        if token["tag"] and (token[0].startswith("{%") or not depth):
            start, is_open = last_boundary if start is None else start, True
        depth += (token[0] == "{") - (token[0] == "}")
        if not depth and not token["string"]:
            last_boundary = token.end()
            end, is_open = last_boundary if is_open else end, False
    if start is None:
        return ChatTemplate(_fixed_messages(text), "", [])
    closing = text[end:] if end is not None and not is_open else ""
    varying = _TOKEN.sub(_escaping, text[start : len(text) - len(closing)])
    logic_template(varying)
    return ChatTemplate(_fixed_messages(text[:start]), varying, _fixed_messages(closing))


def _fixed_messages(text: str) -> list[object]:
    """`{{x | dump}}` in place of a string is the same as `"{{x}}"`."""

    def as_string(token: re.Match[str]) -> str:
        if token["tag"]:
            dumped = _DUMPED.fullmatch(token[0])
            return json.dumps("{{" + dumped[1] + "}}" if dumped else token[0])
        if token["string"]:  # a tag in a string may have quotation marks of its own
            return re.sub(_TAG, lambda tag: re.sub(r'(?<!\\)"', r'\\"', tag[0]), token[0])
        return token[0]

    return _messages_in(_TOKEN.sub(as_string, text))


def _escaping(token: re.Match[str]) -> str:
    """A value that goes into a string must not be able to end it."""
    if not token["string"]:
        return token[0]
    return _OUTPUT.sub(lambda tag: "{{ ((" + tag[1] + ") | string | dump)[1:-1] }}", token[0])


def filled_messages(varying: str, values: Mapping[str, str]) -> list[object]:
    return _messages_in(logic_template(varying).fill(values))


def _messages_in(text: str) -> list[object]:
    messages: list[object] = []
    decoder, end = json.JSONDecoder(strict=False), 0
    while (start := end + len(_BETWEEN.match(text, end)[0])) < len(text):  # type: ignore[index]
        try:
            message, end = decoder.raw_decode(text, start)
        except (ValueError, RecursionError):
            message = None
        if not isinstance(message, dict):
            raise InputError("it is not a list of messages in JSON")
        messages.append(message)
    return messages
