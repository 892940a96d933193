"""A sitting of rating: what is asked now, and storing and undoing what is said."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np
from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QUndoCommand

from studio.analysis.calibration.asking import Ask, Key, Pool, drawn_answers
from studio.analysis.run_data import ScenarioData
from studio.core.rating import Grade, Preference, Rating, question_digest
from studio.core.run import Distinct
from studio.ui.state.workbench import Workbench


class _Step(QUndoCommand):
    def __init__(self, do: Callable[[], None], undo: Callable[[], None]) -> None:
        super().__init__("rate answer")
        self._do, self._undo = do, undo

    def redo(self) -> None:
        self._do()

    def undo(self) -> None:
        self._undo()


class Sitting(QObject):
    changed = Signal()

    def __init__(self, bench: Workbench, parent: QObject) -> None:
        super().__init__(parent)
        self._document, self._tasks = bench.document, bench.review.tasks
        self._data: ScenarioData | None = None
        self._pool: tuple[ScenarioData, Pool, list[Distinct]] | None = None  # the thread's own
        self._pairs = False
        self.regrading = False  # texts that have been in a pair are asked about singly too
        self.skipped: set[Key] = set()
        self.ask: Ask | None = None
        self.waiting = True  # for the next question, so that no key rates what is not on view yet
        self.ratings: list[Rating] = []
        self.answers: list[Distinct] = []

    def follow(self, data: ScenarioData, *, pairs: bool) -> None:
        if data is not self._data or pairs != self._pairs:
            # New answers of a run under way must not swap the question under the user's fingers.
            was, now = self._data, (data.run.id, data.position, pairs)
            same = was and (was.run.id, was.position, self._pairs) == now
            self._data, self._pairs = data, pairs
            if not (same and (self.ask or self.waiting)):
                self._advance()

    def rate(self, rating: Grade | Preference) -> None:
        if (ask := self.ask) and self._data and not self.waiting:
            given = Rating(
                ask.case.id,
                ask.texts[0],
                rating,
                "".join(ask.texts[1:]),
                asked=question_digest(ask.case),
            )
            store, scenario_id = self._document.file.ratings, self._data.scenario.id

            def undo() -> None:
                again = (
                    self._data
                    and self._data.scenario.id == scenario_id
                    and self._pairs == bool(given.other_text)
                )
                self._advance(partial(store.remove, scenario_id, given), ask if again else None)
                self._document.show_page("rate")

            self._document.history.push(
                _Step(lambda: self._advance(partial(store.put, scenario_id, given)), undo)
            )

    def change(self, given: Rating, rating: Grade | Preference | None) -> None:
        """None forgets it, and the text may be asked about again."""
        if self._data and not self.waiting and rating != given.rating:
            store, scenario_id = self._document.file.ratings, self._data.scenario.id
            change = (
                partial(store.put, scenario_id, replace(given, rating=rating, source="user"))
                if rating
                else partial(store.remove, scenario_id, given)
            )

            def undo() -> None:
                self._advance(partial(store.put, scenario_id, given))
                self._document.show_page("rate")

            self._document.history.push(_Step(partial(self._advance, change), undo))

    def skip(self) -> None:
        if self.ask and not self.waiting:
            self.skipped |= {(self.ask.case.id, text) for text in self.ask.texts}
            self._advance()

    def ask_skipped_again(self) -> None:
        self.skipped.clear()
        self._advance()

    def grade_compared(self) -> None:
        self.regrading = True
        self._advance()

    def _advance(self, change: Callable[[], object] = lambda: None, ask: Ask | None = None) -> None:
        data, pairs, skipped = self._data, self._pairs, set(self.skipped)
        assert data

        def work() -> tuple[Ask | None, list[Rating], list[Distinct]]:
            ratings = self._document.file.ratings.of(data.scenario)
            if self._pool is None or self._pool[0] is not data:
                answers = drawn_answers(data, ratings)
                self._pool = (data, Pool(data, answers, np.random.default_rng()), answers)
            _, pool, answers = self._pool
            counted = [
                each for each in ratings if pairs or not (self.regrading and each.other_text)
            ]
            choose = pool.next_pair if pairs else pool.next_answer
            return ask or choose(counted, skipped), ratings, answers

        def done(result: tuple[Ask | None, list[Rating], list[Distinct]]) -> None:
            (self.ask, self.ratings, self.answers), self.waiting = result, False
            self.changed.emit()

        self.waiting = True
        self._tasks.submit(change)  # apart, since a later question replaces an earlier one
        self._tasks.submit(work, done, replaces="rating")
