"""Chen et al.: how like the enrolled genuine patches is this one, in a space that triplets shape?"""

import torch
from torch import Tensor, nn
from torch.nn import functional

from tiltproof.training.detectors.examples import Examples, Kind
from tiltproof.training.detectors.network import WIDTH, Network, Terms, fine_detail, over_all, patch_encoder
from tiltproof.training.presets import Recipe

REFERENCES = 32
MARGIN = 2  # in logits
TEMPERATURE = 0.1


class Siamese(Network):
    references: Tensor

    def __init__(self, recipe: Recipe, pretrained: bool) -> None:
        super().__init__(recipe, pretrained)
        self.encoder = patch_encoder()
        self.similarity = nn.Sequential(nn.Linear(3 * WIDTH, 32), nn.ReLU(), nn.Linear(32, 1))
        self.classes = nn.Parameter(torch.randn(2, WIDTH))
        self.register_buffer("references", torch.zeros(REFERENCES, WIDTH))

    def logits(self, views: Tensor) -> Tensor:
        return -self._similarities(self._embedded(views), self.references)

    def losses(self, views: Tensor, kinds: Tensor, *more: Tensor) -> Terms:
        embedded, is_attack = self._embedded(views), kinds > Kind.GENUINE
        references, genuine = embedded[~is_attack][::2], embedded[~is_attack][1::2]
        self.references = references.detach()
        near, far = (
            self._similarities(questioned, references) for questioned in (genuine, embedded[is_attack])
        )
        cosines = functional.normalize(embedded) @ functional.normalize(self.classes).T
        return {
            "triplet": functional.softplus(MARGIN + far[:, None] - near).mean(),
            "softmax": functional.cross_entropy(cosines / TEMPERATURE, is_attack.long()),
        }

    def finish(self, examples: Examples) -> None:
        genuine = examples.genuine
        self.references = over_all(self._embedded, genuine[:: -(-len(genuine) // REFERENCES)])

    def _embedded(self, views: Tensor) -> Tensor:
        embedded: Tensor = self.encoder(fine_detail(views))
        return embedded.float()

    def _similarities(self, questioned: Tensor, references: Tensor) -> Tensor:
        """Each one's mean over the references."""
        pairs = questioned.shape[0], references.shape[0], WIDTH
        first, second = questioned[:, None].expand(pairs), references.expand(pairs)
        similarities: Tensor = self.similarity(torch.cat([first, second, first * second], 2))
        return similarities.float().mean((1, 2))
