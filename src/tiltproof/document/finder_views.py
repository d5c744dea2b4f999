"""What the finder's networks look at. Training builds its examples from the same views."""

import cv2
import numpy as np

from tiltproof.arrays import Array, Corners, Rgb
from tiltproof.document.canvas import homography_between

UNIT_SQUARE = np.array([[0.0, 0.0], [1.0, 0.0], [1.0, 1.0], [0.0, 1.0]])
# The eight ways to name a quadrilateral's corners: four quarter turns, then the same mirrored.
ORDERS = np.array([np.roll(order, -turn) for order in ([0, 1, 2, 3], [1, 0, 3, 2]) for turn in range(4)])

# Both heat-map networks answer once for each square of this many pixels.
CELL_PX = 8
# The outliner sees a document in this place, with room around it for a first guess to be wrong.
CLOSE_UP_WH = (192, 128)
CLOSE_UP_CORNERS = UNIT_SQUARE * (144, 92) + (23.5, 17.5)
# The reader sees the document alone, just large enough for the shapes of its letters.
PAGE_WH = (448, 288)

# No view has use for more detail than this, so a larger photo costs no more.
LONGEST_SIDE_PX = 2048
# A view's standard deviation, in levels of uint8, and the spread below which it is only noise.
CONTRAST = 40
NOISE_FLOOR = 2.0


def sides_px(corners_xy: Corners) -> tuple[float, float]:
    """Mean width and height."""
    top, right, bottom, left = np.hypot(*(corners_xy - corners_xy[[1, 2, 3, 0]]).T)
    return (top + bottom) / 2, (left + right) / 2


class Picture:
    """A picture at halving sizes, so that any part of it can be sampled without aliasing."""

    def __init__(self, rgb: Rgb, longest_side_px: int = LONGEST_SIDE_PX) -> None:
        self.size_wh = rgb.shape[1], rgb.shape[0]
        # Skipping pixels first keeps OpenCV from copying or reading all of a huge photo.
        step = max(1, max(self.size_wh) // (2 * longest_side_px))
        level = rgb[step // 2 :: step, step // 2 :: step] if min(self.size_wh) >= step else rgb[:1, :1]
        while max(level.shape[:2]) > longest_side_px:
            level = _halved(level)
        self.levels = [np.ascontiguousarray(level)]
        while min(self.levels[-1].shape[:2]) >= 32:
            self.levels.append(_halved(self.levels[-1]))

    def view(self, source_xy: Corners, target_xy: Corners, size_wh: tuple[int, int]) -> Array:
        """RGBA in which `source_xy` lies at `target_xy`. All four channels are 0 outside the picture."""
        shrink = np.sqrt(np.prod(sides_px(source_xy)) / np.prod(sides_px(target_xy)))
        wanted_width = self.size_wh[0] / shrink
        depth = max(sum(level.shape[1] >= wanted_width for level in self.levels) - 1, 0)
        level = self.levels[depth]
        if level.shape[2] == 3:  # the largest levels are seldom wanted
            level = self.levels[depth] = cv2.cvtColor(level, cv2.COLOR_RGB2RGBA)
        level_xy = (source_xy + 0.5) * level.shape[1::-1] / self.size_wh - 0.5
        return cv2.warpPerspective(level, homography_between(level_xy, target_xy), size_wh)


def standardised(rgba: Array) -> Array:
    """Take out exposure and the light's colour. Outside the picture, the colour is the mean."""
    mean, deviation = (part[:3, 0] for part in cv2.meanStdDev(rgba, mask=cv2.extractChannel(rgba, 3)))
    # Coloured light can leave a channel with nothing but noise, which must not be stretched alone.
    gain = CONTRAST / (0.6 * deviation + 0.4 * deviation.mean() + NOISE_FLOOR)
    matrix = np.zeros((4, 5))
    matrix[[0, 1, 2], [0, 1, 2]] = gain
    matrix[:3, 3] = -gain * mean / 255
    matrix[:3, 4] = 128
    matrix[3, 3:] = CONTRAST / 255, 128 - CONTRAST
    return cv2.transform(rgba, matrix)


def lettering(grey: Array) -> Array:
    """(height, width, 1) uint8: fine detail at an even contrast, whatever the light."""
    level = grey.astype(np.float32)
    detail = level - cv2.blur(level, (9, 9))
    spread = cv2.blur(np.abs(detail), (31, 31)) + NOISE_FLOOR
    return np.asarray(np.clip(128 + CONTRAST * detail / spread, 0, 255), np.uint8)[..., None]


def _halved(picture: Array) -> Array:
    height, width = picture.shape[:2]
    return cv2.resize(picture, (max(1, width // 2), max(1, height // 2)), interpolation=cv2.INTER_LINEAR)
