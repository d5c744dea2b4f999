"""`tiltproof utility`."""

import json
from dataclasses import asdict, astuple
from typing import Annotated

import typer

from tiltproof.cli.options import Datasets, Rectified
from tiltproof.cli.terminal import say, stdout, tell
from tiltproof.cli.training_options import Preset, Steps, settings_from


def utility(
    datasets: Datasets,
    generators: Annotated[
        list[str] | None,
        typer.Option(
            "--generator",
            metavar="NAME",
            help="simulator, texture-transfer, pix2pix, pix2pix-hd or cyclegan. Else all.",
        ),
    ] = None,
    stand_in: Annotated[
        str | None, typer.Option(metavar="NAME", help="A timm network to use for FID, in place of Inception.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print one generator a line.")] = False,
    preset: Preset = None,
    steps: Steps = None,
    rectified: Rectified = False,
) -> None:
    """Judge generators of attack patches: by their looks, and by the detectors that they train."""
    from rich.table import Table

    from tiltproof.datasets.layouts import read_dataset
    from tiltproof.evaluation.utility import utilities
    from tiltproof.metrics.result import percent

    entries = [read_dataset(path, rectified=rectified) for path in datasets]
    table = Table("Trained on", "AUC %", "EER %", "FID", "LPIPS", "VGG loss", box=None, pad_edge=False)
    settings = settings_from(preset, steps=steps)
    for found in utilities(entries, generators or [], settings, stand_in, tell):
        if as_json:
            print(json.dumps(asdict(found) | {"stand_in": stand_in}), flush=True)
        looks = [f"{distance:.3f}" for distance in astuple(found.realism)] if found.realism else []
        table.add_row(found.generator, percent(found.auc), percent(found.eer), *looks)
    if not as_json:
        stdout.print(table)
        say(f"FID is from {stand_in or 'Inception v3'}, and LPIPS and VGG loss from VGG-16.")
