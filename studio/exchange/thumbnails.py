"""Small copies of a case's pictures, for reports and rating sheets."""

from base64 import b64encode
from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple

from studio.core.errors import StudioError
from studio.core.pictures import EncodedPicture, scaled
from studio.core.setup.attachments import Picture
from studio.core.setup.project import Case

MOST_A_CASE = 3
SHARPNESS = 3  # it has this many pixels for each that it takes up, so that small print can be read


class Thumbnail(NamedTuple):
    picture: EncodedPicture
    width: int
    height: int

    @property
    def uri(self) -> str:
        return f"data:{self.picture.media_type};base64,{b64encode(self.picture.data).decode()}"


def pictures_of(case: Case) -> list[Picture]:
    return case.pictures[:MOST_A_CASE]


def thumbnails(pictures: Iterable[Picture], side: int) -> list[Thumbnail]:
    """A picture that is lost is passed over, since its name is shown anyway."""
    found = []
    for picture in pictures:
        scale = min(1, side / max(picture.width, picture.height))
        width, height = (max(1, round(n * scale)) for n in (picture.width, picture.height))
        with suppress(StudioError):
            found.append(Thumbnail(scaled(picture.content.read(), side * SHARPNESS), width, height))
    return found
