"""Telling from their names that two models are quantisations of one."""

import re

from studio.core.setup.model_names import short_name
from studio.core.setup.quantisation_codes import CODES

_QUANTISATION = re.compile(rf"(?<![a-z0-9])(?:{CODES})(?![a-z0-9])")
_PACKAGING = {"gguf", "mlx", "ud", "i1", "latest"}
_CHAT_VERSION = {"instruct", "it", "chat"}
_DEFAULT_STEMS = {"model", "ggmlmodel", "unsloth"}  # what converters call any model


def are_quantisations_of_one(name: str, other: str) -> bool:
    """Whether the names differ in their quantisation alone. One of them may leave it out."""
    names = [short_name(each).casefold() for each in (name, other)]
    kinds = [_QUANTISATION.findall(each) for each in names]
    # Ollama's short tags, such as gemma3:4b, stand for the chat version without saying so.
    is_short_tag = any(":" in each and not kind for each, kind in zip(names, kinds, strict=True))
    ignored = _PACKAGING | _CHAT_VERSION if is_short_tag else _PACKAGING
    stems = [_stem(each, ignored) for each in names]
    folders = [re.sub(r"[^/\\]*$", "", each) for each in (name, other)]
    if stems[0] in _DEFAULT_STEMS and folders[0] != folders[1]:
        return False
    return kinds[0] != kinds[1] and stems[0] == stems[1] != ""


def _stem(name: str, ignored: set[str]) -> str:
    words = re.findall(r"(?:[^\W_]|(?<=\d)\.(?=\d))+", _QUANTISATION.sub("", name))
    return "".join(word for word in words if word not in ignored)
