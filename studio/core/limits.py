"""Limits set well above real use. They are listed in docs/troubles.md and docs/formats.md."""

from studio.core.errors import InputError

MAX_REPEATS = 100
MAX_CASES = 200_000
MAX_CHOICES = 26
MAX_LABELS = 1000
MAX_FIELDS = 100
MAX_PARALLEL = 128
MAX_CHECKS = 100
MAX_RULE_CHARACTERS = 1_000
MAX_PATTERN_SIZE = 100_000
MAX_PATTERN_SECONDS = 0.5
MAX_SHOTS = 100
MAX_TEXT_CHARACTERS = 1_000_000
MAX_PROMPT_CHARACTERS = 8_000_000
MAX_RUN_ANSWERS = 5_000_000
MAX_SEARCH_ANSWERS = 100_000
MAX_FILE_BYTES = 200_000_000
MAX_UNPACKED_BYTES = 500_000_000
MAX_PICTURE_BYTES = 50_000_000
MAX_PICTURE_PIXELS = 80_000_000
MAX_PICTURE_SIDE = 2560  # a larger picture is scaled down to this when it is attached
MIN_PICTURE_SIDE = 64  # the least that a user can choose to send
MAX_SCANNED_PAGES = 50
MAX_TURNS = 1000
MAX_TOOLS = 200
MAX_ARGUMENTS = 100
MAX_COLUMNS = 1000
MAX_TABLE_CELLS = 10_000_000
MAX_SHEET_ROWS = 1_048_576
MAX_TEMPLATE_STEPS = 100_000
MAX_TEMPLATE_SECONDS = 2
MAX_NESTING = 30
MAX_TOKENS = 1_048_576


def require_between(name: str, value: float, low: float, high: float) -> None:
    if not low <= value <= high:
        raise InputError(f"{name} must be between {low:,} and {high:,}, not {value:,}.")


def require_at_most(what: str, size: int, limit: int, unit: str) -> None:
    if size > limit:
        raise InputError(f"{what} has {size:,} {unit}; the limit is {limit:,}.")
