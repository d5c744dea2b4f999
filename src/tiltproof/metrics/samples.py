"""The callers' arrays, checked and turned so that higher means attack."""

import math
from collections.abc import Sequence
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from tiltproof.arrays import Array
from tiltproof.errors import TiltproofError
from tiltproof.metrics.result import Direction

# One name a sample. Those of bona fide samples are ignored.
Species: TypeAlias = Sequence[str | None] | Array | None

SIGNS = {"attack": 1, "bona-fide": -1}

# The species of an attack that is given none.
UNNAMED_SPECIES = "attack"


def oriented(is_attack: ArrayLike, scores: ArrayLike, higher_is: Direction) -> tuple[Array, Array]:
    """(n,) bool labels and (n,) float scores, with NaN for a non-response."""
    labels, values = np.asarray(is_attack), np.asarray(scores, float)
    if higher_is not in SIGNS:
        raise TiltproofError("usage", f"Higher is 'attack' or 'bona-fide', not '{higher_is}'.")
    if labels.ndim != 1 or labels.shape != values.shape:
        raise TiltproofError("usage", f"Labels of shape {labels.shape} do not fit scores of {values.shape}.")
    if labels.dtype != bool and not np.isin(labels, (0, 1)).all():
        raise TiltproofError("usage", "Each label must be True for an attack or False for bona fide.")
    if np.isinf(values).any():
        raise TiltproofError("usage", "Scores must be finite, or NaN for a non-response.")
    return labels.astype(bool), SIGNS[higher_is] * values


def split_by_species(is_attack: Array, scores: Array, species: Species) -> dict[str, Array]:
    """The attacks' scores, sorted, under each species' name in alphabetical order."""
    given = np.full(len(scores), None) if species is None else np.asarray(species, object)
    if given.shape != scores.shape:
        raise TiltproofError("usage", f"Species of shape {given.shape} do not fit scores of {scores.shape}.")
    cells = given[is_attack].tolist()
    names = {cell: _species_name(cell) for cell in set(cells)}
    numbers = {name: number for number, name in enumerate(sorted(set(names.values())))}
    number_of = {cell: numbers[name] for cell, name in names.items()}
    codes = np.fromiter(map(number_of.__getitem__, cells), int, len(cells))
    attack = scores[is_attack]
    return {name: np.sort(attack[codes == number]) for name, number in numbers.items()}


def _species_name(cell: object) -> str:
    is_blank = cell in (None, "") or (isinstance(cell, float) and math.isnan(cell))
    return UNNAMED_SPECIES if is_blank else str(cell)
