"""The card's unchanging print, and how the light and the fingers on it change from frame to frame."""

from dataclasses import dataclass

import cv2
import numpy as np

from tiltproof.arrays import Array, Box, Rgb
from tiltproof.document.canvas import HEIGHT, WIDTH, halve
from tiltproof.document.card import TrackedCard
from tiltproof.document.detail import blobs_from_the_rim, darkest_channel
from tiltproof.document.finder import find_portrait

# Video keeps colour at half its resolution or less, so a finer map would add only noise.
MAP_WH = (WIDTH // 2, HEIGHT // 2)
CELL = 4  # map pixels; light is smooth at this scale
PAPER_LEVEL = 180  # every frame is exposed so that its brighter parts have this level
MEDIAN_FRAMES = 19
CLIPPED = 240  # in all three channels
MAX_SHORTFALL = 25  # tone curves and white balance can leave the heart of a glare this far under CLIPPED
MAX_EXPOSURE_GAIN = 2.5  # a frame further than this from the usual one is dazzled or dark

_NEIGHBOURS = np.ones((3, 3), np.uint8)


@dataclass(frozen=True)
class Appearance:
    frames: list[Rgb]  # at MAP_WH, as filmed
    gains: Array  # (frames, 3): evens out exposure and white balance
    print: Array  # (height, width, 3) float32: the median of the evened frames
    hidden: Array  # (frames, cell rows, cell columns) bool: under glare or a finger, or out of the picture
    sheen: Array  # same shape, float32: white light above the print's level
    paper_level: float  # of the usual frame, as filmed, 0 to 255

    def evened(self, index: int) -> Array:
        return cv2.transform(self.frames[index].astype(np.float32), np.diag(self.gains[index]))


def to_cells(picture: Array) -> Array:
    return cv2.resize(picture, None, fx=1 / CELL, fy=1 / CELL, interpolation=cv2.INTER_AREA)


def appearance_of(card: TrackedCard) -> Appearance:
    frames = [halve(frame) for frame in card.frames]
    cells = np.array([to_cells(frame) for frame in frames])
    sparse = cells[:, 2::4, 2::4].reshape(len(frames), -1, 3) + np.float32(1)
    usual = np.median(sparse, axis=0)
    paper_level = float(np.percentile(usual.mean(axis=1), 75))
    relative_gains = np.median(usual / sparse, axis=1).astype(float)
    chosen = np.unique(np.linspace(0, len(frames) - 1, MEDIAN_FRAMES).round().astype(int))
    median = median_of([cv2.transform(frames[i], np.diag(relative_gains[i])) for i in chosen])
    exposure = PAPER_LEVEL / max(paper_level, 40)
    card_print, gains = median * np.float32(exposure), relative_gains * exposure

    print_cells = to_cells(card_print)
    evened_cells = cells * gains[:, None, None].astype(np.float32)
    covered = np.array([_covered(frame, print_cells) for frame in evened_cells])
    mis_exposed = np.abs(np.log(relative_gains)).max(axis=1) > np.log(MAX_EXPOSURE_GAIN)
    sheen = darkest_channel(evened_cells - print_cells) * ~covered
    dazzled = np.array([_dazzled(*pair) for pair in zip(cells, sheen, strict=True)])
    # White paper may be clipped in every frame: that is not glare.
    dazzled &= np.array([cv2.dilate(frame, _NEIGHBOURS, iterations=2) for frame in sheen]) > 8
    mis_exposed |= dazzled.mean(axis=(1, 2)) > 0.45
    return Appearance(
        frames, gains, card_print, covered | dazzled | mis_exposed[:, None, None], sheen, paper_level
    )


def portrait_of(card: TrackedCard) -> Box | None:
    """Read off the median, where neither flashes nor glare hide the face."""
    return None if card.is_region else find_portrait(cv2.convertScaleAbs(card.view(appearance_of).print))


def median_of(pictures: list[Rgb]) -> Rgb:
    """By a sorting network, which is twenty times as fast as `np.median` across pictures."""
    for sweep in range(len(pictures)):
        for i in range(sweep % 2, len(pictures) - 1, 2):
            pair = pictures[i], pictures[i + 1]
            pictures[i : i + 2] = cv2.min(*pair), cv2.max(*pair)
    return pictures[len(pictures) // 2]


def _dazzled(cells: Rgb, sheen: Array) -> Array:
    clipped = (darkest_channel(cells) + np.clip(sheen / 2, 0, MAX_SHORTFALL) > CLIPPED).astype(np.uint8)
    return cv2.dilate(cv2.erode(clipped, _NEIGHBOURS[:2, :2]), _NEIGHBOURS, iterations=2) > 0


def _covered(cells: Array, print_cells: Array) -> Array:
    """Blobs that reach in from the edge and are darker than the print, or skin in either picture."""
    change = np.log((cells + 12) / (print_cells + 12))
    fall, rise = -darkest_channel(change), -darkest_channel(-change)
    darker = (fall > 0.35) & (rise < 0.05)
    skin = (_is_skin(cells) & (fall > 0.14) & (rise < 0.15)) | (
        _is_skin(cells) & ~_is_skin(print_cells) & (rise > 0.15)
    )
    skin |= _is_skin(print_cells) & ~_is_skin(cells) & (rise > 0.2)
    suspect = cv2.copyMakeBorder((darker | skin).astype(np.uint8), 2, 2, 2, 2, cv2.BORDER_CONSTANT, value=1)
    blobs = blobs_from_the_rim(cv2.morphologyEx(suspect, cv2.MORPH_OPEN, _NEIGHBOURS)[2:-2, 2:-2])
    return cv2.dilate(blobs, _NEIGHBOURS, iterations=2) > 0


def _is_skin(cells: Array) -> Array:
    red, green, blue = cells[..., 0], cells[..., 1], cells[..., 2]
    skin: Array = (red > 1.15 * green) & (red < 2 * green) & (green > 0.95 * blue) & (green < 1.9 * blue)
    return skin
