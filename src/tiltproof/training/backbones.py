"""Pretrained networks, by name or from a folder."""

from pathlib import Path
from typing import Any

import timm
from torch import nn

from tiltproof.errors import TiltproofError


def load_backbone(name: str, size: int | tuple[int, int], pretrained: bool, **options: Any) -> nn.Module:
    """`size` is a side, or a height and a width."""
    source = f"local-dir:{name}" if Path(name).is_dir() else name.removeprefix("timm/")
    try:
        try:
            network: nn.Module = timm.create_model(source, pretrained, img_size=size, **options)
        except TypeError:  # only transformers are built for one size
            network = timm.create_model(source, pretrained, **options)
    except (OSError, RuntimeError, KeyError, ValueError) as error:
        raise missing_weights(name, error) from error
    return network


def missing_weights(name: str, error: Exception) -> TiltproofError:
    cause = str(error).partition("\n")[0].partition(". ")[0].rstrip(".")
    advice = "Give a folder that holds them, in timm's or VideoMAE's format, with --backbone."
    return TiltproofError("missing_weights", f"The weights of '{name}' cannot be loaded: {cause}. {advice}")
