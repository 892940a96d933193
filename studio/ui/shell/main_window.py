"""The window: the welcome page, or one open project.

What a project needs is imported when the first one opens, so that the window itself opens at once.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QMargins, QSize, Qt
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDragMoveEvent, QDropEvent
from PySide6.QtWidgets import QDialog, QMainWindow, QStackedWidget

from studio.core.errors import StudioError
from studio.core.formatting import listing, when
from studio.core.setup.model import Model
from studio.core.setup.model_names import short_labels
from studio.core.setup.project import Scenario
from studio.ui import project_files
from studio.ui.preferences import Preferences
from studio.ui.shell.menus import Menus, ProjectCommands
from studio.ui.shell.task_dialog import ask_for_new_project
from studio.ui.tasks import Failure, Tasks
from studio.ui.theme import theme
from studio.ui.welcome.page import WelcomePage
from studio.ui.widgets.buttons import commit_typing
from studio.ui.widgets.dialogs import (
    ask_for_new_name,
    choose_path,
    confirm,
    documents_folder,
    inform,
    show_error,
)
from studio.ui.widgets.picture_loader import PictureLoader

if TYPE_CHECKING:
    from studio.operations.start_from_table import TableScenario
    from studio.ui.shell.workbench import Workbench
    from studio.ui.shell.workspace import Workspace


class MainWindow(QMainWindow):
    def __init__(self, preferences: Preferences) -> None:
        super().__init__()
        self.setAcceptDrops(True)
        self.setWindowTitle("Eval Studio")
        theme().set_appearance(preferences.appearance)
        self.preferences = preferences
        self.workspace: Workspace | None = None
        self.tasks = Tasks(self)
        self.pictures = PictureLoader(self)
        self.welcome = WelcomePage(preferences, self.tasks)
        self.welcome.table_wanted.connect(self.choose_table)
        self.welcome.new_wanted.connect(self.new_project)
        self.welcome.open_wanted.connect(self.choose_project)
        self.welcome.benchmarks_wanted.connect(self.add_benchmarks)
        self.welcome.file_chosen.connect(self.open_project)
        self._stack = QStackedWidget()
        self._stack.addWidget(self.welcome)
        self.setCentralWidget(self._stack)
        self._menus = Menus(
            self,
            preferences,
            ProjectCommands(
                new=self.new_project,
                from_table=self.choose_table,
                choose=self.choose_project,
                open=self.open_project,
                rename=self.rename_project,
                save_copy=self.save_copy,
                restore_backup=self.restore_backup,
                add_benchmarks=self.add_benchmarks,
                close=self.close_project,
            ),
            lambda: self.bench,
        )
        self.welcome.guide_wanted.connect(self._menus.show_manual)
        self.setMinimumSize(1000, 600)
        if not self.restoreGeometry(preferences.geometry):
            self.resize(self.screen().availableSize().boundedTo(QSize(1360, 840)))

    def show_whole(self) -> None:
        """Maximise where the title bar would push the window's foot off the screen."""
        frame = QMargins(0, 48, 0, 0)  # Its real size is unknown until the window is shown.
        if self.size().grownBy(frame).height() > self.screen().availableSize().height():
            self.showMaximized()
        else:
            self.show()

    @property
    def bench(self) -> "Workbench":
        assert self.workspace
        return self.workspace.bench

    def new_project(self, then: Callable[[], object] = lambda: None) -> None:
        def create(scenario: Scenario) -> None:
            folder = self.preferences.projects_folder
            self._open(lambda: project_files.create(folder, scenario), then)

        ask_for_new_project(self, self.preferences, create)

    def choose_table(self) -> None:
        from studio.exchange.tables import READERS

        kinds = f"Spreadsheets and other tables (*{' *'.join(READERS)})"
        choose_path(
            self, "Your spreadsheet", documents_folder(), self.start_from_table, kinds=kinds
        )

    def start_from_table(self, path: Path) -> None:
        def read() -> Callable[[], object]:
            from studio.ui.importing.table_task_dialog import TableTaskDialog, table_parser

            parser = table_parser(path)
            return partial(
                TableTaskDialog,
                self,
                self.tasks,
                parser,
                parser.read(),
                lambda made: create(made, parser.encoding),
                import_instead,
            )

        def show(open_dialog: Callable[[], object]) -> None:
            self._stop_waiting()
            open_dialog()

        def create(made: "TableScenario", encoding: str) -> None:
            self.preferences.remember_sheet(made.scenario.id, path, encoding)
            work = partial(project_files.create_from_table, self.preferences.projects_folder, made)
            self._open(work, offer_run)

        def offer_run() -> None:
            assert self.workspace
            self.workspace.offer_first_run()

        def import_instead() -> None:
            self.new_project(lambda: self.bench.importer.import_dropped(path))

        self._start_waiting()
        self.tasks.submit(read, show, lambda failure: self._show_failure(failure, None))

    def add_benchmarks(self) -> None:
        """Add benchmarks to the open project, or to a new one if none is open."""

        def start_with_gallery() -> None:
            new, document = self.workspace, self.bench.document

            def discard() -> None:
                if self.workspace is new and not document.history.count():
                    self._drop_workspace()
                    document.file.path.unlink(missing_ok=True)

            assert new
            new.choose_benchmarks().rejected.connect(discard)

        if self.workspace:
            self.workspace.choose_benchmarks()
        else:
            create = partial(project_files.create_for_benchmarks, self.preferences.projects_folder)
            self._open(create, start_with_gallery)

    def choose_project(self) -> None:
        kinds = "Projects and prompt files (*.evalstudio *.prompty *.yaml *.yml)"
        choose_path(self, "Open", self.preferences.projects_folder, self.open_project, kinds=kinds)

    def open_project(self, path: Path) -> None:
        if not (self.workspace and self.bench.document.file.path.resolve() == path.resolve()):
            folder = self.preferences.projects_folder
            self._open(lambda: project_files.open_or_copy(path, folder), path=path)

    def close_project(self) -> None:
        self._leave_project(self._drop_workspace)

    def restore_backup(self, of: Path | None = None) -> None:
        """Offer backups to restore, listing first those of `of` or else of the open project."""
        from studio.ui.shell.backups import choose_backup

        folder = self.preferences.projects_folder
        of = of or (self.bench.document.file.path if self.workspace else None)
        choose_backup(
            self, of, lambda backup: self._open(lambda: project_files.restore(backup, folder))
        )

    def save_copy(self, *, switch_to_copy: bool = False) -> None:
        from studio.ui.shell.backups import save_copy

        def move(path: Path) -> None:
            self._drop_workspace()
            self.open_project(path)

        save_copy(self, self.bench.document, move if switch_to_copy else None)

    def rename_project(self) -> None:
        document = self.bench.document
        about = f"Its file keeps the name {document.file.path.name}."

        def rename(name: str) -> None:
            document.edit("rename project", replace(document.project, name=name))

        ask_for_new_name(self, "project", about, document.project.name, rename)

    def quit_now(self) -> None:
        """Close without asking, as when the system tells the app to end."""
        self._drop_workspace()
        self.close()

    def closeEvent(self, event: QCloseEvent) -> None:
        if not self._may_leave(self.quit_now):
            event.ignore()
            return
        self._drop_workspace()
        self.tasks.close()
        self.pictures.close()
        self.preferences.geometry = self.saveGeometry()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(any(url.isLocalFile() for url in event.mimeData().urls()))

    def dragMoveEvent(self, event: QDragMoveEvent) -> None:
        if self.workspace:
            from studio.ui.shell.dropped_files import show_drop_target

            at = self.mapToGlobal(event.position().toPoint())
            show_drop_target(self.workspace, _local_paths(event), at)

    def dropEvent(self, event: QDropEvent) -> None:
        from studio.ui.attaching.sources import in_order, may_be_a_table, may_be_attached

        paths = _local_paths(event)
        suffix = paths[0].suffix.lower()
        if all(path.suffix.lower() == ".gguf" for path in paths):
            self._add_model_files(paths)
        elif may_be_attached(paths) and self.workspace:
            from studio.ui.shell.dropped_files import attach_dropped

            attach_dropped(self.workspace, paths, self.mapToGlobal(event.position().toPoint()))
        elif may_be_attached(paths) and not may_be_a_table(paths):
            self.new_project(lambda: self.bench.attacher.add_cases(in_order(paths)))
        elif len(paths) > 1:
            text = "Only pictures and documents can be dropped together. Drop these one at a time."
            show_error(self, StudioError(text))
        elif suffix == project_files.SUFFIX or (
            not self.workspace and suffix in (".prompty", ".yaml", ".yml")
        ):
            self.open_project(paths[0])
        elif self.workspace:
            self.bench.importer.import_dropped(paths[0])
        elif paths[0].is_dir() or paths[0].name.startswith(("samples_", "promptfooconfig")):
            self.new_project(lambda: self.bench.importer.import_dropped(paths[0]))
        else:
            self.start_from_table(paths[0])

    def _add_model_files(self, paths: list[Path]) -> None:
        def read() -> list[str]:
            from studio.backends.registry import spec_of_file

            return list(dict.fromkeys(map(spec_of_file, paths)))

        def remember(specs: list[str]) -> None:
            self.preferences.add_known_models(specs)
            names = listing(short_labels(list(map(Model, specs))))
            text = (
                f"You can now tick {names} in any project. Nothing was copied. To begin, choose "
                "“Start from my spreadsheet”."
            )
            inform(self, "Added to your models", text)

        if self.workspace:
            self.bench.document.show_models()
            self.bench.models.use_files(paths)
        else:
            self.tasks.submit(read, remember, lambda failure: self._show_failure(failure, None))

    def _open(
        self,
        work: Callable[[], project_files.OpenedProject],
        then: Callable[[], object] = lambda: None,
        path: Path | None = None,
    ) -> None:
        def show(opened: project_files.OpenedProject) -> None:
            self._show_project(opened)
            then()

        def start() -> None:
            self._start_waiting()
            self.tasks.submit(work, show, lambda failure: self._show_failure(failure, path))

        self._leave_project(start)

    def _show_project(self, opened: project_files.OpenedProject) -> None:
        from studio.ui.shell.backups import keep_backed_up
        from studio.ui.shell.workbench import Workbench
        from studio.ui.shell.workspace import Workspace

        self._drop_workspace()
        self._stop_waiting()
        bench = Workbench(opened.file, self.preferences, self)
        bench.document.page = "results" if opened.has_runs else "prompts"
        self.workspace = Workspace(
            bench, partial(self.save_copy, switch_to_copy=True), self.restore_backup
        )
        keep_backed_up(bench.document)
        self._stack.addWidget(self.workspace)
        self._stack.setCurrentWidget(self.workspace)
        self._menus.histories.addStack(bench.document.history)
        self._menus.histories.setActiveStack(bench.document.history)
        self._menus.enable_project_actions(True)
        self.setWindowTitle(f"{opened.file.path.stem} – Eval Studio")
        self.preferences.add_recent(opened.file.path)
        self.workspace.page.focus_on(self.workspace.page.initial_focus())
        bench.messages.show(
            " ".join(opened.notes), "warning" if opened.file.open_elsewhere else "info"
        )

    def _show_failure(self, failure: Failure, path: Path | None) -> None:
        from studio.store.backups import backups_to_offer

        self._stop_waiting()
        if isinstance(failure, StudioError):
            restore = ("Restore a backup…", partial(self.restore_backup, path))
            show_error(self, failure, restore if path and backups_to_offer(path) else None)

    def _start_waiting(self) -> None:
        self.setCursor(Qt.CursorShape.BusyCursor)
        self._stack.setEnabled(False)

    def _stop_waiting(self) -> None:
        self.unsetCursor()
        self._stack.setEnabled(True)

    def _leave_project(self, then: Callable[[], object]) -> None:
        if self._may_leave(then):
            then()

    def _may_leave(self, if_confirmed: Callable[[], object]) -> bool:
        """Whether the project can be closed now. If not, this asks the user to confirm."""
        if not self.workspace:
            return True
        commit_typing()
        job = self.bench.job
        try:
            self.bench.document.save_now()
        except StudioError as error:
            text = f"{error}{when(job.busy, ' Leaving also stops what is under way.')}"
            rescue = ("Save elsewhere…", partial(self.save_copy, switch_to_copy=True))
            title = "Your work is not saved"
            confirm(self, title, text, "Leave anyway", if_confirmed, extra=rescue, risky=True)
            return False
        if job.busy:
            title = "Stop the run?" if self.bench.runs.under_way else "Stop what is under way?"
            text = (
                f"{job.progress.summary}\n\nWhat is finished is saved, and will not be done again."
            )
            confirm(self, title, text, "Stop and leave", if_confirmed, reject="Keep running")
        return not job.busy

    def _drop_workspace(self) -> None:
        if self.workspace:
            workspace, self.workspace = self.workspace, None
            for dialog in self.findChildren(QDialog):
                if dialog.isVisible() and dialog.isModal():  # It would act on a closed project.
                    dialog.reject()
            self._menus.histories.removeStack(workspace.bench.document.history)
            self._menus.enable_project_actions(False)
            self._stack.removeWidget(workspace)
            self.pictures.clear()
            workspace.bench.close()
            workspace.deleteLater()
            workspace.bench.deleteLater()
            self.setWindowTitle("Eval Studio")


def _local_paths(event: QDropEvent) -> list[Path]:
    return [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()]
