"""pix2pix, pix2pixHD and CycleGAN, on patches."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from tiltproof.arrays import Array
from tiltproof.training.detectors.network import Terms, halved, over_all
from tiltproof.training.generators.networks import Critic, Translator
from tiltproof.training.loop import Schedule, fit
from tiltproof.training.presets import Recipe

FIDELITY = 0.03  # for each level of error


class Gan(nn.Module):
    generator: Translator

    def losses(self, genuine: Tensor, attacks: Tensor) -> Terms:
        raise NotImplementedError

    def taught(self, genuine: Array, attacks: Array, recipe: Recipe) -> "Gan":
        def batches(rng: np.random.Generator) -> list[Array]:
            return [rng.choice(patches, recipe.batch).astype(np.float32) for patches in (genuine, attacks)]

        optimiser = torch.optim.Adam(self.parameters(), recipe.rate, betas=(0.5, 0.99), fused=True)
        schedule = Schedule(recipe.steps_for(len(attacks)), title=f"{type(self).__name__}  ")
        fit(self, [optimiser], batches, type(self).losses, schedule, None)
        return self

    def made_from(self, genuine: Array) -> Array:
        return over_all(self.generator, genuine).round().clamp(0, 255).byte().numpy()


class Pix2Pix(Gan):
    """No dataset has aligned pairs, so an attack is paired with itself, its texture smoothed away."""

    def __init__(self, scales: int = 1) -> None:
        super().__init__()
        self.generator = Translator(coarse=scales > 1)
        self.critics = nn.ModuleList(Critic(paired=True) for _ in range(scales))

    def losses(self, genuine: Tensor, attacks: Tensor) -> Terms:
        smooth = functional.interpolate(
            halved(halved(attacks)).permute(0, 3, 1, 2), scale_factor=4, mode="bicubic"
        )
        source = smooth.permute(0, 2, 3, 1)
        made = self.generator(source)
        terms = {"fidelity": FIDELITY * (made - attacks).abs().mean()}
        for scale, critic in enumerate(self.critics):
            assert isinstance(critic, Critic)
            terms |= {f"{name} {scale}": term for name, term in critic.contest(attacks, made, source).items()}
            attacks, made, source = map(halved, (attacks, made, source))
        return terms


class CycleGan(Gan):
    def __init__(self) -> None:
        super().__init__()
        self.generator, self.restorer = Translator(), Translator()
        self.of_attacks, self.of_genuine = Critic(), Critic()

    def losses(self, genuine: Tensor, attacks: Tensor) -> Terms:
        made, restored = self.generator(genuine), self.restorer(attacks)
        there_and_back, back_and_there = self.restorer(made), self.generator(restored)
        cycle = (there_and_back - genuine).abs().mean() + (back_and_there - attacks).abs().mean()
        backwards = {
            f"{name} back": term for name, term in self.of_genuine.contest(genuine, restored).items()
        }
        return self.of_attacks.contest(attacks, made) | backwards | {"cycle": FIDELITY * cycle}
