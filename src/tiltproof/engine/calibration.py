"""Sets every threshold, from genuine clips alone.

Each measure is standardised, and one threshold is put on the largest of a clip's standard scores, so that the
false-reject rate holds for all checks together. With few clips both steps lean on the shipped distributions.
"""

import math
from collections.abc import Sequence
from functools import cache
from importlib.resources import files

import numpy as np
from pydantic import PositiveFloat

from tiltproof.checks.method import Measure, Scorer, Scores
from tiltproof.engine.result import Frozen
from tiltproof.errors import TiltproofError

DEFAULT_FALSE_REJECT_RATE = 0.02
MAX_FALSE_REJECT_RATE = 0.25
SHIPPED_WEIGHT = 4  # in clips
TAIL_SHARE = 0.3  # the worst clips, whose excess is fitted with an exponential
SPREADS_UNDER_FLOOR = 4
FLOORED_SHARE = 0.85  # of the threshold: logits have lighter tails than the other measures
MIN_CLIPS_UNSHIPPED = 5  # for a method that ships no distribution


class Norm(Frozen):
    """How one measure is spread over genuine clips."""

    centre: float
    spread: PositiveFloat
    scorer_version: int


class Reference(Frozen):
    norms: dict[str, Norm]  # by measure code
    tail_start: float  # the largest standard score exceeds this for TAIL_SHARE of genuine clips
    tail_scale: PositiveFloat  # and by this much on average


class Calibration(Frozen):
    norms: dict[str, Norm]
    threshold: float  # in standard scores

    def excess(self, measure: Measure, raw: float) -> float:
        """How many spreads `raw` lies past the limit: it fails above 0."""
        norm = self.norms[measure.code]
        spreads = self.threshold * (1 if math.isinf(measure.floor) else FLOORED_SHARE)
        limit = min(max(norm.centre + spreads * norm.spread, measure.floor), measure.ceiling)
        return (raw - limit) / norm.spread

    def rejects(self, scorers: Sequence[Scorer], scores: Scores) -> bool:
        measures = (measure for scorer in scorers for measure in scorer.measures if measure.code in scores)
        return any(self.excess(measure, scores[measure.code]) > 0 for measure in measures)


@cache
def shipped_reference() -> Reference:
    return Reference.model_validate_json(files(__package__).joinpath("reference.json").read_bytes())


def shipped_norm(scorer: Scorer, measure: Measure) -> Norm | None:
    if math.isinf(measure.floor):
        return shipped_reference().norms.get(measure.code)
    return _floored_norm(scorer, measure, np.empty(0))


def require_rate(false_reject_rate: float) -> None:
    if not 0 < false_reject_rate <= MAX_FALSE_REJECT_RATE:
        message = f"The false-reject rate is a fraction above 0, and at most {MAX_FALSE_REJECT_RATE}."
        raise TiltproofError("usage", message)


def calibrate(scorers: Sequence[Scorer], clips: Sequence[Scores], false_reject_rate: float) -> Calibration:
    """`clips` must each have been scored without their own holder."""
    norms, unshipped = {}, 0
    maxima = np.full(len(clips), -np.inf)
    for scorer in scorers:
        for measure in scorer.measures:
            raw = np.array([scores.get(measure.code, np.nan) for scores in clips])
            if math.isfinite(measure.floor):
                norms[measure.code] = _floored_norm(scorer, measure, raw[np.isfinite(raw)])
                continue
            shipped = shipped_norm(scorer, measure)
            unshipped += shipped is None
            centre, spread, held_out = _standardised(measure, raw, shipped)
            norms[measure.code] = Norm(centre=centre, spread=spread, scorer_version=scorer.version)
            maxima = np.fmax(maxima, held_out)
    tail = _expected_tail(shipped_reference(), unshipped)
    return Calibration(
        norms=norms, threshold=_threshold(maxima[np.isfinite(maxima)], *tail, false_reject_rate)
    )


def at_percentile(scorer: Scorer, clips: Sequence[Scores], percentile: float) -> Calibration:
    """The published methods' own rule: a limit that this percentage of genuine clips stays under."""
    (measure,) = scorer.measures
    raw = [scores[measure.code] for scores in clips]
    spread = max(float(np.std(raw)), measure.resolution)
    norm = Norm(centre=float(np.percentile(raw, percentile)), spread=spread, scorer_version=scorer.version)
    return Calibration(norms={measure.code: norm}, threshold=0)


def _floored_norm(scorer: Scorer, measure: Measure, raw: np.ndarray) -> Norm:
    """Wider when captures are few. With none, it puts the limit at the floor."""
    if not len(raw):
        centre, spread = measure.floor - SPREADS_UNDER_FLOOR * measure.resolution, measure.resolution
    else:
        centre, spread = raw.mean(), max(raw.std(), measure.resolution) * math.sqrt(1 + 4 / len(raw))
    return Norm(centre=centre, spread=spread, scorer_version=scorer.version)


def _expected_tail(shipped: Reference, unshipped: int) -> tuple[float, float]:
    """Its start and scale. A measure that ships no distribution is taken to be exponential."""
    if not unshipped:
        return shipped.tail_start, shipped.tail_scale
    return max(shipped.tail_start, math.log(unshipped / TAIL_SHARE) - 1), max(shipped.tail_scale, 1)


def _standardised(measure: Measure, raw: np.ndarray, shipped: Norm | None) -> tuple[float, float, np.ndarray]:
    """The centre and spread of `raw`, and each clip's standard score among the others."""
    count = int(np.isfinite(raw).sum())
    if shipped is None and count < MIN_CLIPS_UNSHIPPED:
        message = f"'{measure.check}' gave a score for too few clips to be calibrated."
        raise TiltproofError("too_few_clips", message)
    weight, centre, spread = (SHIPPED_WEIGHT, shipped.centre, shipped.spread) if shipped else (0, 0.0, 0.0)
    total, squares = weight * centre + np.nansum(raw), weight * (centre**2 + spread**2) + np.nansum(raw**2)
    # The first row has every clip; each further row leaves one out.
    left_out = np.append(0, raw)
    counts = weight + count - np.append(0, np.isfinite(raw))
    centres = (total - left_out) / counts
    spreads = np.sqrt(np.maximum((squares - left_out**2) / counts - centres**2, measure.resolution**2))
    return float(centres[0]), float(spreads[0]), (raw - centres[1:]) / spreads[1:]


def _threshold(
    maxima: np.ndarray, expected_start: float, expected_scale: float, false_reject_rate: float
) -> float:
    count = len(maxima)
    start = float(np.quantile(maxima, 1 - TAIL_SHARE)) if count else 0.0
    start = (count * start + 2 * SHIPPED_WEIGHT * expected_start) / (count + 2 * SHIPPED_WEIGHT)
    excesses = maxima[maxima > start] - start
    evidence = len(excesses) + 2 * SHIPPED_WEIGHT
    total_excess = excesses.sum() + 2 * SHIPPED_WEIGHT * expected_scale
    # The predictive quantile of an exponential whose scale is itself uncertain: wider when clips are few.
    return float(start + total_excess * ((TAIL_SHARE / false_reject_rate) ** (1 / evidence) - 1))
