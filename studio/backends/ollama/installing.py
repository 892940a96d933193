"""Downloading, uploading and creating models on an Ollama server."""

import hashlib
import re
from collections.abc import AsyncIterator
from pathlib import Path

from studio.backends.base import OnBytes
from studio.backends.http.connection import PATIENT, ServerRefusal, accepted
from studio.backends.ollama import catalogue
from studio.backends.ollama.client import OllamaConnection
from studio.backends.ollama.safe_import import ollama
from studio.core.control import JobControl
from studio.core.errors import InputError, StudioError
from studio.engine.gguf_file import require_gguf

CHUNK_BYTES = 4_000_000

# Each has its approximate download size and a description.
RECOMMENDED = {
    "gemma3:1b": (815_000_000, "Small and quick"),
    "llama3.2:3b": (2_000_000_000, "A good start on most laptops"),
    "phi4-mini": (2_500_000_000, "Strong at maths and logic for its size"),
    "gemma3:4b": (3_300_000_000, "Knows many languages"),
    "qwen3:8b": (5_200_000_000, "Abler and slower; can think first"),
    "gemma3:12b": (8_100_000_000, "For a computer with a graphics card"),
}


def name_in(text: str) -> str:
    """Find a model's name in a pasted name, `ollama run` command or address of its page."""
    name = re.sub(
        r"^(ollama\s+(run|pull)\s+|(https?://)?(www\.)?ollama\.com/(library/)?|https?://)",
        "",
        text.strip(),
    )
    return re.sub(r"(/tags|/(tree|blob)/.*)?/?([?#].*)?$", "", name)


async def pull(connection: OllamaConnection, name: str, on_bytes: OnBytes) -> None:
    """Ollama keeps what it has of a download that was broken off, and goes on from there."""
    layers: dict[str, tuple[int, int]] = {}
    try:
        async for step in _progress(await connection.client.pull(name, stream=True)):
            if step.digest and step.total:
                layers[step.digest] = (step.completed or 0, step.total)
                on_bytes(*(sum(part) for part in zip(*layers.values(), strict=True)))
    except ServerRefusal as refusal:
        if re.search("does not exist|not found|invalid model name", str(refusal)):
            raise InputError(
                f"Ollama has no model called “{name}”. The names are at ollama.com/library."
            ) from None
        raise StudioError(
            f"The download of {name} failed. Check the internet connection and the free disk "
            "space, then download it again: it goes on where it stopped.",
            str(refusal),
        ) from None


def add_file(
    connection: OllamaConnection, name: str, path: Path, control: JobControl, on_bytes: OnBytes
) -> None:
    """Give Ollama a copy of a GGUF file.

    The upload is our own, because the client's `create_blob` cannot report progress or pause.
    """
    require_gguf(path)
    size, sha = path.stat().st_size, hashlib.sha256()

    async def chunks(before: int) -> AsyncIterator[bytes]:
        with path.open("rb") as file:
            while chunk := file.read(CHUNK_BYTES):
                control.checkpoint()
                on_bytes((before + file.tell()) // 2, size)  # it is read twice
                yield chunk

    async def upload() -> None:
        await require_unused(connection, name)
        async for chunk in chunks(0):
            sha.update(chunk)
        blob = f"sha256:{sha.hexdigest()}"
        if not (await connection.http.head(f"api/blobs/{blob}")).is_success:
            headers = {"Content-Length": str(size)}
            await accepted(
                await connection.http.post(
                    f"api/blobs/{blob}", content=chunks(size), headers=headers, timeout=PATIENT
                )
            )
        steps = await connection.client.create(name, files={"model.gguf": blob}, stream=True)
        try:
            async for _ in _progress(steps):
                pass
        except ServerRefusal as refusal:
            raise StudioError(
                f"Ollama cannot read {path.name}. Its download may be incomplete.", str(refusal)
            ) from None

    connection.run(upload, control)


async def require_unused(connection: OllamaConnection, name: str) -> None:
    if any(model.is_called(name) for model in await catalogue.installed_models(connection)):
        raise StudioError(f"Ollama already has a model called {name}. Choose another name.")


async def _progress(
    steps: AsyncIterator[ollama.ProgressResponse],
) -> AsyncIterator[ollama.ProgressResponse]:
    """Pass the steps on. The client does not notice a stream that ends too early, so this does."""
    status = None
    try:
        async for step in steps:
            yield step
            status = step.status
    except ollama.ResponseError as error:
        raise ServerRefusal(str(error.error)) from None
    except AttributeError as error:
        raise ValueError("a line is not a JSON object") from error
    if status != "success":
        raise ServerRefusal("it ended before it was complete")
