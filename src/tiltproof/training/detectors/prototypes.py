"""A prototypical network, whose class centres move to a new type given a few of its photos."""

import torch
from torch import Tensor

from tiltproof.training.detectors.examples import Examples, Kind
from tiltproof.training.detectors.network import (
    WIDTH,
    Network,
    Terms,
    attack_loss,
    fine_detail,
    over_all,
    patch_encoder,
)
from tiltproof.training.presets import Recipe


class Prototypes(Network):
    centres: Tensor

    def __init__(self, recipe: Recipe, pretrained: bool) -> None:
        super().__init__(recipe, pretrained)
        self.encoder = patch_encoder()
        self.register_buffer("centres", torch.zeros(2, WIDTH))

    def logits(self, views: Tensor) -> Tensor:
        return _nearer_the_attacks(self._embedded(views), self.centres)

    def losses(self, views: Tensor, kinds: Tensor, *more: Tensor) -> Terms:
        """An episode: every other patch sets the centres, and the rest are judged by them."""
        embedded = self._embedded(views)
        centres = _centres(embedded[::2], kinds[::2])
        self.centres = centres.detach()
        return {"loss": attack_loss(_nearer_the_attacks(embedded[1::2], centres), kinds[1::2])}

    def finish(self, examples: Examples) -> None:
        has_both = len(set(examples.kinds[examples.is_support] > Kind.GENUINE)) == 2
        used = examples.is_support | (not has_both)
        self.centres = _centres(
            over_all(self._embedded, examples.views[used]), torch.from_numpy(examples.kinds[used])
        )

    def _embedded(self, views: Tensor) -> Tensor:
        embedded: Tensor = self.encoder(fine_detail(views))
        return embedded.float()


def _centres(embedded: Tensor, kinds: Tensor) -> Tensor:
    members = torch.stack([kinds == Kind.GENUINE, kinds > Kind.GENUINE]).float()
    return members @ embedded / members.sum(1, keepdim=True).clamp(min=1)


def _nearer_the_attacks(embedded: Tensor, centres: Tensor) -> Tensor:
    distances = (embedded[:, None] - centres).square().sum(2)
    return distances[:, 0] - distances[:, 1]
