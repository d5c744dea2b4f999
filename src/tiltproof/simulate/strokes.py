"""Colours, smooth noise, shapes and nonsense text, from which fictional things are drawn."""

import colorsys
from typing import TypeAlias

import cv2
import numpy as np

from tiltproof.arrays import Array, Rgb

# Red, green and blue, 0 to 255.
Colour: TypeAlias = tuple[float, ...]

SUBPIXEL_BITS = 4
ONSETS = "B C D F G H J K L M N P R S T V Z BR KR ST SL TR"
VOWELS = "AAEEIIOOUY"


def random_colour(
    rng: np.random.Generator,
    saturation: tuple[float, float] = (0, 1),
    value: tuple[float, float] = (0, 1),
    hue: tuple[float, float] = (0, 1),
) -> Colour:
    rgb = colorsys.hsv_to_rgb(rng.uniform(*hue) % 1, rng.uniform(*saturation), rng.uniform(*value))
    return tuple(255 * channel for channel in rgb)


def skin_colour(rng: np.random.Generator) -> Colour:
    return random_colour(rng, (0.2, 0.55), (0.4, 0.98), (0.02, 0.09))


def mix(first: Colour, second: Colour, share: float) -> Colour:
    return tuple(a + share * (b - a) for a, b in zip(first, second, strict=True))


def flat(colour: Colour, size_wh: tuple[int, int]) -> Rgb:
    picture = np.empty((size_wh[1], size_wh[0], 3), np.uint8)
    return cv2.rectangle(picture, (0, 0), size_wh, colour, cv2.FILLED)


def smooth_noise(rng: np.random.Generator, cells_wh: tuple[int, int], size_wh: tuple[int, int]) -> Array:
    """(height, width) float32, about 0 to 1, with `cells_wh` independent values across and down."""
    return cv2.resize(rng.random(cells_wh[::-1], np.float32), size_wh, interpolation=cv2.INTER_CUBIC)


def blend(under: Rgb, over: Rgb, alpha: Array) -> Rgb:
    """`alpha` is (height, width) float32, 0 to 1."""
    return cv2.blendLinear(under, over, 1 - alpha, alpha)


def fill(picture: Array, points_xy: Array, colour: Colour) -> None:
    cv2.fillPoly(picture, [_fixed_point(points_xy)], colour, cv2.LINE_AA, SUBPIXEL_BITS)


def stroke(picture: Array, points_xy: Array, colour: Colour, width_px: float = 1) -> None:
    thickness = max(1, round(width_px))
    cv2.polylines(picture, [_fixed_point(points_xy)], False, colour, thickness, cv2.LINE_AA, SUBPIXEL_BITS)


def oval(x: float, y: float, half_width: float, half_height: float, squareness: float = 2) -> Array:
    """A closed superellipse: an ellipse at `squareness` 2, nearly a rectangle at 10."""
    angle = np.linspace(0, 2 * np.pi, 41)
    circle = np.stack([np.cos(angle), np.sin(angle)], 1)
    outline: Array = np.sign(circle) * np.abs(circle) ** (2 / squareness) * (half_width, half_height) + (x, y)
    return outline


def rectangle(left: float, top: float, right: float, bottom: float) -> Array:
    return np.array([[left, top], [right, top], [right, bottom], [left, bottom]])


def write(
    picture: Rgb,
    text: str,
    baseline_xy: tuple[float, float],
    size_px: float,
    colour: Colour,
    weight: int = 400,
    face: str = "sans",
) -> None:
    origin = round(baseline_xy[0]), round(baseline_xy[1])
    font = cv2.FontFace(face)  # threads that shared one would change each other's size and weight
    cv2.putText(picture, text, origin, colour, font, max(4, round(size_px)), weight)


def nonsense(rng: np.random.Generator, letters: int | np.integer) -> str:
    """Pronounceable upper-case words, at most `letters` long in all."""
    onsets = ONSETS.split()
    syllables = (
        onsets[pick % len(onsets)] + VOWELS[pick // 100 % len(VOWELS)] + " " * (pick > 7500)
        for pick in rng.integers(10_000, size=letters // 2 + 1).tolist()
    )
    return "".join(syllables)[:letters].strip()


def digits(rng: np.random.Generator, count: int) -> str:
    return "".join(map(str, rng.integers(10, size=count)))


def _fixed_point(points_xy: Array) -> Array:
    return np.asarray(np.rint(points_xy * 2**SUBPIXEL_BITS), np.int32)
