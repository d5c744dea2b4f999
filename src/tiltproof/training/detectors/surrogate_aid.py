"""Chen et al.'s adversarial surrogate: a generator learns recapture distortions that the detector misses."""

import torch
from torch import Tensor, nn

from tiltproof.training.detectors.examples import Examples, Kind
from tiltproof.training.detectors.network import Network, Terms
from tiltproof.training.generators.networks import Critic, Translator, held

FOOLING = 0.1
KEPT_CONTENT = 0.1


class SurrogateAid(nn.Module):
    def __init__(self, examples: Examples) -> None:
        super().__init__()
        self.generator, self.critic = Translator(), Critic()

    def losses(self, network: Network, views: Tensor, kinds: Tensor, *more: Tensor) -> Terms:
        """A few genuine views are turned into attacks. The critic keeps them like the real ones."""
        count = max(2, len(views) // 8)
        genuine, real = views[:count], views[-count:]
        made = self.generator(genuine)
        terms = network.losses(
            torch.cat([views, made.detach()]),
            torch.cat([kinds, torch.full_like(kinds[:count], Kind.PRINT)]),
            *(torch.cat([extra, extra[:count]]) for extra in more),
        )
        with held(network):
            terms["fooling"] = FOOLING * nn.functional.softplus(network.logits(made).float()).mean()
        return (
            terms
            | self.critic.contest(real, made)
            | {"content": KEPT_CONTENT * Translator.drift(made, genuine)}
        )
