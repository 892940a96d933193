"""Which choice a written answer picks."""

from collections.abc import Sequence

import regex

from studio.core.cases.choices import LETTERS
from studio.scoring.readers.json_text import json_answer
from studio.scoring.readers.marked_answers import ANSWER_WORDS, LINK, boxed
from studio.scoring.readers.negation import DENIES_NEXT, DENIES_PREVIOUS
from studio.scoring.readers.text import without_look_alikes, without_thinking

MOST_READ = 4000  # characters, from each end
_GONE = "…"
_MARKUP = regex.compile(r"\\(?:boxed|text|textbf|mathrm)\b|\\[()\[\]]|[*$`_{}]")
# Chinese, Japanese, Korean and Thai put no space around a letter.
_UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Thai}]"
_BESIDE_A_LETTER = regex.compile(rf"(?<={_UNSPACED})(?=[A-Za-z(])|(?<=[A-Za-z)])(?={_UNSPACED})")
_ALONE = regex.compile(r"\W*(?:(?:answer|option|choice)\W*)?([a-z])\W*", regex.IGNORECASE)
# After one of these words, “A” is a letter. Before any other it is an article, as “I” is a pronoun.
_AFTER_A_LETTER = (
    "is|was|and|or|because|as|since|seems|looks|based|given|which|here|for|in|due|according|but|so"
)
_LETTER = (
    r"(?:\((?P<bracketed>[A-Za-z])\)|(?<![\w'’°/-])(?<!\w\.)"
    rf"(?!(?:A|I) (?!(?:{_AFTER_A_LETTER})\b)[a-z])(?P<bare>[A-Z])(?![\w'’+#/-]|\.\w))"
)
_HEDGE = r"(?P<hedged>\)? ?(?:or|and|/|,) ?\(?[A-Z](?![\w'’]| [a-z]))?"
_OPTION = r"(?:(?:la |die |l')?(?:option|choice|answer|opción|opção|opzione|вариант)|la|选项|選項)"
_LETTERS = regex.compile(_LETTER)
# “The answer is B” states a pick. “Answer B would be…” only speaks of a choice.
_STATED = regex.compile(
    rf"(?i:(?:(?<!\p{{Latin}})(?:{ANSWER_WORDS}|(?:correct|best|right) (?:choice|option))"
    rf"(?:{LINK}|\s*[:=-]|$)"
    rf"|(?<!不)(?:[故应應]|所以|因此)[选選][择擇]?)\W{{0,6}}?(?:{_OPTION} )?)"
    rf"(?:{_LETTER}|(?P<small>[a-z])(?=\)|\.?$)){_HEDGE}",
    regex.MULTILINE,
)
_PRAISED = regex.compile(rf"{_LETTER}\)? is (?:the )?(?:correct|right|best|answer)\b")
_OPENING = regex.compile(r"\W*(?:([A-Z])[.):]|([a-z])\)|([A-Z])$)(?:\s|$)", regex.MULTILINE)
_WALK_THROUGH = regex.compile(r"A[.):] [^…].*\nB[.):] ", regex.DOTALL)
# These words may stand between a denial and what it denies, as in “I don't think it is B”.
_BETWEEN = (
    r"(?:to|be|think|believe|say|choose|pick|select|possibly|that|it|it's|is|es|è|é|ser|être)"
)
_DENIAL_BEFORE = (
    rf"(?i:(?:{DENIES_NEXT}|\bno (?:es|puede)|\bnon)"
    rf"(?: {_BETWEEN}){{0,4}}(?: the answer is)?) "
)
_DENIAL_AFTER = rf" (?i:{DENIES_PREVIOUS})"
_ONE = rf"(?:(?i:{_OPTION}s?) )?\(?\b[A-Z]\b\)?"
_JOINED = r"(?:,? (?:or|nor|and|oder|noch|und|ni|ou|或|和) | ?[/、] ?)"
_DENIED = regex.compile(
    rf"{_DENIAL_BEFORE}{_ONE}(?:(?:, {_ONE}){{0,8}}{_JOINED}{_ONE}(?! is\b)){{0,8}}"
    rf"|(?:{_ONE}(?:, {_ONE}){{0,8}}{_JOINED})?{_ONE}{_DENIAL_AFTER}"
)
_DENIED_HERE = regex.compile(_DENIAL_BEFORE, regex.REVERSE)
_THEN_DENIED = regex.compile(_DENIAL_AFTER)
# Choices such as these are also everyday words, as in “I have no idea”.
_EVERYDAY = {"no", "yes", "true", "false", "right", "wrong", "none", "one", "all", "both", "not"}


def _plain(text: str) -> str:
    text = _BESIDE_A_LETTER.sub(" ", _MARKUP.sub("", without_look_alikes(text)))
    lines = (" ".join(line.split()) for line in text.splitlines())
    return "\n".join(filter(None, lines))


def _words(text: str) -> str:
    return _plain(text).strip(" \"'“”").rstrip(".!").casefold()


def _letter(found: regex.Match[str]) -> str:
    groups = found.groupdict()
    return str(groups["bracketed"] or groups["bare"] or groups["small"]).upper()


def _only_a_choice(answer: str, choices: Sequence[str]) -> int | None:
    for tidy in (str.strip, _words):  # “polish” is not “Polish”, where both are offered
        texts = [tidy(choice) for choice in choices]
        if tidy(answer) in filter(None, texts):
            return texts.index(tidy(answer))
    return None


def _without_choices(text: str, choices: Sequence[str]) -> tuple[str, list[int]]:
    """Blank out quoted choices, so “vitamin C” is not read as C. Also list those affirmed."""
    quoted, worded = [], [_words(choice) for choice in choices]
    for at in sorted(range(len(choices)), key=lambda at: -len(worded[at])):
        if len(worded[at]) > 1 or worded[at].isdigit():
            whole = rf"(?<![\w.-])(?<!\d,){regex.escape(worded[at])}(?!\w|[.,]\d)"
            whole += r"(?! ?\w)" if worded[at] in _EVERYDAY else ""
            if worded[at] not in text.casefold():
                continue
            uses = list(regex.finditer(whole, text, flags=regex.IGNORECASE))
            quoted += [at] if any(not _is_denied(text, use) for use in uses) else []
            for use in reversed(uses):
                before = _DENIED_HERE.match(text, 0, use.start())
                after = _THEN_DENIED.match(text, use.end())
                text = f"{text[: (before or use).start()]}{_GONE}{text[(after or use).end() :]}"
    return text, quoted


def _is_denied(text: str, use: regex.Match[str]) -> bool:
    return bool(_DENIED_HERE.match(text, 0, use.start()) or _THEN_DENIED.match(text, use.end()))


def read_choice(answer: str, choices: Sequence[str]) -> int | None:
    """Return the picked position in `choices`, or None if the answer names none or several."""
    if answer.strip() not in choices:
        answer = without_thinking(answer)
        given = json_answer(answer, ("answer", "final answer", "choice", "option", "letter"))
        if isinstance(given, str | int | float):
            return _read_words(str(given), choices)
        if (box := boxed(answer)) and (at := _read_words(box, choices)) is not None:
            return at
    return _read_words(answer, choices)


def _read_words(answer: str, choices: Sequence[str]) -> int | None:
    if len(answer) > 2 * MOST_READ:
        answer = f"{answer[:MOST_READ]} {_GONE} {answer[-MOST_READ:]}"
    text, offered = _plain(answer), LETTERS[: len(choices)]
    if len(text) <= 60 and (alone := _ALONE.fullmatch(text)) and alone[1].upper() in offered:
        return offered.index(alone[1].upper())
    # “A:” may only be the label of an answer, as after “Q:”.
    for whole in (answer, regex.sub(r"^A: ", "", text)):
        if (at := _only_a_choice(whole, choices)) is not None:
            return at

    text, quoted = _without_choices(text, choices)
    text = _DENIED.sub(_GONE, text)
    if stated := [found for found in _STATED.finditer(text) if _letter(found) in offered]:
        return None if stated[-1]["hedged"] else offered.index(_letter(stated[-1]))
    copied = set(regex.findall(rf"(?<!\S)([A-Z])[.)] {_GONE}", text))  # the list, written out again
    opening = _OPENING.match(text)
    if _WALK_THROUGH.match(text) and not _PRAISED.search(text):
        # A reply that goes through the choices in turn gives its pick, if any, at the end.
        last_line = text.rpartition("\n")[2]
        opening, text = None, text if _OPENING.match(last_line) and last_line[3:] else last_line
    first = {opening[opening.lastindex or 0].upper()} if opening and len(copied) < 2 else set()
    praised, named = (
        {_letter(found) for found in each.finditer(text)} for each in (_PRAISED, _LETTERS)
    )
    for letters in (praised, first, named):
        if picks := [offered.index(letter) for letter in letters if letter in offered]:
            return picks[0] if len(picks) == 1 else None
    return quoted[0] if len(quoted) == 1 else None


def relettered(answer: str, choices: Sequence[str], order: Sequence[int]) -> str:
    """Rewrite an answer to `choices`, so that it picks the same when they are listed in `order`."""
    if list(order) == list(range(len(choices))):
        return answer
    picked, listed = read_choice(answer, choices), [choices[at] for at in order]
    if picked is None or picked not in order:
        return answer
    letters = {LETTERS[at]: LETTERS[place] for place, at in enumerate(order)}
    swapped = _LETTERS.sub(lambda found: _in_place(found, letters), answer)
    fitting = (t for t in (answer, swapped) if read_choice(t, listed) == order.index(picked))
    return next(fitting, LETTERS[order.index(picked)] if len(answer) < 5 else choices[picked])


def _in_place(found: regex.Match[str], letters: dict[str, str]) -> str:
    return str(
        found[0].upper().replace(_letter(found), letters.get(_letter(found), _letter(found)))
    )
