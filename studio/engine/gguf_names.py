"""Which GGUF files belong together, going by the names that publishers give them."""

import re
from collections.abc import Sequence

_PART = re.compile(r"-(\d{5})-of-(\d{5})(?=\.gguf$)")
# A draft model that speeds another up, or the statistics that a quantisation was made with.
_ACCESSORY = re.compile(r"^(mtp-|imatrix)|\.imatrix\.gguf$")
_USUAL = ("q4_k_m", "q4_k", "mxfp4", "q4_0", "q5_k", "q6_k", "q8_0", "f16")
# The words in which a model's files may differ from each other.
_NOT_THE_MODEL = re.compile(
    r"mmproj|\.gguf$|-\d{5}-of-\d{5}"
    r"|(?<![a-z0-9])(model|ud|i1|b?fp?(16|32)|mxfp4|[it]?q\d(_[a-z0-9]{1,3})*)(?![a-z0-9])"
)


def is_projector(name: str) -> bool:
    return "mmproj" in name.casefold()


def is_model(name: str) -> bool:
    """Whether this is the file to load, and not a later part or one that only goes with it."""
    is_later_part = (part := _PART.search(name)) and int(part[1]) > 1
    return not (is_later_part or is_projector(name) or _ACCESSORY.search(name.casefold()))


def default_quantisation(names: Sequence[str]) -> str | None:
    """The quantisation that most people take, or the nearest to it that a publisher offers."""

    def rank(name: str) -> tuple[int, int, str]:
        found = (at for at, each in enumerate(_USUAL) if each in name.casefold())
        return next(found, len(_USUAL)), len(name), name

    models = (name for name in names if is_model(name.rpartition("/")[2]))
    return min(models, key=rank, default=None)


def parts_of(name: str) -> list[str]:
    """The names of all the parts of a split model, or else just this name."""
    if not (part := _PART.search(name)):
        return [name]
    return [_PART.sub(f"-{n + 1:05}-of-{part[2]}", name) for n in range(int(part[2]))] or [name]


def projector_among(names: Sequence[str], model: str) -> str | None:
    """The model's projector among the GGUF files of its folder.

    One that names no model, such as mmproj-F16.gguf, counts only if no other model is there.
    """
    alone = all(_stem(name) == _stem(model) for name in names if is_model(name))
    stems = (_stem(model), "") if alone else (_stem(model),)
    fitting = [name for name in names if is_projector(name) and _stem(name) in stems]
    # Sixteen bits is the usual choice, and a processor is quicker with F16 than with BF16.
    return min(fitting, key=lambda n: (not re.search(r"(?i)(?<!b)f16", n), n), default=None)


def _stem(name: str) -> str:
    return re.sub(r"[\W_]", "", _NOT_THE_MODEL.sub("", name.casefold()))
