"""95% score intervals, which unlike normal ones stay wide when a small test makes no error."""

from bisect import bisect_left
from collections.abc import Callable

Z_95 = 1.959964

# Bounds are searched for among the millionths, and rounded outwards.
STEPS = 10**6


def share_interval(share: float, total: int) -> tuple[float, float]:
    """Wilson's interval."""
    return _score_interval(share, lambda true: true * (1 - true) / total)


def auc_interval(auc: float, attacks: int, bona_fide: int) -> tuple[float, float]:
    """Newcombe's interval: Hanley and McNeil's variance, made symmetric in the two classes."""

    def variance(true: float) -> float:
        overlap = (1 - true) / (2 - true) + true / (1 + true)
        return true * (1 - true) * (1 + ((attacks + bona_fide) / 2 - 1) * overlap) / (attacks * bona_fide)

    return _score_interval(auc, variance)


def _score_interval(seen: float, variance: Callable[[float], float]) -> tuple[float, float]:
    """The true values from which `seen` lies within `Z_95` of their own standard deviation."""

    def side(step: int) -> int:
        true = step / STEPS
        if (true - seen) ** 2 <= Z_95**2 * variance(true):
            return 0
        return 1 if true > seen else -1

    steps = range(STEPS + 1)
    low, high = bisect_left(steps, 0, key=side) - 1, bisect_left(steps, 1, key=side)
    return max(low, 0) / STEPS, min(high, STEPS) / STEPS
