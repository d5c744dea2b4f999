"""Procedural head-and-shoulders portraits of nobody."""

import cv2
import numpy as np

from tiltproof.arrays import Rgb
from tiltproof.simulate.strokes import (
    Colour,
    blend,
    fill,
    flat,
    mix,
    oval,
    random_colour,
    skin_colour,
    smooth_noise,
    stroke,
)

BLACK = (0, 0, 0)
WHITE = (240, 238, 235)


def draw_portrait(holder_seed: int, size_wh: tuple[int, int]) -> Rgb:
    """The same seed gives the same person at any size."""
    rng = np.random.default_rng([holder_seed, 1])
    width, height = size_wh
    picture = flat(random_colour(rng, (0, 0.2), (0.72, 0.98)), size_wh)
    skin = skin_colour(rng)
    hair = random_colour(rng, (0.1, 0.6), (0.05, 0.3) if rng.random() < 0.7 else (0.3, 0.75), (0.03, 0.12))
    centre_xy = rng.normal((0.5, 0.45), 0.015) * size_wh
    half_wh = rng.uniform(0.9, 1.15) * rng.uniform((0.25, 0.27), (0.29, 0.3)) * size_wh

    def shape(x: float, y: float, across: float, down: float, colour: Colour, squareness: float = 2) -> None:
        """An oval in the head's own frame, where the face spans -1 to 1."""
        fill(picture, oval(x, y, across, down, squareness) * half_wh + centre_xy, colour)

    if rng.random() < 0.45:
        shape(0, 0.3, rng.uniform(1.2, 1.5), rng.uniform(1.3, 1.6), hair, 2.6)
    shape(0, 2.3, rng.uniform(1.8, 2.4), rng.uniform(1.0, 1.2), random_colour(rng, (0, 0.6), (0.05, 0.8)))
    shape(0, 1, 0.55, rng.uniform(0.5, 0.7), mix(skin, BLACK, 0.2), 2.5)
    shape(0, -0.4, rng.uniform(1.05, 1.25), rng.uniform(0.7, 0.95), hair)
    for side in (-1, 1):
        shape(side, 0.05, 0.13, 0.2, mix(skin, BLACK, 0.12))
    shape(0, 0.05, 0.98, 0.97, mix(skin, BLACK, 0.15), 2.2)
    shape(rng.normal(0, 0.05), 0.03, 0.82, 0.88, skin, 2.2)
    if rng.random() < 0.2:
        shape(0, 0.72, 0.66, 0.33, mix(skin, hair, rng.uniform(0.4, 0.9)))
    shape(0.05, 0.22, 0.15, 0.19, mix(skin, BLACK, 0.18))
    picture = cv2.GaussianBlur(picture, (0, 0), 0.015 * width)

    shape(rng.normal(0, 0.2), -0.88, rng.uniform(0.6, 0.9), rng.uniform(0.15, 0.35), hair)
    eye_x, eye_y, brow = rng.uniform((0.36, -0.14, 0.025), (0.46, -0.04, 0.055))
    iris, glasses = random_colour(rng, (0.3, 0.7), (0.1, 0.4)), rng.random() < 0.15
    for side in (-1, 1):
        shape(side * eye_x, eye_y - 0.18, 0.24, brow, mix(hair, BLACK, 0.3))
        shape(side * eye_x, eye_y - 0.015, 0.2, 0.075, mix(skin, BLACK, 0.6))
        shape(side * eye_x, eye_y, 0.17, 0.055, mix(WHITE, skin, 0.3))
        shape(side * eye_x, eye_y, 0.085, 0.065, iris)
        shape(side * 0.11, 0.35, 0.06, 0.03, mix(skin, BLACK, 0.55))
        if glasses:
            stroke(picture, oval(side * eye_x, eye_y, 0.33, 0.18, 3) * half_wh + centre_xy, iris, width / 90)
    mouth_y, mouth = rng.uniform((0.56, 0.26), (0.64, 0.4))
    shape(0, mouth_y, mouth, rng.uniform(0.05, 0.09), mix(skin, (150, 40, 50), rng.uniform(0.4, 0.7)))
    shape(0, mouth_y, mouth, 0.012, mix(skin, BLACK, 0.6))

    shade = 0.14 * smooth_noise(rng, (3, 3), size_wh) + 0.07 * smooth_noise(rng, (40, 24), size_wh)
    return cv2.GaussianBlur(blend(picture, flat(BLACK, size_wh), shade), (0, 0), 0.3 + height / 600)
