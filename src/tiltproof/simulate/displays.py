"""A display's grid of sub-pixels, as a lens and a Bayer sensor see it."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import cv2
import numpy as np
from numpy.random import Generator

from tiltproof.arrays import Array
from tiltproof.simulate.sensor import DEMOSAICS, RESAMPLINGS, log_uniform, through_mosaic

CELL = 48  # samples across the smallest repeat of the grid


@dataclass(frozen=True, eq=False)
class Grid:
    """One display at one distance from one camera."""

    cell: Array  # (CELL, CELL, 3): the light of one repeat, whose mean is 1
    repeat_px: float  # on the sensor
    blur_px: float  # the lens's, on the sensor
    to_display: Array  # a homography about the picture's centre, in units of 1,000 sensor pixels
    barrel: float  # lens distortion, which bends the fringes
    shrink: float  # sensor pixels for each of the picture's
    demosaic: int
    resampling: int

    @classmethod
    def draw(cls, rng: Generator, shrink: float, pitch_px: float, blur_px: float) -> Self:
        """`pitch_px` is the size of a display's pixel on the sensor."""
        is_diamond = rng.random() < 0.35
        roll = rng.normal(0, rng.choice([0.02, 0.06, 0.3])) + rng.integers(2) * np.pi / 2
        to_display = np.eye(3)
        to_display[:2, :2] = cv2.getRotationMatrix2D((0, 0), np.degrees(roll), 1)[:, :2] * rng.uniform(
            0.95, 1.05, 2
        )
        to_display[2, :2] = rng.normal(0, 0.035, 2)
        return cls(
            _diamonds(rng) if is_diamond else _stripes(rng),
            pitch_px * (1 + is_diamond),
            blur_px,
            to_display,
            rng.normal(0, 0.004),
            shrink,
            int(rng.choice(DEMOSAICS)),
            int(rng.choice(RESAMPLINGS)),
        )

    def seen(self, size_wh: tuple[int, int], centre_xy: Array, zoom: float = 1) -> Array:
        """What a flat light of 1 comes to, in a part of the picture `centre_xy` pixels off its middle."""
        width, height = (2 * round(side * self.shrink / 2) for side in size_wh)
        # The map is smooth, so it is worked out coarsely. It reaches past the edges, for `resize`.
        nodes = np.mgrid[-1 : width // 8 + 2, -1 : height // 8 + 2].T * 8.0
        points = (nodes - (width / 2, height / 2) + centre_xy * self.shrink) / 1000
        points *= zoom * (1 + self.barrel * np.square(points).sum(axis=2, keepdims=True))
        repeats = cv2.perspectiveTransform(points, self.to_display) * 1000 / self.repeat_px
        repeats = (repeats - np.floor(repeats[0, 0])).astype(np.float32)
        repeats = cv2.resize(repeats, None, fx=8, fy=8)[8 : 8 + height, 8 : 8 + width]
        places = (repeats - np.floor(repeats)) * CELL
        light = cv2.remap(self._blurred_cell, places, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_WRAP)
        return cv2.resize(through_mosaic(light, self.demosaic), size_wh, interpolation=self.resampling)

    @cached_property
    def _blurred_cell(self) -> Array:
        across = np.fft.fftfreq(CELL, 1 / CELL) / self.repeat_px  # cycles for each sensor pixel
        # A lens passes a little of even fine detail, and each site averages over its own area.
        lens = (1 + (2 * np.pi * self.blur_px * np.hypot(across, across[:, None])) ** 2 / 4) ** -2
        passed = lens * np.outer(np.sinc(0.9 * across), np.sinc(0.9 * across))
        spectrum = np.fft.fft2(self.cell, axes=(0, 1)) * passed[..., None]
        return np.fft.ifft2(spectrum, axes=(0, 1)).real.astype(np.float32, order="C")


def _stripes(rng: Generator) -> Array:
    """An LCD: three bars side by side, in a black matrix."""
    y, x = np.indices((CELL, CELL)) / CELL
    lit = (x * 3 % 1 < rng.uniform(0.65, 0.92)) & (y < rng.uniform(0.6, 0.92))
    return _levelled(rng, np.dstack([lit & (np.floor(x * 3) == bar) for bar in range(3)]))


def _diamonds(rng: Generator) -> Array:
    """An OLED: two pixels each way share two red dots, two blue and four green."""
    y, x = np.indices((CELL, CELL)) / CELL

    def dots(centres: list[tuple[float, float]], radius: float) -> Array:
        gaps = (np.abs((x - cx + 0.5) % 1 - 0.5) + np.abs((y - cy + 0.5) % 1 - 0.5) for cx, cy in centres)
        lit: Array = np.min(list(gaps), axis=0) < radius * rng.uniform(0.8, 1.2)
        return lit

    greens = [(cx, cy) for cx in (0.25, 0.75) for cy in (0.25, 0.75)]
    layers = dots([(0, 0), (0.5, 0.5)], 0.16), dots(greens, 0.1), dots([(0.5, 0), (0, 0.5)], 0.2)
    return _levelled(rng, np.dstack(layers))


def _levelled(rng: Generator, cell: Array) -> Array:
    """A sensor's colour filters overlap, so each sees some of the other sub-pixels."""
    own = cell / cell.mean(axis=(0, 1))
    overlap = log_uniform(rng, 0.15, 0.6)
    levelled: Array = (1 - overlap) * own + overlap * own.mean(axis=2, keepdims=True)
    return levelled
