"""What is to be filled, by whom, and the distinct questions that the sheet's rows ask."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from studio.analysis.scores.lookup import has_lookup
from studio.backends.registry import capabilities_of
from studio.core.cases.copies import compared_values
from studio.core.control import JobControl
from studio.core.errors import InputError
from studio.core.formatting import folded, quoted
from studio.core.ids import digest
from studio.core.prompts.case_messages import case_variables
from studio.core.setup.model import Model
from studio.core.setup.project import Case, Project, Prompt, Scenario
from studio.exchange.attachments import FileValue
from studio.exchange.attachments.finder import (
    FileFinder,
    FileReference,
    is_file_name,
    looks_like_file,
)
from studio.exchange.cases.named_files import ReadFiles, read_files
from studio.exchange.cases.task_columns import column_named
from studio.exchange.filled_sheet.source import SourceSheet
from studio.exchange.tables.json_rows import as_text
from studio.exchange.tables.sheet import is_filled
from studio.kinds.registry import kind_of
from studio.operations.run.readiness import setup_problems
from studio.running.progress import ProgressCallback


@dataclass(frozen=True, eq=False)
class FillTask:
    source: SourceSheet
    scenario: Scenario  # from `prepared`
    prompt: Prompt
    model: Model | None  # None copies the label of the most similar solved case
    columns: Mapping[str, int]  # the position of each variable's column
    skip_labelled: bool = False
    files: Mapping[str, ReadFiles] = field(default_factory=dict)  # by variable, from `with_files`

    @property
    def setup(self) -> Project:
        """What must be ready before it starts."""
        models = (self.model,) if self.model else ()
        return Project("", (replace(self.scenario, prompts=(self.prompt,)),), models, repeats=1)

    @property
    def choices(self) -> tuple[object, ...]:
        """What the user picked, to tell whether answers still belong to it."""
        return self.source, self.model, self.prompt, dict(self.columns), self.skip_labelled

    @cached_property
    def own_columns(self) -> list[int]:
        """The positions of the sheet's own columns for the answer, if it has them all."""
        headings = kind_of(self.scenario).sheet_headings(self.scenario)
        places = [_column_called(self.source, heading) for heading in headings]
        own = [at for at in places if at is not None and at not in self.columns.values()]
        return own if len(own) == len(headings) else []

    @cached_property
    def own_cells(self) -> list[list[str] | None]:
        """For each row, the answer that the user has already given, if it is complete."""
        table, own = self.source.table, self.own_columns
        return [
            [as_text(row[at]).strip() for at in own]
            if own and all(is_filled(row[at]) for at in own)
            else None
            for row in table.rows
        ]

    @cached_property
    def row_cases(self) -> list[Case | None]:
        """Each row as a case, which equal rows share. None is a row that is not asked."""
        choices = next((case.choices for case in self.scenario.cases), ())
        known: dict[tuple[str, ...], Case] = {}
        found: list[Case | None] = []
        for values, own, fault in zip(self._row_values, self.own_cells, self.faults, strict=True):
            if (texts := tuple(values.values())) not in known:
                case = Case("", values, choices=choices)
                for name, files in self.files.items():
                    if isinstance(file := files.get(values[name]), FileValue):
                        case = file.put_in(case, name)
                # Corrections are stored under this, so next month's 1.jpg must have another.
                known[texts] = replace(case, id=digest(tuple(compared_values(case).values())))
            asked = any(map(str.strip, texts)) and not (fault or (own and self.skip_labelled))
            found.append(known[texts] if asked else None)
        return found

    @cached_property
    def faults(self) -> list[str]:
        """For each row, the reason why a file that it names cannot be read, or ""."""
        return [
            " ".join(
                str(file)
                for name, files in self.files.items()
                if isinstance(file := files.get(values[name]), InputError)
            )
            for values in self._row_values
        ]

    @cached_property
    def _row_values(self) -> list[dict[str, str]]:
        return [
            {name: as_text(row[at]).replace("\r\n", "\n") for name, at in self.columns.items()}
            for row in self.source.table.rows
        ]

    @cached_property
    def questions(self) -> list[Case]:
        return list({case.id: case for case in self.row_cases if case}.values())


def with_files(
    task: FillTask, rows: Sequence[Case], control: JobControl, report: ProgressCallback
) -> FillTask:
    """Read the files that these of the task's questions name."""
    finder, files = FileFinder(task.source.path), {}
    for name in task.columns:
        texts = list(filter(str.strip, dict.fromkeys(case.values[name] for case in rows)))
        if named := _file_names(task, name, texts, finder):
            files[name] = read_files(named, finder, control, report)
    read = replace(task, files=files) if files else task
    if not read.questions:
        raise InputError(f"No row's file can be read. {next(filter(None, read.faults))}")
    return read


def _file_names(task: FillTask, name: str, texts: list[str], finder: FileFinder) -> list[str]:
    """Those of a variable's texts that stand for files, going by what it held in the test."""
    if finder.origin.is_dir():
        cells = (row[task.columns[name]] for row in task.source.table.rows)
        pictures = {cell for cell in cells if isinstance(cell, FileReference)}
        return [text for text in texts if text in pictures]
    tested = [case for case in task.scenario.cases if case.values.get(name, "").strip()]
    attached = [case.files.get(name) for case in tested]
    if attached and all(file and file.pictures for file in attached):
        return texts  # A model that was tested on pictures must not be given a text instead.
    # The task may be about the names themselves.
    about_names = any(name not in c.files and is_file_name(c.values[name]) for c in tested)
    if any(attached) or (not about_names and finder.names_files(texts)):
        return list(filter(looks_like_file, texts))
    return []


def prepared(scenario: Scenario) -> Scenario:
    """The scenario with its format settled, and only the cases that are switched on."""
    cases = tuple(case for case in scenario.cases if case.enabled)
    return replace(scenario, answer=kind_of(scenario).settled(scenario), cases=cases)


def headings_to_find(scenario: Scenario) -> list[str]:
    return [*case_variables(scenario), *kind_of(scenario).sheet_headings(scenario)]


def matched_columns(source: SourceSheet, scenario: Scenario, prompt: Prompt) -> dict[str, int]:
    """The columns that have the variables' names. A folder's files go to a single variable."""
    names = case_variables(scenario, [prompt])
    if source.path.is_dir() and len(names) == 1:
        return {names[0]: 1}  # after the name
    return {name: at for name in names if (at := _column_called(source, name)) is not None}


def guessed_columns(source: SourceSheet, scenario: Scenario, prompt: Prompt) -> dict[str, int]:
    """The matched columns, and any whose heading is a variable's name with words added to its
    front or dropped from it, such as “Message” for “Customer message”."""
    found = matched_columns(source, scenario, prompt)
    taken = {_column_called(source, name) for name in headings_to_find(scenario)}
    for name in case_variables(scenario, [prompt]):
        headings = enumerate(source.table.headers)
        alike = [at for at, text in headings if at not in taken and _end_alike(text, name)]
        if name not in found and len(alike) == 1:
            found[name] = alike[0]
            taken.add(alike[0])
    return found


def _end_alike(first: str, second: str) -> bool:
    shorter, longer = sorted(
        (re.findall(r"[^\W_]+", each.casefold()) for each in (first, second)), key=len
    )
    return bool(shorter) and longer[-len(shorter) :] == shorter


def _column_called(source: SourceSheet, name: str) -> int | None:
    found = [at for at, text in enumerate(source.table.headers) if folded(text) == folded(name)]
    return found[0] if len(found) == 1 else None


def check_task(task: FillTask) -> None:
    """Raise `InputError` if it cannot be carried out. No server is contacted."""
    for name in case_variables(task.scenario, [task.prompt]):
        if name not in task.columns:
            column_named(task.source.table, name)  # which says what is wrong
            raise InputError(f"Choose the column for “{name}”.")
    if not task.columns:
        raise InputError("The prompt uses no column, so every row would ask the same.")
    if len({case.choices for case in task.scenario.cases}) > 1:
        raise InputError("Each case has choices of its own, which a sheet's rows cannot be given.")
    if kind_of(task.scenario).offers_tools and not task.scenario.tools:
        raise InputError(
            "A sheet's rows have no actions of their own. Add those for every case on the Scoring "
            "page."
        )
    if task.model is None and not has_lookup(task.scenario, task.prompt):
        raise InputError("Only labels can be copied from the most similar case. Choose a model.")
    if task.model and not capabilities_of(task.model).generates:
        raise InputError("Imported answers cannot be asked for again. Choose a model that runs.")
    for problem in setup_problems(task.setup):
        if problem.blocks and problem.part != "models":
            raise InputError(problem.message)
    if not task.questions:
        if replace(task, skip_labelled=False).questions:
            raise InputError("Every row has an answer already. Choose a sheet with rows to fill.")
        names = quoted([task.source.table.headers[at] for at in task.columns.values()])
        raise InputError(f"Every row is empty under {names}, so there is nothing to fill.")
