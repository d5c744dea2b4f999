"""Options that several commands take."""

from dataclasses import fields
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from tiltproof.errors import TiltproofError

if TYPE_CHECKING:
    from tiltproof.media import Limits

ProfileOutput = Annotated[
    Path, typer.Option("--output", "-o", metavar="PROFILE", help="The profile to write.")
]
FalseRejectRate = Annotated[float, typer.Option(help="The share of genuine captures that may be refused.")]
Datasets = Annotated[
    list[Path], typer.Argument(metavar="DATASET...", help="Manifests, folders per class, or public datasets.")
]
FramesFps = Annotated[
    float | None,
    typer.Option(
        "--frames", metavar="FPS", help="Each input is a folder of numbered pictures, at this rate."
    ),
]
Timeout = Annotated[
    float, typer.Option("--timeout", min=1, max=3600, help="Seconds that one capture may take.")
]
Rectified = Annotated[
    bool, typer.Option("--rectified", help="The picture is the document: search for nothing.")
]
Artwork = Annotated[
    Path | None, typer.Option(metavar="MASK", help="A drawing of the design on the whole document.")
]
Profiles = Annotated[
    list[Path] | None,
    typer.Option(
        "--profile",
        "--profiles",
        metavar="PATH",
        help="A profile, or a folder of them. May be repeated. Without one, no capture can be genuine.",
    ),
]
Methods = Annotated[
    list[str] | None,
    typer.Option(
        "--method",
        metavar="NAME",
        help="Add a method: one of docs/methods.md, such as span or pixel-wise, or module:Class.",
    ),
]
LimitSettings = Annotated[
    list[str] | None,
    typer.Option(
        "--limit",
        metavar="NAME=VALUE",
        help="Change a limit: bytes, duration_s, frames, video_pixels or photo_pixels.",
    ),
]


def limits_from(settings: list[str] | None) -> "Limits":
    from pydantic import PositiveInt, TypeAdapter, ValidationError

    from tiltproof.media import Limits

    names = [field.name for field in fields(Limits)]
    values = {}
    for setting in settings or []:
        name, _, value = setting.partition("=")
        if name not in names:
            raise TiltproofError("usage", f"There is no limit '{name}'. Choose from {', '.join(names)}.")
        try:
            values[name] = TypeAdapter(PositiveInt).validate_python(value)
        except ValidationError as error:
            raise TiltproofError(
                "usage", f"Give the limit as a whole number, as in --limit {name}=900."
            ) from error
    return Limits(**values)
