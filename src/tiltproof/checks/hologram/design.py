"""The checks that compare a clip's flashes with the enrolled design."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import cv2
import numpy as np

from tiltproof.arrays import Array, Box
from tiltproof.checks.hologram.elements import MAX_SPOTS, Elements
from tiltproof.checks.hologram.flashes import MAP_SHAPE, Flashes, flashes_of
from tiltproof.checks.hologram.liveness import AMPLE_SHARE
from tiltproof.checks.hologram.overlay import Overlay, find_overlay
from tiltproof.checks.hologram.portrait import DEAD_PORTRAIT, covers_face, portrait_finding
from tiltproof.checks.hologram.tracing import RECOGNISED_LEAK, Tracing, evened
from tiltproof.checks.method import Doubt, Finding, Measure, Scorer, State
from tiltproof.document.appearance import MAP_WH, portrait_of
from tiltproof.document.card import TrackedCard
from tiltproof.document.detail import band_passed, correlation

WRONG_DESIGN = Measure(
    "design",
    "wrong_design",
    "The flashes do not draw the enrolled design.",
    ceiling=0.72,
    resolution=0.14,
    needs_flashes=True,
)
ROUGH_DESIGN = Measure(
    "design",
    "rough_design",
    "The flashes do not keep to the strokes of the enrolled design.",
    ceiling=0.55,
    resolution=0.09,
    needs_flashes=True,
)
WRONG_ELEMENTS = Measure(
    "dynamics",
    "wrong_elements",
    "The parts of the design do not light in the same groups as on genuine documents.",
    ceiling=0.75,
    resolution=0.13,
    needs_flashes=True,
)
FAINT = Doubt("faint_hologram", "The hologram barely showed. Turn on the torch, and tilt further each way.")

WELL_SHOWN = 0.2  # a small design can be plainly lit, though little of the card flashes


@dataclass(frozen=True)
class Showing:
    flashes: Flashes
    portrait: Box | None


class Comparison(NamedTuple):
    overlay: Overlay
    tracing: Tracing
    likeness: float


def likeness_of(strokes: Array, others: Array) -> float:
    return correlation(band_passed(strokes, 1, 8), band_passed(others, 1, 8))


def is_recognised(likeness: float, leak: float) -> bool:
    """A glimpse of a few strokes is a poor likeness, but then the gaps are all the darker."""
    return leak < RECOGNISED_LEAK and likeness > 0.7 * max(leak, RECOGNISED_LEAK / 2)


@dataclass(frozen=True, eq=False)
class Design(Scorer):
    strokes: Array  # MAP_SHAPE float32, 0 to 1: where a genuine document flashes
    portrait: Box | None  # where the enrolled documents have theirs
    elements: Elements | None

    name = "design"
    measures = (WRONG_DESIGN, ROUGH_DESIGN, WRONG_ELEMENTS, DEAD_PORTRAIT)

    @classmethod
    def view(cls, card: TrackedCard) -> Showing:
        return Showing(card.view(flashes_of), card.view(portrait_of))

    def laid_over(self, flashes: Flashes) -> Comparison:
        seen = flashes.seen
        overlay = find_overlay(seen, self.strokes)
        seen = overlay.on_design(seen)
        exposed = np.minimum(2 * overlay.on_design(flashes.exposed), 1)
        likeness = likeness_of(seen, self.strokes * exposed)
        return Comparison(overlay, Tracing(seen, evened(self.strokes), exposed), likeness)

    def score(self, view: Showing) -> list[Finding]:
        overlay, tracing, likeness = self.laid_over(view.flashes)
        leak = tracing.leak()
        is_faint = view.flashes.strong_share < AMPLE_SHARE / (2 if tracing.shown() < WELL_SHOWN else 4)
        design = Finding(
            "design",
            {WRONG_DESIGN.code: 1 - likeness, ROUGH_DESIGN.code: leak},
            evidence={"likeness": likeness, "light_in_gaps": leak},
            pictures={"expected": overlay.on_clip(self.strokes)},
            doubt=FAINT if is_recognised(likeness, leak) and is_faint else None,
        )
        findings = [design, portrait_finding(tracing, self._portrait_box(view, overlay), overlay)]
        # Kinships mean nothing unless the flashes lie on the design.
        if self.elements and 1 - likeness < WRONG_DESIGN.ceiling:
            agreement = self.elements.agreement(view.flashes, overlay)
            findings.append(
                Finding("dynamics", {WRONG_ELEMENTS.code: 1 - agreement}, {"element_agreement": agreement})
            )
        return findings

    @property
    def protects_portrait(self) -> bool:
        return covers_face(evened(self.strokes), self.portrait)

    def state(self) -> State:
        arrays = {"strokes": cv2.convertScaleAbs(self.strokes, alpha=255)}
        if self.elements:
            arrays |= {"spots_xy": self.elements.spots_xy, "kinship": self.elements.kinship}
        return State({"portrait": self.portrait}, arrays)

    @classmethod
    def restore(cls, state: State) -> Self:
        strokes, elements, portrait = state.arrays["strokes"], None, None
        if strokes.shape != MAP_SHAPE or strokes.dtype != np.uint8 or not strokes.any():
            raise ValueError("the design is blank or has the wrong shape")
        if "spots_xy" in state.arrays:
            elements = Elements(state.arrays["spots_xy"].astype(np.int16), state.arrays["kinship"])
            count = len(elements.spots_xy)
            shaped = elements.spots_xy.shape == (count, 2) and elements.kinship.shape == (count, count)
            if not (
                shaped
                and 0 < count <= MAX_SPOTS
                and np.all((elements.spots_xy >= 0) & (elements.spots_xy < MAP_WH))
            ):
                raise ValueError("the design's elements have the wrong shape")
        if state.settings["portrait"] is not None:
            left, top, right, bottom = map(float, state.settings["portrait"])
            if not (0 <= left < right <= 1 and 0 <= top < bottom <= 1):
                raise ValueError("the portrait lies off the document")
            portrait = left, top, right, bottom
        return cls(strokes / np.float32(255), portrait, elements)

    def _portrait_box(self, view: Showing, overlay: Overlay) -> Box | None:
        """The part that both the enrolled and the found box cover; the enrolled one if they disagree."""
        found = overlay.box_on_design(view.portrait) if view.portrait else None
        if not (found and self.portrait):
            return self.portrait or found
        start, end = np.maximum(found, self.portrait)[:2], np.minimum(found, self.portrait)[2:]
        if np.any(end - start < 0.6 * np.subtract(self.portrait[2:], self.portrait[:2])):
            return self.portrait
        return float(start[0]), float(start[1]), float(end[0]), float(end[1])
