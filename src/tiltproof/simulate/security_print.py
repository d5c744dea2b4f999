"""What is printed under a fictional document's text: tints, guilloches and emblems."""

import cv2
import numpy as np

from tiltproof.arrays import Array, Rgb
from tiltproof.simulate.strokes import (
    Colour,
    fill,
    mix,
    nonsense,
    oval,
    random_colour,
    rectangle,
    stroke,
    write,
)


def draw_security_print(rng: np.random.Generator, size_wh: tuple[int, int]) -> Rgb:
    width, height = size_wh
    saturation = (0.02, rng.choice([0.1, 0.2, 0.35]))
    tints = [random_colour(rng, saturation, (0.82, 0.97)) for _ in range(3)]
    cells = np.array(tints, np.uint8)[rng.integers(3, size=(rng.integers(1, 4), rng.integers(1, 6)))]
    picture = cv2.resize(cells, size_wh, interpolation=cv2.INTER_CUBIC)

    def pale_ink() -> Colour:
        return mix(tints[0], random_colour(rng, (0.3, 0.9), (0.3, 0.8)), rng.uniform(0.12, 0.4))

    for _ in range(rng.integers(3)):
        fill(picture, rosette(rng, rng.random(2) * size_wh, rng.uniform(0.1, 0.45) * height), pale_ink())
    if rng.random() < 0.3:
        start, span = rng.choice([0, 0.7, rng.random()]), rng.uniform(0.05, 0.3)
        band = rectangle(0, start, 1, start + span)
        fill(picture, (band if rng.random() < 0.65 else band[:, ::-1]) * size_wh, pale_ink())
    for _ in range(rng.integers(3)):
        _draw_waves(rng, picture, pale_ink())
    for _ in range(rng.integers(3)):
        centre_xy, ink = rng.random(2) * size_wh, pale_ink()
        outline = rosette(rng, np.zeros(2), rng.uniform(0.15, 0.5) * height)
        for scale in np.linspace(0.3, 1, 9):
            stroke(picture, outline * scale + centre_xy, ink, width / 960)
    if rng.random() < 0.3:
        line, ink, top = nonsense(rng, 12) * 16, pale_ink(), rng.random()
        for row in range(rng.integers(1, 8)):
            write(picture, line, (0, (top + 0.025 * row) * height), 0.02 * height, ink)
    return picture


def draw_emblem(rng: np.random.Generator, picture: Rgb, centre_xy: Array, radius_px: float) -> None:
    """A flag or a seal."""
    ink, second = random_colour(rng, (0.4, 1), (0.2, 0.8)), random_colour(rng, (0, 0.8), (0.7, 1))
    if rng.random() < 0.5:
        fill(picture, rectangle(-1.3, -0.85, 1.3, 0.85) * radius_px + centre_xy, ink)
    else:
        fill(picture, rosette(rng, centre_xy, radius_px), ink)
    stroke(picture, rosette(rng, centre_xy, 0.6 * radius_px), second, radius_px / 12)
    fill(picture, oval(0, 0, 0.2, 0.25) * radius_px + centre_xy, second)


def rosette(rng: np.random.Generator, centre_xy: Array, radius_px: float) -> Array:
    angle = np.linspace(0, 2 * np.pi, 160)
    lobes, depth = rng.integers(2, 14, 2), rng.uniform(0.03, 0.2, 2)
    radius = radius_px * (0.8 + depth @ np.cos(np.outer(lobes, angle + rng.uniform(0, np.pi))))
    outline: Array = centre_xy + np.stack([radius * np.cos(angle), radius * np.sin(angle)], 1)
    return outline


def _draw_waves(rng: np.random.Generator, picture: Rgb, ink: Colour) -> None:
    height, width = picture.shape[:2]
    along = np.linspace(0, 1, 60)
    cycles, amplitude, drift, slope = rng.uniform((1, 0.01, 0, -0.2), (6, 0.08, 0.5, 0.2))
    upright = rng.random() < 0.25
    for index, offset in enumerate(np.linspace(-0.1, 1.1, rng.integers(20, 55))):
        across = (
            offset + slope * (along - 0.5) + amplitude * np.sin(2 * np.pi * cycles * along + drift * index)
        )
        curve = np.stack([across, along] if upright else [along, across], 1)
        stroke(picture, curve * (width, height), ink, width / 960)
