"""What every photo detector sees of a card: the whole of it, and patches at the capture's own resolution."""

from dataclasses import dataclass
from typing import Literal

import cv2
import numpy as np

from tiltproof.arrays import Array, Box, Rgb
from tiltproof.document.appearance import portrait_of
from tiltproof.document.canvas import HEIGHT, WIDTH, project
from tiltproof.document.card import TrackedCard

Sight = Literal["card", "patches", "blank_patches"]

CARD_WH = (960, 600)
PATCH = 64
PATCHES = 12  # of each kind
PLACES = (14, 9)  # searched for blank patches
BLANK_CONTRAST = 0.2  # print that anyone could read is darker than this, beside its paper
_NEARLY_LOSSLESS = [
    cv2.IMWRITE_JPEG_QUALITY,
    98,
    cv2.IMWRITE_JPEG_SAMPLING_FACTOR,
    cv2.IMWRITE_JPEG_SAMPLING_FACTOR_444,
]


@dataclass(frozen=True)
class Snapshot:
    card_jpeg: Array
    patches: Array  # (count, PATCH, PATCH, 3)
    blank_patches: Array  # which show no face and no text

    def views(self, sight: Sight, card_wh: tuple[int, int]) -> Array:
        """(count, height, width, 3) uint8. There may be no patch of a kind."""
        if sight != "card":
            return self.patches if sight == "patches" else self.blank_patches
        card = np.asarray(cv2.imdecode(self.card_jpeg, cv2.IMREAD_COLOR))
        return cv2.resize(card, card_wh, interpolation=cv2.INTER_AREA)[None]


def snapshot_of(card: TrackedCard) -> Snapshot:
    still, portrait = card.stills[0], card.view(portrait_of)
    places = np.random.default_rng(0).permutation(
        (np.mgrid[: PLACES[0], : PLACES[1]].T.reshape(-1, 2) + 1) / np.add(PLACES, 1)
    )
    starts_xy = (project(still.homography, places * (WIDTH, HEIGHT)) - PATCH / 2).astype(int).clip(0)
    cut = [still.picture[top : top + PATCH, left : left + PATCH] for left, top in starts_xy]
    whole = [
        (place, patch) for place, patch in zip(places, cut, strict=True) if patch.shape[:2] == (PATCH, PATCH)
    ]
    reach = PATCH / still.width_px * np.array([1, WIDTH / HEIGHT])
    blank = [patch for place, patch in whole if _is_blank(patch) and not _is_near(place, portrait, reach)]
    return Snapshot(
        cv2.imencode(".jpg", still.card(CARD_WH), _NEARLY_LOSSLESS)[1],
        _stacked([patch for _, patch in whole]),
        _stacked(blank),
    )


def _stacked(patches: list[Rgb]) -> Array:
    return np.array(patches[:PATCHES], np.uint8).reshape(-1, PATCH, PATCH, 3)


def _is_blank(patch: Rgb) -> bool:
    darkest, lightest, *_ = cv2.minMaxLoc(cv2.blur(cv2.cvtColor(patch, cv2.COLOR_RGB2GRAY), (3, 3)))
    return lightest - darkest < BLANK_CONTRAST * lightest


def _is_near(place: Array, box: Box | None, reach: Array) -> bool:
    return box is not None and bool(np.all((place > box[:2] - reach) & (place < box[2:] + reach)))
