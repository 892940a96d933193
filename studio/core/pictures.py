"""Scaling and encoding pictures."""

from io import BytesIO
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from PIL.Image import Image

JPEG_QUALITY = 90


class EncodedPicture(NamedTuple):
    data: bytes
    media_type: str


def encoded(image: "Image", *, lossless: bool) -> bytes:
    """Encode an RGB or grey image, without its metadata."""
    out = BytesIO()
    image.info.clear()
    if lossless:
        image.save(out, "PNG", compress_level=3)
    else:
        image.save(out, "JPEG", quality=JPEG_QUALITY)
    return out.getvalue()


def scaled(data: bytes, longest_side: int) -> EncodedPicture:
    """Scale a stored picture down, if it is larger than that."""
    from PIL import Image  # most projects have no pictures, and start sooner without it

    with Image.open(BytesIO(data), formats=("JPEG", "PNG")) as image:
        is_png = image.format == "PNG"
        if max(image.size) > longest_side:
            image.thumbnail((longest_side, longest_side), Image.Resampling.LANCZOS)
            data = encoded(image, lossless=is_png)
    return EncodedPicture(data, "image/png" if is_png else "image/jpeg")
