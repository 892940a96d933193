"""Comparing the value that a model gave for an argument with one that a case accepts."""

from functools import partial
from typing import Any

import regex

from studio.core.cases.call_text import ANYTHING
from studio.scoring.readers.json_text import value_text
from studio.scoring.readers.labels import parse_yes_no
from studio.scoring.readers.numbers import parse_number
from studio.scoring.readers.text import text_key
from studio.scoring.readers.values import same_value

Schema = dict[str, Any]
TYPE_WORDS = {
    "string": "text",
    "integer": "a whole number",
    "number": "a number",
    "boolean": "yes or no",
    "array": "a list",
    "object": "a group of values",
    "null": "empty",
}
# Between digits these marks mean something, and so does a minus sign or a point before a number.
_SEPARATOR = regex.compile(r"(?<!\d)[ _,]|[ _,./-](?!\d)|(?<=\p{L})[./-]")
# In a mail address, a path or a file's name, every mark counts.
_ADDRESS = regex.compile(r"\w@\w|^[~.]*[/\\]|\w[/\\]\p{L}|\w\.\p{L}{2,5}$")
_IMPLIED_TIMES = regex.compile(r"(?<=\d ?)\*(?= ?[\p{L}(])")


def declared_types(schema: object) -> list[str]:
    """The JSON types that the schema allows, or none if it does not say."""
    if not isinstance(schema, dict):
        return []
    if isinstance(options := schema.get("anyOf") or schema.get("oneOf"), list):
        found = list(map(declared_types, options))
        return [name for names in found for name in names] if all(found) else []
    stated = schema.get("type")
    names = stated if isinstance(stated, list) else [stated]
    return [name for name in names if isinstance(name, str) and name in TYPE_WORDS]


def json_type(value: object) -> str:
    if isinstance(value, float):
        return "integer" if value.is_integer() else "number"
    names = {str: "string", bool: "boolean", int: "integer", list: "array", dict: "object"}
    return names.get(type(value), "null")


def has_declared_type(value: object, schema: object) -> bool:
    """A program receives the call, so the text "5" will not do for the number 5."""
    allowed, own = declared_types(schema), json_type(value)
    if allowed and own not in allowed and not (own == "integer" and "number" in allowed):
        return False
    if not isinstance(schema, dict):
        return True
    if isinstance(value, list):
        return all(has_declared_type(item, schema.get("items")) for item in value)
    if isinstance(value, dict) and isinstance(inner := schema.get("properties"), dict):
        return all(has_declared_type(each, inner.get(key)) for key, each in value.items())
    return True


def same_argument(given: object, wanted: object, *, lenient: bool = False) -> bool:
    """`wanted` may have been typed as a word, so it is read as whatever `given` is.

    If `lenient`, separators are ignored even in an address, as BFCL's own checker does.
    """
    same = partial(same_argument, lenient=lenient)
    if wanted == ANYTHING:
        return True
    if isinstance(given, list):
        items = wanted if isinstance(wanted, list) else [wanted]
        return len(given) == len(items) and all(map(same, given, items))
    if isinstance(given, dict) and isinstance(wanted, dict):
        return given.keys() == wanted.keys() and all(
            same(given[key], value) for key, value in wanted.items()
        )
    if isinstance(given, bool) and isinstance(wanted, str):
        return given is parse_yes_no(wanted)
    if isinstance(given, str) and isinstance(wanted, str | int | float):
        text = value_text(wanted)
        is_address = not lenient and any(map(_ADDRESS.search, (given, text)))
        same_words = not is_address and _words(given) == _words(text) != ""
        return same_words or same_value(given, text, match_case=False)
    return same_value(given, wanted, match_case=False)


def _words(text: str) -> str:
    """A formula is the same however its powers and coefficients are spelt: 2*x**2 is 2x^2."""
    return _SEPARATOR.sub("", _IMPLIED_TIMES.sub("", text_key(text.replace("**", "^"))))


def objection_to_value(wanted: object, schema: Schema) -> str:
    """Words that follow “must be”, if no valid call could have this value."""
    if wanted == ANYTHING:
        return ""
    if isinstance(options := schema.get("enum"), list) and options:
        if any(same_argument(option, wanted) for option in options):
            return ""
        return f"one of {', '.join(map(value_text, options[:20]))}"
    allowed = declared_types(schema)
    if not allowed or any(_can_be(name, wanted) for name in allowed):
        return ""
    return TYPE_WORDS[allowed[0]]


def _can_be(type_name: str, wanted: object) -> bool:
    if type_name == "array" or has_declared_type(wanted, {"type": type_name}):
        return True
    if type_name == "string":
        return isinstance(wanted, int | float)
    if not isinstance(wanted, str):
        return False
    if type_name == "boolean":
        return parse_yes_no(wanted) is not None
    number = parse_number(wanted) if type_name in ("number", "integer") else None
    return number is not None and (type_name == "number" or number.denominator == 1)
