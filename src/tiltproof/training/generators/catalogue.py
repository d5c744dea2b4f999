"""Each way to make attack patches from genuine ones, given a sample of real attacks to learn from."""

from collections.abc import Callable

import cv2
import numpy as np
import torch

from tiltproof.arrays import Array
from tiltproof.simulate.displays import Grid
from tiltproof.simulate.printers import laser_print
from tiltproof.simulate.sensor import as_jpeg, denoised, log_uniform
from tiltproof.training.detectors.examples import Examples, Kind
from tiltproof.training.generators.adversarial import CycleGan, Gan, Pix2Pix
from tiltproof.training.presets import Settings

Generator = Callable[[Examples, Settings], Array]  # gives one attack for each genuine example, in order


def simulated(examples: Examples, settings: Settings) -> Array:
    """By physics. It learns nothing but the share of prints."""
    rng, attacks = np.random.default_rng(settings.seed), examples.kinds[examples.kinds > Kind.GENUINE]

    def attacked(patch: Array) -> Array:
        if rng.choice(attacks) == Kind.PRINT:
            return laser_print(rng, patch, log_uniform(rng, 7, 30))
        shrink = rng.uniform(1, 3)
        grid = Grid.draw(rng, shrink, log_uniform(rng, 1.5, 9), rng.uniform(0.4, 1.1))
        light = denoised(rng, grid.seen(patch.shape[1::-1], rng.normal(0, 400, 2)))
        return cv2.multiply(patch, np.sqrt(np.maximum(light, 0)), dtype=cv2.CV_8U)

    return np.array([as_jpeg(attacked(patch), 95) for patch in examples.genuine])


def texture_transfer(examples: Examples, settings: Settings) -> Array:
    """Benalcazar et al.: the fine texture of the plainest attack patches, laid over genuine ones."""
    attacks = examples.attacks.astype(np.float32)
    smooth = np.array([cv2.GaussianBlur(patch, (0, 0), 2) for patch in attacks])
    plainest = np.argsort(smooth.std(axis=(1, 2)).mean(axis=1))[: 1 + len(attacks) // 3]
    chosen = np.random.default_rng(settings.seed).choice(plainest, len(examples.genuine))
    return np.asarray(np.clip(examples.genuine + (attacks - smooth)[chosen], 0, 255).round(), np.uint8)


def learned(build: Callable[[], Gan]) -> Generator:
    def generate(examples: Examples, settings: Settings) -> Array:
        torch.manual_seed(settings.seed)
        return (
            build()
            .taught(examples.genuine, examples.attacks, settings.recipe("gan"))
            .made_from(examples.genuine)
        )

    return generate


GENERATORS: dict[str, Generator] = {
    "simulator": simulated,
    "texture-transfer": texture_transfer,
    "pix2pix": learned(Pix2Pix),
    "pix2pix-hd": learned(lambda: Pix2Pix(scales=2)),
    "cyclegan": learned(CycleGan),
}
