"""How like real attacks some made ones look: FID, LPIPS and VGG loss."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn import functional
from torchmetrics.functional.image.lpips import _LPIPS
from torchmetrics.image.fid import FrechetInceptionDistance

from tiltproof.arrays import Array
from tiltproof.checks.detectors.snapshot import PATCH
from tiltproof.training.backbones import load_backbone
from tiltproof.training.detectors.network import Pretrained, over_all
from tiltproof.training.presets import Recipe

INCEPTION, VGG = "inception_v3.tf_in1k", "vgg16.tv_in1k"
INCEPTION_PX = 299
MAX_PATCHES, MAX_PAIRS = 2000, 128


@dataclass(frozen=True)
class Realism:
    fid: float  # from the real attacks
    lpips: float  # from the genuine patch that each was made of
    vgg_loss: float  # likewise


class Beholder:
    """With a `stand_in`, that timm network gives FID's features in place of Inception."""

    def __init__(self, stand_in: str | None = None, pretrained: bool = True) -> None:
        self._side_px = PATCH if stand_in else INCEPTION_PX
        self._pooled = Pretrained(
            _named(stand_in or INCEPTION), (self._side_px,) * 2, pretrained, num_classes=0
        ).eval()
        # The public class would fetch a pickle of VGG-16. timm has the same weights as plain arrays.
        self._lpips = _LPIPS(net="vgg", pnet_rand=True)
        vgg = load_backbone(VGG, PATCH, pretrained, features_only=True)
        self._lpips.net.load_state_dict(
            dict(zip(self._lpips.net.state_dict(), vgg.state_dict().values(), strict=True))
        )

    @torch.no_grad()
    def realism(self, made: Array, sources: Array, real: Array) -> Realism:
        made, sources, real = (
            patches[:: -(-len(patches) // MAX_PATCHES)] for patches in (made, sources, real)
        )
        embedded = [over_all(self._embedded, patches) for patches in (real, made)]
        identity = nn.Identity()
        identity.num_features = embedded[0].shape[1]  # type: ignore[assignment]
        fid = FrechetInceptionDistance(identity)
        fid.update(embedded[0], real=True)
        fid.update(embedded[1], real=False)
        made, sources = (patches[:: -(-len(patches) // MAX_PAIRS)] for patches in (made, sources))
        pairs = zip(
            *(torch.split(torch.from_numpy(patches).float(), 32) for patches in (made, sources)), strict=True
        )
        lpips, vgg_loss = torch.stack(
            [len(first) * self._distances(first, second) for first, second in pairs]
        ).sum(0) / len(made)
        return Realism(float(fid.compute()), float(lpips), float(vgg_loss))

    def _embedded(self, views: Tensor) -> Tensor:
        sized = functional.interpolate(views.permute(0, 3, 1, 2), self._side_px, mode="bilinear")
        embedded: Tensor = self._pooled(sized.permute(0, 2, 3, 1))
        return embedded

    def _distances(self, first: Tensor, second: Tensor) -> Tensor:
        pair = [views.permute(0, 3, 1, 2) / 127.5 - 1 for views in (first, second)]
        layers = zip(
            *(self._lpips.net(self._lpips.scaling_layer(pictures)) for pictures in pair), strict=True
        )
        vgg_loss = torch.stack([functional.mse_loss(*layer) for layer in layers]).mean()
        return torch.stack([self._lpips(*pair).mean(), vgg_loss])


def _named(backbone: str) -> Recipe:
    return Recipe(backbone, PATCH, 0, 0)
