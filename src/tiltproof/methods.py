"""Finds methods by name."""

import pkgutil
import sys
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from tiltproof.checks.detectors.scorer import DETECTORS
from tiltproof.checks.published.scorers import PUBLISHED
from tiltproof.errors import TiltproofError
from tiltproof.training.presets import Settings

__all__ = ["ALL_PUBLISHED", "SCORERS", "Settings", "find_method", "find_methods", "find_scorers"]

SCORERS = {scorer.name: scorer for scorer in PUBLISHED}
ALL_PUBLISHED = "published"
# Named, not imported: all but the first need torch.
TRAINERS = {
    "midv-holo": "baseline:BaselineTrainer",
    "wsl": "wsl:WslTrainer",
    "holoverif": "holoverif:HoloVerifTrainer",
    "span": "span:SpanTrainer",
    "msm": "msm:MsmTrainer",
}


def find_methods(names: Sequence[str], settings: Settings | None = None) -> list[Any]:
    """Example: `enroll(clips, methods=find_methods(["span", "msm"]))`."""
    if (
        settings
        and replace(settings, checkpoints=None) != Settings()
        and not {ALL_PUBLISHED, *SCORERS, *DETECTORS} & set(names)
    ):
        raise TiltproofError("usage", "Training options need a trained method, as in --method span.")
    each = (one for name in names for one in (SCORERS if name == ALL_PUBLISHED else [name]))
    return [find_method(name, settings) for name in dict.fromkeys(each)]


def find_scorers(names: Sequence[str]) -> list[Any]:
    """For `Verifier`. A profile brings its published methods, so naming one only checks that it is there."""
    return [(SCORERS | DETECTORS).get(name) or find_method(name) for name in names if name != ALL_PUBLISHED]


def find_method(name: str, settings: Settings | None = None) -> Any:
    """A published method, or `module:Class`, also from the working folder. A profile never names a module."""
    if name in SCORERS:
        trainer = pkgutil.resolve_name(
            f"tiltproof.training.published.{TRAINERS[name.removesuffix('-attacks')]}"
        )
        return trainer(SCORERS[name], settings or Settings())
    if name in DETECTORS:
        trainer = pkgutil.resolve_name("tiltproof.training.detectors.trainer:DetectorTrainer")
        return trainer(name, settings or Settings())
    if ":" not in name:
        known = ", ".join(known for known in (*SCORERS, *DETECTORS) if "+" not in known)
        message = f"There is no method '{name}'. Choose from {known}, or name a module:Class."
        raise TiltproofError("unknown_method", message)
    if str(Path.cwd()) not in sys.path:
        sys.path.append(str(Path.cwd()))
    try:
        method = pkgutil.resolve_name(name)
    except (ImportError, AttributeError, ValueError) as error:
        raise TiltproofError("unknown_method", f"The method '{name}' cannot be loaded: {error}.") from error
    if missing := [part for part in ("name", "view", "fit") if not hasattr(method, part)]:
        raise TiltproofError("unknown_method", f"'{name}' is not a method: it has no {' or '.join(missing)}.")
    return method
