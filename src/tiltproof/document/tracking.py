"""From a capture's frames to the card that it shows for longest."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Protocol

import cv2
import numpy as np

from tiltproof.arrays import Array, Corners, Rgb
from tiltproof.document.canvas import HEIGHT, WIDTH, Placement, homography_between, outline, project
from tiltproof.document.card import Glimpse, Scene, Still, Timeline, Trace, TrackedCard
from tiltproof.document.finder import Detection, find_documents, find_portrait
from tiltproof.document.framing import Finder, Framing, agreed_framing
from tiltproof.document.pose import pose_of
from tiltproof.document.sampling import TIMELINE_FPS, Sampler
from tiltproof.document.track import Keyframe, Sighting, Track
from tiltproof.media import Frame

MIN_RIVAL_FRAMES = 4  # fewer may be a blurred or dazzled view of the same card
MISFRAMED_PX = 30  # of the canvas


class Footage(Protocol):
    @property
    def is_photo(self) -> bool: ...

    def frames(self, enough_fps: float) -> Iterator[Frame]: ...


def track_card(
    footage: Footage, *, rectified: bool = False, find: Finder | None = None, dense: bool = False
) -> TrackedCard | None:
    """The card in `footage`, or None if it shows none. A `rectified` picture is itself the card."""
    find = _whole_picture if rectified else find or (lambda rgb, time_s: find_documents(rgb))
    sampler = Sampler(footage.frames(TIMELINE_FPS), dense)
    tracks, sampled = _follow(sampler, find)
    if not tracks:
        return None
    track, *rivals = tracks
    framing = Framing(outline(WIDTH, HEIGHT), 1, False) if rectified else agreed_framing(track, find)
    if np.abs(framing.corners_on_canvas - outline(WIDTH, HEIGHT)).max() > MISFRAMED_PX:
        track = _followed_again(footage, track.sightings[0], framing.corners_on_canvas, find, dense)
        framing = replace(framing, corners_on_canvas=outline(WIDTH, HEIGHT))
    best, keyframes = track.exemplar(), track.clearest()
    if rectified:
        corners_xy = outline(*best.picture_wh)
    else:
        corners_xy = project(best.placement.homography, framing.corners_on_canvas)
    trace = Trace(
        times_s=np.array([sighting.time_s for sighting in track.sightings]),
        homographies=np.array([sighting.placement.homography for sighting in track.sightings]),
        bends=np.array([sighting.placement.bend for sighting in track.sightings]),
        corners_on_canvas=framing.corners_on_canvas,
        outline_agreement=framing.agreement,
        crowded=framing.crowded,
        rectified=rectified,
        best_s=best.time_s,
        stills_s=np.array([keyframe.sighting.time_s for keyframe in keyframes]),
        corners_xy=corners_xy,
        found_share=track.count / sampled,
        seen_s=track.seen_s,
        rival_s=sum(rival.seen_s for rival in rivals if _is_another_front(rival)),
    )
    return _card(track.sightings, track.glimpses, keyframes, trace, sampler.timeline, footage.is_photo)


def retrace_card(footage: Footage, trace: Trace, *, dense: bool = False) -> TrackedCard:
    """The card that `track_card` gave for the same footage, without the search, unless it was thinned."""
    sampler = Sampler(footage.frames(TIMELINE_FPS), dense)
    placements = dict(zip(trace.times_s, map(Placement, trace.homographies, trace.bends), strict=True))
    sightings, keyframes = [], {}
    for sample in sampler:
        if sample.time_s in placements:
            sightings.append(Sighting.of(sample, placements[sample.time_s]))
            if sample.time_s in trace.stills_s:
                keyframes[sample.time_s] = Keyframe(sightings[-1], sample)
    glimpses = [Glimpse(sighting.time_s, sighting.ink) for sighting in sightings]
    return _card(
        sightings,
        glimpses,
        [keyframes[time_s] for time_s in trace.stills_s],
        trace,
        sampler.timeline,
        footage.is_photo,
    )


def _whole_picture(rgb: Rgb, time_s: float) -> list[Detection]:
    return [Detection(outline(rgb.shape[1], rgb.shape[0]), confidence=1.0, portrait=None)]


def _follow(sampler: Sampler, find: Finder) -> tuple[list[Track], int]:
    """Up to three tracks, longest first, and the number of samples seen."""
    tracks: list[Track] = []
    sampled = 0
    for sample in sampler:
        sampled += 1
        if tracks and tracks[0].follow(sample):
            continue
        documents = find(sample.rgb, sample.time_s)
        recovered = any(track.recover(sample, documents) for track in tracks)
        if not recovered and not any(track.follow(sample) for track in tracks[1:]) and documents:
            tracks = [*tracks[:2], Track(sample, documents, sampler.fps)]
        tracks.sort(key=lambda track: -track.count)
    return tracks, sampled


def _followed_again(
    footage: Footage, first: Sighting, corners_on_canvas: Corners, find: Finder, dense: bool
) -> Track:
    """From a better outline: the first one cut off part of the card, or took in what lay behind it."""
    start = Detection(project(first.placement.homography, corners_on_canvas), confidence=1.0, portrait=None)

    def find_from_start(rgb: Rgb, time_s: float) -> list[Detection]:
        return find(rgb, time_s) if time_s > first.time_s else [start] * (time_s == first.time_s)

    return _follow(Sampler(footage.frames(TIMELINE_FPS), dense), find_from_start)[0][0]


def _is_another_front(track: Track) -> bool:
    """Showing the back of a card is no swap, so only a document with a portrait counts."""
    return track.count >= MIN_RIVAL_FRAMES and find_portrait(track.best.sighting.card) is not None


def _card(
    sightings: list[Sighting],
    glimpses: list[Glimpse],
    keyframes: list[Keyframe],
    trace: Trace,
    timeline: Timeline,
    is_photo: bool,
) -> TrackedCard:
    sightings = _reframed(sightings, trace.corners_on_canvas)
    scene = None if trace.rectified else _scene(sightings)
    correction = homography_between(outline(WIDTH, HEIGHT), trace.corners_on_canvas)
    stills = [Still(k.sample.rgb, k.sighting.placement.homography @ correction) for k in keyframes]
    return TrackedCard(
        [sighting.card for sighting in sightings], glimpses, stills, trace, scene, timeline, is_photo
    )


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


def _scene(sightings: list[Sighting]) -> Scene:
    poses = [pose_of(sighting.placement.homography, sighting.picture_wh) for sighting in sightings]
    return Scene(
        tilt_deg=np.array([pose.tilt_deg for pose in poses]),
        width_px=float(np.quantile([sighting.placement.width_px for sighting in sightings], 0.75)),
        aspect=float(np.median([pose.aspect for pose in poses])),
        skew_deg=abs(float(np.median([pose.skew_deg for pose in poses]))),
        surroundings=_relative_brightness(np.array([sighting.thumbnail for sighting in sightings])),
    )


def _relative_brightness(thumbnails: Array) -> Array:
    """Measured along the picture's edge, where the card seldom is."""
    rim = np.ones(thumbnails.shape[1:], bool)
    rim[6:-6, 6:-6] = False
    levels = thumbnails[:, rim] + 1.0
    brightness: Array = np.median(levels / np.median(levels, axis=0), axis=1)
    return brightness
