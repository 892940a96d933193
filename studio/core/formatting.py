"""Formatting numbers, lists and names for the user to read."""

from collections.abc import Iterable, Sequence

ABOUT_TOKENS = "A token is about three quarters of a word."


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}" if number == 1 else f"{number:,} {noun}s"


def listing(items: Iterable[str], last: str = "and") -> str:
    *others, final = list(items) or [""]
    return f"{', '.join(others)} {last} {final}" if others else final


def file_size(size: int) -> str:
    return f"{size / 1e9:.1f} GB" if size >= 995e6 else f"{max(1, round(size / 1e6))} MB"


def duration(seconds: float) -> str:
    if seconds < 55:
        return f"{max(5, round(seconds / 5) * 5)} s"
    hours, minutes = divmod(round(seconds / 60), 60)
    return f"{hours} h {minutes} min" if hours else f"{minutes} min"


def told_apart(one: float, other: float) -> tuple[str, str]:
    """Format two scores with two decimals, or with three if two would look the same."""
    places = 3 if f"{one:.2f}" == f"{other:.2f}" and f"{one:.3f}" != f"{other:.3f}" else 2
    return f"{one:.{places}f}", f"{other:.{places}f}"


def unused_name(stem: str, taken: Iterable[str], joiner: str = " ") -> str:
    """Return `stem` or, if it is taken, the first free one of `stem 2`, `stem 3` and so on."""
    names = set(taken)
    name, number = stem, 1
    while name in names:
        number += 1
        name = f"{stem}{joiner}{number}"
    return name


def folded(name: str) -> str:
    """Drop letter case, spaces, hyphens and underscores, so that names can be compared."""
    return "".join(name.replace("_", " ").replace("-", " ").split()).casefold()


def some_of(items: Sequence[str], most: int) -> str:
    if len(items) <= most + 1:
        return listing(items)
    return listing([*items[:most], f"{len(items) - most:,} others"])


def quoted(texts: Sequence[str], last: str = "and") -> str:
    """Quote the first few texts, each shortened to one line."""
    lines = [" ".join(text[:200].split()) for text in texts[:5]]
    items = [f"“{line if len(line) <= 48 else line[:46] + '…'}”" for line in lines]
    return listing(items if len(texts) <= 5 else [*items[:4], f"{len(texts) - 4:,} others"], last)


def seconds(taken: float) -> str:
    return f"{taken:.{3 if taken < 0.1 else 2 if taken < 1 else 1 if taken < 100 else 0}f} s"


def when(condition: object, text: str) -> str:
    return text if condition else ""


def shortened(name: str, most: int) -> str:
    """Cut out the middle, because similar names tend to differ at their ends."""
    return name if len(name) <= most else f"{name[: most // 2]}…{name[-(most // 2) :]}"


def roughly(number: float) -> str:
    """Round to two significant digits, as in "about 1,200"."""
    return f"about {float(f'{number:.2g}'):,.0f}"


def approximate_word_count(tokens: int) -> str:
    return f"{roughly(max(1, 0.75 * tokens))} words"


def tokens_with_word_count(tokens: int) -> str:
    return f"{count(tokens, 'token')} ({approximate_word_count(tokens)})"
