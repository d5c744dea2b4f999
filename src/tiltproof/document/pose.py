"""The card's pose, from its homography and a typical phone lens."""

from dataclasses import dataclass

import numpy as np

from tiltproof.arrays import Array
from tiltproof.document.canvas import HEIGHT, WIDTH

# Phones' main cameras lie within 15% of this, and an error only scales the tilt.
FOCAL_LENGTH_PER_LONG_SIDE = 0.8


@dataclass(frozen=True)
class Pose:
    tilt_deg: Array  # the camera's angle off the card's normal, along its width and its height
    aspect: float  # the card's width over its height
    skew_deg: float  # how far its corners are from square: near 0 unless the outline is wrong


def camera_matrix(picture_wh: tuple[int, int]) -> Array:
    width, height = picture_wh
    focal = FOCAL_LENGTH_PER_LONG_SIDE * max(width, height)
    return np.array([[focal, 0, width / 2], [0, focal, height / 2], [0, 0, 1]])


def pose_of(homography: Array, picture_wh: tuple[int, int]) -> Pose:
    to_rays = np.linalg.inv(camera_matrix(picture_wh))
    from_unit_card = np.array([[WIDTH, 0, WIDTH / 2], [0, HEIGHT, HEIGHT / 2], [0, 0, 1]])
    across, down, centre = (to_rays @ homography @ from_unit_card).T
    lengths = np.linalg.norm([across, down], axis=1)
    to_camera = -centre / np.linalg.norm(centre)
    sines = np.array([across, down]) @ to_camera / lengths
    *tilt_deg, skew_deg = np.degrees(np.arcsin(np.clip([*sines, across @ down / lengths.prod()], -1, 1)))
    return Pose(np.array(tilt_deg), float(lengths[0] / lengths[1]), float(skew_deg))
