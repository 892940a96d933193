"""Checks: rules that an answer keeps or breaks. Each gives a value, and why if that is below 1."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import regex
from rapidfuzz.distance import Levenshtein

from studio.core.errors import InputError
from studio.core.formatting import count, quoted, shortened, when
from studio.core.limits import MAX_PATTERN_SECONDS
from studio.core.setup.recipe import MetricOptions
from studio.scoring import text_features
from studio.scoring.json_schemas import schema_fault
from studio.scoring.overlap import UNSPACED, words
from studio.scoring.pattern_size import compiled
from studio.scoring.readers.dates import parse_date
from studio.scoring.readers.json_text import NOTHING, json_field, json_in
from studio.scoring.readers.numbers import final_numeral, number_text, same_number
from studio.scoring.readers.numerals import Numeral
from studio.scoring.readers.text import without_look_alikes
from studio.scoring.readers.values import same_value


class CheckResult(NamedTuple):
    value: float | None  # None: it could not be decided
    reason: str = ""


# A check takes the answer, its options and the expected answers.
Check = Callable[[str, MetricOptions, Sequence[str]], CheckResult]

_PASSED = CheckResult(1.0)
_SPACES = regex.compile(r"(?<=\S)[ \t]++(?=\S)")
_SPACED_LETTER = rf"[[\p{{L}}\p{{M}}\p{{N}}]--{UNSPACED}]"
_WORD_EDGE = rf"(?!(?<={_SPACED_LETTER}){_SPACED_LETTER})"


def _passed_unless(*faults: str) -> CheckResult:
    return CheckResult(0.0, " ".join(filter(None, faults))) if any(faults) else _PASSED


def _folded(text: str, options: MetricOptions) -> str:
    text = _SPACES.sub(" ", without_look_alikes(text))
    return text if options.match_case else text.casefold()


def contains(answer: str, options: MetricOptions, expected: Sequence[str]) -> CheckResult:
    answer = _folded(answer, options)

    def found(part: str) -> bool:
        part = _folded(part, options)
        if part not in answer or not options.whole_words:
            return part in answer
        return bool(regex.search(_WORD_EDGE + regex.escape(part) + _WORD_EDGE, answer, regex.V1))

    lacking = [part for part in options.all if not found(part)]
    unwanted = list(filter(found, options.none))
    none_found = options.any and not any(map(found, options.any))
    return _passed_unless(
        f"It lacks {quoted(options.any, 'or')}." if none_found else "",
        f"It lacks {quoted(lacking)}." if lacking else "",
        f"It contains {quoted(unwanted)}." if unwanted else "",
    )


def starts_with(answer: str, options: MetricOptions, expected: Sequence[str]) -> CheckResult:
    text, edge = _folded(answer, options), when(options.whole_words, _WORD_EDGE)
    starts = (regex.escape(_folded(start, options)) + edge for start in options.any)
    return _passed_if(any(regex.match(each, text, regex.V1) for each in starts), options, answer)


def one_of(answer: str, options: MetricOptions, expected: Sequence[str]) -> CheckResult:
    labels = {_folded(label, options) for label in options.any}
    text, most = _folded(answer, options), int(options.tolerance)
    near = any(Levenshtein.distance(text, each, score_cutoff=most) <= most for each in labels)
    return _passed_if(near, options, answer)


def _passed_if(holds: bool, options: MetricOptions, answer: str) -> CheckResult:
    return (
        _PASSED if holds != options.reverse else CheckResult(0.0, f"It reads {quoted([answer])}.")
    )


def length(answer: str, options: MetricOptions, expected: Sequence[str]) -> CheckResult:
    size = sum(
        len(words(part)) if regex.search(UNSPACED, part) else bool(words(part))
        for part in answer.split()
    )
    return _within_limits(size, "word", options)


def characters(answer: str, options: MetricOptions, expected: Sequence[str]) -> CheckResult:
    return _within_limits(len(regex.findall(r"\X", answer)), "character", options)


def _within_limits(size: int, unit: str, options: MetricOptions) -> CheckResult:
    fits = (options.min or 0) <= size and (options.max is None or size <= options.max)
    return _PASSED if fits else CheckResult(0.0, f"It has {count(size, unit)}.")


def number(answer: str, options: MetricOptions, expected: Sequence[str]) -> CheckResult:
    """Compare the answer's marked or last number, because the working comes before the result."""
    sources = [options.value] if options.value else expected
    targets = list(filter(None, map(final_numeral, sources)))
    if not targets:
        return CheckResult(None, "There is no number to compare with.")
    if not (found := final_numeral(answer)):
        return CheckResult(0.0, "It has no number.")
    if any(_same_numeral(found, target, options) for target in targets):
        return _PASSED
    return CheckResult(0.0, f"Its final number is {_shown(found)}, not {_shown(targets[0])}.")


def _same_numeral(found: Numeral, wanted: Numeral, options: MetricOptions) -> bool:
    if found.value is not None and wanted.value is not None:
        return same_number(found.value, wanted.value, options.tolerance, options.percent)
    # A time, a date or a range is compared whole, and never by its last digits.
    if day := parse_date(wanted.text):
        return day == parse_date(found.text)
    return "".join(found.text.split()).lstrip("0") == "".join(wanted.text.split()).lstrip("0")


def _shown(numeral: Numeral) -> str:
    return shortened(numeral.text if numeral.value is None else number_text(numeral.value), 40)


def valid_json(answer: str, options: MetricOptions, expected: Sequence[str]) -> CheckResult:
    data = json_in(answer, anywhere=options.anywhere)
    valid = data is not NOTHING
    if valid and options.json_schema:
        try:
            fault = schema_fault(options.json_schema, data)
        except InputError as error:
            return CheckResult(None, str(error))
        return _passed_unless(when(not fault, "It fits the schema.") if options.reverse else fault)
    return _passed_unless(
        "" if valid != options.reverse else f"It is {'' if valid else 'not '}JSON."
    )


def json_fields(answer: str, options: MetricOptions, expected: Sequence[str]) -> CheckResult:
    """The share of the fields that have the right value."""
    data = json_in(answer, anywhere=True, mend=True)
    models = [model for text in expected if isinstance(model := json_in(text, anywhere=True), dict)]
    outcomes = []
    for model in models or [{}]:
        wanted = {name: value or json_field(model, name) for name, value in options.fields} or model
        if wanted and NOTHING not in wanted.values():
            outcomes.append(_share_right(data, wanted, options.match_case))
    unknown = CheckResult(None, "No expected answer is JSON with these fields.")
    return max(outcomes, default=unknown)


def _share_right(data: object, wanted: dict[str, object], match_case: bool) -> CheckResult:
    if data is NOTHING:
        return CheckResult(0.0, "It holds no JSON.")
    wrong = [n for n, v in wanted.items() if not same_value(json_field(data, n), v, match_case)]
    return CheckResult(
        1 - len(wrong) / len(wanted), when(wrong, f"Wrong or missing: {quoted(wrong)}.")
    )


def pattern(answer: str, options: MetricOptions, expected: Sequence[str]) -> CheckResult:
    try:
        match = compiled(options.pattern).search(answer, timeout=MAX_PATTERN_SECONDS)
    except TimeoutError:
        return CheckResult(
            None, f"The pattern took longer than {MAX_PATTERN_SECONDS} s. Simplify it."
        )
    except InputError as error:  # a case's value has spoilt it
        return CheckResult(None, str(error))
    if bool(match) != options.reverse:
        return _PASSED
    if name := text_features.NAMES.get(options.pattern):
        return CheckResult(0.0, f"It has {quoted([match[0]])}." if match else f"It has no {name}.")
    fitting = quoted([match[0]]) if match else "Nothing in it"
    return CheckResult(0.0, f"{fitting} fits the pattern.")
