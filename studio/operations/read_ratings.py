"""Reading back the grades that a colleague gave in a rating sheet."""

import re
from collections import Counter
from collections.abc import Container, Mapping, Sequence
from dataclasses import replace
from difflib import get_close_matches
from pathlib import Path
from typing import cast
from unicodedata import normalize

from studio.core.errors import InputError
from studio.core.formatting import count, folded, listing, quoted, some_of, when
from studio.core.runs.rating import (
    USER_AS_RATER,
    DrawnAnswer,
    Grade,
    Rating,
    RatingSample,
)
from studio.exchange.rating_sheet import (
    GRADES,
    FilledRow,
    as_shown,
    read_rating_sheet,
)
from studio.operations.ask_colleague import SheetOutcome
from studio.store.project_file import ProjectFile

MOST_NAME_CHARACTERS = 60
_FEWEST_TO_SUSPECT_A_COPY = 20

Drawn = Mapping[str, tuple[str, DrawnAnswer]]  # by folded code: a scenario's id and the answer
Meanings = Mapping[str, str]  # the grade that each unclear text stands for, or "" to leave it out

_USUAL_MEANINGS = {folded(grade): grade for grade in GRADES} | {
    "great": "Good",
    "perfect": "Good",
    "ok": "Acceptable",
    "okay": "Acceptable",
    "fine": "Acceptable",
    "poor": "Bad",
    "wrong": "Bad",
    "unacceptable": "Bad",
}


class UnclearGrades(InputError):
    """The sheet can be read once the user says what these texts mean."""

    def __init__(self, path: Path, rows: Sequence[FilledRow]) -> None:
        self.texts = Counter(row.grade.lower() for row in rows)
        first, others = rows[0], [row.place for row in rows[1:]]
        super().__init__(
            f"{path.name}, {first.place} (code {first.code}): {quoted([first.grade])} is not a "
            f"grade. Change it to {listing(GRADES, 'or')}, or leave it empty."
            f"{when(others, f' The same goes for {some_of(others, 12)}.')} Nothing was read."
        )


def likely_grade(text: str) -> str:
    """A guess at what an unclear text means, for the user to confirm. It is "" if there is none."""
    words = re.findall(r"\w+", text.casefold())
    close = [get_close_matches(word, _USUAL_MEANINGS, 1, 0.8) for word in words]
    grades = {_USUAL_MEANINGS[each[0]] for each in close if each}
    return grades.pop() if len(grades) == 1 and close[0] else ""


def rater_name_problem(name: str) -> str:
    if not name.strip():
        return "Give the name of the colleague who rated."
    if folded(name) == folded(USER_AS_RATER):
        return f"“{USER_AS_RATER}” stands for the ratings given on the Rate page. Use a name."
    too_long = len(name) > MOST_NAME_CHARACTERS
    return when(too_long, f"A rater's name has at most {MOST_NAME_CHARACTERS} characters.")


def read_ratings(
    file: ProjectFile, path: Path, rater: str, encoding: str = "", meanings: Meanings | None = None
) -> SheetOutcome:
    """Store a filled sheet's grades, in place of the rater's earlier ones for the same answers."""
    if problem := rater_name_problem(rater):
        raise InputError(problem)
    rater = " ".join(rater.split())
    rater = next((each for each in file.ratings.raters() if folded(each) == folded(rater)), rater)
    rows, samples = read_rating_sheet(path, encoding), file.ratings.samples()
    drawn = {
        folded(answer.code): (sample.scenario_id, answer)
        for sample in samples
        for answer in sample.answers
    }
    ours = [_as_meant(row, meanings or {}) for row in rows if folded(row.code) in drawn]
    if not ours and any(row.code for row in rows):
        raise InputError(
            f"{path.name} was not made from {file.path.name}. Read it into the project that it "
            "was written from."
        )
    edited = _edited_rows(path, ours, drawn)
    graded = _graded_rows(path, ours)
    if not graded:
        raise InputError(f"{path.name} has no grades yet. Was it saved after it was filled in?")
    ratings = []
    for code, row in graded.items():
        scenario_id, (_, case_id, asked, text, _) = drawn[code]
        grade = cast(Grade, _grade_in(row))
        rating = Rating(
            case_id, text, grade, asked=asked, rater=rater, at_random=True, comment=row.comment
        )
        ratings.append((scenario_id, rating))
    notes = _against_earlier(file, ratings, rater)
    returned = [s for s in samples if any(folded(each.code) in graded for each in s.answers)]
    with file.transaction():
        file.ratings.put_samples(_marked(each, graded) for each in returned)
        file.ratings.put_all(ratings)
    outdated = _count_outdated(file, ratings)

    sent = len({answer.code for sample in returned for answer in sample.answers})
    strays = [row.place for row in rows if row.grade and folded(row.code) not in drawn]
    ungraded = [row.place for row in ours if row.comment and not row.grade]
    notes += [
        when(sent > len(graded), f"{count(sent - len(graded), 'answer')} had no grade."),
        when(strays, f"Left out {some_of(strays, 2)}, for lack of a code from this project."),
        when(ungraded, f"Left out the comment in {some_of(ungraded, 2)}, for lack of a grade."),
        when(edited, f"The answer was edited in {some_of(edited, 2)}. The original is graded."),
        when(
            outdated,
            f"Not counted, as the case has changed or gone: {count(outdated, 'rating')}.",
        ),
    ]
    return SheetOutcome(
        f"Read {count(len(ratings), 'rating')} by {rater}.", tuple(filter(None, notes))
    )


def _count_outdated(file: ProjectFile, ratings: Sequence[tuple[str, Rating]]) -> int:
    """Count the stored ratings whose case is gone, or now asks another question."""
    scenarios = file.project.scenarios
    current = {(each.id, rating) for each in scenarios for rating in file.ratings.by_everyone(each)}
    return sum(each not in current for each in ratings)


def _marked(sample: RatingSample, codes: Container[str]) -> RatingSample:
    graded = {each.code for each in sample.answers if folded(each.code) in codes}
    return replace(sample, graded=sample.graded | graded)


def _grade_in(row: FilledRow) -> str:
    return folded(normalize("NFKC", row.grade)).rstrip(".!。")


def _as_meant(row: FilledRow, meanings: Meanings) -> FilledRow:
    """Take a grade from the wrong column, and keep a remark among the grades as a comment."""
    moved = row._replace(grade=row.comment, comment="")
    if not row.grade and _grade_in(moved) in map(folded, GRADES):
        return moved
    if (grade := meanings.get(row.grade.lower())) is None:
        return row
    remark = when(len(row.grade.split()) > 1, row.grade)
    return row._replace(grade=grade, comment=" · ".join(filter(None, (remark, row.comment))))


def _graded_rows(path: Path, rows: Sequence[FilledRow]) -> dict[str, FilledRow]:
    """The rows with a grade, by folded code. Anything that could be read two ways is refused."""
    if unclear := [row for row in rows if _grade_in(row) not in ("", *map(folded, GRADES))]:
        raise UnclearGrades(path, unclear)
    graded: dict[str, FilledRow] = {}
    for row in (each for each in rows if _grade_in(each)):
        first = graded.setdefault(folded(row.code), row)
        if _grade_in(first) != _grade_in(row):
            raise InputError(
                f"{path.name}: {first.place} and {row.place} give the same answer different "
                f"grades (code {row.code}). Delete one of them. Nothing was read."
            )
    return graded


def _edited_rows(path: Path, rows: Sequence[FilledRow], drawn: Drawn) -> list[str]:
    """Find the rows whose answer is not that of their code, and refuse those with another's."""

    def letters(text: str) -> str:
        return "".join(filter(str.isalnum, normalize("NFKC", text))).casefold()

    written = {code: letters(as_shown(answer.text)) for code, (_, answer) in drawn.items()}
    others, edited = set(written.values()) - {""}, []
    for row in rows:
        if row.answer is not None and letters(row.answer) != written[folded(row.code)]:
            if letters(row.answer) in others:
                raise InputError(
                    f"{path.name}, {row.place} (code {row.code}): the answer and the code do not "
                    "belong together, as happens when only some columns are sorted. Undo that "
                    "sort, and read the sheet again. Nothing was read."
                )
            edited.append(row.place)
    return edited


def _against_earlier(
    file: ProjectFile, ratings: Sequence[tuple[str, Rating]], rater: str
) -> list[str]:
    """Say which ratings were read before, and whether they look like another rater's sheet."""
    new = {each.subject: each.rating for _, each in ratings}
    earlier: dict[str, list[bool]] = {}
    for scenario in file.project.scenarios:
        for each in file.ratings.by_everyone(scenario):
            if each.rater and each.subject in new:
                earlier.setdefault(each.rater, []).append(each.rating == new[each.subject])
    own = earlier.pop(rater, [])
    changed = own.count(False)
    identical_raters = [name for name, same in earlier.items() if sum(same) == len(new)]
    return [
        when(own, f"{len(own):,} had been read before, and {changed or 'none'} of those changed."),
        when(
            identical_raters and len(new) >= _FEWEST_TO_SUSPECT_A_COPY,
            f"Every grade is the same as that by {listing(identical_raters)}. "
            "Is this the right file?",
        ),
    ]
