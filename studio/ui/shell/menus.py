"""The menu bar."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtGui import QAction, QActionGroup, QKeySequence, QUndoGroup
from PySide6.QtWidgets import QMainWindow, QMenu

from studio import __version__
from studio.core.errors import StudioError
from studio.core.system.bundled import INSTALLER_MARKER
from studio.ui.models.hub_token import ask_for_hub_token
from studio.ui.preferences import Preferences
from studio.ui.shell.pages import PAGE_KEYS, PAGES
from studio.ui.theme import APPEARANCES, theme
from studio.ui.widgets.buttons import commit_typing
from studio.ui.widgets.dialogs import inform, show_error
from studio.ui.widgets.focus import focus_next_area
from studio.ui.widgets.labels import literal

if TYPE_CHECKING:
    from studio.ui.shell.workbench import Workbench

Key = QKeySequence.StandardKey


@dataclass(frozen=True, slots=True)
class ProjectCommands:
    """The File menu's commands that the window carries out itself."""

    new: Callable[[], object]
    from_table: Callable[[], object]
    choose: Callable[[], object]
    open: Callable[[Path], object]
    rename: Callable[[], object]
    save_copy: Callable[[], object]
    restore_backup: Callable[[], object]
    add_benchmarks: Callable[[], object]
    close: Callable[[], object]


class Menus:
    def __init__(
        self,
        window: QMainWindow,
        preferences: Preferences,
        project: ProjectCommands,
        bench: Callable[[], "Workbench"],
    ) -> None:
        self._window, self._preferences = window, preferences
        self._project, self._bench = project, bench
        self._need_a_project: list[QAction] = []
        self.histories = QUndoGroup(window)
        bar = window.menuBar()
        self._fill_file(bar.addMenu("&File"))
        self._fill_edit(bar.addMenu("&Edit"))
        self._fill_view(bar.addMenu("&View"))
        run = bar.addMenu("&Run")
        self._add(run, "&Run", lambda: bench().runs.run(), "Ctrl+R")
        self._add(run, "&Pause or Resume", lambda: bench().job.toggle_pause(), "Ctrl+Shift+P")
        self._add(run, "&Stop", lambda: bench().job.stop(), "Ctrl+.")
        self._fill_help(bar.addMenu("&Help"))
        self.enable_project_actions(False)

    def enable_project_actions(self, enabled: bool) -> None:
        for action in self._need_a_project:
            action.setEnabled(enabled)

    def _add(
        self,
        menu: QMenu,
        text: str,
        do: Callable[[], object],
        keys: Key | str = "",
        *,
        always: bool = False,
    ) -> QAction:
        action = menu.addAction(text)
        action.setShortcut(QKeySequence(keys))
        action.triggered.connect(commit_typing)
        action.triggered.connect(lambda: do())
        if not always:
            self._need_a_project.append(action)
        return action

    def _fill_file(self, menu: QMenu) -> None:
        project, bench = self._project, self._bench
        self._add(menu, "Start from My &Spreadsheet…", project.from_table, always=True)
        self._add(menu, "&New Project…", project.new, Key.New, always=True)
        self._add(menu, "&Open…", project.choose, Key.Open, always=True)
        recent = menu.addMenu("Open &Recent")
        menu.aboutToShow.connect(lambda: self._fill_recent(recent))
        menu.addSeparator()
        self._add(menu, "Rena&me Project…", project.rename)
        self._add(menu, "&Save a Copy…", project.save_copy, "Ctrl+Shift+S")
        self._add(menu, "Restore a Bac&kup…", project.restore_backup, always=True)
        menu.addSeparator()
        self._add(menu, "&Import Cases…", lambda: bench().importer.choose_table(), "Ctrl+I")
        self._add(menu, "Import a &Folder of Documents…", lambda: bench().importer.choose_folder())
        self._add(menu, "Add Public &Benchmarks…", project.add_benchmarks, always=True)
        menu.addSeparator()
        self._add(menu, "Export a Repor&t…", lambda: bench().exporter.export_report(), "Ctrl+E")
        self._add(menu, "Export &Answers…", lambda: bench().exporter.export_answers())
        self._add(menu, "&Export Cases…", lambda: bench().exporter.export_cases())
        menu.addSeparator()
        self._fill_advanced(menu.addMenu("A&dvanced"))
        menu.addSeparator()
        self._add(menu, "&Close Project", project.close, "Ctrl+W")
        self._add(menu, "&Quit", self._window.close, "Ctrl+Q", always=True)

    def _fill_advanced(self, menu: QMenu) -> None:
        bench = self._bench
        self._add(
            menu,
            "Import a &Prompt File (Prompty or promptfoo)…",
            lambda: bench().importer.choose_prompts(),
        )
        self._add(
            menu,
            "Import Benchmark Results (lm-evaluation-&harness)…",
            lambda: bench().importer.choose_harness_log(),
        )
        self._add(menu, "Export Project as Te&xt…", lambda: bench().exporter.export_project())
        self._add(
            menu, "&Sign In to Hugging Face…", lambda: ask_for_hub_token(self._window, bench().job)
        )

    def _fill_recent(self, menu: QMenu) -> None:
        menu.clear()
        for path in self._preferences.recent:
            self._add(menu, literal(path.stem), partial(self._project.open, path), always=True)
        menu.setEnabled(not menu.isEmpty())

    def _fill_edit(self, menu: QMenu) -> None:
        undo = self.histories.createUndoAction(menu, "&Undo")
        redo = self.histories.createRedoAction(menu, "&Redo")
        undo.setShortcuts(Key.Undo)
        redo.setShortcuts([QKeySequence("Ctrl+Shift+Z"), QKeySequence("Ctrl+Y")])
        menu.addActions([undo, redo])

    def _fill_view(self, menu: QMenu) -> None:
        for (name, entry), key in zip(PAGES.items(), PAGE_KEYS, strict=False):
            self._add(menu, entry.title, partial(self._show_page, name), f"Ctrl+{key}")
        menu.addSeparator()
        for title, keys, forward in (("&Next", "F6", True), ("&Previous", "Shift+F6", False)):
            go = partial(focus_next_area, self._window, forward=forward)
            self._add(menu, f"{title} Part of the Window", go, keys)
        menu.addSeparator()
        appearances = menu.addMenu("&Appearance")
        group = QActionGroup(appearances)
        for name, title in APPEARANCES.items():
            action = self._add(appearances, title, partial(self._set_appearance, name), always=True)
            action.setCheckable(True)
            action.setChecked(name == self._preferences.appearance)
            group.addAction(action)

    def _fill_help(self, menu: QMenu) -> None:
        self._add(menu, "&Manual", self.show_manual, "F1", always=True)
        if not INSTALLER_MARKER.exists():  # an installer has already added it
            self._add(menu, "Add to My A&pplications", self._add_launcher, always=True)
        self._add(menu, "&About Eval Studio", self._about, always=True)

    def show_manual(self) -> None:
        from studio.ui.shell.manual import ManualWindow

        manual = self._window.findChild(ManualWindow) or ManualWindow(self._window)
        manual.show()
        manual.activateWindow()

    def _add_launcher(self) -> None:
        from studio.ui.shell.launcher import add_launcher

        try:
            text = (
                "You can now start it like any other program. To take it away again, delete "
                f"{add_launcher()}."
            )
        except StudioError as error:
            show_error(self._window, error)
        else:
            inform(self._window, "Eval Studio is among your applications", text)

    def _show_page(self, name: str) -> None:
        self._bench().document.show_page(name)

    def _set_appearance(self, name: str) -> None:
        self._preferences.appearance = name
        theme().set_appearance(name)

    def _about(self) -> None:
        text = (
            "Find out which local language model is best at your task.\n\n"
            "Nothing leaves this computer except the downloads that you start and requests to the "
            "servers that you choose. Free software under the MIT licence."
        )
        inform(self._window, f"Eval Studio {__version__}", text)
