"""Holding attached files that are in no project file yet, without filling the memory."""

import atexit
import hashlib
import os
import threading
from functools import cache
from tempfile import TemporaryFile

from studio.core.errors import InputError
from studio.core.setup.attachments import Blob


class _Spool:
    """One temporary file for all of them. The system deletes it, however the app ends."""

    def __init__(self) -> None:
        self._file = TemporaryFile()  # noqa: SIM115 - it lives as long as the app
        atexit.register(self._file.close)
        self._lock = threading.Lock()
        self._places: dict[str, tuple[int, int]] = {}

    def add(self, content: bytes) -> str:
        digest = hashlib.sha256(content).hexdigest()
        with self._lock:
            if digest not in self._places:
                start = self._file.seek(0, os.SEEK_END)
                self._file.write(content)
                self._file.flush()
                self._places[digest] = (start, len(content))
        return digest

    def get(self, digest: str) -> bytes:
        with self._lock:
            start, size = self._places[digest]
            self._file.seek(start)
            return self._file.read(size)


_spool = cache(_Spool)


def spool_blob(content: bytes) -> Blob:
    try:
        spool = _spool()
        return Blob(spool.add(content)).bind_source(spool.get)
    except OSError as error:
        raise InputError(
            f"The folder for temporary files cannot be written: {error.strerror}."
        ) from error
