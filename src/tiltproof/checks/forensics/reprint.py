"""Is the document a printed copy?"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import cv2

from tiltproof.checks.forensics.colour import colourfulness
from tiltproof.checks.forensics.surroundings import is_on_a_sheet
from tiltproof.checks.forensics.texture import texture_of, upper_mean
from tiltproof.checks.method import Doubt, Finding, Measure, Remark, Scorer, State
from tiltproof.document.appearance import appearance_of
from tiltproof.document.card import TrackedCard

GREY = Measure(
    "print",
    "grey_copy",
    "The document has no colour of its own, like a grey photocopy.",
    floor=0,
    resolution=0.2,
    is_robust=True,
)
HALFTONE = Measure(
    "print",
    "halftone",
    "The document is made of a printer's dots, unlike the enrolled ones.",
    floor=2,
    resolution=1,
)
NO_COLOUR = Doubt(
    "no_colour",
    "The picture is black and white. Send it in colour.",
    lambda measure: measure is GREY or not measure.is_robust,
)
TOO_DIM = Doubt("too_dark", "Find more light, or turn on the torch.", NO_COLOUR.excuses)
HIDDEN = Remark("glare", "Too little print shows. Keep the whole document in the picture, clear of glare.")

LEAST_COLOUR = 1.6  # between real grey copies, at 0.9, and the palest real designs, at 2.9
DIM_LEVEL = 35
ON_A_SHEET = 1  # in logits
FINER = 1.3  # a genuine document has dots of its own, which a closer look than the enrolled ones may resolve


@dataclass(frozen=True)
class Printing:
    colour: Finding
    dots: Finding | None
    width_px: float


@dataclass(frozen=True)
class Reprint(Scorer):
    enrolled_width_px: float = 0

    name = "print"
    measures = (GREY, HALFTONE)
    sees_photos = True

    @classmethod
    def view(cls, card: TrackedCard) -> Printing:
        return Printing(_colour(card), _dots(card), card.stills[0].width_px)

    @classmethod
    def fit(cls, views: Sequence[Printing]) -> Self:
        return cls(max((view.width_px for view in views), default=0))

    def score(self, view: Printing) -> list[Finding]:
        is_comparable = view.width_px <= FINER * self.enrolled_width_px
        return [view.colour, view.dots] if view.dots and is_comparable else [view.colour]

    def state(self) -> State:
        return State({"enrolled_width_px": self.enrolled_width_px})

    @classmethod
    def restore(cls, state: State) -> Self:
        return cls(float(state.settings["enrolled_width_px"]))


def _colour(card: TrackedCard) -> Finding:
    frames = [card.best_frame, *card.frames[len(card.frames) // 6 + 1 :: len(card.frames) // 3 + 1]]
    measured = [amount for amount in map(colourfulness, frames) if amount is not None]
    if not measured:
        return Finding("print", {GREY.code: math.nan}, note=HIDDEN)
    red, _, blue = cv2.split(cv2.resize(card.stills[0].picture, (64, 64)))
    is_monochrome = cv2.absdiff(red, blue).max() <= 2
    doubt = (
        NO_COLOUR if is_monochrome else TOO_DIM if card.view(appearance_of).paper_level < DIM_LEVEL else None
    )
    greyness = math.log(LEAST_COLOUR / max(*measured, 0.1))
    return Finding("print", {GREY.code: greyness}, {"colourfulness": max(measured)}, doubt=doubt)


def _dots(card: TrackedCard) -> Finding | None:
    texture = card.view(texture_of)
    if texture is None:
        return None
    clearest, on_a_sheet = texture.tiles[int(texture.halftone.argmax())], is_on_a_sheet(card)
    score = upper_mean(texture.halftone, 0.4) + ON_A_SHEET * on_a_sheet
    evidence = {"dotted_share": float((texture.halftone > 0).mean()), "on_a_sheet": on_a_sheet}
    pictures = (
        {"Halftone, and its spectrum": clearest.beside_its_spectrum()} if score > HALFTONE.floor else {}
    )
    return Finding("print", {HALFTONE.code: score}, evidence | clearest.evidence(), pictures)
