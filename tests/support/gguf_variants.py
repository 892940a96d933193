"""Altered copies of a GGUF file, and adapters for SmolLM2-135M."""

import struct
from pathlib import Path

import gguf
import numpy as np

ROPE_SCALED = {"llama.rope.scaling.type": "linear", "llama.rope.scaling.factor": 8.0}
_TYPES = {bool: (7, "?"), int: (4, "I"), float: (6, "f")}


def altered(source, target, metadata):
    """Existing keys are renamed, and the new ones put first, so the weights need no rewriting."""
    data, added = Path(source).read_bytes(), b""
    for key, value in metadata.items():
        data = data.replace(_string(key), _string(key.upper()), 1)
        added += _entry(key, value)
    added += _entry("padding", " " * (-len(added + _entry("padding", "")) % 32))
    (keys,) = struct.unpack_from("<Q", data, 16)
    target.write_bytes(data[:16] + struct.pack("<Q", keys + len(metadata) + 1) + added + data[24:])
    return target


def random_adapter(target):
    writer, chance = gguf.GGUFWriter(target, "llama"), np.random.default_rng(0)
    writer.add_type("adapter")
    writer.add_string("adapter.type", "lora")
    writer.add_float32("adapter.lora.alpha", 8)
    for layer in range(30):
        for part, shape in (("a", (8, 576)), ("b", (192, 8))):
            weights = chance.normal(0, 0.1, shape).astype(np.float32)
            writer.add_tensor(f"blk.{layer}.attn_v.weight.lora_{part}", weights)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    return target


def _string(text):
    return struct.pack("<Q", len(text.encode())) + text.encode()


def _entry(key, value):
    if isinstance(value, str):
        return _string(key) + struct.pack("<I", 8) + _string(value)
    kind, layout = _TYPES[type(value)]
    return _string(key) + struct.pack(f"<I{layout}", kind, value)
