"""One enrolment from several sites'."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from tiltproof.checks.hologram.design import WRONG_DESIGN, Design, likeness_of
from tiltproof.checks.hologram.overlay import find_overlay
from tiltproof.checks.method import Scorer
from tiltproof.engine.fitting import Fit, Tested
from tiltproof.engine.panel import Panel
from tiltproof.engine.profile import Profile
from tiltproof.errors import TiltproofError
from tiltproof.federated.messages import Contribution


def pooled(contributions: Sequence[Contribution], trained: Sequence[Scorer]) -> Fit:
    """The strokes are averaged, and every site's scores calibrate. The rest is the largest site's."""
    profiles = [Profile.unpack("a site's profile", contribution.profile) for contribution in contributions]
    profiles.sort(key=lambda profile: (Design.name in profile.states, profile.enrolment.clips), reverse=True)
    scorers = [
        _pooled_design(s, profiles) if isinstance(s, Design) else s for s in Panel.of(profiles[0], []).scorers
    ]
    fit = Fit(
        [*scorers, *trained],
        [
            Tested(f"{site}-{holder}", scores)
            for site, own in enumerate(contributions)
            for holder, scores in own.tested
        ],
        clips=sum(profile.enrolment.clips for profile in profiles),
        from_artwork=False,
        left_out=[],
        disagreeing=sum(profile.enrolment.disagreeing for profile in profiles),
        training_s={scorer.name: 0 for scorer in trained},
    )
    return fit.of(fit.scorers)


def _pooled_design(first: Design, profiles: Sequence[Profile]) -> Design:
    with_design = [profile for profile in profiles if Design.name in profile.states]
    own = (Design.restore(profile.states[Design.name]).strokes for profile in with_design)
    aligned = [find_overlay(strokes, first.strokes).on_design(strokes) for strokes in own]
    if 1 - min(likeness_of(strokes, first.strokes) for strokes in aligned) > WRONG_DESIGN.ceiling:
        raise TiltproofError("unusable_data", "The sites enrolled different holograms. A profile holds one.")
    weights = [profile.enrolment.clips for profile in with_design]
    return replace(first, strokes=np.average(aligned, 0, weights).astype(np.float32))
