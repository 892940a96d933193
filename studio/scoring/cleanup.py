"""Steps applied to the answer and the expected answers alike before they are compared."""

import unicodedata
from collections.abc import Callable, Collection
from dataclasses import dataclass

import regex

from studio.scoring.readers.text import without_look_alikes, without_thinking

_QUOTE_PAIRS = {*"\"\" '' `` “” ‘’ „“ „” ”” ‚‘ «» »« ‹› 「」 『』".split()}  # noqa: SIM905
_APOSTROPHE = regex.compile(r"(?<=\w)['’](?=\w)")
_FENCE_START = regex.compile(r"(```++|~~~++)(?:[\w+#. -]*+\r?\n)?")
_WORD_START = regex.compile(
    r"(?<=[\p{Ll}\p{Nd}])(?=\p{Lu})"  # get|User
    r"|(?<=\p{Lu})(?=\p{Lu}\p{Ll})"  # HTTP|Server
    r"|[_-]+"
)


def split_identifiers(text: str) -> str:
    return _WORD_START.sub(" ", text).strip()


def _unfenced(text: str) -> str:
    if not (start := _FENCE_START.match(text)):
        return text
    # The marks may also stand inside the block, so those that start or end a line come first.
    fence, rest = start[1], text[start.end() :]
    ends = (rest.find(f"\n{fence}"), f"{rest}\n".find(f"{fence}\n"), rest.find(fence))
    return rest[: next((end for end in ends if end >= 0), None)].strip()


def trim_quotes(text: str) -> str:
    text = _unfenced(text)
    if bold := regex.fullmatch(r"\*\*([^*]+)\*\*", text):
        text = bold[1].strip()
    for _ in range(3):  # as in "`name`"
        inside = text[1:-1]
        # "one" or "two" starts and ends with a quote, yet is not quoted.
        if len(text) < 2 or text[0] + text[-1] not in _QUOTE_PAIRS:
            break
        if text[-1] in _APOSTROPHE.sub("", inside):
            break
        text = inside.strip()
    return text


def first_line(text: str) -> str:
    return text.splitlines()[0].strip() if text else text


@dataclass(frozen=True, slots=True)
class CleanupStep:
    title: str
    explanation: str
    apply: Callable[[str], str]


CLEANUP_STEPS = {
    "trim-quotes": CleanupStep(
        "Ignore quotation marks and formatting",
        "“refund” in quotation marks, or in bold, becomes refund.",
        trim_quotes,
    ),
    "first-line": CleanupStep(
        "Keep the first line only", "Drops what a model adds below its answer.", first_line
    ),
    "trim-full-stop": CleanupStep(
        "Ignore a final full stop",
        "“Billing.” counts as “Billing”.",
        lambda text: text.rstrip(".!。！． "),
    ),
    "split-identifiers": CleanupStep(
        "Split joined names into words", "getUserById becomes get User By Id.", split_identifiers
    ),
    "ignore-case": CleanupStep(
        "Ignore letter case",
        "Billing counts as billing, and a curly apostrophe as a straight one.",
        lambda text: without_look_alikes(text).casefold(),
    ),
}

# The order matters: splitting identifiers needs the letter case, for example. Quotes are trimmed
# twice, as other steps can uncover them, and so is a full stop, which may be inside or outside.
_ORDER = (
    *("trim-quotes", "first-line", "trim-full-stop", "trim-quotes", "trim-full-stop"),
    *("split-identifiers", "ignore-case"),
)


def clean(text: str, steps: Collection[str]) -> str:
    # An accented letter can be stored as one character or as two; people see no difference.
    text = unicodedata.normalize("NFC", without_thinking(text)).replace("\r\n", "\n")
    for name in _ORDER:
        if name in steps:
            text = CLEANUP_STEPS[name].apply(text)
    return text


def trimmed(text: str, steps: Collection[str]) -> str:
    """Clean a text for checks and judges, which need its words as they were written."""
    return clean(text, [step for step in steps if step not in ("split-identifiers", "ignore-case")])
