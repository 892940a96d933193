"""Asking a colleague: drawing answers at random, and writing them to a blind sheet."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import astuple, dataclass
from pathlib import Path
from random import Random

from studio.analysis.calibration.rating_sample import draw_answers
from studio.analysis.calibration.task_description import question_in_words, task_in_words
from studio.analysis.scores.run_data import RunData, ScenarioData
from studio.analysis.statistics import FEWEST_CASES
from studio.core.errors import InputError
from studio.core.formatting import count, when
from studio.core.ids import digest
from studio.core.runs.rating import (
    DrawnAnswer,
    RatingSample,
    question_digest,
)
from studio.core.runs.run import FrozenRun
from studio.exchange.rating_sheet import (
    SheetRow,
    write_rating_sheet,
)
from studio.exchange.thumbnails import pictures_of
from studio.kinds.registry import kind_of
from studio.store.project_file import ProjectFile

USUAL_ANSWERS, ANSWERS_FOR_EACH_ENTRANT, MOST_ANSWERS = 40, 20, 2000


@dataclass(frozen=True, slots=True)
class SheetOutcome:
    """What was written or read, and anything that the user should know about it."""

    summary: str
    notes: tuple[str, ...]

    @property
    def text(self) -> str:
        return " ".join((self.summary, *self.notes))


def default_count(scenarios: Iterable[ScenarioData]) -> int:
    """Enough answers for a first estimate for each entrant."""
    entrants = sum(len(each.entrants) for each in scenarios)
    return min(MOST_ANSWERS, max(USUAL_ANSWERS, ANSWERS_FOR_EACH_ENTRANT * entrants))


def write_sheet(
    file: ProjectFile,
    frozen: FrozenRun,
    path: Path,
    answers: int | None,
    scenario_id: str | None = None,
) -> SheetOutcome:
    """Write a sheet for one of the run's scenarios, or for all that have free-text answers."""
    if path.suffix.lower() != ".xlsx":
        raise InputError(f"{path.name} must end in .xlsx, since only a workbook has drop-downs.")
    if answers is not None and not 1 <= answers <= MOST_ANSWERS:
        raise InputError(f"A rating sheet holds 1 to {MOST_ANSWERS:,} answers, not {answers:,}.")
    if not frozen.run.finished:
        raise InputError(f"Run {frozen.run.id} is unfinished. Finish it first.")
    run = RunData(file, frozen, ())
    scenarios = [
        run.scenario(position)
        for position, each in enumerate(frozen.setup.scenarios)
        if scenario_id in (None, each.id) and kind_of(each).compares_texts
    ]
    if not scenarios:
        raise InputError(
            "There is nothing to rate. Only free-text answers are rated, since a label, a number, "
            "a field or a choice is right or wrong by itself."
        )
    answers = answers or default_count(scenarios)
    samples: list[RatingSample] = []
    rows: list[SheetRow] = []
    # The smallest go first, so that the others make up for what they lack.
    for done, data in enumerate(sorted(scenarios, key=lambda each: len(each.columns.case))):
        sample, own = _draw(data, (answers - len(rows)) // (len(scenarios) - done))
        if own:
            samples.append(sample)
            rows += own
    if not rows:
        raise InputError(f"Run {run.id} has no answers to rate.")
    # Stored first, because a sheet that the project does not know could not be read back.
    known = {each.sheet for each in file.ratings.samples()}
    file.ratings.put_samples(each for each in samples if each.sheet not in known)
    write_rating_sheet(rows, path)

    names = "|".join(re.escape(name) for name in run.labels)
    rows_naming_a_model = sum(
        bool(re.search(rf"(?<!\w)({names})(?!\w)", row.answer, re.I)) for row in rows
    )
    exhausted = len(rows) < answers
    too_short = len(samples) < len(scenarios) or min(map(_fewest_cases, samples)) < FEWEST_CASES
    notes = (
        when(exhausted, "The run has no more different answers to draw."),
        when(
            too_short and not exhausted,
            f"An estimate takes {FEWEST_CASES} cases for each model, so ask for more answers.",
        ),
        when(
            rows_naming_a_model,
            f"A model's name is in the text of {count(rows_naming_a_model, 'answer')}.",
        ),
    )
    return SheetOutcome(
        f"Wrote {count(len(rows), 'answer')} to {path.name}.", tuple(filter(None, notes))
    )


def _fewest_cases(sample: RatingSample) -> int:
    """The number of cases that were drawn for the entrant that has the fewest."""
    drawn = {(each.entrant, each.case_id) for each in sample.answers}
    return min(Counter(entrant for entrant, _ in drawn).values())


def _draw(data: ScenarioData, rows: int) -> tuple[RatingSample, list[SheetRow]]:
    """The draw stays the same until ratings come back, so that colleagues share its answers."""
    scenario = data.scenario
    ratings = data.run.file.ratings.by_everyone(scenario)
    rated = {each.case_id for each in ratings if each.at_random}
    rng = Random(digest(scenario.id, sorted(rated)))
    drawn = draw_answers(data, rows, rated, rng)
    texts = list(dict.fromkeys((each.case, each.text) for each in drawn))
    rng.shuffle(texts)
    authors = [(astuple(data.entrants[each.entrant].id), *each) for each in drawn]
    asked = [question_digest(scenario.cases[each.case]) for each in drawn]
    # The letter keeps a spreadsheet from taking a code for a number or a date.
    sheet = "R" + digest(scenario.id, list(data.places), authors, asked, texts)[:7].upper()
    codes = {text: f"{sheet}-{number:03}" for number, text in enumerate(texts, 1)}
    answers = tuple(
        DrawnAnswer(
            codes[case, text], scenario.cases[case].id, asks, text, data.entrants[entrant].id
        )
        for (entrant, case, text), asks in zip(drawn, asked, strict=True)
    )
    sheet_rows = []
    for (at, text), code in codes.items():
        case = scenario.cases[at]
        task, question = task_in_words(scenario, case), question_in_words(scenario, case)
        sheet_rows.append(
            SheetRow(code, task, question, next(iter(case.expected), ""), text, pictures_of(case))
        )
    return RatingSample(sheet, scenario.id, frozenset(data.places), answers), sheet_rows
