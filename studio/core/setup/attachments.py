"""Pictures and documents. A project holds their digests, and reads their bytes only when needed."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Self


class _HasSource:
    """Keeps the source out of a dataclass's fields, so that it is neither compared nor saved."""

    __slots__ = ("_source",)
    _source: Callable[[str], bytes]


@dataclass(frozen=True, slots=True)
class Blob(_HasSource):
    """The bytes of a file, named by their SHA-256 digest."""

    digest: str

    def bind_source(self, source: Callable[[str], bytes]) -> Self:
        """Say where the bytes are. `source` is given the digest."""
        object.__setattr__(self, "_source", source)
        return self

    def read(self) -> bytes:
        """Raises `StudioError` if the bytes are lost. Do not call it on the window's thread."""
        return self._source(self.digest)


@dataclass(frozen=True, slots=True)
class Picture:
    """An upright JPEG or PNG."""

    content: Blob
    width: int
    height: int


@dataclass(frozen=True, slots=True)
class Attachment:
    """The file behind a variable's value.

    The value itself is a document's text or, where there are pictures, only the file's name.
    """

    name: str
    content: Blob
    pictures: tuple[Picture, ...] = ()  # the picture that it is, or a scan's pages
    note: str = ""  # says what was left out of its text

    @property
    def blobs(self) -> Iterator[Blob]:
        yield self.content
        yield from (picture.content for picture in self.pictures)
