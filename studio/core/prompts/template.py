"""Filling a prompt's {{variables}}.

Substitution is one pass and nothing else is syntax, so values and all other braces stay as typed.
Only a prompt that was imported with conditions or loops is read as Jinja.
"""

import re
from collections.abc import Iterable, Mapping
from dataclasses import replace

from studio.core.errors import InputError
from studio.core.limits import MAX_PROMPT_CHARACTERS, require_at_most
from studio.core.prompts.logic_template import logic_template
from studio.core.setup.project import Message, Prompt

# Quotes are left out so that doubled braces around JSON are not taken for a variable.
VARIABLE = re.compile(r"""\{\{ {0,8}([^\s{}"](?:[^\n{}"]{0,98}[^\s{}"])?) {0,8}\}\}""")
_JINJA_TAG = re.compile(r"\{[{%][^{}]*[%}]\}")


def placeholder(name: str) -> str:
    return "{{" + name + "}}"


def variable_name_objection(name: str) -> str:
    fine = VARIABLE.findall(placeholder(name)) == [name]
    return "" if fine else "Use a short name without braces or quotation marks."


def variables(prompts: Iterable[Prompt]) -> list[str]:
    """The names that the prompts use, in order of first use."""
    names = (n for p in prompts for m in p.messages for n in _names(m.content, p.logic))
    return list(dict.fromkeys(names))


def _names(text: str, logic: bool) -> Iterable[str]:
    try:
        return logic_template(text).variables if logic else VARIABLE.findall(text)
    except InputError:  # half typed; `render` says what is wrong
        return ()


def render(prompt: Prompt, values: Mapping[str, str]) -> tuple[Message, ...]:
    """The messages for one case. Blank ones are left out; a variable with no value stays."""
    messages, size = [], 0
    for message in prompt.messages:
        text = logic_template(message.content).fill(values) if prompt.logic else message.content
        uses = [] if prompt.logic else VARIABLE.findall(text)
        size += len(text) + sum(len(values.get(name, "")) for name in uses)
        require_at_most(
            f"Filled in, the prompt “{prompt.name}”", size, MAX_PROMPT_CHARACTERS, "characters"
        )
        if text.strip():
            filled = VARIABLE.sub(lambda use: values.get(use[1], use[0]), text) if uses else text
            messages.append(Message(message.role, filled))
    return tuple(messages)


def renamed_in(text: str, old: str, new: str) -> str:
    return VARIABLE.sub(lambda use: placeholder(new) if use[1] == old else use[0], text)


def renamed(prompt: Prompt, old: str, new: str) -> Prompt:
    def in_text(text: str) -> str:
        if prompt.logic:
            word = re.compile(rf"""(?<![\w.'"]){re.escape(old)}(?![\w'"])""")
            return _JINJA_TAG.sub(lambda tag: word.sub(lambda _: new, tag[0]), text)
        return renamed_in(text, old, new)

    if prompt.logic and old in variables([prompt]) and not new.isidentifier():
        raise InputError("In a prompt with conditions or loops, a column's name must be one word.")
    return replace(
        prompt, messages=tuple(replace(m, content=in_text(m.content)) for m in prompt.messages)
    )


def from_jinja(name: str, messages: Iterable[Message]) -> Prompt:
    """Make a prompt from Jinja messages. It is a plain one if they use no logic."""
    originals = tuple(messages)
    plain = []
    for message in originals:
        parts = logic_template(message.content).plain_parts
        text = "".join(p if isinstance(p, str) else placeholder(*p) for p in parts or ())
        if parts is None or VARIABLE.findall(text) != [p[0] for p in parts if isinstance(p, tuple)]:
            return Prompt(name, originals, logic=True)
        plain.append(Message(message.role, text))
    return Prompt(name, tuple(plain))
