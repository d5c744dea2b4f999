"""A document type's layout and colours, too coarse to hold any text. It tells types apart, not fakes."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np

from tiltproof.arrays import Array, Rgb
from tiltproof.checks.method import Finding, Scorer, State
from tiltproof.document.appearance import appearance_of, portrait_of
from tiltproof.document.card import TrackedCard
from tiltproof.document.detail import band_passed, correlation
from tiltproof.document.quality import crop

CELLS_WH = (32, 20)  # a cell is larger than a letter
COLOUR_WEIGHT = 3  # light and shadow change brightness more than they change colour


@dataclass(frozen=True, eq=False)
class Look(Scorer):
    cells: Rgb | None  # None if only artwork was enrolled

    name = "look"
    measures = ()

    @classmethod
    def view(cls, card: TrackedCard) -> Rgb:
        picture = card.view(appearance_of).print.copy()
        if portrait := card.view(portrait_of):
            crop(picture, portrait)[:] = 0.7 * picture.mean(axis=(0, 1))
        return cv2.convertScaleAbs(cv2.resize(picture, CELLS_WH, interpolation=cv2.INTER_AREA))

    @classmethod
    def fit(cls, views: Sequence[Rgb]) -> Self:
        return cls(np.median(views, axis=0).astype(np.uint8) if views else None)

    def score(self, view: Rgb) -> list[Finding]:
        return []

    def likeness(self, view: Rgb) -> float:
        """From -1 to 1, whichever way round the card was filmed."""
        if self.cells is None:
            return 0.0
        own, seen = _pattern(self.cells), _pattern(view)
        return max(correlation(own, seen[::down, ::across]) for down in (1, -1) for across in (1, -1))

    def state(self) -> State:
        return State(arrays={} if self.cells is None else {"cells": self.cells})

    @classmethod
    def restore(cls, state: State) -> Self:
        cells = state.arrays.get("cells")
        if cells is not None and (cells.shape != (*CELLS_WH[::-1], 3) or cells.dtype != np.uint8):
            raise ValueError("the look has the wrong shape")
        return cls(cells)


def _pattern(cells: Rgb) -> Array:
    level = np.log(cells[1:-1, 1:-1] + np.float32(16))
    grey = level.mean(axis=2, keepdims=True)
    return band_passed(grey + COLOUR_WEIGHT * (level - grey), 0.5, 2)
