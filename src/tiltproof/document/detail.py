"""Comparing pictures by their detail, whatever the light on them."""

import cv2
import numpy as np

from tiltproof.arrays import Array


def band_passed(picture: Array, fine: float, coarse: float) -> Array:
    passed: Array = cv2.GaussianBlur(picture, (0, 0), fine) - cv2.GaussianBlur(picture, (0, 0), coarse)
    return passed


def correlation(first: Array, second: Array) -> float:
    """Of two pictures whose mean is about zero."""
    first, second = first.ravel(), second.ravel()
    return float(first.dot(second) / np.sqrt(first.dot(first) * second.dot(second) + 1e-9))


def darkest_channel(colours: Array) -> Array:
    darkest: Array = np.minimum(np.minimum(colours[..., 0], colours[..., 1]), colours[..., 2])
    return darkest
