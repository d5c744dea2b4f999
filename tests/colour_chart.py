"""A tiny scene in which a wrong turn, matrix, range, gamut or frame shows."""

import cv2
import numpy as np

from tiltproof.media import open_capture

FPS = 30

PATCHES = np.array(
    [
        [(190, 60, 60), (70, 180, 80), (60, 70, 190), (200, 190, 70)],
        [(20, 20, 20), (120, 120, 120), (215, 215, 215), (70, 180, 190)],
        [(180, 70, 180), (200, 150, 120), (90, 110, 70), (0, 0, 0)],
    ],
    np.uint8,
)
PATCH_SIDE = 32


def chart(index=0):
    """The last patch's grey tells the frame."""
    patches = PATCHES.copy()
    patches[-1, -1] = 40 + 15 * index
    return patches.repeat(PATCH_SIDE, axis=0).repeat(PATCH_SIDE, axis=1)


def clip(length=12):
    return [chart(index) for index in range(length)]


def difference(picture, expected):
    """The worst error in the mean of a patch's middle, in 8-bit levels."""
    if (picture.shape[0] > picture.shape[1]) != (expected.shape[0] > expected.shape[1]):
        return np.inf
    ours, theirs = (
        cv2.resize(np.float32(image), (12, 9), interpolation=cv2.INTER_AREA)[1::3, 1::3]
        for image in (picture, expected)
    )
    return np.abs(ours - theirs).max()


def decode(source, **options):
    with open_capture(source, **options) as capture:
        return list(capture.frames()), capture.damaged
