"""`tiltproof evaluate`."""

from dataclasses import replace
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from tiltproof.cli.options import Artwork, Datasets, FramesFps, LimitSettings, Methods, Rectified, limits_from
from tiltproof.cli.terminal import printable, progress_bar, say, stdout, tell
from tiltproof.cli.training_options import Backbones, Preset, Region, Steps, settings_from
from tiltproof.errors import TiltproofError

if TYPE_CHECKING:
    from tiltproof.evaluation.tables import Table


def evaluate(
    datasets: Datasets,
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="DIR", help="Where to write, and resume.")
    ],
    methods: Methods = None,
    preset: Preset = None,
    region: Region = None,
    backbones: Backbones = None,
    steps: Steps = None,
    protocol_name: Annotated[
        Literal["paper"] | None, typer.Option("--protocol", help="Run as Pouliquen et al. did.")
    ] = None,
    leave_out: Annotated[
        Literal["type", "source", "species"] | None,
        typer.Option(help="Test on each in turn, and train on the rest."),
    ] = None,
    shots: Annotated[
        int,
        typer.Option(min=0, help="With --leave-out, also train on this many of its holders of each class."),
    ] = 0,
    splits: Annotated[Path | None, typer.Option(metavar="DIR", help="MIDV-Holo's official folds.")] = None,
    enrol_clips: Annotated[
        list[int] | None, typer.Option(min=1, metavar="N", help="Enrol at most N clips. May be repeated.")
    ] = None,
    false_reject_rate: Annotated[
        list[float] | None, typer.Option(metavar="RATE", help="0.02 unless given. May be repeated.")
    ] = None,
    artwork: Artwork = None,
    frames_fps: FramesFps = None,
    rectified: Rectified = False,
    jobs: Annotated[int, typer.Option(min=1, help="How many clips to read at once.")] = 2,
    limits: LimitSettings = None,
) -> None:
    """Enrol, calibrate and test over folds that share no holder, and write scores and a report."""
    import_module("matplotlib")  # a missing extra should not show only once the work is done
    from tiltproof.checks.published.region import PAPERS_REGION
    from tiltproof.datasets.layouts import read_dataset
    from tiltproof.datasets.splits import read_splits
    from tiltproof.evaluation import protocol
    from tiltproof.evaluation.output import headline_tables
    from tiltproof.methods import ALL_PUBLISHED, find_methods

    settings = settings_from(preset, region, backbones, steps, output / "cache")
    if protocol_name:
        if not splits or region or enrol_clips or artwork:
            raise TiltproofError(
                "usage", "--protocol paper needs --splits, and takes no --region, --enrol-clips or --artwork."
            )
        settings = replace(settings, preset=preset or "paper", region=PAPERS_REGION)
        methods = methods or [ALL_PUBLISHED]

    entries = [
        read_dataset(path, splits=splits, frames_fps=frames_fps, rectified=rectified) for path in datasets
    ]
    with progress_bar("Evaluating") as advance:
        evaluation = protocol.evaluate(
            entries,
            output,
            methods=find_methods(methods or [], settings),
            papers_splits=read_splits(splits) if protocol_name and splits else None,
            enrol_clips=enrol_clips or (),
            false_reject_rates=false_reject_rate or (),
            artwork=artwork,
            leave_out=leave_out,
            shots=shots,
            limits=limits_from(limits),
            jobs=jobs,
            on_note=tell,
            on_progress=advance,
        )
    for table in headline_tables(evaluation):
        _print(table)
    say(f"The report is {output / 'report.html'}.")


def _print(table: "Table") -> None:
    from rich.table import Column
    from rich.table import Table as RichTable

    shown = RichTable(
        *(Column(printable(cell), overflow="fold") for cell in table.header), box=None, pad_edge=False
    )
    for row in table.rows:
        shown.add_row(*map(printable, row))
    stdout.print(table.title, shown, "", sep="\n")
