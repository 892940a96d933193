"""Which cases a slice holds."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from studio.analysis.scores.run_data import ScenarioData
from studio.analysis.scores.standings import ANSWERED, Scores, mean_passes
from studio.analysis.statistics import Mask
from studio.core.cases.columns import CaseColumn
from studio.core.errors import InputError
from studio.core.setup.project import Case
from studio.core.setup.slices import Condition, ConditionType, EntrantId, Slice
from studio.scoring.entry_titles import title_in
from studio.scoring.reading_facts import (
    ALL_FIELDS_RIGHT,
    FIELD,
    MISTAKES,
    NORMALISED_PICK,
    UNREADABLE,
)
from studio.store.columns import STATUSES

NORMALISED = Slice("", (Condition("normalised"),))  # ready to choose, where it applies
NO_CASE = Slice("", (Condition("length", "name", reverse=True),))
_TEXTS: dict[str, Callable[[Case], str]] = {
    "question": lambda case: "\n".join([*case.values.values(), *case.choices]),
    "expected": lambda case: "\n".join(
        [*case.expected, *case.fields.values(), *filter(None, [CaseColumn("calls").text(case)])]
    ),
    "name": lambda case: case.name,
}


class InapplicableSlice(InputError):
    """The slice asks about something that this run does not have."""


def _row(data: ScenarioData, who: EntrantId | None) -> int:
    if (row := data.find(who)) is None:
        raise InapplicableSlice("It names a model or a prompt that is not in this run.")
    return row


def _whose(data: ScenarioData, who: EntrantId | None, table: NDArray[Any]) -> Mask:
    return np.asarray(table.any(axis=0) if who is None else table[_row(data, who)] > 0)


def _tag(scores: Scores, c: Condition) -> Mask:
    if (tag := scores.data.tags.get(c.subject)) is None:
        raise InapplicableSlice(f"No case of this run has the tag “{c.subject}”.")
    return np.array([(group in c.values) != c.reverse for group in tag.groups])[tag.group_of]


def _text(scores: Scores, c: Condition) -> Mask:
    data, text = scores.data, "".join(c.values[:1])
    if c.subject in _TEXTS:
        read, text = _TEXTS[c.subject], text.casefold()
        found = np.array([text in read(case).casefold() for case in data.scenario.cases])
    else:
        found = _whose(data, c.who, data.answers_holding(text))
    return np.asarray(found != c.reverse)


def _length(scores: Scores, c: Condition) -> Mask:
    data, beyond = scores.data, np.less if c.reverse else np.greater
    if c.subject in _TEXTS:
        lengths = [len(_TEXTS[c.subject](case)) for case in data.scenario.cases]
        return np.asarray(beyond(lengths, c.number))
    answered = ANSWERED[data.columns.status]
    return _whose(data, c.who, data.totals(beyond(data.columns.characters, c.number) & answered))


def _status(scores: Scores, c: Condition) -> Mask:
    wanted = np.array([(status in c.values) != c.reverse for status in STATUSES])
    return _whose(scores.data, c.who, scores.data.totals(wanted[scores.data.columns.status]))


def _table(scores: Scores, metric: str) -> NDArray[Any]:
    if not metric:
        return scores.of_cases
    if metric not in scores.recipe.entries:
        raise InapplicableSlice(f"This run did not measure “{title_in(scores.recipe, metric)}”.")
    return scores.of_metric(metric)


def _score(scores: Scores, c: Condition) -> Mask:
    table = _table(scores, c.subject)
    return _whose(scores.data, c.who, table >= c.number if c.reverse else table < c.number)


def _beats(scores: Scores, c: Condition) -> Mask:
    one, other = (scores.of_cases[_row(scores.data, who)] for who in (c.who, c.other))
    return np.asarray(np.round(one - other, 9) > c.number)


def _some(scores: Scores, *, passing: bool) -> Mask:
    reached = mean_passes(scores.of_cases, scores.recipe.threshold, scores.passed)
    return np.asarray(((reached == passing) & (scores.repeats > 0)).any(axis=0))


def _normalised(scores: Scores, c: Condition) -> Mask:
    if NORMALISED_PICK not in scores.data.columns.values:
        raise InapplicableSlice("This run did not weigh whole answers.")
    return _whose(scores.data, None, scores.data.picks_changed)


def _unreadable(scores: Scores, c: Condition) -> Mask:
    flags = scores.data.columns.values.get(UNREADABLE, np.zeros(len(scores.of_answers)))
    return _whose(scores.data, None, scores.data.totals(flags > 0))


def _field(scores: Scores, c: Condition) -> Mask:
    name = FIELD + c.subject if c.subject else ALL_FIELDS_RIGHT
    if name not in scores.data.columns.values:
        what = f"the field “{c.subject}”" if c.subject else "fields"
        raise InapplicableSlice(f"This run did not score {what}.")
    return _whose(scores.data, c.who, scores.data.totals(scores.fact(name) == 0))


def _mistake(scores: Scores, c: Condition) -> Mask:
    if c.subject not in MISTAKES or c.subject not in scores.data.columns.values:
        raise InapplicableSlice("This run did not look for that mistake in calling actions.")
    return _whose(scores.data, c.who, scores.data.totals(scores.fact(c.subject) > 0))


def _noted(scores: Scores, c: Condition) -> Mask:
    data = scores.data
    noted = {case_id for case_id, _ in data.run.file.notes.of(data.scenario.id)}
    return np.array([case.id in noted for case in data.scenario.cases])


@dataclass(frozen=True, slots=True)
class ConditionKind:
    """One type of slice condition: how it selects cases, and how it is worded."""

    title: str
    select: Callable[[Scores, Condition], Mask]
    # The condition in words. The names in braces are also the fields of its form, in order.
    sentence: str = ""
    relations: tuple[str, str] = ("", "")  # as it stands, and reversed


CONDITIONS: dict[ConditionType, ConditionKind] = {
    "tag": ConditionKind("Tag", _tag, "{tag} {relation} {groups}", ("is", "is not")),
    "text": ConditionKind(
        "Text", _text, "{part} {of} {relation} {text}", ("contains", "does not contain")
    ),
    "length": ConditionKind(
        "Length",
        _length,
        "{part} {of} {relation} {length} characters",
        ("is longer than", "is shorter than"),
    ),
    "status": ConditionKind(
        "Status", _status, "an answer of {who} {relation} {statuses}", ("is", "is not")
    ),
    "score": ConditionKind(
        "Score or measure",
        _score,
        "{metric} of {who} {relation} {number}",
        ("is below", "is at least"),
    ),
    "beats": ConditionKind(
        "One model or prompt beats another", _beats, "{one} beats {other} by more than {number}"
    ),
    "disagree": ConditionKind(
        "Models disagree", lambda s, c: _some(s, passing=True) & _some(s, passing=False)
    ),
    "all-fail": ConditionKind(
        "All models fail", lambda s, c: _some(s, passing=False) & ~_some(s, passing=True)
    ),
    "all-pass": ConditionKind(
        "All models pass", lambda s, c: _some(s, passing=True) & ~_some(s, passing=False)
    ),
    "wavers": ConditionKind(
        "Some repeats pass, some fail",
        lambda s, c: _whose(s.data, None, (s.passed > 0) & (s.passed < s.repeats)),
    ),
    "field": ConditionKind("A field is wrong", _field, "{who} gets {field} wrong"),
    "mistake": ConditionKind(
        "A kind of mistake", _mistake, "an answer of {who} has the mistake {mistake}"
    ),
    "noted": ConditionKind("An answer has a note", _noted),
    "normalised": ConditionKind("Allowing for length changed the answer", _normalised),
    "unreadable": ConditionKind("No answer could be read", _unreadable),
}


def chosen_cases(scores: Scores, chosen: Slice | None) -> Mask:
    """Raises `InapplicableSlice`."""
    conditions = chosen.conditions if chosen else ()
    # A text that has not been typed yet says nothing.
    stated = [each for each in conditions if each.kind != "text" or any(each.values)]
    if not (chosen and stated):
        return np.ones(scores.data.shape[1], dtype=bool)
    found = [CONDITIONS[each.kind].select(scores, each) for each in stated]
    return np.asarray(np.any(found, axis=0) if chosen.any else np.all(found, axis=0))


def picks_by_outcome(chosen: Slice | None) -> bool:
    """Cases that were picked for how the models did on them can prove nothing about the models."""
    return chosen is not None and any(
        not (each.kind == "tag" or (each.kind in ("text", "length") and each.subject in _TEXTS))
        for each in chosen.conditions
    )
