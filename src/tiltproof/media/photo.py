"""A picture file as upright sRGB."""

import importlib
import io
import re
import struct
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
from PIL import ExifTags, Image, ImageCms

from tiltproof.arrays import Rgb
from tiltproof.errors import TiltproofError
from tiltproof.media import colour
from tiltproof.media.limits import Limit, Limits
from tiltproof.media.orientation import Orientation
from tiltproof.media.quiet import quiet_libtiff, quiet_pillow
from tiltproof.media.source import Content, Cursor

# Called directly, since `Image.open` obeys a registry that belongs to the host program.
# The plain JPEG reader takes the main picture of an MPO.
READERS = {
    "JPEG": "PIL.JpegImagePlugin:JpegImageFile",
    "PNG": "PIL.PngImagePlugin:PngImageFile",
    "WEBP": "PIL.WebPImagePlugin:WebPImageFile",
    "TIFF": "PIL.TiffImagePlugin:TiffImageFile",
    "GIF": "PIL.GifImagePlugin:GifImageFile",
    "BMP": "PIL.BmpImagePlugin:BmpImageFile",
    "AVIF": "PIL.AvifImagePlugin:AvifImageFile",
    "HEIF": "pillow_heif:HeifImageFile",
}

# The header of a box that rotates or mirrors a HEIF picture.
HEIF_TURN = rb"\x00\x00\x00\x09(irot|imir)"

# Colour is converted in strips of this many pixels, which stay in the cache from step to step.
STRIP_PIXELS = 2**18


def decode_photo(content: Content, kind: str, limits: Limits, limit: Limit, backdrop: int) -> Rgb:
    module, name = READERS[kind].split(":")
    reader, max_pixels = getattr(importlib.import_module(module), name), getattr(limits, limit)
    with _translating_errors(kind, limit):
        with quiet_pillow(max_pixels):
            image: Image.Image = reader(Cursor(content))
            limits.enforce(limit, image.width * image.height)
            if kind in ("TIFF", "AVIF"):  # the others consult no global setting as they decode
                with quiet_libtiff():
                    image.load()
        image.load()
        with quiet_pillow(max_pixels):
            orientation = _orientation(image, content)
        stored = _to_srgb(image, backdrop)
        image.close()
    return orientation.upright(stored)


@contextmanager
def _translating_errors(kind: str, limit: Limit) -> Iterator[None]:
    try:
        yield
    except TiltproofError:
        raise
    except Image.DecompressionBombError as error:
        raise TiltproofError("limit_exceeded", f"The capture is far over the {limit} limit.") from error
    except MemoryError as error:
        raise TiltproofError("limit_exceeded", f"The {kind} picture is too large to decode.") from error
    except Exception as error:  # Pillow's parsers raise nearly every built-in type on bad input
        raise TiltproofError("unreadable", f"The {kind} picture is damaged or cut short.") from error


def _orientation(image: Image.Image, content: Content) -> Orientation:
    """What is left to do: the HEIF and TIFF readers turn the picture themselves, and clear the tag."""
    # A HEIF's own boxes overrule its EXIF, but some writers give only the EXIF.
    if (tag := image.info.get("original_orientation")) and not re.search(
        HEIF_TURN, content.read(0, content.size)
    ):
        return Orientation.from_exif(tag)
    try:
        return Orientation.from_exif(image.getexif().get(ExifTags.Base.Orientation))
    except (SyntaxError, ValueError, struct.error):  # editors leave broken EXIF on sound pictures
        return Orientation()


def _to_srgb(image: Image.Image, backdrop: int) -> Rgb:
    profile = _icc_transform(image)
    tags = image.info.get("nclx_profile", {})
    transfer, primaries = tags.get("transfer_characteristics", 0), tags.get("color_primaries", 0)
    pixels = np.empty((image.height, image.width, 3), np.uint8)
    rows = max(1, STRIP_PIXELS // image.width)
    for top in range(0, image.height, rows):
        strip = _eight_bit(image.crop((0, top, image.width, min(top + rows, image.height))))
        alpha = None
        if strip.has_transparency_data:
            strip = strip.convert("RGBA")
            alpha = strip.getchannel("A")
        if profile:
            strip = profile.apply(strip.convert(profile.input_mode))
        elif strip.mode != "RGB":
            strip = strip.convert("RGB")
        if not profile and colour.needs_mapping(transfer, primaries):
            strip = Image.fromarray(colour.to_srgb(np.asarray(strip) * np.uint16(257), transfer, primaries))
        if alpha:
            strip = Image.composite(strip, Image.new("RGB", strip.size, (backdrop,) * 3), alpha)
        pixels[top : top + rows] = np.asarray(strip)
    return pixels


def _eight_bit(image: Image.Image) -> Image.Image:
    """Pillow would clip deep grey levels at 255, not scale them."""
    if image.mode[0] not in "IF":
        return image
    white = 1 if image.mode == "F" else colour.FULL_SCALE
    levels = np.nan_to_num(np.asarray(image)).astype(np.float32).clip(0, white)
    return Image.fromarray(np.rint(levels * (255 / white)).astype(np.uint8))


def _icc_transform(image: Image.Image) -> ImageCms.ImageCmsTransform | None:
    if not (embedded := image.info.get("icc_profile")):
        return None
    mode = "CMYK" if image.mode == "CMYK" else "L" if Image.getmodebase(image.mode) == "L" else "RGB"
    try:
        return ImageCms.buildTransform(io.BytesIO(embedded), ImageCms.createProfile("sRGB"), mode, "RGB")
    except ImageCms.PyCMSError:  # a broken profile, or one left over from another colour mode
        return None
