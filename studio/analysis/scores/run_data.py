"""A run as read from the file: all that stays the same when a weight or a slice changes."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from studio.analysis.statistics import Mask, Units
from studio.core.badges import Badge
from studio.core.cases.problems import question_key
from studio.core.prompts.template import variables
from studio.core.runs.run import FrozenRun
from studio.core.setup.model import Model
from studio.core.setup.model_names import short_labels
from studio.core.setup.project import Case
from studio.core.setup.slices import EntrantId
from studio.kinds.registry import kind_of
from studio.scoring.early_stopping import fold_weights
from studio.scoring.reading_facts import NORMALISED_PICK, PICK
from studio.scoring.recipe_entries import unscorable
from studio.scoring.scores import Floats
from studio.store.columns import ResultColumns
from studio.store.project_file import ProjectFile

Positions = NDArray[np.intp]
MOST_CHARACTERS_KEPT = 30_000_000  # of answer text, cached between searches


@dataclass(frozen=True, slots=True)
class Entrant:
    """One model with one prompt."""

    model: int
    prompt: int
    id: EntrantId
    name: str
    badge: Badge


class TagGroups:
    """The groups that a tag sorts the cases into. Cases without the tag form the group ''."""

    def __init__(self, name: str, cases: Sequence[Case]) -> None:
        self.name = name
        numbers: dict[str, int] = {}
        found = [numbers.setdefault(case.tags.get(name, ""), len(numbers)) for case in cases]
        self.groups = list(numbers)
        self.group_of = np.array(found, dtype=np.intp)
        self._order = np.argsort(self.group_of, kind="stable")
        self._starts = np.searchsorted(self.group_of[self._order], range(len(numbers)))

    def totals(self, by_case: NDArray[Any]) -> Floats:
        ordered = by_case.take(self._order, axis=-1)
        return np.asarray(np.add.reduceat(ordered, self._starts, axis=-1, dtype=float))

    def means(self, by_case: Floats) -> Floats:
        counts = self.totals(~np.isnan(by_case))
        return self.totals(np.nan_to_num(by_case)) / np.where(counts, counts, np.nan)

    def title(self, group: int) -> str:
        return f"{self.name}: {self.groups[group]}" if self.groups[group] else f"no {self.name}"


class ScenarioData:
    """One scenario's stored results in one run, as arrays with one item for each answer."""

    def __init__(self, run: "RunData", position: int, columns: ResultColumns) -> None:
        self.run, self.position, self.columns = run, position, columns
        self.scenario = scenario = run.frozen.setup.scenarios[position]
        several = len(scenario.prompts) > 1
        self.entrants = [
            Entrant(
                m,
                p,
                EntrantId(model.id, prompt.id),
                f"{run.labels[m]} with “{prompt.name}”" if several else run.labels[m],
                Badge(run.colours[m], p if several else None),
            )
            for m, model in enumerate(run.frozen.setup.models)
            for p, prompt in enumerate(scenario.prompts)
        ]
        self.shape = (len(self.entrants), len(scenario.cases))
        entrant = columns.model.astype(np.intp) * len(scenario.prompts) + columns.prompt
        self._cell = entrant * self.shape[1] + columns.case
        ends = np.searchsorted(entrant, range(self.shape[0] + 1))
        self.spans = [slice(*each) for each in pairwise(ends)]  # where each entrant's answers are
        self._kept_texts: list[tuple[int, str]] = []

    @cached_property
    def problems(self) -> list[tuple[int, str, int]]:
        """The failed answers, as rows of a model's position, a reason and a count."""
        return self.run.file.runs.problems(self.run.id, self.position)

    def entrant_of(self, model: int, prompt: int) -> int:
        return model * len(self.scenario.prompts) + prompt

    def totals(self, by_answer: NDArray[Any]) -> Floats:
        """Sum the answers' values into a table of entrants by cases."""
        sums = np.bincount(self._cell, by_answer, minlength=self.shape[0] * self.shape[1])
        return sums.reshape(self.shape).astype(float, copy=False)

    def answer_weights(self, known: Mask) -> NDArray[Any]:
        """How much each answer counts within its case: equally, unless the repeats were uneven."""
        uneven = self.run.frozen.setup.stop_when_clear
        return fold_weights(self._cell, self.columns.repeat, known) if uneven else known

    @cached_property
    def tags(self) -> dict[str, TagGroups]:
        cases = self.scenario.cases
        names = dict.fromkeys(name for case in cases for name in case.tags)
        return {name: TagGroups(name, cases) for name in names}

    @cached_property
    def places(self) -> dict[str, int]:
        """Each case's position, by its id."""
        return {case.id: position for position, case in enumerate(self.scenario.cases)}

    @cached_property
    def checked(self) -> dict[int, Case]:
        """The cases with checks of their own, by position."""
        return {at: case for at, case in enumerate(self.scenario.cases) if case.checks}

    @cached_property
    def guessing(self) -> Floats | None:
        """Each case's score for a blind guess, if guessing is possible."""
        scores = kind_of(self.scenario).guessing_scores(self.scenario)
        return None if scores is None else np.array(scores)

    @cached_property
    def picks_changed(self) -> Mask:
        """Mark, by entrant and case, where length normalisation changed the chosen answer."""
        values = self.columns.values
        return self.totals(np.abs(values[PICK] - values[NORMALISED_PICK]) > 0) > 0

    def weights(self, counted: Mask) -> Floats:
        """The weights of the counted cases: equal, or such that a tag's groups are."""
        if self.scenario.average_by and (tag := self.tags.get(self.scenario.average_by)):
            group = tag.group_of[counted]
            return np.asarray(1 / np.bincount(group)[group])
        return np.ones(np.count_nonzero(counted))

    @cached_property
    def _requests(self) -> Units:
        """Number the cases so that those that send the same request share a number."""
        used, numbers = variables(self.scenario.prompts), dict[object, int]()
        found = [
            numbers.setdefault(
                (question_key(case, used), case.shots, *sorted(case.answers.items())), len(numbers)
            )
            for case in self.scenario.cases
        ]
        return np.array(found, dtype=np.intp) if len(numbers) < len(found) else None

    def units(self, counted: Mask) -> Units:
        """The `units` of the counted cases for an interval or a test, in which copies are one."""
        return None if self._requests is None else self._requests[counted]

    def copies(self, counted: Mask) -> int:
        """How many of the counted cases send the same request as an earlier one of them."""
        units = self.units(counted)
        return 0 if units is None else len(units) - len(np.unique(units))

    def without_copies(self, table: Floats, tag: TagGroups) -> Floats:
        """Within each group, give the first of some copies their mean, and the others NaN."""
        if self._requests is None:
            return table
        _, first, unit = np.unique(
            self._requests * len(tag.groups) + tag.group_of, return_index=True, return_inverse=True
        )
        merged = np.full(table.shape, np.nan)
        for row, values in zip(merged, table, strict=True):
            counts = np.bincount(unit, ~np.isnan(values))
            row[first] = np.bincount(unit, np.nan_to_num(values)) / np.where(counts, counts, np.nan)
        return merged

    def can_be_scored(self, position: int) -> bool:
        """Whether the case has all that scoring needs, such as an expected answer."""
        scenario, case = self.scenario, self.scenario.cases[position]
        return case.id not in self._unscorable and kind_of(scenario).can_score(scenario, case)

    @cached_property
    def _unscorable(self) -> set[str]:
        return {case.id for case in unscorable(self.scenario)}

    def find(self, who: EntrantId | None) -> int | None:
        return next((n for n, entrant in enumerate(self.entrants) if entrant.id == who), None)

    def answers_holding(self, text: str) -> Mask:
        """Mark, by entrant and case, where an answer contains the text."""
        texts = self._kept_texts or self._texts()
        if not self._kept_texts and self.columns.characters.sum() <= MOST_CHARACTERS_KEPT:
            texts = self._kept_texts = list(texts)
        found, wanted = np.zeros(self.shape, dtype=bool), text.casefold()
        found.flat[[cell for cell, answers in texts if wanted in answers]] = True
        return found

    def _texts(self) -> Iterator[tuple[int, str]]:
        cases = self.shape[1]
        for start in range(0, cases, 200):
            rows = self.run.file.runs.texts(self.run.id, self.position, range(start, start + 200))
            for case, prompt, model, text in rows:
                yield self.entrant_of(model, prompt) * cases + case, text.casefold()


class RunData:
    """A stored run, loaded on demand. The order of the `known` models gives each its colour."""

    def __init__(
        self,
        file: ProjectFile,
        frozen: FrozenRun,
        known: Sequence[Model],
        labels: Sequence[str] | None = None,
    ) -> None:
        self.file, self.frozen, self.id = file, frozen, frozen.run.id
        models = frozen.setup.models
        self.labels = labels or short_labels(models, known)
        self.known_ids = [model.id for model in known]
        ids = list(dict.fromkeys(model.id for model in (*known, *models)))
        self.colours = [ids.index(model.id) for model in models]
        self._scenarios: dict[int, ScenarioData] = {}

    def position_of(self, scenario_id: str) -> int | None:
        ids = [scenario.id for scenario in self.frozen.setup.scenarios]
        return ids.index(scenario_id) if scenario_id in ids else None

    def scenario(self, position: int) -> ScenarioData:
        if position not in self._scenarios:
            columns = self.file.runs.columns(self.id, position)
            self._scenarios[position] = ScenarioData(self, position, columns)
        return self._scenarios[position]
