"""Fetching a model's files into the hub's cache."""

import io
from collections.abc import Callable
from typing import Any

from huggingface_hub import hf_hub_download
from huggingface_hub.utils.tqdm import tqdm

from studio.engine.hub import missing_dataset_files, missing_files


def plan(emit: Callable[[object], None], repo: str) -> dict[str, int]:
    return missing_files(repo)


def plan_dataset(
    emit: Callable[[object], None], repo: str, parts: list[list[str]]
) -> tuple[dict[str, int], str]:
    return missing_dataset_files(repo, parts)


def fetch(emit: Callable[[int], None], repo: str, files: dict[str, int], kind: str) -> None:
    """Emits the number of bytes fetched so far."""
    finished = 0

    class Reporter(tqdm):
        def __init__(self, *args: Any, **options: Any) -> None:
            options |= {"file": io.StringIO(), "disable": False}
            super().__init__(*args, **options)  # type: ignore[no-untyped-call]

        def display(self, *args: Any, **options: Any) -> None:
            emit(finished + int(self.n))

    for name, size in files.items():
        hf_hub_download(repo, name, repo_type=kind, tqdm_class=Reporter)
        finished += size
        emit(finished)
