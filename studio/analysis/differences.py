"""How one text differs from another, word by word."""

import re
from typing import Literal

from rapidfuzz.distance import Indel

Change = Literal["same", "removed", "added"]


def word_changes(old: str, new: str) -> list[tuple[Change, str]]:
    before, after = (re.findall(r"\w+ ?|\W", text) for text in (old, new))
    numbers = {word: n for n, word in enumerate({w.rstrip(" ") for w in (*before, *after)})}
    ids = ([numbers[word.rstrip(" ")] for word in words] for words in (before, after))
    changes: list[tuple[Change, str]] = []
    for step in Indel.opcodes(*ids):
        if step.tag == "delete":
            # What was removed reads better before what took its place.
            at = len(changes) - (bool(changes) and changes[-1][0] == "added")
            changes.insert(at, ("removed", "".join(before[step.src_start : step.src_end])))
        else:
            text = "".join(after[step.dest_start : step.dest_end])
            changes.append(("same" if step.tag == "equal" else "added", text))
    return changes
