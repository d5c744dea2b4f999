"""Is it one card, in one take?"""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from tiltproof.arrays import Array
from tiltproof.checks.method import Finding, Measure, Scorer
from tiltproof.document.appearance import MAP_WH, appearance_of, portrait_of
from tiltproof.document.canvas import homography_between, outline
from tiltproof.document.card import Timeline, TrackedCard
from tiltproof.document.detail import band_passed, darkest_channel
from tiltproof.document.quality import crop
from tiltproof.document.sampling import SAMPLE_FPS

SWAPPED = Measure(
    "continuity", "document_swapped", "The document changes during the clip.", ceiling=0.5, resolution=0.1
)
CUT = Measure(
    "continuity",
    "cut",
    "The clip is cut: the picture jumps between two frames.",
    ceiling=0.5,
    resolution=0.12,
)
LOOP = Measure("continuity", "loop", "The clip repeats its own frames.", ceiling=0.5, resolution=0.1)

# Each raw measure is squeezed into 0 to 1, and is a half at these values.
HALF_FACE_CHANGE = 0.35
HALF_RIVAL_S = 0.4
HALF_JUMP = 2.1  # times the motion just before and after
HALF_REPEATED = 0.2  # of the moving frames

FACE_FRAMES = 3  # another portrait stays put; a flash or a shadow does not
SLOW_FRAME_S = 0.11  # with frames further apart, a jerk of the hand can look like a cut
CATCH_UP_FRAMES = 2
LURCH_DEG = 3
MAX_TILT_STEP = 4.5  # a flick of the wrist steps as far as a cut, but the picture does not jump
LOOP_PROBES = 48


@dataclass(frozen=True)
class Take:
    face_change: float
    rival_s: float
    jump: float
    jump_time_s: float
    repeated_share: float


class Continuity(Scorer):
    name = "continuity"
    measures = (SWAPPED, CUT, LOOP)

    @classmethod
    def view(cls, card: TrackedCard) -> Take:
        pictures = _standardised(card.timeline.thumbnails)
        jump, jump_time_s = _largest_jump(pictures, card)
        return Take(
            _face_change(card),
            card.trace.rival_s,
            jump,
            jump_time_s,
            _repeated_share(pictures, card.timeline),
        )

    def score(self, view: Take) -> list[Finding]:
        scores = {
            SWAPPED.code: _squeezed((view.face_change / HALF_FACE_CHANGE) ** 2 + view.rival_s / HALF_RIVAL_S),
            CUT.code: _squeezed((view.jump / HALF_JUMP) ** 2),
            LOOP.code: _squeezed(view.repeated_share / HALF_REPEATED),
        }
        evidence = {
            "portrait_change": view.face_change,
            "other_document_s": view.rival_s,
            "largest_jump": view.jump,
            "largest_jump_at_s": view.jump_time_s,
            "repeated_share": view.repeated_share,
        }
        return [Finding("continuity", scores, evidence)]


def _squeezed(ratio: float) -> float:
    return ratio**2 / (1 + ratio**2)


def _face_change(card: TrackedCard) -> float:
    """0 to 1: how far the portrait gives way to another picture, for several frames on end.

    Glare fades the face and flashes add to it. Only another portrait does both, and stays put.
    """
    appearance, portrait = card.view(appearance_of), card.view(portrait_of)
    if portrait is None:
        return 0.0
    # Glimpses lie on the canvas as it was tracked, before its outline was settled.
    to_tracked = homography_between(outline(*MAP_WH), (card.trace.corners_on_canvas - 0.5) / 2)
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    nearest = [int(np.abs(card.times_s - glimpse.time_s).argmin()) for glimpse in card.glimpses]
    inks = (cv2.warpPerspective(glimpse.ink, to_tracked, MAP_WH, flags=flags) for glimpse in card.glimpses)
    faces = [
        _features(crop(ink, portrait) * np.float32(gain))
        for ink, gain in zip(inks, appearance.gains[nearest].mean(axis=1), strict=True)
    ]
    usual = _features(darkest_channel(crop(appearance.print, portrait)))
    change, quarters = 0.0, _quarters(usual.shape)
    for start in range(len(faces) - FACE_FRAMES + 1):
        run = slice(start, start + FACE_FRAMES)
        hidden = cv2.resize(np.asarray(appearance.hidden[nearest[run]].any(axis=0), np.float32), MAP_WH)
        clear = _inner(crop(hidden, portrait)) == 0
        if clear.mean() < 0.6:
            continue
        shown = np.array(faces[run])
        by_quarter = [_lasting_change(usual[part], shown[:, part]) for part in clear & quarters]
        change = max(change, sorted(by_quarter)[1])  # a finger can change two quarters
    return change


def _quarters(shape: tuple[int, ...]) -> Array:
    y, x = np.indices(shape)
    quarters: Array = 2 * (2 * y // shape[0]) + 2 * x // shape[1] == np.arange(4)[:, None, None]
    return quarters


def _lasting_change(usual: Array, shown: Array) -> float:
    """`shown` has one row a frame."""
    kept = shown @ usual / (usual @ usual + 1)
    added = (shown - np.outer(kept, usual)) / (np.linalg.norm(shown, axis=1, keepdims=True) + 1)
    shared = added @ added.T
    steadiness = max((shared / np.sqrt(np.outer(shared.diagonal(), shared.diagonal()) + 1e-9)).min(), 0)
    fading = min(0.5 + 2 * np.abs(1 - kept).min(), 1)
    return float(shared.min() * steadiness**2 * fading)


def _features(face: Array) -> Array:
    return _inner(band_passed(face, 0.7, 2.5))


def _inner(face: Array) -> Array:
    """Without the portrait's frame, which every portrait shares."""
    top, left = face.shape[0] // 10, face.shape[1] // 8
    return face[top : face.shape[0] - top, left : face.shape[1] - left]


def _standardised(thumbnails: Array) -> Array:
    """One row a thumbnail: its edges alone, so that exposure and passing glare change little."""
    rows = np.empty((len(thumbnails), thumbnails[0].size), np.float32)
    for row, thumbnail in zip(rows, thumbnails, strict=True):
        level = np.log(thumbnail + np.float32(16))
        row[:] = 128 * np.clip(level - cv2.blur(level, (7, 7)), -0.3, 0.3).ravel()
    return rows


def _largest_jump(pictures: Array, card: TrackedCard) -> tuple[float, float]:
    """The largest change between two frames, over the largest within 0.3 s of it: hands cannot jump."""
    changes = np.abs(np.diff(pictures, axis=0)).mean(axis=1)
    if len(changes) < 4:
        return 0.0, 0.0
    # A recorder that falls behind repeats or drops frames, which excuses a jump, up to a point.
    fresh = changes >= 0.2 * np.quantile(changes, 0.75)
    times_s = card.timeline.times_s[np.append(True, fresh)]
    waits_s = np.diff(times_s)
    usual_s = float(np.median(waits_s))
    allowances = np.clip(waits_s / usual_s, 1, 15)
    steps = changes[fresh] / allowances
    reach = max(2, round(0.3 / usual_s))
    around = np.delete(sliding_window_view(np.pad(steps, reach), 2 * reach + 1), reach, axis=1).max(axis=1)
    # Frames that were held up arrive in a bunch, so the picture may catch up just after the long wait.
    recent = sliding_window_view(np.pad(allowances, (CATCH_UP_FRAMES, 0)), CATCH_UP_FRAMES + 1).max(axis=1)
    jumps = changes[fresh] / recent / (around + 0.25) * _lurch(card, times_s[1:])
    if usual_s > SLOW_FRAME_S:
        jumps /= 1.5
    else:
        jumps += np.maximum(jumps - 1, 0) * (_tilt_step(card, times_s[1:]) - 1)
    return float(jumps.max()), float(times_s[jumps.argmax() + 1])


def _lurch(card: TrackedCard, times_s: Array) -> Array | float:
    """0 to 1: how far the tilt breaks its course at each time. A torch or a new lens leaves it alone."""
    if card.scene is None or len(card.times_s) < 4:
        return 1.0
    rates = np.diff(card.scene.tilt_deg, axis=0) / np.diff(card.times_s)[:, None]
    kinks_deg = np.pad(
        np.linalg.norm(np.diff(rates, axis=0), axis=1) / SAMPLE_FPS, 1, constant_values=LURCH_DEG
    )
    after = np.searchsorted(card.times_s, times_s).clip(1, len(kinks_deg) - 1)
    lurch: Array = np.minimum(np.maximum(kinks_deg[after - 1], kinks_deg[after]) / LURCH_DEG, 1)
    return lurch


def _tilt_step(card: TrackedCard, times_s: Array) -> Array | float:
    """At each time, how many times further than usual the tilt steps aside. It confirms a slight jump."""
    if card.scene is None or len(card.times_s) < 12:
        return 1.0
    waits_s = np.diff(card.times_s)
    rates = np.diff(card.scene.tilt_deg, axis=0) / waits_s[:, None]
    steps_deg = np.linalg.norm(np.diff(rates, 2, axis=0), axis=1) * waits_s[1:-1] / 2
    # A step also disturbs the intervals beside it, so those are skipped.
    nearby_deg = np.convolve(steps_deg, [0.25, 0.25, 0, 0, 0, 0.25, 0.25], "same")
    ratios = np.pad(steps_deg / (np.maximum(nearby_deg, np.quantile(steps_deg, 0.75)) + 0.3), 1)
    is_gap = np.convolve(waits_s > 2 / SAMPLE_FPS, np.ones(3), "same") > 0
    interval = (np.searchsorted(card.times_s, times_s) - 1).clip(0, len(ratios) - 1)
    step: Array = np.where(is_gap, 1, ratios.clip(1, MAX_TILT_STEP))[interval]
    return step


def _repeated_share(pictures: Array, timeline: Timeline) -> float:
    """The share of moving frames that come back later more exactly than a hand could bring them back."""
    times_s = timeline.times_s
    probes = np.unique(np.linspace(0, len(pictures) - 1, LOOP_PROBES).astype(int))
    centred = pictures - pictures.mean(axis=0)
    power = np.square(centred).mean(axis=1)
    squared = power[probes, None] + power - 2 * centred[probes] @ centred.T / pictures.shape[1]
    distance = np.sqrt(np.maximum(squared, 0))
    lag_s = np.abs(times_s[probes, None] - times_s)
    motion = np.where(lag_s < 0.25, distance, 0).max(axis=1)
    repeated = np.zeros(len(probes), bool)
    for row, probe in enumerate(probes):
        # A return only counts once the picture has been somewhere else.
        away = distance[row] > 0.5 * motion[row]
        has_left = np.concatenate([np.cumsum(away[:probe][::-1])[::-1], np.cumsum(away[probe:])]) > 0
        repeated[row] = distance[row][has_left].min(initial=np.inf) < 0.12 * motion[row]
    moving = motion > 2
    return float((repeated & moving).sum() / max(moving.sum(), 10))
