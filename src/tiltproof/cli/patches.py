"""`tiltproof patches`."""

import secrets
from pathlib import Path
from typing import Annotated

import typer

from tiltproof.cli.options import Datasets, Rectified
from tiltproof.cli.terminal import progress_bar, say, tell
from tiltproof.files import replacing


def patches(
    datasets: Datasets,
    output: Annotated[Path, typer.Option("--output", "-o", metavar="DIR", help="Where to write.")],
    rectified: Rectified = False,
) -> None:
    """Export plain patches from beside the portrait and the text, by class and under random names."""
    from PIL import Image

    from tiltproof.checks.detectors.scorer import DETECTORS
    from tiltproof.datasets.layouts import read_dataset
    from tiltproof.engine.observation import Observation
    from tiltproof.evaluation.observer import observed

    method = DETECTORS["fakeidet"]
    entries = [read_dataset(path, rectified=rectified) for path in datasets]
    with progress_bar("Reading") as advance:
        genuine, attacks = observed(entries, [method], on_note=tell, on_progress=advance)
    named = {
        Path("attack" if capture.annotation.is_attack else "genuine", f"{secrets.token_hex(8)}.png"): patch
        for capture in (*genuine, *attacks)
        if isinstance(capture, Observation) and method.name in capture.views
        for patch in capture.views[method.name].blank_patches
    }
    for name in sorted(named):  # so that the files' times do not group them by document
        with replacing(output / name) as draft:
            Image.fromarray(named[name]).save(draft)
    say(f"{len(named)} patches are in {output}.")
