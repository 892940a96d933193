"""Making and opening project files for the window.

The libraries are imported inside the functions, which run in the background.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QLineEdit, QWidget

from studio.core.edits import blank_scenario
from studio.core.errors import InputError
from studio.core.project import Project
from studio.ui.preferences import Preferences
from studio.ui.widgets.basics import Button, Elided, label, row
from studio.ui.widgets.dialogs import Dialog, choose_path

if TYPE_CHECKING:
    from studio.store.project_file import ProjectFile

SUFFIX = ".evalstudio"


@dataclass(frozen=True, slots=True)
class Opened:
    file: "ProjectFile"
    has_runs: bool
    notes: list[str]


def create_blank(folder: Path, name: str) -> Opened:
    from studio.scoring.recipes import PRESETS
    from studio.store.project_file import ProjectFile

    project = Project(name, (blank_scenario(name, PRESETS["sentence"].recipe),))
    return Opened(ProjectFile.create(unused_path(folder, name), project), False, [])


def open_or_copy(path: Path, folder: Path) -> Opened:
    """Open a project file, or make one in `folder` from an example or other project text."""
    from studio.exchange.sources import READERS, create_project, read_source
    from studio.store.project_file import ProjectFile

    if path.suffix.lower() in READERS:
        source = read_source(str(path))
        file = create_project(unused_path(folder, source.project.name), source)
        notes = [f"This is your own copy, saved as you work in {file.path}.", *source.notes]
    else:
        file, notes = ProjectFile.open(path), []
    return Opened(file, bool(file.runs.all()), notes)


def unused_path(folder: Path, name: str) -> Path:
    """A new file's path, under a name that any system takes. Makes `folder` if need be."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"The folder {folder} cannot be made: {error.strerror}.") from error
    stem = re.sub(r'[\\/:*?"<>|\x00-\x1f]', " ", name)[:60].strip(" .") or "Project"
    paths = (folder / f"{stem}{f' {n}' if n > 1 else ''}{SUFFIX}" for n in count(1))
    return next(path for path in paths if not path.exists())


def ask_for_new_project(
    parent: QWidget, preferences: Preferences, on_name: Callable[[str], object]
) -> None:
    dialog = Dialog(parent, "New project", 520)
    name = QLineEdit(maxLength=200, placeholderText="My test")
    name.setAccessibleName("Project name")
    where = Elided(f"Kept in {preferences.projects_folder}", "small")

    def move_to(folder: Path) -> None:
        preferences.projects_folder = folder
        where.setText(f"Kept in {folder}")

    change = Button(
        "Change folder…",
        lambda: choose_path(dialog, "Keep projects in", preferences.projects_folder, move_to),
        look="link",
    )
    dialog.accepted.connect(lambda: on_name(name.text().strip() or name.placeholderText()))
    about = label(
        "A project is one file, saved as you work. What would you like to call it?",
        "muted",
        wrap=True,
    )
    dialog.present([about, name, row(where, change, grow=0)], "Create")
    name.setFocus()
