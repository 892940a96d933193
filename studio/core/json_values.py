"""Checking values that are to be stored as JSON."""

import re
from math import isfinite
from typing import Any

from studio.core.limits import MAX_NESTING


def is_storable(value: Any, depth: int = 0) -> bool:
    """Whether the value would come back from JSON as it is."""
    if isinstance(value, dict | list):
        parts = [*value, *value.values()] if isinstance(value, dict) else value
        return depth < MAX_NESTING and all(is_storable(part, depth + 1) for part in parts)
    if isinstance(value, str):
        return not re.search("[\ud800-\udfff]", value)
    return not isinstance(value, float) or isfinite(value)
