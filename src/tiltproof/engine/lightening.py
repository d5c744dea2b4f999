"""Keeps enrolment's memory flat: flashes are nearly all of it, and only the first clips' are learned from."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from tiltproof.checks.hologram.learning import MAX_CLIPS, DesignLearner
from tiltproof.checks.hologram.liveness import Liveness
from tiltproof.checks.method import Method, Scorer, scores_of
from tiltproof.engine.fitting import faults_of, fit_methods
from tiltproof.engine.observation import Observation
from tiltproof.engine.profile import LeftOut

OF_FLASHES = (Liveness.name, DesignLearner.name)


def lightened(
    outcomes: Iterable[Observation | LeftOut], methods: Sequence[Method]
) -> Iterator[Observation | LeftOut]:
    """Later holders' clips are scored by the first ones' design as they arrive, and only calibrate."""
    of_flashes = [method for method in methods if method.name in OF_FLASHES]
    first: dict[str, Observation] = {}
    scorers: Sequence[Scorer] = ()
    for clip in outcomes:
        if isinstance(clip, Observation) and Liveness.name in clip.views:
            if faults_of(clip, methods):
                clip = _with_scores_for_flashes(clip, ())
            elif len(first) < MAX_CLIPS:
                first.setdefault(clip.sha256, clip)
            elif all(clip.holder != other.holder for other in first.values()):
                scorers = scorers or fit_methods(first.values(), of_flashes).scorers
                clip = _with_scores_for_flashes(clip, scorers)
        yield clip


def _with_scores_for_flashes(clip: Observation, scorers: Sequence[Scorer]) -> Observation:
    return replace(
        clip,
        views={name: view for name, view in clip.views.items() if name not in OF_FLASHES},
        scored={scorer.name: scores_of(scorer.score(clip.views[scorer.name])) for scorer in scorers},
    )
