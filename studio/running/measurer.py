"""Measuring answers by everything in a recipe: readings, comparisons, checks, judges and ratings.

Values that take a model to compute are cached separately, so changing a check never repeats them.
"""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import asdict, replace
from typing import NamedTuple

from studio.backends.registry import OpenBackends
from studio.backends.servers import Servers
from studio.core.cases.problems import has_expected
from studio.core.control import JobControl
from studio.core.errors import InputError, ModelUnresponsive, StudioError
from studio.core.formatting import when
from studio.core.ids import digest
from studio.core.runs.answer import Answer, Measurement, Status
from studio.core.runs.rating import POINTS, Rating, known_points
from studio.core.runs.request import Request, chat_messages
from studio.core.setup.model import Model
from studio.core.setup.project import Case, Message, Scenario
from studio.core.setup.recipe import Recipe, WeightedMetric
from studio.kinds.registry import kind_of
from studio.running.progress import Progress, ProgressCallback
from studio.scoring import judge
from studio.scoring.checks import CheckResult
from studio.scoring.comparer import BATCH_SIZE, CleanedTexts, TextComparer
from studio.scoring.metrics import METRICS
from studio.scoring.reading_facts import ACCEPTED
from studio.scoring.recipe_entries import (
    check_inputs,
    entries_for,
    entries_in,
    stored_name,
    wants_expected,
)
from studio.scoring.scores import known, value_of
from studio.store.measurements import Measurements

GRADES_AT_A_TIME = 4  # Each takes seconds, and progress is reported only between batches.

CaseAndText = tuple[Case, str]
Ratings = Mapping[tuple[str, str], Rating]  # by case id and text


class InMemoryCache:
    """A cache that lasts only as long as the command."""

    def __init__(self) -> None:
        self._kept: dict[str, Measurement] = {}

    def get(self, key: str) -> Measurement:
        return self._kept.get(key, Measurement())

    def put(self, key: str, measurement: Measurement) -> None:
        self._kept[key] = measurement

    def together(self) -> AbstractContextManager[object]:
        return nullcontext()


MeasurementCache = Measurements | InMemoryCache


class KeyedMeasurement(NamedTuple):
    key: str  # measurements with equal keys are stored once
    measurement: Measurement


class Measurer:
    """Gives answers their metric values. It keeps its models loaded until it is closed."""

    def __init__(self, cache: MeasurementCache, servers: Servers, control: JobControl) -> None:
        self._cache, self._control = cache, control
        self._comparer = TextComparer(control)
        self._backends = OpenBackends(servers)
        self._identities: dict[str, str] = {}

    def close(self) -> None:
        self._comparer.close()
        self._backends.close()

    def measure(
        self, scenario: Scenario, answers: Sequence[tuple[Case, Answer]], ratings: Ratings
    ) -> Iterator[list[KeyedMeasurement]]:
        """Yield the measurements in the order of `answers`, a batch at a time."""
        recipe, kind = scenario.recipe, kind_of(scenario)
        entries = entries_in(recipe, (case for case, _ in answers))
        if entries and all(map(kind.measures, entries)) and not any(c.checks for c, _ in answers):
            # Nothing slow is needed.
            readings = [read_answer(scenario, case, answer) for case, answer in answers]
            yield [KeyedMeasurement(digest(each.values, each.reasons), each) for each in readings]
            return
        judged = sum(METRICS[entry.metric].category == "judge" for entry in entries)
        size = max(1, GRADES_AT_A_TIME // judged) if judged else BATCH_SIZE
        for start in range(0, len(answers), size):
            batch = answers[start : start + size]
            compared = self._compare(recipe, [(case, answer.text) for case, answer in batch])
            yield [
                self._completed(each, scenario, case, answer, ratings)
                for each, (case, answer) in zip(compared, batch, strict=True)
            ]

    def measure_texts(
        self,
        scenario: Scenario,
        texts: Sequence[CaseAndText],
        report: ProgressCallback = lambda progress: None,
    ) -> list[Measurement]:
        """Measure texts that are no model's answers, such as a case's known-wrong ones."""
        found: list[Measurement] = []
        answers = [(case, Answer(Status.OK, text)) for case, text in texts]
        for batch in self.measure(scenario, answers, {}):
            found += [each.measurement for each in batch]
            report(Progress("", len(found), len(texts)))
        return found

    def _compare(self, recipe: Recipe, batch: Sequence[CaseAndText]) -> list[KeyedMeasurement]:
        comparisons = [CleanedTexts.of(text, case.expected, recipe) for case, text in batch]
        entries = entries_in(recipe, (case for case, _ in batch))
        needed = {stored_name(entry) for entry in entries if METRICS[entry.metric].compares}
        keys = {each: each.key for each in comparisons}
        with self._cache.together():
            before = {each: self._cache.get(key) for each, key in keys.items()}
        after = self._comparer.complete(before, needed)
        with self._cache.together():
            for each, key in keys.items():
                if after[each] != before[each]:
                    self._cache.put(key, after[each])
        return [KeyedMeasurement(keys[each], after[each]) for each in comparisons]

    def _completed(
        self,
        compared: KeyedMeasurement,
        scenario: Scenario,
        case: Case,
        answer: Answer,
        ratings: Ratings,
    ) -> KeyedMeasurement:
        """Add the values that depend on more than the compared texts."""
        recipe, text = scenario.recipe, answer.text
        kind, only_compares = (
            kind_of(scenario),
            all(METRICS[e.metric].compares for e in recipe.metrics),
        )
        if kind.compares_texts and only_compares and not (case.checks or case.accepted):
            return compared
        entries = entries_for(recipe, case).values()
        if not has_expected(case) and wants_expected(entry for entry, _ in entries):
            return compared  # otherwise only answers that fail a must-pass check would count
        read = read_answer(scenario, case, answer)
        values, reasons = compared.measurement.values | read.values, dict(read.reasons)
        for entry, stored_as in entries:
            self._control.checkpoint()
            if METRICS[entry.metric].compares:
                if stored_as == stored_name(entry):
                    continue
                outcome = CheckResult(known(value_of(compared.measurement.values, entry, recipe)))
            elif kind.measures(entry) and stored_as == stored_name(entry):
                continue
            elif entry.metric == "rating":
                outcome = _rated(case, text, ratings)
            else:
                outcome = self._checked(entry, recipe, scenario.with_shared_values(case), text)
            if outcome.value is not None:
                values[stored_as] = outcome.value
            if outcome.reason:
                reasons[stored_as] = outcome.reason
        whole = replace(compared.measurement, values=values, reasons=reasons)
        return KeyedMeasurement(digest(asdict(whole)), whole)

    def _checked(self, entry: WeightedMetric, recipe: Recipe, case: Case, text: str) -> CheckResult:
        answer, options, expected = check_inputs(entry, recipe, case, text)
        if not answer:
            return CheckResult(0.0, "The answer is empty.")
        if check := METRICS[entry.metric].check:
            return check(answer, options, expected)
        return self._judged(
            recipe.judge, judge.judge_messages(options.rubric, case, expected, answer)
        )

    def _judged(self, spec: str, messages: tuple[Message, ...]) -> CheckResult:
        if not spec:
            raise InputError("The judge has no model. Choose one on the Scoring page.")
        model = Model(spec)
        backend = self._backends.of(model)
        if model.spec not in self._identities:
            self._identities[model.spec] = backend.identity(model.name, self._control)
        key = digest("judge", self._identities[model.spec], [each.content for each in messages])
        if (kept := self._cache.get(key)).values:
            return CheckResult(kept.values["judge"], kept.reasons["judge"])
        request = Request(
            model.name, chat_messages(messages), judge.SETTINGS, output_schema=judge.OUTPUT_SCHEMA
        )
        try:
            reply = backend.ask(request, self._control)
        except ModelUnresponsive:
            raise
        except StudioError as error:
            backend.identity(model.name, self._control)  # raises if more is wrong than this reply
            reply = Answer(Status.ERROR, problem=str(error))
        outcome = judge.read_grade(reply)
        if outcome.value is not None:
            self._cache.put(
                key, Measurement({"judge": outcome.value}, reasons={"judge": outcome.reason})
            )
        return outcome


def read_answer(scenario: Scenario, case: Case, answer: Answer) -> Measurement:
    """What the scenario's kind measures by itself, and whether the user has accepted the answer."""
    kind = kind_of(scenario)
    read = kind.measure(scenario, case, answer)
    accepted = kind.is_accepted(scenario, case, answer)
    return replace(read, values=read.values | {ACCEPTED: 1.0}) if accepted else read


def _rated(case: Case, text: str, ratings: Ratings) -> CheckResult:
    if rating := ratings.get((case.id, text)):
        by = " by a model" if rating.source == "model" else ""
        return CheckResult(POINTS[rating.rating], f"Rated {rating.rating}{by}.")
    points = known_points(case, text)
    return CheckResult(points, when(points is None, "It has not been rated yet."))
