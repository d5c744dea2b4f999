"""One picture of a capture."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Protocol

import cv2
import numpy as np

from tiltproof.arrays import Array, Rgb

THUMBNAIL_SIDE = 48

# A thumbnail's pixel averages this many samples each way: enough against aliasing, and most rows go unread.
SAMPLES_PER_SIDE = 4


@dataclass(frozen=True)
class Planes:
    """A picture as it is stored. Cutting a part out of these is far quicker than converting the whole."""

    grey: Callable[[], Array]  # uint8; a photo never needs it
    layers: tuple[Array, ...]  # the first is of full size, and any other is half as large
    blacks: tuple[int, ...]  # of each layer
    to_rgb: Callable[..., Rgb]  # given a like part of each layer
    from_upright: Array  # a homography to the first layer
    upright_wh: tuple[int, int]

    @classmethod
    def of(cls, rgb: Rgb) -> "Planes":
        grey = partial(cv2.cvtColor, rgb, cv2.COLOR_RGB2GRAY)
        return cls(grey, (rgb,), (0,), lambda part: part, np.eye(3), (rgb.shape[1], rgb.shape[0]))


class Frame(Protocol):
    """A frame stays valid after its capture is closed, and may be used from any thread."""

    @property
    def time_s(self) -> float:
        """Seconds since the first frame; strictly increasing."""

    def rgb(self) -> Rgb:
        """The upright picture, with square pixels; C-contiguous."""

    def planes(self) -> Planes: ...

    def thumbnail(self) -> Array:
        """(48, 48) uint8 grey of the whole picture, in an orientation that is fixed for the capture."""


@dataclass(frozen=True, eq=False)
class StillFrame:
    time_s: float
    pixels: Rgb

    def rgb(self) -> Rgb:
        return self.pixels

    def planes(self) -> Planes:
        return Planes.of(self.pixels)

    def thumbnail(self) -> Array:
        return cv2.cvtColor(shrink(self.pixels), cv2.COLOR_RGB2GRAY)


def shrink(picture: Array) -> Array:
    """The picture at a thumbnail's size, in its own type and channels."""
    side = THUMBNAIL_SIDE * SAMPLES_PER_SIDE
    samples = cv2.resize(picture, (side, side), interpolation=cv2.INTER_LINEAR)
    return cv2.resize(samples, (THUMBNAIL_SIDE, THUMBNAIL_SIDE), interpolation=cv2.INTER_AREA)
