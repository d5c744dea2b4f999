"""The JSON files in which publishers describe their pictures."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from tiltproof.arrays import Box
from tiltproof.errors import TiltproofError

Shape = dict[str, Any]


@contextmanager
def annotation(path: Path) -> Iterator[Any]:
    """Yield the file's content. If the block finds it of another shape, the error names the file."""
    try:
        yield json.loads(path.read_bytes())
    except OSError as error:
        raise TiltproofError("unreadable", f"{path} cannot be read: {error.strerror}.") from None
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        cause = f"{type(error).__name__}: {error}"
        raise TiltproofError("unreadable", f"The annotation {path} is damaged ({cause}).") from None


def read_via(path: Path) -> dict[str, dict[str, Shape]]:
    """A project of the VGG Image Annotator, which Smart Engines use: by picture, then by field."""
    with annotation(path) as project:
        return {
            entry["filename"]: {
                r["region_attributes"]["field_name"]: r["shape_attributes"] for r in entry["regions"]
            }
            for entry in project["_via_img_metadata"].values()
        }


def rectangle_of(shape: Shape) -> Box:
    return shape["x"], shape["y"], shape["x"] + shape["width"], shape["y"] + shape["height"]
