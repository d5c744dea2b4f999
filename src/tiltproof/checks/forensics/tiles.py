"""Small squares of a picture at its own resolution, as the texture network takes them."""

import cv2
import numpy as np

from tiltproof.arrays import Array, Rgb
from tiltproof.document.canvas import halve

SIDE = 128
LEVELS_PER_NEPER = 14  # of the stored spectrum

_TAPER = np.hanning(SIDE + 2)[1:-1].astype(np.float32)
_WINDOW = np.outer(_TAPER, _TAPER) / (_TAPER @ _TAPER)


def waves_of(tile: Rgb) -> Array:
    """(SIDE, SIDE / 2) complex: the luminance's spectrum, with frequency 0 in the middle of the left edge."""
    grey = cv2.cvtColor(tile, cv2.COLOR_RGB2GRAY).astype(np.float32)
    return np.fft.fftshift(np.fft.rfft2((grey - grey.mean()) * _WINDOW), axes=0)[:, : SIDE // 2]


def spectrum_of(tile: Rgb) -> Array:
    """The logarithm of its power, as uint8. A display's grid shows as narrow peaks."""
    power: Array = np.log1p(10 * np.square(np.abs(waves_of(tile))))
    return cv2.convertScaleAbs(power, alpha=LEVELS_PER_NEPER)


def view_of(tile: Rgb) -> Array:
    """(SIDE / 2, SIDE / 2, 5) uint8: the tile halved, for colour fringes, and both halves of its spectrum."""
    spectrum = spectrum_of(tile)
    return np.dstack([halve(tile), spectrum[: SIDE // 2], spectrum[SIDE // 2 :]])
