"""How like real attacks some made ones look: FID, LPIPS and VGG loss."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn import functional
from torchmetrics.image import FrechetInceptionDistance, LearnedPerceptualImagePatchSimilarity

from tiltproof.arrays import Array
from tiltproof.checks.detectors.snapshot import PATCH
from tiltproof.errors import TiltproofError
from tiltproof.training.detectors.network import Pretrained, over_all
from tiltproof.training.presets import Recipe

INCEPTION, VGG = "inception_v3.tf_in1k", "vgg16.tv_in1k"
INCEPTION_PX = 299
MAX_PATCHES = 1000


@dataclass(frozen=True)
class Realism:
    fid: float  # from the real attacks
    lpips: float  # from the genuine patch that each was made of
    vgg_loss: float  # likewise


class Beholder:
    """With a `stand_in`, that timm network gives all three figures, and LPIPS has no learned weights."""

    def __init__(self, stand_in: str | None = None) -> None:
        self._side_px = PATCH if stand_in else INCEPTION_PX
        self._pooled = Pretrained(
            _named(stand_in or INCEPTION), (self._side_px,) * 2, True, num_classes=0
        ).eval()
        self._layers = Pretrained(_named(stand_in or VGG), (PATCH, PATCH), True, features_only=True).eval()
        try:
            self._lpips = None if stand_in else LearnedPerceptualImagePatchSimilarity("vgg", normalize=True)
        except OSError as error:
            raise TiltproofError("missing_weights", f"LPIPS's weights cannot be loaded: {error}.") from error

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
        layers = list(zip(self._layers(first), self._layers(second), strict=True))
        if self._lpips:
            lpips = self._lpips(*(views.permute(0, 3, 1, 2) / 255 for views in (first, second)))
        else:
            lpips = sum(
                (functional.normalize(a) - functional.normalize(b)).square().sum(1).mean() for a, b in layers
            )
        return torch.stack([lpips, sum(functional.mse_loss(a, b) for a, b in layers)])


def _named(backbone: str) -> Recipe:
    return Recipe(backbone, PATCH, 0, 0)
