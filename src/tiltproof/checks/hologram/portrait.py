"""Is the design live over the face, given how live it is elsewhere?"""

import math

import cv2
import numpy as np

from tiltproof.arrays import Array, Box
from tiltproof.checks.hologram.flashes import MAP_SHAPE
from tiltproof.checks.hologram.overlay import Overlay
from tiltproof.checks.hologram.tracing import RECOGNISED_LEAK, Tracing
from tiltproof.checks.method import Doubt, Finding, Measure, Remark
from tiltproof.document.appearance import MAP_WH

DEAD_PORTRAIT = Measure(
    "portrait",
    "dead_portrait",
    "The hologram does not show over the face as it does elsewhere: the portrait may have been replaced.",
    ceiling=0.5,
    resolution=0.12,
    needs_flashes=True,
)
GLIMPSED = Doubt(
    "portrait_barely_lit",
    "The hologram barely showed over the face. Tilt further, in every direction.",
    lambda measure: measure is DEAD_PORTRAIT,
)
UNPROTECTED = Remark(
    "portrait_unprotected", "The portrait is unprotected: the hologram covers no face on this side."
)
PARTLY_PROTECTED = Remark(
    "portrait_partly_protected", "The hologram covers the edge of the portrait, but not the face itself."
)

# Ovals, as shares of the portrait's box. A sticker may cover the face and leave the rim live.
FACE, HEAD, SURROUNDS = 0.6, 0.9, 1.3
MIN_OVER_HEAD_PX = 40  # less of a design than this cannot vouch for a portrait
MIN_OVER_FACE_PX = 150
HALF_LIVE = 0.12  # of the liveness elsewhere
GLIMPSE = 0.05


def covers_face(strokes: Array, portrait: Box | None) -> bool:
    return bool((strokes * _oval(portrait, FACE)).sum() >= MIN_OVER_FACE_PX)


def portrait_finding(tracing: Tracing, portrait: Box | None, overlay: Overlay) -> Finding:
    head = _oval(portrait, HEAD)
    if (tracing.strokes * head).sum() < MIN_OVER_HEAD_PX:
        return Finding("portrait", note=UNPROTECTED)
    elsewhere = max(tracing.shown(1 - _oval(portrait, SURROUNDS)), 0) + 0.02

    def measured(oval: Array) -> tuple[float, float]:
        # Foil on a new portrait is live too, but it does not keep to the strokes.
        fidelity = 1 - tracing.leak(oval)
        return min(tracing.shown(oval) / elsewhere, fidelity), fidelity

    is_covered = covers_face(tracing.strokes, portrait)
    liveness, fidelity = measured(head)
    pictures = {"face": overlay.on_clip(head)}
    if is_covered and measured(_oval(portrait, FACE))[0] < HALF_LIVE < liveness:
        # A sticker on the face looks just like a tilt that lit only the rim.
        note = Remark(GLIMPSED.code, GLIMPSED.message)
        return Finding("portrait", {DEAD_PORTRAIT.code: math.nan}, pictures=pictures, note=note)
    deadness = HALF_LIVE / (HALF_LIVE + liveness) if liveness > 0 else 1 - liveness
    is_glimpsed = fidelity > 1 - RECOGNISED_LEAK and GLIMPSE < liveness < 2 * HALF_LIVE
    return Finding(
        "portrait",
        {DEAD_PORTRAIT.code: deadness},
        evidence={"liveness_over_face": liveness},
        pictures=pictures,
        note=None if is_covered else PARTLY_PROTECTED,
        doubt=GLIMPSED if is_glimpsed else None,
    )


def _oval(box: Box | None, scale: float) -> Array:
    mask = np.zeros(MAP_SHAPE, np.float32)
    if box:
        start, end = np.reshape(box, (2, 2)) * MAP_WH
        cv2.ellipse(mask, (tuple((start + end) / 2), tuple(scale * (end - start)), 0), 1, cv2.FILLED)
    return mask
