"""Finding a model's files at a path, in the hub's cache, or in Ollama's or LM Studio's folder."""

import json
import os
import re
import sys
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import platformdirs

from studio.core.errors import StudioError
from studio.core.setup.model_names import short_name
from studio.engine import hub
from studio.engine.gguf_cache import downloaded_gguf
from studio.engine.gguf_names import is_model, parts_of, projector_among

OLLAMA_PREFIX = "ollama/"  # as in ollama/gemma3:4b
_OLLAMA_LAYER = "application/vnd.ollama.image."


class FileMoved(StudioError):
    def __init__(self, path: Path) -> None:
        super().__init__(
            f"There is no {path.name} in the folder “{path.parent.name or path.parent}”. It may "
            "have been moved or renamed, or be on a drive that is not connected."
        )


@dataclass(frozen=True, slots=True)
class ModelFiles:
    model: Path  # the first part, if it comes in several
    projector: Path | None = None  # turns pictures into the model's input
    adapters: tuple[Path, ...] = ()

    @property
    def paths(self) -> list[Path]:
        parts = map(self.model.with_name, parts_of(self.model.name))
        return [*parts, *self.adapters, *filter(None, [self.projector])]

    @property
    def size(self) -> int:
        return sum(path.stat().st_size for path in self.paths)


def find_files(name: str) -> ModelFiles:
    """Raises `StudioError` if a file is missing, which for a hub file is `NotDownloaded`."""
    try:
        files = _named_files(name)
        missing = next((path for path in files.paths if not path.exists()), None)
    except OSError as error:
        raise StudioError(f"{short_name(name)} cannot be read: {error.strerror}.") from error
    if missing and is_in_ollama(name):
        raise StudioError(f"Ollama's folder lacks a file of {short_name(name)}. Download it again.")
    if missing:
        raise StudioError(
            f"{short_name(name)} comes in several files, and {missing.name} is missing. Keep them "
            "all in one folder."
        )
    return files


def is_in_ollama(name: str) -> bool:
    return name.startswith(OLLAMA_PREFIX) and not hub.gguf_named(name)


def _named_files(name: str) -> ModelFiles:
    path = Path(os.path.expanduser(name))  # noqa: PTH111 - pathlib raises on an unknown ~user
    if is_in_ollama(name):
        if manifest := _ollama_manifest(name):
            return _files_in_manifest(name, *manifest)
        raise StudioError(f"Ollama's folder has no model {name.removeprefix(OLLAMA_PREFIX)}.")
    if path.is_file():
        return _with_projector(path.absolute())
    if path.is_dir():
        raise StudioError(f"{name} is a folder. Choose a model file (.gguf) in it.")
    if path.is_absolute():
        raise FileMoved(path)
    if not hub.gguf_named(name):
        raise StudioError(
            f"The model file {name} does not exist. A file on the Hugging Face hub is written as "
            "PUBLISHER/REPOSITORY/FILE.gguf."
        )
    if downloaded := downloaded_gguf(name):
        return _with_projector(downloaded)
    raise hub.NotDownloaded(name)


def _with_projector(part: Path) -> ModelFiles:
    model = part.with_name(parts_of(part.name)[0])
    projector = projector_among([path.name for path in model.parent.glob("*.gguf")], model.name)
    return ModelFiles(model, model.with_name(projector) if projector else None)


def names_in_ollama() -> list[str]:
    return sorted(_ollama_manifests())


def has_own_prompt(name: str) -> bool:
    """Whether Ollama starts this model's chats with a system prompt or messages."""
    kinds = (_OLLAMA_LAYER + "system", _OLLAMA_LAYER + "messages")
    return any(layer.get("mediaType") in kinds for layer in _ollama_layers(name))


def is_derived(name: str) -> bool:
    """Ollama notes which model a layer was taken over from."""
    return any(layer.get("from") for layer in _ollama_layers(name))


def _ollama_layers(name: str) -> list[dict[str, Any]]:
    with suppress(OSError, ValueError, LookupError, TypeError):
        if is_in_ollama(name) and (found := _ollama_manifest(name)):
            return list(map(dict, json.loads(found[0].read_bytes())["layers"]))
    return []


def _ollama_manifest(name: str) -> tuple[Path, Path] | None:
    return _ollama_manifests().get(name if ":" in name else f"{name}:latest")


def names_in_lm_studio() -> list[str]:
    found: set[Path] = set()
    for folder in lm_studio_folders():
        with suppress(OSError):
            found.update(folder.glob("*/*/*.gguf"))
    return sorted(str(path) for path in found if is_model(path.name))


def names_in_downloads() -> list[str]:
    if sys.platform == "darwin":
        return []  # macOS would interrupt the user to ask whether the app may look there.
    found: list[Path] = []
    with suppress(OSError):
        found += platformdirs.user_downloads_path().glob("*.gguf")
    return sorted(str(path) for path in found if is_model(path.name))


def lm_studio_folders() -> list[Path]:
    home = Path.home()
    folders = [home / ".lmstudio" / "models", home / ".cache" / "lm-studio" / "models"]
    with suppress(OSError, ValueError, LookupError, TypeError):  # the user may have moved it
        settings = json.loads((home / ".lmstudio" / "settings.json").read_bytes())
        folders.append(Path(settings["downloadsFolder"]))
    return folders


def _ollama_manifests() -> dict[str, tuple[Path, Path]]:
    """Each model's manifest and the folder of its blobs, by our name for the model."""
    folders = [Path("/usr/share/ollama/.ollama/models"), Path.home() / ".ollama" / "models"]
    if chosen := os.environ.get("OLLAMA_MODELS", "").strip("\"' "):
        folders = [Path(chosen)]
    found = {}
    for folder in folders:
        with suppress(OSError):
            for manifest in folder.glob("manifests/*/*/*/[!.]*"):
                *place, tag = manifest.parts[-4:]
                name = re.sub(r"^registry\.ollama\.ai/(library/)?", "", "/".join(place))
                found[f"{OLLAMA_PREFIX}{name}:{tag}"] = manifest, folder / "blobs"
    return found


def _files_in_manifest(name: str, manifest: Path, blobs: Path) -> ModelFiles:
    def layers(kind: str) -> list[Path]:
        listed = json.loads(manifest.read_bytes())["layers"]
        digests = (each["digest"] for each in listed if each["mediaType"] == _OLLAMA_LAYER + kind)
        return [blobs / digest.replace(":", "-") for digest in digests]

    try:
        projector = next(iter(layers("projector")), None)
        return ModelFiles(layers("model")[0], projector, tuple(layers("adapter")))
    except (ValueError, LookupError, TypeError, AttributeError):  # a cloud or MLX model, usually
        raise StudioError(f"{short_name(name)} has no model file on this computer.") from None
