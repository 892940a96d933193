"""An open project file. Any thread may use it; calls take turns."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, closing, contextmanager, suppress
from datetime import timedelta
from pathlib import Path
from typing import Self

from studio.core.errors import DamagedFile, InputError, StorageError, StudioError
from studio.core.setup.project import Project
from studio.core.system.atomic_write import atomic_write
from studio.store.answers import Answers
from studio.store.attachments import Attachments
from studio.store.backups import (
    INTERVAL,
    adopt_backups,
    back_up,
    copy_database,
    copy_not_written,
    is_due,
)
from studio.store.connection import Connection
from studio.store.corrections import Corrections
from studio.store.held_back import HeldBackCases
from studio.store.locks import ProjectLock
from studio.store.measurements import Measurements
from studio.store.memory_uses import MemoryUses
from studio.store.notes import Notes
from studio.store.ratings import Ratings
from studio.store.rescue import rescue
from studio.store.runs import Runs
from studio.store.setup import read_project, revision, write_changes


class ProjectFile:
    project: Project  # as last saved

    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._revision = 0
        self._edited = False
        self._open_lock = ProjectLock(connection.path, "open")
        self.open_elsewhere = not self._open_lock.take()
        self.path = connection.path
        self.runs = Runs(connection)
        self.answers = Answers(connection)
        self.measurements = Measurements(connection)
        self.ratings = Ratings(connection)
        self.notes = Notes(connection)
        self.memory_uses = MemoryUses(connection)
        self.corrections = Corrections(connection)
        self.held_back = HeldBackCases(connection)
        self.attachments = Attachments(connection)

    @classmethod
    def open(cls, path: Path) -> Self:
        if not path.is_file():
            raise InputError(f"There is no project at {path}.")
        file = cls._read(path)
        adopt_backups(path, [scenario.id for scenario in file.project.scenarios])
        return file

    @classmethod
    def _read(cls, path: Path) -> Self:
        file = cls(Connection(path, new=False))
        try:
            with file._connection.reporting_damage(), file._connection.transaction() as db:
                file.project, file._revision = read_project(db), revision(db)
            file.attachments.bind_blobs(file.project)
        except BaseException:
            file.close()
            raise
        return file

    @classmethod
    def create(
        cls, path: Path, project: Project, fill: Callable[[Self], None] = lambda file: None
    ) -> Self:
        """Make a new file, with whatever `fill` adds, or leave nothing behind."""
        try:
            path.touch(exist_ok=False)
        except FileExistsError:
            raise InputError(f"{path} already exists. Choose another name.") from None
        except OSError as error:
            raise InputError(f"{path} cannot be created: {error.strerror}.") from error
        file = None
        try:
            file = cls(Connection(path, new=True))
            with file._connection.transaction() as db:
                write_changes(db, None, project)
                file.attachments.add_new(None, project)
                file.project, file._revision = project, revision(db)
                fill(file)
        except BaseException:
            if file:
                file.close()
            path.unlink()
            raise
        return file

    def save(self, project: Project) -> None:
        if project is not self.project:
            with self._connection.transaction() as db:
                self.check_unchanged()
                write_changes(db, self.project, project)
                self.attachments.add_new(self.project, project)
                saved = revision(db)
            self.project, self._revision, self._edited = project, saved, True

    def check_unchanged(self) -> None:
        """Raises `StorageError` if the file's set-up is no longer the one that was saved here."""
        with self._connection.reporting_damage(), self._connection.transaction() as db:
            if revision(db) != self._revision:
                raise StorageError(
                    f"{self.path.name} was changed in another window, or replaced by another "
                    "version. To keep the edits made here, save them elsewhere."
                )

    def outside_version(self) -> object:
        """A value that changes when another window, command or program changes the file."""
        return self._connection.outside_version()

    def save_copy(self, path: Path, project: Project) -> str:
        """Copy everything that is stored to `path`, with `project` as the copy's set-up.

        If the file is damaged, copy what can be read of it, and return an account of that.
        """
        if path.resolve() == self.path.resolve():
            raise InputError("That is the project's own file. Choose another name for the copy.")
        if not (lock := ProjectLock(path, "open")).take():
            raise InputError(f"{path.name} is open in another window. Choose another name.")
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            with atomic_write(path) as draft:
                return self._write_copy(draft, project)
        except OSError as error:
            raise copy_not_written(path, error) from error
        finally:
            lock.release()

    def _write_copy(self, path: Path, project: Project) -> str:
        with suppress(DamagedFile):
            self._connection.between_transactions(lambda raw: copy_database(raw, path))
            with closing(self._read(path)) as copy, copy._connection.reporting_damage():
                copy.save(project)
            return ""
        path.unlink(missing_ok=True)
        with closing(self.create(path, project)) as copy:
            return rescue(self.path, copy._connection)

    def back_up_if_due(self, interval: timedelta = INTERVAL) -> None:
        has_cases = any(scenario.cases for scenario in self.project.scenarios)
        if has_cases and is_due(self.path, interval):
            self._connection.between_transactions(lambda raw: back_up(raw, self.path))

    def back_up_if_changed(self) -> None:
        """Back up now. A failure is ignored here, since the next timed backup reports it."""
        with suppress(StudioError):
            self.back_up_if_due(timedelta())

    @contextmanager
    def changing_runs(self) -> Iterator[None]:
        """Lock out other windows and commands, whose runs would ask the same questions again."""
        lock = ProjectLock(self.path, "run")
        if not lock.take():
            raise InputError(
                f"{self.path.name} is being run by another window or command. Wait for that, or "
                "stop it there."
            )
        try:
            with self._connection.detecting_replacement():
                yield
        finally:
            lock.release()

    def transaction(self) -> AbstractContextManager[object]:
        """Group several calls, so that all of them are stored or none."""
        return self._connection.transaction()

    def close(self) -> None:
        # Until now, Undo could have brought back a file that was removed.
        if self._edited and not self.open_elsewhere:
            self._edited = False
            with suppress(StudioError):
                self.attachments.delete_unused()
        self._connection.close()
        self._open_lock.release()
