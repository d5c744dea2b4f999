"""The first blocks of DenseNet, supervised at each place as well as on the whole."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from tiltproof.arrays import Array
from tiltproof.training.detectors.examples import Examples, Kind
from tiltproof.training.detectors.network import Network, Pretrained, Terms, attack_loss
from tiltproof.training.presets import Recipe

CROP = 96
MISSED_COST = 4  # an edited field is a small part of its crop


class PixelWise(Network):
    sight = "card"

    def __init__(self, recipe: Recipe, pretrained: bool) -> None:
        super().__init__(recipe, pretrained)
        self.features = Pretrained(
            recipe, (CROP, CROP), pretrained, features_only=True, out_indices=[recipe.depth]
        )
        channels = self.features(torch.zeros(1, CROP, CROP, 3))[0].shape[1]
        self.head = nn.Sequential(nn.Conv2d(channels, 32, 2, 2), nn.ReLU(), nn.Conv2d(32, 1, 3, padding=1))

    def forward(self, views: Tensor) -> Tensor:
        return functional.avg_pool2d(self._map(views.float()), 3, 1, 1, count_include_pad=False)[:, 0]

    def logits(self, views: Tensor) -> Tensor:
        return self._map(views).amax((1, 2, 3))

    def batch(self, examples: Examples, rng: np.random.Generator) -> Sequence[Array]:
        """Crops. Each genuine one is cut where an attack's is, so that the place tells nothing."""
        chosen = examples.balanced(rng, self.recipe.batch)
        size_wh = np.array(self.recipe.card_wh)
        boxes = examples.boxes[np.tile(chosen[len(chosen) // 2 :], 2)] * np.tile(size_wh, 2)
        views, masks = [], np.zeros((len(chosen), CROP, CROP), np.float32)
        for index, box, mask in zip(chosen, boxes, masks, strict=True):
            is_attack = examples.kinds[index] > Kind.GENUINE
            centre = (
                rng.uniform(box[:2], box[2:]) if is_attack or rng.random() < 0.4 else rng.random(2) * size_wh
            )
            left, top = start = np.clip(centre - rng.uniform(0.2, 0.8, 2) * CROP, 0, size_wh - CROP).astype(
                int
            )
            views.append(
                examples.views[index, top : top + CROP, left : left + CROP] * rng.uniform(0.85, 1.05)
            )
            x0, y0, x1, y1 = np.clip(box - np.tile(start, 2), 0, CROP).astype(int)
            mask[y0:y1, x0:x1] = is_attack
        return np.array(views, np.float32), examples.kinds[chosen], masks

    def losses(self, views: Tensor, kinds: Tensor, *more: Tensor) -> Terms:
        logits = self._map(views)
        # An aid may have turned a genuine crop into an attack, all over.
        is_made = (kinds > Kind.GENUINE) & (more[0].amax((1, 2)) == 0)
        wanted = functional.adaptive_avg_pool2d(more[0] + is_made[:, None, None], logits.shape[2])[:, None]
        places = functional.binary_cross_entropy_with_logits(logits, wanted, 1 + (MISSED_COST - 1) * wanted)
        return {"places": places, "whole": 0.5 * attack_loss(logits.amax((1, 2, 3)), kinds)}

    def _map(self, views: Tensor) -> Tensor:
        logits: Tensor = self.head(self.features(views)[0])
        return logits.float()
