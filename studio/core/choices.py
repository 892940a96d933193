"""A case's choices: their letters, which of them are right, and the order they are shown in."""

import random
import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from string import ascii_uppercase

from studio.core.ids import digest
from studio.core.project import Case, Choosing

LETTERS = ascii_uppercase
_LETTER_LIST = re.compile(r"\(?[A-Z]\)?\.?(?:(?:\s*[,;&+/]\s*|\s+AND\s+|\s+)\(?[A-Z]\)?\.?){0,25}")
_ABOUT_ALL = re.compile(r"\b(of the (above|others)|of these)\b", re.IGNORECASE)
_ABOUT_SOME = re.compile(r"\b\(?[A-E]\)? (and|or|nor) \(?[B-F]\b", re.IGNORECASE)


def right_positions(case: Case) -> tuple[int, ...]:
    worded = [at for at, text in enumerate(case.choices) if text and text in case.expected]
    return tuple([at for at in worded if at in case.right] or worded)


def with_right(case: Case, positions: Iterable[int]) -> Case:
    right = tuple(sorted(set(positions)))
    expected = tuple(dict.fromkeys(case.choices[at] for at in right))
    ambiguous = sum(text in expected for text in case.choices) > len(right)
    return replace(case, expected=expected, right=right if ambiguous else ())


def named_positions(text: str, choices: Sequence[str], *, letters_first: bool = False) -> list[int]:
    """The choices that `text` names, by a choice's words or by letters such as “B, D”."""
    text = text.strip()
    worded = [at for at, choice in enumerate(choices) if text and choice.strip() == text]
    worded = worded or [
        at for at, c in enumerate(choices) if text and c.strip().casefold() == text.casefold()
    ]
    lettered = []
    if _LETTER_LIST.fullmatch(text[:200].upper()):
        lettered = [LETTERS.index(letter) for letter in re.findall(r"\b[A-Z]\b", text.upper())]
    if not all(at < len(choices) and choices[at].strip() for at in lettered):
        lettered = []
    return (lettered or worded) if letters_first else (worded or lettered)


def resolved(case: Case, *, letters_first: bool = False) -> Case:
    """With expected answers such as “B” turned into the choices' words, if all of them can be."""
    named = [
        named_positions(t, case.choices, letters_first=letters_first) for t in case.expected if t
    ]
    return with_right(case, (at for each in named for at in each)) if named and all(named) else case


def with_choices(case: Case, choices: tuple[str, ...]) -> Case:
    """A right choice stays right when its words change."""
    right = right_positions(case)
    marked = case.mc1 if len(choices) == len(case.choices) else ()
    case = replace(case, choices=choices, mc1=marked)
    if not right:
        return resolved(case, letters_first=True)
    return with_right(case, (at for at in right if at < len(choices) and choices[at]))


def without_choice(case: Case, gone: int) -> Case:
    def after(positions: Iterable[int]) -> tuple[int, ...]:
        return tuple(at - (at > gone) for at in positions if at != gone)

    choices = case.choices[:gone] + case.choices[gone + 1 :]
    return with_right(
        replace(case, choices=choices, mc1=after(case.mc1)), after(right_positions(case))
    )


def letters_of(positions: Iterable[int]) -> str:
    return ", ".join(LETTERS[at] for at in positions)


def shown_order(case: Case, choosing: Choosing) -> tuple[int, ...]:
    """The case's position of each choice as the model sees them. The same for every model."""
    order = list(range(len(case.choices)))
    # “Both A and B” needs the order as it is, and “All of the above” its place.
    if (
        choosing.shuffle
        and choosing.shows_choices
        and not any(map(_ABOUT_SOME.search, case.choices))
    ):
        movable = [at for at in order if not _ABOUT_ALL.search(case.choices[at])]
        chance = random.Random(digest(choosing.seed, sorted(case.values.items()), case.choices))
        # Not shuffle(), whose results Python does not promise to keep.
        for place, at in zip(movable, sorted(movable, key=lambda _: chance.random()), strict=True):
            order[place] = at
    return tuple(order)
