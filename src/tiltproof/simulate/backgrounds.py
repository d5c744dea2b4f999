"""What a document may be lying on."""

import cv2
import numpy as np

from tiltproof.arrays import Array, Rgb
from tiltproof.simulate.strokes import (
    blend,
    fill,
    flat,
    mix,
    nonsense,
    oval,
    random_colour,
    rectangle,
    smooth_noise,
    stroke,
    write,
)


def draw_background(rng: np.random.Generator, size_wh: tuple[int, int]) -> Rgb:
    surfaces = (_wood, _pale_table, _stone, _fabric, _keyboard, _newsprint, _clutter)
    return surfaces[rng.integers(len(surfaces))](rng, size_wh)


def _wood(rng: np.random.Generator, size_wh: tuple[int, int]) -> Rgb:
    light = random_colour(rng, (0.25, 0.8), (0.35, 0.9), (0.03, 0.11))
    octaves = [(2, 14), (4, 70), (9, 220)] if rng.random() < 0.5 else [(14, 2), (70, 4), (220, 9)]
    grain = np.mean([smooth_noise(rng, cells, size_wh) for cells in octaves], 0)
    dark = mix(light, (30, 15, 5), rng.uniform(0.3, 0.8))
    return blend(flat(light, size_wh), flat(dark, size_wh), grain)


def _pale_table(rng: np.random.Generator, size_wh: tuple[int, int]) -> Rgb:
    first, second = (flat(random_colour(rng, (0, 0.1), (0.72, 0.96)), size_wh) for _ in range(2))
    return blend(first, second, smooth_noise(rng, (3, 3), size_wh))


def _stone(rng: np.random.Generator, size_wh: tuple[int, int]) -> Rgb:
    first = random_colour(rng, (0, 0.6), (0.1, 0.85))
    second = mix(first, random_colour(rng, (0, 0.5)), rng.uniform(0.2, 1))
    octaves = np.array([smooth_noise(rng, (cells, cells), size_wh) for cells in (5, 18, 60, 200)])
    mottle = np.tensordot(rng.dirichlet(np.ones(4)).astype(np.float32), octaves, 1)
    return blend(flat(first, size_wh), flat(second, size_wh), mottle)


def _fabric(rng: np.random.Generator, size_wh: tuple[int, int]) -> Rgb:
    """Stripes, checks or dots."""
    period = max(4, round(max(size_wh) * rng.uniform(0.01, 0.18)))
    tile = flat(random_colour(rng, (0, 0.7), (0.15, 0.95)), (period, period))
    stripe = rectangle(0, 0, 1, rng.uniform(0.1, 0.5))
    for motif in (stripe, stripe[:, ::-1], oval(0.6, 0.6, 0.25, 0.25)):
        if rng.random() < 0.6:
            fill(tile, motif * period, random_colour(rng, (0, 0.8), (0.1, 0.95)))
    turn = cv2.getRotationMatrix2D((0, 0), rng.uniform(0, 180), 1)
    cloth = cv2.warpAffine(tile, turn, size_wh, borderMode=cv2.BORDER_WRAP)
    return blend(cloth, flat((0, 0, 0), size_wh), 0.3 * smooth_noise(rng, (6, 6), size_wh))


def _keyboard(rng: np.random.Generator, size_wh: tuple[int, int]) -> Rgb:
    dark = rng.random() < 0.75
    key = random_colour(rng, (0, 0.2), (0.1, 0.25) if dark else (0.75, 0.95))
    legend = (220, 220, 220) if dark else (40, 40, 40)
    picture = flat(mix(key, (0, 0, 0), 0.6), size_wh)
    pitch = max(size_wh) * rng.uniform(0.06, 0.13)
    for y in np.arange(0, size_wh[1] + pitch, pitch):
        for x in np.arange(-rng.random() * pitch, size_wh[0] + pitch, pitch):
            fill(picture, oval(x, y, 0.43 * pitch, 0.43 * pitch, 8), key)
            write(picture, nonsense(rng, 1), (x - 0.25 * pitch, y), 0.28 * pitch, legend)
    return _askew(rng, picture)


def _newsprint(rng: np.random.Generator, size_wh: tuple[int, int]) -> Rgb:
    picture = flat(random_colour(rng, (0, 0.15), (0.7, 0.95), (0.08, 0.16)), size_wh)
    ink = random_colour(rng, (0, 0.2), (0.05, 0.35))
    column, body = max(size_wh) * rng.uniform((0.2, 0.012), (0.6, 0.026))
    for x in np.arange(-rng.random() * column, size_wh[0], column):
        y = 0.0
        while y < size_wh[1]:
            if rng.random() < 0.04:
                tall = column * rng.uniform(0.3, 0.8)
                fill(
                    picture, rectangle(x, y + body, x + 0.9 * column, y + tall), random_colour(rng, (0, 0.6))
                )
                y += tall
            size = body * (rng.uniform(2, 4) if rng.random() < 0.08 else 1)
            y += 1.25 * size
            write(picture, nonsense(rng, int(1.7 * column / size) + 1).capitalize(), (x, y), size, ink)
    return _askew(rng, picture)


def _clutter(rng: np.random.Generator, size_wh: tuple[int, int]) -> Rgb:
    """Papers, pens, cables and oddments on a desk."""
    picture = (_wood, _pale_table, _stone)[rng.integers(3)](rng, size_wh)
    span = max(size_wh)
    for _ in range(rng.integers(5, 35)):
        centre_xy, colour = rng.random(2) * size_wh, random_colour(rng)
        if rng.random() < 0.25:
            bends = rng.normal(0, 0.3 * span, (3, 2))
            cable = np.vander(np.linspace(-1, 1, 30), 4)[:, :3] @ bends
            stroke(picture, cable + centre_xy, mix(colour, (0, 0, 0), 0.7), span * rng.uniform(0.003, 0.012))
            continue
        half_width, half_height = span * rng.uniform((0.02, 0.008), (0.2, 0.08))
        outline = _turned(rng, oval(0, 0, half_width, half_height, rng.choice([2, 4, 30]))) + centre_xy
        fill(picture, outline + 0.004 * span, mix(colour, (0, 0, 0), 0.7))
        fill(picture, outline, colour)
    return picture


def _turned(rng: np.random.Generator, points_xy: Array) -> Array:
    turned: Array = points_xy @ cv2.getRotationMatrix2D((0, 0), rng.uniform(0, 360), 1)[:, :2]
    return turned


def _askew(rng: np.random.Generator, picture: Rgb) -> Rgb:
    height, width = picture.shape[:2]
    turn = cv2.getRotationMatrix2D((width / 2, height / 2), rng.normal(0, 15), 1)
    return cv2.warpAffine(picture, turn, (width, height), borderMode=cv2.BORDER_REFLECT)
