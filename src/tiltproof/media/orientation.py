"""The eight ways that a picture can be stored."""

from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np

from tiltproof.arrays import Array, Rgb


@dataclass(frozen=True)
class Orientation:
    """What makes a stored picture upright: a transposition first, then flips."""

    transpose: bool = False
    flip_x: bool = False
    flip_y: bool = False

    @classmethod
    def from_exif(cls, tag: object) -> Self:
        return cls(tag in (5, 6, 7, 8), tag in (2, 3, 6, 7), tag in (3, 4, 7, 8))

    @classmethod
    def from_display_matrix(cls, matrix: bytes) -> Self:
        """FFmpeg's matrix shows the stored point (x, y) at (a x + c y, b x + d y)."""
        a, b, _, c, d = np.frombuffer(matrix, np.int32, count=5).tolist()
        if abs(b) > abs(a):
            return cls(True, c < 0, b < 0)
        return cls(False, a < 0, d < 0)

    def to_stored(self, upright_wh: tuple[int, int]) -> Array:
        """The homography that undoes `upright`."""
        flips = np.array([self.flip_x, self.flip_y])
        unflipped = np.diag([*(1.0 - 2 * flips), 1])
        unflipped[:2, 2] = flips * np.subtract(upright_wh, 1)
        return unflipped[[1, 0, 2]] if self.transpose else unflipped

    def upright(self, picture: Rgb) -> Rgb:
        if self.transpose:
            picture = cv2.transpose(picture)
        if self.flip_x or self.flip_y:
            both, columns, rows = -1, 1, 0
            axes = rows if not self.flip_x else both if self.flip_y else columns
            picture = cv2.flip(picture, axes, dst=picture if self.transpose else None)
        return np.ascontiguousarray(picture)
