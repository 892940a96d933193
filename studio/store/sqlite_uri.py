"""The address by which SQLite opens a file without creating it."""

from pathlib import PurePath
from typing import Literal


def sqlite_uri(absolute: PurePath, mode: Literal["ro", "rw"]) -> str:
    place = absolute.as_uri().removeprefix("file://")
    # SQLite refuses file://server/share, so a network share's server goes into the path.
    return f"file://{place if place.startswith('/') else '//' + place}?mode={mode}"
