"""A field of diffraction gratings, and the light that it sends to the camera."""

from dataclasses import dataclass, replace
from functools import cached_property

import cv2
import numpy as np

from tiltproof.arrays import Array

_WAVELENGTHS_UM = np.linspace(0, 1.275, 256)
# Peak and width of a camera's red, green and blue response.
_CHANNEL_PEAKS_UM, _CHANNEL_WIDTH_UM = np.array([0.61, 0.535, 0.46]), 0.028


@dataclass(frozen=True)
class Gratings:
    """One grating a pixel of the document. All three maps are (height, width) float32."""

    efficiency: Array  # 0 where there is none
    angle: Array  # radians, across the grooves
    period_um: Array
    spread: float  # how far a ray may stray from the ideal one, in sines

    @classmethod
    def blank(cls, shape: tuple[int, ...], spread: float) -> "Gratings":
        return cls(
            np.zeros(shape, np.float32), np.zeros(shape, np.float32), np.ones(shape, np.float32), spread
        )

    def stamp(self, coverage: Array, angle: Array | float, period_um: float) -> None:
        """Emboss a grating where `coverage` (0 to 1) is set."""
        where = coverage > np.maximum(0.5 * self.efficiency, 0.02)
        np.copyto(self.efficiency, coverage, where=where)
        np.copyto(self.angle, angle, where=where)
        self.period_um[where] = period_um

    def scaled(self, factor: Array | float) -> "Gratings":
        return replace(self, efficiency=(self.efficiency * factor).astype(np.float32))

    def moved(self, affine: Array) -> "Gratings":
        size = self.efficiency.shape[::-1]
        angle, period_um = (
            cv2.warpAffine(m, affine, size, flags=cv2.INTER_NEAREST) for m in (self.angle, self.period_um)
        )
        return Gratings(cv2.warpAffine(self.efficiency, affine, size), angle, period_um, self.spread)

    @cached_property
    def pixels(self) -> Array:
        return np.flatnonzero((self.efficiency > 0.02) & (self.period_um > 0))

    @cached_property
    def _embossed(self) -> tuple[Array, ...]:
        angle, period_um, efficiency = (
            m.ravel()[self.pixels] for m in (self.angle, self.period_um, self.efficiency)
        )
        return np.cos(angle), np.sin(angle), period_um, efficiency

    def diffract(self, sines_xy: Array, lamp_radius: float) -> Array:
        """Linear RGB at each of `pixels` under a white lamp of unit strength.

        `sines_xy` is, for every pixel, the sum of the unit vectors to the lamp and to the camera, within the
        document's plane. By the grating equation that sum lies across the grooves and equals λ / period.
        """
        cos, sin, period_um, efficiency = self._embossed
        x, y = np.take(sines_xy.reshape(-1, 2), self.pixels, axis=0).T
        across, along = x * cos + y * sin, y * cos - x * sin
        width = float(np.hypot(self.spread, lamp_radius))
        brightness = efficiency * np.exp(-0.5 * np.square(along / width)) * (self.spread / width)
        wavelength_step = np.minimum(np.abs(across) * period_um / _WAVELENGTHS_UM[1], 255).astype(np.uint8)
        radiance: Array = np.take(_spectrum(lamp_radius), wavelength_step, axis=0) * brightness[:, None]
        return radiance


def _spectrum(lamp_radius: float) -> Array:
    """A wide lamp lights a range of wavelengths at once, which washes the colour out."""
    width_um = np.hypot(_CHANNEL_WIDTH_UM, lamp_radius)
    response = np.exp(-0.5 * np.square((_WAVELENGTHS_UM[:, None] - _CHANNEL_PEAKS_UM) / width_um))
    spectrum: Array = (response * _CHANNEL_WIDTH_UM / width_um).astype(np.float32)
    return spectrum
