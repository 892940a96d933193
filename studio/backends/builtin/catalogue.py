"""Where a built-in model's files are, and what they say of it."""

import json
import os
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from studio.backends.base import ModelInfo
from studio.backends.builtin.fidelity import require_supported_rope
from studio.core.errors import StudioError, UnsupportedRequest
from studio.core.formatting import file_size, when
from studio.core.runs.thinking import can_think
from studio.engine import hub

# Each has its approximate download size. The exact size is asked for before one starts.
SUGGESTED = {
    "HuggingFaceTB/SmolLM2-135M-Instruct": (272_000_000, "Tiny and quick, to try things out"),
    "HuggingFaceTB/SmolLM2-360M-Instruct": (727_000_000, "Small, runs on any laptop"),
    "HuggingFaceTB/SmolLM2-1.7B-Instruct": (3_430_000_000, "Abler and slower"),
}
_BYTES_A_WEIGHT = {"float32": 4, "float16": 2, "bfloat16": 2}
_LOADED_BYTES = 4  # a processor computes in 32 bits


def model_path(name: str) -> Path:
    """Find the local folder or GGUF file called `name`, or else the hub model's folder."""
    try:
        return _find_path(name)
    except OSError as error:
        raise StudioError(f"The model {name} cannot be read: {error.strerror}.") from error


def _find_path(name: str) -> Path:
    path = Path(os.path.expanduser(name))  # noqa: PTH111 - pathlib raises on an unknown ~user
    if path.is_file():
        require_supported_rope(path)
    elif path.is_dir():
        if not (path / "config.json").is_file() or not hub.has_weights(path):
            raise StudioError(
                f"The folder {name} holds no model: it needs a config.json and the weights "
                "(model.safetensors)."
            )
    elif path.is_absolute() or name.startswith("."):
        raise StudioError(f"The model folder or file {name} does not exist.")
    elif downloaded := hub.downloaded_folder(name):
        return downloaded
    else:
        raise hub.NotDownloaded(name)
    return path.resolve()


def files_of(path: Path) -> list[Path]:
    return [file for file in path.iterdir() if file.is_file()] if path.is_dir() else [path]


def describe(name: str) -> ModelInfo:
    spec, (size, description) = f"builtin:{name}", SUGGESTED.get(name, (None, ""))
    try:
        path = model_path(name)
    except hub.NotDownloaded:
        absent = ModelInfo(
            spec,
            size,
            description,
            downloadable=True,
            parameters=size and size / 2,
            memory=size and size * 2,
        )
        # Only unfinished files count: complete ones may be another program's, in another format.
        if hub.bytes_held(name, hub.UNFINISHED):
            words = "Partly downloaded" + when(size, f" ({file_size(size or 0)} in all)")
            return replace(absent, size=hub.bytes_held(name), description=words, removable=True)
        return absent
    except UnsupportedRequest as error:
        return ModelInfo(spec, None, str(error), trouble="Needs llama.cpp", needs_llama_cpp=True)
    except StudioError as error:
        return ModelInfo(spec, None, str(error), trouble="Not found")
    size = sum(file.stat().st_size for file in files_of(path))
    if path.is_file():
        # This assumes the usual 4 to 5 bits a weight in the file.
        return ModelInfo(spec, size, "Takes far more memory here than its size", memory=7 * size)
    config, template = _json(path / "config.json"), chat_template(path)
    kind = str(config.get("dtype") or config.get("torch_dtype"))
    parameters, context = (
        sum(f.stat().st_size for f in files_of(path) if f.suffix in (".safetensors", ".bin"))
        / _BYTES_A_WEIGHT.get(kind, 2),
        config.get("max_position_embeddings"),
    )
    encodes = (path / "modules.json").is_file() or "ForMaskedLM" in str(config.get("architectures"))
    return ModelInfo(
        spec,
        size,
        description,
        trouble="Writes no text" if encodes else "",
        parameters=parameters,
        quantisation=f"{8 * _BYTES_A_WEIGHT[kind]}-bit" if kind in _BYTES_A_WEIGHT else "",
        context=context if isinstance(context, int) else None,
        thinks=can_think(template),
        memory=int(parameters * _LOADED_BYTES),
        removable=path == hub.downloaded_folder(name),
    )


def chat_template(path: Path) -> str:
    """The template in a model's folder, or "" if it has none or is a GGUF file."""
    listed = _json(path / "tokenizer_config.json").get("chat_template")
    return _text(path / "chat_template.jinja") or str(listed or "")


def _text(path: Path) -> str:
    with suppress(OSError):
        return path.read_text(encoding="utf-8", errors="replace")
    return ""


def _json(path: Path) -> dict[str, Any]:
    with suppress(ValueError):
        return dict(json.loads(_text(path)))
    return {}
