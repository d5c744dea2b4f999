"""How a clip is filmed. Drawn from a seed alone, so that it cannot give the label away."""

from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np

Light = Literal["torch", "room", "lamps", "daylight", "flat"]
GOOD_LIGHTS: tuple[Light, ...] = ("torch", "room", "lamps", "daylight")

# From a poor capture to a hopeless one: each setting's value at both ends.
DEGRADATIONS: dict[str, dict[str, tuple[float, float]]] = {
    "dark": {"brightness": (0.12, 0.015), "noise": (4, 7)},
    "flat": {},
    "small": {"card_share": (0.55, 0.22)},
    "blurred": {"blur": (2, 8)},
    "short": {"duration_s": (3, 0.8)},
    "compressed": {"crf": (33, 46)},
    "still": {"tilt_deg": (5, 0)},
}


@dataclass(frozen=True)
class Conditions:
    seed: int
    light: Light
    duration_s: float
    tilt_deg: float  # how far the card swings each way
    card_share: float  # the card's width over the picture's shorter side, or two thirds of its longer one
    hologram_gain: float  # foils and laminates differ in brightness
    brightness: float  # the exposure that the camera aims for
    drift: float  # of exposure and white balance
    noise: float  # in 8-bit levels
    blur: float  # defocus, in thousandths of the card's width
    bend_mm: float
    fingers: int
    crf: float  # the encoder's rate factor: higher compresses more
    upright_phone: bool

    @classmethod
    def draw(cls, seed: int) -> "Conditions":
        """A well-filmed capture."""
        rng = np.random.default_rng([seed, 2])
        return cls(
            seed=seed,
            light=GOOD_LIGHTS[rng.integers(len(GOOD_LIGHTS))],
            duration_s=round(rng.uniform(5, 8), 1),
            tilt_deg=rng.uniform(11, 24),
            card_share=rng.uniform(0.7, 0.88),
            hologram_gain=float(np.exp(rng.uniform(np.log(0.6), np.log(1.8)))),
            brightness=rng.uniform(0.35, 0.65),
            drift=rng.uniform(0.02, 0.12),
            noise=rng.uniform(1, 4),
            blur=rng.uniform(0.3, 1.2),
            bend_mm=rng.uniform(0, 1.5) * (rng.random() < 0.4),
            fingers=int(rng.integers(3)),
            crf=int(rng.integers(19, 27)),
            upright_phone=bool(rng.random() < 0.6),
        )

    def degraded(self, kind: str) -> "Conditions":
        severity = np.random.default_rng([self.seed, 6]).random()
        changes: dict[str, Any] = {
            name: mild + severity * (worst - mild) for name, (mild, worst) in DEGRADATIONS[kind].items()
        }
        return replace(self, light="flat" if kind == "flat" else self.light, **changes)
