"""Imports a file, a folder or pasted cells into the project, as one undoable step."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QWidget

from studio.backends.registry import capabilities_of
from studio.core.cases import edits as case_edits
from studio.core.cases.edits import Cases
from studio.core.formatting import count, listing, shortened, when
from studio.core.prompts.advice import categories_advice
from studio.core.prompts.case_messages import case_variables
from studio.core.setup.edits import joined, scenario_copy
from studio.core.setup.project import Project, find
from studio.exchange import project_import as sources
from studio.exchange import tables
from studio.exchange.attachments.finder import FileFinder
from studio.exchange.benchmarks.harness_log import log_files
from studio.exchange.cases.column_roles import ColumnRole, recogniser
from studio.exchange.cases.named_files import file_variables, notes_on_file_names, with_named_files
from studio.exchange.cases.reader import cases_of
from studio.exchange.imported_project import ImportedProject
from studio.exchange.tables import clipboard
from studio.exchange.tables.sheet import Sheet, Table
from studio.kinds.registry import kind_of
from studio.kinds.switching import notes_on_actions, with_imported_cases
from studio.operations.model_entries import with_imported_models
from studio.operations.start_from_table import TableScenario
from studio.running.answer_counts import case_count
from studio.running.case_selection import runnable_part
from studio.ui.importing.preview import ImportPreview, parser_for
from studio.ui.importing.sheet_dialog import ParsedSheet
from studio.ui.importing.table_task_dialog import TableTaskDialog, table_parser
from studio.ui.preferences import Preferences
from studio.ui.state.document import Document
from studio.ui.state.run_commands import RunCommands
from studio.ui.widgets.buttons import commit_typing
from studio.ui.widgets.dialogs import choose_path, confirm, documents_folder
from studio.ui.widgets.fields import ignore
from studio.ui.widgets.progress_dialog import ProgressDialog


def _patterns(suffixes: Iterable[str]) -> str:
    return " ".join(f"*{suffix}" for suffix in suffixes)


TABLES = f"Tables ({_patterns(tables.READERS)})"


class Importer:
    def __init__(
        self, window: QWidget, document: Document, runs: RunCommands, preferences: Preferences
    ) -> None:
        self._window, self._document, self._runs = window, document, runs
        self._messages, self._preferences = document.messages, preferences

    def choose_table(self) -> None:
        choose_path(
            self._window, "Import cases", documents_folder(), self.import_table, kinds=TABLES
        )

    def choose_task_table(self) -> None:
        title = "A spreadsheet with a task"
        choose_path(self._window, title, documents_folder(), self._add_task, kinds=TABLES)

    def _add_task(self, path: Path) -> None:
        document, parser = self._document, table_parser(path)

        def add(made: TableScenario) -> None:
            scenario = scenario_copy(document.project, made.scenario)
            self._preferences.remember_sheet(scenario.id, path, parser.encoding)
            document.show_page("cases")
            project = document.project.with_scenario(scenario)
            document.edit("add task", project, scenario_id=scenario.id)
            self._messages.show(" ".join([f"Added “{scenario.name}”.", *made.notes]), "good")

        def show(parsed: ParsedSheet) -> None:
            TableTaskDialog(self._window, document.background, parser, parsed, add)

        document.background.submit(parser.read, show, replaces="import")

    def choose_folder(self) -> None:
        choose_path(
            self._window, "A folder of pictures or documents", documents_folder(), self.import_table
        )

    def choose_prompts(self) -> None:
        kinds = f"Prompt files and project text ({_patterns(sources.READERS)})"
        choose_path(
            self._window, "Import a task", documents_folder(), self.import_source, kinds=kinds
        )

    def choose_harness_log(self) -> None:
        kinds = "Written with --log_samples (samples_*.jsonl)"
        title = "Any file of the harness's results"
        choose_path(self._window, title, documents_folder(), self._import_logs, kinds=kinds)

    def _import_logs(self, path: Path) -> None:
        # A run of the harness leaves a file for each task, and for each of MMLU's subjects.
        self.import_source(path.parent if path.is_file() and log_files(path.parent)[1:] else path)

    def import_dropped(self, path: Path) -> None:
        if log_files(path):
            self._import_logs(path)
            return
        # A JSON file may be a table or a promptfoo config, which is recognised by its name.
        is_source = path.suffix.lower() in sources.READERS.keys() - tables.READERS.keys()
        is_source = is_source or path.stem == "promptfooconfig"
        (self.import_source if is_source else self.import_table)(path)

    def import_table(self, path: Path) -> None:
        scenario = self._document.scenario
        is_known = recogniser([*case_variables(scenario), *kind_of(scenario).field_names(scenario)])
        remember = partial(self._preferences.remember_sheet, scenario.id, path)
        self._preview(path.name, partial(tables.read_sheet, path, is_known), remember)

    def import_pasted(self, block: list[list[str]]) -> None:
        self._preview("the clipboard", lambda sheet, encoding: clipboard.as_sheet(block), ignore)

    def _preview(
        self, name: str, read: Callable[[str, str], Sheet], on_encoding: Callable[[str], object]
    ) -> None:
        commit_typing()
        parser = parser_for(self._document.scenario, name, read)
        self._messages.show(f"Reading {name}…", "info")

        def show(parsed: ParsedSheet) -> None:
            self._messages.clear()
            dialog = ImportPreview(self._window, self._document, parser, parsed, self._add_cases)
            dialog.finished.connect(lambda: on_encoding(parser.encoding))

        self._document.background.submit(parser.read, show, replaces="import")

    def _add_cases(self, table: Table, roles: list[ColumnRole], replacing: bool) -> None:
        document, scenario = self._document, self._document.scenario
        kept = () if replacing else scenario.cases
        finder = FileFinder(table.path) if table.path else None

        def read() -> tuple[Cases, list[str], list[str]]:
            new = cases_of(table, roles, case_variables(scenario), len(kept) + 1)
            return new, file_variables(new), notes_on_file_names(new, finder) if finder else []

        def attach(found: tuple[Cases, list[str], list[str]]) -> None:
            new, naming_files, notes = found
            if finder and naming_files:
                self._messages.clear()
                work = partial(with_named_files, new, finder)
                ProgressDialog(self._window, "Reading the files", document.background, work, merge)
            else:
                merge((new, notes))

        def merge(found: tuple[Cases, list[str]]) -> None:
            self._merge_in(scenario.id, found[0], [*table.notes, *found[1]], replacing=replacing)

        document.show_page("cases")
        self._messages.show("Importing…", "info")
        document.background.submit(read, attach)

    def _merge_in(self, scenario_id: str, new: Cases, notes: list[str], *, replacing: bool) -> None:
        document = self._document
        if (scenario := find(document.project.scenarios, scenario_id)) is None:
            return
        kept = () if replacing else scenario.cases

        def imported(project: Project) -> Project:
            cases = case_edits.merged_in(kept, new, case_variables(scenario))
            return with_imported_models(project.with_scenario(with_imported_cases(scenario, cases)))

        def report() -> None:
            added = len(document.scenario.cases) - len(kept)
            updated = when(added < len(new), f" and updated {len(new) - added:,}")
            now = document.scenario
            said = [*notes, *notes_on_actions(scenario, now, new)]
            self._messages.show(
                " ".join([f"Imported {count(added, 'new case')}{updated}.", *said]), "good"
            )
            if found := categories_advice(now, now.prompts[0]):
                title, mend = found.fixes[0]
                confirm(
                    self._window,
                    "Name the categories in the prompt?",
                    f"{found.message} A model cannot guess them.",
                    title,
                    partial(document.change_scenario, "mend prompt", mend),
                    reject="Not now",
                )

        document.change("import cases", imported, size=len(new) + len(kept), then=report)

    def import_source(self, path: Path) -> None:
        document = self._document

        def add(source: ImportedProject) -> None:
            project = with_imported_models(joined(document.project, source.project))
            document.show_page("prompts")
            document.edit(f"import {path.name}", project, scenario_id=project.scenarios[-1].id)
            if source.answered:
                new = project.scenarios[-len(source.project.scenarios) :]
                models = tuple(
                    m
                    for m in project.models
                    if not capabilities_of(m).generates and any(case_count(each, m) for each in new)
                )
                self._runs.run(runnable_part(replace(project, scenarios=new, models=models)))

        def offer(source: ImportedProject) -> None:
            lines = [
                f"“{each.name}” becomes a task with {count(len(each.prompts), 'prompt')} and "
                f"{count(len(each.cases), 'case')}."
                for each in source.project.scenarios
            ]
            if source.answered:
                names = (m.name for m in with_imported_models(source.project).models)
                lines.append(f"The logged answers of {listing(names)} become a run.")
            if source.project.models:
                lines.append(
                    f"Its models: {listing(model.name for model in source.project.models)}."
                )
            if document.project.models and source.project.settings != document.project.settings:
                lines.append(
                    "Its settings are left out, since this project's models have their own."
                )
            if source.recorded:
                lines.append("Its recorded run is left out; File › Open keeps it.")
            confirm(
                self._window,
                f"Import {shortened(path.name, 26)}?",
                "\n\n".join(lines + source.notes),
                "Import",
                partial(add, source),
            )

        document.background.submit(lambda: sources.read_source(str(path), confined=True), offer)
