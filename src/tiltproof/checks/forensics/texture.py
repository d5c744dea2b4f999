"""Where on and round the card a display's grid or a halftone shows, in the sharpest frames."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np
from pydantic import JsonValue

from tiltproof.arrays import Array, Rgb
from tiltproof.checks.forensics.networks import logits_of
from tiltproof.checks.forensics.tiles import SIDE, spectrum_of, view_of, waves_of
from tiltproof.document.canvas import HEIGHT, WIDTH, halve, project
from tiltproof.document.card import Still, TrackedCard

COLUMNS, ROWS = 8, 6  # of tiles on the card; a video's stills share them out
BESIDE = np.array(
    [(x, y) for x in (-0.15, 0.2, 0.5, 0.8, 1.15) for y in (-0.25, 1.25)] + [(-0.15, 0.5), (1.15, 0.5)]
)
LARGE_PX = 1900  # on a wider card every other tile is taken at half size, for broad fringes
LOWEST_CYCLES = 4  # across a tile


@dataclass(frozen=True)
class Tile:
    still: Still
    to_picture: Array  # a homography from its own pixels
    rgb: Rgb

    @classmethod
    def cut(cls, still: Still, place: Array, shrink: int) -> "Tile":
        """`place` is its centre, as fractions of the document."""
        centre_xy = project(still.homography, place * (WIDTH, HEIGHT))[0]
        side, (height, width) = SIDE * shrink, still.picture.shape[:2]
        # On the grid of a JPEG's blocks, as the network saw them in training.
        left, top = np.clip(centre_xy - side / 2, 0, (width - side, height - side)).astype(int) // 8 * 8
        rgb = still.picture[top : top + side, left : left + side]
        to_picture = np.array([[shrink, 0, left], [0, shrink, top], [0, 0, 1]], float)
        return cls(still, to_picture, rgb if shrink == 1 else halve(rgb))

    @cached_property
    def peak(self) -> tuple[int, int]:
        """The row and column of the wave that stands furthest above those round it."""
        level = cv2.GaussianBlur(spectrum_of(self.rgb).astype(np.float32), (3, 3), 0)
        # An edge makes a ridge, which a peak must rise above both ways.
        around = np.maximum(cv2.blur(level, (1, 15)), cv2.blur(level, (15, 1)))
        prominence = level - around
        prominence[SIDE // 2 - LOWEST_CYCLES : SIDE // 2 + LOWEST_CYCLES, :LOWEST_CYCLES] = 0
        column, row = cv2.minMaxLoc(prominence)[3]
        return row, column

    def carried_to(self, other: Still) -> float:
        """0 to 1: how far its strongest wave moved with the card. Print does, and a grid does not."""
        to_other = other.homography @ np.linalg.inv(self.still.homography) @ self.to_picture
        moved = cv2.warpPerspective(
            other.picture, to_other, (SIDE, SIDE), flags=cv2.INTER_CUBIC | cv2.WARP_INVERSE_MAP
        )
        row, column = self.peak
        near = slice(max(row - 1, 0), row + 2), slice(max(column - 1, 0), column + 2)
        own, there = waves_of(self.rgb)[near], waves_of(moved)[near]
        return float(np.clip(np.vdot(own, there).real / (np.vdot(own, own).real + 1e-6), 0, 1))

    def evidence(self) -> dict[str, JsonValue]:
        row, column = self.peak
        wave = complex(column, row - SIDE // 2) / SIDE / self.to_picture[0, 0]
        corners_xy = project(
            np.linalg.inv(self.still.homography) @ self.to_picture, np.array([[0, 0], [SIDE, SIDE]])
        )
        return {
            "box": np.sort(corners_xy / (WIDTH, HEIGHT), axis=0).clip(0, 1).round(3).ravel().tolist(),
            "period_px": 1 / max(abs(wave), 1 / SIDE),
            "angle_deg": float(np.degrees(np.angle(wave))),
        }

    def beside_its_spectrum(self) -> Rgb:
        half = spectrum_of(self.rgb)
        spectrum = cv2.normalize(
            np.hstack([np.roll(half[::-1, ::-1], 1, 0), half]), half, 0, 255, cv2.NORM_MINMAX
        )
        shown = cv2.resize(
            np.hstack([self.rgb, np.dstack([spectrum] * 3)]),
            None,
            fx=2,
            fy=2,
            interpolation=cv2.INTER_NEAREST,
        )
        row, column = self.peak
        cv2.circle(shown, (3 * SIDE + 2 * column, 2 * row), 12, (255, 210, 30), 2, cv2.LINE_AA)
        return shown


@dataclass(frozen=True)
class Texture:
    tiles: list[Tile]  # on the card
    display: Array  # a logit for each
    halftone: Array
    busyness: Array  # in logits too
    display_beside: Array  # logits of tiles round the card


def texture_of(card: TrackedCard) -> Texture | None:
    """None if the picture is smaller than a tile."""
    stills = [still for still in card.stills if min(still.picture.shape[:2]) >= SIDE]
    if not stills:
        return None
    places = (np.mgrid[:COLUMNS, :ROWS].T.reshape(-1, 2) + 0.9) / (COLUMNS + 0.8, ROWS + 0.8)
    tiles = []
    for index, place in enumerate([*places, *(BESIDE if card.scene else ())]):
        turn = index + index // COLUMNS
        still = stills[turn % len(stills)]
        is_large = still.width_px > LARGE_PX and min(still.picture.shape[:2]) >= 2 * SIDE
        tiles.append(Tile.cut(still, place, 1 + (is_large and turn % 2)))
    views = np.array([view_of(tile.rgb) for tile in tiles])
    display, halftone = logits_of("texture", views).T
    count = len(places)
    return Texture(
        tiles[:count],
        display[:count],
        halftone[:count],
        np.array([*map(_busyness, views[:count])]),
        display[count:],
    )


def _busyness(view: Array) -> float:
    """Cloth repeats as a grid does, but is coarse all over, where even a tile of text has plain parts."""
    green = view[..., 1].astype(np.float32)
    detail = cv2.resize(np.abs(green - cv2.blur(green, (5, 5))), (8, 8), interpolation=cv2.INTER_AREA)
    return max(2 * float(np.log(np.sort(detail, axis=None)[12] + 0.3)) + 1, 0)


def upper_mean(logits: Array, share: float) -> float:
    return float(np.sort(logits)[-max(1, round(share * len(logits))) :].mean())
