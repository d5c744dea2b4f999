"""What lies round the card. Neither sign accuses alone: genuine cards lie on laptops, and on white desks."""

import cv2
import numpy as np

from tiltproof.arrays import Array
from tiltproof.document.canvas import HEIGHT, WIDTH, outline, project
from tiltproof.document.card import TrackedCard

SMALL_PX = 160
DARK_SHARE = 0.3  # of the picture's bright parts
RIM = 0.12  # of the card's size


def bezel_sides(card: TrackedCard) -> int:
    """On how many sides a long straight edge parts the picture from something dark and plain."""
    grey, corners_xy = card.view(_miniature)
    plain = cv2.morphologyEx(grey, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8)) < 14
    dark = (grey < DARK_SHARE * np.quantile(grey, 0.9)).astype(np.uint8)
    edges = cv2.dilate(dark & plain, np.ones((5, 5), np.uint8)) * (cv2.Canny(255 * dark, 100, 200) > 0)
    if card.scene:
        cv2.fillConvexPoly(edges, _grown(corners_xy, 1.08), (0,))
    length_px = min(grey.shape) // 2
    lines = cv2.HoughLinesP(edges, 1, np.pi / 180, length_px * 2 // 3, minLineLength=length_px, maxLineGap=4)
    sides = set()
    for start, end in np.reshape([] if lines is None else lines, (-1, 2, 2)):
        normal = (end - start)[::-1] * (1, -1) / np.linalg.norm(end - start)
        outwards = normal * np.sign(normal @ (start - corners_xy.mean(axis=0)))
        x, y = (
            np.clip(np.linspace(start, end, 20) + 2.5 * outwards, 0, np.array(grey.shape[::-1]) - 1)
            .astype(int)
            .T
        )
        if dark[y, x].mean() > 0.8:
            sides.add(round(np.arctan2(*outwards) / (np.pi / 2)) % 4)
    return len(sides)


def is_on_a_sheet(card: TrackedCard) -> bool:
    """Whether blank paper, no darker than the card, goes on all round it."""
    if not card.scene:
        return False
    grey, corners_xy = card.view(_miniature)
    zones = np.zeros_like(grey)
    for zone, growth in enumerate((1 + 2 * RIM, 1.02, 0.95), 1):
        cv2.fillConvexPoly(zones, _grown(corners_xy, growth), (zone,))
    if not (zones == 1).any() or not (zones == 3).any():
        return False
    darkest, usual = np.quantile(grey[zones == 1], (0.1, 0.5))
    return bool(darkest > 0.85 * usual and usual >= np.quantile(grey[zones == 3], 0.75))


def _miniature(card: TrackedCard) -> tuple[Array, Array]:
    still = card.stills[0]
    scale = SMALL_PX / max(still.picture.shape[:2])
    size_wh = np.maximum(np.multiply(still.picture.shape[1::-1], scale), 8).astype(int)
    samples = cv2.cvtColor(cv2.resize(still.picture, 3 * size_wh), cv2.COLOR_RGB2GRAY)
    grey = cv2.resize(samples, size_wh, interpolation=cv2.INTER_AREA)
    return grey, project(still.homography, outline(WIDTH, HEIGHT)) * scale


def _grown(corners_xy: Array, factor: float) -> Array:
    centre_xy = corners_xy.mean(axis=0)
    return np.asarray(np.clip(centre_xy + factor * (corners_xy - centre_xy), -1e4, 1e4), np.int32)
