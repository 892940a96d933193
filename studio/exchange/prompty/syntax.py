"""What reading and writing a Prompty file's body have in common."""

import re

ROLE_LINE = re.compile(
    r"^[ \t]*+(?:#[ \t]*+)?(system|user|assistant|developer|function|tool)"
    r"(?:\[[^\]\n]*\])?[ \t]*:[ \t]*$",
    re.IGNORECASE | re.MULTILINE,
)


def jinja_literal(text: str) -> str:
    """The text as a Jinja expression, so that it is not taken for syntax."""
    return "{{ '" + text + "' }}"
