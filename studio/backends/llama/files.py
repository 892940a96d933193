"""Finding a model's files at a path, in the hub's cache, or in Ollama's or LM Studio's folder."""

import json
import os
import re
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from studio.core.errors import StudioError
from studio.engine import hub
from studio.engine.gguf_names import is_later_part, is_projector, parts_of, projector_among

OLLAMA_PREFIX = "ollama/"  # as in ollama/gemma3:4b
_OLLAMA_LAYER = "application/vnd.ollama.image."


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
        for path in files.paths:
            path.stat()
    except OSError as error:
        missing = Path(error.filename or name).name
        raise StudioError(f"The file {missing} cannot be read: {error.strerror}.") from error
    return files


def _named_files(name: str) -> ModelFiles:
    path = Path(os.path.expanduser(name))  # noqa: PTH111 - pathlib raises on an unknown ~user
    if name.startswith(OLLAMA_PREFIX) and not hub.gguf_named(name):
        if manifest := _ollama_manifests().get(name if ":" in name else f"{name}:latest"):
            return _files_in_manifest(name, *manifest)
        raise StudioError(f"Ollama's folder has no model {name.removeprefix(OLLAMA_PREFIX)}.")
    if path.is_file():
        return _with_projector(path.absolute())
    if path.is_dir():
        raise StudioError(f"{name} is a folder. Choose a GGUF file in it.")
    if not hub.gguf_named(name):
        raise StudioError(
            f"The model file {name} does not exist. A file on the Hugging Face hub is written as "
            "PUBLISHER/REPOSITORY/FILE.gguf."
        )
    if downloaded := hub.downloaded_gguf(name):
        return _with_projector(downloaded)
    raise hub.NotDownloaded(name)


def _with_projector(model: Path) -> ModelFiles:
    projector = projector_among([path.name for path in model.parent.glob("*.gguf")], model.name)
    return ModelFiles(model, model.with_name(projector) if projector else None)


def names_in_ollama() -> list[str]:
    return sorted(_ollama_manifests())


def names_in_lm_studio() -> list[str]:
    home = Path.home()
    folders = [home / ".lmstudio" / "models", home / ".cache" / "lm-studio" / "models"]
    with suppress(OSError, ValueError, LookupError, TypeError):  # the user may have moved it
        settings = json.loads((home / ".lmstudio" / "settings.json").read_bytes())
        folders.append(Path(settings["downloadsFolder"]))
    found: set[Path] = set()
    for folder in folders:
        with suppress(OSError):
            found.update(folder.glob("*/*/*.gguf"))
    return sorted(str(p) for p in found if not (is_projector(p.name) or is_later_part(p.name)))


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
        raise StudioError(f"{name} has no GGUF file on this computer.") from None
