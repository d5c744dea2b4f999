"""Chooses the frames to analyse, by timestamp, while the decoder runs ahead in its own thread."""

from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from itertools import takewhile

import numpy as np

from tiltproof.arrays import Array, Rgb
from tiltproof.document.canvas import Placement, Pyramid, enlargement
from tiltproof.document.card import Timeline
from tiltproof.media import Frame

SAMPLE_FPS = 6  # a flash lasts about a fifth of a second at an easy pace of tilting
DENSE_FPS, DENSE_S = 15, 21  # for methods that follow a flash from frame to frame; only so long is read
TIMELINE_FPS = 30
READ_AHEAD = 3


class Sample:
    """A frame to analyse. Most never need converting whole."""

    def __init__(self, frame: Frame, thumbnail: Array) -> None:
        self.time_s, self.thumbnail = frame.time_s, thumbnail
        self._frame, self._planes = frame, frame.planes()
        self.size_wh = self._planes.upright_wh

    @cached_property
    def grey(self) -> Pyramid:
        return Pyramid(self._planes.grey(), self._planes.from_upright)

    @cached_property
    def rgb(self) -> Rgb:
        return self._frame.rgb()

    def card(self, placement: Placement) -> Rgb:
        planes, parts = self._planes, []
        for shrink, (layer, black) in enumerate(zip(planes.layers, planes.blacks, strict=True), 1):
            is_grey = layer.ndim == 2 and layer.itemsize == 1
            pyramid = self.grey if is_grey else Pyramid(layer, enlargement(1 / shrink) @ planes.from_upright)
            parts.append(pyramid.rectify(placement, shrink, black))
        return planes.to_rgb(*parts)


class Metronome:
    """Ticks for the first frame of each period, so that the choice depends on time alone."""

    def __init__(self, fps: float) -> None:
        self.fps = fps
        self._last_s = -np.inf

    def ticks(self, time_s: float) -> bool:
        # Containers round timestamps to the millisecond, in either direction.
        due = np.floor((time_s + 0.002) * self.fps) > np.floor((self._last_s + 0.002) * self.fps)
        if due:
            self._last_s = time_s
        return bool(due)


class Sampler:
    """Iterates over the samples of `frames`, and notes the timeline on the way."""

    def __init__(self, frames: Iterable[Frame], dense: bool = False) -> None:
        self.fps = DENSE_FPS if dense else SAMPLE_FPS
        self._frames = takewhile(lambda frame: frame.time_s < DENSE_S, frames) if dense else frames
        self._times_s: list[float] = []
        self._thumbnails: list[Array] = []

    def __iter__(self) -> Iterator[Sample]:
        samples = self._samples()
        with ThreadPoolExecutor(max_workers=1) as decoder:
            ahead = [decoder.submit(next, samples, None) for _ in range(READ_AHEAD)]
            while sample := ahead.pop(0).result():
                ahead.append(decoder.submit(next, samples, None))
                yield sample

    @property
    def timeline(self) -> Timeline:
        return Timeline(np.array(self._times_s), np.array(self._thumbnails))

    def _samples(self) -> Iterator[Sample]:
        for_timeline, for_analysis = Metronome(TIMELINE_FPS), Metronome(self.fps)
        for frame in self._frames:
            if for_timeline.ticks(frame.time_s):
                self._times_s.append(frame.time_s)
                self._thumbnails.append(frame.thumbnail())
                if for_analysis.ticks(frame.time_s):
                    yield Sample(frame, self._thumbnails[-1])
