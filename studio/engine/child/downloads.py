"""Fetching a model's files into the hub's cache."""

import hashlib
import io
from collections.abc import Callable
from typing import Any

from huggingface_hub import get_hf_file_metadata, hf_hub_download, hf_hub_url
from huggingface_hub.file_download import http_get
from huggingface_hub.utils import WeakFileLock, build_hf_headers  # type: ignore[attr-defined]
from huggingface_hub.utils.tqdm import tqdm

from studio.core.errors import StudioError
from studio.engine import hub


def plan(emit: Callable[[object], None], repo: str) -> dict[str, int]:
    return hub.missing_files(repo)


def plan_dataset(
    emit: Callable[[object], None], repo: str, parts: list[list[str]]
) -> tuple[dict[str, int], str]:
    return hub.missing_dataset_files(repo, parts)


def fetch(emit: Callable[[int], None], repo: str, files: dict[str, int], kind: str) -> None:
    """Emits the number of bytes fetched so far."""
    finished = 0

    class Reporter(tqdm):
        def __init__(self, *args: Any, **options: Any) -> None:
            options |= {"file": io.StringIO(), "disable": False, "mininterval": 0, "miniters": 1}
            super().__init__(*args, **options)  # type: ignore[no-untyped-call]

        def display(self, *args: Any, **options: Any) -> None:
            emit(finished + int(self.n))

    for name, size in files.items():
        if size > hub.WORTH_RESUMING:
            _fetch_blob(repo, name, kind, Reporter)
        hf_hub_download(repo, name, repo_type=kind, tqdm_class=Reporter)
        finished += size
        emit(finished)


def _fetch_blob(repo: str, name: str, kind: str, reporter: type[tqdm]) -> None:
    """Put a file where the hub's client will find it. Its own download starts again from nothing
    after a stop, and leaves what it had on the disk."""
    url = hf_hub_url(repo, name, repo_type=kind)
    facts = get_hf_file_metadata(url)
    if not (facts.etag and facts.etag.isalnum()):
        return
    blobs = hub.blobs_folder(repo, kind)
    blobs.mkdir(parents=True, exist_ok=True)
    blob, part = blobs / facts.etag, blobs / (facts.etag + hub.UNFINISHED)
    with WeakFileLock(blobs / f"{facts.etag}.lock"):
        if blob.exists():
            return
        with part.open("a+b") as file:
            had, headers = file.tell(), build_hf_headers()
            http_get(
                url,
                file,
                resume_size=had,
                headers=headers,
                expected_size=facts.size,
                tqdm_class=reporter,
            )
            file.seek(0)
            # A large file's tag is its SHA-256.
            whole = (
                len(facts.etag) != 64
                or hashlib.file_digest(file, "sha256").hexdigest() == facts.etag
            )
        if not whole:
            part.unlink()
            raise StudioError(f"{name} arrived damaged.")
        part.replace(blob)
