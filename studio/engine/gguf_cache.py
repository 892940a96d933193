"""Finding and deleting GGUF models in the hub's cache, which other programs share."""

import shutil
from contextlib import suppress
from pathlib import Path

import huggingface_hub.constants

from studio.core.errors import StudioError
from studio.engine.gguf_names import is_model, parts_of, projector_among
from studio.engine.hub import blobs_folder, gguf_named, split_gguf_name, unfinished_suffix


def downloaded_gguf(name: str) -> Path | None:
    """The file in the hub's cache, from whichever revision has it. Never uses the network."""
    if not gguf_named(name):
        return None
    repo, file = split_gguf_name(name)
    copies = (path for path in _snapshots(repo).glob(f"*/{file}") if path.is_file())
    return max(copies, key=lambda path: path.stat().st_mtime_ns, default=None)


def downloaded_ggufs() -> list[str]:
    """The names of the GGUF models in the hub's cache, whichever program put them there."""
    cache, names = Path(huggingface_hub.constants.HF_HUB_CACHE), set()
    for path in cache.glob("models--*--*/snapshots/*/**/*.gguf"):
        folder, _, _, *file = path.relative_to(cache).parts
        if is_model(path.name):
            names.add("/".join([*folder.split("--", 2)[1:], *file]))
    return sorted(filter(downloaded_gguf, names))


def unfinished_gguf_bytes(name: str) -> int:
    """What a stopped download has fetched. That may include a whole projector."""
    with suppress(OSError):
        return sum(path.stat().st_size for path in _own_files(name) if path.is_file())
    return 0


def remove_gguf(name: str) -> None:
    """Delete one GGUF model, and leave whatever else the cache holds of its repository."""
    repo, file = split_gguf_name(name)
    snapshots, blobs = _snapshots(repo), blobs_folder(repo)
    try:
        own = _own_files(name)
        targets = {path.resolve() for path in own}
        for path in own:
            path.unlink()
        kept = {path.resolve() for path in snapshots.rglob("*") if not path.is_dir()}
        for target in targets - kept:
            if target.parent == blobs.resolve():  # a link may also lead out of the cache
                target.unlink(missing_ok=True)
        if not kept and all(path.suffix == ".lock" for path in blobs.glob("*")):
            with suppress(FileNotFoundError):
                shutil.rmtree(blobs.parent)  # only the cache's own records are left
    except OSError as error:
        raise StudioError(f"{file} could not be deleted: {error.strerror}.") from error


def _own_files(name: str) -> list[Path]:
    """The model's parts, finished or not, and its projector if no other model can use that."""
    repo, file = split_gguf_name(name)
    snapshots, model = _snapshots(repo), Path(file)
    cached = {
        Path(*path.relative_to(snapshots).parts[1:]) for path in snapshots.glob("*/**/*.gguf")
    }
    beside = [path.name for path in cached if path.parent == model.parent]
    others = [path.name for path in cached - {model} if is_model(path.name)]
    files, projector = parts_of(file), projector_among(beside, model.name)
    if projector and not any(projector_among([projector], other) for other in others):
        files.append(model.with_name(projector).as_posix())
    finished = (revision / each for revision in snapshots.glob("*") for each in files)
    return [
        *(path for path in finished if path.is_symlink() or path.is_file()),
        *blobs_folder(repo).glob(f"*{unfinished_suffix([file])}"),
    ]


def _snapshots(repo: str) -> Path:
    return blobs_folder(repo).with_name("snapshots")
