"""Writing a file under a temporary name, so that it is either whole or absent."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from studio.core.ids import digest, new_id


@contextmanager
def draft_of(path: Path, series: str = "") -> Iterator[Path]:
    """Yield a temporary path, which replaces `path` if the block ends without an error.

    A process that is killed leaves its draft behind. So the draft is in a folder whose name the
    next attempt can work out, and deletes. Files with different names share that folder if they
    are of one `series`.
    """
    folder = path.with_name(f".{digest(series or path.name)[:12]}.part")
    # The random name keeps two writers of one file from mixing their bytes.
    draft = folder / new_id()
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(exist_ok=True)
    try:
        yield draft
        draft.replace(path)
    finally:
        with suppress(OSError):
            draft.unlink(missing_ok=True)
            folder.rmdir()
