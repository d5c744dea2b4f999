"""A capture boiled down to what enrolment and verification need of it."""

import time
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from tiltproof.checks.method import Method
from tiltproof.document.appearance import portrait_of
from tiltproof.document.card import TrackedCard
from tiltproof.document.quality import quality_of
from tiltproof.document.tracking import track_card
from tiltproof.engine.result import Document
from tiltproof.media import Capture, Limits, Source, open_capture

Tracker = Callable[[Capture], TrackedCard | None]


@dataclass(frozen=True)
class Input:
    """A capture, and how to read it."""

    source: Source
    frames_fps: float | None = None  # the source is a folder of numbered pictures
    rectified: bool = False  # each picture is the document
    holder: str | None = None  # enrolment never scores a clip against its own holder's


@dataclass(frozen=True)
class Observation:
    source: str
    sha256: str
    holder: str
    is_photo: bool
    damaged_frames: int
    crowded: bool
    document: Document | None
    views: Mapping[str, Any]  # by method name; none for a photo
    timings_ms: dict[str, float]


def observe(
    given: Input, methods: Iterable[Method], limits: Limits, track: Tracker | None = None
) -> tuple[Observation, TrackedCard | None]:
    started = time.perf_counter()
    with open_capture(given.source, frames_fps=given.frames_fps, limits=limits) as capture:
        card = track(capture) if track else track_card(capture, rectified=given.rectified)
        sha256 = capture.sha256
    tracked = time.perf_counter()
    document = _described(card) if card else None
    views = {method.name: method.view(card) for method in methods} if card and not card.is_photo else {}
    observation = Observation(
        source=capture.name,
        sha256=sha256,
        holder=given.holder or sha256,
        is_photo=capture.is_photo,
        damaged_frames=capture.damaged,
        crowded=bool(card and card.trace.crowded),
        document=document,
        views=views,
        timings_ms={
            "decode_and_track": 1000 * (tracked - started),
            "measure": 1000 * (time.perf_counter() - tracked),
        },
    )
    return observation, card


def _described(card: TrackedCard) -> Document:
    return Document(
        corners=card.trace.corners_xy.round(1).tolist(),
        time_s=card.trace.best_s,
        portrait=card.view(portrait_of),
        found_share=card.trace.found_share,
        quality=card.view(quality_of),
    )
