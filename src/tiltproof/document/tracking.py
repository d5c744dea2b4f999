"""From a capture's frames to the card that it shows for longest."""

from collections.abc import Callable
from dataclasses import replace

import cv2
import numpy as np

from tiltproof.arrays import Array, Corners, Rgb
from tiltproof.document.canvas import (
    HEIGHT,
    WIDTH,
    Placement,
    Pyramid,
    homography_between,
    outline,
)
from tiltproof.document.card import Scene, TrackedCard
from tiltproof.document.finder import Document, find_documents, find_portrait
from tiltproof.document.framing import Framing, agreed_framing
from tiltproof.document.pose import pose_of
from tiltproof.document.sampling import Sampler
from tiltproof.document.track import Sighting, Track
from tiltproof.media import Capture

MIN_RIVAL_FRAMES = 4  # fewer may be a blurred or dazzled view of the same card

Finder = Callable[[Rgb], list[Document]]


def track_card(capture: Capture, *, rectified: bool = False) -> TrackedCard | None:
    """The card in `capture`, or None if it shows none. A `rectified` picture is itself the card."""
    sampler = Sampler(capture.frames())
    tracks, sampled = _follow(sampler, _whole_picture if rectified else find_documents)
    if not tracks:
        return None
    track, *rivals = tracks
    sightings, best, scene = track.sightings, track.best.sighting, None
    if not rectified:
        framing = agreed_framing(track)
        best, *sightings = _reframed([best, *sightings], framing.corners_on_canvas)
        scene = _scene(sightings, framing)
    times_s = np.array([sighting.time_s for sighting in sightings])
    return TrackedCard(
        frames=[sighting.card for sighting in sightings],
        times_s=times_s,
        best=int(np.abs(times_s - best.time_s).argmin()),
        corners_xy=outline(*best.picture_wh) if rectified else best.placement.corners_xy,
        scene=scene,
        timeline=sampler.timeline,
        found_share=track.count / sampled,
        seen_s=track.seen_s,
        rival_s=sum(rival.seen_s for rival in rivals if _is_another_front(rival)),
        is_photo=capture.is_photo,
    )


def _whole_picture(rgb: Rgb) -> list[Document]:
    return [Document(outline(rgb.shape[1], rgb.shape[0]), confidence=1.0, portrait=None)]


def _follow(sampler: Sampler, find: Finder) -> tuple[list[Track], int]:
    """Up to three tracks, longest first, and the number of samples seen."""
    tracks: list[Track] = []
    sampled = 0
    for sample in sampler:
        sampled += 1
        grey = Pyramid(cv2.cvtColor(sample.rgb, cv2.COLOR_RGB2GRAY))
        if tracks and tracks[0].follow(sample, grey):
            continue
        documents = find(sample.rgb)
        recovered = any(track.recover(sample, grey, documents) for track in tracks)
        if not recovered and not any(track.follow(sample, grey) for track in tracks[1:]) and documents:
            tracks = [*tracks[:2], Track(sample, grey, documents)]
        tracks.sort(key=lambda track: -track.count)
    return tracks, sampled


def _is_another_front(track: Track) -> bool:
    """Showing the back of a card is no swap, so only a document with a portrait counts."""
    return track.count >= MIN_RIVAL_FRAMES and find_portrait(track.best.sighting.card) is not None


def _reframed(sightings: list[Sighting], corners_on_canvas: Corners) -> list[Sighting]:
    if np.array_equal(corners_on_canvas, outline(WIDTH, HEIGHT)):
        return sightings
    correction = homography_between(outline(WIDTH, HEIGHT), corners_on_canvas)
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return [
        replace(
            sighting,
            card=cv2.warpPerspective(sighting.card, correction, (WIDTH, HEIGHT), flags=flags),
            placement=Placement(sighting.placement.homography @ correction),
        )
        for sighting in sightings
    ]


def _scene(sightings: list[Sighting], framing: Framing) -> Scene:
    poses = [pose_of(sighting.placement.homography, sighting.picture_wh) for sighting in sightings]
    return Scene(
        tilt_deg=np.array([pose.tilt_deg for pose in poses]),
        width_px=float(np.median([sighting.placement.width_px for sighting in sightings])),
        aspect=float(np.median([pose.aspect for pose in poses])),
        skew_deg=abs(float(np.median([pose.skew_deg for pose in poses]))),
        surroundings=_relative_brightness(np.array([sighting.thumbnail for sighting in sightings])),
        crowded=framing.crowded,
        outline_agreement=framing.agreement,
    )


def _relative_brightness(thumbnails: Array) -> Array:
    """Measured along the picture's edge, where the card seldom is."""
    rim = np.ones(thumbnails.shape[1:], bool)
    rim[6:-6, 6:-6] = False
    levels = thumbnails[:, rim] + 1.0
    brightness: Array = np.median(levels / np.median(levels, axis=0), axis=1)
    return brightness
