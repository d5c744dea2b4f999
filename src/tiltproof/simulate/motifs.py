"""The drawings that holograms are made of. Each motif yields its elements as polygons or open strokes."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import cv2
import numpy as np

from tiltproof.arrays import Array

_TURN = np.linspace(0, 2 * np.pi, 240)


@dataclass(frozen=True)
class Element:
    points: Array  # complex, in card widths
    filled: bool

    def coverage(self, shape: tuple[int, ...], stroke: float) -> Array:
        """(height, width) float32, 0 to 1. `stroke` is the line width, in card widths."""
        canvas = np.zeros(shape, np.uint8)
        path = [(np.stack([self.points.real, self.points.imag], axis=1) * shape[1] * 16).astype(np.int32)]
        if self.filled:
            cv2.fillPoly(canvas, path, 255, cv2.LINE_AA, shift=4)
        else:
            cv2.polylines(canvas, path, False, 255, max(1, round(stroke * shape[1])), cv2.LINE_AA, shift=4)
        return canvas * np.float32(1 / 255)


Motif = Callable[[np.random.Generator, complex, float], Iterator[Element]]


def disc(centre: complex, radius: float) -> Element:
    return Element(centre + radius * np.exp(1j * _TURN), filled=True)


def leaf(base: complex, tip: complex, filled: bool) -> Element:
    along = (1 - np.cos(_TURN)) / 2
    return Element(
        base + (tip - base) * (along + 0.22j * np.sin(_TURN) * np.sin(np.pi * along) ** 0.5), filled
    )


def flower(rng: np.random.Generator, centre: complex, radius: float) -> Iterator[Element]:
    petals = int(rng.integers(7, 17))
    for direction in np.exp(2j * np.pi * np.arange(petals) / petals):
        yield leaf(centre + 0.35 * radius * direction, centre + radius * direction, filled=False)
    yield disc(centre, radius * rng.uniform(0.2, 0.33))


def rings(rng: np.random.Generator, centre: complex, radius: float) -> Iterator[Element]:
    lobes, depth = rng.integers(4, 11), rng.uniform(0.05, 0.18)
    for share in np.linspace(0.3, 0.9, rng.integers(3, 6)):
        yield Element(
            centre + radius * share * (1 + depth * np.cos(lobes * _TURN)) * np.exp(1j * _TURN), False
        )
    yield disc(centre, radius * 0.14)


def stars(rng: np.random.Generator, centre: complex, radius: float) -> Iterator[Element]:
    count, points = int(rng.integers(5, 11)), int(rng.integers(4, 7))
    spikes = np.tile([1, 0.45], points) * np.exp(1j * np.pi * np.arange(2 * points) / points)
    for direction in np.exp(2j * np.pi * (np.arange(count) + rng.random()) / count):
        yield Element(centre + radius * (0.75 * direction + 0.24 * spikes), filled=True)
    yield Element(centre + radius * 0.4 * np.append(spikes, spikes[0]), filled=False)


def globe(rng: np.random.Generator, centre: complex, radius: float) -> Iterator[Element]:
    radius *= 0.65
    for squeeze in (1, 0.7, 0.3):
        yield Element(centre + radius * (squeeze * np.cos(_TURN) + 1j * np.sin(_TURN)), filled=False)
    for _ in range(4):
        coast = 1 + sum(0.2 * np.cos(order * _TURN + rng.uniform(0, 7)) for order in (2, 3, 5))
        middle = centre + 0.5 * radius * np.exp(2j * np.pi * rng.random())
        yield Element(middle + 0.3 * radius * coast * np.exp(1j * _TURN), filled=True)


def rays(rng: np.random.Generator, centre: complex, radius: float) -> Iterator[Element]:
    count = int(rng.integers(6, 13))
    for start in 2 * np.pi * np.arange(count) / count:
        arc = np.exp(1j * (start + np.array([0, 0.4 * 2 * np.pi / count])))
        yield Element(centre + radius * np.concatenate([0.2 * arc, 0.9 * arc[::-1]]), filled=True)


def vine(rng: np.random.Generator, start: complex, end: complex) -> Iterator[Element]:
    along = np.linspace(0, 1, 241)
    stem = start + (end - start) * (along + 0.04j * np.sin(rng.uniform(12, 25) * along + rng.uniform(0, 7)))
    for first in range(0, 240, 24):
        yield Element(stem[first : first + 25], filled=False)
        outwards = np.exp(2j * np.pi * rng.random())
        for turn in (-0.9, 0, 0.9):
            direction = outwards * np.exp(1j * turn)
            yield leaf(stem[first] + 0.012 * direction, stem[first] + 0.045 * direction, filled=True)


MOTIFS: tuple[Motif, ...] = (flower, rings, stars, globe, rays)
