"""How each published method scores a clip. Every raw score is higher for attacks.

Shares are scored by their logarithm: a limit set some spreads below a share would lie under zero.
"""

import math

import cv2
import numpy as np

from tiltproof.arrays import Array
from tiltproof.checks.published.base import Published
from tiltproof.checks.published.film import SPAN_FRAMES, slow, subtracted, windows

GLARE = 240
SEQUENCE_FRAMES = 10
NON_VALID, VALID = 0, 1


class ColourBaseline(Published):
    """`numbers`: the saturation that a pixel must reach, and the most that its hue may stay the same."""

    name = "midv-holo"
    message = "Too few pixels change colour."

    def judged(self, frames: Array, times_s: Array) -> tuple[float, dict[str, float]]:
        share = holographic_share(colour_history(frames[slow(times_s)]), *self.numbers)
        return -math.log(share + 1e-4), {"holographic_share": share}


def colour_history(frames: Array) -> tuple[Array, Array]:
    """Each pixel's peak saturation, and its mean colour as a share of that, both 0 to 255."""
    total, count, peak = (np.zeros(frames.shape[1:3], kind) for kind in (np.complex64, int, np.float32))
    for frame in frames:
        usable = cv2.cvtColor(frame, cv2.COLOR_RGB2GRAY) <= GLARE
        means = np.add(cv2.mean(frame, usable.astype(np.uint8))[:3], 1e-6)
        balanced = cv2.transform(frame, np.diag(means.mean() / means))
        hue, saturation, value = cv2.split(cv2.cvtColor(balanced, cv2.COLOR_RGB2HSV))
        chroma = usable * saturation.astype(np.float32) * value / 255
        total += chroma * np.exp(1j * np.radians(2 * hue.astype(np.float32)))
        count += usable
        peak = np.maximum(peak, chroma)
    return peak * (count > (len(frames) - 1) // 2), 255 * np.abs(total) / np.maximum(count * peak, 1)


def holographic_share(history: tuple[Array, Array], least_peak: float, most_constancy: float) -> float:
    peak, constancy = history
    return float(np.mean((peak > least_peak) & (constancy <= most_constancy)))


class Wsl(Published):
    name = "wsl"
    message = "The frames look too alike for a hologram."

    def judged(self, frames: Array, times_s: Array) -> tuple[float, dict[str, float]]:
        distance = float(_cosine_distances(self.run("projector", frames[slow(times_s)])).mean())
        return -math.log(max(distance, 0) + 1e-4), {"mean_distance": distance}


class HoloVerif(Published):
    name = "holoverif"
    message = "Too few frames show the hologram."

    def judged(self, frames: Array, times_s: Array) -> tuple[float, dict[str, float]]:
        valid = _chances(self.run("classifier", subtracted(frames, signed=False)[slow(times_s)]))[:, VALID]
        share = float(np.mean(valid > 0.5))
        raw = -math.log(share + 0.01 * float(valid.mean()) + 0.01)  # the mean only breaks ties
        return raw, {"valid_share": share}


class Span(Published):
    name = "span"
    message = "Short runs of frames do not move as the hologram does."

    def judged(self, frames: Array, times_s: Array) -> tuple[float, dict[str, float]]:
        spans = np.array([subtracted(frames[span], signed=True) for span in windows(times_s, SPAN_FRAMES)])
        non_valid = float(_chances(self.run("classifier", spans))[:, NON_VALID].mean())
        return -math.log(1 - non_valid + 1e-4), {"non_valid": non_valid}


class Msm(Published):
    """`numbers`: the mean and the covariance of the logarithms of genuine clips' places."""

    name = "msm"
    message = "The hologram's changes are more or less predictable than on genuine documents."

    def place(self, frames: Array, times_s: Array) -> Array:
        """How badly the clip's embeddings are reconstructed, and how far apart they lie."""
        spans = self.run("projector", frames)[windows(times_s, SEQUENCE_FRAMES)]
        changes = centred(spans)
        errors = 1 - (_unit(self.run("sequence", changes)) * _unit(changes)).sum(axis=-1).mean(axis=1)
        # A still span is only noise.
        error = np.average(errors, weights=spans.var(axis=1).mean(axis=1) + 1e-12)
        spread = _cosine_distances(spans).mean() * SEQUENCE_FRAMES / (SEQUENCE_FRAMES - 1)
        return np.maximum([error, spread], 1e-6, dtype=float)

    def judged(self, frames: Array, times_s: Array) -> tuple[float, dict[str, float]]:
        place = self.place(frames, times_s)
        return remoteness(place, self.numbers), {"reconstruction_error": place[0], "spread": place[1]}


def centred(spans: Array) -> Array:
    """Only how each span changes. Whole embeddings are mostly the holder's face, which is unpredictable."""
    changes = spans - spans.mean(axis=1, keepdims=True)
    scaled: Array = changes / (changes.std(axis=(1, 2), keepdims=True) + 0.005)
    return scaled


def remoteness(place: Array, gaussian: tuple[float, ...]) -> float:
    """The Mahalanobis distance, which ranks clips as the paper's log density does."""
    offset = np.log(place) - gaussian[:2]
    return float(np.sqrt(offset @ np.linalg.solve(np.reshape(gaussian[2:], (2, 2)), offset)))


class ColourBaselineWithAttacks(ColourBaseline):
    name = "midv-holo-attacks"


class WslWithAttacks(Wsl):
    name = "wsl-attacks"


class HoloVerifWithAttacks(HoloVerif):
    name = "holoverif-attacks"


PUBLISHED: tuple[type[Published], ...] = (
    ColourBaseline,
    ColourBaselineWithAttacks,
    Wsl,
    WslWithAttacks,
    HoloVerif,
    HoloVerifWithAttacks,
    Span,
    Msm,
)


def _unit(embeddings: Array) -> Array:
    unit: Array = embeddings / (np.linalg.norm(embeddings, axis=-1, keepdims=True) + 1e-9)
    return unit


def _cosine_distances(embeddings: Array) -> Array:
    distances: Array = 1 - _unit(embeddings) @ _unit(embeddings).swapaxes(-1, -2)
    return distances


def _chances(logits: Array) -> Array:
    """A softmax, without the tenth of a second that importing SciPy would add to every verdict."""
    chances: Array = np.exp(logits - np.logaddexp.reduce(logits, axis=1, keepdims=True))
    return chances
