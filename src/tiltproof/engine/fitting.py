"""Fits methods on observed clips, leaving out the unusable and the fake, and calibrates them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import betaincinv

from tiltproof.checks.continuity import Continuity
from tiltproof.checks.hologram.learning import DesignLearner
from tiltproof.checks.hologram.liveness import Liveness
from tiltproof.checks.method import Method, Scorer
from tiltproof.engine.calibration import MIN_CLIPS_UNSHIPPED, Scores, calibrate
from tiltproof.engine.flaws import flaws_of
from tiltproof.engine.inputs import in_parallel
from tiltproof.engine.observation import Observation
from tiltproof.engine.panel import BUILT_IN, findings_of
from tiltproof.engine.profile import Enrolment, LeftOut, Profile
from tiltproof.engine.result import Reason
from tiltproof.errors import TiltproofError

FOLDS = 5

PHOTO = Reason(code="only_a_photo", message="A photo cannot show a hologram moving.")
DUPLICATE = Reason(code="duplicate", message="The same file was given already.")


class EnrolmentError(TiltproofError):
    """No profile could be made. `left_out` says what was wrong with each clip."""

    left_out: Sequence[LeftOut] = ()

    def leaving_out(self, clips: Sequence[LeftOut]) -> "EnrolmentError":
        self.left_out = clips
        return self


@dataclass(frozen=True)
class Fit:
    """Fitted scorers, before any threshold is chosen."""

    scorers: Sequence[Scorer]
    tested: Sequence[tuple[str, Scores]]  # each clip's holder, and its scores without that holder
    clips: int
    from_artwork: bool
    left_out: Sequence[LeftOut]
    disagreeing: int

    def profile(self, false_reject_rate: float) -> Profile:
        calibration = calibrate(self.scorers, [scores for _, scores in self.tested], false_reject_rate)
        rejected = self._false_rejects(false_reject_rate)
        enrolment = Enrolment(
            clips=self.clips,
            from_artwork=self.from_artwork,
            asked_rate=false_reject_rate,
            tested=len(self.tested),
            rejected=rejected,
            interval=_interval(rejected, len(self.tested)),
            disagreeing=self.disagreeing,
        )
        states = {scorer.name: scorer.state() for scorer in self.scorers}
        return Profile(states, calibration, enrolment, left_out=tuple(self.left_out))

    def _false_rejects(self, false_reject_rate: float) -> int:
        rejected = 0
        for holder in dict.fromkeys(holder for holder, _ in self.tested):
            others = [scores for other, scores in self.tested if other != holder]
            calibration = calibrate(self.scorers, others, false_reject_rate)
            rejected += sum(calibration.rejects(self.scorers, s) for own, s in self.tested if own == holder)
        return rejected


def fit_methods(outcomes: Iterable[Observation | LeftOut], methods: Sequence[Method]) -> Fit:
    from_artwork = any(isinstance(method, DesignLearner) and method.artwork is not None for method in methods)
    clips, left_out = _usable(outcomes, needs_tilt=Liveness in methods)
    # Copies go first: they would blur the design that the others are judged by.
    plain = [method.fit([]) for method in methods if method in (Liveness, Continuity)]
    clips, copies = _without_outliers(clips, [_scores(plain, clip) for clip in clips], plain)
    _require_some(clips, left_out + copies, from_artwork)
    scorers, held_out = _cross_fitted(clips, methods, from_artwork)
    clips, unlike = _without_outliers(clips, held_out, scorers)
    left_out += copies + unlike
    if unlike:
        _require_some(clips, left_out, from_artwork)
        scorers, held_out = _cross_fitted(clips, methods, from_artwork)
    # One holder is left out as the rate is measured.
    if len({clip.holder for clip in clips}) <= MIN_CLIPS_UNSHIPPED and set(map(type, scorers)) - set(
        BUILT_IN
    ):
        message = f"An added method takes usable clips of at least {MIN_CLIPS_UNSHIPPED + 1} holders."
        raise EnrolmentError("too_few_clips", message).leaving_out(left_out)
    tested = [(clip.holder, scores) for clip, scores in zip(clips, held_out, strict=True) if scores]
    return Fit(scorers, tested, len(clips), from_artwork, left_out, len(copies) + len(unlike))


def _usable(
    outcomes: Iterable[Observation | LeftOut], needs_tilt: bool
) -> tuple[list[Observation], list[LeftOut]]:
    clips: dict[str, Observation] = {}
    left_out = []
    for outcome in outcomes:
        if isinstance(outcome, LeftOut):
            left_out.append(outcome)
            continue
        faults = [PHOTO] * outcome.is_photo + [DUPLICATE] * (outcome.sha256 in clips)
        if faults := faults + flaws_of(outcome, needs_tilt=needs_tilt).blocking:
            left_out.append(LeftOut(source=outcome.source, reason=faults[0]))
        else:
            clips[outcome.sha256] = outcome
    # Sorted by content, so that the order of the arguments cannot change the profile.
    return [clips[sha256] for sha256 in sorted(clips)], left_out


def _scores(scorers: Sequence[Scorer], clip: Observation) -> Scores:
    return {code: score for finding in findings_of(scorers, clip) for code, score in finding.scores.items()}


def _without_outliers(
    clips: Sequence[Observation], scores: Sequence[Scores], scorers: Sequence[Scorer]
) -> tuple[list[Observation], list[LeftOut]]:
    """Only what no threshold could accept is left out: trimming further would flatter the measured rate."""
    measures = [measure for scorer in scorers for measure in scorer.measures]
    kept, left_out = [], []
    for clip, raw in zip(clips, scores, strict=True):
        if failed := [measure for measure in measures if raw.get(measure.code, -np.inf) > measure.ceiling]:
            left_out.append(
                LeftOut(source=clip.source, reason=Reason(code=failed[0].code, message=failed[0].message))
            )
        else:
            kept.append(clip)
    return kept, left_out


def _require_some(clips: Sequence[Observation], left_out: Sequence[LeftOut], from_artwork: bool) -> None:
    if clips or (from_artwork and not left_out):
        return
    if any(clip.reason.code == "no_hologram" for clip in left_out):
        message = "No hologram was found. Film with the torch on, or use --no-hologram if this type has none."
        error = EnrolmentError("no_hologram", message)
    else:
        error = EnrolmentError("no_usable_clips", "No clip is usable, or the clips do not show one design.")
    raise error.leaving_out(left_out)


def _cross_fitted(
    clips: Sequence[Observation], methods: Sequence[Method], from_artwork: bool
) -> tuple[list[Scorer], list[Scores]]:
    """Scorers fitted on all clips, and each clip's scores from scorers that never saw its holder."""

    def fitted(some: Sequence[Observation]) -> list[Scorer]:
        return [method.fit([clip.views[method.name] for clip in some]) for method in methods]

    fold_of = {
        holder: index % FOLDS for index, holder in enumerate(dict.fromkeys(clip.holder for clip in clips))
    }

    def scored(fold: int) -> dict[str, Scores]:
        others = [clip for clip in clips if fold_of[clip.holder] != fold]
        scorers = fitted(others) if others or from_artwork else []
        return {clip.sha256: _scores(scorers, clip) for clip in clips if fold_of[clip.holder] == fold}

    held_out = {
        sha256: s for part in in_parallel(scored, sorted(set(fold_of.values()))) for sha256, s in part.items()
    }
    return fitted(clips), [held_out[clip.sha256] for clip in clips]


def _interval(count: int, total: int) -> tuple[float, float]:
    low = betaincinv(count, total - count + 1, 0.025) if count else 0
    high = betaincinv(count + 1, total - count, 0.975) if count < total else 1
    return float(low), float(high)
