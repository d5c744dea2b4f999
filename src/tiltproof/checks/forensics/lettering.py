"""Rewriting a field wipes out the fine print behind it, and seldom matches the ink."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Self

import cv2
import numpy as np

from tiltproof.arrays import Array, Box
from tiltproof.document.appearance import portrait_of
from tiltproof.document.card import Still, TrackedCard
from tiltproof.document.detail import box_of_peak, correlation
from tiltproof.document.quality import crop

CELLS_WH = (80, 50)  # about a millimetre each, and so too coarse to read
CELL_PX = 12
INK_WEIGHT = 0.35  # signatures and long names put ink in new places too
CLIPPED = 252
LINED_UP = 0.75
_LINE = np.ones((1, 9), np.uint8)
_WORD = (3, 2)  # cells


@dataclass(frozen=True)
class Lettering:
    ink: Array  # how dark each cell's darkest stroke is, where the card's usual text is 1
    grain: Array  # the logarithm of the fine detail between the strokes, over the card's usual detail
    is_text: Array  # False over the portrait and at the rim, and in glare
    fineness: float  # the logarithm of that usual detail

    @classmethod
    def of(cls, card: TrackedCard) -> Self:
        ink, grain, is_clear = _measured(card.stills[0])
        is_text = np.pad(np.ones(np.subtract(CELLS_WH[::-1], 4), bool), 2) & is_clear
        if portrait := card.view(portrait_of):
            left, top, right, bottom = portrait
            crop(is_text, (left - 0.02, top - 0.04, right + 0.02, bottom + 0.04))[:] = False
        fineness = float(np.median(grain))
        return cls(ink * is_text, (grain - fineness) * is_text, is_text, fineness)


@dataclass(frozen=True)
class UsualLettering:
    """For each cell, the bound that genuine documents keep to, and their scatter."""

    most_ink: Array
    ink_scatter: Array
    least_grain: Array
    grain_scatter: Array

    def __post_init__(self) -> None:
        is_shaped = all(getattr(self, field.name).shape == CELLS_WH[::-1] for field in fields(self))
        if not is_shaped or min(self.ink_scatter.min(), self.grain_scatter.min()) <= 0:
            raise ValueError("the lettering has the wrong shape")

    @classmethod
    def of(cls, genuine: Sequence[Lettering]) -> Self:
        along_lines = [cv2.dilate(one.ink, _LINE) for one in genuine]
        usual_ink, most_ink = np.quantile(along_lines, (0.5, 0.9), axis=0).astype(np.float32)
        least_grain, usual_grain = np.quantile([one.grain for one in genuine], (0.1, 0.5), axis=0).astype(
            np.float32
        )
        return cls(most_ink, most_ink - usual_ink + 0.04, least_grain, usual_grain - least_grain + 0.06)

    def lines_up_with(self, seen: Lettering) -> bool:
        """A wrong outline or a mirrored picture puts all the text in odd places."""
        if seen.is_text.mean() < 0.3:
            return False
        inks = np.array([cv2.dilate(seen.ink, _LINE)[seen.is_text], self.most_ink[seen.is_text]])
        return correlation(*(inks - inks.mean(axis=1, keepdims=True))) > LINED_UP

    def oddest(self, seen: Lettering) -> tuple[float, Box]:
        darker = cv2.blur(np.clip((seen.ink - self.most_ink) / self.ink_scatter, 0, 6), _WORD)
        smoother = cv2.blur(np.clip((self.least_grain - seen.grain) / self.grain_scatter, 0, 6), _WORD)
        by_text = cv2.dilate(seen.ink, np.ones((3, 3), np.uint8)) > 0.5
        oddness = (INK_WEIGHT * darker + smoother * by_text) * seen.is_text
        # An edit is in one place. What is odd all over is the light, or a wrong outline.
        everywhere = np.quantile(oddness[by_text], 0.85) if by_text.any() else 0
        return float(oddness.max() / max(1.5 * everywhere, 1)), box_of_peak(oddness, oddness.max() / 2)


def _measured(still: Still) -> tuple[Array, Array, Array]:
    grey = cv2.cvtColor(still.card((CELL_PX * CELLS_WH[0], CELL_PX * CELLS_WH[1])), cv2.COLOR_RGB2GRAY)
    paper = cv2.morphologyEx(grey, cv2.MORPH_CLOSE, np.ones((11, 11), np.uint8)) + np.float32(4)
    depth = 1 - (grey + np.float32(4)) / paper
    ink = cv2.dilate(depth, np.ones((CELL_PX, CELL_PX), np.uint8), anchor=(0, 0))[::CELL_PX, ::CELL_PX]
    usual_ink = float(np.quantile(ink, 0.93)) + 1e-3
    between = cv2.erode((depth < 0.35 * usual_ink).astype(np.float32), np.ones((5, 5), np.uint8))
    detail = np.minimum(
        cv2.absdiff(grey.astype(np.float32), cv2.boxFilter(grey, cv2.CV_32F, (3, 3))) / paper, 0.05
    )
    amount, area = (
        cv2.blur(cv2.resize(values, CELLS_WH, interpolation=cv2.INTER_AREA), _WORD)
        for values in (detail * between, between)
    )
    grain = np.log((amount + 0.0005) / (area + 0.05))
    is_clipped = cv2.resize(paper, CELLS_WH, interpolation=cv2.INTER_AREA) > CLIPPED
    return ink / usual_ink, grain, cv2.dilate(is_clipped.astype(np.uint8), np.ones((5, 5), np.uint8)) == 0
