"""HoloVerif: a classifier of single frames, once the clip's background is taken away."""

import numpy as np
from numpy.random import Generator
from torch import nn

from tiltproof.arrays import Array, Box
from tiltproof.checks.method import Lesson
from tiltproof.checks.published.base import Published
from tiltproof.checks.published.film import slow, subtracted
from tiltproof.checks.published.scorers import NON_VALID, VALID
from tiltproof.errors import TiltproofError
from tiltproof.training.loop import stacked
from tiltproof.training.published.augmentation import LUMA, distorted, jittered, reframed
from tiltproof.training.published.network_trainer import NetworkTrainer, cross_entropy
from tiltproof.training.published.networks import RESIDUALS, FrameNetwork

LIT_LEVEL = 5
TOO_BRIGHT, TOO_DARK = 0.3, 1e-4  # shares of the pixels that are lit
DISTORTED_SHARE = 0.2  # of the Non-Valid examples


class HoloVerifTrainer(NetworkTrainer):
    family = "holoverif"

    def network(self) -> nn.Module:
        return FrameNetwork(self.recipe, 2, RESIDUALS, self.settings.pretrained)

    def trained(self, lesson: Lesson, region: Box) -> Published:
        valid: list[Array] = []
        non_valid: list[Array] = []
        for films, candidates in ((lesson.genuine, valid), (lesson.attacks, non_valid)):
            for film in films:
                frames = subtracted(film.frames(region, self.recipe.side_px), signed=False)
                kept = slow(film.times_s)
                is_candidate, is_bright = _pseudo_labels(frames)
                candidates.extend(frames[kept[is_candidate[kept]]])
                non_valid.extend(frames[kept[is_bright[kept]]])
        if not valid:
            raise TiltproofError(
                "no_hologram", f"'{self.name}' found no frame that shows a hologram in its region."
            )
        either = valid + non_valid

        def example(rng: Generator) -> tuple[Array, ...]:
            label = int(rng.integers(2))
            is_made = label == NON_VALID and (not non_valid or rng.random() < DISTORTED_SHARE)
            pool = either if is_made else valid if label == VALID else non_valid
            frames = pool[rng.integers(len(pool))][None]
            frames = reframed(rng, distorted(rng, frames) if is_made else frames, 0.93)
            return jittered(rng, frames, 0.3, 0.3, 0.2, 0.1)[0], np.array(label)

        def batches(rng: Generator) -> list[Array]:
            return stacked([example(rng) for _ in range(self.recipe.batch)])

        classifier = self.exported(self.seeded(), batches, cross_entropy, len(either), lesson, region)
        return self.scorer(region, self.recipe.side_px, {"classifier": classifier})


def _pseudo_labels(frames: Array) -> tuple[Array, Array]:
    """Which frames may show a hologram, and which are too bright to."""
    lit = (frames @ LUMA.astype(np.float32) > LIT_LEVEL).mean(axis=(1, 2))
    is_bright = lit > TOO_BRIGHT
    return (lit > TOO_DARK) & ~is_bright & ~np.append(False, is_bright[:-1]), is_bright
