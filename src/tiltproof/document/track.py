"""One card followed from picture to picture, in bounded memory."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from tiltproof.arrays import Array, Rgb
from tiltproof.document.canvas import SYMMETRIES, Placement, halve
from tiltproof.document.card import Glimpse
from tiltproof.document.detail import band_passed, correlation, darkest_channel
from tiltproof.document.finder import Detection
from tiltproof.document.registration import Template
from tiltproof.document.sampling import SAMPLE_FPS, Metronome, Sample

MAX_SIGHTINGS = 128  # 100 MB of rectified frames; a longer clip is thinned evenly
SPARE_KEYFRAMES = (7, 14, 21)  # about a second apart, and so at different tilts
STILLS, STILLS_APART_S = 3, 0.4
MAX_STEP_S = 0.35  # a longer wait between two sightings is a gap, not time in view


@dataclass(frozen=True)
class Sighting:
    time_s: float
    card: Rgb
    placement: Placement
    picture_wh: tuple[int, int]
    thumbnail: Array
    ink: Array
    clarity: float

    @classmethod
    def of(cls, sample: Sample, placement: Placement) -> "Sighting":
        card = sample.card(placement)
        return cls(
            sample.time_s,
            card,
            placement,
            sample.size_wh,
            sample.thumbnail,
            darkest_channel(halve(card)),
            _clarity(card),
        )


@dataclass(frozen=True)
class Keyframe:
    """A sighting whose whole picture is kept, so that the finder can have another look."""

    sighting: Sighting
    sample: Sample


class Track:
    def __init__(self, sample: Sample, documents: list[Detection], fps: int) -> None:
        self.first_documents = documents
        self.spares: list[Keyframe] = []
        self.sightings: list[Sighting] = []
        self.glimpses: list[Glimpse] = []
        self.seen_s = 0.0
        placement = Placement.at(documents[0].corners_xy)
        self._keep = Metronome(fps)
        self._capacity = MAX_SIGHTINGS * fps // SAMPLE_FPS
        self.best = self.last = self._record(sample, placement)

    @cached_property
    def _template(self) -> Template:
        """First needed as the second sample comes, and so never for a photo."""
        return Template(self.last.sample.grey.rectify(self.last.sighting.placement))

    @property
    def count(self) -> int:
        return len(self.glimpses)

    def clearest(self) -> list[Keyframe]:
        """A few keyframes, far enough apart for the card to have moved."""
        chosen: list[Keyframe] = []
        for keyframe in sorted((self.best, self.last, *self.spares), key=lambda k: -k.sighting.clarity):
            if all(
                abs(keyframe.sighting.time_s - other.sighting.time_s) > STILLS_APART_S for other in chosen
            ):
                chosen.append(keyframe)
        return chosen[:STILLS]

    def exemplar(self) -> Sighting:
        """The most usual of the clearest sightings: a brief forgery must not stand for the card."""
        usual = np.median([s.ink for s in self.sightings[:: 1 + len(self.sightings) // 9]], axis=0)
        usual_detail = band_passed(usual.astype(np.float32), 0.7, 2.5)
        clearest = sorted(self.sightings, key=lambda s: -s.clarity)[: 1 + len(self.sightings) // 3]
        return max(
            clearest, key=lambda s: correlation(band_passed(s.ink.astype(np.float32), 0.7, 2.5), usual_detail)
        )

    def follow(self, sample: Sample) -> bool:
        """Look for the card near where it last was, and record it if it is there."""
        last = self.last.sighting
        zoom = np.array(sample.size_wh) / last.picture_wh  # a stream may change size
        return self._look(sample, [Placement(np.diag([*zoom, 1]) @ last.placement.homography)])

    def recover(self, sample: Sample, documents: list[Detection]) -> bool:
        """Look for the card where the finder sees documents, whichever way up it takes them to be."""
        guesses = [Placement.at(found.corners_xy[list(order)]) for found in documents for order in SYMMETRIES]
        return self._look(sample, guesses)

    def _look(self, sample: Sample, guesses: list[Placement]) -> bool:
        placement = next(filter(None, (self._template.place(sample.grey, guess) for guess in guesses)), None)
        if placement is None:
            return False
        if self._template.is_learning:
            self._template.learn(sample.grey.rectify(placement))
        self.seen_s += min(sample.time_s - self.last.sighting.time_s, MAX_STEP_S)
        self.last = self._record(sample, placement)
        if self.count in SPARE_KEYFRAMES:
            self.spares.append(self.last)
        self.best = max(self.best, self.last, key=lambda keyframe: keyframe.sighting.clarity)
        return True

    def _record(self, sample: Sample, placement: Placement) -> Keyframe:
        sighting = Sighting.of(sample, placement)
        self.glimpses.append(Glimpse(sighting.time_s, sighting.ink))
        if self._keep.ticks(sample.time_s):
            self.sightings.append(sighting)
        if len(self.sightings) > self._capacity:
            self.sightings = self.sightings[::2]
            self._keep.fps /= 2
        return Keyframe(sighting, sample)


def _clarity(card: Rgb) -> float:
    """High for a frame that is sharp, wholly in view and free of glare."""
    grey = halve(cv2.cvtColor(card, cv2.COLOR_RGB2GRAY))
    legible = cv2.countNonZero(cv2.inRange(grey, np.array(1), np.array(245))) / grey.size
    edges = cv2.norm(cv2.Laplacian(grey, cv2.CV_16S), cv2.NORM_L1) / grey.size
    return float(edges / (cv2.mean(grey)[0] + 30) * legible**8)
