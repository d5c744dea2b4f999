"""Keeps frame rate, picture size and JPEG settings from giving the label away."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from statistics import median_low, mode
from typing import NamedTuple

import cv2
import numpy as np
from PIL.JpegImagePlugin import JpegImageFile, get_sampling

from tiltproof.arrays import Array, Rgb
from tiltproof.datasets.manifest import Entry
from tiltproof.document.sampling import Metronome
from tiltproof.errors import TiltproofError
from tiltproof.media import Capture, Frame, Limits, open_capture
from tiltproof.media.frame import Planes
from tiltproof.simulate.sensor import as_jpeg

PROBED_CLIPS = 9  # of each class
PROBED_FRAMES = 6
QUALITY = 80
ALIKE = 1.1  # classes closer than this ratio are left as they are


@dataclass(frozen=True)
class Levelling:
    """Every clip is brought down to these. None leaves it alone."""

    fps: float | None = None
    short_side_px: int | None = None
    lowest_fps: float | None = None  # of any class, whether or not they differ
    recompresses: bool = False  # photos

    @classmethod
    def of(cls, datasets: Sequence[Sequence[Entry]], limits: Limits) -> "Levelling":
        """The lowest median of any class of any dataset, wherever the classes differ."""
        classes: dict[object, list[Entry]] = defaultdict(list)
        for number, entries in enumerate(datasets):
            for entry in entries:
                classes[number, entry.is_attack, entry.species].append(entry)
        rates, sides, jpeg_settings = [], [], set()
        for entries in classes.values():
            some = entries[:: math.ceil(len(entries) / PROBED_CLIPS)]
            probes = [probe for entry in some if (probe := _probe(entry, limits))]
            rates.append([probe.fps for probe in probes if probe.fps])
            sides.append([probe.short_side_px for probe in probes])
            jpeg_settings.add(mode(map(_jpeg_settings, some)))
        usual_fps = [median_low(own) for own in rates if own]
        usual_px = [median_low(own) for own in sides if own]
        lowest_fps = round(min(usual_fps), 2) if usual_fps else None
        return cls(
            fps=lowest_fps if _differ(usual_fps) else None,
            short_side_px=min(usual_px) if _differ(usual_px) else None,
            lowest_fps=lowest_fps,
            recompresses=len(jpeg_settings) > 1,
        )

    def notes(self) -> Iterator[str]:
        if self.fps:
            yield f"The classes differ in frame rate, so faster clips are thinned to {self.fps:g} fps."
        if self.short_side_px:
            yield f"The classes differ in size, so larger pictures are shrunk to {self.short_side_px}p."
        if self.recompresses:
            yield f"The classes differ in compression, so photos are saved again at JPEG quality {QUALITY}."

    def scale(self, picture_shape: tuple[int, ...]) -> float:
        return min(1, (self.short_side_px or np.inf) / min(picture_shape[:2]))


@dataclass(frozen=True)
class Levelled:
    capture: Capture
    levelling: Levelling

    @property
    def is_photo(self) -> bool:
        return self.capture.is_photo

    def frames(self, enough_fps: float) -> Iterator[Frame]:
        metronome = Metronome(self.levelling.fps) if self.levelling.fps else None
        for frame in self.capture.frames(enough_fps):
            if metronome is None or metronome.ticks(frame.time_s):
                yield _Shrunk(frame, self.levelling, self.is_photo and self.levelling.recompresses)


@dataclass(frozen=True)
class _Shrunk:
    frame: Frame
    levelling: Levelling
    recompresses: bool

    @property
    def time_s(self) -> float:
        return self.frame.time_s

    def rgb(self) -> Rgb:
        rgb = self.frame.rgb()
        scale = self.levelling.scale(rgb.shape)
        rgb = rgb if scale == 1 else cv2.resize(rgb, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
        return as_jpeg(rgb, QUALITY) if self.recompresses else rgb

    def planes(self) -> Planes:
        return (
            Planes.of(self.rgb())
            if self.levelling.short_side_px or self.recompresses
            else self.frame.planes()
        )

    def thumbnail(self) -> Array:
        return self.frame.thumbnail()


class _Probe(NamedTuple):
    fps: float | None  # None for a photo
    short_side_px: int


def _differ(medians: Sequence[float]) -> bool:
    return bool(medians) and max(medians) > ALIKE * min(medians)


def _probe(entry: Entry, limits: Limits) -> _Probe | None:
    """None for a file that will get its error later."""
    try:
        with open_capture(entry.path, frames_fps=entry.frames_fps, limits=limits) as capture:
            frames = list(islice(capture.frames(), PROBED_FRAMES))
    except TiltproofError:
        return None
    fps = 1 / float(np.median(np.diff([frame.time_s for frame in frames]))) if frames[1:] else None
    return _Probe(fps, min(frames[0].rgb().shape[:2]))


def _jpeg_settings(entry: Entry) -> str | None:
    """None for anything but a JPEG."""
    with suppress(OSError, SyntaxError), JpegImageFile(entry.path) as photo:
        return repr((photo.quantization, get_sampling(photo)))
    return None
