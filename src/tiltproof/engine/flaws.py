"""What is wrong with a capture, as advice for the holder."""

from dataclasses import dataclass, field

from tiltproof.checks.method import Doubt
from tiltproof.engine.observation import Observation
from tiltproof.engine.result import Reason

ADVICE = {
    "no_document": "No document was found. Show the whole of it, filling most of the picture.",
    "several_documents": "More than one document is in view. Show only one.",
    "too_small": "Move closer, so that the document fills the picture.",
    "unclear_outline": "Show all four corners, against a plain background.",
    "too_dark": "Find more light, or turn on the torch.",
    "blurred": "Let the camera focus: move back a little, and tilt more slowly.",
    "compressed": "The video is too compressed. Send the original file, or record at a higher quality.",
    "glare": "Keep the whole document in the picture, clear of glare and fingers.",
    "portrait_hidden": "Keep glare and fingers off the portrait.",
    "portrait_washed_out": "Move out of harsh light, so that the face shows.",
    "too_short": "Film the document for at least five seconds.",
    "too_little_tilt": "Tilt the document slowly left and right, then up and down.",
}


@dataclass(frozen=True)
class Requirement:
    """Under `needed` nothing can be judged. Under `wanted` a pass stands, but a failure is excused."""

    measure: str  # a field of `Quality`
    label: str
    needed: float
    wanted: float
    code: str


REQUIREMENTS = (
    Requirement("width_px", "Width, in pixels", 240, 360, "too_small"),
    Requirement("squareness_deg", "Squareness of the outline, in degrees", 70, 85, "unclear_outline"),
    Requirement("outline_agreement", "Agreement on the outline", 0, 0.97, "unclear_outline"),
    Requirement("exposure", "Brightness, of 255", 40, 70, "too_dark"),
    Requirement("sharpness", "Sharpness", 0.3, 0.6, "blurred"),
    Requirement("steadiness", "Steadiness of the print", 0, 0.965, "compressed"),
    Requirement("clear_share", "Share in plain view", 0.5, 0.72, "glare"),
    Requirement("portrait_clear_share", "Share of the portrait in plain view", 0.4, 0.6, "portrait_hidden"),
    Requirement("portrait_contrast", "Contrast of the portrait", 6, 6, "portrait_washed_out"),
    Requirement("duration_s", "Seconds in view", 1.5, 2.8, "too_short"),
    Requirement("tilt_range_deg", "Range of tilt, in degrees", 5, 9, "too_little_tilt"),
)


@dataclass(frozen=True)
class Flaws:
    blocking: list[Reason]  # nothing can be judged
    excusing: list[Reason]  # a failure may be the capture's fault
    doubts: list[Doubt] = field(default_factory=list)  # so may a failure of some checks


def flaws_of(observation: Observation, *, needs_tilt: bool = True) -> Flaws:
    if observation.document is None:
        return Flaws([_advice("no_document")], [])
    flaws = Flaws([_advice("several_documents")] if observation.crowded else [], [])
    for requirement in REQUIREMENTS:
        value = getattr(observation.document.quality, requirement.measure)
        applies = value is not None and (needs_tilt or requirement.measure != "tilt_range_deg")
        if applies and value < requirement.wanted:
            advice = _advice(requirement.code)
            if advice not in flaws.blocking + flaws.excusing:
                (flaws.blocking if value < requirement.needed else flaws.excusing).append(advice)
    if observation.damaged_frames:
        # A decoder patches over damage with smears and jumps, which add flashes but take none away.
        notice = damage_notice(observation)
        flaws.doubts.append(
            Doubt(notice.code, notice.message, lambda m: m.check not in ("hologram", "portrait"))
        )
    return flaws


def damage_notice(observation: Observation) -> Reason:
    message = f"The file is damaged or cut short: {observation.damaged_frames} or more frames are affected."
    return Reason(code="damaged_file", message=message)


def _advice(code: str) -> Reason:
    return Reason(code=code, message=ADVICE[code])
