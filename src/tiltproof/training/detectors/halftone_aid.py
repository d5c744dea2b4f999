"""Chen et al.'s BOIL and FHAG: find the band in which recaptures differ, and augment only that."""

import torch
from torch import Tensor, nn

from tiltproof.training.detectors.examples import Examples
from tiltproof.training.detectors.network import Network, Terms

RINGS = 16  # up to half a cycle a pixel
BAND_RINGS = 6
SAMPLED = 256
NOISE = 0.3


class HalftoneAid(nn.Module):
    def __init__(self, examples: Examples) -> None:
        super().__init__()
        genuine, attacks = (
            _ring_levels(torch.from_numpy(views[:: 1 + len(views) // SAMPLED]).float())
            for views in (examples.genuine, examples.attacks)
        )
        excess = (attacks.mean(0) - genuine.mean(0)) / (attacks.std(0) + genuine.std(0) + 1e-3)
        # Never the lowest rings, which hold the picture itself.
        self.first_ring = 2 + int(excess[2:].unfold(0, BAND_RINGS, 1).mean(1).argmax())

    def losses(self, network: Network, views: Tensor, kinds: Tensor, *more: Tensor) -> Terms:
        return network.losses(self.augmented(views, kinds), kinds, *more)

    def augmented(self, views: Tensor, kinds: Tensor) -> Tensor:
        """Within the band, each view's amplitudes are mixed with another's of its class, and roughened."""
        spectra, rings = torch.fft.rfft2(views, dim=(1, 2)), _rings(views)[..., None]
        partners = (
            torch.rand(len(kinds), len(kinds), device=kinds.device) * (kinds == kinds[:, None])
        ).argmax(1)
        amplitudes = spectra.abs()
        mixed = amplitudes.lerp(amplitudes[partners], torch.rand_like(amplitudes[:, :1, :1, :1]) * 0.7)
        mixed *= (NOISE * torch.randn_like(amplitudes[..., :1])).exp()
        in_band = (rings >= self.first_ring) & (rings < self.first_ring + BAND_RINGS)
        changed = torch.where(in_band, torch.polar(mixed, spectra.angle()), spectra)
        augmented: Tensor = torch.fft.irfft2(changed, views.shape[1:3], dim=(1, 2)).clamp(0, 255)
        return augmented


def _rings(views: Tensor) -> Tensor:
    down, across = torch.fft.fftfreq(views.shape[1]), torch.fft.rfftfreq(views.shape[2])
    rings: Tensor = (torch.hypot(down[:, None], across) * 2 * RINGS).long().to(views.device)
    return rings


def _ring_levels(views: Tensor) -> Tensor:
    """(views, RINGS): each ring's strongest wave, over its usual one."""
    levels, rings = torch.fft.rfft2(views.mean(3)).abs().log1p(), _rings(views)
    return torch.stack(
        [levels[:, rings == n].amax(1) - levels[:, rings == n].mean(1) for n in range(RINGS)], 1
    )
