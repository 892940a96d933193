"""Turning a picture in any usual format into an upright JPEG or PNG of a limited size."""

import re
from io import BytesIO
from pathlib import Path

import pillow_heif
from PIL import ExifTags, Image, ImageOps, ImageSequence

from studio.core.limits import (
    MAX_PICTURE_PIXELS,
    MAX_PICTURE_SIDE,
    MAX_SCANNED_PAGES,
    require_at_most,
)
from studio.core.pictures import encoded
from studio.core.setup.attachments import Picture
from studio.exchange.attachments.staging import spool_blob
from studio.exchange.files import refusing_damage

pillow_heif.register_heif_opener()
Image.MAX_IMAGE_PIXELS = None  # Our own limit is lower, and its message names the file.
_FORMATS = ("JPEG", "PNG", "WEBP", "HEIF", "GIF", "BMP", "TIFF")
_PHOTO_FORMATS = ("JPEG", "MPO", "WEBP", "HEIF")
_OTHER_METADATA = re.compile("xmp|photoshop|Raw profile")  # XMP and IPTC can hold a place too


def read_pictures(name: str, data: BytesIO) -> tuple[Picture, ...]:
    """Return the one picture in the file, or the pages of a TIFF."""
    with refusing_damage(Path(name), "a picture"), Image.open(data, formats=_FORMATS) as image:
        if image.format == "TIFF":
            require_at_most(name, getattr(image, "n_frames", 1), MAX_SCANNED_PAGES, "pages")
        pages = ImageSequence.Iterator(image) if image.format == "TIFF" else [image]
        return tuple(_picture(name, page, data) for page in pages)


def _picture(name: str, image: Image.Image, data: BytesIO) -> Picture:
    require_at_most(name, image.width * image.height, MAX_PICTURE_PIXELS, "pixels")
    if _is_fit_to_store(image):
        size = image.size
        image.draft(None, (1, 1))  # Decoding finds damage, and is quicker at a small scale.
        image.load()
        return Picture(spool_blob(data.getvalue()), *size)
    return stored_picture(image, lossless=image.format not in _PHOTO_FORMATS)


def _is_fit_to_store(image: Image.Image) -> bool:
    """A file is not kept as it is if it says where it was taken, since projects are passed on."""
    if image.format not in ("JPEG", "PNG") or image.mode not in ("RGB", "L"):
        return False
    tags = image.getexif()
    is_plain = tags.get(ExifTags.Base.Orientation, 1) == 1 and ExifTags.Base.GPSInfo not in tags
    if any(_OTHER_METADATA.search(str(key)) for key in image.info):
        return False
    return is_plain and max(image.size) <= MAX_PICTURE_SIDE and not image.has_transparency_data


def stored_picture(image: Image.Image, *, lossless: bool) -> Picture:
    image = _opaque(ImageOps.exif_transpose(image))
    image.thumbnail((MAX_PICTURE_SIDE, MAX_PICTURE_SIDE), Image.Resampling.HAMMING)
    return Picture(spool_blob(encoded(image, lossless=lossless)), *image.size)


def _opaque(image: Image.Image) -> Image.Image:
    """Servers make what is transparent black, which would hide dark writing."""
    if image.mode.startswith("I;16"):  # converting it would cut off all but the darkest greys
        return image.point(lambda value: value / 256).convert("L")
    if not image.has_transparency_data:
        return image.convert("L" if image.mode in ("1", "L") else "RGB")
    white = Image.new("RGBA", image.size, "white")
    return Image.alpha_composite(white, image.convert("RGBA")).convert("RGB")
