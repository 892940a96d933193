"""What to call a case in charts and reports, where its name may be only a number."""

import re
from os.path import commonprefix

from studio.core.setup.project import Case, Scenario

# "Case 4", "1002", "T-1002", "Mercury_7175875", a UUID, and a copy of any of them.
_IDENTIFIER = re.compile(
    r"((case|row|item|question|test|example|ticket|id|no\.?) #?)?"
    r"([\w#./:-]*\d+|(?=.*\d)[\da-f-]{8,})( \(copy\))*",
    re.IGNORECASE | re.ASCII,
)
_LONGEST_IDENTIFIER = 60


def is_bare_id(name: str) -> bool:
    """Whether the name says nothing about what the case asks."""
    name = name.strip()
    return not name or (len(name) <= _LONGEST_IDENTIFIER and bool(_IDENTIFIER.fullmatch(name)))


def case_title(scenario: Scenario, case: Case, most: int = 60) -> str:
    """Return the case's name or, if that is a bare id, at most `most` characters of its text."""
    if not is_bare_id(case.name):
        return case.name
    cases = scenario.cases
    samples = (*cases[:2], *cases[len(cases) // 2 :][:1], *cases[-1:])
    others = [each for each in samples if each.values != case.values]
    pictures = {name: file.name for name, file in case.files.items() if file.pictures}
    texts = [
        _own_part(text, [each.values.get(name, "") for each in others], most)
        for name, text in case.values.items()
        if name not in pictures
    ]
    named_otherwise = (each for each in pictures.values() if each.rpartition(".")[0] != case.name)
    return excerpt(max(texts, key=len, default="") or next(named_otherwise, ""), most) or case.name


def values_in_brief(case: Case) -> list[str]:
    """The case's values for a line of a table, with a document's name in place of its text."""
    return [case.files[n].name if n in case.files else text for n, text in case.values.items()]


def excerpt(text: str, most: int) -> str:
    """Return the start of the text on one line, cut between words where that loses little."""
    words = text.split(maxsplit=most)
    line = " ".join(word[: most + 1] for word in words)
    if len(line) <= most:
        return line
    whole_words = line[:most].rpartition(" ")[0]
    return (whole_words if len(whole_words) > most * 0.6 else line[: most - 1]).rstrip(",;:.") + "…"


def _own_part(text: str, others: list[str], most: int) -> str:
    """Leave out a text that the other cases have too, or a long start that they share."""
    shared = commonprefix([text, *others]) if others else ""  # noqa: RUF071 (texts, not paths)
    if shared == text and all(text == other for other in others):
        return ""
    if len(shared) < most / 2:
        return text.strip()
    rest = text[max(shared.rfind(" "), shared.rfind("\n")) + 1 :].strip()
    return f"…{rest}" if rest and rest != text.strip() else text.strip()
