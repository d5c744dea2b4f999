"""The canvas that every card is rectified onto, and the maps between it and a picture."""

from dataclasses import dataclass, field
from functools import cached_property

import cv2
import numpy as np

from tiltproof.arrays import Array, Corners

# One size for every format, so that maps of different captures can be compared pixel for pixel.
WIDTH, HEIGHT = 640, 400

# Orders of TL, TR, BR, BL that keep a document's long sides long: as is, turned, mirrored, both.
SYMMETRIES = ((0, 1, 2, 3), (2, 3, 0, 1), (1, 0, 3, 2), (3, 2, 1, 0))

BEND_TERMS = 10
_BEND_GRID_STEP = 8


def outline(width: float, height: float) -> Corners:
    """The outer corners of a picture of this size."""
    right, bottom = width - 0.5, height - 0.5
    return np.array([[-0.5, -0.5], [right, -0.5], [right, bottom], [-0.5, bottom]])


def homography_between(source: Corners, target: Corners) -> Array:
    return cv2.getPerspectiveTransform(source.astype(np.float32), target.astype(np.float32))


def project(homography: Array, points_xy: Array) -> Array:
    return cv2.perspectiveTransform(points_xy.reshape(1, -1, 2).astype(float), homography).reshape(-1, 2)


def enlargement(factor: float) -> Array:
    """The homography from a picture shrunk by `factor` to the picture itself."""
    shift = (factor - 1) / 2
    return np.array([[factor, 0, shift], [0, factor, shift], [0, 0, 1]])


def halve(picture: Array) -> Array:
    height, width = picture.shape[0] // 2, picture.shape[1] // 2
    return cv2.resize(picture[: 2 * height, : 2 * width], (width, height), interpolation=cv2.INTER_AREA)


def bend_basis(points_xy: Array) -> Array:
    """The (points, BEND_TERMS) cubic terms in which a bent page's displacement is written."""
    x, y = (points_xy / (WIDTH / 2, HEIGHT / 2) - 1).T
    return np.stack([x**i * y**j for i in range(4) for j in range(4 - i)], axis=1)


@dataclass(frozen=True)
class Placement:
    """Where the canvas lies in a picture: first bent, in canvas pixels, then projected."""

    homography: Array
    bend: Array = field(default_factory=lambda: np.zeros((BEND_TERMS, 2)))

    @classmethod
    def at(cls, corners_xy: Corners) -> "Placement":
        return cls(homography_between(outline(WIDTH, HEIGHT), corners_xy))

    @property
    def corners_xy(self) -> Corners:
        return project(self.homography, outline(WIDTH, HEIGHT))

    @cached_property
    def width_px(self) -> float:
        """The mean length of the card's longer pair of sides in the picture."""
        corners = self.corners_xy
        sides = np.linalg.norm(corners - np.roll(corners, 1, axis=0), axis=1)
        return float(max(sides[::2].mean(), sides[1::2].mean()))

    def to_picture(self, points_xy: Array) -> Array:
        return project(self.homography, points_xy + bend_basis(points_xy) @ self.bend)


class Pyramid:
    """A picture and its halvings, so that the card can be sampled at any size without aliasing."""

    def __init__(self, stored: Array, from_picture: Array | None = None) -> None:
        """The picture may be stored turned, or smaller."""
        self._levels = [stored]
        self._from_picture = np.eye(3) if from_picture is None else from_picture
        self._scale = float(np.abs(self._from_picture[0, :2]).max())

    def view(self, placement: Placement, shrink: int, margin: int = 0) -> Array:
        """The unbent card at 1/`shrink` of the canvas, with `margin` pixels of its surroundings."""
        level, from_picture = self._level(placement.width_px / WIDTH * shrink)
        unpad = np.array([[1, 0, -margin], [0, 1, -margin], [0, 0, 1]])
        to_level = from_picture @ placement.homography @ enlargement(shrink) @ unpad
        size = (WIDTH // shrink + 2 * margin, HEIGHT // shrink + 2 * margin)
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        return cv2.warpPerspective(level, to_level, size, flags=flags, borderMode=cv2.BORDER_REPLICATE)

    def rectify(self, placement: Placement, shrink: int = 1, black: int = 0) -> Array:
        """The card on 1/`shrink` of the canvas, flattened. What lies outside the picture is black."""
        level, from_picture = self._level(placement.width_px / WIDTH * shrink)
        bent_xy = _GRID_XY + _GRID_BASIS @ placement.bend
        nodes = project(from_picture @ placement.homography, bent_xy).astype(np.float32)
        step = _BEND_GRID_STEP // shrink
        x, y = (
            cv2.resize(axis.reshape(-1, WIDTH // _BEND_GRID_STEP + 2), None, fx=step, fy=step)[
                step:-step, step:-step
            ]
            for axis in nodes.T.copy()
        )
        return cv2.remap(level, x, y, cv2.INTER_LINEAR, borderValue=(black,) * 3)

    def _level(self, source_px_per_px: float) -> tuple[Array, Array]:
        depth = int(np.clip(np.log2(max(self._scale * source_px_per_px, 1e-3) * 1.1), 0, 6))
        while len(self._levels) <= depth and min(self._levels[-1].shape[:2]) >= 2:
            self._levels.append(halve(self._levels[-1]))
        depth = min(depth, len(self._levels) - 1)
        return self._levels[depth], enlargement(0.5**depth) @ self._from_picture


# One ring of nodes lies outside the canvas, because `cv2.resize` does not extrapolate.
_GRID_XY = project(
    enlargement(_BEND_GRID_STEP),
    np.mgrid[-1 : WIDTH // _BEND_GRID_STEP + 1, -1 : HEIGHT // _BEND_GRID_STEP + 1].T,
)
_GRID_BASIS = bend_basis(_GRID_XY)
