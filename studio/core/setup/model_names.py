"""Naming models and their settings, in exports and in the window."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from studio.core.formatting import tokens_with_word_count, unused_name
from studio.core.setup.model import Model, Settings, settings_data
from studio.core.setup.quantisation_codes import quantisation_in_words, split_quantisation

_FULL_PATH = re.compile(r"[/\\~]|[A-Za-z]:[/\\]")
_GGUF_ENDING = re.compile(r"(?i)(-00001-of-\d{5})?\.gguf$")

SettingWords = dict[str, Callable[[Any], str]]
# Exports and project text name a model by these words, so they must not change.
_LABEL_WORDS: SettingWords = {
    "temperature": "temperature {:g}".format,
    "top_p": "top-p {:g}".format,
    "max_tokens": "length {}".format,
    "context": "context {}".format,
    "thinking": lambda on: "thinking on" if on else "thinking off",
    "own_sampling": lambda on: "own sampling" if on else "standard sampling",
}
SETTING_WORDS: SettingWords = _LABEL_WORDS | {
    "temperature": "variety {:g}".format,
    "top_p": "word choice {:g}".format,
    "own_sampling": lambda on: "its maker's word picking" if on else "standard word picking",
}
_WORDS_IN_FULL: SettingWords = SETTING_WORDS | {
    "temperature": "variety (temperature) {:g}".format,
    "top_p": "word choice (top-p) {:g}".format,
    "max_tokens": lambda tokens: f"length limit {tokens_with_word_count(tokens)}",
    "context": "context size {:,}".format,
}


def settings_text(settings: Settings) -> str:
    """The settings, also by the names that other programs have for them."""
    return ", ".join(_WORDS_IN_FULL[name](value) for name, value in settings_data(settings).items())


def labels(models: Sequence[Model]) -> list[str]:
    """Give each model a distinct label: the user's own, or its spec and differing settings."""
    return _made_distinct(models, [model.label or model.spec for model in models], _LABEL_WORDS)


def short_labels(models: Sequence[Model], beside: Sequence[Model] = ()) -> list[str]:
    """Like `labels`, but in plain words, and without the back end, the publisher or a file's
    quantisation where they are not needed. A name also keeps its quantisation if `beside` holds
    another quantisation of the same model."""
    plain = _plain_names(model.name for model in (*models, *beside))
    short = {model.spec: plain[model.name] for model in models}
    specs_named = Counter(short.values())

    def stem(model: Model) -> str:
        name = short[model.spec]
        if specs_named[name] == 1:
            return name
        if folders := _folders(model):
            namesakes = (m for m in models if m.spec != model.spec and short[m.spec] == name)
            theirs = {folder for each in namesakes for folder in _folders(each)}
            own = [folder for folder in folders if folder not in theirs]
            return f"{name} ({own[-1] if own else model.backend})"
        host = model.address.rpartition("://")[2].partition("/")[0]
        return f"{model.name} on {host}" if host else model.spec

    stems = [model.label or stem(model) for model in models]
    return _made_distinct(models, stems, SETTING_WORDS)


def plain_name(name: str) -> str:
    """The short name, without the code for its quantisation if it is a model file."""
    short = short_name(name)
    return split_quantisation(short)[0] if _GGUF_ENDING.search(name) else short


def _plain_names(names: Iterable[str]) -> dict[str, str]:
    """Give each the plainest name that tells it from the other quantisations of the same model."""

    def forms(name: str) -> tuple[str, str, str]:
        plain, short = plain_name(name), short_name(name)
        bits = f"{plain} ({quantisation_in_words(split_quantisation(short)[1])})"
        return plain, short if plain == short else bits, short

    found = {name: forms(name) for name in names}
    uses = Counter(form for each in set(found.values()) for form in set(each))
    return {
        name: next((form for form in each if uses[form] == 1), each[-1])
        for name, each in found.items()
    }


def short_name(name: str) -> str:
    last = name.replace("\\", "/").rstrip("/").rpartition("/")[2]
    if blob := re.fullmatch(r"sha256[-:]([0-9a-f]{64})", last):  # as Ollama names its files
        return f"file {blob[1][:8]}"
    return _GGUF_ENDING.sub("", last)


def short_spec(model: Model) -> str:
    """The spec, without the folders of a path on this computer."""
    if not _FULL_PATH.match(model.name) or not _folders(model):
        return model.spec
    last = re.split(r"[/\\]", model.name.rstrip("/\\"))[-1]
    return f"{model.backend}:…/{last if _GGUF_ENDING.search(last) else short_name(last)}"


def _folders(model: Model) -> list[str]:
    """The folders that a model's file is in, here or on the hub. Other names have none."""
    is_file = _FULL_PATH.match(model.name) or _GGUF_ENDING.search(model.name)
    if model.address or not is_file:
        return []
    return re.findall(r"[^/\\]+", model.name)[:-1]


def _made_distinct(models: Sequence[Model], stems: list[str], wording: SettingWords) -> list[str]:
    result: list[str] = []
    for model, stem in zip(models, stems, strict=True):
        namesakes = [
            other.settings for other, its in zip(models, stems, strict=True) if its == stem
        ]
        differences = ", ".join(
            words(getattr(model.settings, setting))
            for setting, words in wording.items()
            if len({getattr(each, setting) for each in namesakes}) > 1
        )
        result.append(unused_name(f"{stem} ({differences})" if differences else stem, result))
    return result
