"""Was the portrait or the text changed? Some genuine types glue their photos in, so this needs a profile."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from tiltproof.checks.forensics.face import face_view, turned
from tiltproof.checks.forensics.lettering import Lettering, UsualLettering
from tiltproof.checks.forensics.networks import logits_of
from tiltproof.checks.method import Finding, Measure, Remark, Scorer, State
from tiltproof.document.appearance import median_of, portrait_of
from tiltproof.document.card import TrackedCard

EDITED_PORTRAIT = Measure(
    "composite",
    "edited_portrait",
    "The portrait seems to have been stuck on, overlaid or blended in.",
    floor=1,
    resolution=0.7,
)
EDITED_TEXT = Measure(
    "composite",
    "edited_text",
    "A field's ink, or the fine print behind it, is unlike the enrolled documents'.",
    floor=2.5,
    resolution=0.5,
)
TOO_FEW = Remark("too_few_enrolled", "This takes a profile enrolled from five or more genuine captures.")
NOTHING = Remark(
    "nothing_to_compare", "There is no portrait, and no enrolled photo shows the text like this."
)

MIN_ENROLLED = 4  # five, less the one that is being tested
SIZE_MARGIN = 1.3  # fine print looks different at another size
FACE_FRAMES = 7


@dataclass(frozen=True)
class Surface:
    portrait: Finding | None
    lettering: Lettering | None  # video keeps too little fine print
    width_px: float


@dataclass(frozen=True, eq=False)
class Composite(Scorer):
    is_enrolled: bool = False
    lettering: UsualLettering | None = None
    widths_px: tuple[float, ...] = ()  # the least and the most that were enrolled

    name = "composite"
    measures = (EDITED_PORTRAIT, EDITED_TEXT)
    sees_photos = True

    @classmethod
    def view(cls, card: TrackedCard) -> Surface:
        return Surface(
            _portrait(card), Lettering.of(card) if card.is_photo else None, card.stills[0].width_px
        )

    @classmethod
    def fit(cls, views: Sequence[Surface]) -> Self:
        widths_px = [view.width_px for view in views if view.lettering]
        lettered = [view.lettering for view in views if view.lettering]
        if len(lettered) < MIN_ENROLLED:
            return cls(len(views) >= MIN_ENROLLED)
        return cls(True, UsualLettering.of(lettered), (min(widths_px), max(widths_px)))

    def score(self, view: Surface) -> list[Finding]:
        if not self.is_enrolled:
            return [Finding("composite", note=TOO_FEW)]
        findings = [view.portrait] if view.portrait else []
        if self.lettering and view.lettering and self.lettering.lines_up_with(view.lettering):
            least_px, most_px = self.widths_px
            if least_px / SIZE_MARGIN < view.width_px < most_px * SIZE_MARGIN:
                oddness, box = self.lettering.oddest(view.lettering)
                findings.append(Finding("composite", {EDITED_TEXT.code: oddness}, {"box": [*box]}))
        return findings or [Finding("composite", note=NOTHING)]

    def state(self) -> State:
        settings = {"is_enrolled": self.is_enrolled, "widths_px": self.widths_px}
        return State(settings, vars(self.lettering) if self.lettering else {})

    @classmethod
    def restore(cls, state: State) -> Self:
        if not state.arrays:
            return cls(bool(state.settings["is_enrolled"]))
        least, most = map(float, state.settings["widths_px"])
        maps = {name: array.astype(np.float32) for name, array in state.arrays.items()}
        return cls(True, UsualLettering(**maps), (least, most))


def _portrait(card: TrackedCard) -> Finding | None:
    portrait = card.view(portrait_of)
    if portrait is None:
        return None
    # The median keeps what moves with the card, and drops flashes and glare.
    frames = card.frames[:: -(-len(card.frames) // FACE_FRAMES)]
    face = median_of([face_view(frame, portrait) for frame in frames])
    # A portrait that lies askew looks stuck on, but so does any in an outline that was found askew.
    views = [turned(face, degrees)[:, ::side] for degrees in (-1, 0, 1) for side in (1, -1)]
    logit = float(logits_of("portrait", np.array(views)).reshape(-1, 2).mean(axis=1).min())
    return Finding("composite", {EDITED_PORTRAIT.code: logit}, {"box": [round(side, 3) for side in portrait]})
