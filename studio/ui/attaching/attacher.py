"""Reads files in the background, and attaches them as one undoable step."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QWidget

from studio.core.control import JobControl
from studio.core.errors import StudioError
from studio.core.formatting import count
from studio.core.setup.project import Scenario, find
from studio.exchange.attachments import FileValue
from studio.operations.attach_files import with_a_case_each, with_case_file, with_shared_file
from studio.ui.attaching.sources import Source, choose_file, choose_files, read_attachment_source
from studio.ui.state.document import Document
from studio.ui.tasks import Failure, Tasks
from studio.ui.widgets.buttons import commit_typing
from studio.ui.widgets.dialogs import show_error

Change = Callable[[Scenario, list[FileValue]], Scenario]


class Attacher(QObject):
    """If a method is given an empty `variable`, it picks one, or adds one to the prompt."""

    def __init__(self, window: QWidget, document: Document) -> None:
        super().__init__(document)
        self._window, self._document, self._messages = window, document, document.messages
        self._tasks = Tasks(self)
        self._controls: list[JobControl] = []
        self._folder = Path.home()

    def choose_for_cases(self) -> None:
        choose_files(self._window, self._folder, self.add_cases)

    def choose_for_case(self, case_id: str, variable: str) -> None:
        attach = partial(self.attach_to_case, case_id=case_id, variable=variable)
        choose_file(self._window, self._folder, attach)

    def choose_for_prompt(self, prompt_id: str, variable: str = "") -> None:
        attach = partial(self.attach_to_prompt, prompt_id=prompt_id, variable=variable)
        choose_file(self._window, self._folder, attach)

    def add_cases(self, sources: Sequence[Source], variable: str = "") -> None:
        self._attach(
            sources,
            "cases",
            lambda scenario, files: with_a_case_each(scenario, files, variable),
            lambda files: f"Added {count(len(files), 'case')}.",
        )

    def attach_to_case(self, sources: Sequence[Source], case_id: str, variable: str) -> None:
        """Several files, or one for no case, make a case each."""
        if len(sources) > 1 or not case_id:
            self.add_cases(sources, variable)
            return
        self._attach(
            sources,
            "cases",
            lambda scenario, files: with_case_file(scenario, files[0], case_id, variable),
            lambda files: f"Attached {files[0].file.name}.",
        )

    def attach_to_prompt(
        self, sources: Sequence[Source], prompt_id: str, variable: str = ""
    ) -> None:
        self._attach(
            sources[:1],
            "prompts",
            lambda scenario, files: with_shared_file(scenario, files[0], prompt_id, variable),
            lambda files: f"Attached {files[0].file.name}. It is sent with every case.",
        )

    def close(self) -> None:
        for control in self._controls:
            control.stop()
        self._tasks.close()

    def _attach(
        self,
        sources: Sequence[Source],
        page: str,
        change: Change,
        outcome: Callable[[list[FileValue]], str],
    ) -> None:
        commit_typing()
        document, scenario_id = self._document, self._document.scenario.id
        if isinstance(sources[0], Path):
            self._folder = sources[0].parent

        def apply(files: list[FileValue], errors: list[StudioError]) -> None:
            if not find(document.project.scenarios, scenario_id):
                self._messages.show("Nothing was attached, as the task was deleted.", "warning")
            elif files:
                document.show_scenario(scenario_id)
                document.show_page(page)
                before = document.scenario
                document.change_scenario(
                    "attach files" if files[1:] else "attach file",
                    lambda scenario: change(scenario, files),
                    size=len(before.cases) + len(files),
                    then=lambda: self._report(outcome(files), before, files, errors),
                )
            elif errors:
                self._messages.show_failure(_summary(errors))

        self._read(sources, apply)

    def _read(
        self,
        sources: Sequence[Source],
        then: Callable[[list[FileValue], list[StudioError]], object],
    ) -> None:
        files: list[FileValue] = []
        errors: list[StudioError] = []
        self._controls.append(control := JobControl())

        def read_next() -> None:
            done = len(files) + len(errors)
            if control.stopped or done == len(sources):
                self._controls.remove(control)
                self._messages.clear()
                then(files, errors)  # What was read before a stop is kept.
                return
            text = f"Reading file {done + 1:,} of {len(sources):,}…" if sources[1:] else "Reading…"
            self._messages.show(text, "info", ("Stop", control.stop) if sources[1:] else None)
            self._tasks.submit(partial(read_attachment_source, sources[done]), keep, note)

        def keep(file: FileValue) -> None:
            files.append(file)
            read_next()

        def note(failure: Failure) -> None:
            errors.append(failure) if isinstance(failure, StudioError) else control.stop()
            read_next()

        read_next()

    def _report(
        self, outcome: str, before: Scenario, files: list[FileValue], errors: list[StudioError]
    ) -> None:
        parts, now = [outcome], self._document.scenario
        if now.prompts != before.prompts and now.values == before.values:
            parts.append(f"The prompt now uses {'them' if files[1:] else 'it'}.")
        noted = [each.file for each in files if each.file.note]
        parts += [f"{file.name}: {file.note}" for file in noted[:1]]
        if noted[1:]:
            parts.append(f"Parts of {count(len(noted) - 1, 'other file')} were left out too.")
        if errors:
            summary = _summary(errors)
            details = ("Details", partial(show_error, self._window, summary, unfolded=True))
            text = " ".join([*parts, str(summary)])
            self._messages.show(text, "warning", details if summary.details else None)
        else:
            self._messages.show(" ".join(parts), "warning" if noted else "good")


def _summary(errors: list[StudioError]) -> StudioError:
    if len(errors) == 1:
        return errors[0]
    text = f"{len(errors):,} files could not be read. {errors[0]}"
    return StudioError(text, "\n".join(map(str, errors)))
