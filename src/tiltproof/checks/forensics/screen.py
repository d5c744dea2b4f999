"""Is the document shown on a display?"""

import numpy as np

from tiltproof.checks.forensics.surroundings import bezel_sides
from tiltproof.checks.forensics.texture import texture_of, upper_mean
from tiltproof.checks.method import Finding, Measure, Remark, Scorer
from tiltproof.document.card import TrackedCard

DISPLAY = Measure(
    "screen",
    "screen_pattern",
    "The pixel grid of a display shows across the document.",
    floor=0.5,
    resolution=0.5,
    is_robust=True,
)
TINY = Remark("too_small", "The picture is too small to show a display's grid.")

TELLING_SHARE = 0.125  # of the tiles: a grid shows only on plain, bright parts
PER_BEZEL_SIDE = 0.75  # after the first, which any dark edge of a table gives
PER_LOGIT_BESIDE = 0.25
CARRIED_DISCOUNT = 6


class Screen(Scorer):
    name = "screen"
    measures = (DISPLAY,)
    sees_photos = True

    @classmethod
    def view(cls, card: TrackedCard) -> Finding:
        texture = card.view(texture_of)
        if texture is None:
            return Finding("screen", note=TINY)
        logits = texture.display - texture.busyness
        for index in np.flatnonzero(logits > DISPLAY.floor - 1):
            tile = texture.tiles[index]
            carried = min(
                (tile.carried_to(other) for other in card.stills if other is not tile.still), default=0
            )
            logits[index] -= CARRIED_DISCOUNT * max(carried - 0.3, 0)
        on_card, sides = upper_mean(logits, TELLING_SHARE), bezel_sides(card)
        beside = upper_mean(texture.display_beside, TELLING_SHARE) if card.scene else 0
        score = on_card + PER_BEZEL_SIDE * max(sides - 1, 0) + PER_LOGIT_BESIDE * max(beside, 0)
        # Of the tiles that show it, the one in which a person can best see it.
        clearest = texture.tiles[
            int(np.argmax(np.where(logits > DISPLAY.floor, texture.busyness + 10, logits)))
        ]
        evidence = {
            "patterned_share": float((logits > DISPLAY.floor).mean()),
            "bezel_sides": sides,
            **clearest.evidence(),
        }
        pictures = (
            {"Moire, and its spectrum": clearest.beside_its_spectrum()} if score > DISPLAY.floor else {}
        )
        return Finding("screen", {DISPLAY.code: score}, evidence, pictures)

    def score(self, view: Finding) -> list[Finding]:
        return [view]
