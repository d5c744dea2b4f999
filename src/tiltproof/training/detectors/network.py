"""What a photo detector's network is."""

from collections.abc import Callable, Sequence
from typing import ClassVar

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from tiltproof.arrays import Array
from tiltproof.checks.detectors.snapshot import Sight
from tiltproof.training.backbones import load_backbone
from tiltproof.training.detectors.examples import Examples, Kind
from tiltproof.training.layers import convolution, halvings
from tiltproof.training.presets import Recipe

Terms = dict[str, Tensor]
WIDTH = 64  # of `patch_encoder`


class Network(nn.Module):
    """(batch, height, width, 3) levels from 0 to 255, to (batch, rows, columns) logits of an attack."""

    sight: ClassVar[Sight] = "patches"

    def __init__(self, recipe: Recipe, pretrained: bool) -> None:
        super().__init__()
        self.recipe = recipe
        self.is_aided = False

    def logits(self, views: Tensor) -> Tensor:
        """One for each view."""
        raise NotImplementedError

    def forward(self, views: Tensor) -> Tensor:
        return self.logits(views.float()).float().reshape(-1, 1, 1)

    def batch(self, examples: Examples, rng: np.random.Generator) -> Sequence[Array]:
        """Views and kinds, and whatever else `losses` takes."""
        chosen = examples.balanced(rng, self.recipe.batch)
        views = examples.views[chosen]
        if self.sight != "card":
            views = np.rot90(views[:, :: rng.choice([1, -1])], int(rng.integers(4)), (1, 2))
        light = np.exp(rng.normal(0, 0.2, (len(views), 1, 1, 1)) + rng.normal(0, 0.05, (len(views), 1, 1, 3)))
        return np.minimum(views * light.astype(np.float32), 255, order="C"), examples.kinds[chosen]

    def losses(self, views: Tensor, kinds: Tensor, *more: Tensor) -> Terms:
        return {"loss": attack_loss(self.logits(views), kinds)}

    def weights(self) -> list[Array]:
        return [tensor.numpy(force=True) for tensor in self.state_dict().values()]

    def take(self, weights: list[Array]) -> None:
        self.load_state_dict(dict(zip(self.state_dict(), map(torch.tensor, weights), strict=True)))

    def begin(self, examples: Examples) -> None:
        """Before the training loop."""

    def finish(self, examples: Examples) -> None:
        """After it: whatever is fitted without gradients."""


class Pretrained(nn.Module):
    """A timm network that takes levels, as the detectors do."""

    mean: Tensor
    deviation: Tensor

    def __init__(self, recipe: Recipe, size_hw: tuple[int, int], pretrained: bool, **options: object) -> None:
        super().__init__()
        self.backbone = load_backbone(str(recipe.backbone), size_hw, pretrained, **options)
        if embedding := getattr(self.backbone, "patch_embed", None):
            embedding.img_size = None  # then it drops a part of a patch at the edge, and does not refuse it
        levels = getattr(self.backbone, "pretrained_cfg", {})
        self.register_buffer("mean", 255 * torch.tensor(levels.get("mean", [0.5] * 3)))
        self.register_buffer("deviation", 255 * torch.tensor(levels.get("std", [0.25] * 3)))

    def standardised(self, views: Tensor) -> Tensor:
        return ((views - self.mean) / self.deviation).permute(0, 3, 1, 2)

    def forward(self, views: Tensor) -> Tensor:
        outputs: Tensor = self.backbone(self.standardised(views))
        return outputs


def attack_loss(logits: Tensor, kinds: Tensor) -> Tensor:
    return functional.binary_cross_entropy_with_logits(
        logits.float().flatten(), (kinds > Kind.GENUINE).float()
    )


def fine_detail(views: Tensor) -> Tensor:
    """Channels first, without the picture's own shapes, and with faint texture made plain."""
    pictures = views.permute(0, 3, 1, 2)
    return torch.tanh((pictures - functional.avg_pool2d(pictures, 5, 1, 2, count_include_pad=False)) / 8)


def halved(views: Tensor) -> Tensor:
    return functional.avg_pool2d(views.permute(0, 3, 1, 2), 2).permute(0, 2, 3, 1)


def patch_encoder() -> nn.Sequential:
    return nn.Sequential(
        convolution(3, 12), halvings(12, 24, 48, WIDTH), nn.AdaptiveAvgPool2d(1), nn.Flatten()
    )


@torch.no_grad()
def over_all(function: Callable[[Tensor], Tensor], views: Array) -> Tensor:
    return torch.cat([function(part.float()).float() for part in torch.split(torch.from_numpy(views), 32)])
