"""How a hand moves a card before a camera."""

from dataclasses import dataclass

import cv2
import numpy as np

from tiltproof.arrays import Array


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


class Hand:
    """Rocks the card about both axes at an uneven pace, with drift and tremor."""

    def __init__(self, rng: np.random.Generator, tilt_deg: float, distance_mm: float) -> None:
        self._swing = np.radians(tilt_deg) * rng.uniform(0.75, 1, 2)
        self._hz = rng.permutation([rng.uniform(0.2, 0.3), rng.uniform(0.36, 0.52)])
        self._phase = rng.uniform(0, 2 * np.pi, 2)
        self._roll = rng.normal(0, 0.05)
        self._distance_mm = distance_mm
        self._drift, self._tremor = Wander(rng, 8, 0.05, 0.5), Wander(rng, 6, 2, 8)

    def pose(self, time_s: float) -> Pose:
        drift, tremor = self._drift(time_s), self._tremor(time_s)
        rocking = self._swing * np.sin(2 * np.pi * self._hz * time_s + self._phase + 0.35 * drift[6:])
        turn = np.append(rocking * (1 + 0.1 * drift[:2]), self._roll + 0.025 * drift[2]) + 0.0015 * tremor[:3]
        offset = (0.012, 0.012, 0.02) * drift[3:6] + 0.0005 * tremor[3:]
        return Pose(cv2.Rodrigues(turn)[0], self._distance_mm * (np.array([0, 0, 1]) + offset))
