"""Reading the header of a GGUF file, and telling one file from another.

The `gguf` package takes many seconds over a vocabulary, which is too slow for a list of models.
"""

import hashlib
import mmap
import struct
from dataclasses import dataclass
from functools import lru_cache
from math import prod
from pathlib import Path
from typing import Any

from studio.core.errors import InputError

_NUMBERS = dict(zip((0, 1, 2, 3, 4, 5, 6, 7, 10, 11, 12), "BbHhIif?Qqd", strict=True))
_STRING, _ARRAY = 8, 9
_LONGEST_KEPT_ARRAY = 1024  # enough for a value per layer, and far less than a vocabulary
_SAMPLED_BLOCKS, _BLOCK_BYTES = 256, 4096
_QUANTISATIONS = {
    **{0: "F32", 1: "F16", 2: "Q4_0", 3: "Q4_1", 7: "Q8_0", 8: "Q5_0", 9: "Q5_1", 10: "Q2_K"},
    **{11: "Q3_K_S", 12: "Q3_K_M", 13: "Q3_K_L", 14: "Q4_K_S", 15: "Q4_K_M", 16: "Q5_K_S"},
    **{17: "Q5_K_M", 18: "Q6_K", 25: "IQ4_NL", 30: "IQ4_XS", 32: "BF16", 38: "MXFP4"},
}


@dataclass(frozen=True, slots=True)
class GgufHeader:
    metadata: dict[str, Any]  # without the vocabulary
    tensors: dict[str, int]  # the number of weights in each, by its name

    @property
    def architecture(self) -> str:
        return str(self.metadata.get("general.architecture", ""))

    @property
    def chat_template(self) -> str:
        return str(self.metadata.get("tokenizer.chat_template", ""))

    @property
    def quantisation(self) -> str:
        kind = self.metadata.get("general.file_type")
        return _QUANTISATIONS.get(kind, "") if isinstance(kind, int) else ""

    @property
    def trained_context(self) -> int | None:
        return self.count("context_length") or None

    @property
    def head_size(self) -> int:
        heads = self.count("attention.head_count") or 1
        return self.count("attention.key_length") or self.count("embedding_length") // heads

    def setting(self, name: str) -> Any:
        """One of the values that are stored under the architecture's name."""
        return self.metadata.get(f"{self.architecture}.{name}")

    def count(self, name: str) -> int:
        """A setting that is a whole number, or 0 if it is absent or differs between layers."""
        return value if isinstance(value := self.setting(name), int) else 0


def require_gguf(path: Path) -> None:
    try:
        with path.open("rb") as file:
            start = file.read(4)
    except OSError as error:
        raise InputError(f"{path.name} cannot be read: {error.strerror}.") from error
    if start != b"GGUF":
        raise InputError(
            f"{path.name} is not a model file (.gguf), or its download is not complete."
        )


def damaged(name: str, details: str = "") -> InputError:
    return InputError(f"{name} is damaged, or its download is not complete. Get it again.", details)


def read_header(path: Path) -> GgufHeader:
    """Raises `InputError` if the file cannot be read, is of another kind, or is cut short."""
    require_gguf(path)
    try:
        stat = path.stat()
        return _header_of_version(path, stat.st_size, stat.st_mtime_ns)
    except OSError as error:
        raise InputError(f"{path.name} cannot be read: {error.strerror}.") from error
    except (struct.error, KeyError, ValueError, OverflowError, RecursionError) as error:
        raise damaged(path.name, repr(error)) from error


@lru_cache(256)
def _header_of_version(path: Path, size: int, modified: int) -> GgufHeader:
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
        reader = _Reader(data)
        _, version, tensor_count, key_count = reader.numbers("IIQQ")
        if version not in (2, 3):
            raise ValueError(f"version {version} of the format")
        metadata = {reader.string(): reader.value(*reader.numbers("I")) for _ in range(key_count)}
        tensors, last_offset = {}, 0
        for _ in range(tensor_count):
            name, (dimensions,) = reader.string(), reader.numbers("I")
            *shape, _, offset = reader.numbers(f"{dimensions}QIQ")
            tensors[name], last_offset = prod(shape), max(last_offset, offset)
        if reader.position + last_offset > size:
            raise ValueError("the last weights lie beyond the end of the file")
    return GgufHeader(metadata, tensors)


def fingerprint(path: Path) -> str:
    """A digest of evenly spaced blocks, because hashing gigabytes before each run would be slow."""
    try:
        with path.open("rb", buffering=0) as file:
            size = path.stat().st_size
            found = hashlib.sha256(str(size).encode())
            for block in range(_SAMPLED_BLOCKS):
                file.seek(max(0, size - _BLOCK_BYTES) * block // (_SAMPLED_BLOCKS - 1))
                found.update(file.read(_BLOCK_BYTES))
    except OSError as error:
        raise InputError(f"{path.name} cannot be read: {error.strerror}.") from error
    return found.hexdigest()


class _Reader:
    def __init__(self, data: mmap.mmap) -> None:
        self._data, self.position = data, 0

    def numbers(self, layout: str) -> tuple[Any, ...]:
        values = struct.unpack_from(f"<{layout}", self._data, self.position)
        self.position += struct.calcsize(f"<{layout}")
        return values

    def string(self) -> str:
        (length,) = self.numbers("Q")
        if length > 2**24:
            raise ValueError("an impossibly long text")
        return bytes(self.numbers(f"{length}s")[0]).decode(errors="replace")

    def value(self, kind: int) -> Any:
        if kind == _STRING:
            return self.string()
        if kind != _ARRAY:
            return self.numbers(_NUMBERS[kind])[0]
        kind, count = self.numbers("IQ")
        if count <= _LONGEST_KEPT_ARRAY:
            return [self.value(kind) for _ in range(count)]
        if kind == _STRING:
            length_at = struct.Struct("<Q").unpack_from
            for _ in range(count):
                self.position += 8 + length_at(self._data, self.position)[0]
        else:
            self.position += count * struct.calcsize(_NUMBERS[kind])
        return None
