"""The finder's three networks. Each takes (batch, height, width, channels) uint8 views.

They use plain convolutions, which a CPU trains several times faster than depthwise ones.
"""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from tiltproof.document.finder_views import CELL_PX, CLOSE_UP_WH, CONTRAST, ORDERS


class Locator(nn.Module):
    """For each cell of a picture, a document centred there.

    Channels: its logit; its centre's offset in units of 2 cells; the logarithms of its width and height
    in cells; the cosine and sine of twice its angle, which are the same upside down.
    """

    def __init__(self) -> None:
        super().__init__()
        self.by_8 = nn.Sequential(_conv(4, 16, 4, 4), _conv(16, 32, stride=2), _Residual(32))
        self.by_16 = nn.Sequential(_conv(32, 64, stride=2), _Residual(64), _Residual(64))
        self.by_32 = nn.Sequential(_conv(64, 96, stride=2), _Residual(96), _Residual(96))
        self.up_16 = _Merge(96, 64)
        self.up_8 = _Merge(64, 32)
        self.head = _Head(32, 7)

    def forward(self, views: Tensor) -> Tensor:
        by_8 = self.by_8(_as_input(views))
        by_16 = self.by_16(by_8)
        cells: Tensor = self.head(self.up_8(self.up_16(self.by_32(by_16), by_16), by_8))
        return cells


class Outline(NamedTuple):
    """Positions are in pixels of the close-up, and sides go top, right, bottom, left as seen there."""

    corners_xy: Tensor  # (batch, 4, 2)
    portrait_ltrb: Tensor  # (batch, 4)
    logits: Tensor  # (batch, 10): a document, a portrait, and each of ORDERS
    side_votes: Tensor  # (batch, 4, cells): where each cell puts each side, across it
    side_logits: Tensor  # (batch, 4, cells): how much each vote counts
    portrait_votes: Tensor  # (batch, 4, cells)
    portrait_logits: Tensor  # (batch, cells)


class Outliner(nn.Module):
    """Fits a line to each side of a roughly rectified document, through the cells that can see that side.

    Lines, unlike corner heat maps, are not troubled by corners that are round, covered or out of the picture.
    """

    cells_xy: Tensor

    def __init__(self) -> None:
        super().__init__()
        width, height = CLOSE_UP_WH
        self.by_8 = nn.Sequential(_conv(4, 32, 4, 4), _conv(32, 48, stride=2), _Residual(48))
        self.by_16 = nn.Sequential(_conv(48, 80, stride=2), _Residual(80), _Residual(80))
        self.place = nn.Parameter(torch.zeros(1, 80, height // 16, width // 16))
        self.by_32 = nn.Sequential(_conv(80, 128, stride=2), _Residual(128), _Residual(128))
        self.summary = nn.Sequential(
            _conv(128, 32, 1), nn.Flatten(), nn.Linear(32 * (height // 32) * (width // 32), 128), nn.ReLU()
        )
        self.context = nn.Linear(128, 128)
        self.classes = nn.Linear(128, 2 + len(ORDERS))
        self.up_16 = _Merge(128, 80)
        self.up_8 = _Merge(80, 48)
        self.head = _Head(48, 13)
        rows, columns = torch.meshgrid(
            torch.arange(height // CELL_PX), torch.arange(width // CELL_PX), indexing="ij"
        )
        self.register_buffer("cells_xy", (torch.stack([columns, rows]).flatten(1) + 0.5) * CELL_PX - 0.5)

    def forward(self, views: Tensor) -> Outline:
        by_8 = self.by_8(_as_input(views))
        by_16 = self.by_16(by_8)
        by_32 = self.by_32(by_16 + self.place.to(by_16.dtype))
        summary = self.summary(by_32)
        by_32 = by_32 + self.context(summary)[..., None, None]
        cells = self.head(self.up_8(self.up_16(by_32, by_16), by_8)).flatten(2)

        side_votes = self.cells_xy[[1, 0, 1, 0]] + CELL_PX * cells[:, :4]
        side_logits = cells[:, 4:8]
        portrait_votes = self.cells_xy[[0, 1, 0, 1]] + 3 * CELL_PX * cells[:, 8:12]
        portrait_logits = cells[:, 12]
        return Outline(
            _corners(self.cells_xy[[0, 1, 0, 1]], side_votes, side_logits.softmax(2)),
            (portrait_votes * portrait_logits.softmax(1)[:, None]).sum(2),
            self.classes(summary).float(),
            side_votes,
            side_logits,
            portrait_votes,
            portrait_logits,
        )


class Reader(nn.Module):
    """For each cell, logits that its lettering is upright, mirrored, upside down, or both.

    It sees a few letters at a time, and so cannot lean on a layout.
    """

    def __init__(self) -> None:
        super().__init__()
        self.letters = nn.Sequential(
            _conv(1, 16, 4, 2), _conv(16, 32, stride=2), _conv(32, 48, stride=2), _Residual(48), _Residual(48)
        )
        self.head = _Head(48, 4)

    def forward(self, views: Tensor) -> Tensor:
        logits: Tensor = self.head(self.letters(_as_input(views)))
        return logits


def _corners(along: Tensor, across: Tensor, weights: Tensor) -> Tensor:
    """Weighted least squares for each side, `across = offset + slope * along`, then where they meet."""
    mean_along = (weights * along).sum(2, keepdim=True)
    mean_across = (weights * across).sum(2, keepdim=True)
    spread = (weights * (along - mean_along) ** 2).sum(2) + CELL_PX
    slope = ((weights * (along - mean_along) * (across - mean_across)).sum(2) / spread).clamp(-0.7, 0.7)
    offset = mean_across[..., 0] - slope * mean_along[..., 0]
    level, upright = [0, 0, 2, 2], [3, 1, 1, 3]
    x = (offset[:, upright] + slope[:, upright] * offset[:, level]) / (
        1 - slope[:, upright] * slope[:, level]
    )
    return torch.stack([x, offset[:, level] + slope[:, level] * x], 2)


def _as_input(views: Tensor) -> Tensor:
    return views.permute(0, 3, 1, 2).float().sub_(128).div_(CONTRAST)


def _conv(inputs: int, outputs: int, size: int = 3, stride: int = 1) -> nn.Sequential:
    convolution = nn.Conv2d(inputs, outputs, size, stride, (size - stride + 1) // 2, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))


class _Residual(nn.Module):
    def __init__(self, channels: int) -> None:
        super().__init__()
        self.change = _conv(channels, channels)

    def forward(self, features: Tensor) -> Tensor:
        changed: Tensor = features + self.change(features)
        return changed


class _Merge(nn.Module):
    """Adds coarse features to those of twice their resolution."""

    def __init__(self, coarse: int, fine: int) -> None:
        super().__init__()
        self.narrow = _conv(coarse, fine, 1)
        self.mix = _conv(fine, fine)

    def forward(self, coarse: Tensor, fine: Tensor) -> Tensor:
        merged: Tensor = self.mix(fine + functional.interpolate(self.narrow(coarse), scale_factor=2.0))
        return merged


class _Head(nn.Conv2d):
    """In float32, since bfloat16 cannot hold a fraction of a pixel."""

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__(inputs, outputs, 1)
        nn.init.zeros_(self.weight)

    def forward(self, features: Tensor) -> Tensor:
        with torch.autocast(features.device.type, enabled=False):
            return super().forward(features.float())
