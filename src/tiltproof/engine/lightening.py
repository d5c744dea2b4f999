"""Keeps enrolment's memory flat: flashes are nearly all of it, and only the first clips' are learned from."""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from tiltproof.checks.hologram.learning import MAX_CLIPS, DesignLearner
from tiltproof.checks.hologram.liveness import Liveness
from tiltproof.checks.method import Method, Scorer, scores_of
from tiltproof.engine.fitting import Fit, faults_of, fit_methods
from tiltproof.engine.inputs import in_parallel
from tiltproof.engine.observation import Input, Observation
from tiltproof.engine.profile import LeftOut
from tiltproof.errors import TiltproofError
from tiltproof.media import Limits, open_capture
from tiltproof.media.source import reading

OF_FLASHES = (Liveness.name, DesignLearner.name)


def reading_order(inputs: Sequence[Input], limits: Limits) -> list[int]:
    """By content, so that the first clips are one fair sample, however they are named and listed."""
    if len(inputs) <= MAX_CLIPS:
        return list(range(len(inputs)))
    hashes = list(in_parallel(lambda given: _hash_ahead(given, limits), inputs))
    return sorted(range(len(inputs)), key=hashes.__getitem__)


def _hash_ahead(given: Input, limits: Limits) -> str:
    """Empty for a bad file, and for a stream or a pipe, which can be read only once."""
    source = given.source
    with suppress(TiltproofError), reading():
        path = Path(source) if isinstance(source, str | os.PathLike) else None
        if isinstance(source, bytes) or (path and (path.is_file() or path.is_dir())):
            with open_capture(source, frames_fps=given.frames_fps, limits=limits) as capture:
                return capture.sha256
    return ""


def lightened(
    outcomes: Iterable[Observation | LeftOut], methods: Sequence[Method]
) -> Iterator[Observation | LeftOut]:
    """Later clips are scored by the first ones' design as they arrive, and only calibrate."""
    of_flashes = [method for method in methods if method.name in OF_FLASHES]
    first: dict[str, Observation] = {}
    fit: Fit | None = None
    for clip in outcomes:
        if isinstance(clip, Observation) and Liveness.name in clip.views:
            if faults_of(clip, methods):
                clip = _with_scores_for_flashes(clip, ())
            elif len(first) < MAX_CLIPS:
                first.setdefault(clip.sha256, clip)
            else:
                fit = fit or fit_methods(first.values(), of_flashes)
                clip = _with_scores_for_flashes(clip, fit.blind_to.get(clip.holder) or fit.scorers)
        yield clip


def _with_scores_for_flashes(clip: Observation, scorers: Sequence[Scorer]) -> Observation:
    return replace(
        clip,
        views={name: view for name, view in clip.views.items() if name not in OF_FLASHES},
        scored={scorer.name: scores_of(scorer.score(clip.views[scorer.name])) for scorer in scorers},
    )
