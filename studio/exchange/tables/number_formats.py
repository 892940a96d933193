"""The text that Excel shows for a number or a date, which a workbook does not store.

It covers padding, decimals, thousands, percentages, currencies, exponents, dates and times, spelt
as in English. Anything else, such as a fraction, gives the plain number.
"""

import re
from datetime import date, datetime, time, timedelta
from decimal import ROUND_HALF_UP, Context, Decimal

_TOKEN = re.compile(
    r'"[^"]*"|\\.|[_*].|\[[^\]]*\]|AM/PM|A/P|General|E[+-]0+|y+|m+|d+|h+|s+|\.0+(?=[^#?0]|$)|.',
    re.IGNORECASE | re.DOTALL,
)
# These two stand for "the short date of whichever computer opens the file".
_REGIONAL = {"mm-dd-yy": "yyyy-mm-dd", "m/d/yy h:mm": "yyyy-mm-dd hh:mm"}
_WIDE = Context(prec=400, rounding=ROUND_HALF_UP)


def displayed(value: object, number_format: str) -> str:
    if isinstance(value, bool):
        return str(value).upper()
    sections: list[list[str]] = [[]]
    for token in _TOKEN.findall(_REGIONAL.get(number_format, number_format or "General")):
        if token == ";":
            sections.append([])
        else:
            sections[-1].append(token)
    if isinstance(value, date | time | timedelta):
        return _moment(value, sections[0])
    assert isinstance(value, int | float)
    number = Decimal(f"{value:.15g}")  # all the digits that Excel keeps
    if value < 0 and len(sections) > 1:
        return _number(-number, sections[1]).strip()
    tokens = sections[2] if value == 0 and len(sections) > 2 else sections[0]
    return "-" * (value < 0) + _number(abs(number), tokens).strip()


def _literal(token: str) -> str:
    if token.startswith("["):
        return token[2:-1].partition("-")[0] if token.startswith("[$") else ""
    if token.startswith('"'):
        return token.strip('"')
    return {"\\": token[1:], "_": "", "*": ""}.get(token[0], token)


def _number(number: Decimal, tokens: list[str]) -> str:
    plain = f"{number:f}"
    tokens = [part for t in tokens for part in (t if t.startswith(".") else [t])]
    places = [at for at, token in enumerate(tokens) if token in ("0", "#", "?")]
    if "/" in tokens and "?" in tokens:
        return plain
    if not places:
        return "".join(plain if t.lower() in ("general", "@") else _literal(t) for t in tokens)
    start, end = places[0] - (tokens[places[0] - 1 : places[0]] == ["."]), places[-1] + 1
    before, digits, after = tokens[:start], tokens[start:end], tokens[end:]
    while after[:1] == [","]:  # each comma after the digits means thousands
        number, after = number / 1000, after[1:]
    number *= 100 ** tokens.count("%")
    point = digits.index(".") if "." in digits else len(digits)
    whole, decimals = digits[:point], digits[point + 1 :]
    if after and after[0].upper().startswith(("E+", "E-")):
        text, after = f"{float(number):.{len(decimals)}E}", after[1:]
    else:
        rounded = number.quantize(Decimal(1).scaleb(-len(decimals)), context=_WIDE)
        units, _, fraction = f"{rounded:f}".partition(".")
        fraction = fraction.rstrip("0").ljust(decimals.count("0"), "0")
        units = _units(units.lstrip("0").zfill(whole.count("0")), whole)
        text = f"{units}.{fraction}" if decimals else units
    return "".join(map(_literal, before)) + text + "".join(map(_literal, after))


def _units(units: str, pattern: list[str]) -> str:
    if "," in pattern:
        return re.sub(r"(?<=\d)(?=(\d{3})+$)", ",", units)
    text = ""
    for token in reversed(pattern):  # as in a telephone number, 000-0000
        if token in ("0", "#", "?"):
            units, text = units[:-1], units[-1:] + text
        else:
            text = _literal(token) + text
    return units + text


def _moment(value: date | time | timedelta, tokens: list[str]) -> str:
    start = datetime(1900, 1, 1)
    if isinstance(value, timedelta):
        moment = start + value
    elif isinstance(value, time):
        moment = datetime.combine(start, value)
    else:
        moment = value if isinstance(value, datetime) else datetime.combine(value, time())
    codes = [token.lower() for token in tokens]
    hour = (moment.hour % 12 or 12) if {"am/pm", "a/p"} & set(codes) else moment.hour
    elapsed = int((moment - start).total_seconds())
    numbers = {"d": moment.day, "m": moment.month, "h": hour, "s": moment.second}
    names = {"yy": "%y", "yyyy": "%Y", "mmm": "%b", "mmmm": "%B", "ddd": "%a", "dddd": "%A"}
    fields = [
        (at, code.strip("[")[0])
        for at, code in enumerate(codes)
        if re.fullmatch(r"\[?[ymdhs]+\]?", code)
    ]
    # "m" means minutes after hours or before seconds, and otherwise the month.
    minutes = {
        at
        for n, (at, _) in enumerate(fields)
        if (n and fields[n - 1][1] == "h") or "s" in [f for _, f in fields[n + 1 : n + 2]]
    }
    text = ""
    for at, (token, code) in enumerate(zip(tokens, codes, strict=True)):
        if code in names:
            text += moment.strftime(names[code])
        elif code[0] in numbers and len(code) <= 2:
            number = moment.minute if code[0] == "m" and at in minutes else numbers[code[0]]
            text += str(number).zfill(len(code))
        elif re.fullmatch(r"\[(h+|m+|s+)\]", code):
            text += str(elapsed // {"h": 3600, "m": 60, "s": 1}[code[1]]).zfill(len(code) - 2)
        elif code in ("am/pm", "a/p"):
            text += token.split("/")[moment.hour >= 12]
        elif code.startswith(".0"):
            text += f".{moment.microsecond:06}"[: len(code)]
        elif code == "general":
            text += str(value)
        else:
            text += _literal(token)
    return text.strip()
