"""Labels and scores to every figure: by species, pooled and for the worst species."""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from tiltproof.arrays import Array
from tiltproof.errors import TiltproofError
from tiltproof.metrics.estimates import at_threshold, av_rank, over_thresholds, share
from tiltproof.metrics.result import Breakdown, Direction, Estimate, Figures, Metrics
from tiltproof.metrics.samples import SIGNS, Species, oriented, split_by_species

# ISO/IEC 30107-3 takes APCER from the worst species, and so whatever is read at a fixed APCER.
OF_WORST_SPECIES = frozenset({"apcer", "bpcer10", "bpcer20", "bpcer100", "av_rank"})
HIGHER_IS_BETTER = frozenset({"auc", "f_score"})
OF_BONA_FIDE_ALONE = frozenset({"bpcer", "bpnrr"})


def measure(
    is_attack: ArrayLike,
    scores: ArrayLike,
    species: Species = None,
    *,
    higher_is: Direction = "attack",
    threshold: float | None = None,
) -> Metrics:
    """A score of NaN or None is a non-response. A score equal to `threshold` is accepted.

    Example:
        >>> measure([False, False, True, True], [0.1, 0.6, 0.5, 0.9], threshold=0.5).apcer
        0.5
    """
    labels, values = oriented(is_attack, scores, higher_is)
    if threshold is not None and not math.isfinite(threshold):
        raise TiltproofError("usage", f"The threshold must be a finite number, not {threshold}.")
    values[np.isnan(values)] = math.inf
    bona_fide, pooled = np.sort(values[~labels]), np.sort(values[labels])
    attacks = split_by_species(labels, values, species)

    def breakdown(*, with_refusals: bool) -> Breakdown:
        def estimates(attack: Array, basis: str) -> dict[str, Estimate]:
            found = _estimates(attack, bona_fide, threshold, SIGNS[higher_is], with_refusals)
            return _marked(found, basis=basis)

        by_species = {name: estimates(attack, "one_species") for name, attack in attacks.items()}
        return _breakdown(estimates(pooled, "pooled"), by_species)

    answered = breakdown(with_refusals=False)
    refusing = breakdown(with_refusals=True) if np.isinf(values).any() else answered
    return Metrics(**dict(answered), higher_is=higher_is, threshold=threshold, with_refusals=refusing)


def _estimates(
    attack: Array, bona_fide: Array, threshold: float | None, sign: int, with_refusals: bool
) -> dict[str, Estimate]:
    """Thresholds go in and come out in the caller's direction."""
    unanswered = {
        name: share(len(scores) - len(_answered(scores)), len(scores))
        for name, scores in (("apnrr", attack), ("bpnrr", bona_fide))
        if len(scores)
    }
    if not with_refusals:
        attack, bona_fide = _answered(attack), _answered(bona_fide)
    found = over_thresholds(attack, bona_fide)
    if found:
        found["av_rank"] = av_rank(found)
    if threshold is not None:
        found |= at_threshold(attack, bona_fide, sign * threshold)
    for name, estimate in found.items():
        if estimate.threshold is not None:
            found[name] = estimate.model_copy(update={"threshold": sign * estimate.threshold})
    return found | unanswered


def _answered(scores: Array) -> Array:
    return scores[: scores.searchsorted(math.inf)]


def _breakdown(pooled: dict[str, Estimate], by_species: dict[str, dict[str, Estimate]]) -> Breakdown:
    worst = dict(pooled)
    for name in pooled.keys() - OF_BONA_FIDE_ALONE:
        values = {species: found[name].value for species, found in by_species.items() if name in found}
        species = (min if name in HIGHER_IS_BETTER else max)(values, key=values.__getitem__)
        worst |= _marked({name: by_species[species][name]}, basis="worst_species", species=species)
    if "av_rank" in worst:  # its three terms may come from three species
        worst["av_rank"] = av_rank(worst)
    headline = {name: (worst if name in OF_WORST_SPECIES else pooled)[name] for name in pooled}
    return Breakdown(
        **dict(_figures(headline)),
        pooled=_figures(pooled),
        worst=_figures(worst),
        species={species: _figures(found) for species, found in by_species.items()},
    )


def _marked(estimates: dict[str, Estimate], **marks: Any) -> dict[str, Estimate]:
    return {
        name: estimate if name in OF_BONA_FIDE_ALONE else estimate.model_copy(update=marks)
        for name, estimate in estimates.items()
    }


def _figures(estimates: dict[str, Estimate]) -> Figures:
    return Figures(**{name: estimate.value for name, estimate in estimates.items()}, details=estimates)
