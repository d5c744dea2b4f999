"""Enrolment: from genuine clips to a calibrated profile."""

from collections.abc import Callable, Iterable, Sequence

import numpy as np
from scipy.special import betaincinv

from tiltproof.checks.continuity import Continuity
from tiltproof.checks.hologram.learning import DesignLearner, read_artwork
from tiltproof.checks.hologram.liveness import Liveness
from tiltproof.checks.method import Method, Scorer
from tiltproof.engine.calibration import DEFAULT_FALSE_REJECT_RATE, Scores, calibrate
from tiltproof.engine.flaws import flaws_of
from tiltproof.engine.inputs import Inputs, expanded, in_parallel
from tiltproof.engine.observation import Input, Observation, observe
from tiltproof.engine.panel import findings_of
from tiltproof.engine.profile import Enrolment, LeftOut, Profile
from tiltproof.engine.result import Reason
from tiltproof.errors import TiltproofError
from tiltproof.media import Limits, Source
from tiltproof.media.limits import DEFAULT_LIMITS
from tiltproof.media.source import name_of

FOLDS = 5
MAX_FALSE_REJECT_RATE = 0.25

PHOTO = Reason(code="only_a_photo", message="A photo cannot show a hologram moving.")
DUPLICATE = Reason(code="duplicate", message="The same file was given already.")


class EnrolmentError(TiltproofError):
    """No profile could be made. `left_out` says what was wrong with each clip."""

    left_out: Sequence[LeftOut] = ()


def enroll(
    clips: Inputs = (),
    *,
    artwork: Source | None = None,
    false_reject_rate: float = DEFAULT_FALSE_REJECT_RATE,
    no_hologram: bool = False,
    methods: Sequence[Method] = (),
    frames_fps: float | None = None,
    rectified: bool = False,
    limits: Limits = DEFAULT_LIMITS,
    on_progress: Callable[[int, int], None] = lambda done, total: None,
) -> Profile:
    """Learn one side of one type of document from genuine clips, from its hologram's artwork, or from both.

    Example:
        enroll(["genuine-clips/"]).save("utopia-id.profile")
    """
    inputs = expanded(clips, frames_fps, rectified)
    if not 0 < false_reject_rate <= MAX_FALSE_REJECT_RATE:
        raise TiltproofError(
            "usage", f"The false-reject rate is a fraction above 0, and at most {MAX_FALSE_REJECT_RATE}."
        )
    if artwork is not None and no_hologram:
        raise TiltproofError("usage", "Artwork of a hologram does not go with --no-hologram.")
    if not inputs and artwork is None:
        raise TiltproofError(
            "usage", "There is nothing to enrol: give genuine clips, or the hologram's artwork."
        )
    all_methods = [*default_methods(artwork, no_hologram=no_hologram), *methods]

    def read(given: Input) -> Observation | LeftOut:
        try:
            return observe(given, all_methods, limits)[0]
        except TiltproofError as error:
            return LeftOut(
                source=name_of(given.source), reason=Reason(code=error.code, message=error.message)
            )

    outcomes = []
    for outcome in in_parallel(read, inputs):
        outcomes.append(outcome)
        on_progress(len(outcomes), len(inputs))
    return fit_profile(outcomes, all_methods, false_reject_rate)


def default_methods(artwork: Source | None = None, *, no_hologram: bool = False) -> list[Method]:
    if no_hologram:
        return [Continuity]
    return [Liveness, DesignLearner(None if artwork is None else read_artwork(artwork)), Continuity]


def fit_profile(
    outcomes: Iterable[Observation | LeftOut], methods: Sequence[Method], false_reject_rate: float
) -> Profile:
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
    tested = [(clip.holder, scores) for clip, scores in zip(clips, held_out, strict=True) if scores]
    calibration = calibrate(scorers, [scores for _, scores in tested], false_reject_rate)
    rejected = _false_rejects(scorers, tested, false_reject_rate)
    enrolment = Enrolment(
        clips=len(clips),
        from_artwork=from_artwork,
        asked_rate=false_reject_rate,
        tested=len(tested),
        rejected=rejected,
        interval=_interval(rejected, len(tested)),
        disagreeing=len(copies) + len(unlike),
    )
    return Profile(
        {scorer.name: scorer.state() for scorer in scorers}, calibration, enrolment, left_out=tuple(left_out)
    )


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
    error.left_out = left_out
    raise error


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


def _false_rejects(
    scorers: Sequence[Scorer], tested: Sequence[tuple[str, Scores]], false_reject_rate: float
) -> int:
    rejected = 0
    for holder in dict.fromkeys(holder for holder, _ in tested):
        calibration = calibrate(
            scorers, [scores for other, scores in tested if other != holder], false_reject_rate
        )
        rejected += sum(calibration.rejects(scorers, scores) for own, scores in tested if own == holder)
    return rejected


def _interval(count: int, total: int) -> tuple[float, float]:
    low = betaincinv(count, total - count + 1, 0.025) if count else 0
    high = betaincinv(count + 1, total - count, 0.975) if count < total else 1
    return float(low), float(high)
