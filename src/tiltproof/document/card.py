"""The tracked card: what every check is given."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeVar

import cv2
import numpy as np

from tiltproof.arrays import Array, Corners, Rgb
from tiltproof.document.canvas import (
    Placement,
    enlargement,
    halve,
    homography_between,
    outline,
)

View = TypeVar("View")


@dataclass(frozen=True)
class Trace:
    """All that tracking learned of a capture. It holds no picture, yet can cut the card out again."""

    times_s: Array  # (frames,)
    homographies: Array  # (frames, 3, 3) and
    bends: Array  # (frames, terms, 2): each frame's `Placement`
    corners_on_canvas: Corners  # where the card lies within those placements
    outline_agreement: float  # 1 if two views gave the same outline
    crowded: bool  # whether other documents lie in view
    rectified: bool  # whether each picture was the document
    best_s: float  # the time of the frame that shows the print best
    stills_s: Array  # the times of the frames that are kept whole
    corners_xy: Corners  # in the picture of that frame
    found_share: float  # of the sampled frames, how many showed this card
    seen_s: float  # for how long it was in view
    rival_s: float  # for how long another document with a portrait took its place


@dataclass(frozen=True)
class Scene:
    """What the picture around the card tells. A rectified capture has none."""

    tilt_deg: Array  # (frames, 2): the camera's angle off the card's normal, along its width and its height
    width_px: float  # the card's size in the picture, which it reaches in a quarter of the frames
    aspect: float  # the card's width over its height
    skew_deg: float  # how far its outline is from a rectangle
    surroundings: Array  # (frames,) brightness of the whole picture, relative to the clip's usual one


@dataclass(frozen=True)
class Timeline:
    """The whole picture in miniature at up to 30 frames a second, with or without the card."""

    times_s: Array  # (thumbnails,)
    thumbnails: Array  # (thumbnails, height, width) uint8 grey


class Glimpse(NamedTuple):
    """The least that tells one card from another. A long clip's frames are thinned, but not these."""

    time_s: float
    ink: Array  # uint8: the canvas at half size, in its darkest channel, which a flash changes least


@dataclass(frozen=True, eq=False)
class Still:
    """A sharp frame, whole and at its own resolution."""

    picture: Rgb
    homography: Array  # from the canvas

    @property
    def width_px(self) -> float:
        return Placement(self.homography).width_px

    @property
    def is_whole(self) -> bool:
        """Whether all of the card lies in the picture, give or take its rim."""
        corners = Placement(self.homography).corners_xy / self.picture.shape[1::-1]
        return bool(np.abs(corners - 0.5).max() < 0.51)

    def card(self, size_wh: tuple[int, int]) -> Rgb:
        picture, to_picture = (
            self.picture,
            homography_between(outline(*size_wh), Placement(self.homography).corners_xy),
        )
        for _ in range(int(np.log2(max(1.3 * self.width_px / size_wh[0], 1)))):
            picture, to_picture = halve(picture), enlargement(0.5) @ to_picture
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        return cv2.warpPerspective(picture, to_picture, size_wh, flags=flags, borderMode=cv2.BORDER_REPLICATE)


@dataclass(frozen=True, eq=False)
class TrackedCard:
    frames: list[Rgb]  # rectified onto the canvas and registered to each other; black outside the picture
    glimpses: list[Glimpse]
    stills: list[Still]  # the clearest first
    trace: Trace
    scene: Scene | None
    timeline: Timeline
    is_photo: bool
    is_region: bool = False  # the frames show only a part of the document, as in a cropped dataset
    _views: dict[object, Any] = field(default_factory=dict, repr=False)

    @property
    def times_s(self) -> Array:
        return self.trace.times_s

    @property
    def best_frame(self) -> Rgb:
        return self.frames[int(np.abs(self.times_s - self.trace.best_s).argmin())]

    def view(self, derive: Callable[["TrackedCard"], View]) -> View:
        """`derive(card)`, computed once however many checks ask for it."""
        if derive not in self._views:
            self._views[derive] = derive(self)
        view: View = self._views[derive]
        return view
