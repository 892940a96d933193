"""What a model's files say about whether transformers runs it as its makers meant."""

import json
from contextlib import suppress
from pathlib import Path

from studio.core.errors import UnsupportedRequest
from studio.engine.gguf_file import read_header

# These add no token of their own accord. Others, such as Llama's and Gemma's, may.
_PLAIN_TOKENIZERS = ("GPT2Tokenizer", "Qwen2Tokenizer", "PreTrainedTokenizer", "TokenizersBackend")


def require_supported_rope(gguf: Path) -> None:
    """transformers' GGUF loader drops these settings without a word, and runs another model."""
    header = read_header(gguf)
    factors = (header.setting(f"rope.{name}") for name in ("scaling.factor", "scale_linear"))
    dropped = {
        "rope scaling": header.setting("rope.scaling.type") not in (None, "none")
        or any(factor not in (None, 0, 1) for factor in factors)
        or any(name.startswith(("rope_freqs", "rope_factors")) for name in header.tensors),
        "partial rotary embeddings": 0 < header.count("rope.dimension_count") < header.head_size,
    }
    if setting := next((name for name, is_used in dropped.items() if is_used), ""):
        raise UnsupportedRequest(
            f"{gguf.name} uses {setting}, which transformers leaves out of a model file, so its "
            f"answers would be a different model's. Run it on llama.cpp, as llama:{gguf}."
        )


def may_add_start_token(path: Path) -> bool:
    """This is False only where that is certain, which is found without loading transformers."""
    if path.is_file():
        return read_header(path).metadata.get("tokenizer.ggml.add_bos_token") is not False
    with suppress(OSError, ValueError, LookupError, TypeError, AttributeError):
        config = json.loads((path / "tokenizer_config.json").read_bytes())
        after = json.loads((path / "tokenizer.json").read_bytes())["post_processor"]
        return bool(
            config.get("add_bos_token")
            or config["tokenizer_class"].removesuffix("Fast") not in _PLAIN_TOKENIZERS
            or (after and after["type"] != "ByteLevel")
        )
    return True
