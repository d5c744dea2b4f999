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
    depth: int = 0  # how much of the backbone a photo detector keeps

    @property
    def card_wh(self) -> tuple[int, int]:
        """For the photo detectors that see the whole card."""
        return self.side_px * 3 // 2, self.side_px

    def steps_for(self, examples: int) -> int:
        return self.steps or max(1, self.epochs * examples // self.batch)


_MOBILENET, _MOBILEVIT = "mobilenetv3_small_100.lamb_in1k", "mobilevit_xxs.cvnets_in1k"
_MOBILENET_V2, _DENSENET = "mobilenetv2_100.ra_in1k", "densenet121.ra_in1k"
_DINO_SMALL, _DINO_LARGE = "vit_small_patch14_dinov2.lvd142m", "vit_large_patch14_dinov2.lvd142m"
_FROM_SCRATCH = ("meijering", "prototypes", "patch-cnn", "siamese", "two-branch")
PRESETS = {
    "cpu": {
        "wsl": Recipe(_MOBILENET, 96, 16, 5e-4, steps=450, width=128),
        "holoverif": Recipe(_MOBILENET, 96, 48, 5e-4, steps=300),
        "span": Recipe("resnet18.a1_in1k", 64, 32, 1e-3, steps=700),
        "msm": Recipe(None, 0, 64, 1e-3, steps=600),
        "two-stage": Recipe(_MOBILENET_V2, 256, 16, 1e-3, steps=150),
        "pixel-wise": Recipe(_DENSENET, 448, 12, 1e-3, steps=300, depth=1),
        **dict.fromkeys(
            ("foundation", "foundation-knn", "fakeidet"), Recipe(_DINO_SMALL, 112, 64, 3e-3, steps=300)
        ),
        **dict.fromkeys(_FROM_SCRATCH, Recipe(None, 64, 48, 4e-3, steps=500)),
        "mmdt": Recipe(_DINO_SMALL, 64, 32, 3e-3, steps=300, depth=2),
        "gan": Recipe(None, 64, 12, 1e-3, steps=500),
    },
    "paper": {
        "wsl": Recipe(_MOBILEVIT, 224, 32, 1e-4, epochs=15, warm_up=0, cosine=False),
        "holoverif": Recipe(_MOBILEVIT, 224, 128, 1e-4, epochs=15, warm_up=0, cosine=False),
        "span": Recipe(None, 224, 64, 1e-4, epochs=3, warm_up=0.1),
        "msm": Recipe(None, 0, 64, 1e-4, epochs=300, warm_up=0),
        "two-stage": Recipe(_MOBILENET_V2, 448, 32, 1e-4, epochs=100),
        "pixel-wise": Recipe(_DENSENET, 600, 32, 1e-4, epochs=200, depth=2),
        **dict.fromkeys(
            ("foundation", "foundation-knn", "fakeidet"), Recipe(_DINO_LARGE, 224, 64, 1e-3, epochs=50)
        ),
        **dict.fromkeys(_FROM_SCRATCH, Recipe(None, 64, 128, 2e-3, epochs=100)),
        "mmdt": Recipe("vit_base_patch16_224.augreg2_in21k_ft_in1k", 64, 64, 5e-4, epochs=30, depth=12),
        "gan": Recipe(None, 64, 16, 2e-4, epochs=200),
    },
}


@dataclass(frozen=True)
class Settings:
    preset: str = "cpu"
    region: Box | None = None  # else it comes from the enrolled design
    backbones: Mapping[str, str] = field(default_factory=dict)  # by method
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
        if self.steps:
            changes.append(f"only {self.steps} steps")
        if not self.pretrained:
            changes.append("random weights")
        return ", ".join([f"the {self.preset} preset", *changes])

    def recipe(self, family: str) -> Recipe:
        recipe = PRESETS[self.preset][family]
        return replace(
            recipe, backbone=self.backbones.get(family, recipe.backbone), steps=self.steps or recipe.steps
        )
