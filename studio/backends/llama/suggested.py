"""The models that are offered to someone who has none."""

from studio.backends.base import ModelInfo
from studio.core.runs.request import Feature
from studio.core.setup.model import Model


def _offer(
    name: str, gigabytes: float, description: str, *features: Feature, thinks: bool = False
) -> ModelInfo:
    size = int(gigabytes * 1e9)
    return ModelInfo(
        f"llama:{name}",
        size,
        description,
        downloadable=True,
        thinks=thinks,
        features=features,
        memory=size,
    )


# From the smallest up. A size includes the projector, and the exact one is asked for before a
# download starts. They come from three makers, so that they fail in different ways.
_OFFERS = (
    _offer(
        "ggml-org/gemma-3-1b-it-GGUF/gemma-3-1b-it-Q4_K_M.gguf",
        0.81,
        "Small and quick, for simple tasks",
    ),
    _offer(
        "unsloth/Qwen3.5-2B-GGUF/Qwen3.5-2B-Q4_K_M.gguf",
        1.95,
        "Quick on any laptop",
        "pictures",
        "tools",
        thinks=True,
    ),
    _offer(
        "ibm-granite/granite-4.1-3b-GGUF/granite-4.1-3b-Q4_K_M.gguf",
        2.1,
        "Made for business text",
        "tools",
    ),
    _offer(
        "unsloth/Qwen3.5-4B-GGUF/Qwen3.5-4B-Q4_K_M.gguf",
        3.41,
        "A good start on most laptops",
        "pictures",
        "tools",
        thinks=True,
    ),
    _offer(
        "unsloth/gemma-4-E4B-it-GGUF/gemma-4-E4B-it-Q4_K_M.gguf",
        5.97,
        "Knows many languages",
        "pictures",
        "tools",
        thinks=True,
    ),
    _offer(
        "unsloth/Qwen3.5-9B-GGUF/Qwen3.5-9B-Q4_K_M.gguf",
        6.6,
        "Abler and slower",
        "pictures",
        "tools",
        thinks=True,
    ),
)
SUGGESTED = {Model(info.spec).name: info for info in _OFFERS}
