"""Magee et al.: histograms of the Meijering ridge filter, and a support vector machine."""

import torch
from sklearn.svm import SVC
from torch import Tensor
from torch.nn import functional

from tiltproof.training.detectors.examples import Examples, Kind
from tiltproof.training.detectors.network import Network, over_all
from tiltproof.training.presets import Recipe

SIGMAS_PX = (0.7, 1.5)
REACH_PX = 6
EDGES = 0.1 * 1.6 ** torch.arange(12.0)  # of the histogram, in levels for each square pixel
MAX_EXAMPLES = 4000  # fitting takes the square of their number


class Meijering(Network):
    def __init__(self, recipe: Recipe, pretrained: bool) -> None:
        super().__init__(recipe, pretrained)
        self.mean = self.deviation = self.vectors = self.coefficients = torch.zeros(1)
        self.offset = 0.0

    def finish(self, examples: Examples) -> None:
        kept = slice(None, None, 1 + len(examples.views) // MAX_EXAMPLES)
        features = over_all(_histograms, examples.views[kept])
        self.mean, self.deviation = features.mean(0), (features.std(0) + 0.01) * features.shape[1] ** 0.5
        machine = SVC(gamma=1, class_weight="balanced")
        machine.fit(((features - self.mean) / self.deviation).numpy(), examples.kinds[kept] > Kind.GENUINE)
        self.vectors, self.coefficients = (
            torch.tensor(machine.support_vectors_).float(),
            torch.tensor(machine.dual_coef_[0]).float(),
        )
        self.offset = float(machine.intercept_[0])

    def logits(self, views: Tensor) -> Tensor:
        features = (_histograms(views) - self.mean) / self.deviation
        return (
            torch.exp(-(features[:, None] - self.vectors).square().sum(2)) @ self.coefficients + self.offset
        )


def ridges(grey: Tensor, sigma_px: float) -> Tensor:
    """For dark ridges, without the filter's scaling by each picture's strongest."""
    x = torch.arange(-REACH_PX, REACH_PX + 1).float()
    bell = torch.softmax(-(x**2) / (2 * sigma_px**2), 0)
    slope, curve = -x / sigma_px**2 * bell, (x**2 - (x**2 * bell).sum()) / sigma_px**4 * bell
    kernels = torch.stack([torch.outer(bell, curve), torch.outer(slope, slope), torch.outer(curve, bell)])
    across, mixed, down = functional.conv2d(grey[:, None], kernels[:, None]).unbind(1)
    middle, gap = (across + down) / 2, ((across - down).square() / 4 + mixed.square()).sqrt()
    # Each eigenvalue gains a third of the other, and the larger in size counts.
    return torch.where(middle > 0, 4 / 3 * middle + 2 / 3 * gap, 0)


def _histograms(views: Tensor) -> Tensor:
    responses = torch.stack([ridges(views.mean(3), sigma_px).flatten(1) for sigma_px in SIGMAS_PX], 1)
    return (responses[:, :, None] > EDGES[:, None]).float().mean(3).flatten(1)
