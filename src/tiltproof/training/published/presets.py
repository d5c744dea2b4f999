"""The size of each method's training, and what a user may change about it."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from tiltproof.arrays import Box
from tiltproof.errors import TiltproofError

VIDEOMAE = "MCG-NJU/videomae-small-finetuned-ssv2"  # CC BY-NC 4.0, so never a default


@dataclass(frozen=True)
class Recipe:
    backbone: str | None  # MSM has none, and the paper's Span waits for the user to name one
    side_px: int
    batch: int
    rate: float
    steps: int | None = None  # or else:
    epochs: int = 0
    warm_up: float = 0.05
    cosine: bool = True  # else the rate stays at its peak
    width: int = 0  # of a linear layer that narrows an embedding; 0 keeps the backbone's own

    def steps_for(self, examples: int) -> int:
        return self.steps or max(1, self.epochs * examples // self.batch)


_MOBILENET, _MOBILEVIT = "mobilenetv3_small_100.lamb_in1k", "mobilevit_xxs.cvnets_in1k"
PRESETS = {
    "cpu": {
        "wsl": Recipe(_MOBILENET, 96, 16, 5e-4, steps=450, width=128),
        "holoverif": Recipe(_MOBILENET, 96, 48, 5e-4, steps=300),
        "span": Recipe("resnet18.a1_in1k", 64, 32, 1e-3, steps=700),
        "msm": Recipe(None, 0, 64, 1e-3, steps=600),
    },
    "paper": {
        "wsl": Recipe(_MOBILEVIT, 224, 32, 1e-4, epochs=15, warm_up=0, cosine=False),
        "holoverif": Recipe(_MOBILEVIT, 224, 128, 1e-4, epochs=15, warm_up=0, cosine=False),
        "span": Recipe(None, 224, 64, 1e-4, epochs=3, warm_up=0.1),
        "msm": Recipe(None, 0, 64, 1e-4, epochs=300, warm_up=0),
    },
}


@dataclass(frozen=True)
class Settings:
    preset: str = "cpu"
    region: Box | None = None  # else it comes from the enrolled design
    backbones: Mapping[str, str] = field(default_factory=dict)  # by family: wsl, holoverif or span
    checkpoints: Path | None = field(default=None, repr=False)  # a folder to resume from
    steps: int | None = None  # instead of the preset's
    pretrained: bool = True
    seed: int = 0

    def __post_init__(self) -> None:
        if self.preset not in PRESETS:
            raise TiltproofError(
                "usage", f"There is no preset '{self.preset}'. Choose {' or '.join(PRESETS)}."
            )

    def __str__(self) -> str:
        changes = [f"{family} from {name}" for family, name in self.backbones.items()]
        changes += [f"only {self.steps} steps"] * bool(self.steps) + ["random weights"] * (
            not self.pretrained
        )
        return ", ".join([f"the {self.preset} preset", *changes])

    def recipe(self, family: str) -> Recipe:
        recipe = PRESETS[self.preset][family]
        return replace(
            recipe, backbone=self.backbones.get(family, recipe.backbone), steps=self.steps or recipe.steps
        )
