"""`tiltproof enroll`."""

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from tiltproof.cli.options import Artwork, FramesFps, LimitSettings, Methods, Rectified, limits_from
from tiltproof.cli.terminal import printable, progress_bar, stdout, tell
from tiltproof.cli.training_options import Backbones, Preset, Region, Steps, settings_from
from tiltproof.errors import TiltproofError

if TYPE_CHECKING:
    from tiltproof import Input
    from tiltproof.engine.profile import LeftOut, Profile


ProfileOutput = Annotated[
    Path, typer.Option("--output", "-o", metavar="PROFILE", help="The profile to write.")
]
FalseRejectRate = Annotated[float, typer.Option(help="The share of genuine captures that may be refused.")]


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


def save_profile(output: Path, make: "Callable[[Callable[[int, int], None]], Profile]") -> None:
    """`make` is given a function that shows its progress."""
    from tiltproof.engine.fitting import EnrolmentError
    from tiltproof.engine.profile import may_be_replaced

    # `enroll -o *.mp4` must not cost the user a clip.
    if output.exists() and not may_be_replaced(output):
        raise TiltproofError("usage", f"{output} exists and is not a profile. Choose another name for -o.")
    try:
        with progress_bar("Enrolling") as advance:
            profile = make(advance)
    except EnrolmentError as error:
        _name_left_out(error.left_out)
        raise
    _name_left_out(profile.left_out)
    profile.save(output)
    stdout.print(f"Wrote {printable(str(output))}.", *summary(profile), sep="\n", soft_wrap=True)


def summary(profile: "Profile") -> Iterator[str]:
    enrolment = profile.enrolment
    sources = [f"{enrolment.clips} capture{'s' * (enrolment.clips != 1)}"] * (enrolment.clips > 0)
    yield f"Enrolled from {' and '.join(sources + ['the artwork'] * enrolment.from_artwork)}."
    yield from _blind_spots(profile)
    if enrolment.networks:
        yield f"It holds networks trained on the holders' pictures: {', '.join(enrolment.networks)}."
    asked = f"{100 * enrolment.asked_rate:g}%"
    if not enrolment.tested:
        yield "False-reject rate: not measured, which takes clips of at least two holders."
        yield f"The threshold for the asked {asked} is extrapolated from shipped distributions."
        return
    low, high = enrolment.interval
    yield (
        f"False-reject rate: {enrolment.rejected} of {enrolment.tested} clips, "
        f"each tested without its own holder (95% interval {low:.1%} to {high:.1%})."
    )
    if enrolment.disagreeing:
        yield f"{enrolment.disagreeing} more were left out as unlike the rest: if genuine, they count too."
    if enrolment.is_extrapolated:
        yield f"These clips cannot confirm the asked {asked}: the threshold is extrapolated."


def _blind_spots(profile: "Profile") -> Iterator[str]:
    from tiltproof.checks.hologram.design import Design

    if Design.name not in profile.states:
        if "liveness" in profile.states:
            yield "Photos show no design, so nothing will be genuine. For that, add videos or the artwork."
        return
    design = Design.restore(profile.states[Design.name])
    if design.portrait and not design.protects_portrait:
        yield "No hologram was seen over the face, so a replaced face can pass."
    if design.elements is None:
        yield "Which parts light together was not learned, so the same shape cut from foil can pass."


def _clips(
    inputs: Iterable[str], frames_fps: float | None, rectified: bool
) -> "tuple[list[str | Input], list[Input]]":
    """The genuine clips, and the attacks that manifests list."""
    from tiltproof.datasets.manifest import read_manifest

    genuine: list[str | Input] = []
    attacks: list[Input] = []
    for given in inputs:
        if Path(given).suffix.lower() not in (".csv", ".tsv", ".txt"):
            genuine.append(given)
            continue
        entries = read_manifest(Path(given), frames_fps=frames_fps, rectified=rectified)
        if len(types := {entry.document_type for entry in entries if not entry.is_attack} - {None}) > 1:
            raise TiltproofError("usage", f"{given} lists {len(types)} document types. A profile holds one.")
        for entry in entries:
            (attacks if entry.is_attack else genuine).append(entry.input)
    return genuine, attacks


def _name_left_out(clips: "Iterable[LeftOut]") -> None:
    for clip in clips:
        tell(f"Left out {clip.source} ({clip.reason.code}): {clip.reason.message}")
