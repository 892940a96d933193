"""The log of unexpected errors."""

import platform
import traceback
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from studio import __version__
from studio.core.folders import data_folder

MOST_BYTES = 1_000_000  # beyond which the log starts anew, and the last one is kept beside it


def log_path() -> Path:
    return data_folder() / "errors.log"


def log_bug(bug: BaseException) -> str:
    """Returns what was logged. It has the places in the code, and no variable's value."""
    heading = (
        f"{datetime.now():%Y-%m-%d %H:%M:%S} Eval Studio {__version__}, Python "
        f"{platform.python_version()}, {platform.platform()}"
    )
    report, path = "".join([heading, "\n", *traceback.format_exception(bug)]), log_path()
    with suppress(OSError):  # the error may well be that the disk is full
        path.parent.mkdir(parents=True, exist_ok=True)
        if path.is_file() and path.stat().st_size > MOST_BYTES:
            path.replace(path.with_suffix(".old.log"))
        with path.open("a", encoding="utf-8", errors="backslashreplace") as log:
            print(report, file=log)
    return report
