"""GGUF files that have only a header, laid out as other programs keep their models."""

import hashlib
import json
import struct


def header_only(architecture="llama", size=0, **settings):
    """Enough to be listed, but not to be run. `size` pads it."""
    metadata = {
        "general.architecture": architecture,
        "general.file_type": 15,
        "tokenizer.chat_template": "{{ messages }}",
        **{f"{architecture}.{name}": value for name, value in settings.items()},
    }

    def text(words):
        return struct.pack("<Q", len(words)) + words.encode()

    def value(it):
        return struct.pack("<I", 8) + text(it) if isinstance(it, str) else struct.pack("<II", 4, it)

    pairs = b"".join(text(key) + value(it) for key, it in metadata.items())
    return (b"GGUF" + struct.pack("<IQQ", 3, 0, len(metadata)) + pairs).ljust(size, b"\0")


def write(path, data=None):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(header_only() if data is None else data)
    return path


def in_ollama(folder, name, data, *more_layers):
    """Returns the path of the model's blob."""
    digest = hashlib.sha256(data).hexdigest()
    layer = {"mediaType": "application/vnd.ollama.image.model", "digest": f"sha256:{digest}"}
    manifest = folder.joinpath("manifests", "registry.ollama.ai", "library", *name.split(":"))
    write(manifest, json.dumps({"layers": [layer, *more_layers]}).encode())
    return write(folder / "blobs" / f"sha256-{digest}", data)
