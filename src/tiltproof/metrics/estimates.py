"""Each figure, for one set of attacks.

Scores come sorted, higher meaning attack, and one is refused if it is above the threshold.
A non-response that counts as a refusal is therefore infinite.
"""

import math

from tiltproof.arrays import Array
from tiltproof.metrics.curve import Curve
from tiltproof.metrics.intervals import Z_95, auc_interval, share_interval
from tiltproof.metrics.result import Estimate

# BPCER10 is read where one attack in 10 passes. Its weight in AV-Rank is that of the IJCB competitions.
AV_RANK_WEIGHTS = {10: 0.2, 20: 0.3, 100: 0.5}


def share(count: int, total: int, threshold: float | None = None) -> Estimate:
    interval = share_interval(count / total, total)
    return Estimate(value=count / total, interval=interval, count=count, total=total, threshold=threshold)


def over_thresholds(attack: Array, bona_fide: Array) -> dict[str, Estimate]:
    if not len(attack) or not len(bona_fide):
        return {}
    curve = Curve.between(attack, bona_fide)
    auc = curve.auc
    never_accepted = float(len(bona_fide) - bona_fide.searchsorted(math.inf)) / len(bona_fide)
    eer = max(curve.eer, never_accepted)
    points = {one_in: _bpcer_at_apcer(attack, bona_fide, one_in) for one_in in AV_RANK_WEIGHTS}
    return {
        "auc": Estimate(value=auc, interval=auc_interval(auc, len(attack), len(bona_fide))),
        "eer": Estimate(value=eer, interval=share_interval(eer, min(len(attack), len(bona_fide)))),
        **{f"bpcer{one_in}": point for one_in, point in points.items()},
    }


def av_rank(estimates: dict[str, Estimate]) -> Estimate:
    value = low = high = 0.0
    for one_in, weight in AV_RANK_WEIGHTS.items():
        point = estimates[f"bpcer{one_in}"]
        value += weight * point.value
        low += weight * point.interval[0]
        high += weight * point.interval[1]
    return Estimate(value=value, interval=(low, high), basis=point.basis)


def at_threshold(attack: Array, bona_fide: Array, threshold: float) -> dict[str, Estimate]:
    caught, wronged = _refused(attack, threshold), _refused(bona_fide, threshold)
    estimates = {}
    if len(attack):
        estimates["apcer"] = share(len(attack) - caught, len(attack), threshold)
    if len(bona_fide):
        estimates["bpcer"] = share(wronged, len(bona_fide), threshold)
    if len(attack) and len(bona_fide):
        # F rises with the share of hits among hits and errors, so it takes that share's interval.
        total = len(attack) + wronged
        low, high = (2 * hits / (1 + hits) for hits in share_interval(caught / total, total))
        estimates["f_score"] = Estimate(
            value=2 * caught / (caught + total), interval=(low, high), threshold=threshold
        )
    return estimates


def _bpcer_at_apcer(attack: Array, bona_fide: Array, one_in: int) -> Estimate:
    """The lowest BPCER at which no more than one attack in `one_in` passes."""

    def letting_pass(count: int) -> Estimate:
        threshold = math.nextafter(attack[count], -math.inf)
        return share(_refused(bona_fide, threshold), len(bona_fide), threshold)

    point = letting_pass(len(attack) // one_in)

    # The threshold is itself an estimate, whose rank among the attacks is binomial.
    rank = len(attack) / one_in
    spread = Z_95 * math.sqrt(rank * (1 - 1 / one_in))
    fewest, most = math.floor(rank - spread) - 1, min(math.ceil(rank + spread), len(attack) - 1)
    low, _ = share_interval(letting_pass(most).value, len(bona_fide))
    high = share_interval(letting_pass(fewest).value, len(bona_fide))[1] if fewest >= 0 else 1.0
    return point.model_copy(update={"interval": (low, high)})


def _refused(scores: Array, threshold: float) -> int:
    return len(scores) - int(scores.searchsorted(threshold, "right"))
