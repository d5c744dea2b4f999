"""Annotations in the format of the VGG Image Annotator, which Smart Engines' datasets use."""

import json
from pathlib import Path
from typing import Any

from tiltproof.arrays import Box

Shape = dict[str, Any]


def read_via(path: Path) -> dict[str, dict[str, Shape]]:
    """By picture, then by field."""
    return {
        entry["filename"]: {
            r["region_attributes"]["field_name"]: r["shape_attributes"] for r in entry["regions"]
        }
        for entry in json.loads(path.read_bytes())["_via_img_metadata"].values()
    }


def rectangle_of(shape: Shape) -> Box:
    return shape["x"], shape["y"], shape["x"] + shape["width"], shape["y"] + shape["height"]
