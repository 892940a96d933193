"""Identifiers: random ones for things that are edited, digests for things that are reused."""

import hashlib
import json
import secrets


def new_id() -> str:
    return secrets.token_hex(6)


def digest(*parts: object) -> str:
    text = json.dumps(parts, sort_keys=True)
    return hashlib.sha256(text.encode()).hexdigest()[:32]
