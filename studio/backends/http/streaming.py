"""Reading a reply as it arrives, from a server that may stall or never stop."""

import asyncio
import re
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import aclosing, asynccontextmanager
from math import isfinite

import httpx

from studio.backends.http import connection
from studio.core.errors import ModelUnresponsive, StudioError
from studio.core.limits import MAX_TEXT_CHARACTERS
from studio.core.runs.answer import Answer
from studio.core.runs.request import Request
from studio.core.setup.model import Settings

SECONDS_BETWEEN_TOKENS = 180
# The wording differs from one server to the next.
_TOO_LONG = re.compile(
    r"(exceeds?|(longer|larger|greater) than|too long)\b.{0,40}\b(context|maximum model)"
    r"|maximum context length|context (length|size) of only|>= n_ctx\b",
    re.I,
)
_ABOUT_SCHEMA = re.compile(r"response.format|\bformat\b|schema|grammar|guided|structured", re.I)


class Reply:
    """Collects the pieces of a streamed reply, and stops one that stalls or runs on."""

    def __init__(
        self, settings: Settings, on_text: Callable[[str], None], deadline: asyncio.Timeout
    ) -> None:
        self._on_text, self._deadline = on_text, deadline
        self._most_pieces = 2 * settings.max_tokens + 1000
        self._text: list[str] = []
        self._thinking: list[str] = []
        self._size = self._pieces = 0
        self._began = time.perf_counter()
        self.first_token_seconds: float | None = None
        self.lowest_logprob: float | None = None

    def add(self, text: str, thinking: str) -> None:
        if not (piece := thinking + text):
            return
        self._text.append(text)
        self._thinking.append(thinking)
        self.count(piece)

    def count(self, piece: str) -> None:
        """Take note of a piece of the reply, which may be part of a tool call."""
        self._size += len(piece)
        self._pieces += 1
        self.first_token_seconds = self.first_token_seconds or self.seconds
        # Only text puts the deadline off: a server can send blank lines for ever.
        self._deadline.reschedule(asyncio.get_running_loop().time() + SECONDS_BETWEEN_TOKENS)
        self._on_text(piece)
        if self._size > MAX_TEXT_CHARACTERS:
            raise StudioError(f"The reply passed the limit of {MAX_TEXT_CHARACTERS:,} characters.")
        if self._pieces > self._most_pieces:
            raise ModelUnresponsive(
                "The server ignored the length limit and did not stop, so the reply was broken off."
            )

    def add_logprob(self, logprob: float | None) -> None:
        if logprob is not None and isfinite(logprob):
            self.lowest_logprob = min(logprob, self.lowest_logprob or 0.0)

    def require_text(self) -> None:
        """For a reply that gives no reason for its end. If it is empty, no model chose that."""
        if not self._size:
            raise StudioError("The server ended its reply without sending an answer.")

    @property
    def seconds(self) -> float:
        return time.perf_counter() - self._began

    @property
    def text(self) -> str:
        return "".join(self._text)

    @property
    def thinking(self) -> str:
        return "".join(self._thinking)


@asynccontextmanager
async def streamed(
    server: connection.Connection,
    path: str,
    body: object,
    request: Request,
    on_text: Callable[[str], None],
) -> AsyncIterator[tuple[httpx.Response, Reply]]:
    try:
        async with asyncio.timeout(connection.PATIENT.read) as deadline:
            reply = Reply(request.settings, on_text, deadline)
            async with aclosing(await server.post_for_stream(path, body)) as response:
                yield await connection.accepted(response), reply
    except connection.ServerRefusal as refusal:
        if request.output_schema:
            refusal.advice = _advice_on_holding(refusal)
        raise
    except UnicodeDecodeError:
        raise
    except ValueError as error:
        raise connection.GarbledReply(str(error)) from error


def _advice_on_holding(refusal: connection.ServerRefusal) -> str:
    remedy = (
        "Untick “Allow only the right form” on the Prompts page, under “More options”, or use "
        "another server."
    )
    if _ABOUT_SCHEMA.search(str(refusal)):
        return f"This server cannot limit a model to the form of the answer. {remedy}"
    if refusal.status in (400, 422, 501):
        return f"This server may be unable to limit a model to the form of the answer. {remedy}"
    return ""


async def lines(response: httpx.Response) -> AsyncIterator[bytes]:
    """Split only at newlines. httpx's `aiter_lines` also splits at U+0085 and U+2028."""
    rest = b""
    async for received in response.aiter_bytes():
        *whole, rest = (rest + received).split(b"\n")
        if len(rest) > 8 * MAX_TEXT_CHARACTERS:
            raise ValueError("a line without an end")
        for line in filter(bytes.strip, whole):
            yield line
    if rest.strip():
        yield rest


async def unless_too_long(answering: Awaitable[Answer]) -> Answer | None:
    """Return None if the server refuses the prompt for its length."""
    try:
        return await answering
    except connection.ServerRefusal as refusal:
        if not _TOO_LONG.search(str(refusal)):
            raise
    return None
