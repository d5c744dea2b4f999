"""A small network on patches: the plain baseline, on which aids and generators are compared."""

from torch import Tensor, nn

from tiltproof.training.detectors.network import WIDTH, Network, fine_detail, patch_encoder
from tiltproof.training.presets import Recipe


class PatchCnn(Network):
    def __init__(self, recipe: Recipe, pretrained: bool) -> None:
        super().__init__(recipe, pretrained)
        self.layers = nn.Sequential(patch_encoder(), nn.Linear(WIDTH, 1))

    def logits(self, views: Tensor) -> Tensor:
        logits: Tensor = self.layers(fine_detail(views))
        return logits
