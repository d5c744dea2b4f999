"""What the published methods see of a card: one region of it, frame by frame."""

from dataclasses import dataclass
from functools import lru_cache

import cv2
import numpy as np

from tiltproof.arrays import Array, Box
from tiltproof.document.card import TrackedCard
from tiltproof.document.quality import crop
from tiltproof.document.sampling import Metronome

WHOLE = (0.0, 0.0, 1.0, 1.0)
SLOW_FPS = 5  # of the methods that judge single frames
SPAN_FRAMES = 5


@dataclass(frozen=True, eq=False)
class Film:
    """The whole card, since its region is known only after enrolment. JPEG keeps a clip to about 5 MB."""

    times_s: Array
    jpegs: list[Array]
    is_region: bool

    def frames(self, region: Box, side_px: int) -> Array:
        """(frames, side, side, 3) uint8 RGB."""
        size = side_px, side_px
        return np.array([cv2.resize(c, size, interpolation=cv2.INTER_AREA) for c in _cut(self, region)])


def slow(times_s: Array) -> Array:
    """The indices of the frames at SLOW_FPS."""
    metronome = Metronome(SLOW_FPS)
    return np.flatnonzero([metronome.ticks(time_s) for time_s in times_s])


def film_of(card: TrackedCard) -> Film:
    jpegs = [
        cv2.imencode(".jpg", frame[..., ::-1], [cv2.IMWRITE_JPEG_QUALITY, 95])[1] for frame in card.frames
    ]
    return Film(card.times_s, jpegs, card.is_region)


@lru_cache(maxsize=4)  # each method of a profile asks for the same region in turn
def _cut(film: Film, region: Box) -> Array:
    decoded = (np.asarray(cv2.imdecode(jpeg, cv2.IMREAD_COLOR_RGB)) for jpeg in film.jpegs)
    return np.array([crop(frame, WHOLE if film.is_region else region).copy() for frame in decoded])


def subtracted(frames: Array, *, signed: bool) -> Array:
    """What differs from the frames' median, weighted by its colourfulness. `signed` keeps added light."""
    difference = frames.astype(np.int16) - np.sort(frames, axis=0)[len(frames) // 2]
    difference = np.maximum(difference, 0) if signed else np.abs(difference)
    red, green, blue = np.moveaxis(difference, -1, 0)
    chroma = np.maximum(np.maximum(red, green), blue) - np.minimum(np.minimum(red, green), blue)
    weight = chroma / np.float32(chroma.max()) if chroma.any() else np.ones(chroma.shape, np.float32)
    weighted: Array = (difference * weight[..., None]).astype(np.uint8)
    return weighted


def windows(times_s: Array, length: int, stride: int = SPAN_FRAMES) -> Array:
    """(windows, length) indices of consecutive frames. A shorter clip is looped."""
    starts = np.arange(0, max(len(times_s) - length, 0) + 1, stride)
    indices: Array = (starts[:, None] + np.arange(length)) % len(times_s)
    waits_s = np.diff(times_s[indices])
    # Where the card was lost, a genuine span would look corrupted.
    is_whole = waits_s.max(axis=1) <= 2.5 * np.median(waits_s)
    return indices[is_whole] if is_whole.any() else indices
