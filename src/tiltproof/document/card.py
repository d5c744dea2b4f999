"""The tracked card: what every check is given."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, TypeVar

from tiltproof.arrays import Array, Corners, Rgb

View = TypeVar("View")


@dataclass(frozen=True)
class Scene:
    """What the picture around the card tells. A rectified capture has none."""

    tilt_deg: Array  # (frames, 2): the camera's angle off the card's normal, along its width and its height
    width_px: float  # the card's median size in the picture
    aspect: float  # the card's width over its height
    skew_deg: float  # how far its outline is from a rectangle
    outline_agreement: float  # 1 if two views gave the same outline
    surroundings: Array  # (frames,) brightness of the whole picture, relative to the clip's usual one
    crowded: bool  # whether other documents lie in view


@dataclass(frozen=True)
class Timeline:
    """The whole picture in miniature at up to 30 frames a second, with or without the card."""

    times_s: Array  # (thumbnails,)
    thumbnails: Array  # (thumbnails, height, width) uint8 grey


@dataclass(frozen=True, eq=False)
class TrackedCard:
    frames: list[Rgb]  # rectified onto the canvas and registered to each other; black outside the picture
    times_s: Array  # (frames,)
    best: int  # the frame that shows the print best
    corners_xy: Corners  # in the picture of the best frame
    scene: Scene | None
    timeline: Timeline
    found_share: float  # of the sampled frames, how many showed this card
    seen_s: float  # for how long it was in view
    rival_s: float  # for how long another document with a portrait took its place
    is_photo: bool
    _views: dict[object, Any] = field(default_factory=dict, repr=False)

    def view(self, derive: Callable[["TrackedCard"], View]) -> View:
        """`derive(card)`, computed once however many checks ask for it."""
        if derive not in self._views:
            self._views[derive] = derive(self)
        view: View = self._views[derive]
        return view
