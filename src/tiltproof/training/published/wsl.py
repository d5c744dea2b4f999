"""WSL: an embedding in which a hologram's states lie apart, and a copy's frames together."""

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor, nn
from torch.nn import functional

from tiltproof.arrays import Array, Box
from tiltproof.checks.method import Lesson
from tiltproof.checks.published.base import Published
from tiltproof.checks.published.film import slow
from tiltproof.training.loop import stacked
from tiltproof.training.published.augmentation import blurred, jittered, reframed, relit
from tiltproof.training.published.network_trainer import NetworkTrainer
from tiltproof.training.published.networks import IMAGENET, FrameNetwork


class WslTrainer(NetworkTrainer):
    family = "wsl"

    def network(self) -> nn.Module:
        return FrameNetwork(self.recipe, self.recipe.width, IMAGENET, self.settings.pretrained)

    def trained(self, lesson: Lesson, region: Box) -> Published:
        """Kept in the lesson, since MSM builds on the same network."""
        key = repr(self)
        if key not in lesson.shared:
            lesson.shared[key] = self.scorer(
                region, self.recipe.side_px, {"projector": self._projector(lesson, region)}
            )
        scorer: Published = lesson.shared[key]
        return scorer

    def _projector(self, lesson: Lesson, region: Box) -> bytes:
        clips = [
            film.frames(region, self.recipe.side_px)[slow(film.times_s)]
            for film in (*lesson.genuine, *lesson.attacks)
        ]
        attacks = clips[len(lesson.genuine) :]
        anchors = [(clip, frame) for clip, frames in enumerate(clips) for frame in range(len(frames))]

        def triplet(rng: Generator) -> tuple[Array, ...]:
            clip, index = anchors[rng.integers(len(anchors))]
            frames = clips[clip]
            if clip < len(lesson.genuine):
                others = frames[index], frames[index + 1 if index + 1 < len(frames) else index - 1]
            else:
                strangers = [other for other in attacks if other is not frames] or attacks
                others = rng.choice(frames), rng.choice(strangers[rng.integers(len(strangers))])
            return tuple(_augmented(rng, frame) for frame in (frames[index], *others))

        def batches(rng: Generator) -> list[Array]:
            return stacked([triplet(rng) for _ in range(self.recipe.batch)])

        return self.exported(self.seeded(), batches, _triplet_loss, len(anchors), lesson, region)


def _augmented(rng: Generator, frame: Array) -> Array:
    frames = reframed(rng, frame[None], 0.8)
    if rng.random() < 0.4:
        scale = len(frame) / 224
        frames = blurred(frames, (3, int(11 * scale) | 1), scale * rng.uniform(2, 10))
    if rng.random() < 0.4:
        frames = jittered(rng, frames, 0.3, 0.1, 0.05, 0)
    return np.asarray(relit(rng, frames)[0])


def _triplet_loss(network: nn.Module, *triplet: Tensor) -> dict[str, Tensor]:
    anchor, positive, negative = network(torch.cat(triplet)).chunk(3)
    return {"loss": functional.triplet_margin_loss(anchor, positive, negative)}
