"""Copies of a project file, kept on this computer rather than in a folder that may be synced."""

import os
import shutil
import sqlite3
from collections.abc import Collection, Iterator
from contextlib import closing, suppress
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path

from studio.core.errors import DamagedFile, StudioError
from studio.core.formatting import count
from studio.core.ids import digest
from studio.core.system.atomic_write import atomic_write
from studio.core.system.folders import data_folder
from studio.store.file_state import missing_bytes
from studio.store.sqlite_uri import sqlite_uri

INTERVAL = timedelta(minutes=30)
KEPT_RECENT, KEPT_DAYS = 5, 5
# Each backup holds all the attached photos, so ten of them could fill a disk.
KEPT_BYTES, ALWAYS_KEPT = 2_000_000_000, 2
_ORIGIN = "project path.txt"  # in a folder of backups: where their project was
_STAMP = "%Y-%m-%d %H.%M.%S"
_STAMP_LENGTH = len(f"{datetime(2000, 1, 1):{_STAMP}}")


@dataclass(frozen=True, slots=True)
class Backup:
    path: Path
    made: datetime
    reason: str  # empty for a timed backup

    @property
    def project_name(self) -> str:
        return self.path.parent.name.rpartition(" ")[0]

    @property
    def contents(self) -> str:
        query = "SELECT (SELECT count(*) FROM cases), (SELECT count(*) FROM runs)"
        with suppress(sqlite3.DatabaseError), self._open() as db:
            cases, runs = db.execute(query).fetchone()
            return f"{count(cases, 'case')}, {count(runs, 'run')}"
        return "Cannot be read"

    @property
    def when(self) -> str:
        return f"{self.made.day} {self.made:%b %Y, %H:%M}"

    @property
    def scenario_ids(self) -> set[str]:
        with suppress(sqlite3.DatabaseError), self._open() as db:
            return {scenario_id for (scenario_id,) in db.execute("SELECT id FROM scenarios")}
        return set()

    def restore(self, path: Path) -> None:
        with self._open() as db:
            with suppress(sqlite3.DatabaseError):  # Copying reports any other damage.
                if missing_bytes(db, self.path.stat().st_size):
                    raise DamagedFile("That backup is damaged. Choose another one.")
            copy_database(db, path)

    def _open(self) -> closing[sqlite3.Connection]:
        return closing(sqlite3.connect(sqlite_uri(self.path.resolve(), "ro"), uri=True))


def backups_folder(project: Path) -> Path:
    return data_folder() / "backups" / f"{project.stem[:60]} {digest(str(project.resolve()))[:8]}"


def backups(project: Path | None = None) -> list[Backup]:
    """List the backups of one project, or of all projects, newest first."""
    found = []
    paths = (
        backups_folder(project).glob("*.evalstudio")
        if project
        else data_folder().glob("backups/*/*.evalstudio")
    )
    for path in paths:
        with suppress(ValueError):
            made = datetime.strptime(path.stem[:_STAMP_LENGTH], _STAMP)
            found.append(Backup(path, made, path.stem[_STAMP_LENGTH:].strip()))
    return sorted(found, key=lambda backup: backup.made, reverse=True)


def backups_to_offer(project: Path) -> list[Backup]:
    """For a file that cannot be read: its backups, or else those of a vanished file of its name."""
    moved_from = (origin for origin in _vanished_projects() if origin.name == project.name)
    return backups(project) or [backup for origin in moved_from for backup in backups(origin)]


def adopt_backups(project: Path, scenario_ids: Collection[str]) -> None:
    """Bring along the backups of a project that was moved or renamed.

    It is recognised by its scenarios' ids, which are random. The old path keeps its backups
    too, because this may be a copy of a project whose drive is only unplugged.
    """
    folder = backups_folder(project)
    if project.resolve().is_relative_to(folder.parent.resolve()):
        return  # It is a backup itself.
    with suppress(OSError):  # They can still be restored from where they are.
        own = backups(project)
        if own and not (folder / _ORIGIN).exists():  # Earlier releases did not record it.
            _record_origin(project)
        if any(not each.reason for each in own):
            return
        for origin in _vanished_projects():
            found = backups(origin)
            if any(each.scenario_ids.intersection(scenario_ids) for each in found):
                _record_origin(project)
                for each in found:
                    _link_or_copy(each.path, folder / each.path.name)


def _link_or_copy(source: Path, path: Path) -> None:
    try:
        os.link(source, path)
    except FileExistsError:
        pass
    except OSError:  # Some file systems have no hard links.
        shutil.copy2(source, path)


def _record_origin(project: Path) -> None:
    (folder := backups_folder(project)).mkdir(parents=True, exist_ok=True)
    (folder / _ORIGIN).write_bytes(os.fsencode(project.resolve()))


def _vanished_projects() -> Iterator[Path]:
    for record in list(data_folder().glob(f"backups/*/{_ORIGIN}")):
        with suppress(OSError, ValueError):
            if not (origin := Path(os.fsdecode(record.read_bytes()))).exists():
                yield origin


def is_due(project: Path, interval: timedelta) -> bool:
    """Whether the project has changed since its last backup, and that is `interval` old or more."""
    try:
        changed = project.stat().st_mtime
        last = next(iter(backups(project)), None)
        return last is None or (
            changed > last.path.stat().st_mtime and abs(datetime.now() - last.made) >= interval
        )
    except OSError:
        return False


def copy_database(source: sqlite3.Connection, path: Path, series: str = "") -> None:
    """Copy with SQLite's backup API, which gives a consistent copy even during a write."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with atomic_write(path, series) as draft, closing(sqlite3.connect(draft)) as copy:
            source.backup(copy)
            # Check it, because a damaged backup would push out a sound one.
            if (fault := copy.execute("PRAGMA quick_check(1)").fetchone()[0]) != "ok":
                raise sqlite3.DatabaseError(fault)
    except (OSError, sqlite3.OperationalError) as error:
        if getattr(error, "sqlite_errorname", "") in (
            "SQLITE_IOERR_READ",
            "SQLITE_IOERR_CORRUPTFS",
        ):
            raise DamagedFile("The project cannot be read from its disk.", str(error)) from error
        raise copy_not_written(path, error) from error
    except sqlite3.DatabaseError as error:
        raise DamagedFile("The project is damaged, so no copy was made.", str(error)) from error


def copy_not_written(path: Path, error: Exception) -> StudioError:
    reason = getattr(error, "strerror", error)
    return StudioError(f"A copy of the project could not be written to {path.parent}: {reason}.")


def back_up(source: sqlite3.Connection, project: Path, reason: str = "") -> None:
    """Backups with a reason are never deleted. Timed ones thin to the newest few and one a day."""
    name = f"{datetime.now():{_STAMP}} {reason}".strip() + ".evalstudio"
    copy_database(source, backups_folder(project) / name, series="backup")
    with suppress(OSError):
        _record_origin(project)
    timed = [each for each in backups(project) if not each.reason]
    daily = list({each.made.date(): each for each in reversed(timed)}.values())[-KEPT_DAYS:]
    kept_bytes = 0
    for position, backup in enumerate(timed):
        with suppress(OSError):
            size = backup.path.stat().st_size
            wanted = (position < KEPT_RECENT or backup in daily) and kept_bytes + size <= KEPT_BYTES
            if wanted or position < ALWAYS_KEPT:
                kept_bytes += size
            else:
                backup.path.unlink()
