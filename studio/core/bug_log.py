"""The log of unexpected errors."""

import logging
import platform
import traceback
from contextlib import closing, suppress
from datetime import datetime
from pathlib import Path

from studio import __version__
from studio.core.folders import data_folder

MOST_BYTES = 1_000_000  # beyond which the log starts anew, and the last one is kept beside it


def log_path() -> Path:
    return data_folder() / "errors.log"


def log_bug(bug: BaseException) -> str:
    """Returns what was logged. It has the places in the code, and no variable's value."""
    from logging.handlers import RotatingFileHandler  # the window does not wait for it

    heading = (
        f"{datetime.now():%Y-%m-%d %H:%M:%S} Eval Studio {__version__}, Python "
        f"{platform.python_version()}, {platform.platform()}"
    )
    report = "".join([heading, "\n", *traceback.format_exception(bug)])
    with suppress(OSError):  # the error may well be that the disk is full
        log_path().parent.mkdir(parents=True, exist_ok=True)
        how = {"encoding": "utf-8", "errors": "backslashreplace"}
        with closing(
            RotatingFileHandler(log_path(), "a", MOST_BYTES, 1, delay=False, **how)
        ) as log:
            log.emit(logging.makeLogRecord({"msg": report}))
    return report
