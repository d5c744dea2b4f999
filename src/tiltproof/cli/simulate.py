"""`tiltproof simulate`."""

from pathlib import Path
from typing import Annotated

import typer

from tiltproof.cli.terminal import progress_bar, say

FAST_FPS = 6  # all that the default method looks at


def simulate(
    output: Annotated[Path, typer.Option("--output", "-o", metavar="DIR", help="Where to write.")],
    seed: Annotated[int, typer.Option(min=0, help="Decides every design, holder and clip.")] = 0,
    designs: Annotated[int, typer.Option(min=1, max=1000, help="Every third is an opaque patch.")] = 1,
    enrol: Annotated[int, typer.Option(min=0, help="Genuine clips to enrol, for each design.")] = 10,
    genuine: Annotated[int, typer.Option(min=0, help="Genuine clips to test, for each design.")] = 10,
    per_species: Annotated[int, typer.Option(min=0, help="Clips of each attack, for each design.")] = 1,
    enrol_copies: Annotated[
        int, typer.Option(min=0, help="Clips of each kind of copy to train on, for each design.")
    ] = 0,
    species: Annotated[list[str] | None, typer.Option(metavar="NAME", help="Only these attacks.")] = None,
    degrade: Annotated[
        list[str] | None,
        typer.Option(
            metavar="KIND",
            help="Film the test clips badly: dark, flat, small, blurred, short, compressed, still.",
        ),
    ] = None,
    fast: Annotated[bool, typer.Option("--fast", help="Skip the scene, and write rectified clips.")] = False,
    photos: Annotated[
        bool, typer.Option("--photos", help="Take photos of screens, prints and edits instead.")
    ] = False,
    size: Annotated[
        int, typer.Option(min=240, max=2160, help="The picture's shorter side, in pixels.")
    ] = 720,
    fps: Annotated[
        int | None, typer.Option(min=1, max=240, help="15 unless given, or 6 with --fast.")
    ] = None,
    hand_motion: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Replay real hands from a copy of DLC-2021.")
    ] = None,
    jobs: Annotated[int, typer.Option(min=1, help="How many clips to film at once.")] = 2,
) -> None:
    """Film fictional documents, genuine and attacked, and list the clips in manifest.csv."""
    from tiltproof.datasets.outlines import read_hand_motion
    from tiltproof.datasets.simulated import Plan, write_dataset
    from tiltproof.simulate.forgeries import FORGERIES

    plan = Plan(
        seed=seed,
        designs=designs,
        enrol=enrol,
        enrol_copies=enrol_copies,
        genuine=genuine,
        per_species=per_species,
        species=species or (tuple(FORGERIES) if photos else Plan.species),
        photos=photos,
        degradations=degrade or Plan.degradations,
        short_side_px=None if fast else size // 2 * 2,
        fps=fps or (FAST_FPS if fast else Plan.fps),
        recordings=read_hand_motion(hand_motion) if hand_motion else (),
    )
    with progress_bar("Filming") as advance:
        clips = write_dataset(output, plan, jobs, advance)
    say(f"{len(clips)} simulated captures are in {output}.")
