"""The light that a document sends to the camera: its print, the glare of its laminate, and its gratings."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from tiltproof.arrays import Array, Rgb
from tiltproof.simulate.conditions import Light
from tiltproof.simulate.gratings import Gratings
from tiltproof.simulate.motion import Pose

FIELD_WH = (96, 60)  # lighting is worked out on this grid and enlarged
DIFFRACTION_GAIN = 2.2  # the typical clip then flashes a little more faintly than real ones do


@dataclass(frozen=True)
class Surface:
    print: Rgb
    size_mm: tuple[float, float]
    gratings: tuple[Gratings, ...] = ()
    gloss: float = 1.0  # 1 for laminate
    roughness: float = 0.06  # the width of the glare, in sines

    @cached_property
    def albedo(self) -> Array:
        return np.square(self.print * np.float32(1 / 255))


@dataclass(frozen=True)
class Lamp:
    position_mm: Array  # in the camera's frame
    radius: float  # angular, in sines
    colour: Array  # linear RGB; its sum over lamps and ambient light is about 1


@dataclass(frozen=True)
class Lighting:
    lamps: tuple[Lamp, ...]
    ambient: float

    @classmethod
    def draw(cls, rng: np.random.Generator, light: Light, distance_mm: float) -> "Lighting":
        def lamp(off_axis_deg: tuple[float, float], radius: tuple[float, float], strength: float) -> Lamp:
            slope, bearing = np.tan(np.radians(rng.uniform(*off_axis_deg))), rng.uniform(0, 2 * np.pi)
            position_mm = 1500 * np.array([slope * np.cos(bearing), slope * np.sin(bearing), -1]) + (
                0,
                0,
                distance_mm,
            )
            warmth = rng.normal(0, 0.08)
            return Lamp(position_mm, rng.uniform(*radius), strength * np.array([1 + warmth, 1, 1 - warmth]))

        if light == "torch":
            return cls((Lamp(np.array([12.0, 5.0, 0.0]), 0.012, np.full(3, 0.7)),), 0.3)
        if light == "room":
            return cls((lamp((12, 35), (0.02, 0.05), 0.65),), 0.4)
        if light == "lamps":
            return cls(tuple(lamp((12, 42), (0.015, 0.04), 0.3) for _ in range(3)), 0.2)
        if light == "daylight":
            return cls((lamp((20, 40), (0.008, 0.02), 0.6),), 0.5)
        return cls((lamp((5, 30), (0.5, 0.8), 0.15),), 0.85)


def radiance(surface: Surface, pose: Pose, lighting: Lighting, slope: Array, hologram_gain: float) -> Array:
    """Linear RGB on the surface's own pixels. `slope` is the (FIELD_WH) tangent of its bends and ripples."""
    size = surface.print.shape[1::-1]
    to_camera, _ = _directions(surface, pose, np.zeros(3))
    diffuse = np.full((*FIELD_WH[::-1], 3), lighting.ambient, np.float32)
    glare = np.zeros_like(diffuse)
    flashes = []
    for lamp in lighting.lamps:
        to_lamp, distance_mm = _directions(surface, pose, lamp.position_mm)
        falloff = np.square(distance_mm.mean() / distance_mm)
        diffuse += np.maximum(-to_lamp[..., 2:], 0) * falloff * lamp.colour
        sines_xy = (to_lamp[..., :2] + to_camera[..., :2] + 2 * slope).astype(np.float32)
        glare += _glare(surface, np.square(sines_xy).sum(axis=2, keepdims=True), lamp.radius) * lamp.colour
        dense_sines_xy = cv2.resize(sines_xy, size) if surface.gratings else sines_xy
        strength = (DIFFRACTION_GAIN * hologram_gain * lamp.colour).astype(np.float32)
        flashes.append([layer.diffract(dense_sines_xy, lamp.radius) * strength for layer in surface.gratings])
    light: Array = surface.albedo * cv2.resize(diffuse, size) + cv2.resize(glare, size)
    for layer, *by_lamp in zip(surface.gratings, *flashes, strict=True):
        light.reshape(-1, 3)[layer.pixels] += sum(by_lamp)
    return light


def _directions(surface: Surface, pose: Pose, target_mm: Array) -> tuple[Array, Array]:
    """Unit vectors and distances from each grid point of the card to a point, in the card's frame."""
    x, y = np.meshgrid(
        *((np.arange(n) + 0.5) / n * mm - mm / 2 for n, mm in zip(FIELD_WH, surface.size_mm, strict=True))
    )
    rays = pose.rotation.T @ (target_mm - pose.position_mm) - np.dstack([x, y, np.zeros_like(x)])
    distance_mm = np.linalg.norm(rays, axis=2, keepdims=True)
    return rays / distance_mm, distance_mm


def _glare(surface: Surface, off_mirror_squared: Array, lamp_radius: float) -> Array:
    """A bright core with a wide haze. A larger or rougher reflection is dimmer."""
    width_squared = surface.roughness**2 + lamp_radius**2
    spread = off_mirror_squared / width_squared
    glare: Array = (
        surface.gloss * 0.012 / width_squared * (np.exp(-spread / 2) + 0.12 / (1 + spread / 4) ** 1.5)
    )
    return glare
