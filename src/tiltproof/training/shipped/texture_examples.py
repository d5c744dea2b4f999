"""Tiles for the texture network. Any picture may show through a display, so only the grid tells."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from numpy.random import Generator
from skimage import data as samples

from tiltproof.arrays import Array, Rgb
from tiltproof.checks.forensics.tiles import SIDE, view_of
from tiltproof.datasets.outlines import HELD_OUT_TYPES, read_phone_frames
from tiltproof.simulate.backgrounds import draw_background
from tiltproof.simulate.displays import Grid
from tiltproof.simulate.documents import draw_document
from tiltproof.simulate.printers import inkjet_print, laser_print
from tiltproof.simulate.sensor import RESAMPLINGS, denoised, log_uniform, processed
from tiltproof.simulate.strokes import smooth_noise
from tiltproof.training.shipped.recipe import FIRST_DESIGN, UNKNOWN

SAMPLE_PHOTOS = (
    "astronaut",
    "chelsea",
    "coffee",
    "rocket",
    "brick",
    "grass",
    "gravel",
)  # CC0 or public domain


@dataclass(frozen=True)
class Stock:
    real: Sequence[Rgb]  # which may show printed mock-ups
    drawn: Sequence[Rgb]
    grids: Sequence[Array]  # float16 (SIDE, SIDE, 3): departures from flat, of unit size

    @classmethod
    def gather(cls, data: Path, grids: int) -> "Stock":
        rng = np.random.default_rng(0)
        frames = (frame for frame in read_phone_frames(data) if frame.document_type not in HELD_OUT_TYPES)
        real = [_smaller(rng, frame.load()) for frame in frames]
        photos = [getattr(samples, name)() for name in SAMPLE_PHOTOS]
        real += 6 * [photo if photo.ndim == 3 else np.dstack([photo] * 3) for photo in photos]
        drawn = [
            draw_document(FIRST_DESIGN + n, n, back=n % 5 == 0, width_px=int(rng.integers(560, 1100))).rgb
            for n in range(300)
        ]
        drawn += [draw_background(rng, (640, 640)) for _ in range(100)]
        return cls(real, drawn, [_grid(rng) for _ in range(grids)])

    def example(self, rng: Generator) -> tuple[Array, Array]:
        """A view, and whether it shows a display and a halftone."""
        is_real = rng.random() < 0.62
        pictures = self.real if is_real else self.drawn
        tile = _cut(rng, pictures[int(rng.integers(len(pictures)))], is_real)
        halftone = UNKNOWN if is_real else 0.0
        if rng.random() < (0.02 if is_real else 0.2):
            printer = laser_print if rng.random() < 0.8 else inkjet_print
            tile = printer(rng, tile, log_uniform(rng, 7, 30), grey=rng.random() < 0.3)
            halftone = 1.0
        levels = _recoloured(rng, tile)
        if rng.random() < 0.3:
            levels *= 1 + _weave(rng)
        is_display = halftone != 1 and rng.random() < 0.5
        seen = self._through_display(rng, levels) if is_display else processed(rng, levels)
        if seen is None:
            return self.example(rng)
        return view_of(seen), np.array([is_display, halftone], np.float32)

    def _through_display(self, rng: Generator, levels: Array) -> Rgb | None:
        """None if smoothing and JPEG left too little of the grid: such a label would only teach noise."""
        grid = self.grids[int(rng.integers(len(self.grids)))].astype(np.float32)
        grid = (grid.swapaxes(0, 1) if rng.random() < 0.5 else grid)[:: rng.choice([1, -1])]
        patchy = 1 - rng.uniform(0, 0.8) * smooth_noise(rng, (3, 3), (SIDE, SIDE))[..., None]
        faintest = 0.3 + 0.08 * float(np.abs(np.diff(levels[..., 1])).mean())  # busy pictures hide more
        added = (levels + 20) * grid * (patchy * faintest * log_uniform(rng, 2, 30) / (levels.mean() + 20))
        seen = processed(rng, levels + added)
        return seen if np.mean((seen - levels) * added) / added.std() > faintest else None


def _grid(rng: Generator) -> Array:
    shrink = rng.choice([1, rng.uniform(1, 2), rng.uniform(2, 4)])
    # A pitch near the sensor's or the picture's own gives the broad fringes that everyone knows.
    resonant_px = rng.choice([1, 2, shrink]) * rng.normal(1, 0.06)
    pitch_px = resonant_px if rng.random() < 0.3 else log_uniform(rng, 0.9, 9)
    grid = Grid.draw(rng, shrink, pitch_px, log_uniform(rng, 0.3, 1.2))
    seen = grid.seen((SIDE + 4, SIDE + 4), rng.normal(0, 700 / shrink, 2))[2:-2, 2:-2]
    departure = denoised(rng, seen)
    departure -= cv2.GaussianBlur(departure, (0, 0), 16)
    return np.asarray(departure / (departure.std() + 1e-6), np.float16)


def _smaller(rng: Generator, frame: Rgb) -> Rgb:
    scale = 0.5 if max(frame.shape) > 2000 and rng.random() < 0.7 else 1
    return cv2.resize(frame, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)


def _cut(rng: Generator, picture: Rgb, is_real: bool) -> Rgb:
    scale = rng.choice(
        [1, log_uniform(rng, 0.5, 1), log_uniform(rng, 1, 4 if is_real else 1.6)], p=[0.3, 0.15, 0.55]
    )
    side = min(round((SIDE + 32) * scale), *picture.shape[:2])
    top, left = rng.integers(np.array(picture.shape[:2]) - side + 1)
    square = picture[top : top + side, left : left + side]
    square = cv2.resize(square, (SIDE + 32,) * 2, interpolation=int(rng.choice(RESAMPLINGS[:3])))
    if not is_real:
        turn = cv2.getRotationMatrix2D((80, 80), rng.normal(0, 5), 1)
        square = cv2.GaussianBlur(cv2.warpAffine(square, turn, square.shape[:2]), (0, 0), rng.uniform(0.2, 1))
    return np.ascontiguousarray(np.rot90(square[16:-16, 16:-16], int(rng.integers(4))))


def _recoloured(rng: Generator, tile: Rgb) -> Array:
    saturation = log_uniform(rng, 0.6, 2)
    mixing = (saturation * np.eye(3) + (1 - saturation) / 3)[rng.permutation(3)]
    gains = np.exp(rng.normal(0, rng.choice([0.05, 0.3]), (3, 1))) * log_uniform(rng, 0.35, 1.25)
    return np.clip(cv2.transform(tile.astype(np.float32), gains * mixing), 0, 255)


def _weave(rng: Generator) -> Array:
    """Cloth, mesh and ribbing repeat too, but less exactly than a display."""
    y, x = np.indices((SIDE, SIDE), np.float32)
    period, angle = log_uniform(rng, 2.6, 24), rng.uniform(0, np.pi)
    threads = np.zeros((SIDE, SIDE), np.float32)
    for turn in (0, np.pi / 2)[: rng.integers(1, 3)]:
        cells = int(rng.integers(3, 14))
        astray = smooth_noise(rng, (cells, cells), (SIDE, SIDE)) * log_uniform(rng, 1.2, 9)
        along = (np.cos(angle + turn) * x + np.sin(angle + turn) * y) * 2 * np.pi / period
        threads += np.tanh(rng.uniform(0.7, 3) * np.cos(along * rng.uniform(0.8, 1.2) + astray))
    fibres = cv2.GaussianBlur(rng.standard_normal((SIDE, SIDE), np.float32), (0, 0), 0.3 + period / 10)
    fibres *= rng.uniform(0.2, 1) / fibres.std()
    extent = np.clip(20 * (smooth_noise(rng, (2, 2), (SIDE, SIDE)) - rng.uniform(-0.3, 0.5)), 0, 1)
    weave: Array = (log_uniform(rng, 0.015, 0.25) * (threads * (1 + 0.6 * fibres) + fibres) * extent)[
        ..., None
    ]
    return weave
