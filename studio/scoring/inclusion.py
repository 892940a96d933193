"""The metric that looks for the expected answer inside a longer reply."""

from studio.scoring.readers.label_keys import label_key
from studio.scoring.readers.labels import read_label

LONGEST_READ = 200  # characters; a longer expected answer does not appear in a reply by luck


def contains_expected(answer: str, expected: str) -> float:
    """Reads a short answer as a label, so that “15 days” and “not 5 days” fail for “5 days”."""
    key = label_key(expected)
    if answer == expected or not key or key.rstrip("?!.") not in label_key(answer):
        return float(answer == expected)
    return float(len(expected) > LONGEST_READ or read_label(answer, (expected,)) is not None)
