"""Compiling a regular expression, unless it is too large once its repeats are written out.

The regex library writes them out when it compiles, so nested ones could fill the memory.
"""

import re

import regex

from studio.core.errors import InputError
from studio.core.formatting import shortened
from studio.core.limits import MAX_PATTERN_SIZE

_TOKEN = re.compile(
    r"\\[pPN]\{[^{}()]*\}|\\.|\[\^?\]?(?:\\.|[^\\\]])*\]|\{(?P<times>\d+)(?:,\d*)?\}|.", re.DOTALL
)
# With these a bracket may not be what it seems: comments, verbose mode, and sets inside sets.
_UNUSUAL = re.compile(r"\(\?#|\(\?[\w-]*(?:x|V1)|\[:")


def written_out_size(pattern: str, most: int) -> int:
    """Repeats that follow each other add up, and nested ones multiply. It stops above `most`."""
    if len(pattern) > most:
        return len(pattern)
    if _UNUSUAL.search(pattern):
        return _size_if_all_nested(pattern, most)
    outer: list[int] = []  # the size before each group that is still open
    size = last = 0  # `last` is the size of what a repeat would apply to
    for token in _TOKEN.finditer(pattern):
        if token["times"]:
            extra = last * (_times(token["times"]) - 1)
            size, last = size + extra, last + extra
        elif token[0] == "(":
            outer.append(size)
        elif token[0] == ")" and outer:
            last = size - outer.pop()
        else:
            size, last = size + 1, 1
        if size > most:
            break
    return size


def _size_if_all_nested(pattern: str, most: int) -> int:
    size = 1
    for digits in re.findall(r"\{\s*(\d[\d\s]*)", pattern):
        size = min(size * _times("".join(digits.split())), most + 1)
    return size + len(pattern)


def _times(digits: str) -> int:
    return int(digits.lstrip("0")[:9] or 1)


def compiled(text: str) -> regex.Pattern[str]:
    if written_out_size(text, MAX_PATTERN_SIZE) > MAX_PATTERN_SIZE:
        raise InputError(f"Written out, the pattern is over {MAX_PATTERN_SIZE:,} characters long.")
    try:
        return regex.compile(text)
    except (regex.error, RecursionError, ValueError) as error:
        raise InputError(f"“{shortened(text, 60)}” is not a pattern: {error}.") from error
