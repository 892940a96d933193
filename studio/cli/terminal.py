"""Exit statuses, and everything that goes to standard error."""

import sys
from time import monotonic

from studio.running.progress import Progress

DONE, BELOW_THRESHOLD, BAD_INPUT, SOME_FAILED, INTERRUPTED = 0, 1, 2, 3, 130
UNEXPECTED = 70


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


class StatusLine:
    """Rewrites one line on a terminal, and writes a line now and then to a log."""

    def __init__(self) -> None:
        self._on_terminal = sys.stderr.isatty()
        self._width = 0
        self._next_at = 0.0
        self._announced: set[str] = set()

    def report(self, progress: Progress) -> None:
        # Loading can take minutes, so a log is told of it at once.
        if monotonic() < self._next_at and self._announced.issuperset(progress.loading):
            return
        self._announced.update(progress.loading)
        text = progress.summary
        self._next_at = monotonic() + (0.2 if self._on_terminal else 5)
        if self._on_terminal:
            print(f"\r{text:{self._width}}", end="", file=sys.stderr, flush=True)
            self._width = len(text)
        else:
            say(text)

    def close(self) -> None:
        if self._width:
            print(f"\r{'':{self._width}}\r", end="", file=sys.stderr, flush=True)
