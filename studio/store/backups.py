"""Copies of a project file, kept on this computer rather than in a folder that may be synced."""

import sqlite3
from contextlib import closing, suppress
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path

from studio.core.errors import StudioError
from studio.core.folders import data_folder
from studio.core.ids import digest, new_id

INTERVAL = timedelta(minutes=30)
KEPT_RECENT, KEPT_DAYS = 3, 5
_STAMP = "%Y-%m-%d %H.%M.%S"
_STAMP_LENGTH = len(f"{datetime(2000, 1, 1):{_STAMP}}")


@dataclass(frozen=True, slots=True)
class Backup:
    path: Path
    made: datetime
    reason: str  # empty for one that was made because it was time
    size: int

    @property
    def project_name(self) -> str:
        return self.path.parent.name.rpartition(" ")[0]


def backups_folder(project: Path) -> Path:
    return data_folder() / "backups" / f"{project.stem[:60]} {digest(str(project.resolve()))[:8]}"


def backups(project: Path | None = None) -> list[Backup]:
    """Of one project or of all, newest first."""
    found = []
    paths = (
        backups_folder(project).glob("*.evalstudio")
        if project
        else data_folder().glob("backups/*/*.evalstudio")
    )
    for path in paths:
        with suppress(ValueError, OSError):
            made = datetime.strptime(path.stem[:_STAMP_LENGTH], _STAMP)
            found.append(Backup(path, made, path.stem[_STAMP_LENGTH:].strip(), path.stat().st_size))
    return sorted(found, key=lambda backup: backup.made, reverse=True)


def is_due(project: Path) -> bool:
    """It has changed since its last backup, and that is not a recent one."""
    try:
        changed = project.stat().st_mtime
        last = next(iter(backups(project)), None)
        return last is None or (
            changed > last.path.stat().st_mtime and abs(datetime.now() - last.made) >= INTERVAL
        )
    except OSError:
        return False


def copy_database(source: sqlite3.Connection, path: Path) -> None:
    """Through SQLite's backup API, so that the copy is whole whatever is being written."""
    partial = path.with_name(f".{new_id()}.part")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with closing(sqlite3.connect(partial)) as copy:
                source.backup(copy)
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)
    except (OSError, sqlite3.OperationalError) as error:
        raise StudioError(
            f"A copy of the project could not be written to {path.parent}: "
            f"{getattr(error, 'strerror', error)}."
        ) from error


def back_up(source: sqlite3.Connection, project: Path, reason: str = "") -> None:
    """One with a reason is kept for good. Of the others, the newest few and one a day are."""
    copy_database(
        source,
        backups_folder(project) / (f"{datetime.now():{_STAMP}} {reason}".strip() + ".evalstudio"),
    )
    timed = [each for each in backups(project) if not each.reason]
    daily = list({each.made.date(): each for each in reversed(timed)}.values())[-KEPT_DAYS:]
    for old in set(timed[KEPT_RECENT:]) - set(daily):
        with suppress(OSError):
            old.path.unlink()
