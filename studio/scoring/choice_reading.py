"""Which choice a written answer picks."""

import re
from collections.abc import Sequence

from studio.core.choices import LETTERS

MOST_READ = 4000  # characters, from each end
_MARKUP = re.compile(r"\\(?:boxed|text|textbf|mathrm)\b|\\[()\[\]]|[*$`_{}]")
_ALONE = re.compile(r"\W*(?:(?:answer|option|choice)\W*)?([a-z])\W*", re.IGNORECASE)
# A capital on its own, or any letter in brackets. “A” and “I” before a word are words themselves.
_LETTER = (
    r"(?:\((?P<bracketed>[A-Za-z])\)|(?<![\w'’°/-])(?<!\w\.)"
    r"(?!(?:A|I) (?!(?:is|and|or|because|as|since|seems|looks)\b)[a-z])"
    r"(?P<bare>[A-Z])(?![\w'’+#/-]|\.\w))"
)
_LETTERS = re.compile(_LETTER)
_STATED = re.compile(
    r"(?i:\b(?:answer|choice|option)(?:\s+(?:is|would be|must be|should be))?\W{0,6}?"
    r"(?:(?:option|choice) )?)"
    rf"(?:{_LETTER}|(?P<small>[a-z])(?=[.)]?\s*$))"
    r"(?P<hedged>\)?\s*(?:or|and|/|,)\s*\(?[A-Z]\b(?! [a-z]))?"
)
_OPENING = re.compile(r"\W*([A-Z])[.):](?:\s|$)")
_DENIED = re.compile(
    r"(?i:\bnot|n't|\brather than) (?i:option |choice )?\(?[A-Z]\b\)?"
    r"|(?i:\b(?:option|choice) )?\(?\b[A-Z]\)? (?i:is (?:not|wrong|incorrect|false)|isn't)"
)


def _plain(text: str) -> str:
    return " ".join(_MARKUP.sub("", text).split())


def _words(text: str) -> str:
    return _plain(text).strip(" .!\"'“”").casefold()


def read_choice(answer: str, choices: Sequence[str]) -> int | None:
    """The position among `choices` as they were shown; None if it names none, or several."""
    if len(answer) > 2 * MOST_READ:
        answer = f"{answer[:MOST_READ]} … {answer[-MOST_READ:]}"
    text, offered = _plain(answer), LETTERS[: len(choices)]
    if (alone := _ALONE.fullmatch(text[:60])) and len(text) <= 60 and alone[1].upper() in offered:
        return offered.index(alone[1].upper())
    worded = [_words(choice) for choice in choices]
    if _words(text) in filter(None, worded):
        return worded.index(_words(text))

    # The words of a choice are taken out first: the C of “vitamin C” is no letter.
    quoted = []
    for at in sorted(range(len(choices)), key=lambda at: -len(worded[at])):
        if len(worded[at]) > 1 or worded[at].isdigit():
            whole = rf"(?<!\w)(?<!\d[.,]){re.escape(worded[at])}(?!\w|[.,]\d)"
            text = re.sub(rf"(?i)(?:\bnot|n't) {whole}", "…", text)
            text, times = re.subn(whole, "…", text, flags=re.IGNORECASE)
            quoted += [at] * bool(times)
    text = _DENIED.sub("…", text)

    def letter(found: re.Match[str]) -> str:
        return str(found["bracketed"] or found["bare"] or found.groupdict().get("small")).upper()

    stated = [found for found in _STATED.finditer(text) if letter(found) in offered]
    conclusions = [found for found in stated if found[0].lower().startswith("answer")]
    if conclusions:
        return None if conclusions[-1]["hedged"] else offered.index(letter(conclusions[-1]))
    named = {letter(found) for found in _LETTERS.finditer(text)} & set(offered)
    listed = re.findall(r"(?<!\S)([A-Z])[.)] …", text)  # a model may only copy the list out
    if (opening := _OPENING.match(text)) and opening[1] in offered and len(set(listed)) < 2:
        return offered.index(opening[1])
    picks = [offered.index(each) for each in named] or quoted
    return picks[0] if len(picks) == 1 else None
