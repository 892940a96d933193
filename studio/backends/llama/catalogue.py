"""The GGUF models that we suggest or find on this computer, and what their files say of them."""

from dataclasses import replace

from studio.backends.base import ModelInfo
from studio.backends.gguf_file import GgufHeader, read_header
from studio.backends.llama.files import (
    OLLAMA_PREFIX,
    ModelFiles,
    find_files,
    names_in_lm_studio,
    names_in_ollama,
)
from studio.backends.memory import memory_fit
from studio.core.errors import StudioError
from studio.core.formatting import file_size
from studio.core.runs.request import Feature
from studio.engine import hub
from studio.engine.gguf_names import parts_of

# Each has its approximate download size, with its projector. The exact size is asked for before a
# download starts. None of them needs a sign-in.
SUGGESTED: dict[str, tuple[int, str, tuple[Feature, ...]]] = {
    "ggml-org/gemma-3-1b-it-GGUF/gemma-3-1b-it-Q4_K_M.gguf": (806_000_000, "Small and quick", ()),
    "ggml-org/Qwen3-1.7B-GGUF/Qwen3-1.7B-Q4_K_M.gguf": (
        1_280_000_000,
        "Runs on any laptop; can think first",
        ("tools",),
    ),
    "unsloth/Qwen3-4B-Instruct-2507-GGUF/Qwen3-4B-Instruct-2507-Q4_K_M.gguf": (
        2_500_000_000,
        "A good start on most laptops",
        ("tools",),
    ),
    "ggml-org/gemma-3-4b-it-GGUF/gemma-3-4b-it-Q4_K_M.gguf": (
        3_340_000_000,
        "Knows many languages",
        ("pictures",),
    ),
    "Qwen/Qwen3-8B-GGUF/Qwen3-8B-Q4_K_M.gguf": (
        5_030_000_000,
        "Abler and slower; can think first",
        ("tools",),
    ),
    "ggml-org/gemma-3-12b-it-GGUF/gemma-3-12b-it-Q4_K_M.gguf": (
        8_150_000_000,
        "The ablest here, and slow on a processor",
        ("pictures",),
    ),
}
NO_TEMPLATE = "Has no chat template, so it may answer poorly"


def listed_models() -> list[ModelInfo]:
    """The models whose files are here, and the suggested ones that fit this computer."""
    found = []
    for name in dict.fromkeys([*SUGGESTED, *hub.downloaded_ggufs()]):
        info = describe(name)
        if info.removable or memory_fit(info.memory or 0)[0] == "fits":
            found.append(info)
    others = [
        *(describe(name) for name in names_in_ollama()),
        *(describe(name, "From LM Studio's folder") for name in names_in_lm_studio()),
    ]
    return found + [info for info in others if not info.trouble]


def describe(name: str, origin: str = "") -> ModelInfo:
    spec = f"llama:{name}"
    size, description, features = SUGGESTED.get(name, (None, origin, ()))
    try:
        files = find_files(name)
    except hub.NotDownloaded:
        absent = ModelInfo(
            spec, size, description, downloadable=True, features=features, memory=size
        )
        if held := hub.unfinished_gguf_bytes(name):
            whole = f" ({file_size(size)} in all)" if size else ""
            return replace(
                absent, size=held, description=f"Partly downloaded{whole}", removable=True
            )
        return absent
    except StudioError as error:
        return ModelInfo(spec, None, str(error), trouble="Not found")
    removable = files.model == hub.downloaded_gguf(name)
    try:
        headers = [read_header(files.model.with_name(each)) for each in parts_of(files.model.name)]
    except StudioError as error:
        return ModelInfo(spec, files.size, str(error), trouble="Unreadable", removable=removable)
    header, template = headers[0], headers[0].chat_template
    if name.startswith(OLLAMA_PREFIX):
        description = "From Ollama's folder"
    return ModelInfo(
        spec,
        files.size,
        description if template else NO_TEMPLATE,
        trouble=trouble_with(header),
        parameters=sum(sum(each.tensors.values()) for each in headers),
        quantisation=header.quantisation,
        context=header.trained_context,
        thinks=any(mark in template for mark in ("<think>", "enable_thinking", "reasoning_effort")),
        features=features_of(files),
        memory=files.size,
        removable=removable,
    )


def trouble_with(header: GgufHeader) -> str:
    if header.architecture == "clip" or header.metadata.get("general.type") == "adapter":
        return "Writes no text"
    embeds = header.count("pooling_type") or header.setting("attention.causal") is False
    return "Embeddings only" if embeds else ""


def features_of(files: ModelFiles) -> tuple[Feature, ...]:
    """Only the loaded model can confirm that its template uses the tools that it mentions."""
    metadata = read_header(files.model).metadata
    templates = (str(v) for key, v in metadata.items() if key.startswith("tokenizer.chat_template"))
    has: dict[Feature, object] = {
        "pictures": files.projector,
        "tools": any("tools" in each for each in templates),
    }
    return tuple(feature for feature, present in has.items() if present)
