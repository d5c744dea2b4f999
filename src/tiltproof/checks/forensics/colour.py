"""How much colour a document's print has of its own, whatever the colour of the light."""

import cv2
import numpy as np

from tiltproof.arrays import Array, Rgb
from tiltproof.document.detail import blobs_from_the_rim

SMALL_WH = (128, 80)
LIGHT_PX = 21  # lamps and shadows change colour more slowly than this
STRONG_CAST = 0.12  # cameras bend a light this coloured by as much as a pale print's own colour
INTRUDER = 0.07
_TO_OPPONENTS = np.array([[1 / 3, 1 / 3, 1 / 3], [0.7, -0.7, 0], [-0.25, -0.25, 0.5]], np.float32)


def colourfulness(card: Rgb) -> float | None:
    """What brightness leaves unexplained of its colour, in percent of the paper's level. None if blank."""
    small = cv2.resize(card, SMALL_WH, interpolation=cv2.INTER_AREA)[3:-3, 4:-4]
    level, reddish, bluish = cv2.split(cv2.transform(small.astype(np.float32), _TO_OPPONENTS))
    tint = (reddish + 1j * bluish) / (level + 10)
    cast = complex(np.median(tint.real), np.median(tint.imag)) + 1e-6
    shown = (small.min(axis=2) < 245) & (level > 2) & ~_intruders(np.abs(tint - cast), abs(cast), level)
    if shown.mean() < 0.1 or level[shown].std() < 1.5:
        return None
    weight = shown + np.float32(1e-3)
    total = _smoothed(weight)

    def around(values: Array) -> Array:
        mean: Array = _smoothed(values * weight) / total
        return mean

    mean_level = around(level)
    variance = around(level * level) - mean_level**2

    def unexplained(colour: Array) -> Array:
        mean = around(colour)
        slope = (around(colour * level) - mean * mean_level + 20 * mean / (mean_level + 10)) / (variance + 20)
        left: Array = colour - mean - slope * (level - mean_level)
        return left

    own = (unexplained(reddish) + 1j * unexplained(bluish)) * abs(cast) / cast
    strength = abs(cast) / STRONG_CAST
    trusted = np.hypot(own.real / (1 + strength**2), own.imag / np.hypot(1, strength / 2))
    return float(100 * np.quantile(trusted[shown], 0.97) / (np.quantile(level, 0.75) + 40))


def _smoothed(values: Array) -> Array:
    return cv2.blur(cv2.blur(values, (LIGHT_PX, LIGHT_PX)), (LIGHT_PX, LIGHT_PX))


def _intruders(off_cast: Array, cast: float, level: Array) -> Array:
    """Fingers, and anything else of another colour that reaches in from the edge."""
    odd = ((off_cast > INTRUDER + 0.3 * cast) | (level < 2)).astype(np.uint8)
    blobs = blobs_from_the_rim(cv2.morphologyEx(odd, cv2.MORPH_OPEN, np.ones((5, 5), np.uint8)))
    return cv2.dilate(blobs, np.ones((9, 9), np.uint8)) > 0
