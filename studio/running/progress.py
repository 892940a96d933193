"""How far long work has come, and how long the rest should take."""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from time import monotonic

from studio.core.formatting import duration, file_size


@dataclass(frozen=True, slots=True)
class Progress:
    activity: str
    done: int = 0
    total: int = 0  # 0: unknown
    seconds_left: float | None = None
    in_bytes: bool = False
    at_least: bool = False  # models that may be slower are still to come
    text: str = ""  # the end of the answer that is arriving
    loading: tuple[str, ...] = ()  # the parts of the activity that are the loading of a model
    trouble: str = ""  # the fault that the work is waiting on
    skip: Callable[[], None] = lambda: None  # tells the work to stop waiting and go on

    @property
    def summary(self) -> str:
        amount = file_size if self.in_bytes else "{:,}".format
        parts = [
            f"{amount(self.done)} of {amount(self.total)}" if self.total else "",
            self.activity,
            self.trouble,
        ]
        if self.seconds_left is not None:
            parts.append(
                f"{'at least' if self.at_least else 'about'} {duration(self.seconds_left)} left"
            )
        return " · ".join(filter(None, parts))


ProgressCallback = Callable[[Progress], None]


class TimeLeftEstimator:
    """Estimates from the recent rate of work, so that it follows a change of model."""

    def __init__(self) -> None:
        self._recent: deque[tuple[int, float]] = deque(maxlen=100)

    def record(self, units: int, seconds: float) -> None:
        self._recent.append((units, seconds))

    def seconds_for(self, units: int) -> float | None:
        done = sum(units for units, _ in self._recent)
        return units * sum(seconds for _, seconds in self._recent) / done if done else None


def bytes_reporter(activity: str, report: ProgressCallback) -> Callable[[int, int], None]:
    """Return a callback that takes the bytes so far and in all, and reports the progress."""
    recent: deque[tuple[float, int]] = deque(maxlen=30)

    def on_bytes(done: int, total: int) -> None:
        # A download that goes on from where it stopped leaps ahead at first.
        if done and (not recent or monotonic() - recent[-1][0] > 0.5):
            recent.append((monotonic(), done))
        then, had = recent[0] if len(recent) > 2 else (0, done)
        left = (total - done) * (monotonic() - then) / (done - had) if done > had else None
        report(Progress(activity, done, total, left, in_bytes=True))

    return on_bytes
