"""The options with which llama.cpp loads a model, and the least memory that this takes."""

from studio.backends.llama.files import ModelFiles
from studio.engine.gguf_file import GgufHeader
from studio.engine.llama_process import LlamaOptions

SLOTS = 16
RECURRENT_SLOTS = 4  # each slot of such a model has a state of its own, of tens of megabytes
# Up to this context size, layers with a sliding window cache every token. That takes little more
# memory, and lets requests share the start of their prompts.
FULL_WINDOW_CACHE_UP_TO = 8192


def options_for(
    files: ModelFiles, header: GgufHeader, context: int, *, repack: bool = True
) -> LlamaOptions:
    context = min(context, header.trained_context or context)
    return LlamaOptions(
        model=str(files.model),
        projector=str(files.projector or ""),
        adapters=tuple(map(str, files.adapters)),
        context=context,
        slots=RECURRENT_SLOTS if _is_recurrent(header) else SLOTS,
        full_window_cache=context <= FULL_WINDOW_CACHE_UP_TO,
        layers=header.count("block_count"),
        repack=repack,
        least_memory=files.size + context * _cache_bytes_per_token(header, context),
    )


def _is_recurrent(header: GgufHeader) -> bool:
    return bool(header.count("ssm.state_size") or header.count("wkv.head_size"))


def _cache_bytes_per_token(header: GgufHeader, context: int) -> int:
    """This is 0 for the architectures that keep less than a key and a value in every layer."""
    saving = ["attention.kv_lora_rank", "attention.shared_kv_layers"]
    if context > FULL_WINDOW_CACHE_UP_TO:
        saving.append("attention.sliding_window")
    if _is_recurrent(header) or any(map(header.setting, saving)):
        return 0
    heads = header.count("block_count") * header.count("attention.head_count_kv")
    return 2 * heads * header.head_size * 2  # keys and values, in 16 bits
