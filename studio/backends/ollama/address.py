"""Reading an address in the way that Ollama reads OLLAMA_HOST."""

import os
from ipaddress import IPv6Address
from urllib.parse import urlsplit

import httpx

from studio.core.errors import InputError

DEFAULT_PORT = 11434


def server_url(typed: str = "") -> httpx.URL:
    """Use the typed address, or else OLLAMA_HOST, or else the default."""
    # On Windows, `set OLLAMA_HOST="…"` keeps the quotes in the value.
    address = (typed.strip() or os.environ.get("OLLAMA_HOST", "")).strip().strip("\"'").strip()
    has_scheme = "://" in address
    try:
        parts = urlsplit(_with_brackets(address if has_scheme else f"http://{address}"))
        malformed = address.endswith("://") or any(map(str.isspace, address))
        if malformed or parts.scheme not in ("http", "https"):
            raise ValueError(address)
        # A server may listen on "every address", but Windows cannot connect to that.
        # One that listens on "::" takes IPv4 as well.
        host = "127.0.0.1" if parts.hostname in (None, "0.0.0.0", "::") else parts.hostname
        port = parts.port or (None if has_scheme else DEFAULT_PORT)
        path = f"/{parts.path.strip('/')}".rstrip("/")
        return httpx.URL(scheme=parts.scheme, host=host, port=port, path=path)
    except (ValueError, httpx.InvalidURL) as error:
        raise InputError(
            f"“{address}” is not an address for Ollama. One looks like 127.0.0.1:11434."
        ) from error


def _with_brackets(url: str) -> str:
    """Ollama takes an IPv6 address without its brackets, if no port follows."""
    scheme, _, rest = url.partition("://")
    host, slash, path = rest.partition("/")
    try:
        return f"{scheme}://[{IPv6Address(host)}]{slash}{path}"
    except ValueError:
        return url
