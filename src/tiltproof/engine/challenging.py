"""What a challenge does to a verdict. An honest holder can fail it, so failing means `retry`."""

from collections.abc import Sequence
from dataclasses import replace

from tiltproof.checks.challenge import SLIPS, Challenge, Response, flashed_when_asked
from tiltproof.checks.continuity import CUT
from tiltproof.checks.hologram.design import FAINT, ROUGH_DESIGN, WRONG_DESIGN, is_recognised
from tiltproof.checks.hologram.liveness import FEW_STATES, NO_FLASHES
from tiltproof.checks.method import Doubt, Finding, Measure, scores_of
from tiltproof.document.card import TrackedCard
from tiltproof.engine.flaws import Flaws
from tiltproof.engine.judgement import Judgement
from tiltproof.engine.panel import Panel
from tiltproof.engine.result import Check, Reason
from tiltproof.engine.shelf import resembles

FULLY_SHOWN = 0.6  # a likeness
GLIMMER = (0.4, 0.8)  # scores of `no_hologram`: something flashed, but too little to tell what

NOT_FOLLOWED = Reason(
    code="challenge_not_followed", message="Tilt the document as each prompt asks, and hold it there."
)
REVERSED = Reason(
    code="challenge_reversed", message="Tip the named edge away from the camera, not towards it."
)
OTHER_DOCUMENT = Reason(code="other_document", message="Show the side of the document that is asked for.")


def narrow_tilting(findings: Sequence[Finding]) -> Doubt:
    """Four held poses light less of a design, and repeat more, than the tilting that set its limits."""
    raw = scores_of(findings)
    likeness, leak = 1 - raw.get(WRONG_DESIGN.code, 1), raw.get(ROUGH_DESIGN.code, 1)
    is_partly_shown = is_recognised(likeness, leak) and likeness < FULLY_SHOWN
    is_glimmer = GLIMMER[0] < raw.get(NO_FLASHES.code, 1) < GLIMMER[1]

    def excuses(measure: Measure) -> bool:
        if measure.check in ("design", "dynamics", "portrait"):
            is_near_miss = raw[measure.code] <= measure.ceiling
            return is_near_miss or is_partly_shown or is_glimmer or measure is FEW_STATES
        return measure is NO_FLASHES and is_glimmer

    return FAINT._replace(excuses=excuses)


def abrupt_moves(findings: Sequence[Finding]) -> Doubt:
    """A prompt starts the hand with a jerk."""
    is_near_miss = scores_of(findings).get(CUT.code, 1) <= CUT.ceiling
    return Doubt("jerky", "Tilt the document more smoothly.", lambda measure: measure is CUT and is_near_miss)


def shortcomings(panel: Panel, card: TrackedCard | None, challenge: Challenge) -> list[Reason]:
    """Why the card that followed the prompts may not be the enrolled one."""
    if card is None:
        return []
    if panel.expects_hologram:
        return [] if flashed_when_asked(card, challenge) else [Reason.of(FAINT)]
    # With no hologram to confirm, only its print shows that the right side was filmed.
    return [] if resembles(panel, card) else [OTHER_DOCUMENT]


def challenged(judgement: Judgement, response: Response, flaws: Flaws, lacking: list[Reason]) -> Judgement:
    reason = REVERSED if response.is_reversed else NOT_FOLLOWED
    slips = len(response.asked) if response.overran else response.slips
    check = Check(
        status="pass" if response.is_followed else "fail",
        score=slips / (slips + SLIPS + 0.5),
        evidence={
            "asked": " ".join(response.asked),
            "seen": " ".join(edge or "none" for edge in response.seen),
            **({"overran": True} if response.overran else {}),
        },
        note=None if response.is_followed else reason.message,
    )
    checks = judgement.checks | {"challenge": check}
    # An attack that followed the prompts keeps its verdict alone, and a poor capture its own advice.
    is_passing = judgement.verdict in ("genuine", "unverified")
    unmet = [reason] if not response.is_followed else lacking * is_passing
    if not unmet:
        return replace(judgement, checks=checks)
    # The same advice whatever the other checks found, or ignoring the prompts would be a way to probe them.
    advice = flaws.blocking + flaws.excusing + ([] if flaws.blocking else unmet)
    if judgement.verdict == "attack":
        return Judgement("attack", judgement.score, judgement.reasons + advice, checks)
    return Judgement("retry", None, advice, checks)
