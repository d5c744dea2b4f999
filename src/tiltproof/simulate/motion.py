"""How a hand moves a card before a camera."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import cv2
import numpy as np
from scipy.interpolate import CubicSpline

from tiltproof.arrays import Array, Corners
from tiltproof.document.canvas import Placement, outline
from tiltproof.document.pose import camera_matrix, pose_of

Script = Callable[[float], Array]  # from a time to a tilt in degrees, pointing towards the further edge


class Wander:
    """A smooth random signal of unit standard deviation, with its power between two frequencies."""

    def __init__(self, rng: np.random.Generator, channels: int, low_hz: float, high_hz: float) -> None:
        self._hz = rng.uniform(low_hz, high_hz, (channels, 6))
        self._phase = rng.uniform(0, 2 * np.pi, (channels, 6))

    def __call__(self, time_s: float) -> Array:
        value: Array = np.sin(2 * np.pi * self._hz * time_s + self._phase).sum(axis=1) / 3**0.5
        return value


@dataclass(frozen=True)
class Pose:
    """From the card's frame (millimetres from its centre, z away from the viewer) to the camera's."""

    rotation: Array
    position_mm: Array


@dataclass(frozen=True)
class Recording:
    """How a real hand drifted and shook: turns in radians and shifts in distances, about its mean pose."""

    name: str
    path: CubicSpline = field(repr=False, compare=False)

    @classmethod
    def of(
        cls, name: str, corners: Sequence[Corners], picture_wh: tuple[int, int], fps: float
    ) -> "Recording":
        """From a document's corners in successive pictures."""
        aspect = np.median([pose_of(Placement.at(quad).homography, picture_wh).aspect for quad in corners])
        card = np.column_stack([outline(1, 1) * (aspect, 1), np.zeros(4)])
        solved = [cv2.solvePnP(card, quad, camera_matrix(picture_wh), None)[1:] for quad in corners]
        turns, positions = np.array(solved)[..., 0].swapaxes(0, 1)
        motion = np.hstack([turns, positions / positions[:, 2].mean()])
        return cls(name, CubicSpline(np.arange(len(motion)) / fps, motion - motion.mean(axis=0)))

    def __call__(self, time_s: float) -> Array:
        """Played forwards and backwards in turn."""
        length_s = self.path.x[-1]
        motion: Array = self.path(abs((time_s + length_s) % (2 * length_s) - length_s))
        return motion


class Hand:
    """Rocks the card at an uneven pace, or by a script. Its drift and tremor are drawn, or a recording's."""

    def __init__(
        self,
        rng: np.random.Generator,
        tilt_deg: float,
        distance_mm: float,
        recording: Recording | None,
        script: Script | None = None,
    ) -> None:
        self._recording, self._script = recording, script
        self._swing = np.radians(tilt_deg) * rng.uniform(0.75, 1, 2)
        self._hz = rng.permutation([rng.uniform(0.2, 0.3), rng.uniform(0.36, 0.52)])
        self._phase = rng.uniform(0, 2 * np.pi, 2)
        self._roll = rng.normal(0, 0.05)
        self._distance_mm = distance_mm
        self._drift, self._tremor = Wander(rng, 8, 0.05, 0.5), Wander(rng, 6, 2, 8)

    def pose(self, time_s: float) -> Pose:
        drift, tremor = self._drift(time_s), self._tremor(time_s)
        rocking = self._swing * np.sin(2 * np.pi * self._hz * time_s + self._phase + 0.35 * drift[6:])
        if self._script:
            rocking = np.radians(self._script(time_s))[::-1] * (1, -1)
        if self._recording:
            stray = self._recording(time_s)
        else:
            stray = (0, 0, 0.025, 0.012, 0.012, 0.02) * drift[:6] + np.repeat([0.0015, 0.0005], 3) * tremor
        turn = np.append(rocking * (1 + 0.1 * drift[:2]), self._roll) + stray[:3]
        return Pose(cv2.Rodrigues(turn)[0], self._distance_mm * (np.array([0, 0, 1]) + stray[3:]))
