"""Li et al.: a DCT filter bank and RGB, each in its own branch, joined by cross-attention at two scales."""

import numpy as np
import torch
from scipy.fft import dct
from torch import Tensor, nn

from tiltproof.checks.detectors.snapshot import PATCH
from tiltproof.training.detectors.network import Network
from tiltproof.training.layers import halvings
from tiltproof.training.presets import Recipe

BAND_EDGES = (0.1, 0.3, 0.7, 2)  # sums of the two frequencies, where 1 is the highest of each
WIDTHS = (32, 48)


class CrossAttention(nn.Module):
    """Each branch asks the other, at every place."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.projections = nn.ModuleList(nn.Linear(width, 3 * width) for _ in range(2))

    def forward(self, *maps: Tensor) -> Tensor:
        tokens = [branch.flatten(2).transpose(1, 2) for branch in maps]
        first, second = (
            project(own).chunk(3, 2) for project, own in zip(self.projections, tokens, strict=True)
        )
        answers = (
            torch.softmax(queries @ keys.transpose(1, 2) / keys.shape[2] ** 0.5, 2) @ values
            for (queries, _, _), (_, keys, values) in ((first, second), (second, first))
        )
        return torch.cat([(own + answer).mean(1) for own, answer in zip(tokens, answers, strict=True)], 1)


class TwoBranch(Network):
    transform: Tensor
    bands: Tensor

    def __init__(self, recipe: Recipe, pretrained: bool) -> None:
        super().__init__(recipe, pretrained)
        self.register_buffer("transform", torch.tensor(dct(np.eye(PATCH), axis=0, norm="ortho")).float())
        sums, edges = (torch.arange(PATCH) + torch.arange(PATCH)[:, None]) / PATCH, torch.tensor(BAND_EDGES)
        self.register_buffer(
            "bands", ((sums >= edges[:-1, None, None]) & (sums < edges[1:, None, None])).float()
        )
        self.frequency, self.colour = (
            nn.ModuleList([halvings(3, 16, 24, WIDTHS[0]), halvings(*WIDTHS)]) for _ in range(2)
        )
        self.fusions = nn.ModuleList(map(CrossAttention, WIDTHS))
        self.head = nn.Linear(2 * sum(WIDTHS), 1)

    def logits(self, views: Tensor) -> Tensor:
        with torch.autocast(views.device.type, enabled=False):
            spectrum = self.transform @ views.mean(3)[:, None] @ self.transform.T
            banded = torch.tanh(self.transform.T @ (spectrum * self.bands) @ self.transform / 6)
        coloured, fused = views.permute(0, 3, 1, 2) / 128 - 1, []
        for frequency, colour, fusion in zip(self.frequency, self.colour, self.fusions, strict=True):
            banded, coloured = frequency(banded), colour(coloured)
            fused.append(fusion(banded, coloured))
        logits: Tensor = self.head(torch.cat(fused, 1))
        return logits
