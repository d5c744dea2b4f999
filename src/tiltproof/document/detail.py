"""Comparing pictures by their detail, whatever the light on them."""

import cv2
import numpy as np

from tiltproof.arrays import Array, Box


def band_passed(picture: Array, fine: float, coarse: float) -> Array:
    passed: Array = cv2.GaussianBlur(picture, (0, 0), fine) - cv2.GaussianBlur(picture, (0, 0), coarse)
    return passed


def correlation(first: Array, second: Array) -> float:
    """Of two pictures whose mean is about zero."""
    first, second = first.ravel(), second.ravel()
    return float(first.dot(second) / np.sqrt(first.dot(first) * second.dot(second) + 1e-9))


def nearby_peak(values: Array, reach: int, smoothing: int) -> Array:
    """The highest value round each pixel, as a smooth map. Both sizes are a window's side."""
    return cv2.blur(cv2.dilate(values, np.ones((reach, reach), np.uint8)), (smoothing, smoothing))


def darkest_channel(colours: Array) -> Array:
    darkest: Array = np.minimum(np.minimum(colours[..., 0], colours[..., 1]), colours[..., 2])
    return darkest


def blobs_from_the_rim(mask: Array) -> Array:
    """The parts of a uint8 mask that touch its edge."""
    blobs: Array = cv2.connectedComponents(mask)[1]
    rim = np.concatenate([blobs[0], blobs[-1], blobs[:, 0], blobs[:, -1]])
    reaches_in = np.bincount(rim, minlength=blobs.max() + 1) > 0
    reaches_in[0] = False
    return reaches_in[blobs].astype(np.uint8)


def box_of_peak(values: Array, level: float) -> Box:
    """Round the highest value and all that joins it at `level` or above, as fractions of the map."""
    x, y = cv2.minMaxLoc(values)[3]
    blobs = cv2.connectedComponents((values >= level).astype(np.uint8))[1]
    left, top, width, height = cv2.boundingRect((blobs == blobs[y, x]).astype(np.uint8))
    down, across = values.shape
    return left / across, top / down, (left + width) / across, (top + height) / down
