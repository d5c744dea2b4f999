"""The trade-off between the two errors, over every threshold."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from tiltproof.arrays import Array
from tiltproof.errors import TiltproofError
from tiltproof.metrics.result import Direction
from tiltproof.metrics.samples import Species, oriented, split_by_species

POOLED = "all attacks"


@dataclass(frozen=True)
class Curve:
    """Corners, from refusing everything to accepting everything. A tie across classes is a slanted side."""

    apcer: Array  # rises from 0 to 1
    bpcer: Array  # falls from 1 to 0

    @classmethod
    def between(cls, attack: Array, bona_fide: Array) -> "Curve":
        """From sorted scores. Only attacks make corners, so a small species costs little."""
        levels, tied = np.unique(attack, return_counts=True)
        up_to = np.cumsum(tied)
        accepted_attacks = np.column_stack([up_to - tied, up_to])
        accepted_bona_fide = np.column_stack(
            [bona_fide.searchsorted(levels), bona_fide.searchsorted(levels, "right")]
        )
        apcer = accepted_attacks.ravel() / len(attack)
        bpcer = (len(bona_fide) - accepted_bona_fide.ravel()) / len(bona_fide)
        return cls(np.r_[0, apcer, 1], np.r_[1, bpcer, 0])

    @property
    def auc(self) -> float:
        return float(np.clip(1 - np.trapezoid(self.bpcer, self.apcer), 0, 1))

    @property
    def eer(self) -> float:
        return float(np.interp(0, self.apcer - self.bpcer, self.apcer))


def curve_of(is_attack: ArrayLike, scores: ArrayLike, *, higher_is: Direction = "attack") -> Curve:
    """All the attacks given against all the bona fide samples, without the non-responses."""
    labels, values = oriented(is_attack, scores, higher_is)
    answered = ~np.isnan(values)
    attack, bona_fide = np.sort(values[labels & answered]), np.sort(values[~labels & answered])
    if not len(attack) or not len(bona_fide):
        raise TiltproofError("one_class", "A curve needs scores of both attacks and bona fide samples.")
    return Curve.between(attack, bona_fide)


def curves_of(
    is_attack: ArrayLike, scores: ArrayLike, species: Species, *, higher_is: Direction = "attack"
) -> dict[str, Curve]:
    """The pooled curve, and if there are several species, the curve of each that has a score."""
    labels, values = oriented(is_attack, scores, higher_is)
    curves = {POOLED: curve_of(labels, values)}
    bona_fide = np.sort(values[~labels & ~np.isnan(values)])
    attacks = split_by_species(labels & ~np.isnan(values), values, species)
    if len(attacks) > 1:
        curves |= {name: Curve.between(attack, bona_fide) for name, attack in attacks.items()}
    return curves
