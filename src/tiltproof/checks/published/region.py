"""Where on the card the published methods look."""

import cv2
import numpy as np

from tiltproof.arrays import Array, Box
from tiltproof.checks.hologram.design import Design
from tiltproof.document.quality import crop


def _on_papers_canvas(left: int, top: int, right: int, bottom: int) -> Box:
    return left / 1123, top / 709, right / 1123, bottom / 709


# Pouliquen et al.'s, for the one design of MIDV-Holo.
PAPERS_REGION = _on_papers_canvas(141, 224, 498, 557)
PAPERS_OTHERS = [
    _on_papers_canvas(900, 145, 1042, 281),
    _on_papers_canvas(0, 0, 786, 236),
    _on_papers_canvas(0, 0, 155, 570),
]
PORTRAIT_WEIGHT = 4  # only a region on the portrait can see that it was replaced


def main_region(design: Design) -> Box:
    """The window of the paper's size that holds most of the design."""
    strokes = design.strokes.copy()
    if design.portrait and design.protects_portrait:
        crop(strokes, design.portrait)[:] *= PORTRAIT_WEIGHT
    return _richest(strokes, PAPERS_REGION)


def other_regions(design: Design, region: Box) -> list[Box]:
    """Another part of the design, and the larger strip on each axis beside `region`."""
    if region == PAPERS_REGION:
        return PAPERS_OTHERS
    left, top, right, bottom = region
    strokes = design.strokes.copy()
    crop(strokes, region)[:] = -1
    return [
        _richest(strokes, PAPERS_OTHERS[0]),
        (0, 0, 1, top) if top > 1 - bottom else (0, bottom, 1, 1),
        (0, 0, left, 1) if left > 1 - right else (right, 0, 1, 1),
    ]


def _richest(strokes: Array, like: Box) -> Box:
    share_wh = np.subtract(like[2:], like[:2])
    width, height = (share_wh * strokes.shape[::-1]).astype(int)
    # Weighted towards its middle, so that a small design is centred.
    window = np.outer(np.hanning(height) + 1, np.hanning(width) + 1).astype(np.float32)
    start = np.divide(cv2.minMaxLoc(cv2.matchTemplate(strokes, window, cv2.TM_CCORR))[3], strokes.shape[::-1])
    left, top, right, bottom = np.append(start, start + share_wh).clip(0, 1).round(3).tolist()
    return left, top, right, bottom
