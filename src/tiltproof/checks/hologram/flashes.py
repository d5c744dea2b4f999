"""Flashes: the coloured light that is left in a frame once its print and its lighting are taken away."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from tiltproof.arrays import Array
from tiltproof.document.appearance import CELL, MAP_WH, Appearance, appearance_of, to_cells
from tiltproof.document.card import TrackedCard
from tiltproof.document.detail import nearby_peak

# Strengths are in 8-bit levels, with the paper exposed to appearance.PAPER_LEVEL.
LIGHT_WINDOW_CELLS = 1.8  # standard deviation; the window spans about 5% of the card's width
GAIN_PRIOR = 100  # print variance below which a window cannot tell gain from offset
FLOOR = 5  # no camera keeps colour steadier than this
NOISE_MULTIPLE = 2.0  # of a frame's upper-quartile residual
EDGE_DISCOUNT, COLOUR_EDGE_DISCOUNT = 0.04, 0.25  # blur and compression smear the print's own edges
MAX_SPILL = 0.6  # of an edge's contrast
SHEEN_DISCOUNT = 0.35  # the fringe of glare takes a tint from the print under it
STRONG = 15  # above the threshold: beyond what glare, flare and compression leave on real copies
ONE_HUE = 0.85  # resultant length of doubled hues, so that a hue and its opposite count as one
FINGER_REACH_CELLS = 11
BORDER_PX = 6  # the card's edge lets the background in
RIM_PX = 14
NEVER = np.float32(1000)  # a threshold that nothing reaches

MAP_SHAPE = MAP_WH[::-1]
_NEIGHBOURS = np.ones((3, 3), np.uint8)


@dataclass(frozen=True)
class Flashes:
    """One entry for each map pixel that flashed in each frame."""

    frame: Array  # int16
    y: Array  # int16
    x: Array  # int16
    strength: Array  # float32, above the noise threshold
    hue: Array  # float32 radians: red 0, green 2π/3, blue -2π/3
    frame_count: int
    exposed_cells: Array  # float32: the share of frames in which each cell was in plain view

    # Maps are worked out at each use, since enrolment holds the flashes of many clips.
    @property
    def exposed(self) -> Array:
        return np.pad(_enlarged(self.exposed_cells)[BORDER_PX:-BORDER_PX, BORDER_PX:-BORDER_PX], BORDER_PX)

    @property
    def peak(self) -> Array:
        """Each pixel's strongest flash, MAP_SHAPE float32."""
        peak = np.zeros(MAP_SHAPE, np.float32)
        np.maximum.at(peak.ravel(), self.y.astype(np.intp) * MAP_WH[0] + self.x, self.strength)
        return peak

    @property
    def seen(self) -> Array:
        """The hologram that the clip showed, 0 to 1.

        Judged against its neighbours, a faint stroke counts like a bright one, whose colour bleeds.
        """
        peak = self.peak
        peak *= peak / (peak + FLOOR)  # what barely clears the threshold is mostly noise
        seen: Array = peak / (nearby_peak(peak, 5, 5) + 0.5 * STRONG)
        return seen

    @cached_property
    def strong_share(self) -> float:
        """The share of the card that flashed strongly at least once, away from the rim that fingers hold.

        The busiest frame does not count: one frame's colour may be a flare's or a decoder's.
        """
        counted = (self.strength > STRONG) & (self.frame != self.area_by_frame.argmax())
        flashed = np.zeros(MAP_SHAPE, bool)
        flashed[self.y[counted], self.x[counted]] = True
        return float(flashed[RIM_PX:-RIM_PX, RIM_PX:-RIM_PX].sum() / flashed.size)

    @property
    def area_by_frame(self) -> Array:
        return np.bincount(self.frame[self.strength > STRONG], minlength=self.frame_count) / (
            MAP_WH[0] * MAP_WH[1]
        )

    def summed(self, group: Array, groups: int) -> tuple[Array, Array]:
        """Strength, and colour as a complex number, by (frame, group). Entries of group -1 are left out."""
        kept = group >= 0
        slot = self.frame[kept].astype(np.intp) * groups + group[kept]
        strength, hue = np.sqrt(self.strength[kept]), self.hue[kept]
        total, real, imaginary = (
            np.bincount(slot, weights, self.frame_count * groups).reshape(-1, groups).astype(np.float32)
            for weights in (strength, strength * np.cos(hue), strength * np.sin(hue))
        )
        return total, real + 1j * imaginary


def flashes_of(card: TrackedCard) -> Flashes:
    appearance = card.view(appearance_of)
    card_print = _Print(appearance.print)
    entries = [_flashes_in(appearance, card_print, index) for index in range(len(appearance.frames))]
    frame, y, x, strength, hue = (np.concatenate(column) for column in zip(*entries, strict=True))
    exposed = 1 - appearance.hidden.mean(axis=0, dtype=np.float32)
    kept = ~_fringes(appearance, (frame, y // CELL, x // CELL), strength, hue)
    return Flashes(frame[kept], y[kept], x[kept], strength[kept], hue[kept], len(entries), exposed)


def _fringes(appearance: Appearance, cells: tuple[Array, Array, Array], strength: Array, hue: Array) -> Array:
    """Entries that trace a finger or a glare: they lie beside one, and never show a second hue."""
    shape = appearance.hidden.shape[1:]
    place = np.ravel_multi_index(cells[1:], shape)
    total, real, imaginary = (
        cv2.blur(np.bincount(place, weights, shape[0] * shape[1]).reshape(shape).astype(float), (3, 3))
        for weights in (strength, strength * np.cos(2 * hue), strength * np.sin(2 * hue))
    )
    one_hue = np.hypot(real, imaginary) > ONE_HUE * total + 1
    blobs = cv2.connectedComponents(cv2.dilate(one_hue.astype(np.uint8), _NEIGHBOURS))[1]
    from_edge = cv2.distanceTransform(np.pad(np.ones(shape, np.uint8), 1), cv2.DIST_L1, 3)[1:-1, 1:-1]
    finger = one_hue & np.isin(blobs, blobs[from_edge <= 4]) & (from_edge <= FINGER_REACH_CELLS)
    beside_hidden = np.array(
        [cv2.dilate(h.astype(np.uint8), _NEIGHBOURS, iterations=3) for h in appearance.hidden]
    )
    fringe: Array = finger[cells[1:]] | (one_hue[cells[1:]] & (beside_hidden[cells] > 0))
    return fringe


class _Print:
    """What each frame is compared with."""

    def __init__(self, rgb: Array) -> None:
        self.rgb = rgb
        self.cells, self.squared_cells = to_cells(rgb), to_cells(rgb * rgb)
        opponents = rgb - np.roll(rgb, 1, axis=2)
        self.edges, colour_edges = (
            cv2.morphologyEx(p, cv2.MORPH_GRADIENT, _NEIGHBOURS) for p in (rgb, opponents)
        )
        self.smear = (
            EDGE_DISCOUNT * _brightest(self.edges) + COLOUR_EDGE_DISCOUNT * _brightest(colour_edges) + 0.01
        )
        self.edge_pixels = 11 * np.argsort(self.smear.ravel()[::11])[-500:]
        self.floor = np.full(MAP_SHAPE, NEVER)
        self.floor[BORDER_PX:-BORDER_PX, BORDER_PX:-BORDER_PX] = FLOOR

    def lit_like(self, frame: Array, hidden: Array) -> Array:
        """The print under this frame's light, by a local gain and offset for each channel."""
        cells, product_cells = to_cells(frame), to_cells(frame * self.rgb)
        visible = np.where(hidden, np.float32(1e-3), np.float32(1))
        gain, offset = self._fit(cells, product_cells, visible)
        # Fit again without what flashed, or a broad flash would be taken for coloured light.
        flashed = _colourfulness(cells - gain * self.cells - offset)
        gain, offset = self._fit(cells, product_cells, visible / (1 + np.square(np.square(flashed / 3))))
        lit: Array = _enlarged(gain) * self.rgb + _enlarged(offset)
        return lit

    def _fit(self, cells: Array, product_cells: Array, weight: Array) -> tuple[Array, Array]:
        weight = cv2.merge([weight] * 3)
        total, *sums = (
            cv2.GaussianBlur(weight * term, (0, 0), LIGHT_WINDOW_CELLS)
            for term in (1, self.cells, cells, self.squared_cells, product_cells)
        )
        print_mean, frame_mean, print_square, product = (local_sum / total for local_sum in sums)
        covariance = product - print_mean * frame_mean
        variance = np.maximum(print_square - print_mean * print_mean, 0)
        expected_gain = np.minimum(frame_mean / (print_mean + 1), 1.2)
        gain = (covariance + GAIN_PRIOR * expected_gain) / (variance + GAIN_PRIOR)
        return gain, frame_mean - gain * print_mean


def _flashes_in(appearance: Appearance, card_print: _Print, index: int) -> tuple[Array, ...]:
    frame, hidden = appearance.evened(index), appearance.hidden[index]
    residual = frame - card_print.lit_like(frame, hidden)
    colourfulness = _colourfulness(residual)
    noise = NOISE_MULTIPLE * float(np.quantile(colourfulness[2::7, 2::7], 0.75))
    edges = card_print.edge_pixels
    smearing = float(
        np.quantile(
            (NOISE_MULTIPLE * colourfulness.ravel()[edges] - noise) / card_print.smear.ravel()[edges], 0.75
        )
    )
    sheen = cv2.blur(np.maximum(appearance.sheen[index], 0), (5, 5))
    raised = np.where(hidden, NEVER, noise + SHEEN_DISCOUNT * sheen)
    threshold = card_print.floor + max(smearing, 1) * card_print.smear + _enlarged(raised)
    lit = np.flatnonzero(colourfulness > threshold)
    added = _without_blur(residual.reshape(-1, 3)[lit], card_print.edges.reshape(-1, 3)[lit])
    strength = np.minimum(_colourfulness(added), colourfulness.ravel()[lit]) - threshold.ravel()[lit]
    lit, strength, (red, green, blue) = lit[strength > 0], strength[strength > 0], added[strength > 0].T
    hue = np.arctan2(np.float32(3**0.5) * (green - blue), 2 * red - green - blue)
    y, x = np.divmod(lit, MAP_WH[0])
    return np.full(len(lit), index, np.int16), y.astype(np.int16), x.astype(np.int16), strength, hue


def _without_blur(residual: Array, edges: Array) -> Array:
    """A softer frame spills paper over ink: light of the very colour of the print's edge."""
    spilled = np.clip((residual * edges).sum(axis=1) / (np.square(edges).sum(axis=1) + 1), 0, MAX_SPILL)
    tint = edges - edges.min(axis=1, keepdims=True)
    remainder: Array = residual - spilled[:, None] * tint
    return remainder


def _colourfulness(residual: Array) -> Array:
    """The spread between the channels, if light was added.

    Cameras boost saturation, so a pure colour also lowers the other channels; white light raises all three.
    """
    red, green, blue = np.ascontiguousarray(np.moveaxis(residual, -1, 0))
    most, least = np.maximum(np.maximum(red, green), blue), np.minimum(np.minimum(red, green), blue)
    spread = most - least - 0.3 * np.maximum(least, 0)
    colourfulness: Array = np.maximum(np.minimum(spread, 3 * most), 0)
    return colourfulness


def _brightest(picture: Array) -> Array:
    red, green, blue = cv2.split(picture)
    return cv2.max(cv2.max(red, green), blue)


def _enlarged(cells: Array) -> Array:
    return cv2.resize(cells, None, fx=CELL, fy=CELL)
