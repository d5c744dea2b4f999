"""Places one card's print in each new picture, to a fraction of a pixel."""

import cv2
import numpy as np

from tiltproof.arrays import Array
from tiltproof.document.canvas import (
    BEND_TERMS,
    HEIGHT,
    WIDTH,
    Placement,
    Pyramid,
    bend_basis,
    enlargement,
    halve,
    project,
)
from tiltproof.document.detail import correlation

# The three passes work on the canvas shrunk by these factors.
SEARCH, COARSE, FINE = 8, 4, 2
SEARCH_REACH = 24  # pixels of the search pass: 30% of the card's width between two samples
FLOW_WINDOW = 15
INLIER_PX = 1.5  # pixels of the pass; wide enough to keep the ends of a bent page
MIN_INLIER_SHARE = 0.3  # glare and fingers may take the rest
MIN_LIKENESS = 0.35  # correlation of detail; other cards stay under 0.2
BEND_STIFFNESS = 0.02
MEMORY_FRAMES = 8  # the template is the mean of the first frames: flashes and glare fade from it

_STOP = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 10, 0.02)


def detail(grey: Array) -> Array:
    """High-passed luminance of even contrast, as uint8 around 128, whatever the light."""
    level = grey.astype(np.float32)
    high = level - cv2.blur(level, (11, 11))
    contrast = cv2.sqrt(cv2.blur(high * high, (21, 21)) + 9)
    return cv2.convertScaleAbs(np.maximum(high / contrast, -3.2), alpha=40, beta=128)


def likeness(detail_a: Array, detail_b: Array) -> float:
    return correlation(detail_a - np.float32(128), detail_b - np.float32(128))


class Template:
    """What one card's print looks like, learned from the first frames that show it."""

    def __init__(self, card_grey: Array) -> None:
        self._sums = dict.fromkeys((FINE, COARSE, SEARCH), np.zeros((1, 1)))
        self._detail: dict[int, Array] = {}
        self._landmarks: dict[int, Array] = {}
        self._count = 0
        self.learn(card_grey)

    @property
    def is_learning(self) -> bool:
        return self._count < MEMORY_FRAMES

    def learn(self, card_grey: Array) -> None:
        self._count += 1
        for shrink in self._sums:
            card_grey = halve(card_grey)
            self._sums[shrink] = self._sums[shrink] + detail(card_grey)
            self._detail[shrink] = cv2.convertScaleAbs(self._sums[shrink], alpha=1 / self._count)
        self._landmarks = {
            COARSE: _landmarks(self._detail[COARSE], 18),
            FINE: _landmarks(self._detail[FINE], 24),
        }

    def place(self, grey: Pyramid, guess: Placement) -> Placement | None:
        """Where the card is, starting from `guess`; None if this card is not there."""
        for start in (self._search(grey, guess), guess):
            coarse = self._refine(grey, start, COARSE)
            if coarse and (fine := self._refine(grey, coarse, FINE)):
                return fine
        return None

    def _search(self, grey: Pyramid, guess: Placement) -> Placement:
        around = detail(grey.view(guess, SEARCH, SEARCH_REACH))
        match = cv2.matchTemplate(around, self._detail[SEARCH][4:-4, 4:-4], cv2.TM_CCOEFF_NORMED)
        x, y = (np.array(cv2.minMaxLoc(match)[3]) - SEARCH_REACH - 4) * SEARCH
        return Placement(guess.homography @ np.array([[1, 0, x], [0, 1, y], [0, 0, 1]]))

    def _refine(self, grey: Pyramid, guess: Placement, shrink: int) -> Placement | None:
        template, landmarks = self._detail[shrink], self._landmarks[shrink]
        seen = detail(grey.view(guess, shrink))
        if len(landmarks) < 12 or (shrink == FINE and not self._resembles(seen)):
            return None
        window = (FLOW_WINDOW, FLOW_WINDOW)
        moved, found, _ = cv2.calcOpticalFlowPyrLK(
            template,
            seen,
            landmarks,
            landmarks.copy(),
            winSize=window,
            maxLevel=int(shrink == COARSE),
            criteria=_STOP,
        )
        found = found.ravel() == 1
        needed = max(8, MIN_INLIER_SHARE * len(landmarks))
        if found.sum() < needed:
            return None
        source, target = (project(enlargement(shrink), points[found]) for points in (landmarks, moved))
        step, inliers = cv2.findHomography(source, target, cv2.RANSAC, INLIER_PX * shrink, maxIters=200)
        if step is None or inliers.sum() < needed or not _is_gentle(step):
            return None
        if shrink == COARSE:
            return Placement(guess.homography @ step)
        return Placement(guess.homography @ step, _fit_bend(source, project(np.linalg.inv(step), target)))

    def _resembles(self, seen: Array) -> bool:
        return likeness(halve(self._detail[FINE]), halve(seen)) >= MIN_LIKENESS


def _landmarks(template: Array, cell: int) -> Array:
    """The best corner in each cell of a grid, so that plain areas count as much as text."""
    edge = FLOW_WINDOW // 2
    strength = cv2.cornerMinEigenVal(template, 9)[edge:-edge, edge:-edge]
    rows, columns = strength.shape[0] // cell, strength.shape[1] // cell
    top, left = strength.shape[0] % cell // 2, strength.shape[1] % cell // 2
    grid = strength[top : top + rows * cell, left : left + columns * cell]
    cells = grid.reshape(rows, cell, columns, cell).swapaxes(1, 2).reshape(rows, columns, -1)
    best, peak = cells.argmax(axis=2), cells.max(axis=2)
    row, column = np.nonzero(peak > max(0.1 * peak.max(), 1e-4))
    y, x = np.divmod(best[row, column], cell)
    return np.stack([left + column * cell + x + edge, top + row * cell + y + edge], axis=1).astype(np.float32)


def _is_gentle(step: Array) -> bool:
    """Whether a refinement moves no corner further than optical flow could have followed."""
    corners = Placement(np.eye(3)).corners_xy
    return bool(np.abs(project(step, corners) - corners).max() < 0.3 * min(WIDTH, HEIGHT))


def _fit_bend(source: Array, target: Array) -> Array:
    """The smooth displacement that a homography leaves over, by reweighted ridge regression."""
    basis, displacement = bend_basis(source), target - source
    bend = np.zeros((BEND_TERMS, 2))
    for tolerance_px in (2.0, 0.8, 0.3, 0.2):
        miss = np.square(displacement - basis @ bend).sum(axis=1)
        weighted = basis.T / (1 + miss / tolerance_px**2)
        bend = np.linalg.solve(
            weighted @ basis + BEND_STIFFNESS * np.eye(BEND_TERMS), weighted @ displacement
        )
    return bend
