"""Was the portrait or the text changed? Some genuine types glue their photos in, so this needs a profile."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from pydantic import JsonValue

from tiltproof.arrays import Array
from tiltproof.checks.forensics.face import face_view
from tiltproof.checks.forensics.lettering import Lettering, UsualLettering
from tiltproof.checks.forensics.networks import logits_of
from tiltproof.checks.method import Doubt, Finding, Measure, Remark, Scorer, State
from tiltproof.document.appearance import median_of, portrait_of
from tiltproof.document.card import TrackedCard
from tiltproof.document.quality import quality_of

EDITED_PORTRAIT = Measure(
    "composite",
    "edited_portrait",
    "The portrait seems to have been stuck on, overlaid or blended in.",
    floor=0.3,
    resolution=1.0,
)
EDITED_TEXT = Measure(
    "composite",
    "edited_text",
    "A field's ink, or the fine print behind it, is unlike the enrolled documents'.",
    floor=2.5,
    resolution=0.5,
)
BLURRED = Doubt("blurred", "Let the camera focus: move back a little.", lambda m: m is EDITED_PORTRAIT)
TOO_FEW = Remark(
    "too_few_enrolled",
    "This takes a profile enrolled from five or more captures with a portrait, or ten photos.",
)
UNLIKE = Remark(
    "nothing_to_compare", "Neither the portrait nor the text can be compared with the enrolled ones."
)

# A fifth fewer than are asked of the user, since each capture is tested without its fold.
MIN_FACES, MIN_PHOTOS = 4, 8
FACE_FRAMES = 7
SOFT = 0.75  # blur doubles edges, as a second face does
SAME_PLACE = 0.1  # of the document
# Fine print looks different at another size, sharpness or compression. Both are logarithms.
MARGINS = np.array([0.25, 0.15])


@dataclass(frozen=True)
class Surface:
    portrait: Finding | None
    lettering: Lettering | None  # video keeps too little fine print
    width_px: float

    @property
    def place(self) -> Array:
        """The middle of the portrait, from the middle of the document, mirrored or not."""
        assert self.portrait
        x, y = np.reshape(np.array(self.portrait.evidence["box"]), (2, 2)).mean(axis=0) - 0.5
        return np.array([abs(x), y])

    @property
    def sharpness(self) -> Array:
        assert self.lettering
        return np.array([np.log(self.width_px), self.lettering.fineness])


@dataclass(frozen=True, eq=False)
class Composite(Scorer):
    place: Array | None = None
    lettering: UsualLettering | None = None
    sharpness: Array | None = None  # (2, 2): the least and the most that were enrolled

    name = "composite"
    measures = (EDITED_PORTRAIT, EDITED_TEXT)
    sees_photos = True

    @classmethod
    def view(cls, card: TrackedCard) -> Surface:
        still = card.stills[0]
        return Surface(
            _portrait(card), Lettering.of(card) if card.is_photo and still.is_whole else None, still.width_px
        )

    @classmethod
    def fit(cls, views: Sequence[Surface]) -> Self:
        places = [view.place for view in views if view.portrait]
        place = np.median(places, axis=0) if len(places) >= MIN_FACES else None
        lettered = [view.lettering for view in views if view.lettering]
        if len(lettered) < MIN_PHOTOS:
            return cls(place)
        sharpness = np.quantile([view.sharpness for view in views if view.lettering], (0, 1), axis=0)
        return cls(place, UsualLettering.of(lettered), sharpness)

    def as_far_as(self, tested: Collection[str]) -> Self:
        """Without the measures that no held-out capture calibrated."""
        place = self.place if EDITED_PORTRAIT.code in tested else None
        return replace(self, place=place) if EDITED_TEXT.code in tested else type(self)(place)

    def score(self, view: Surface) -> list[Finding]:
        findings = []
        if self.place is not None and view.portrait and np.abs(view.place - self.place).max() < SAME_PLACE:
            findings.append(view.portrait)
        if self.lettering and self.sharpness is not None and view.lettering:
            is_alike = np.abs(view.sharpness - view.sharpness.clip(*self.sharpness)) < MARGINS
            if is_alike.all() and self.lettering.lines_up_with(view.lettering):
                oddness, box = self.lettering.oddest(view.lettering)
                findings.append(Finding("composite", {EDITED_TEXT.code: oddness}, {"box": [*box]}))
        is_enrolled = self.place is not None or self.lettering
        return findings or [Finding("composite", note=UNLIKE if is_enrolled else TOO_FEW)]

    def state(self) -> State:
        arrays = {
            "place": self.place,
            "sharpness": self.sharpness,
            **(vars(self.lettering) if self.lettering else {}),
        }
        return State(arrays={name: array for name, array in arrays.items() if array is not None})

    @classmethod
    def restore(cls, state: State) -> Self:
        arrays = {name: array.astype(np.float32) for name, array in state.arrays.items()}
        place = arrays.pop("place").reshape(2) if "place" in arrays else None
        if not arrays:
            return cls(place)
        sharpness = arrays.pop("sharpness").reshape(2, 2)
        return cls(place, UsualLettering(**arrays), sharpness)


def _portrait(card: TrackedCard) -> Finding | None:
    portrait = card.view(portrait_of)
    if portrait is None:
        return None
    # The median keeps what moves with the card, and drops flashes and glare.
    frames = card.frames[:: -(-len(card.frames) // FACE_FRAMES)]
    face = median_of([face_view(frame, portrait) for frame in frames])
    logit = float(logits_of("portrait", np.array([face, face[:, ::-1]])).mean())
    is_soft = (card.view(quality_of).sharpness or 1) < SOFT
    evidence: dict[str, JsonValue] = {"box": [round(side, 3) for side in portrait]}
    return Finding("composite", {EDITED_PORTRAIT.code: logit}, evidence, doubt=BLURRED if is_soft else None)
