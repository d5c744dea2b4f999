"""Random hologram designs."""

from collections.abc import Iterable
from dataclasses import dataclass

import cv2
import numpy as np

from tiltproof.arrays import Array, Box
from tiltproof.simulate.gratings import Gratings
from tiltproof.simulate.motifs import MOTIFS, Element, disc, vine

PERIODS_UM = (0.95, 1.6)  # as in embossed foils: colours appear 15 to 35 degrees off the mirror direction
PLACEMENT_SHIFT, PLACEMENT_TURN_DEG = 0.008, 0.4  # standard deviations; the shift is in card widths


@dataclass(frozen=True)
class Hologram:
    layers: tuple[Gratings, ...]  # a two-image element has one picture in each
    metal: Array  # (height, width) float32: 1 where an opaque patch hides the print

    @property
    def artwork(self) -> Array:
        """The design as its maker would draw it: (height, width) uint8, white on black."""
        return np.where(np.max([layer.efficiency for layer in self.layers], axis=0) > 0.1, np.uint8(255), 0)

    def placed(self, rng: np.random.Generator) -> "Hologram":
        """As a production line lays it on one document: never exactly."""
        height, width = self.metal.shape
        affine: Array = cv2.getRotationMatrix2D((width / 2, height / 2), rng.normal(0, PLACEMENT_TURN_DEG), 1)
        affine[:, 2] += rng.normal(0, PLACEMENT_SHIFT * width, 2)
        layers = tuple(layer.moved(affine) for layer in self.layers)
        return Hologram(layers, cv2.warpAffine(self.metal, affine, (width, height)))


def draw_hologram(
    seed: int, shape: tuple[int, int], portrait: Box | None, *, opaque: bool = False
) -> Hologram:
    """A clear overlay that covers part of the portrait, or an opaque patch away from it."""
    rng = np.random.default_rng([seed, 1])
    engraver = _Engraver(rng, shape)
    height = shape[0] / shape[1]
    left, top, right, bottom = portrait or (0.1, 0.2, 0.35, 0.8)
    far_side = 0.8 if left + right < 1 else 0.2
    if opaque:
        centre, radius = complex(far_side, height * rng.uniform(0.3, 0.7)), rng.uniform(0.09, 0.12)
        engraver.motif(centre, 0.92 * radius, two_image=True)
        return Hologram(engraver.layers, disc(centre, radius).coverage(shape, 0))
    face = complex(
        left + (right - left) * rng.uniform(0.35, 0.75),
        height * (top + (bottom - top) * rng.uniform(0.45, 0.7)),
    )
    engraver.motif(face, rng.uniform(0.1, 0.14), two_image=False)
    for x, y in ((far_side, 0.27), (0.5 + 0.35 * (far_side - 0.5), 0.68))[: rng.integers(1, 3)]:
        centre = complex(x + rng.normal(0, 0.03), height * (y + rng.normal(0, 0.04)))
        engraver.motif(centre, rng.uniform(0.08, 0.12), two_image=rng.random() < 0.3)
    if rng.random() < 0.75:
        start, end = (
            complex(x, height * rng.uniform(*ys))
            for x, ys in ((1.05 - far_side, (0.8, 0.9)), (far_side, (0.1, 0.7)))
        )
        engraver.emboss(vine(rng, start, end), layer=0)
    return Hologram(engraver.layers, np.zeros(shape, np.float32))


class _Engraver:
    def __init__(self, rng: np.random.Generator, shape: tuple[int, int]) -> None:
        self._rng, self._shape = rng, shape
        self._stroke = rng.uniform(0.0018, 0.004)
        spread = rng.uniform(0.05, 0.11)
        self.layers = (Gratings.blank(shape, spread), Gratings.blank(shape, spread))

    def motif(self, centre: complex, radius: float, two_image: bool) -> None:
        for layer, index in enumerate(self._rng.permutation(len(MOTIFS))[: 1 + two_image]):
            self.emboss(MOTIFS[index](self._rng, centre, radius), layer)

    def emboss(self, elements: Iterable[Element], layer: int) -> None:
        """Give the elements a few gratings to share or, for a kinematic effect, one that turns in steps."""
        rng = self._rng
        count = int(rng.integers(3, 6))
        angles = rng.uniform(0, np.pi) + np.pi * (np.arange(count) + rng.normal(0, 0.15, count)) / count
        periods_um = rng.uniform(*PERIODS_UM, count)
        kinematic_step = rng.uniform(0.25, 0.6) * (rng.random() < 0.4)
        for order, element in enumerate(elements):
            shared = 0 if kinematic_step else rng.integers(count)
            coverage = element.coverage(self._shape, self._stroke) * np.float32(rng.uniform(0.6, 1))
            self.layers[layer].stamp(coverage, angles[shared] + kinematic_step * order, periods_um[shared])
