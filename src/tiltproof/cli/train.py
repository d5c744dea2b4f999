"""`tiltproof train`."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from tiltproof.cli.options import (
    Datasets,
    FalseRejectRate,
    FramesFps,
    LimitSettings,
    Methods,
    ProfileOutput,
    Rectified,
    limits_from,
)
from tiltproof.cli.profiles import save_profile
from tiltproof.cli.terminal import tell
from tiltproof.cli.training_options import Backbones, Preset, Steps, settings_from
from tiltproof.errors import TiltproofError


def train(
    datasets: Datasets,
    output: ProfileOutput,
    methods: Methods = None,
    support: Annotated[
        Path | None, typer.Option(metavar="DATASET", help="A few photos of a new type, for `prototypes`.")
    ] = None,
    false_reject_rate: FalseRejectRate = 0.02,
    preset: Preset = None,
    backbones: Backbones = None,
    steps: Steps = None,
    frames_fps: FramesFps = None,
    rectified: Rectified = False,
    limits: LimitSettings = None,
) -> None:
    """Train detectors on labelled captures, into a profile that also holds the default checks."""
    from tiltproof.datasets.layouts import read_dataset
    from tiltproof.evaluation import teaching
    from tiltproof.methods import find_methods

    if not methods:
        raise TiltproofError("usage", "Name what to train, as in --method pixel-wise.")
    chosen = find_methods(methods, settings_from(preset, backbones=backbones, steps=steps))
    entries = [read_dataset(path, frames_fps=frames_fps, rectified=rectified) for path in datasets]
    if support:
        few = read_dataset(support, frames_fps=frames_fps, rectified=rectified)
        if len({entry.is_attack for entry in few}) < 2:
            raise TiltproofError("usage", "--support needs both genuine photos and attacks.")
        entries.insert(0, [replace(entry, fold="support") for entry in few])
    save_profile(
        output,
        lambda advance: teaching.train(
            entries,
            chosen,
            false_reject_rate=false_reject_rate,
            limits=limits_from(limits),
            on_note=tell,
            on_progress=advance,
        ),
    )
