"""What is wrong with a capture, as advice for the holder."""

from dataclasses import dataclass

from tiltproof.document.quality import REQUIREMENTS
from tiltproof.engine.observation import Observation
from tiltproof.engine.result import Reason

NO_DOCUMENT = Reason(
    code="no_document", message="No document was found. Show the whole of it, filling most of the picture."
)
SEVERAL_DOCUMENTS = Reason(
    code="several_documents", message="More than one document is in view. Show only one."
)


@dataclass(frozen=True)
class Flaws:
    blocking: list[Reason]  # nothing can be judged
    excusing: list[Reason]  # a failure may be the capture's fault


def flaws_of(observation: Observation, *, needs_tilt: bool = True) -> Flaws:
    if observation.document is None:
        return Flaws([NO_DOCUMENT], [])
    flaws = Flaws([SEVERAL_DOCUMENTS] if observation.crowded else [], [])
    for requirement in REQUIREMENTS:
        value = getattr(observation.document.quality, requirement.measure)
        if (
            value is not None
            and value < requirement.wanted
            and (needs_tilt or requirement.measure != "tilt_range_deg")
        ):
            kind = flaws.blocking if value < requirement.needed else flaws.excusing
            kind.append(Reason(code=requirement.code, message=requirement.advice))
    if observation.damaged_frames:
        flaws.excusing.append(damage_notice(observation))
    return flaws


def damage_notice(observation: Observation) -> Reason:
    message = f"The file is damaged or cut short: {observation.damaged_frames} or more frames are affected."
    return Reason(code="damaged_file", message=message)
