"""A capture boiled down to what enrolment and verification need of it."""

import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from tiltproof.checks.method import Annotation, Method, Scores
from tiltproof.document.appearance import portrait_of
from tiltproof.document.card import TrackedCard
from tiltproof.document.quality import quality_of
from tiltproof.document.tracking import track_card
from tiltproof.engine.result import Document
from tiltproof.media import Capture, Limits, Source, open_capture

Tracker = Callable[[Capture, bool], TrackedCard | None]  # given whether to track densely


@dataclass(frozen=True)
class Input:
    """A capture, and how to read it."""

    source: Source
    frames_fps: float | None = None  # the source is a folder of numbered pictures
    rectified: bool = False  # each picture is the document
    holder: str | None = None  # enrolment never scores a clip against its own holder's
    annotation: Annotation = field(default_factory=Annotation)  # for trained methods


@dataclass(frozen=True)
class Observation:
    source: str
    sha256: str
    holder: str
    annotation: Annotation
    is_photo: bool
    damaged_frames: int
    crowded: bool
    document: Document | None
    views: Mapping[str, Any]  # by method name
    timings_ms: dict[str, float]
    scored: Mapping[str, Scores] = field(default_factory=dict)  # by method name, in place of its view


def observe(
    given: Input,
    methods: Sequence[Method] | Callable[[TrackedCard | None], Sequence[Method]],
    limits: Limits,
    track: Tracker | None = None,
) -> tuple[Observation, TrackedCard | None]:
    """`methods` may be a function, which chooses them once the card is known."""
    track = track or (lambda capture, dense: track_card(capture, rectified=given.rectified, dense=dense))
    started = time.perf_counter()
    with open_capture(given.source, frames_fps=given.frames_fps, limits=limits) as capture:
        card, dense_card = track(capture, False), None
        sha256, damaged_frames = capture.sha256, capture.damaged
        sparse = time.perf_counter()
        methods = methods(card) if callable(methods) else methods
        chosen = time.perf_counter()
        # A pass of its own, so that adding a method changes nothing for the others.
        if card and not card.is_photo and any(map(_is_dense, methods)):
            dense_card = track(capture, True)
    tracked = time.perf_counter()
    document = _described(card) if card else None
    cards = ((method, dense_card if _is_dense(method) else card) for method in methods)
    views = {method.name: method.view(own) for method, own in cards if own and applies(method, own.is_photo)}
    observation = Observation(
        source=capture.name,
        sha256=sha256,
        holder=given.holder or sha256,
        annotation=given.annotation,
        is_photo=capture.is_photo,
        damaged_frames=damaged_frames,
        crowded=bool(card and card.trace.crowded),
        document=document,
        views=views,
        timings_ms={
            "decode_and_track": 1000 * (sparse - started),
            **({"track_densely": 1000 * (tracked - chosen)} if dense_card else {}),
            "measure": 1000 * (chosen - sparse + time.perf_counter() - tracked),
        },
    )
    return observation, card


def applies(method: Method, is_photo: bool) -> bool:
    return not is_photo or getattr(method, "sees_photos", False)


def _is_dense(method: Method) -> bool:
    return getattr(method, "is_dense", False)


def _described(card: TrackedCard) -> Document:
    return Document(
        corners=card.trace.corners_xy.round(1).tolist(),
        time_s=card.trace.best_s,
        portrait=card.view(portrait_of),
        found_share=card.trace.found_share,
        quality=card.view(quality_of),
    )
