"""Fetching a model's files into the hub's cache."""

import hashlib
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from fnmatch import fnmatch
from pathlib import Path
from typing import BinaryIO

import huggingface_hub
from filelock import FileLock
from huggingface_hub.constants import HF_HUB_DISABLE_IMPLICIT_TOKEN, HF_HUB_DOWNLOAD_TIMEOUT
from huggingface_hub.errors import GatedRepoError, HFValidationError, RepositoryNotFoundError

from studio.core.errors import StudioError
from studio.core.formatting import quoted
from studio.engine import hub
from studio.engine.gguf_names import default_quantisation, parts_of, projector_among

RESUMABLE_FROM = 10_000_000  # bytes; a smaller file is simply fetched again
CHUNK_BYTES = 2**20
MAX_RETRIES = 5  # counted since the last one that brought new bytes
_COMPANIONS = ("*.json", "*.txt", "*.model", "*.jinja", "*.tiktoken")


def plan(emit: Callable[[object], None], repo: str, gguf: str) -> dict[str, int]:
    """Return the size of each missing file of a model. config.json, or the GGUF file that is asked
    for, comes last, so that its presence marks a finished download."""
    with _plain_errors(repo):
        names = _files_in(repo)
        wanted = _gguf_files(repo, names, gguf) if gguf else _transformers_files(repo, names)
        files = huggingface_hub.snapshot_download(repo, allow_patterns=wanted, dry_run=True)
    files.sort(key=lambda file: (file.filename == (gguf or "config.json"), file.filename))
    return {file.filename: file.file_size or 0 for file in files if file.will_download}


def usual_gguf(emit: Callable[[object], None], repo: str) -> str:
    with _plain_errors(repo):
        usual = default_quantisation([name for name in _files_in(repo) if name.endswith(".gguf")])
    if usual is None:
        raise StudioError(
            f"{repo} has no model file (.gguf). Search huggingface.co for the model's name "
            "together with “GGUF”, the format of such files, and give the address of that page."
        )
    return usual


def sign_in(emit: Callable[[object], None], token: str) -> None:
    try:
        huggingface_hub.login(token)
    except Exception as error:  # its message is left out, because it may hold the token
        raise StudioError(
            "Hugging Face did not accept the access token. Copy it again, and check the internet "
            "connection.",
            type(error).__name__,
        ) from None


def _files_in(repo: str) -> list[str]:
    return [file.rfilename for file in huggingface_hub.model_info(repo, timeout=30).siblings or []]


@contextmanager
def _plain_errors(repo: str) -> Iterator[None]:
    try:
        yield
    except GatedRepoError as error:
        raise StudioError(
            f"{repo} is restricted. Sign in at huggingface.co/{repo} and accept its licence. Then "
            "make an access token (a kind of password) of the type “Read” at "
            "huggingface.co/settings/tokens, and paste it under File › Advanced › Sign In to "
            "Hugging Face. On the command line, set HF_TOKEN to it."
        ) from error
    except (RepositoryNotFoundError, HFValidationError) as error:
        raise StudioError(
            f"There is no model “{repo}” on the Hugging Face hub, and no folder of that name. "
            "A name looks like HuggingFaceTB/SmolLM2-135M-Instruct."
        ) from error
    except StudioError:
        raise
    except Exception as error:  # the client raises its transport's errors, of many classes
        raise StudioError(
            f"The Hugging Face hub did not provide {repo}. Check the name and the internet "
            "connection.",
            str(error),
        ) from error


def _transformers_files(repo: str, names: list[str]) -> list[str]:
    names = [name for name in names if "/" not in name]
    weights = next((w for w in hub.WEIGHTS if any(fnmatch(name, w) for name in names)), None)
    if weights is None or "config.json" not in names:
        raise StudioError(
            f"{repo} is not in the transformers format. To use a model file (.gguf), give that "
            "file's address."
        )
    return [name for name in names if any(fnmatch(name, p) for p in (weights, *_COMPANIONS))]


def _gguf_files(repo: str, names: list[str], model: str) -> list[str]:
    ggufs = [name for name in names if name.endswith(".gguf")]
    if model not in ggufs:
        has = f"It has {quoted(ggufs)}." if ggufs else "It has no model files at all."
        raise StudioError(f"{repo} has no file “{model}”. {has}")
    beside = {Path(name).name: name for name in ggufs if Path(name).parent == Path(model).parent}
    projector = projector_among(list(beside), Path(model).name)
    return [*parts_of(model), *([beside[projector]] if projector else [])]


def plan_dataset(
    emit: Callable[[object], None], repo: str, parts: list[list[str]]
) -> tuple[dict[str, int], str]:
    """Return the size of each missing file of a data set, and the folder that they belong in."""
    try:
        names = [
            file.rfilename for file in huggingface_hub.dataset_info(repo, timeout=30).siblings or []
        ]
        matches = (
            next(filter(None, ([name for name in names if fnmatch(name, p)] for p in part)), [])
            for part in parts
        )
        wanted = [name for each in matches for name in each]
        files = huggingface_hub.snapshot_download(
            repo, repo_type="dataset", allow_patterns=wanted, dry_run=True
        )
        folder = Path(files[0].local_path).parents[files[0].filename.count("/")]
    except Exception as error:  # the client raises its transport's errors, of many classes
        raise StudioError(
            f"The Hugging Face hub did not provide the data set {repo}. Check the internet "
            "connection, or use the benchmark's original files.",
            repr(error),
        ) from error
    return {file.filename: file.file_size or 0 for file in files if file.will_download}, str(folder)


def fetch(emit: Callable[[int], None], repo: str, files: dict[str, int], kind: str) -> None:
    """Emits the number of bytes fetched so far."""
    finished, suffix = 0, hub.unfinished_suffix(files)
    for name, size in files.items():
        if size > RESUMABLE_FROM:
            _fetch_resumably(repo, name, kind, suffix, lambda done: emit(finished + done))  # noqa: B023
        huggingface_hub.hf_hub_download(repo, name, repo_type=kind)
        finished += size
        emit(finished)


def _fetch_resumably(
    repo: str, name: str, kind: str, suffix: str, on_bytes: Callable[[int], None]
) -> None:
    """Download a file to the path that the hub's client gives for it. The client's own download
    cannot resume: after a stop it starts again from nothing."""
    planned = huggingface_hub.hf_hub_download(repo, name, repo_type=kind, dry_run=True)
    url = huggingface_hub.hf_hub_url(repo, name, repo_type=kind, revision=planned.commit_hash)
    metadata, target = huggingface_hub.get_hf_file_metadata(url), Path(planned.local_path)
    if planned.is_cached or not (metadata.size and metadata.etag and metadata.etag.isalnum()):
        return
    part = hub.blobs_folder(repo, kind) / (metadata.etag + suffix)
    for folder in (part.parent, target.parent):
        folder.mkdir(parents=True, exist_ok=True)
    with FileLock(part.with_suffix(".lock")):
        if target.exists():  # another process fetched it while this one waited for the lock
            return
        with part.open("a+b") as file:
            _fill(file, url, metadata.size, on_bytes)
            file.seek(0)
            checksum = hashlib.file_digest(file, "sha256").hexdigest()
        if len(metadata.etag) == len(checksum) and metadata.etag != checksum:
            part.unlink()  # the ETag of a large file is its SHA-256
            raise StudioError(f"{name} arrived damaged.")
        part.replace(target)


def _fill(file: BinaryIO, url: str, size: int, on_bytes: Callable[[int], None]) -> None:
    """Append to `file` until it has `size` bytes, connecting again if the connection breaks."""
    furthest, retries = file.tell(), 0
    while file.tell() < size:
        try:
            _append_rest(file, url, on_bytes)
            if file.tell() < size:
                raise StudioError("The hub sent only part of a file.")
        except OSError:
            raise  # the disk is full or the app has gone, and trying again would not help
        except Exception:  # the client raises its transport's errors, of many classes
            retries = 0 if file.tell() > furthest else retries + 1
            furthest = max(furthest, file.tell())
            if retries > MAX_RETRIES:
                raise
            time.sleep(1)


def _append_rest(file: BinaryIO, url: str, on_bytes: Callable[[int], None]) -> None:
    headers = {"Range": f"bytes={file.tell()}-", "Accept-Encoding": "identity"}
    if not HF_HUB_DISABLE_IMPLICIT_TOKEN and (token := huggingface_hub.get_token()):
        headers["Authorization"] = f"Bearer {token}"
    session = huggingface_hub.get_session()
    with session.stream("GET", url, headers=headers, timeout=HF_HUB_DOWNLOAD_TIMEOUT) as reply:
        reply.raise_for_status()
        if reply.status_code == 200:  # the server ignored the range, and sends the whole file
            file.seek(0)
            file.truncate()
        for chunk in reply.iter_bytes(CHUNK_BYTES):
            file.write(chunk)
            on_bytes(file.tell())
