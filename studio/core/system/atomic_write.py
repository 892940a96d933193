"""Writing a file under a temporary name, so that it is either whole or absent."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from studio.core.ids import digest, new_id


@contextmanager
def atomic_write(path: Path, series: str = "") -> Iterator[Path]:
    """Yield a temporary path, which replaces `path` if the block ends without an error.

    A process that is killed leaves its draft behind. So the draft is in a folder whose name the
    next attempt can work out. Files with different names share that folder if they are of one
    `series`.
    """
    folder = path.with_name(f".{digest(series or path.name)[:12]}.part")
    draft = folder / f"{os.getpid()}-{new_id()}"
    folder.mkdir(exist_ok=True)
    _delete_abandoned(folder)
    try:
        yield draft
        draft.replace(path)
    finally:
        with suppress(OSError):
            draft.unlink(missing_ok=True)
            folder.rmdir()


def _delete_abandoned(folder: Path) -> None:
    import psutil  # imported late, for a quick start

    for left in list(folder.iterdir()):
        writer = left.name.partition("-")[0]
        if not (writer.isdecimal() and psutil.pid_exists(int(writer))):
            with suppress(OSError):
                shutil.rmtree(left) if left.is_dir() else left.unlink()
