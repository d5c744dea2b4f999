"""Saves a new profile, and says what is in it."""

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from tiltproof.cli.terminal import progress_bar, say, tell
from tiltproof.errors import TiltproofError

if TYPE_CHECKING:
    from tiltproof.engine.profile import LeftOut, Profile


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
    say(f"Wrote {output}.", *summary(profile))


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


def _name_left_out(clips: "Iterable[LeftOut]") -> None:
    for clip in clips:
        tell(str(clip))
