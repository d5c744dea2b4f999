"""A frozen foundation model: with a head, without training, and on FakeIDet's anonymous patches."""

from collections.abc import Sequence
from typing import ClassVar, Self

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from tiltproof.arrays import Array
from tiltproof.checks.detectors.snapshot import PATCH, Sight
from tiltproof.training.detectors.examples import Examples
from tiltproof.training.detectors.network import Network, Pretrained, Terms, attack_loss, over_all
from tiltproof.training.presets import Recipe

NEIGHBOURS = 5
MAX_REMEMBERED = 2000  # of each class


class Frozen(Network):
    sight: ClassVar[Sight] = "card"

    def __init__(self, recipe: Recipe, pretrained: bool) -> None:
        super().__init__(recipe, pretrained)
        width, height = recipe.card_wh if self.sight == "card" else (PATCH, PATCH)
        self.embed = (
            Pretrained(recipe, (height, width), pretrained, num_classes=0).requires_grad_(False).eval()
        )
        self.width = self.embed(torch.zeros(1, height, width, 3)).shape[1]

    def train(self, mode: bool = True) -> Self:
        super().train(mode)
        self.embed.eval()
        return self


class Untrained(Frozen):
    """Is it nearer to the attacks that were seen, or to the genuine photos?"""

    def finish(self, examples: Examples) -> None:
        classes = examples.genuine, examples.attacks
        self.known = [functional.normalize(over_all(self.embed, views[:MAX_REMEMBERED])) for views in classes]

    def logits(self, views: Tensor) -> Tensor:
        embedded = functional.normalize(self.embed(views))
        genuine, attacks = (
            (embedded @ known.T).topk(min(NEIGHBOURS, len(known)))[0].mean(1) for known in self.known
        )
        logits: Tensor = 20 * (attacks - genuine)
        return logits


class WithHead(Frozen):
    def __init__(self, recipe: Recipe, pretrained: bool) -> None:
        super().__init__(recipe, pretrained)
        self.head = nn.Sequential(nn.BatchNorm1d(self.width), nn.Dropout(0.3), nn.Linear(self.width, 1))
        self._embedded: Array | None = None

    def logits(self, views: Tensor) -> Tensor:
        logits: Tensor = self.head(self.embed(views))
        return logits

    def begin(self, examples: Examples) -> None:
        # Unless an aid changes the pictures, each needs embedding only once.
        self._embedded = None if self.is_aided else over_all(self.embed, examples.views).numpy()

    def batch(self, examples: Examples, rng: np.random.Generator) -> Sequence[Array]:
        if self._embedded is None:
            return super().batch(examples, rng)
        chosen = examples.balanced(rng, self.recipe.batch)
        return self._embedded[chosen], examples.kinds[chosen]

    def losses(self, views: Tensor, kinds: Tensor, *more: Tensor) -> Terms:
        return {
            "loss": attack_loss(self.logits(views) if self._embedded is None else self.head(views), kinds)
        }


class FakeIDet(WithHead):
    """Muñoz-Haro et al.: the same, on patches that show no face and no text."""

    sight = "blank_patches"
