"""Which GGUF models to list, and under which name a file that the user chose is listed."""

from contextlib import suppress
from pathlib import Path

from studio.backends.base import ModelInfo
from studio.backends.llama.catalogue import describe, require_usable
from studio.backends.llama.files import (
    find_files,
    has_own_prompt,
    is_derived,
    names_in_downloads,
    names_in_lm_studio,
    names_in_ollama,
)
from studio.backends.llama.suggested import SUGGESTED
from studio.backends.memory import memory_fit
from studio.core.errors import InputError, StudioError
from studio.core.setup.model import Model
from studio.core.setup.model_names import short_name
from studio.engine.gguf_cache import downloaded_ggufs
from studio.engine.gguf_names import is_model, is_projector, projector_among

ALWAYS_SUGGESTED = 2  # a comparison takes two, even where memory is short


def listed_models() -> list[ModelInfo]:
    """The models whose files are here, and then the suggested ones that fit this computer."""
    # Another program's damaged or unsuitable files are its own business. Ours can be deleted.
    found = map(describe, _names_by_files().values())
    here = [info for info in found if info.removable or not info.trouble]
    had = {short_name(Model(info.spec).name).casefold() for info in here}
    offers = (describe(name) for name in SUGGESTED if short_name(name).casefold() not in had)
    always = [info.spec for info in SUGGESTED.values()][:ALWAYS_SUGGESTED]
    return here + [
        info
        for info in offers
        if info.removable or info.spec in always or memory_fit(info.memory or 0)[0] == "fits"
    ]


def name_of_file(path: Path) -> str:
    """Any part of a model, or its projector, stands for the model. Raises `StudioError` if that
    cannot be used."""
    path = path.absolute()
    if is_projector(path.name):
        path = _model_beside(path)
    model = find_files(str(path)).model
    listed = (name for files, name in _names_by_files().items() if files[0] == model.resolve())
    name = next(listed, str(model))
    require_usable(name)
    return name


def _model_beside(projector: Path) -> Path:
    models = sorted(path.name for path in projector.parent.glob("*.gguf") if is_model(path.name))
    for name in models:
        if projector_among([*models, projector.name], name):
            return projector.with_name(name)
    raise InputError(
        f"{projector.name} is the part of a model that sees pictures. Put it and the model's own "
        "file in a folder by themselves, and choose either."
    )


def _names_by_files() -> dict[tuple[Path, ...], str]:
    """One name for each set of files. Ollama often has several, and people link folders."""
    # A model that the user has derived shares its files with the original, which is what they run.
    in_ollama = sorted(
        names_in_ollama(),
        key=lambda name: (is_derived(name), has_own_prompt(name), name.endswith(":latest")),
    )
    names: dict[tuple[Path, ...], str] = {}
    for name in (*downloaded_ggufs(), *in_ollama, *names_in_lm_studio(), *names_in_downloads()):
        with suppress(StudioError):
            names.setdefault(tuple(path.resolve() for path in find_files(name).paths), name)
    return names
