"""Which parts of a design light together. A cut-out can copy the shape, but not the gratings."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from tiltproof.arrays import Array
from tiltproof.checks.hologram.flashes import MAP_SHAPE, Flashes
from tiltproof.checks.hologram.overlay import Overlay
from tiltproof.checks.hologram.tracing import evened
from tiltproof.document.detail import correlation

MAX_SPOTS = 320
SPOT = 3  # map pixels
NEAR = 39  # map pixels; further apart, the angle to the lamp differs more than the gratings do
MIN_CLIPS = 3
MIN_REPEATABILITY = 0.3  # of the pattern between two halves of the clips; a one-grating design has none


@dataclass(frozen=True)
class Elements:
    spots_xy: Array  # (spots, 2) int16: small squares on the design's strokes
    kinship: Array  # (spots, spots) float32: how alike two spots flash, beyond what their distance explains

    @classmethod
    def learn(cls, design: Array, clips: Sequence[tuple[Flashes, Overlay]]) -> "Elements | None":
        spots_xy = _spots(evened(design))
        if len(clips) < MIN_CLIPS or len(spots_xy) < 10:
            return None
        sums, weights = np.zeros((2, 2, len(spots_xy), len(spots_xy)))  # each over odd clips, and even
        for index, clip in enumerate(clips):
            kinship, weight = _kinship(spots_xy, *clip)
            sums[index % 2] += kinship * weight
            weights[index % 2] += weight
        odd, even = sums / (weights + 0.3)
        whole = sums.sum(axis=0) / (weights.sum(axis=0) + 0.3)
        if _agreement(odd, even, weights.sum(axis=0) / len(clips)) < MIN_REPEATABILITY:
            return None
        return cls(spots_xy, whole.astype(np.float32))

    def agreement(self, flashes: Flashes, overlay: Overlay) -> float:
        """The correlation of this clip's kinships with the enrolled ones: about 0 for any other gratings."""
        kinship, weight = _kinship(self.spots_xy, flashes, overlay)
        return _agreement(kinship, self.kinship, weight)


def _spots(design: Array) -> Array:
    density = cv2.blur(design, (SPOT, SPOT))[1::SPOT, 1::SPOT]
    on_strokes = np.argwhere(density > 0.4 * density.max())
    chosen = np.random.default_rng(0).permutation(on_strokes)[:MAX_SPOTS]
    return np.array(chosen[:, ::-1] * SPOT + 1, np.int16)


def _kinship(spots_xy: Array, flashes: Flashes, overlay: Overlay) -> tuple[Array, Array]:
    """For each pair of spots, their kinship in one clip, and how well that clip showed both."""
    labels = np.zeros(MAP_SHAPE, np.float32)
    labels[spots_xy[:, 1], spots_xy[:, 0]] = 1 + np.arange(len(spots_xy))
    labels = overlay.on_clip(cv2.dilate(labels, np.ones((SPOT, SPOT), np.uint8)), cv2.INTER_NEAREST)
    strength, colour = flashes.summed(labels[flashes.y, flashes.x].astype(np.intp) - 1, len(spots_xy))
    history = np.vstack([strength, colour.real, colour.imag])
    energy = np.linalg.norm(history, axis=0)
    unit = history / (energy + 1e-6)
    likeness = unit.T @ unit
    places = spots_xy[:, 0] + 1j * spots_xy[:, 1]
    distance = np.abs(places[:, None] - places)
    shown = energy / (energy + 3 * SPOT**2)
    weight = np.outer(shown, shown) * ((distance > 0) & (distance < NEAR))
    ring = (distance / SPOT).astype(np.intp)
    usual = np.bincount(ring.ravel(), (weight * likeness).ravel()) / (
        np.bincount(ring.ravel(), weight.ravel()) + 1e-6
    )
    return likeness - usual[ring], weight


def _agreement(first: Array, second: Array, weight: Array) -> float:
    return correlation(np.sqrt(weight) * first, np.sqrt(weight) * second)
