"""Gonzalez et al.: MobileNetV2 looks for composites, then a small network on the DFT names the source."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from tiltproof.training.detectors.examples import Examples, Kind
from tiltproof.training.detectors.network import Network, Pretrained, Terms, attack_loss, halved
from tiltproof.training.layers import halvings
from tiltproof.training.presets import Recipe


class TwoStage(Network):
    sight = "card"
    waves: Tensor

    def __init__(self, recipe: Recipe, pretrained: bool) -> None:
        super().__init__(recipe, pretrained)
        width, side = recipe.card_wh
        self.composite: Pretrained | None = Pretrained(
            recipe, (side // 2, width // 2), pretrained, num_classes=1
        )
        self.source = nn.Sequential(
            halvings(3, 8, 16, 32, 48), nn.AvgPool2d(side // 64), nn.Flatten(), nn.Linear(768, 3)
        )
        angles = 2 * torch.pi * torch.outer(torch.arange(side) - side // 2, torch.arange(side)) / side
        self.register_buffer("waves", torch.stack([angles.cos(), angles.sin()]) * torch.hann_window(side))

    def begin(self, examples: Examples) -> None:
        if Kind.EDIT not in examples.kinds:
            self.composite = None

    def logits(self, views: Tensor) -> Tensor:
        sources = self._sources(views)
        recaptured = sources[:, 1:].logsumexp(1) - sources[:, 0]
        return torch.maximum(recaptured, self._edited(views)) if self.composite else recaptured

    def losses(self, views: Tensor, kinds: Tensor, *more: Tensor) -> Terms:
        is_edit = kinds == Kind.EDIT
        terms = {"source": functional.cross_entropy(self._sources(views), kinds * ~is_edit)}
        return terms | (
            {"composite": attack_loss(self._edited(views), is_edit.long())} if self.composite else {}
        )

    def _edited(self, views: Tensor) -> Tensor:
        assert self.composite
        logits: Tensor = self.composite(halved(views))
        return logits[:, 0].float()

    def _sources(self, views: Tensor) -> Tensor:
        """Logits of genuine, print and screen, from the spectrum of the card's middle."""
        cosines, sines = self.waves
        start = (views.shape[2] - views.shape[1]) // 2
        square = views[:, :, start : start + views.shape[1]].permute(0, 3, 1, 2)
        with torch.autocast(views.device.type, enabled=False):
            even, odd = cosines @ square, sines @ square
            power = (even @ cosines.T - odd @ sines.T) ** 2 + (even @ sines.T + odd @ cosines.T) ** 2
        logits: Tensor = self.source(torch.log(power + 100) / 4 - 3)
        return logits.float()
