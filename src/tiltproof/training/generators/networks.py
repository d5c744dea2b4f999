"""The generators' networks. All take and give (batch, height, width, 3) levels from 0 to 255."""

from collections.abc import Iterator
from contextlib import contextmanager

import torch
from torch import Tensor, nn
from torch.nn import functional

from tiltproof.training.detectors.network import Terms, fine_detail, halved

REACH_LEVELS = 32  # of a typical change


class Translator(nn.Module):
    """Adds a change to a patch. With `coarse`, a network at half size guides it, as in pix2pixHD."""

    def __init__(self, width: int = 16, coarse: bool = False) -> None:
        super().__init__()
        self.coarse = Translator(width) if coarse else None
        self.down = nn.Sequential(nn.Conv2d(7, width, 4, 2, 1), nn.LeakyReLU(0.2))
        self.middle = nn.Sequential(
            *(layer for _ in range(2) for layer in (nn.Conv2d(width, width, 3, padding=1), nn.LeakyReLU(0.2)))
        )
        self.up = nn.Sequential(nn.Conv2d(width, 12, 3, padding=1), nn.PixelShuffle(2))

    def forward(self, views: Tensor) -> Tensor:
        made: Tensor = views + REACH_LEVELS * self.up(self._features(views)).float().permute(0, 2, 3, 1)
        return made

    def _features(self, views: Tensor) -> Tensor:
        pictures = views.permute(0, 3, 1, 2) / 128 - 1
        features: Tensor = self.down(
            torch.cat([pictures, fine_detail(views), torch.randn_like(pictures[:, :1])], 1)
        )
        if self.coarse:
            features = features + functional.interpolate(self.coarse._features(halved(views)), scale_factor=2)
        refined: Tensor = features + self.middle(features)
        return refined

    @staticmethod
    def drift(made: Tensor, source: Tensor) -> Tensor:
        """How far the picture itself moved, its texture aside."""
        return halved(halved(made - source)).abs().mean()


class Critic(nn.Module):
    """A PatchGAN. With a `source`, it judges pairs."""

    def __init__(self, paired: bool = False) -> None:
        super().__init__()
        widths = (6 + 3 * paired, 16, 32)
        self.layers = nn.Sequential(
            *(
                layer
                for n in (0, 1)
                for layer in (nn.Conv2d(widths[n], widths[n + 1], 4, 2, 1), nn.LeakyReLU(0.2))
            ),
            nn.Conv2d(widths[-1], 1, 3),
        )

    def forward(self, views: Tensor, *source: Tensor) -> Tensor:
        pictures = [each.permute(0, 3, 1, 2) / 128 - 1 for each in (views, *source)]
        verdicts: Tensor = self.layers(torch.cat([*pictures, fine_detail(views)], 1))
        return verdicts.float()

    def contest(self, real: Tensor, made: Tensor, *source: Tensor) -> Terms:
        """Least squares. Each player's term reaches only its own weights, so one step serves both."""
        with held(self):
            forger = (self(made, *source) - 1).square().mean()
        critic = (self(real, *source) - 1).square().mean() + self(made.detach(), *source).square().mean()
        return {"critic": critic, "forger": forger}


@contextmanager
def held(network: nn.Module) -> Iterator[None]:
    """Gradients pass through the network, but change neither its weights nor its statistics."""
    learning = [weights for weights in network.parameters() if weights.requires_grad]
    was_training = network.training
    network.requires_grad_(False).eval()
    torch.clear_autocast_cache()  # it would keep the casts of the weights, with or without their gradients
    try:
        yield
    finally:
        torch.clear_autocast_cache()
        for weights in learning:
            weights.requires_grad_(True)
        network.train(was_training)
