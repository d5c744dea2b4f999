"""Settles where on its canvas a tracked card lies: its first view may have been blurred or half hidden."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from tiltproof.arrays import Corners, Rgb
from tiltproof.document.canvas import HEIGHT, WIDTH, Placement, outline, project
from tiltproof.document.finder import Detection
from tiltproof.document.pose import pose_of
from tiltproof.document.track import Sighting, Track

SAME_OUTLINE_PX = 6  # canvas pixels; the design's alignment absorbs less than this
SQUARE_DEG = 3  # an unknown lens skews a true outline by less
SKEW_COST = 4  # canvas pixels of disagreement that one degree of skew is worth

Finder = Callable[[Rgb, float], list[Detection]]  # given a picture and its time


@dataclass(frozen=True)
class Framing:
    corners_on_canvas: Corners
    agreement: float  # 1 less the distance to the nearest other view's outline, in card widths
    crowded: bool  # most views showed other documents too


def agreed_framing(track: Track, find: Finder) -> Framing:
    """Ask the finder about one keyframe after another, until two agree on a rectangle."""
    outlines = [outline(WIDTH, HEIGHT)]
    company = [len(track.first_documents) > 1]
    asked_s = {track.sightings[0].time_s}
    for keyframe in (track.best, track.last, *track.spares):
        if keyframe.sighting.time_s in asked_s:
            continue
        asked_s.add(keyframe.sighting.time_s)
        documents = find(keyframe.sample.rgb, keyframe.sighting.time_s)
        company.append(len(documents) > 1)
        to_canvas = np.linalg.inv(keyframe.sighting.placement.homography)
        found = [project(to_canvas, document.corners_xy) for document in documents]
        outlines += [corners for corners in found if _is_centred(corners)][:1]
        chosen, gap_px = _most_agreed(outlines, track.best.sighting)
        if gap_px < SAME_OUTLINE_PX and _skew_deg(chosen, track.best.sighting) < SQUARE_DEG:
            break
    chosen, gap_px = _most_agreed(outlines, track.best.sighting)
    return Framing(chosen, 1 - gap_px / WIDTH, crowded=sum(company) > len(company) / 2)


def _is_centred(corners: Corners) -> bool:
    return bool(np.abs(corners.mean(axis=0) / (WIDTH, HEIGHT) - 0.5).max() < 0.3)


def _most_agreed(outlines: list[Corners], sighting: Sighting) -> tuple[Corners, float]:
    """The outline that is squarest and nearest to the others, and its distance to the nearest."""
    if len(outlines) == 1:
        return outlines[0], WIDTH
    gaps_px = np.abs(np.array(outlines)[:, None] - outlines).max(axis=(2, 3))
    nearest_px = np.sort(gaps_px, axis=1)[:, 1]
    skews_deg = np.array([_skew_deg(corners, sighting) for corners in outlines])
    costs = nearest_px + 0.2 * gaps_px.mean(axis=1) + SKEW_COST * skews_deg
    costs[0] -= SAME_OUTLINE_PX  # keeping the canvas saves resampling every frame
    return outlines[costs.argmin()], float(nearest_px[costs.argmin()])


def _skew_deg(corners_on_canvas: Corners, sighting: Sighting) -> float:
    placement = Placement.at(project(sighting.placement.homography, corners_on_canvas))
    return abs(pose_of(placement.homography, sighting.picture_wh).skew_deg)
