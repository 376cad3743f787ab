"""Files, Pillow images and arrays become (channels, height, width) arrays."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from io import BufferedReader
from pathlib import Path
from typing import IO, Any

import numpy as np
from PIL import ExifTags, Image, ImageFile, ImageOps, UnidentifiedImageError

from ...errors import InputError
from .ranges import Pixels

MAX_PIXELS = 150_000_000
"""Width times height of the largest image that is measured."""

# Pillow would also hand PostScript to Ghostscript and guess at formats that have no signature.
_FORMATS = ("JPEG", "PNG", "GIF", "BMP", "TIFF", "WEBP", "PPM", "AVIF", "HEIF", "JPEG2000", "QOI")
_CHANNEL_COUNTS = (1, 3, 4)
# Mid-gray, so that neither black nor white artwork vanishes into its background.
_BEHIND_TRANSPARENCY = 128


class UnreadableImage(InputError):
    """An image whose content cannot be used; the message is the reason."""


def _formats() -> list[str]:
    Image.init()
    return [name for name in _FORMATS if name in Image.OPEN]


def refuse_size(width: int, height: int) -> None:
    if width * height > MAX_PIXELS:
        raise UnreadableImage(f"too large: {width} × {height} is over {MAX_PIXELS:,} pixels")


@contextmanager
def whole_files_only() -> Iterator[None]:
    """Notebooks often tell Pillow to pad truncated files, which would hide them from us."""
    before, ImageFile.LOAD_TRUNCATED_IMAGES = ImageFile.LOAD_TRUNCATED_IMAGES, False
    try:
        yield
    finally:
        ImageFile.LOAD_TRUNCATED_IMAGES = before


@contextmanager
def _decoding() -> Iterator[None]:
    try:
        yield
    except (UnreadableImage, MemoryError):
        raise
    except Image.DecompressionBombError as error:
        raise UnreadableImage(f"too large: over {MAX_PIXELS:,} pixels") from error
    except UnidentifiedImageError as error:
        raise UnreadableImage("not an image in a known format, or its header is damaged") from error
    except Exception as error:  # decoders raise nearly any type on damaged data
        if isinstance(error, OSError) and error.errno:
            raise
        fault = "truncated" if "truncated" in str(error).lower() else f"damaged ({error})"
        raise UnreadableImage(f"the file is {fault}") from error


def holds_image(path: Path) -> bool:
    """Whether a file starts like an image, whatever its name."""
    try:
        with _decoding(), Image.open(path, formats=_formats()):
            return True
    except (UnreadableImage, OSError):
        return False


def open_file(path: Path) -> BufferedReader:
    if path.exists() and not path.is_file():
        raise UnreadableImage("not an ordinary file")
    return path.open("rb")


def read_pixels(file: IO[bytes], upright: bool, at_least: int | None = None) -> Pixels:
    """Decode a whole file. With `at_least`, a JPEG may shrink to that many pixels a side."""
    file.seek(0)
    if not file.read(1):
        raise UnreadableImage("the file is empty")
    with _decoding(), Image.open(file, formats=_formats()) as picture:
        refuse_size(*picture.size)
        if at_least:
            picture.draft(None, (at_least, at_least))
        return picture_pixels(picture, upright)


def file_pixels(path: Path, upright: bool, at_least: int | None = None) -> Pixels:
    with open_file(path) as file:
        return read_pixels(file, upright, at_least)


def picture_pixels(picture: Image.Image, upright: bool) -> Pixels:
    """The colours a viewer shows, as one or three channels at their full depth."""
    refuse_size(*picture.size)
    with _decoding():
        picture.load()
        if upright and _orientation(picture) != 1:
            picture = ImageOps.exif_transpose(picture)
        if picture.mode[0] not in "IF":
            picture = _plain_colours(picture)
        array = np.asarray(picture)
    array = array.astype(array.dtype.newbyteorder("="), copy=False)
    return array[None] if array.ndim == 2 else array.transpose(2, 0, 1)


def _orientation(picture: Image.Image) -> Any:
    return picture.getexif().get(ExifTags.Base.Orientation, 1)


def file_orientation(path: Path) -> Any:
    """The EXIF orientation of a file that is known to be readable."""
    with Image.open(path, formats=_formats()) as picture:
        return _orientation(picture)


def _plain_colours(picture: Image.Image) -> Image.Image:
    mode = "L" if picture.mode in ("1", "L", "LA") else "RGB"
    if not picture.has_transparency_data:
        return picture if picture.mode == mode else picture.convert(mode)
    layer = picture.convert("RGBA")
    flat = Image.new("RGB", picture.size, (_BEHIND_TRANSPARENCY,) * 3)
    flat.paste(layer, mask=layer)
    return flat.convert(mode)


def as_array(image: Any) -> Pixels:
    """An array or tensor of numbers with two or three axes, in the layout it came in."""
    if type(image) is not np.ndarray:
        if isinstance(image, np.ma.MaskedArray):
            image = np.ma.filled(image.astype(float), np.nan)
        image = np.asarray(image.detach().cpu() if hasattr(image, "detach") else image)
    if image.ndim < 2 or image.dtype.kind not in "buif":
        raise UnreadableImage(f"not an image: {image.dtype} values of shape {image.shape}")
    if not image.size:
        raise UnreadableImage(f"the image has no pixels: its shape is {image.shape}")
    return np.asarray(image[(0,) * (image.ndim - 3)])


def channels_are_last(shape: tuple[int, ...]) -> bool | None:
    """Where a three-axis shape has its channels; None if either end could be."""
    first, middle, last = shape
    if first in _CHANNEL_COUNTS:
        return None if last in _CHANNEL_COUNTS else False
    return last in _CHANNEL_COUNTS or last < min(first, middle)


def pixel_digest(pixels: Pixels) -> str:
    """Of the shape and values; whole numbers from 0 to 255 digest alike in any storage type."""
    values = pixels
    if pixels.dtype != np.uint8:
        with np.errstate(invalid="ignore"):
            values = pixels.astype(np.uint8)
        if not np.array_equal(values, pixels):
            values = pixels.astype("<f8")
    digest = hashlib.sha256(b"%d,%d,%d;" % pixels.shape)
    digest.update(np.ascontiguousarray(values).data)
    return digest.hexdigest()


def why_unreadable(error: Exception) -> str:
    if isinstance(error, FileNotFoundError):
        return "the file does not exist"
    if isinstance(error, MemoryError):
        return "too large for the memory that is free"
    if isinstance(error, OSError) and error.strerror:
        return f"the file cannot be opened ({error.strerror})"
    if isinstance(error, UnreadableImage):
        return str(error)
    return f"the data set could not give it ({type(error).__name__}: {error})"
