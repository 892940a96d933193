"""A filled sheet: the cells of each row, and the reason to review it."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from studio.analysis.calibration.review_threshold import (
    KnownAnswer,
    ReviewRule,
    review_rule,
    untested_rule,
)
from studio.core.formatting import unused_name, when
from studio.core.setup.project import Case
from studio.exchange.filled_sheet.new_columns import NewColumns
from studio.kinds.interface.filling import SheetValue
from studio.kinds.registry import kind_of
from studio.operations.fill.readings import NOT_ACCURATE_ENOUGH, Reading, own_values
from studio.operations.fill.task import FillTask
from studio.store.corrections import Correction

USUAL_ACCURACY = 0.95


class FilledRow(NamedTuple):
    case: Case | None  # None if it was not asked
    values: Sequence[SheetValue]
    review: str  # why a person should look, or ""
    checked: bool = False  # a person has confirmed or corrected it


@dataclass(frozen=True, eq=False)
class FilledSheet:
    task: FillTask
    readings: Mapping[str, Reading]  # by the id of a row's case
    choosing: Sequence[KnownAnswer]
    judging: Sequence[KnownAnswer]
    counts: Counter[str]  # of generated, reused and failed answers
    corrections: Mapping[str, Correction]
    accuracy: float = USUAL_ACCURACY
    lacking_cases: int = 0  # to test the marks; if any are lacking, none was asked

    @cached_property
    def headings(self) -> list[str]:
        return kind_of(self.task.scenario).sheet_headings(self.task.scenario)

    @cached_property
    def rule(self) -> ReviewRule:
        if self.lacking_cases:
            signals = {name for reading in self.readings.values() for name in reading.signals}
            return untested_rule(tuple(sorted(signals)), self.lacking_cases)
        return review_rule(self.choosing, self.judging, self.accuracy)

    @cached_property
    def rows(self) -> list[FilledRow]:
        return list(map(self._row, self.task.row_cases, self.task.own_cells, self.task.faults))

    @cached_property
    def marked(self) -> list[int]:
        """The positions of the rows that were asked, and that a person should look at."""
        return [at for at, row in enumerate(self.rows) if row.case and row.review]

    @cached_property
    def unchecked(self) -> list[int]:
        """The positions of the answered rows that are neither marked nor checked by a person."""
        return [at for at, r in enumerate(self.rows) if r.case and not (r.review or r.checked)]

    def _row(self, case: Case | None, own: list[str] | None, fault: str) -> FilledRow:
        blank = [None] * len(self.headings)
        if case is None:
            return FilledRow(
                None, blank, fault or when(not own, "There is nothing to ask in this row.")
            )
        if list(correction := self.corrections.get(case.id, {})) == self.headings:
            cells = list(correction.values())
            values = self.values_of(case, cells) or [cell or None for cell in cells]
            return FilledRow(case, values, "", checked=True)
        reading, rule = self.readings[case.id], self.rule
        review = reading.problem
        if not review and own and self._contradicts(case, own, reading):
            review = "It differs from your own answer."
        if not review and rule.doubts(reading.signals):
            review = NOT_ACCURATE_ENOUGH if rule.marks_all else reading.doubt(rule.signals)
        return FilledRow(case, reading.values or blank, review)

    def _contradicts(self, case: Case, own: list[str], reading: Reading) -> bool:
        if kind_of(self.task.scenario).compares_texts:
            return False  # Other words may be just as good.
        theirs, ours = self.values_of(case, own) or own, reading.values or ()
        return [str(each).casefold() for each in theirs] != [str(each).casefold() for each in ours]

    def values_of(self, case: Case, cells: Sequence[str]) -> Sequence[SheetValue] | None:
        """What a person wrote under the headings, read as a reply would be."""
        scenario = self.task.scenario
        return own_values(scenario, kind_of(scenario).solved_by(scenario, case, cells))

    @property
    def columns(self) -> NewColumns:
        headings = self.unused_headings([*(f"{each} (model)" for each in self.headings), "Review"])
        rows = [(*row.values, row.review) for row in self.rows]
        return NewColumns(headings, rows, self.task.scenario.answer.decimal or ".")

    def unused_headings(self, names: Sequence[str]) -> list[str]:
        taken, headings = {each.casefold() for each in self.task.source.table.headers}, []
        for name in names:
            # In an Excel table, two headings may not differ by letter case alone.
            free = unused_name(name.casefold(), taken)
            headings.append(name + free.removeprefix(name.casefold()))
            taken.add(free)
        return headings
