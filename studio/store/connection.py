"""The one connection to a project file, which threads take turns to use."""

import sqlite3
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from sqlite_utils import Database
from sqlite_utils.db import Table

from studio.core.errors import DamagedFile, NotAProject, StorageError, StudioError
from studio.core.formatting import count
from studio.store.backups import back_up
from studio.store.file_state import (
    NewestRows,
    contains_rows,
    file_state,
    missing_bytes,
    newest_rows,
)
from studio.store.schema import APPLICATION_ID, FORMAT_VERSION, migrations
from studio.store.sqlite_uri import sqlite_uri

_REASONS = {
    "SQLITE_BUSY": "another program is using it",
    "SQLITE_CANTOPEN": "it or its folder cannot be opened",
    "SQLITE_CORRUPT": "it is damaged",
    "SQLITE_FULL": "the disk is full",
    "SQLITE_IOERR": "the disk could not be read or written",
    "SQLITE_NOTADB": "it is not an Eval Studio project",
    "SQLITE_READONLY": "it or its folder is read-only, or it was replaced",
}
_REPLACED = "it was replaced by another version while it was open"
_ERRORS: dict[str, type[StorageError]] = {
    _REASONS["SQLITE_CORRUPT"]: DamagedFile,
    _REASONS["SQLITE_NOTADB"]: NotAProject,
    _REPLACED: DamagedFile,
}


def _error_name(error: sqlite3.DatabaseError) -> str:
    return "_".join(getattr(error, "sqlite_errorname", "").split("_")[:2])


def table(db: Database, name: str) -> Table:
    """The table must exist. sqlite-utils would read a missing one as empty, or create it."""
    if not (found := db.table(name)).exists():
        raise sqlite3.OperationalError(f"no such table: {name}")
    return found


class Connection:
    def __init__(self, path: Path, *, new: bool) -> None:
        self.path = path
        self._lock = threading.RLock()
        self._state = file_state(path)
        self._outside_changes = 0
        self._guarded: NewestRows | None = None
        with self._explaining_faults():
            raw = sqlite3.connect(
                sqlite_uri(path.resolve(), "rw"), uri=True, timeout=10, check_same_thread=False
            )
        try:
            with self._explaining_faults():
                self._db = Database(raw, execute_plugins=False)
                if not new:
                    self._check_format()
                # The default rollback journal keeps the project in one file, fit for mailing.
                for setting in ("synchronous = FULL", "foreign_keys = ON", "trusted_schema = OFF"):
                    self._db.execute(f"PRAGMA {setting}")
                if new:
                    migrations.apply(self._db)
                elif self._pragma("user_version") < FORMAT_VERSION:
                    with self.reporting_damage():
                        self._upgrade()
            self._state = self._state and file_state(path)
        except BaseException:
            raw.close()
            raise

    def _upgrade(self) -> None:
        back_up(self._db.conn, self.path, f"format {self._pragma('user_version')}")
        try:
            with self._db.atomic():  # so that a failure leaves the file in the format that it had
                migrations.apply(self._db)
        except sqlite3.OperationalError as error:
            if _error_name(error) not in ("SQLITE_READONLY", "SQLITE_CANTOPEN"):
                raise
            # A file that cannot be written is read through a temporary, upgraded copy.
            copy = sqlite3.connect("", check_same_thread=False)
            self._db.conn.backup(copy)
            self._db.close()
            self._db, self._state = Database(copy, execute_plugins=False), None
            self._db.execute("PRAGMA trusted_schema = OFF")
            migrations.apply(self._db)
            self._db.execute("PRAGMA query_only = ON")
        else:
            # Giving freed space back needs room for a copy. The file is sound without it.
            with suppress(sqlite3.OperationalError):
                self._db.vacuum()

    def _pragma(self, name: str) -> int:
        return int(self._db.execute(f"PRAGMA {name}").fetchone()[0])

    @contextmanager
    def transaction(self) -> Iterator[Database]:
        with self._lock, self._explaining_faults():
            raw = self._db.conn
            outermost, written = not raw.in_transaction, raw.total_changes
            if outermost:
                self._check_for_outside_change()
            with self._db.atomic():
                yield self._db
            if outermost and raw.total_changes != written:
                self._note_own_change()

    def execute(self, query: str, parameters: Sequence[object]) -> list[Any]:
        """Return one statement's rows. Inside a transaction, this spares the cost of a savepoint,
        which a single statement does not need."""
        with self._lock:
            raw = self._db.conn
            with self._explaining_faults() if raw.in_transaction else self.transaction():
                return raw.execute(query, parameters).fetchall()

    def _note_own_change(self) -> None:
        if self._state and (now := file_state(self.path)) and now.inode == self._state.inode:
            self._state = now
        if self._guarded is not None:
            self._guarded = newest_rows(self._db.conn)

    @contextmanager
    def detecting_replacement(self) -> Iterator[None]:
        """Refuse to go on if the newest run or answer disappears, as in a file that is copied over.

        A run remembers the ids of its rows, which would mean other rows in another version.
        """
        with self.transaction() as db:
            self._guarded = newest_rows(db.conn)
        try:
            yield
        finally:
            with self._lock:
                self._guarded = None

    def outside_version(self) -> tuple[int, int]:
        """A value that changes when another window, command or program changes the file."""
        with self.transaction():
            # A transaction still reads a file that another was renamed over, so it can be copied.
            if self._state and (now := file_state(self.path)) and now.inode != self._state.inode:
                raise self._unusable(_REPLACED)
            return self._outside_changes, self._pragma("data_version")

    def _check_for_outside_change(self) -> None:
        now = file_state(self.path)
        # SQLite itself refuses to write to a file that no longer has this path.
        if not (now and self._state and now.inode == self._state.inode) or now == self._state:
            return
        # SQLite keeps its cached pages and schema if a file that is copied over has as many writes.
        self._db.execute("PRAGMA shrink_memory")
        try:
            self._db.execute("PRAGMA writable_schema = RESET")
            marks = self._pragma("application_id"), self._pragma("user_version")
        except sqlite3.DatabaseError as error:
            if _error_name(error) != "SQLITE_NOTADB":
                raise
            marks = 0, 0
        if marks[0] != APPLICATION_ID:
            raise self._unusable(_REASONS["SQLITE_CORRUPT"], "its header was overwritten")
        self._check_length()
        if marks[1] != FORMAT_VERSION or not contains_rows(self._db.conn, self._guarded or {}):
            raise self._unusable(_REPLACED)
        self._state, self._outside_changes = now, self._outside_changes + 1

    def _check_length(self) -> None:
        with self._db.atomic():
            self._pragma("schema_version")  # Reading keeps others from writing meanwhile.
            state = file_state(self.path)
            missing = state and missing_bytes(self._db.conn, state.size)
        if missing:
            details = f"its end is cut off, by {count(missing, 'byte')}"
            raise self._unusable(_REASONS["SQLITE_CORRUPT"], details)

    @contextmanager
    def reporting_damage(self) -> Iterator[None]:
        """Report a missing table or a bad value as damage to the file, rather than as a bug."""
        try:
            with self._explaining_faults():
                yield
        except (ValueError, sqlite3.OperationalError) as error:
            raise self._unusable(_REASONS["SQLITE_CORRUPT"], str(error)) from error

    def between_transactions(self, use: Callable[[sqlite3.Connection], object]) -> None:
        """Call `use` with the sqlite3 connection, while no other thread is using it."""
        with self._lock, self._explaining_faults():
            self._check_for_outside_change()
            use(self._db.conn)

    def close(self) -> None:
        with self._lock:
            self._db.close()

    def _check_format(self) -> None:
        if self._pragma("application_id") != APPLICATION_ID:
            raise self._unusable(_REASONS["SQLITE_NOTADB"])
        if self._pragma("user_version") > FORMAT_VERSION:
            raise self._unusable("it was saved by a newer Eval Studio. Update the app to open it")
        self._check_length()
        # Checking the whole file would read every attachment. Those are checked when they are used.
        for name in {"sqlite_master", *self._db.table_names()} - {"attachments"}:
            fault = self._db.execute("SELECT * FROM pragma_quick_check(?)", [name]).fetchone()[0]
            if fault != "ok":
                raise self._unusable(_REASONS["SQLITE_CORRUPT"], fault)

    def _unusable(self, reason: str, details: str = "") -> StudioError:
        kind = _ERRORS.get(reason, StorageError)
        return kind(f"{self.path.name} cannot be used: {reason}.", details)

    @contextmanager
    def _explaining_faults(self) -> Iterator[None]:
        """Explain faults of the disk or the file to the user. Other errors are bugs, and pass."""
        try:
            yield
        except sqlite3.DatabaseError as error:
            if (kind := _error_name(error)) not in _REASONS:
                raise
            gone = kind != "SQLITE_FULL" and not self.path.exists()
            raise self._unusable(
                "it or its folder was moved or deleted" if gone else _REASONS[kind], str(error)
            ) from error
