"""What a printer makes of a picture: dots of ink on paper, or dye on plastic."""

import cv2
import numpy as np
from numpy.random import Generator

from tiltproof.arrays import Array, Rgb

FINER = 2  # dots are drawn on a grid this much finer than the picture
SCREEN_ANGLES_DEG = (15, 75, 0, 45)  # cyan, magenta, yellow, black
LINES_PER_MM = (3.3, 6.7)  # 85 to 170 an inch
# How much red, green and blue each ink takes away. No real ink takes only one.
ABSORBED = np.array([[0.92, 0.3, 0.08], [0.12, 0.9, 0.42], [0.0, 0.07, 0.88], [0.93, 0.93, 0.93]], np.float32)


def laser_print(rng: Generator, picture: Rgb, px_per_mm: float, *, grey: bool = False) -> Rgb:
    """Clustered dots, on a grid at its own angle for each ink."""
    cycles_per_px = rng.uniform(*LINES_PER_MM) / px_per_mm / FINER
    y, x = np.indices((FINER * picture.shape[0], FINER * picture.shape[1]), np.float32)
    turn = rng.normal(0, 2)

    def screen(angle_deg: float) -> Array:
        along = 2 * np.pi * cycles_per_px * np.exp(1j * np.radians(angle_deg + turn))
        cosine, sine = float(along.real), float(along.imag)
        thresholds: Array = 0.5 + (np.cos(cosine * x + sine * y) + np.cos(cosine * y - sine * x)) / 4
        return thresholds

    return _inked(rng, picture, [screen(angle) for angle in SCREEN_ANGLES_DEG[3 * grey :]])


def inkjet_print(rng: Generator, picture: Rgb, px_per_mm: float, *, grey: bool = False) -> Rgb:
    """Scattered drops, too small to see one by one."""
    shape = FINER * picture.shape[0], FINER * picture.shape[1]

    def scatter() -> Array:
        white = rng.random(shape, np.float32)
        blue: Array = 0.5 + white - cv2.blur(white, (3, 3))
        return blue

    return _inked(rng, picture, [scatter() for _ in range(1 if grey else 4)], softness=8 / px_per_mm)


def plastic_print(rng: Generator, picture: Rgb, px_per_mm: float) -> Rgb:
    """Dye sublimation at 300 dots an inch: no halftone, but soft, and its colours a little out of line."""
    dot_px = px_per_mm * 25.4 / 300
    soft = cv2.GaussianBlur(picture, (0, 0), 0.7 * dot_px)
    shifts = (np.c_[np.eye(2), rng.normal(0, 0.4 * dot_px, 2)] for _ in range(3))
    panels = [
        cv2.warpAffine(panel, shift, picture.shape[1::-1], borderMode=cv2.BORDER_REPLICATE)
        for panel, shift in zip(cv2.split(soft), shifts, strict=True)
    ]
    return cv2.transform(cv2.merge(panels), np.diag(rng.uniform(0.92, 1.02, 3)))


def _inked(rng: Generator, picture: Rgb, thresholds: list[Array], softness: float = 0.25) -> Rgb:
    """Four thresholds print in colour, and one in black."""
    wanted = 1 - np.square(cv2.resize(picture, None, fx=FINER, fy=FINER) / np.float32(255))
    if len(thresholds) == 1:
        covers = [cv2.cvtColor(wanted, cv2.COLOR_RGB2GRAY)]
    else:
        black = np.square(wanted.min(axis=2))
        covers = [*(0.75 * (wanted[..., ink] - black) / (1.01 - black) for ink in range(3)), black]
    light = np.ones_like(wanted)
    for cover, threshold, absorbed in zip(covers, thresholds, ABSORBED[-len(covers) :], strict=True):
        dots = np.clip((cover * (1 + softness) - threshold) / softness, 0, 1)
        light *= 1 - dots[..., None] * absorbed
    # Paper spreads light sideways, and has fibres of its own.
    light = cv2.resize(
        cv2.GaussianBlur(light, (0, 0), 0.6), picture.shape[1::-1], interpolation=cv2.INTER_AREA
    )
    fibres = cv2.GaussianBlur(rng.standard_normal(picture.shape[:2], np.float32), (0, 0), 0.8)
    levels: Array = np.sqrt(light) * (1 + 0.025 * fibres[..., None])
    return cv2.convertScaleAbs(levels, alpha=rng.uniform(235, 252))
