"""Fits methods on observed clips, leaving out the unusable and the fake, and calibrates them."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np
from scipy.special import betaincinv

from tiltproof.checks.continuity import Continuity
from tiltproof.checks.forensics.composite import Composite
from tiltproof.checks.forensics.reprint import Reprint
from tiltproof.checks.forensics.screen import Screen
from tiltproof.checks.hologram.learning import DesignLearner
from tiltproof.checks.hologram.liveness import Liveness
from tiltproof.checks.method import Fitter, Measure, Method, Scorer, Scores, Trainer, scores_of
from tiltproof.engine.calibration import MIN_CLIPS_UNSHIPPED, calibrate
from tiltproof.engine.flaws import flaws_of
from tiltproof.engine.inputs import in_parallel
from tiltproof.engine.observation import Observation, applies
from tiltproof.engine.panel import BUILT_IN, findings_of
from tiltproof.engine.profile import Enrolment, LeftOut, Profile
from tiltproof.engine.result import Reason
from tiltproof.engine.training import MIN_HELD_OUT, MIN_HOLDERS, Syllabus, Trained, split, train
from tiltproof.errors import TiltproofError

FOLDS = 5
THRESHOLD_FOLDS = 100  # one for each holder would cost the square of their number

UNTRACKED = Reason(code="no_document", message="The document was not found early enough in the clip.")
DUPLICATE = Reason(code="duplicate", message="The same file was given already.")


class EnrolmentError(TiltproofError):
    """No profile could be made. `left_out` says what was wrong with each clip."""

    left_out: Sequence[LeftOut] = ()

    def leaving_out(self, clips: Sequence[LeftOut]) -> "EnrolmentError":
        self.left_out = clips
        return self


class Tested(NamedTuple):
    holder: str
    scores: Scores  # from scorers that never saw that holder
    sha256: str = ""


def with_scores(tested: Iterable[Tested], more: Mapping[str, Scores]) -> list[Tested]:
    """`more` is by SHA-256."""
    return [one._replace(scores={**one.scores, **more.get(one.sha256, {})}) for one in tested]


@dataclass(frozen=True)
class Fit:
    """Fitted scorers, before any threshold is chosen."""

    scorers: Sequence[Scorer]
    tested: Sequence[Tested]
    clips: int
    from_artwork: bool
    left_out: Sequence[LeftOut]
    disagreeing: int
    training_s: dict[str, float] = field(default_factory=dict)  # by the name of each trained method
    # By holder: the scorers that never saw them.
    blind_to: Mapping[str, Sequence[Scorer]] = field(default_factory=dict)

    def of(self, scorers: Sequence[Scorer]) -> "Fit":
        """Ready for `profile`: these scorers, and the clips that were held out of every one's training."""
        codes = {m.code for scorer in scorers if scorer.name in self.training_s for m in scorer.measures}
        return replace(self, scorers=scorers, tested=[t for t in self.tested if codes <= t.scores.keys()])

    def profile(self, false_reject_rate: float) -> Profile:
        states = {scorer.name: scorer.state() for scorer in self.scorers}
        calibration = calibrate(self.scorers, [one.scores for one in self.tested], false_reject_rate)
        rejected = self._false_rejects(false_reject_rate)
        enrolment = Enrolment(
            clips=self.clips,
            from_artwork=self.from_artwork,
            asked_rate=false_reject_rate,
            tested=len(self.tested),
            rejected=rejected,
            interval=_interval(rejected, len(self.tested)),
            disagreeing=self.disagreeing,
            networks=tuple(
                name for name, state in states.items() if any(k.endswith(".onnx") for k in state.arrays)
            ),
        )
        return Profile(states, calibration, enrolment, left_out=tuple(self.left_out))

    def _false_rejects(self, false_reject_rate: float) -> int:
        fold_of = _folds((one.holder for one in self.tested), THRESHOLD_FOLDS)
        rejected = 0
        for fold in set(fold_of.values()):
            others = [one.scores for one in self.tested if fold_of[one.holder] != fold]
            calibration = calibrate(self.scorers, others, false_reject_rate)
            own = (one.scores for one in self.tested if fold_of[one.holder] == fold)
            rejected += sum(calibration.rejects(self.scorers, scores) for scores in own)
        return rejected


def fit_methods(
    outcomes: Iterable[Observation | LeftOut], all_methods: Sequence[Method], syllabus: Syllabus | None = None
) -> Fit:
    trainers = [method for method in all_methods if isinstance(method, Trainer)]
    methods = [method for method in all_methods if isinstance(method, Fitter)]
    from_artwork = any(isinstance(method, DesignLearner) and method.artwork is not None for method in methods)
    clips, left_out = _usable(outcomes, all_methods)
    # Copies go first: they would blur the design that the others are judged by.
    plain = [method.fit([]) for method in methods if method in (Liveness, Continuity, Screen, Reprint)]
    clips, copies = _without_outliers(clips, [_scores(plain, clip) for clip in clips], plain)
    # Photos must not stand in for videos in which nothing flashed.
    has_failed_video = any(copy.reason.code == "no_hologram" for copy in copies)
    _require_some(
        [clip for clip in clips if not (has_failed_video and clip.is_photo)], left_out + copies, from_artwork
    )
    scorers, held_out, blind_to = _cross_fitted(clips, methods, from_artwork)
    clips, unlike = _without_outliers(clips, held_out, scorers)
    left_out += copies + unlike
    if unlike:
        _require_some(clips, left_out, from_artwork)
        scorers, held_out, blind_to = _cross_fitted(clips, methods, from_artwork)
    # One holder is left out as the rate is measured.
    if len({clip.holder for clip in clips}) <= MIN_CLIPS_UNSHIPPED and set(map(type, scorers)) - set(
        BUILT_IN
    ):
        message = f"An added method takes usable clips of at least {MIN_CLIPS_UNSHIPPED + 1} holders."
        raise EnrolmentError("too_few_clips", message).leaving_out(left_out)
    trained = _trained(trainers, clips, syllabus or Syllabus(), scorers, left_out) if trainers else Trained()
    scored = (Tested(c.holder, scores, c.sha256) for c, scores in zip(clips, held_out, strict=True) if scores)
    tested = with_scores(scored, trained.held_out)
    disagreeing = len(copies) + len(unlike)
    scorers += trained.scorers
    return Fit(scorers, tested, len(clips), from_artwork, left_out, disagreeing, trained.seconds, blind_to)


def _trained(
    trainers: Sequence[Trainer],
    clips: Sequence[Observation],
    syllabus: Syllabus,
    fitted: Sequence[Scorer],
    left_out: Sequence[LeftOut],
) -> Trained:
    parts = split(clips, syllabus)
    for trainer in trainers:
        learned, attacks, held_out = (
            len({c.holder for c in part if trainer.name in c.views}) for part in parts
        )
        if min(learned, held_out) < MIN_HELD_OUT:
            kind = "captures" if applies(trainer, is_photo=True) else "clips"
            message = f"'{trainer.name}' takes usable genuine {kind} of at least {MIN_HOLDERS} holders."
            raise EnrolmentError("too_few_clips", message).leaving_out(left_out)
        if trainer.learns_from_attacks and not attacks:
            message = f"'{trainer.name}' has no usable attack of a holder that it trains on."
            raise EnrolmentError("too_few_clips", message)
    return train(trainers, parts, fitted)


def _usable(
    outcomes: Iterable[Observation | LeftOut], methods: Sequence[Method]
) -> tuple[list[Observation], list[LeftOut]]:
    clips: dict[str, Observation] = {}
    left_out = []
    for outcome in outcomes:
        if isinstance(outcome, LeftOut):
            left_out.append(outcome)
        elif faults := [DUPLICATE] * (outcome.sha256 in clips) + faults_of(outcome, methods):
            left_out.append(LeftOut(source=outcome.source, reason=faults[0]))
        else:
            clips[outcome.sha256] = outcome
    # Sorted by content, so that the order of the arguments cannot change the profile.
    return [clips[sha256] for sha256 in sorted(clips)], left_out


def faults_of(clip: Observation, methods: Sequence[Method]) -> list[Reason]:
    """Why it cannot be enrolled."""
    seen = {*clip.views, *clip.scored}
    is_untracked = any(applies(method, clip.is_photo) and method.name not in seen for method in methods)
    return flaws_of(clip, needs_tilt=Liveness in methods).blocking + [UNTRACKED] * is_untracked


def _scores(scorers: Sequence[Scorer], clip: Observation) -> Scores:
    earlier = {code: score for s in scorers for code, score in clip.scored.get(s.name, {}).items()}
    return {**earlier, **scores_of(findings_of(scorers, clip))}


def _without_outliers(
    clips: Sequence[Observation], scores: Sequence[Scores], scorers: Sequence[Scorer]
) -> tuple[list[Observation], list[LeftOut]]:
    """Only what no threshold could accept is left out: trimming further would flatter the measured rate."""
    limits = {measure: _outer_limit(measure, scores) for scorer in scorers for measure in scorer.measures}
    kept, left_out = [], []
    for clip, raw in zip(clips, scores, strict=True):
        if failed := [measure for measure, limit in limits.items() if raw.get(measure.code, -np.inf) > limit]:
            left_out.append(LeftOut(source=clip.source, reason=Reason.of(failed[0])))
        else:
            kept.append(clip)
    return kept, left_out


def _outer_limit(measure: Measure, scores: Sequence[Scores]) -> float:
    """A grey design is grey in every capture. One grey capture among coloured ones would blunt the check."""
    raw = [own[measure.code] for own in scores if measure.code in own]
    is_usually_clear = measure.is_robust and raw and np.nanmedian(raw) < measure.floor - measure.resolution
    return measure.floor if is_usually_clear else measure.ceiling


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
    clips: Sequence[Observation], methods: Sequence[Fitter], from_artwork: bool
) -> tuple[list[Scorer], list[Scores], dict[str, list[Scorer]]]:
    """Scorers fitted on all clips, each clip's scores from scorers that never saw its holder, and those."""

    def fitted(some: Sequence[Observation]) -> list[Scorer]:
        views = {m.name: [clip.views[m.name] for clip in some if m.name in clip.views] for m in methods}
        has_design = from_artwork or views.get(DesignLearner.name)
        return [m.fit(views[m.name]) for m in methods if has_design or not isinstance(m, DesignLearner)]

    fold_of = _folds((clip.holder for clip in clips), FOLDS)

    def without(fold: int) -> tuple[list[Scorer], dict[str, Scores]]:
        others = [clip for clip in clips if fold_of[clip.holder] != fold]
        scorers = fitted(others) if others or from_artwork else []
        return scorers, {c.sha256: _scores(scorers, c) for c in clips if fold_of[c.holder] == fold}

    folds = list(in_parallel(without, range(min(len(fold_of), FOLDS))))
    held_out = {sha256: scores for _, part in folds for sha256, scores in part.items()}
    blind_to = {holder: folds[fold][0] for holder, fold in fold_of.items()}
    tested = {code for scores in held_out.values() for code in scores}
    scorers = [s.as_far_as(tested) if isinstance(s, Composite) else s for s in fitted(clips)]
    return scorers, [held_out[clip.sha256] for clip in clips], blind_to


def _folds(holders: Iterable[str], count: int) -> dict[str, int]:
    return {holder: index % count for index, holder in enumerate(dict.fromkeys(holders))}


def _interval(count: int, total: int) -> tuple[float, float]:
    low = betaincinv(count, total - count + 1, 0.025) if count else 0
    high = betaincinv(count + 1, total - count, 0.975) if count < total else 1
    return float(low), float(high)
