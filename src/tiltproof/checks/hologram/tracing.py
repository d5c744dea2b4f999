"""How a clip's flashes lie on a design's strokes and gaps. A clip need not light every stroke."""

import cv2
import numpy as np

from tiltproof.arrays import Array
from tiltproof.document.detail import band_passed, nearby_peak

GAP = 0.15  # of an evened stroke
RECOGNISED_LEAK = 0.4  # the residue of a print lies in the gaps as much as on the strokes
REACH_PX = 3  # a gap is compared with the strokes this near


def evened(strokes: Array) -> Array:
    """The design with a stroke that seldom lights counting like one that always does."""
    level = nearby_peak(strokes, 5, 5)
    even: Array = np.minimum(strokes / (0.5 * level + 0.15 * strokes.max() + 1e-6), 1)
    return even


class Tracing:
    """All pictures are in the design's frame. A region is a mask, or 1 for the whole card."""

    def __init__(self, seen: Array, strokes: Array, exposed: Array) -> None:
        self.strokes = strokes * exposed
        gaps: Array = (strokes < GAP) * exposed
        stroke_area, gap_area, stroke_light, gap_light = (
            cv2.GaussianBlur(picture, (0, 0), REACH_PX)
            for picture in (self.strokes, gaps, seen * self.strokes, seen * gaps)
        )
        # Each side's mean light, weighted towards places that have both a stroke and a gap.
        self._on_strokes = stroke_light * gap_area / (stroke_area + gap_area + 1e-3)
        self._in_gaps = gap_light * stroke_area / (stroke_area + gap_area + 1e-3)
        self._seen_detail, self._stroke_detail = band_passed(seen, 1, 5), band_passed(self.strokes, 1, 5)

    def leak(self, region: Array | float = 1) -> float:
        """0 if the gaps stay dark, and 1 if they flash like the strokes beside them, or nothing does."""
        on_strokes, in_gaps = ((light * region).sum() + 0.05 for light in (self._on_strokes, self._in_gaps))
        return float(2 * in_gaps / (on_strokes + in_gaps))

    def shown(self, region: Array | float = 1) -> float:
        """About 0.5 for a design that is well lit, and 0 for one that is not there."""
        detail = self._stroke_detail * region
        return float((self._seen_detail * detail).sum() / ((self._stroke_detail * detail).sum() + 1e-3))
