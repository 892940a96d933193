"""Everything that one model is sent once, and the key under which its answer is stored."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, fields
from typing import Any, Literal, NamedTuple

from pydantic_core import to_json

from studio.core.ids import digest
from studio.core.setup.answer_format import Method
from studio.core.setup.attachments import Blob
from studio.core.setup.model import Settings
from studio.core.setup.project import USUAL_PICTURE_SIZE, Message, Role
from studio.core.setup.tools import Tool

# What only some models can be sent, even on a back end that can carry it.
Feature = Literal["pictures", "tools"]

# Every stored key was made from these, so they are always part of a key. Any other field is part
# of it only when it differs from its default, which lets us add one and keep the stored answers.
_ORIGINAL_FIELDS = ("model", "messages", "settings", "repeat", "method", "continuations", "given")
_ORIGINAL_SETTINGS = ("temperature", "top_p", "max_tokens", "context", "thinking")


@dataclass(frozen=True, slots=True)
class Image:
    """A picture as it is sent. It is read and scaled only then."""

    content: Blob
    longest_side: int


Part = str | Image


@dataclass(frozen=True, slots=True)
class ChatMessage:
    """A message as it is sent. A prompt's `Message` is the template that it was filled in from."""

    role: Role
    parts: tuple[Part, ...]

    @property
    def text(self) -> str:
        return "".join(part for part in self.parts if isinstance(part, str))

    @property
    def images(self) -> list[Image]:
        return [part for part in self.parts if isinstance(part, Image)]


def chat_messages(
    messages: Iterable[Message], picture_size: int = USUAL_PICTURE_SIZE
) -> tuple[ChatMessage, ...]:
    def parts(message: Message) -> Iterator[Part]:
        for picture in message.pictures:
            yield Image(picture.content, min(picture_size, max(picture.width, picture.height)))
        yield message.content

    return tuple(ChatMessage(message.role, tuple(parts(message))) for message in messages)


class RequestKey(NamedTuple):
    """Requests with equal keys share one stored answer. Repeats of a request share the digest."""

    digest: str
    repeat: int


@dataclass(frozen=True, slots=True)
class Request:
    model: str  # its name on its back end
    messages: tuple[ChatMessage, ...]
    settings: Settings
    repeat: int = 1  # each repeat has another seed
    method: Method = "ask"
    # Unless the method is "ask", the model writes nothing. It gives the log-likelihood of each of
    # these texts as a continuation of the one message.
    continuations: tuple[str, ...] = ()
    output_schema: dict[str, Any] | None = None  # the JSON schema that the reply is held to
    tools: tuple[Tool, ...] = ()
    given: str | None = None  # the answer itself, if it was produced elsewhere
    completion: bool = False  # the model continues the one message, with no chat template
    stop: tuple[str, ...] = ()  # a completion ends before the first of these
    logprobs: bool = False  # the server is asked how likely each token of the reply was

    @property
    def features(self) -> list[Feature]:
        needed: dict[Feature, object] = {
            "pictures": any(message.images for message in self.messages),
            "tools": self.tools,
        }
        return [feature for feature, is_needed in needed.items() if is_needed]

    @property
    def seed(self) -> int:
        # Seeds differ between cases too, because shared ones would make their luck move together.
        return (int(digest(self._message_data), 16) + self.repeat) % 2**31

    def key(self, engine: str, version: str, ignored_settings: Collection[str] = ()) -> RequestKey:
        """Cover all that can change the answer of this version of the model on this engine."""
        added = _changed_fields(self, _ORIGINAL_FIELDS)
        if self.method == "ask":
            used = (name for name in _ORIGINAL_SETTINGS if name not in ignored_settings)
            how: list[object] = [{name: float(getattr(self.settings, name)) for name in used}]
            added |= _changed_fields(self.settings, (*_ORIGINAL_SETTINGS, *ignored_settings))
        else:  # no setting bears on a probability
            how = [self.method, self.continuations]
        parts = [engine, version, self._message_data, *how, self.given]
        return RequestKey(digest(*parts, added) if added else digest(*parts), self.repeat)

    @property
    def _message_data(self) -> list[tuple[object, ...]]:
        return [(message.role, *map(_part_data, message.parts)) for message in self.messages]


def _part_data(part: Part) -> object:
    if isinstance(part, Image):
        return {"image": part.content.digest, "side": part.longest_side}
    return part


def _changed_fields(item: Any, except_for: Collection[str]) -> dict[str, str]:
    """The values are given as JSON text, which keeps the order of a schema's properties."""
    return {
        field.name: to_json(value).decode()
        for field in fields(item)
        if field.name not in except_for and (value := getattr(item, field.name)) != field.default
    }
