"""`tiltproof utility`."""

import json
from dataclasses import asdict, astuple
from typing import Annotated

import typer

from tiltproof.cli.options import Datasets, Rectified
from tiltproof.cli.terminal import printable, stdout, tell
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

    entries = [read_dataset(path, rectified=rectified) for path in datasets]
    table = Table("Trained on", "AUC %", "EER %", "FID", "LPIPS", "VGG loss", box=None, pad_edge=False)
    for found in utilities(
        entries, generators or [], settings_from(preset, None, None, steps, None), stand_in, tell
    ):
        if as_json:
            print(json.dumps(asdict(found) | {"stand_in": stand_in}), flush=True)
        errors = ("-" if share is None else f"{100 * share:.1f}" for share in (found.auc, found.eer))
        table.add_row(
            found.generator, *errors, *(f"{x:.3f}" for x in (astuple(found.realism) if found.realism else ()))
        )
    if not as_json:
        stdout.print(table)
        stdout.print(
            f"FID is from {printable(stand_in or 'Inception v3')}, and LPIPS and VGG loss from VGG-16."
        )
