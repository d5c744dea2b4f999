"""The scorers that judge a capture, and their calibration: a profile's, or the shipped ones."""

from collections.abc import Sequence
from dataclasses import dataclass

from tiltproof.checks.continuity import Continuity
from tiltproof.checks.detectors.scorer import DETECTORS
from tiltproof.checks.forensics.composite import Composite
from tiltproof.checks.forensics.reprint import Reprint
from tiltproof.checks.forensics.screen import Screen
from tiltproof.checks.hologram.design import Design
from tiltproof.checks.hologram.liveness import Liveness
from tiltproof.checks.look import Look
from tiltproof.checks.method import Doubt, Finding, Measure, Method, Scorer, State
from tiltproof.checks.published.scorers import PUBLISHED
from tiltproof.engine.calibration import DEFAULT_FALSE_REJECT_RATE, Calibration, calibrate, shipped_norm
from tiltproof.engine.flaws import Flaws, flaws_of
from tiltproof.engine.judgement import Judgement, excesses_of, judge, squashed
from tiltproof.engine.observation import Observation
from tiltproof.engine.profile import Profile
from tiltproof.engine.result import Reason
from tiltproof.errors import TiltproofError

BUILT_IN: tuple[type[Scorer], ...] = (Liveness, Design, Continuity, Screen, Reprint, Composite, Look)

NO_PROFILE = Reason(
    code="no_profile", message="No profile was given, so no hologram design could be confirmed."
)
NO_DESIGN = Reason(code="no_design_enrolled", message="No hologram was enrolled for this type of document.")
ONLY_A_PHOTO = Reason(code="only_a_photo", message="A photo cannot show a hologram moving. Send a video.")
OUTDATED = Reason(
    code="calibration_outdated",
    message="A check has changed since enrolment and uses shipped limits. Enrol again to restore the rate.",
)


@dataclass(frozen=True)
class Panel:
    scorers: Sequence[Scorer]
    calibration: Calibration
    unconfirmed: Reason | None  # why this panel can never say `genuine`
    notices: list[Reason]

    @classmethod
    def without_profile(cls) -> "Panel":
        scorers = [Liveness(), Continuity(), Screen(), Reprint()]
        return cls(scorers, calibrate(scorers, [], DEFAULT_FALSE_REJECT_RATE), NO_PROFILE, [])

    @classmethod
    def of(cls, profile: Profile, own_scorers: Sequence[type[Scorer]]) -> "Panel":
        require_distinct(own_scorers)
        classes = {
            scorer.name: scorer for scorer in (*BUILT_IN, *PUBLISHED, *DETECTORS.values(), *own_scorers)
        }
        scorers = [_restored(classes, name, state) for name, state in profile.states.items()]
        calibration = _up_to_date(profile.calibration, scorers)
        notices = [] if calibration == profile.calibration else [OUTDATED]
        return cls(scorers, calibration, None if Design.name in profile.states else NO_DESIGN, notices)

    @property
    def measures(self) -> dict[str, Measure]:
        return {measure.code: measure for scorer in self.scorers for measure in scorer.measures}

    @property
    def expects_hologram(self) -> bool:
        return any(isinstance(scorer, Liveness) for scorer in self.scorers)

    def flaws(self, observation: Observation) -> Flaws:
        return flaws_of(observation, needs_tilt=self.expects_hologram)

    def findings(self, observation: Observation) -> list[Finding]:
        return findings_of(self.scorers, observation)

    def unfiltered_score(self, findings: Sequence[Finding]) -> float | None:
        excesses = excesses_of(findings, self.measures, self.calibration)
        return squashed(max(excesses.values())) if excesses else None

    def judge(self, observation: Observation, findings: Sequence[Finding], *doubts: Doubt) -> Judgement:
        """Findings of checks that are not this panel's are ignored."""
        measures = self.measures
        own = [f for f in findings if any(measure.check == f.check for measure in measures.values())]
        flaws = self.flaws(observation)
        flaws.doubts.extend(doubts)
        unconfirmed = ONLY_A_PHOTO if observation.is_photo else self.unconfirmed
        return judge(own, measures, self.calibration, flaws, unconfirmed)


def require_distinct(own_methods: Sequence[Method]) -> None:
    """Views, states and limits are kept by name and by code, so a repeat would replace another check's."""
    methods: list[Method] = [*BUILT_IN, *own_methods]
    codes = [measure.code for method in methods for measure in getattr(method, "measures", ())]
    for names in ([method.name for method in methods], codes):
        if repeated := [name for name in names if names.count(name) > 1]:
            raise TiltproofError("usage", f"Two methods use the name '{repeated[0]}'. Rename one.")


def findings_of(scorers: Sequence[Scorer], observation: Observation) -> list[Finding]:
    views = observation.views
    return [
        finding for scorer in scorers if scorer.name in views for finding in scorer.score(views[scorer.name])
    ]


def _restored(classes: dict[str, type[Scorer]], name: str, state: State) -> Scorer:
    if name not in classes:
        message = (
            f"The profile was enrolled with the method '{name}'. Name its class, as in --method module:Class."
        )
        raise TiltproofError("unknown_method", message)
    try:
        return classes[name].restore(state)
    except (KeyError, TypeError, ValueError) as error:
        raise TiltproofError("bad_profile", f"The profile's '{name}' is damaged: {error}.") from error


def _up_to_date(calibration: Calibration, scorers: Sequence[Scorer]) -> Calibration:
    """A norm belongs to one version of its scorer. For any other, the shipped norm stands in."""
    norms = dict(calibration.norms)
    for scorer in scorers:
        for measure in scorer.measures:
            code = measure.code
            if code in norms and norms[code].scorer_version == scorer.version:
                continue
            if (shipped := shipped_norm(scorer, measure)) is None:
                raise TiltproofError(
                    "outdated_profile", f"'{scorer.name}' has changed since enrolment. Enrol again."
                )
            norms[code] = shipped
    return Calibration(norms=norms, threshold=calibration.threshold)
