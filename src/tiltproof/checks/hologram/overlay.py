"""Lays a clip's flash map over a design. Overlays are never placed exactly, and cameras may mirror."""

from dataclasses import dataclass

import cv2
import numpy as np

from tiltproof.arrays import Array, Box
from tiltproof.document.appearance import MAP_WH
from tiltproof.document.canvas import halve
from tiltproof.document.detail import band_passed

REACH = 8  # half-size map pixels: 5% of the card's width
MAX_DISTORTION = 0.07  # of scale, shear or turn
STIFFNESS = 15  # squared pixels: a design much smaller than its root stays undistorted
REFINEMENTS = 6
FLIP_HANDICAP = 0.7  # a symmetrical design is taken the way it was filmed

_BOUNDS = np.tile([MAX_DISTORTION, MAX_DISTORTION, REACH + 2], 2)


@dataclass(frozen=True)
class Overlay:
    to_clip: Array  # 2x3 affine, from the design's map pixels to the clip's

    def on_design(self, clip_map: Array) -> Array:
        return cv2.warpAffine(clip_map, self.to_clip, MAP_WH, flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP)

    def on_clip(self, design_map: Array, interpolation: int = cv2.INTER_LINEAR) -> Array:
        return cv2.warpAffine(design_map, self.to_clip, MAP_WH, flags=interpolation)

    def box_on_design(self, box: Box) -> Box:
        corners = np.reshape(box, (1, 2, 2)) * MAP_WH
        moved = np.sort(cv2.transform(corners, cv2.invertAffineTransform(self.to_clip))[0], axis=0) / MAP_WH
        left, top, right, bottom = np.clip(moved, 0, 1).ravel().tolist()
        return left, top, right, bottom


def find_overlay(seen: Array, design: Array) -> Overlay:
    small_seen, small_design = (band_passed(halve(picture), 0.8, 4) for picture in (seen, design))
    padded = cv2.copyMakeBorder(small_seen, REACH, REACH, REACH, REACH, cv2.BORDER_CONSTANT)
    best, flip, shift = -np.inf, (1, 1), np.zeros(2)
    for x_sign, y_sign in ((1, 1), (-1, 1), (1, -1), (-1, -1)):
        match = cv2.matchTemplate(padded[::y_sign, ::x_sign].copy(), small_design, cv2.TM_CCORR)
        _, peak, _, place = cv2.minMaxLoc(match)
        peak *= 1 if x_sign == y_sign == 1 else FLIP_HANDICAP
        if peak > best:
            best, flip, shift = peak, (x_sign, y_sign), np.array(place) - REACH
    affine = _refined(small_seen[:: flip[1], :: flip[0]].copy(), small_design, shift)
    affine[:, 2] = 2 * affine[:, 2] + 0.5 - affine[:, :2].sum(axis=1) / 2
    affine *= np.array(flip)[:, None]
    affine[:, 2] += (np.array(flip) < 0) * (np.array(MAP_WH) - 1)
    return Overlay(affine)


def _refined(seen: Array, design: Array, shift: Array) -> Array:
    """Gauss-Newton on the part that lit. Scale and turn have a cost, as a small design cannot fix them."""
    height, width = design.shape
    y, x = np.nonzero(np.abs(design) > 0.05 * design.max())
    slope_x, slope_y = (cv2.Sobel(design, cv2.CV_32F, *axis, scale=1 / 8)[y, x] for axis in ((1, 0), (0, 1)))
    centre = np.array([x.mean(), y.mean()]) if len(x) else np.zeros(2)
    terms = np.stack([x - centre[0], y - centre[1], np.ones(len(x))])
    slopes = np.vstack([slope_x * terms, slope_y * terms])
    design_power = cv2.blur(design * design, (15, 15))[y, x] + 1e-4
    change = np.column_stack([np.zeros((2, 2)), shift]).ravel()
    for _ in range(REFINEMENTS):
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        moved = cv2.warpAffine(seen, _affine(change, centre), (width, height), flags=flags)
        liveness = np.maximum(cv2.blur(moved * design, (15, 15))[y, x] / design_power, 0)
        jacobian = slopes * liveness
        normal = jacobian @ jacobian.T
        cost = (normal[2, 2] + normal[5, 5]) * np.tile([STIFFNESS, STIFFNESS, 0], 2)
        pull = jacobian @ (liveness * design[y, x] - moved[y, x]) - cost * change
        change = np.clip(change + np.linalg.solve(normal + np.diag(cost + 1e-6), pull), -_BOUNDS, _BOUNDS)
    return _affine(change, centre)


def _affine(change: Array, centre: Array) -> Array:
    linear, shift = change.reshape(2, 3)[:, :2], change.reshape(2, 3)[:, 2]
    return np.column_stack([np.eye(2) + linear, shift - linear @ centre])
