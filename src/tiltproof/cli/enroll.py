"""`tiltproof enroll`."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from tiltproof.cli.options import (
    Artwork,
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
from tiltproof.cli.training_options import Backbones, Preset, Region, Steps, settings_from
from tiltproof.errors import TiltproofError

if TYPE_CHECKING:
    from tiltproof import Input


def enroll(
    output: ProfileOutput,
    inputs: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[INPUT...]", help="Genuine clips or photos, folders of them, or a CSV manifest."
        ),
    ] = None,
    artwork: Artwork = None,
    false_reject_rate: FalseRejectRate = 0.02,
    no_hologram: Annotated[
        bool, typer.Option("--no-hologram", help="This type of document has no hologram.")
    ] = False,
    frames_fps: FramesFps = None,
    rectified: Rectified = False,
    methods: Methods = None,
    preset: Preset = None,
    region: Region = None,
    backbones: Backbones = None,
    steps: Steps = None,
    checkpoints: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Save training here as it goes, and resume from it.")
    ] = None,
    limits: LimitSettings = None,
) -> None:
    """Learn one side of one type of document from genuine clips, or from its hologram's artwork."""
    from tiltproof.engine import enrolment
    from tiltproof.methods import find_methods

    chosen = find_methods(methods or [], settings_from(preset, region, backbones, steps, checkpoints))
    genuine, attacks = _clips(inputs or [], frames_fps, rectified)
    if attacks and not any(getattr(method, "learns_from_attacks", False) for method in chosen):
        tell(f"Skipped {len(attacks)} rows that are labelled as attacks.")
    save_profile(
        output,
        lambda advance: enrolment.enroll(
            genuine,
            artwork=artwork,
            false_reject_rate=false_reject_rate,
            no_hologram=no_hologram,
            methods=chosen,
            attacks=attacks,
            frames_fps=frames_fps,
            rectified=rectified,
            limits=limits_from(limits),
            on_progress=advance,
        ),
    )


def _clips(
    inputs: Iterable[str], frames_fps: float | None, rectified: bool
) -> "tuple[list[str | Input], list[Input]]":
    """The genuine clips, and the attacks that manifests list."""
    from tiltproof.datasets.manifest import read_manifest

    genuine: list[str | Input] = []
    attacks: list[Input] = []
    types: set[str] = set()
    for given in inputs:
        if Path(given).suffix.lower() not in (".csv", ".tsv", ".txt"):
            genuine.append(given)
            continue
        entries = read_manifest(Path(given), frames_fps=frames_fps, rectified=rectified)
        types |= {entry.document_type for entry in entries if entry.document_type and not entry.is_attack}
        for entry in entries:
            (attacks if entry.is_attack else genuine).append(entry.input)
    if len(types) > 1:
        raise TiltproofError("usage", f"The clips are of {len(types)} document types. A profile holds one.")
    return genuine, attacks
