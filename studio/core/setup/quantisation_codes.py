"""The codes that say how far a model is compressed, such as Q4_K_M, and plain words for them."""

import re

# Such as Q4_K_M, IQ3_XS, bf16 or 4bit.
CODES = r"b?fp?(?:16|32)|fp8|(?:mx|nv)fp4|[it]?q\d(?:_[a-z0-9]{1,3})*|\d-?bit|int[48]"
# A bare "Q3" at the end of a file's name is more likely a quarter of the year.
_AT_THE_END = re.compile(rf"(?i)(.+?)[-._](?:ud-|i1-)?(?!q\d$)({CODES})")


def quantisation_in_words(code: str) -> str:
    """Q4_K_M is "4-bit". A code that is not known stays as it is."""
    if re.fullmatch(r"(?i)b?fp?(16|32)", code):
        return "not compressed"
    bits = re.match(r"(?i)(?:[it]?q|mxfp|nvfp|fp|int)?([1-8])(?!\d)", code)
    return f"{bits[1]}-bit" if bits else code


def split_quantisation(name: str) -> tuple[str, str]:
    """Return a file's name without the code at its end, and that code."""
    found = _AT_THE_END.fullmatch(name)
    return (found[1], found[2]) if found else (name, "")
