"""Calls as a person writes them in a cell: `set_light(room=kitchen | the kitchen, on=yes)`."""

import json
import re
from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeVar

from studio.core.limits import MAX_NESTING
from studio.core.setup.tools import ExpectedCall, ToolCall

NOTHING_EXPECTED = "(nothing)"  # in a cell of calls or a field, where a blank means “not scored”
LEFT_OUT = "(left out)"  # stands for "" among an argument's accepted values
ANYTHING = "(anything)"

T = TypeVar("T")
NAME = re.compile(r"\w[\w./-]*")
_SPACE = re.compile(r"\s*")
_BETWEEN_CALLS = re.compile(r"[\s;,]*")
_QUOTED = re.compile(r""""(?:[^"\\]++|\\.)*+"|'[^']*+'(?=\s*+(?:[,|:)\]}]|$))|“[^”]*+”""", re.S)
_NEXT_ARGUMENT = re.compile(r""",\s*+(?:(?:\w[\w./-]*+|"[^"]{0,200}")\s*+=|\))""")
_NUMBER = re.compile(r"-?\d{1,300}(\.\d+)?(e[-+]\d+)?", re.ASCII)
_NO_CALL = ("none", "nothing", "no action", "no actions", "no call")
_WORDS = {"true": True, "false": False, "null": None}
_ONLY_COMMAS = re.compile(r"\w[\w .]*+,[\w .,]*\w")
_NEEDS_QUOTES = re.compile(r"""[,|;=()\[\]{}\n\r]|^[\s"'“]|\s$|^$""")


def plain_value(text: str) -> Any:
    """What a bare word stands for. 007 and 1.50 stay text, since a number would lose a digit."""
    if found := _NUMBER.fullmatch(text):
        number = float(text) if found[1] or found[2] else int(text)
        return number if repr(number) in (text, text.replace(".0e", "e")) else text
    return _WORDS.get(text, text)


def format_value(value: Any) -> str:
    if isinstance(value, list):
        return f"[{', '.join(map(format_value, value))}]"
    if isinstance(value, dict):
        pairs = (f"{_format_name(key)}: {format_value(each)}" for key, each in value.items())
        return f"{{{', '.join(pairs)}}}"
    if isinstance(value, str) and not _NEEDS_QUOTES.search(value) and plain_value(value) == value:
        return value
    return json.dumps(value, ensure_ascii=False)


def format_accepted(values: Iterable[Any], *, bare_commas: bool = False) -> str:
    """`bare_commas` leaves out the quotes around a text such as 12,50, which reads back the same.
    Elsewhere they stay, because that spelling is stored and sent to models."""

    def spelt(value: Any) -> str:
        is_plain = bare_commas and isinstance(value, str) and _ONLY_COMMAS.fullmatch(value)
        if value == ANYTHING or is_plain:
            return str(value)
        return LEFT_OUT if value == "" else format_value(value)

    return " | ".join(map(spelt, values))


def _format_name(name: str) -> str:
    return name if NAME.fullmatch(name) else json.dumps(name, ensure_ascii=False)


def is_unparsed(call: ExpectedCall) -> bool:
    """Whether it only holds a cell's text, which could not be read as calls."""
    return not (call.arguments or NAME.fullmatch(call.name))


def format_calls(
    calls: Sequence[ExpectedCall], between: str = "; ", *, bare_commas: bool = False
) -> str:
    def spelt(call: ExpectedCall) -> str:
        pairs = (
            f"{_format_name(name)}={format_accepted(values, bare_commas=bare_commas)}"
            for name, values in call.arguments.items()
        )
        return call.name if is_unparsed(call) else f"{_format_name(call.name)}({', '.join(pairs)})"

    return between.join(map(spelt, calls)) or NOTHING_EXPECTED


def as_expected(calls: Iterable[ToolCall]) -> tuple[ExpectedCall, ...]:
    """Expect exactly these calls."""
    return tuple(
        ExpectedCall(call.text)
        if isinstance(call.arguments, str)
        else ExpectedCall(call.name, {name: [value] for name, value in call.arguments.items()})
        for call in calls
    )


def parse_calls(text: str) -> tuple[ExpectedCall, ...] | None:
    """Return None unless the whole text is calls, or the word for none."""
    if text.strip().casefold() == NOTHING_EXPECTED:
        return ()
    reader, calls = CallParser(text), []
    try:
        while not reader.at_end(_BETWEEN_CALLS):
            calls.append(reader.call())
    except ValueError:
        return None
    return tuple(calls) or None


def calls_in_cell(text: str) -> tuple[ExpectedCall, ...] | None:
    """A text that cannot be read is kept as the name of a call, so that no typing is lost."""
    if not text.strip():
        return None
    if text.strip().strip("().").casefold() in _NO_CALL and not text.strip().endswith("()"):
        return ()
    calls = parse_calls(text)
    return (ExpectedCall(text.strip()),) if calls is None else calls


def parse_accepted(text: str) -> list[Any]:
    """Read one argument's accepted values. A text that cannot be read is the one value."""
    reader = CallParser(text)
    try:
        values = reader.accepted(ends="|")
    except ValueError:
        return [text.strip()]
    return values if reader.at_end() else [text.strip()]


class CallParser:
    """Reads from a place in a text. Its methods raise ValueError where the spelling is wrong."""

    def __init__(self, text: str, at: int = 0) -> None:
        self._text, self.at = text, at

    def at_end(self, skipping: re.Pattern[str] = _SPACE) -> bool:
        self._match(skipping)
        return self.at >= len(self._text)

    def call(self) -> ExpectedCall:
        name = self._name()
        self._require("(")
        pairs = self._listed(")", lambda: self._named("=", self.accepted))
        if len(dict(pairs)) < len(pairs):
            raise ValueError("an argument is given twice")
        return ExpectedCall(name, dict(pairs))

    def accepted(self, ends: str = "|)") -> list[Any]:
        values = [self._value(ends, 0)]
        while self._take("|"):
            values.append(self._value(ends, 0))
        return values

    def _match(self, pattern: re.Pattern[str]) -> str:
        found = pattern.match(self._text, self.at)
        self.at = found.end() if found else self.at
        return found[0] if found else ""

    def _take(self, mark: str) -> bool:
        found = not self.at_end() and self._text[self.at] == mark
        self.at += found
        return found

    def _require(self, mark: str) -> None:
        if not self._take(mark):
            raise ValueError(f"{mark} is missing")

    def _listed(self, end: str, read: Callable[[], T]) -> list[T]:
        items = []
        while not self._take(end):
            items.append(read())
            if not self._take(","):
                self._require(end)
                break
        return items

    def _named(self, mark: str, read: Callable[[], T]) -> tuple[str, T]:
        name = self._name()
        self._require(mark)
        return name, read()

    def _name(self) -> str:
        self._match(_SPACE)
        if (name := self._quoted()) is None and not (name := self._match(NAME)):
            raise ValueError("a name is missing")
        return name

    def _quoted(self) -> str | None:
        if not (text := self._match(_QUOTED)):
            return None
        value = json.loads(text, strict=False) if text[0] == '"' else text[1:-1]
        return str(value.encode().decode())  # which refuses half of a surrogate pair

    def _value(self, ends: str, depth: int) -> Any:
        if depth > MAX_NESTING:
            raise ValueError("the nesting is too deep")
        if self._take("["):
            return self._listed("]", lambda: self._value(",]", depth + 1))
        if self._take("{"):
            return dict(
                self._listed("}", lambda: self._named(":", lambda: self._value(",}", depth + 1)))
            )
        if (quoted := self._quoted()) is not None:
            return quoted
        if not (word := self._bare(ends)):
            raise ValueError("a value is missing")
        special = {LEFT_OUT: "", ANYTHING: ANYTHING}
        return special.get(word.casefold(), plain_value(word))

    def _bare(self, ends: str) -> str:
        """A comma ends an argument only before the next one, so `city=Paris, France` is whole."""
        start, open_brackets = self.at, 0
        while self.at < len(self._text):
            mark = self._text[self.at]
            ends_here = mark in ends or (
                mark == "," and ")" in ends and _NEXT_ARGUMENT.match(self._text, self.at)
            )
            if ends_here and open_brackets <= 0:
                break
            open_brackets += (mark == "(") - (mark == ")")
            self.at += 1
        return self._text[start : self.at].strip()
