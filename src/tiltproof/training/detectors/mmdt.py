"""Chen et al.'s MMDT: a recapture's blur and texture, disentangled, join its RGB in a frozen ViT."""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from tiltproof.checks.detectors.snapshot import PATCH
from tiltproof.training.detectors.examples import Kind
from tiltproof.training.detectors.network import Network, Pretrained, Terms, attack_loss, fine_detail
from tiltproof.training.presets import Recipe

TRACE_LEVELS = 10  # what a trace of 1 adds to a picture
BOTTLENECK = 32


class Adapter(nn.Module):
    """Mixes the three modalities at each place, and gives each its share of the mixture."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.down, self.up = nn.Linear(width, BOTTLENECK), nn.Linear(BOTTLENECK, width)
        self.mix = nn.Linear(3 * BOTTLENECK, 3 * BOTTLENECK)
        nn.init.zeros_(self.up.weight)

    def forward(self, tokens: Tensor) -> Tensor:
        narrow = functional.gelu(self.down(functional.layer_norm(tokens, tokens.shape[-1:])))
        mixed = functional.gelu(self.mix(torch.cat(narrow.chunk(3, 1), 2)))
        adapted: Tensor = tokens + self.up(torch.cat(mixed.chunk(3, 2), 1))
        return adapted


class Mmdt(Network):
    def __init__(self, recipe: Recipe, pretrained: bool) -> None:
        super().__init__(recipe, pretrained)
        self.disentangler = nn.Sequential(
            nn.Conv2d(3, 12, 3, padding=1), nn.ReLU(), nn.Conv2d(12, 6, 3, padding=1)
        )
        self.frozen = Pretrained(recipe, (PATCH, PATCH), pretrained, num_classes=0).requires_grad_(False)
        vit: Any = self.frozen.backbone
        vit.blocks = vit.blocks[: recipe.depth]
        self.adapters = nn.ModuleList(Adapter(vit.embed_dim) for _ in vit.blocks)
        self.head = nn.Sequential(nn.BatchNorm1d(3 * vit.embed_dim), nn.Linear(3 * vit.embed_dim, 1))

    def logits(self, views: Tensor) -> Tensor:
        return self._judged(views, *self._traces(views))

    def losses(self, views: Tensor, kinds: Tensor, *more: Tensor) -> Terms:
        """A genuine patch has no traces, and given a recapture's, they should be found in it again."""
        blur, texture = self._traces(views)
        is_attack = kinds > Kind.GENUINE
        count = int(min(is_attack.sum(), (~is_attack).sum()))
        lent = (blur + texture)[is_attack][:count].detach()
        found = sum(self._traces(views[~is_attack][:count] + TRACE_LEVELS * lent.permute(0, 2, 3, 1)))
        return {
            "loss": attack_loss(self._judged(views, blur, texture), kinds),
            "genuine": 0.3 * (blur + texture)[~is_attack].abs().mean(),
            "synthesis": 0.3 * (found - lent).abs().mean(),
        }

    def _traces(self, views: Tensor) -> tuple[Tensor, Tensor]:
        """Blur is smooth, and texture is what is finer."""
        blur, texture = self.disentangler(fine_detail(views)).float().chunk(2, 1)
        return functional.avg_pool2d(blur, 3, 1, 1), texture - functional.avg_pool2d(texture, 3, 1, 1)

    def _judged(self, views: Tensor, blur: Tensor, texture: Tensor) -> Tensor:
        vit: Any = self.frozen.backbone
        modalities = (self.frozen.standardised(views), 4 * blur, 4 * texture)
        tokens = torch.cat([vit._pos_embed(vit.patch_embed(pictures)) for pictures in modalities], 1)
        for block, adapter in zip(vit.blocks, self.adapters, strict=True):
            tokens = adapter(block(tokens))
        logits: Tensor = self.head(torch.cat([own.mean(1) for own in tokens.chunk(3, 1)], 1))
        return logits
