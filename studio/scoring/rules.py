"""Turning a rule in plain words into an exact check, or else into a question for the judge.

A rule becomes a check only if all of its words are understood. So a rule with a condition, with
two demands or in another language goes to the judge, and never to a check that means something
else.
"""

import re
from collections.abc import Sequence
from dataclasses import replace

from studio.core.errors import InputError
from studio.core.formatting import quoted
from studio.core.limits import MAX_CHECKS, MAX_RULE_CHARACTERS, require_at_most
from studio.core.prompts.rules import with_recipe
from studio.core.prompts.template import VARIABLE
from studio.core.setup.project import Scenario
from studio.core.setup.recipe import MetricOptions, WeightedMetric
from studio.scoring import text_features
from studio.scoring.readers.numbers import final_numeral
from studio.scoring.recipe_entries import checked_entry

_Check = tuple[str, MetricOptions]

_LIST_MARK = re.compile(r"^\s*(?:[-*•–]|\d{1,2}[.)])(?:\s+|$)")
_REPLY = r"(?:it|(?:the |each |every |your )?(?:repl(?:y|ies)|answers?|responses?))"
_OPENING = re.compile(
    rf"(?:please )?(?:(?:{_REPLY}|you) (?=must|should|has|needs|is|does))?"
    r"(?:(?P<negated>(?:must|should|do|does)(?: not|n['’]t| never)|never|avoid) "
    r"|(?:(?:must|should|has to|needs to) )?(?:always )?)",
    re.IGNORECASE,
)

_NUMBER = r"(\d{1,3},\d{3}|\d{1,6}|[a-z]+(?:-[a-z]+)?)"
_UNIT = "(?:words?|characters?)"
_LENGTH_VERB = (
    rf"(?:(?:be|is|use|have|has|contain|write|stay|keep(?: {_REPLY})?|reply|answer)(?: to| in)? )?"
)
# Each wording, with what is added to its numbers to give the least and the most.
_LENGTHS: dict[str, tuple[int | None, int | None]] = {
    rf"(?:at most|up to|within|not? (?:more|longer) than|(?:a )?max(?:imum|\.)?(?: of)?) "
    rf"{_NUMBER} {_UNIT}": (None, 0),
    rf"{_NUMBER} {_UNIT} (?:or fewer|or less|at most|max(?:imum)?)": (None, 0),
    rf"(?:under|below|(?:fewer|less|shorter) than) {_NUMBER} {_UNIT}": (None, -1),
    rf"(?:at least|not? (?:fewer|less|shorter) than|(?:a )?min(?:imum|\.)?(?: of)?) "
    rf"{_NUMBER} {_UNIT}": (0, None),
    rf"{_NUMBER} {_UNIT} (?:or more|at least|min(?:imum)?)": (0, None),
    rf"(?:over|(?:more|longer) than) {_NUMBER} {_UNIT}": (1, None),
    rf"exactly {_NUMBER} {_UNIT}": (0, 0),
    rf"between {_NUMBER} and {_NUMBER} {_UNIT}": (0, 0),
    rf"(\d{{1,6}})(?: to | ?[-–] ?)(\d{{1,6}}) {_UNIT}": (0, 0),
}
_NEGATED_LENGTHS: dict[str, tuple[int | None, int | None]] = {
    rf"(?:exceed|(?:go )?over|(?:more|longer) than) {_NUMBER} {_UNIT}": (None, 0),
}

_FEATURES = {
    "bullets|bullet[ -]?points|bullet(?:ed)? lists?": text_features.BULLETS,
    "numbered lists?": text_features.NUMBERED_LIST,
    "emojis?": text_features.EMOJI,
    "exclamation (?:marks|points)": text_features.EXCLAMATION_MARK,
    "question marks": text_features.QUESTION_MARK,
    "links|urls|web addresses": text_features.LINK,
    "digits": text_features.DIGIT,
}

# Courtesies that take one of a few words. A small judge often misses them.
_COURTESIES = {
    "say sorry|apologi[sz]e": ("sorry", "apologise", "apologize", "apologies", "apology"),
    "say (?:thanks|thank you)|thank (?:them|the customer)": ("thank you", "thanks"),
}

_QUOTED = r"""(?:"[^"]+"|“[^“”]+”|'[^']+'|‘[^‘’]+’)"""
_QUOTED_LIST = rf"{_QUOTED}(?:(?:,|,? and|,? or) {_QUOTED})*"
_CONTAIN = r"(?:mention|include|contain|say|use|using|write|quote|give|state)s?"
# A gap in a quotation, as in "Dear [name]", is not meant letter for letter.
_GAP = re.compile(r"[\[\]<>{}…]|\.\.\.|__|\bX+\b")
# These are copied as they stand. A date, an amount or a complaint may be put in other words.
_COPIED = re.compile(
    r"(?:(?:the|their|our|order|ticket|invoice|booking|tracking|case|account|product|phone"
    r"|reference|discount|company|first|customer(?:['’]s)?)[ _])*"
    r"(?:number|id|code|reference|name|order|ticket|invoice|sku|link|url|product)",
    re.IGNORECASE,
)


def entries_for_rules(text: str, known: Sequence[WeightedMetric] = ()) -> list[WeightedMetric]:
    """Make an entry of each line. A rule among `known` is still checked as it was."""
    lines = (" ".join(_LIST_MARK.sub("", line).split()) for line in text.splitlines())
    rules = list(dict.fromkeys(filter(None, lines)))
    require_at_most("The list", len(rules), MAX_CHECKS, "rules")
    require_at_most("A rule", max(map(len, rules), default=0), MAX_RULE_CHARACTERS, "characters")
    before = {entry.rule: entry for entry in known}
    return [before.get(rule) or exact_check(rule) or judged(rule) for rule in rules]


def with_rules(scenario: Scenario, rules: Sequence[WeightedMetric]) -> Scenario:
    """A rule takes the place of an unnamed check that does the same."""
    require_distinct(rules)
    recipe, taken = scenario.recipe, {(entry.metric, entry.options) for entry in rules}
    others = (e for e in recipe.metrics if not e.rule and (e.metric, e.options) not in taken)
    return with_recipe(scenario, replace(recipe, metrics=(*others, *rules)))


def require_distinct(entries: Sequence[WeightedMetric]) -> None:
    seen: dict[_Check, str] = {}
    for entry in entries:
        first = seen.setdefault((entry.metric, entry.options), entry.rule)
        if first != entry.rule:
            raise InputError(f"{quoted([first, entry.rule])} are the same check. Remove one.")


def judged(rule: str) -> WeightedMetric:
    return WeightedMetric("judge", 0, True, MetricOptions(rubric=rule), rule)


def exact_check(rule: str) -> WeightedMetric | None:
    """The check that decides exactly this rule, if there is one."""
    opening = _OPENING.match(rule)
    assert opening  # Every part of it is optional.
    demand, negated = rule[opening.end() :].rstrip(" .!;"), bool(opening["negated"])
    for read in (_length, _feature, _courtesy, _wording, _case_value):
        if found := read(demand, negated):
            try:
                return checked_entry(WeightedMetric(found[0], 0, True, found[1], rule))
            except InputError:  # such as "between 50 and 20 words"
                return None
    return None


def _whole(pattern: str, text: str) -> re.Match[str] | None:
    return re.fullmatch(pattern, text, re.IGNORECASE)


def _length(demand: str, negated: bool) -> _Check | None:
    for wording, (to_least, to_most) in (_NEGATED_LENGTHS if negated else _LENGTHS).items():
        if match := _whole(f"{_LENGTH_VERB}{wording}(?: long| in total)?", demand):
            first, last = _count(match[1]), _count(match.groups()[-1])
            if first is None or last is None:
                return None
            options = MetricOptions(
                min=None if to_least is None else first + to_least,
                max=None if to_most is None else last + to_most,
            )
            return "characters" if "character" in demand.lower() else "length", options
    return None


def _count(text: str) -> int | None:
    numeral = final_numeral(text)
    value = numeral.value if numeral else None
    return int(value) if value and value > 0 and value == int(value) else None


def _feature(demand: str, negated: bool) -> _Check | None:
    if not negated and _whole("(?:(?:be|is|(?:reply|answer) (?:in|with)) )?valid JSON", demand):
        return "valid-json", MetricOptions()
    verb = "(?:(?:use|using|include|contain|have|has) )?"
    for names, pattern in _FEATURES.items():
        if _whole(f"{verb}{'(?:any )?' if negated else '(?:no|without) '}(?:{names})", demand):
            return "pattern", MetricOptions(pattern=pattern, reverse=True)
        if not negated and _whole(f"use (?:{names})", demand):
            return "pattern", MetricOptions(pattern=pattern)
    return None


def _courtesy(demand: str, negated: bool) -> _Check | None:
    for wording, stems in _COURTESIES.items():
        if _whole(wording, demand):
            return "contains", MetricOptions(none=stems) if negated else MetricOptions(any=stems)
    return None


def _wording(demand: str, negated: bool) -> _Check | None:
    if match := _whole(rf"{_CONTAIN} the word (\w+)", demand):
        # "The word count" and "the word limit" are not about those words.
        plain = match[1].lower() not in ("count", "limit", "list", "order", "above", "below")
        return _contains((match[1],), "all", negated) if plain else None
    verb = f"(?:{_CONTAIN}|(?P<start>(?:start|begin|open)s? with))"
    match = _whole(f"{verb} (?:the (?:words?|phrases?) )?(?P<list>{_QUOTED_LIST})", demand)
    if not match:
        return None
    # A thing can be mentioned in other words, as "refunds" mentions "refund".
    if negated and _whole(f"mentions? {_QUOTED_LIST}", demand):
        return None
    *earlier, last = re.findall(_QUOTED, match["list"])
    texts = (*(_unquoted(each, ",") for each in earlier), _unquoted(last, "."))
    if not all(texts):
        return None
    joiners = set(re.findall("and|or", re.sub(_QUOTED, "", match["list"]).lower()))
    if len(joiners) > 1 or _GAP.search(VARIABLE.sub("", match["list"])):
        return None
    if len(texts) > 1 and not (joiners or negated):  # It could mean all of them, or any.
        return None
    if match["start"]:
        options = MetricOptions(any=texts, whole_words=True, reverse=negated)
        return None if "and" in joiners else ("starts-with", options)
    return _contains(texts, "any" if "or" in joiners else "all", negated)


def _unquoted(quotation: str, sentence_mark: str) -> str:
    """A `sentence_mark` before the closing quotation mark is taken to belong to the rule's own
    sentence. Return "" where it may as well belong to the quotation, as in "no." and "1."."""
    text = quotation[1:-1].strip() or quotation[1:-1]
    rest = text.removesuffix(sentence_mark)
    if rest in (text, ""):
        return text
    return rest if len(rest) > 3 and any(map(str.isalpha, rest)) else ""


def _case_value(demand: str, negated: bool) -> _Check | None:
    match = _whole(rf"{_CONTAIN} ([^{{}}]*?)[ :(]*(\{{\{{[^{{}}]+\}}\}})\)?", demand)
    variable = match and VARIABLE.fullmatch(match[2])
    if match and variable and _COPIED.fullmatch(match[1] or variable[1]):
        return _contains((match[2],), "all", negated)
    return None


def _contains(texts: tuple[str, ...], how: str, negated: bool) -> _Check:
    options = MetricOptions(whole_words=True)
    if negated:
        return "contains", replace(options, none=texts)
    return "contains", replace(options, any=texts) if how == "any" else replace(options, all=texts)
