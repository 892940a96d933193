"""Checking JSON against a schema, which may come from someone else's file.

Nothing that a schema refers to is fetched, and a check that takes too long is given up.
"""

import json
from collections.abc import Iterator
from contextvars import ContextVar
from functools import lru_cache
from time import monotonic
from typing import Any

from studio.core.errors import InputError
from studio.core.formatting import shortened, when
from studio.core.limits import MAX_PATTERN_SECONDS
from studio.scoring.pattern_size import compiled

_ENDS_AT: ContextVar[float] = ContextVar("when the check is given up")


@lru_cache(maxsize=256)
def schema_validator(text: str) -> Any:
    """Raises `InputError` if the text is no schema that can be used."""
    # These take a while to import, and few projects have a schema.
    from jsonschema import Draft7Validator, SchemaError, ValidationError, validators
    from referencing import Registry

    try:
        schema = json.loads(text)
        usual = (
            validators.validator_for(schema, Draft7Validator)
            if isinstance(schema, dict)
            else Draft7Validator
        )
        usual.check_schema(schema)
    except SchemaError as error:
        raise InputError(f"The JSON schema has a fault: {shortened(error.message, 120)}.") from None
    except (ValueError, TypeError, AttributeError, RecursionError):
        raise InputError("The JSON schema is not valid JSON between { and }.") from None
    keys = set(_keys(schema))
    if "patternProperties" in keys:  # the library would match these without a time limit
        raise InputError("The JSON schema uses “patternProperties”, which is not supported.")

    def pattern(validator: Any, given: str, value: object, _: object) -> Iterator[Exception]:
        if isinstance(value, str) and not compiled(given).search(value, timeout=_time_left()):
            yield ValidationError(f"{value!r} does not match {given!r}")

    def reference(*arguments: object) -> Any:
        _time_left()
        return usual.VALIDATORS["$ref"](*arguments)

    limited = validators.extend(usual, {"pattern": pattern, "$ref": reference})
    # With “$schema” in a part, the library would go back to its own class for that part.
    return limited(_without_dialect(schema), registry=Registry())


def _keys(value: object) -> Iterator[str]:
    if isinstance(value, dict):
        yield from value
    for inner in (
        value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    ):
        yield from _keys(inner)


def _without_dialect(value: Any) -> Any:
    if isinstance(value, dict):
        kept = (k for k in value if k != "$schema" or not isinstance(value[k], str))
        return {k: value[k] if k in ("const", "enum") else _without_dialect(value[k]) for k in kept}
    return list(map(_without_dialect, value)) if isinstance(value, list) else value


def _time_left() -> float:
    if (left := _ENDS_AT.get() - monotonic()) <= 0:
        raise TimeoutError
    return left


def schema_fault(schema: str, data: object) -> str:
    """Say how the data strays from it, or return "". Raises `InputError` if it cannot."""
    from referencing.exceptions import Unresolvable

    validator = schema_validator(schema)
    _ENDS_AT.set(monotonic() + MAX_PATTERN_SECONDS)
    try:
        error = next(validator.iter_errors(data), None)
    except (TimeoutError, RecursionError):
        raise InputError("Checking against the schema took too long. Simplify it.") from None
    except Unresolvable as missing:
        raise InputError(f"The schema refers to “{missing.ref}”, which is not in it.") from None
    if error is None:
        return ""
    if error.validator == "const" and not error.path:
        return "It is not the expected JSON."
    place = ".".join(map(str, error.path))
    where = when(place, f" at “{place}”")
    return f"It does not fit the schema{where}: {shortened(error.message, 120)}."
