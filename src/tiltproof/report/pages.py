"""What every page shares: escaping, pictures inside the file, and an atomic write."""

import base64
from functools import cache
from pathlib import Path

import cv2
import jinja2

from tiltproof.arrays import Rgb
from tiltproof.files import replacing


def render_page(template: str, **context: object) -> bytes:
    return _templates().get_template(template).render(context).encode(errors="replace")


def write_page(path: Path, page: bytes) -> Path:
    with replacing(path) as draft:
        draft.write_bytes(page)
    return path


def embedded(picture: Rgb) -> str:
    """A picture as a data URL."""
    return "data:image/jpeg;base64," + base64.b64encode(jpeg_of(picture)).decode()


def jpeg_of(picture: Rgb, quality: int = 88) -> bytes:
    return cv2.imencode(".jpg", picture[..., ::-1], [cv2.IMWRITE_JPEG_QUALITY, quality])[1].tobytes()


@cache
def _templates() -> jinja2.Environment:
    loader = jinja2.PackageLoader(__package__)
    return jinja2.Environment(
        loader=loader, autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
