"""Reaching an Ollama server: its address, clients that ignore proxies, and calls that cancel."""

import asyncio
import ipaddress
import os
from collections.abc import Awaitable, Callable
from typing import TypeVar

import httpx

from studio.core.control import Control
from studio.core.errors import Cancelled, InputError, StudioError, Unresponsive

# The package builds a default client as it is imported, and raises if one of these is unusual.
_unusual = [name for name in os.environ if name == "OLLAMA_HOST" or name.lower().endswith("_proxy")]
_hidden = {name: os.environ.pop(name) for name in _unusual}
try:
    import ollama
    from ollama._client import _parse_host  # its reading of addresses has no public name
finally:
    os.environ.update(_hidden)

__all__ = ["PATIENT", "Connection", "is_this_computer", "ollama", "server_url"]

T = TypeVar("T")

QUICK = httpx.Timeout(15, connect=5)
# A large model on a slow disk is silent for minutes before its first token.
PATIENT = httpx.Timeout(900, connect=5)


def server_url(typed: str = "") -> httpx.URL:
    """The typed address, else OLLAMA_HOST, else the default, read as Ollama's own tools read it."""
    address = typed.strip() or os.environ.get("OLLAMA_HOST", "").strip()
    try:
        url = httpx.URL(_parse_host(address))
        if url.scheme not in ("http", "https") or any(map(str.isspace, address)):
            raise ValueError(address)
    except (ValueError, httpx.InvalidURL) as error:
        raise InputError(
            f"“{address}” is not an address for Ollama. One looks like 127.0.0.1:11434."
        ) from error
    # A server may listen on "every address", but Windows cannot connect to that.
    return url.copy_with(host="127.0.0.1") if url.host in ("0.0.0.0", "::") else url


def is_this_computer(url: httpx.URL) -> bool:
    try:
        return ipaddress.ip_address(url.host).is_loopback
    except ValueError:
        return url.host == "localhost"


def _without_key(request: httpx.Request) -> httpx.Request:
    # The package would send OLLAMA_API_KEY, meant for ollama.com, to whichever server is set.
    request.headers.pop("authorization", None)
    return request


class Connection:
    """Asynchronous inside: only a task can be cancelled while it waits for a silent server."""

    def __init__(self, url: httpx.URL) -> None:
        self.url = url
        self._loop = asyncio.new_event_loop()
        self.package = ollama.AsyncClient(
            str(url), timeout=QUICK, trust_env=False, auth=_without_key, follow_redirects=False
        )
        self.http = httpx.AsyncClient(base_url=url, timeout=QUICK, trust_env=False)

    def run(self, call: Callable[[], Awaitable[T]], control: Control) -> T:
        async def work() -> T:
            return await call()

        if control.stopped:
            raise Cancelled
        task = self._loop.create_task(work())
        try:
            with control.interruptible(lambda: self._loop.call_soon_threadsafe(task.cancel)):
                return self._loop.run_until_complete(task)
        except asyncio.CancelledError:
            raise Cancelled from None
        except (ConnectionError, httpx.ConnectError, httpx.ConnectTimeout) as error:
            raise StudioError(
                f"Ollama is not answering at {self.url}. Start it, or check the address."
            ) from error
        except httpx.TimeoutException as error:
            raise Unresponsive(f"Ollama at {self.url} took too long to reply.") from error
        except httpx.RequestError as error:
            raise StudioError("The connection to Ollama broke off.", repr(error)) from error
        except ollama.ResponseError as error:
            raise StudioError(f"Ollama reported: {error.error}") from error
        except (ValueError, httpx.HTTPStatusError) as error:
            raise StudioError(
                f"The server at {self.url} sent a reply that is not Ollama's.", str(error)
            ) from error

    def close(self) -> None:
        async def finish() -> None:
            # A stop between two steps of `run` leaves a task that never began.
            for task in asyncio.all_tasks() - {asyncio.current_task()}:
                task.cancel()
            await self.http.aclose()
            await self.package.close()  # type: ignore[no-untyped-call]
            await self._loop.shutdown_asyncgens()

        self._loop.run_until_complete(finish())
        self._loop.close()
