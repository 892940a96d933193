"""Attached files, such as pictures and documents. Each is stored once, by its SHA-256 digest."""

import hashlib
from collections.abc import Iterable
from contextlib import suppress

from studio.core.errors import DamagedFile
from studio.core.setup.attachments import Blob
from studio.core.setup.project import Project
from studio.store.connection import Connection, table

# Every place that can name an attached file. Each holds JSON, where a digest has the key "digest".
_USED = " UNION ".join(
    f"SELECT atom FROM {name}, json_tree({name}.{column}) "
    f"WHERE instr({name}.{column}, '\"digest\"') AND key = 'digest' AND atom NOT NULL"
    for name, column in [
        *((name, "files") for name in ("scenarios", "cases", "examples")),
        ("case_versions", "content"),
        ("runs", "setup"),
    ]
)


def _blobs(project: Project) -> list[Blob]:
    return [blob for scenario in project.scenarios for blob in scenario.blobs]


class Attachments:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    def add(self, content: bytes) -> str:
        """Return the content's digest. Adding a file again repairs a damaged copy of it."""
        digest = hashlib.sha256(content).hexdigest()
        with self._connection.transaction() as db:
            attachments = table(db, "attachments")
            if not attachments.count_where("digest = ? AND content = ?", (digest, content)):
                attachments.upsert({"digest": digest, "content": content}, pk="digest")
        return digest

    def get(self, digest: str) -> bytes:
        with self._connection.transaction() as db:
            rows = table(db, "attachments").rows_where("digest = ?", [digest])
            content = next((row["content"] for row in rows), None)
        if isinstance(content, bytes) and hashlib.sha256(content).hexdigest() == digest:
            return content
        fault = "missing" if content is None else "damaged"
        name = self._connection.path.name
        raise DamagedFile(f"A file attached to {name} is {fault}. Attach it again.", digest)

    def bind_blobs(self, project: Project) -> None:
        """Let a project that was read from this file read its attached files from it too."""
        for blob in _blobs(project):
            blob.bind_source(self.get)

    def add_new(self, old: Project | None, new: Project) -> None:
        """Store the files that were attached since `old` was saved."""
        if blobs := _blobs(new):
            # By identity, because a file that is attached again must repair its damaged copy.
            known = {id(blob) for blob in _blobs(old)} if old else set()
            self._add_all(blob for blob in blobs if id(blob) not in known)

    def add_missing(self, project: Project) -> None:
        if blobs := _blobs(project):
            stored = {
                row[0] for row in self._connection.execute("SELECT digest FROM attachments", [])
            }
            self._add_all(blob for blob in blobs if blob.digest not in stored)

    def _add_all(self, blobs: Iterable[Blob]) -> None:
        for blob in {blob.digest: blob for blob in blobs}.values():
            # One that is lost must not keep the rest from being saved. Using it says what is wrong.
            with suppress(DamagedFile):
                self.add(blob.read())

    def delete_unused(self) -> None:
        with self._connection.transaction() as db:
            if db.execute("SELECT 1 FROM attachments LIMIT 1").fetchone():
                unused = db.execute(f"SELECT digest FROM attachments WHERE digest NOT IN ({_USED})")
                db.conn.executemany("DELETE FROM attachments WHERE digest = ?", unused.fetchall())
