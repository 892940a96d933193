"""Splitting a model between a graphics card and the processor.

llama.cpp can do this by itself, but not through xllamacpp, which puts every layer on the card.
"""

ALL_LAYERS = -1
RESERVED_BYTES = 2**30  # for the computation itself, as llama.cpp leaves by default


def layers_on_card(layers: int, model_bytes: int, free_bytes: int) -> int:
    room = max(0, free_bytes - RESERVED_BYTES)
    return ALL_LAYERS if model_bytes <= room else layers * room // model_bytes
