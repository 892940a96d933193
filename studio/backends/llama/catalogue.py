"""What a GGUF model's files say of it."""

from contextlib import suppress
from dataclasses import replace

from studio.backends.base import NO_TEMPLATE, ModelInfo
from studio.backends.llama.files import (
    FileMoved,
    ModelFiles,
    find_files,
    has_own_prompt,
    is_in_ollama,
    lm_studio_folders,
)
from studio.backends.llama.suggested import SUGGESTED
from studio.core.errors import InputError, StudioError
from studio.core.formatting import file_size, when
from studio.core.ids import digest
from studio.core.runs.request import Feature
from studio.core.runs.thinking import can_think
from studio.core.setup.model_names import short_name
from studio.engine import hub
from studio.engine.gguf_cache import downloaded_gguf, unfinished_gguf_bytes
from studio.engine.gguf_file import GgufHeader, fingerprint, read_header
from studio.engine.gguf_names import parts_of

PROMPT_LEFT_OUT = "Runs without the instructions or messages that it has in Ollama"


def describe(name: str) -> ModelInfo:
    spec = f"llama:{name}"
    try:
        files = find_files(name)
    except hub.NotDownloaded:
        absent = SUGGESTED.get(name) or ModelInfo(spec, downloadable=True)
        if held := unfinished_gguf_bytes(name):
            whole = f" ({file_size(absent.size)} in all)" if absent.size else ""
            return replace(
                absent, size=held, description=f"Partly downloaded{whole}", removable=True
            )
        return absent
    except StudioError as error:
        moved = isinstance(error, FileMoved)
        return ModelInfo(spec, None, str(error), trouble="Not found", file_moved=moved)
    removable = files.model == downloaded_gguf(name)
    try:
        headers = _headers(name, files)
    except StudioError as error:
        return ModelInfo(spec, files.size, str(error), trouble="Unreadable", removable=removable)
    if files.projector:
        with suppress(InputError):  # Its weights count too, but text can be answered without it.
            headers.append(read_header(files.projector))
    header, template = headers[0], headers[0].chat_template
    return ModelInfo(
        spec,
        files.size,
        _origin(name, files) if template else NO_TEMPLATE,
        trouble=trouble_with(header),
        parameters=sum(sum(each.tensors.values()) for each in headers),
        quantisation=header.quantisation,
        context=header.trained_context,
        thinks=can_think(template),
        features=features_of(files),
        memory=files.size,
        removable=removable,
    )


def require_usable(name: str) -> ModelFiles:
    """Raises `StudioError` unless the model's files are here, whole, and of one that writes."""
    files = find_files(name)
    if trouble := trouble_with(_headers(name, files)[0]):
        raise StudioError(f"{short_name(name)} cannot answer questions: {trouble.lower()}.")
    return files


def identity_of(name: str) -> str:
    """This goes by the files' contents, so they may be moved, copied or downloaded again."""
    files = replace(require_usable(name), projector=None)
    return digest(repr(read_header(files.model).metadata), *map(fingerprint, files.paths))


def _headers(name: str, files: ModelFiles) -> list[GgufHeader]:
    try:
        return [read_header(files.model.with_name(each)) for each in parts_of(files.model.name)]
    except InputError as error:
        if not is_in_ollama(name):
            raise
        # Ollama names a file by its digest, which means nothing to the user.
        words = str(error).replace(files.model.name, f"Ollama's file of {short_name(name)}")
        raise InputError(words, error.details) from error


def _origin(name: str, files: ModelFiles) -> str:
    if hub.gguf_named(name):
        return SUGGESTED[name].description if name in SUGGESTED else ""
    if is_in_ollama(name):
        return "In Ollama's folder" + when(has_own_prompt(name), f". {PROMPT_LEFT_OUT}")
    if any(map(files.model.is_relative_to, lm_studio_folders())):
        return "In LM Studio's folder"
    return f"In the folder “{files.model.parent.name or files.model.parent}”"


def trouble_with(header: GgufHeader) -> str:
    is_a_part = header.architecture == "clip" or header.metadata.get("general.type") == "adapter"
    embeds = header.count("pooling_type") or header.setting("attention.causal") is False
    return "Writes no text" if is_a_part or embeds else ""


def features_of(files: ModelFiles) -> tuple[Feature, ...]:
    """Only the loaded model can confirm that its template uses the tools that it mentions."""
    metadata = read_header(files.model).metadata
    templates = (str(v) for key, v in metadata.items() if key.startswith("tokenizer.chat_template"))
    has: dict[Feature, object] = {
        "pictures": files.projector,
        "tools": any("tools" in each for each in templates),
    }
    return tuple(feature for feature, present in has.items() if present)
