"""Learns a design from genuine clips, from its artwork, or from both."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from tiltproof.arrays import Array, Box
from tiltproof.checks.hologram.design import Design, Showing
from tiltproof.checks.hologram.elements import Elements
from tiltproof.checks.hologram.flashes import STRONG
from tiltproof.checks.hologram.overlay import Overlay, find_overlay
from tiltproof.document.appearance import MAP_WH, to_cells
from tiltproof.document.card import TrackedCard
from tiltproof.document.detail import band_passed, correlation, nearby_peak
from tiltproof.errors import TiltproofError
from tiltproof.media import Source, read_photo

ARTWORK_WEIGHT = 2  # in clips
FIRST_ROUND_CLIPS = 10  # enough for a sketch that the rest can be laid over
MAX_CLIPS = 60  # more add nothing to the design, though they still calibrate
MIN_RECURRENCE = 0.2  # of the clips; rarer flashes are one holder's, or a fake's

_NEARBY = np.ones((7, 7), np.uint8)


@dataclass(frozen=True, eq=False)
class DesignLearner:
    artwork: Array | None = None  # from `read_artwork`

    name = Design.name

    def view(self, card: TrackedCard) -> Showing:
        return Design.view(card)

    def fit(self, views: Sequence[Showing]) -> Design:
        views = views[:MAX_CLIPS]
        maps = [view.flashes.seen for view in views]
        sketch = _sketch(maps) if self.artwork is None else self.artwork
        overlays = [find_overlay(seen, sketch) for seen in maps]
        strokes = _strokes(views, maps, overlays) if views else sketch
        if self.artwork is not None:
            strokes = (ARTWORK_WEIGHT * self.artwork + len(views) * strokes) / (ARTWORK_WEIGHT + len(views))
        elements = Elements.learn(
            strokes, [(view.flashes, overlay) for view, overlay in zip(views, overlays, strict=True)]
        )
        return Design(strokes, _usual_portrait(views, overlays), elements)


def read_artwork(source: Source) -> Array:
    """A drawing of the design on the whole document, in any two colours, as the camera would see it."""
    ink = max(
        (_ink(read_photo(source, backdrop=backdrop)) for backdrop in (0, 255)),
        key=lambda ink: float(ink.sum()),
    )
    strokes = cv2.GaussianBlur(
        cv2.resize(ink, MAP_WH, interpolation=cv2.INTER_AREA) / np.float32(255), (0, 0), 0.6
    )
    if not 0.001 < strokes.mean() < 0.6:
        raise TiltproofError(
            "bad_artwork", "The artwork shows no design. Draw it in white on black, over the whole document."
        )
    # A hairline flashes more than its width suggests.
    return (strokes / (cv2.dilate(strokes, _NEARBY) + 0.3)).astype(np.float32)


def _ink(rgb: Array) -> Array:
    """255 wherever the drawing differs from its commonest colour."""
    background = np.median(rgb[::8, ::8].reshape(-1, 3), axis=0)
    difference = cv2.cvtColor(cv2.absdiff(rgb, (*background, 0)), cv2.COLOR_RGB2GRAY)  # type: ignore[call-overload]
    return cv2.convertScaleAbs(difference, alpha=255 / max(int(difference.max()), 24))


def _sketch(maps: Sequence[Array]) -> Array:
    """The mean of a few clips, laid over the one that is most like the others, so that no fake leads."""
    few = maps[:: -(-len(maps) // FIRST_ROUND_CLIPS)]
    coarse = [band_passed(to_cells(seen), 1, 5) for seen in few]
    leader = few[int(np.argmax([sum(correlation(one, other) for other in coarse) for one in coarse]))]
    sketch: Array = np.mean([find_overlay(seen, leader).on_design(seen) for seen in few], axis=0)
    return sketch


def _strokes(views: Sequence[Showing], maps: Sequence[Array], overlays: Sequence[Overlay]) -> Array:
    """What recurs strongly, without its shading: shading and faint residue trace a holder's print."""
    seen, strong = np.zeros((2, *MAP_WH[::-1]), np.float32)
    for view, own, overlay in zip(views, maps, overlays, strict=True):
        seen += overlay.on_design(own) / len(views)
        strong += cv2.dilate(overlay.on_design(view.flashes.peak), _NEARBY) > STRONG
    level = nearby_peak(seen, len(_NEARBY), 9)
    flattened = np.clip(2.2 * seen / (level + 0.02) - 0.3, 0, 1) * level
    strokes: Array = (flattened * (strong >= MIN_RECURRENCE * len(views))).astype(np.float32)
    return strokes


def _usual_portrait(views: Sequence[Showing], overlays: Sequence[Overlay]) -> Box | None:
    boxes = [
        overlay.box_on_design(view.portrait)
        for view, overlay in zip(views, overlays, strict=True)
        if view.portrait
    ]
    if not boxes or len(boxes) < len(views) / 2:
        return None
    left, top, right, bottom = np.median(boxes, axis=0).round(3).tolist()
    return left, top, right, bottom
