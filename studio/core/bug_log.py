"""The log of unexpected errors."""

import atexit
import faulthandler
import logging
import platform
import traceback
from contextlib import closing, suppress
from datetime import datetime
from pathlib import Path
from typing import IO

from studio import __version__
from studio.core.folders import data_folder

MOST_BYTES = 1_000_000  # beyond which the log starts anew, and the last one is kept beside it


def log_path() -> Path:
    return data_folder() / "errors.log"


def log_bug(bug: BaseException) -> str:
    """Returns what was logged. It has the places in the code, and no variable's value."""
    return _log("".join(traceback.format_exception(bug)))


def watch_for_crashes() -> str:
    """Have a crash outside Python leave its place. Returns what the last one left, once."""
    with suppress(OSError):
        data_folder().mkdir(parents=True, exist_ok=True)
        file = (data_folder() / "crash.log").open("a+", encoding="utf-8", errors="replace")
        file.seek(0)
        earlier = file.read()
        file.truncate(0)
        faulthandler.enable(file)
        atexit.register(_end_watch, file)
        return earlier and _log(earlier)
    return ""


def _end_watch(file: IO[str]) -> None:
    faulthandler.disable()
    with suppress(OSError), file:
        file.truncate(0)  # on Windows it also gets the exceptions that were handled


def _log(text: str) -> str:
    from logging.handlers import RotatingFileHandler  # the window does not wait for it

    heading = (
        f"{datetime.now():%Y-%m-%d %H:%M:%S} Eval Studio {__version__}, Python "
        f"{platform.python_version()}, {platform.platform()}"
    )
    report = f"{heading}\n{text}"
    with suppress(OSError):  # the error may well be that the disk is full
        log_path().parent.mkdir(parents=True, exist_ok=True)
        how = {"encoding": "utf-8", "errors": "backslashreplace"}
        with closing(
            RotatingFileHandler(log_path(), "a", MOST_BYTES, 1, delay=False, **how)
        ) as log:
            log.emit(logging.makeLogRecord({"msg": report}))
    return report
