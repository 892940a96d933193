"""What a score does not show by itself."""

from studio.analysis.standings import Standing
from studio.core.answer import Status
from studio.core.wording import listing


def flags(standing: Standing) -> str:
    """A sentence without its full stop, or nothing."""
    counts = {
        "cut off for lack of room": standing.statuses.get(Status.CUT_OFF, 0),
        "empty and scored 0": standing.statuses.get(Status.EMPTY, 0),
        "too long to be judged whole for meaning": standing.truncated,
    }
    found = [f"{number:,} {what}" for what, number in counts.items() if number]
    return f"of {sum(standing.statuses.values()):,} answers, {listing(found)}" if found else ""
