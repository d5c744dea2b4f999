"""A second phone that films the first one's picture off a display."""

import cv2
import numpy as np
from numpy.random import Generator

from tiltproof.arrays import Array, Rgb
from tiltproof.document.canvas import homography_between, outline
from tiltproof.simulate.displays import Grid
from tiltproof.simulate.motion import Wander
from tiltproof.simulate.sensor import denoised

SLIDE_PX = 24  # how far the fringes may travel as the hand shakes
ZOOMS = (0.998, 1.0, 1.002)
# Along the longer side: a video mode reads the sensor binned, and the display is a laptop's or a phone's.
SENSOR_PX, DISPLAY_PX = (1920, 2560), (1000, 2200)


class Replay:
    def __init__(self, rng: Generator, size_wh: tuple[int, int], has_scene: bool) -> None:
        long_px = max(size_wh) * (1 if has_scene else 2)  # a rectified card is half of its picture
        sensor_px = max(rng.choice(SENSOR_PX), long_px)
        grid = Grid.draw(
            rng, sensor_px / long_px, sensor_px / rng.uniform(*DISPLAY_PX), rng.uniform(0.35, 0.7)
        )
        room_wh = size_wh[0] + 2 * SLIDE_PX, size_wh[1] + 2 * SLIDE_PX
        seen, seed = (grid.seen(room_wh, np.zeros(2), zoom) for zoom in ZOOMS), rng.integers(2**31)
        self._grids = [np.sqrt(np.maximum(denoised(np.random.default_rng(seed), light), 0)) for light in seen]
        self._shake, self._size_wh = Wander(rng, 3, 0.2, 2), size_wh
        corners_xy = outline(*size_wh)
        fill = rng.uniform(0.85, 1.1) if has_scene else 1
        shown_xy = corners_xy.mean(axis=0) + fill * (corners_xy - corners_xy.mean(axis=0))
        shown_xy += has_scene * rng.normal(0, 0.015, (4, 2)) * size_wh
        self._to_picture, self._sway_px = (
            homography_between(corners_xy, shown_xy),
            0.002 * long_px * has_scene,
        )
        # A display clips highlights, never quite reaches black, and has a white of its own.
        self._tone = np.c_[
            np.diag(np.array([0.95, 0.98, 1.03]) * rng.uniform(0.9, 1.05)), np.full(3, rng.uniform(4, 18))
        ]

    def __call__(self, picture: Rgb, time_s: float) -> Rgb:
        *shake, zoom = self._shake(time_s)
        sway: Array = np.eye(3)
        sway[:2, 2] = self._sway_px * np.array(shake)
        shown = cv2.warpPerspective(picture, sway @ self._to_picture, self._size_wh)
        left, top = np.clip(SLIDE_PX * (1 + 0.3 * np.array(shake)), 0, 2 * SLIDE_PX).astype(int)
        grid = self._grids[int(np.digitize(zoom, (-0.5, 0.5)))]
        grid = grid[top : top + self._size_wh[1], left : left + self._size_wh[0]]
        return cv2.transform(cv2.multiply(shown, grid, dtype=cv2.CV_8U), self._tone)
