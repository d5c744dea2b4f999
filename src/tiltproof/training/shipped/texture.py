"""Trains the network that sees a display's grid or a halftone in one tile.

python -m tiltproof.training.shipped.texture
"""

import torch
from torch import Tensor, nn
from torch.nn import functional

from tiltproof.checks.forensics.tiles import SIDE
from tiltproof.datasets.outlines import data_root
from tiltproof.training.layers import convolution, halvings
from tiltproof.training.shipped.recipe import ship
from tiltproof.training.shipped.texture_examples import Stock

GRIDS, EXAMPLES, STEPS = 8000, 100_000, 8000


class TextureNetwork(nn.Module):
    """Views from `view_of` to two logits: a display, and a halftone."""

    frequencies: Tensor
    opponents: Tensor

    def __init__(self) -> None:
        super().__init__()
        down, across = torch.meshgrid(
            torch.linspace(-1, 1, SIDE), torch.linspace(0, 1, SIDE // 2), indexing="ij"
        )
        # Where a peak lies matters: JPEG makes its own, at multiples of an eighth.
        of_jpeg = (torch.cos(8 * torch.pi * down) + 1) * (torch.cos(8 * torch.pi * across) + 1) / 4
        self.register_buffer("frequencies", torch.stack([down.hypot(across), of_jpeg**4])[None])
        self.register_buffer("opponents", torch.tensor([[3.0, 12, -6], [3, -12, -6], [3, 0, 12]]))
        self.peaks = nn.Sequential(convolution(4, 24, 2, 3), halvings(24, 32, 48, 64))
        self.fringes = nn.Sequential(halvings(4, 16, 32), convolution(32, 32), halvings(32, 48, 64))
        self.head = nn.Sequential(nn.Linear(256, 64), nn.ReLU(), nn.Linear(64, 2))

    def forward(self, views: Tensor) -> Tensor:
        levels = views.float()
        spectrum = torch.cat([levels[..., 3], levels[..., 4]], 1)[:, None] / 40 - 1.5
        around = functional.interpolate(functional.avg_pool2d(spectrum, 8), scale_factor=8, mode="bilinear")
        prominence = functional.relu(3 * (spectrum - around) - 1)
        frequencies = self.frequencies.expand(spectrum.shape[0], -1, -1, -1)
        inputs = torch.cat([spectrum, prominence, frequencies], 1)
        peaks = self.peaks(inputs.contiguous(memory_format=torch.channels_last))
        with torch.autocast(views.device.type, enabled=False):  # faint fringes are lost in bfloat16
            light = torch.log(levels[..., :3] + 12)
            colours = (light @ self.opponents).permute(0, 3, 1, 2)
            smooth = functional.interpolate(
                functional.avg_pool2d(colours, 8), scale_factor=8, mode="bilinear"
            )
        fringes = self.fringes(torch.cat([torch.tanh(2 * (colours - smooth)), colours[:, :1] / 9 - 4.5], 1))
        pooled = [pool for maps in (peaks, fringes) for pool in (maps.mean((2, 3)), maps.amax((2, 3)))]
        logits: Tensor = self.head(torch.cat(pooled, 1))
        return logits.float()


def optimisers(network: nn.Module) -> list[torch.optim.Optimizer]:
    return [torch.optim.AdamW(network.parameters(), 4e-3, weight_decay=0.1, fused=True)]


if __name__ == "__main__":
    ship("texture", TextureNetwork, Stock.gather(data_root(), GRIDS).example, EXAMPLES, STEPS, optimisers)
