"""The options that size and place training."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from tiltproof.errors import TiltproofError

if TYPE_CHECKING:
    from tiltproof.arrays import Box
    from tiltproof.methods import Settings

Preset = Annotated[
    Literal["cpu", "paper"] | None, typer.Option(help="The size of training: cpu unless given.")
]
Region = Annotated[
    str | None,
    typer.Option(metavar="L,T,R,B", help="Where published methods look, as fractions of the document."),
]
Backbones = Annotated[
    list[str] | None,
    typer.Option(
        "--backbone", metavar="METHOD=NAME", help="A timm network or a VideoMAE, by name or folder."
    ),
]
Steps = Annotated[int | None, typer.Option(min=1, help="Train each network for this many steps instead.")]


def settings_from(
    preset: str | None,
    region: str | None = None,
    backbones: list[str] | None = None,
    steps: int | None = None,
    checkpoints: Path | None = None,
) -> "Settings":
    from tiltproof.training.presets import PRESETS, Settings

    families = [name for name, recipe in PRESETS["cpu"].items() if recipe.backbone]
    named = {family: name for family, _, name in (given.partition("=") for given in backbones or [])}
    if not all(family in families and name for family, name in named.items()):
        raise TiltproofError(
            "usage", f"Give --backbone as METHOD=NAME, where METHOD is one of {', '.join(families)}."
        )
    return Settings(preset or "cpu", _box(region) if region else None, named, checkpoints, steps)


def _box(text: str) -> "Box":
    error = TiltproofError("usage", "Give --region as left, top, right, bottom, such as 0.1,0.3,0.45,0.8.")
    try:
        left, top, right, bottom = map(float, text.split(","))
    except ValueError:
        raise error from None
    if not (0 <= left < right <= 1 and 0 <= top < bottom <= 1):
        raise error
    return left, top, right, bottom
