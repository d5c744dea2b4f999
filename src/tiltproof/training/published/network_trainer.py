"""Takes a published method's network through the training loop, and out to ONNX."""

import hashlib
from collections.abc import Sequence
from typing import ClassVar

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from tiltproof.arrays import Array, Box
from tiltproof.checks.method import Lesson
from tiltproof.digests import code_digest
from tiltproof.training.export import to_onnx
from tiltproof.training.loop import Batches, Losses, Schedule, fit
from tiltproof.training.presets import Recipe
from tiltproof.training.published.trainer import PublishedTrainer


class NetworkTrainer(PublishedTrainer):
    family: ClassVar[str]
    max_gradient_norm: ClassVar[float] = 5.0

    @property
    def recipe(self) -> Recipe:
        return self.settings.recipe(self.family)

    def network(self) -> nn.Module:
        raise NotImplementedError

    def prepare(self) -> None:
        self.network()

    def seeded(self) -> nn.Module:
        torch.manual_seed(self.settings.seed)
        return self.network()

    def exported(
        self, network: nn.Module, batches: Batches, losses: Losses, examples: int, lesson: Lesson, region: Box
    ) -> bytes:
        """Train `network` in place. `examples` is the size of an epoch."""
        recipe, checkpoint, first = self.recipe, None, batches(np.random.default_rng(0))
        if self.settings.checkpoints:
            run = _digest(repr((self, recipe, region)), network, first, lesson)
            checkpoint = self.settings.checkpoints / f"{self.name}-{run}.pt"
        schedule = Schedule(
            recipe.steps_for(examples),
            self.settings.seed,
            recipe.warm_up,
            cool_down=(1 - recipe.warm_up) * recipe.cosine,
            cosine=True,
            report_every=100,
            title=f"{self.name}  ",
            max_gradient_norm=self.max_gradient_norm,
        )
        optimiser = torch.optim.AdamW(network.parameters(), recipe.rate, weight_decay=0.01, fused=True)
        fit(network, [optimiser], batches, losses, schedule, checkpoint)
        return to_onnx(network, torch.from_numpy(first[0][:2]), ["outputs"], [0])


def _digest(settings: str, network: nn.Module, batch: Sequence[Array], lesson: Lesson) -> str:
    """Of the code, the data and the first weights: a checkpoint of any other run must not be resumed."""
    digest = hashlib.sha256((settings + code_digest("training")).encode())
    for part in (
        *(array.tobytes() for array in batch),
        *(weights.numpy().tobytes() for weights in network.state_dict().values()),
        *(film.jpegs[-1].tobytes() for film in (*lesson.genuine, *lesson.attacks)),
    ):
        digest.update(part)
    return digest.hexdigest()[:16]


def cross_entropy(network: nn.Module, views: Tensor, labels: Tensor) -> dict[str, Tensor]:
    return {"loss": functional.cross_entropy(network(views), labels)}
