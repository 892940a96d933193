"""Filling a prompt's {{variables}}.

Substitution is one pass and nothing else is syntax, so values and all other braces stay as typed.
"""

import re
from collections.abc import Iterable, Mapping

from studio.core.limits import MAX_PROMPT_CHARACTERS, require_at_most
from studio.core.project import Message, Prompt

# Quotes are left out so that doubled braces around JSON are not taken for a variable.
VARIABLE = re.compile(r"""\{\{ {0,8}([^\s{}"](?:[^\n{}"]{0,98}[^\s{}"])?) {0,8}\}\}""")


def placeholder(name: str) -> str:
    return "{{" + name + "}}"


def is_variable_name(name: str) -> bool:
    return VARIABLE.findall(placeholder(name)) == [name]


def variables(prompts: Iterable[Prompt]) -> list[str]:
    """The names that the prompts use, in order of first use."""
    texts = (message.content for prompt in prompts for message in prompt.messages)
    return list(dict.fromkeys(name for text in texts for name in VARIABLE.findall(text)))


def render(prompt: Prompt, values: Mapping[str, str]) -> tuple[Message, ...]:
    """The messages for one case. Blank ones are left out; a variable with no value stays."""
    size = sum(
        len(values.get(name, ""))
        for message in prompt.messages
        for name in VARIABLE.findall(message.content)
    )
    require_at_most(
        f"Filled in, the prompt “{prompt.name}”", size, MAX_PROMPT_CHARACTERS, "characters"
    )
    return tuple(
        Message(message.role, VARIABLE.sub(lambda use: values.get(use[1], use[0]), message.content))
        for message in prompt.messages
        if message.content.strip()
    )
