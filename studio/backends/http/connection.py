"""Reaching a server: a client that ignores proxies, calls that cancel, and backing off."""

import asyncio
import random
import time
from collections import defaultdict
from collections.abc import Awaitable, Callable
from contextlib import nullcontext, suppress
from dataclasses import dataclass, field
from email.utils import parsedate_to_datetime
from functools import cache, lru_cache
from typing import TypeVar

import httpx
from pydantic_core import from_json

from studio.backends.http.concurrency_limit import ConcurrencyLimit
from studio.backends.http.kept_connection import KeptConnection
from studio.core.control import JobControl
from studio.core.errors import (
    Cancelled,
    ConnectionDropped,
    ModelUnresponsive,
    ServerUnreachable,
    StudioError,
)
from studio.core.formatting import duration, when

T = TypeVar("T")

QUICK = httpx.Timeout(15, connect=5)
# A long prompt on a slow processor, or a large model on a slow disk, means minutes of silence.
PATIENT = httpx.Timeout(900, connect=5)
LOADING = httpx.Timeout(3600, connect=5)
BACKOFF_SECONDS = (0.5, 1, 2, 4, 8)
# A server that says when to come back is alive, so it gets more patience.
MAX_TRIES_WITH_RETRY_AFTER, LONGEST_WAIT_SECONDS = 12, 600


@dataclass(slots=True)
class _Backoff:
    """When a busy server may be asked again. All connections to that server share this."""

    not_before: float = 0
    successes: int = 0
    limit: ConcurrencyLimit = field(default_factory=ConcurrencyLimit)


_backoffs: dict[httpx.URL, _Backoff] = defaultdict(_Backoff)
certificates = cache(lambda: httpx.create_ssl_context(trust_env=True))  # slow to load
_joined = lru_cache(httpx.URL.join)  # parsing the URL takes a tenth of a request's time


class ServerRefusal(Exception):
    """The server answered with an error of its own."""

    def __init__(self, message: str, status: int = 0, retry_after: str = "") -> None:
        super().__init__(message)
        self.status, self.retry_after = status, retry_after
        self.advice = ""  # what the user can do about it, where the sender of the request knows


class GarbledReply(ValueError):
    """A server that took the request sent something unreadable, so its address is not at fault."""


def error_text(data: object) -> str:
    """Servers nest their message in different ways."""
    while isinstance(data, dict) and (
        inner := data.get("error") or data.get("message") or data.get("detail")
    ):
        data = inner
    return str(data)


async def accepted(response: httpx.Response) -> httpx.Response:
    """Return the response if it is a success, and raise `ServerRefusal` otherwise."""
    if response.is_success:
        return response
    body = await anext(response.aiter_bytes(20_000), b"")
    text = body.decode(errors="replace")
    with suppress(ValueError):
        text = error_text(from_json(body))
    raise ServerRefusal(
        text or response.reason_phrase,
        response.status_code,
        response.headers.get("retry-after", ""),
    )


class Connection:
    """Runs calls to one server as asyncio tasks, so that Stop ends a wait for a silent server."""

    def __init__(self, url: httpx.URL, title: str, key: str = "") -> None:
        self.url, self.title, self._key = url, title, key
        self._backoff = _backoffs[url]
        self._loop = asyncio.new_event_loop()
        headers = {"Authorization": f"Bearer {key}"} if key else {}
        self._kept = KeptConnection(certificates(), PATIENT.connect)
        self.http = httpx.AsyncClient(
            base_url=url, headers=headers, timeout=QUICK, trust_env=False, verify=certificates()
        )

    async def get(self, path: str) -> bytes:
        return (await accepted(await self.http.get(path))).content

    async def post(
        self, path: str, body: object, timeout: httpx.Timeout | None = None
    ) -> httpx.Response:
        reply = await accepted(await self.http.post(path, json=body, timeout=timeout or PATIENT))
        reply.content.decode()  # so that broken text is reported as such
        return reply

    async def post_for_stream(self, path: str, body: object) -> httpx.Response:
        """Only connecting has a time limit. The caller reads the reply, and closes it."""
        url, headers = _joined(self.http.base_url, path), self.http.headers
        post = httpx.Request("POST", url, headers=headers, json=body)
        try:
            return await self._kept.handle_async_request(post)
        except (httpx.RemoteProtocolError, httpx.ReadError):
            # A server may close a kept connection just as we use it again.
            return await self._kept.handle_async_request(post)

    def run(
        self, call: Callable[[], Awaitable[T]], control: JobControl, *, in_turn: bool = False
    ) -> T:
        """A request for an answer waits for its turn. A look at the list of models need not."""
        if control.stopped:
            raise Cancelled
        task = self._loop.create_task(self._with_backoff(call, in_turn))
        try:
            with control.interruptible(lambda: self._loop.call_soon_threadsafe(task.cancel)):
                return self._loop.run_until_complete(task)
        except asyncio.CancelledError:
            raise Cancelled from None
        except (httpx.HTTPError, OSError, ServerRefusal, ValueError) as error:
            # The cause is not chained, because it may quote the key.
            raise self._as_studio_error(error) from None

    async def _with_backoff(self, call: Callable[[], Awaitable[T]], in_turn: bool) -> T:
        backoff, tries, successes = self._backoff, 0, self._backoff.successes
        while True:
            async with backoff.limit.turn() if in_turn else nullcontext():
                while (wait := backoff.not_before - time.monotonic()) > 0:
                    await asyncio.sleep(wait)
                sent_at = time.monotonic()
                try:
                    result = await call()
                except ServerRefusal as refusal:
                    if refusal.status == 429 and in_turn:
                        backoff.limit.halve(sent_at)
                    if backoff.successes > successes:  # the server is answering other requests
                        tries, successes = 0, backoff.successes
                    if (pause := _pause_after(refusal, tries)) is None:
                        raise
                    backoff.not_before = max(backoff.not_before, time.monotonic() + pause)
                    tries += 1
                else:
                    backoff.successes += 1
                    backoff.limit.increase()
                    return result

    def without_key(self, said: str) -> str:
        """Make a server's words fit to show and to store."""
        return (said.replace(self._key, "[key]") if self._key else said)[:2000]

    def _as_studio_error(self, error: Exception) -> StudioError:
        said = self.without_key(str(error))
        who, where = self.title, f"{self.title} at {self.url}"
        if isinstance(error, httpx.ConnectError) and "SSL" in said:
            return StudioError(
                f"No secure connection to {self.url} could be made. Try http in place of https, "
                "or check its certificate.",
                said,
            )
        if isinstance(error, httpx.ConnectError | httpx.ConnectTimeout | ConnectionError):
            plain = when(self.url.scheme == "https", " It may need http in place of https.")
            return ServerUnreachable(
                f"{who} is not answering at {self.url}. Start it, or check the address.{plain}",
                said,
            )
        if isinstance(error, httpx.TimeoutException | TimeoutError):
            return ModelUnresponsive(f"{where} took too long to reply.")
        if isinstance(error, httpx.HTTPError | OSError):
            return ConnectionDropped(
                f"The connection to {self.url} broke off.", f"{type(error).__name__}: {said}"
            )
        if isinstance(error, UnicodeDecodeError):
            return StudioError(
                f"{where} sent text that is not valid UTF-8. That is a fault of the server or of "
                "its model file. Run again, and update the server if it keeps happening.",
                said,
            )
        if isinstance(error, GarbledReply):
            return StudioError(
                f"{where} sent a reply that is not in the expected form. Run again, and update "
                "the server if it keeps happening.",
                said,
            )
        if not isinstance(error, ServerRefusal):
            return StudioError(
                f"The reply from {self.url} is not in the expected form. Check the address.", said
            )
        if error.status in (429, 503):
            if (retry_after := _seconds_until(error.retry_after) or 0) > LONGEST_WAIT_SECONDS:
                return ModelUnresponsive(
                    f"{where} asks to wait {duration(retry_after)}. It reported: {said}"
                )
            if error.status == 503:
                return ServerUnreachable(f"{where} is not ready. It reported: {said}")
            return ModelUnresponsive(
                f"{where} stays too busy. Send it fewer requests at a time. It reported: {said}"
            )
        if error.status == 401 or (error.status == 403 and self._key):
            return StudioError(
                f"{where} {'refused the key' if self._key else 'wants a key or a sign-in'}. It "
                f"reported: {said}"
            )
        if 300 <= error.status < 400:
            return StudioError(f"{where} sends requests on elsewhere. Give the final address.")
        return StudioError(f"{error.advice} {who} reported: {said}".lstrip())

    def close(self) -> None:
        async def finish() -> None:
            # A stop between two steps of `run` leaves a task that never began.
            for task in asyncio.all_tasks() - {asyncio.current_task()}:
                task.cancel()
            await self._close_clients()
            await self._loop.shutdown_asyncgens()

        self._loop.run_until_complete(finish())
        self._loop.close()

    async def _close_clients(self) -> None:
        await self._kept.aclose()
        await self.http.aclose()


def _pause_after(refusal: ServerRefusal, tries: int) -> float | None:
    """Return the seconds to wait, or None if asking again is of no use."""
    retry_after, jitter = _seconds_until(refusal.retry_after), random.uniform(0.75, 1)
    if refusal.status not in (429, 503):
        return None
    if retry_after is None:
        return BACKOFF_SECONDS[tries] * jitter if tries < len(BACKOFF_SECONDS) else None
    patient = tries < MAX_TRIES_WITH_RETRY_AFTER and retry_after <= LONGEST_WAIT_SECONDS
    return max(retry_after, BACKOFF_SECONDS[0] * jitter) if patient else None


def _seconds_until(retry_after: str) -> float | None:
    """The header holds seconds or a date."""
    with suppress(ValueError):
        return max(0.0, float(retry_after))
    with suppress(ValueError):
        return max(0.0, parsedate_to_datetime(retry_after).timestamp() - time.time())
    return None
