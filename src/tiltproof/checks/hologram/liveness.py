"""The hologram checks that need no design: are there flashes, and do they behave as gratings do?"""

from dataclasses import dataclass

import numpy as np

from tiltproof.arrays import Array
from tiltproof.checks.hologram.flashes import MAP_SHAPE, STRONG, Flashes, flashes_of
from tiltproof.checks.method import Doubt, Finding, Measure, Remark, Scorer
from tiltproof.document.appearance import CELL
from tiltproof.document.card import TrackedCard
from tiltproof.document.quality import quality_of

HALF_LIT_SHARE = 0.002  # of the card: about two small leaves of a design
AMPLE_SHARE = 0.012  # with this much flashing, the light was evidently good enough
STATES = 4  # more prints than a hand can swap unseen

NO_FLASHES = Measure(
    "hologram",
    "no_hologram",
    "No hologram flashed as the document was tilted.",
    ceiling=0.5,
    resolution=0.12,
    needs_flashes=True,
)
FIXED_COLOURS = Measure(
    "dynamics",
    "fixed_colours",
    "What lights up keeps its colour, where a hologram's would change with the tilt.",
    ceiling=0.97,
    resolution=0.15,
    needs_flashes=True,
)
FEW_STATES = Measure(
    "dynamics",
    "few_states",
    "The hologram jumps between a few fixed pictures, as when prints are swapped.",
    ceiling=0.6,  # the fourth power of the sameness, which leaves only near-exact repeats
    resolution=0.16,
)
FLAT_LIGHT = Doubt(
    "flat_light",
    "The light is too flat to show a hologram. Turn on the torch, and tilt again.",
    # All that flashes then is the fringe of a finger, which has few states.
    lambda measure: measure.needs_flashes or measure is FEW_STATES or measure.check == "composite",
)


@dataclass(frozen=True)
class Lit:
    flashes: Flashes
    under_flat_light: bool


class Liveness(Scorer):
    name = "liveness"
    measures = (NO_FLASHES, FIXED_COLOURS, FEW_STATES)

    @classmethod
    def view(cls, card: TrackedCard) -> Lit:
        light_direction = card.view(quality_of).light_direction
        return Lit(card.view(flashes_of), light_direction is not None and light_direction < 1)

    def score(self, view: Lit) -> list[Finding]:
        flashes, seen = view.flashes, view.flashes.seen
        # The faint residue breaks the tie between clips in which nothing flashed strongly.
        darkness = HALF_LIT_SHARE / (HALF_LIT_SHARE + flashes.strong_share + 0.01 * float(seen.mean()))
        hologram = Finding(
            "hologram",
            {NO_FLASHES.code: darkness},
            evidence={"flashing_share": flashes.strong_share},
            pictures={"seen": seen, "area_by_frame": flashes.area_by_frame},
            doubt=FLAT_LIGHT if view.under_flat_light and flashes.strong_share < AMPLE_SHARE else None,
        )
        if flashes.strong_share < HALF_LIT_SHARE / 2:
            return [
                hologram,
                Finding("dynamics", note=Remark("no_flashes", "There were no flashes to follow.")),
            ]
        strength, colour = _by_frame_and_cell(flashes)
        constancy, sameness = _colour_constancy(colour), _sameness(strength, colour)
        scores = {FIXED_COLOURS.code: constancy, FEW_STATES.code: sameness**4}
        return [
            hologram,
            Finding("dynamics", scores, {"colour_change": 1 - constancy, "repetition": sameness}),
        ]


def _by_frame_and_cell(flashes: Flashes) -> tuple[Array, Array]:
    """Summed strength, and colour as a complex number, over the cells that ever flashed strongly."""
    cell = flashes.y.astype(np.intp) // CELL * MAP_SHAPE[1] + flashes.x // CELL
    live = np.unique(cell[flashes.strength > STRONG])
    column = np.full(MAP_SHAPE[0] * MAP_SHAPE[1], -1)
    column[live] = np.arange(len(live))
    return flashes.summed(column[cell], len(live))


def _colour_constancy(colour: Array) -> float:
    """1 if each place only ever shows one hue, or that hue and its opposite, as two swapped inks do."""
    doubled = np.square(colour) / (np.abs(colour) + 1e-6)
    return float(np.abs(doubled.sum(axis=0)).sum() / np.abs(doubled).sum())


def _sameness(strength: Array, colour: Array) -> float:
    """How well a few of the clip's frames, chosen greedily, stand for all the others."""
    pictures = np.hstack([strength, colour.real, colour.imag])
    energy = np.linalg.norm(pictures, axis=1)
    unit = pictures / (energy[:, None] + 1e-6)
    similarity = unit @ unit.T
    np.fill_diagonal(similarity, 0)
    explained = np.zeros(len(unit))
    for _ in range(STATES):
        with_each = np.maximum(explained, similarity)
        explained = with_each[(with_each @ energy).argmax()]
    return float(np.average(explained, weights=energy))
