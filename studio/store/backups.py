"""Copies of a project file, kept on this computer rather than in a folder that may be synced."""

import sqlite3
from contextlib import closing
from datetime import datetime
from pathlib import Path

from studio.core.errors import StudioError
from studio.core.folders import data_folder
from studio.core.ids import digest


def backups_folder(project: Path) -> Path:
    return data_folder() / "backups" / f"{project.stem[:60]} {digest(str(project.resolve()))[:8]}"


def back_up(source: sqlite3.Connection, project: Path, reason: str) -> Path:
    path = backups_folder(project) / f"{datetime.now():%Y-%m-%d %H.%M.%S} {reason}.evalstudio"
    partial = path.with_suffix(".part")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with closing(sqlite3.connect(partial)) as copy:
            source.backup(copy)
        return partial.replace(path)
    except (OSError, sqlite3.OperationalError) as error:
        if partial.is_file():
            partial.unlink()
        raise StudioError(
            f"{project.name} could not be backed up to {path.parent}: {error}."
        ) from error
