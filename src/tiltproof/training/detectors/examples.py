"""A detector's training examples."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import Self

import numpy as np

from tiltproof.arrays import Array
from tiltproof.checks.detectors.scorer import Input
from tiltproof.checks.detectors.snapshot import Snapshot
from tiltproof.checks.method import Annotation
from tiltproof.errors import TiltproofError

WHOLE = (0.0, 0.0, 1.0, 1.0)


class Kind(IntEnum):
    GENUINE = 0
    PRINT = 1
    SCREEN = 2
    EDIT = 3


@dataclass(frozen=True)
class Examples:
    views: Array  # (count, height, width, 3) uint8
    kinds: Array  # of `Kind`
    boxes: Array  # (count, 4): where an attack shows
    is_support: Array  # whether it is one of the few of a new type

    @classmethod
    def of(cls, snapshots: Sequence[Snapshot], annotations: Sequence[Annotation], given: Input) -> Self:
        rows = [
            (
                view,
                kind_of(note),
                note.edited if kind_of(note) == Kind.EDIT and note.edited else WHOLE,
                note.is_support,
            )
            for snapshot, note in zip(snapshots, annotations, strict=True)
            for view in snapshot.views(given.sight, given.card_wh)
        ]
        if len({kind == Kind.GENUINE for _, kind, _, _ in rows}) < 2:
            raise TiltproofError(
                "too_few_clips", f"The genuine photos or the attacks have no {given.sight.replace('_', ' ')}."
            )
        return cls(*map(np.array, zip(*rows, strict=True)))

    @classmethod
    def of_patches(cls, genuine: Array, attacks: Array) -> Self:
        kinds = np.repeat([Kind.GENUINE, Kind.SCREEN], [len(genuine), len(attacks)])
        return cls(np.concatenate([genuine, attacks]), kinds, np.tile(WHOLE, (len(kinds), 1)), kinds < 0)

    @property
    def genuine(self) -> Array:
        views: Array = self.views[self.kinds == Kind.GENUINE]
        return views

    @property
    def attacks(self) -> Array:
        views: Array = self.views[self.kinds > Kind.GENUINE]
        return views

    def balanced(self, rng: np.random.Generator, count: int) -> Array:
        """Indices: a genuine half, then a half of attacks."""
        classes = (np.flatnonzero((self.kinds > Kind.GENUINE) == is_attack) for is_attack in (False, True))
        return np.concatenate([rng.choice(members, count // 2) for members in classes])


def kind_of(note: Annotation) -> Kind:
    """By the words in its species' name."""
    species = (note.species or "").lower()
    if not note.is_attack:
        return Kind.GENUINE
    if re.search("screen|replay|display", species):
        return Kind.SCREEN
    if re.search("print|copy$|grey|gray|paper|pvc", species):
        return Kind.PRINT
    is_edit = re.search("edit|composit|splic|rewrit|replace|morph|move|portrait|face|text|digital", species)
    return Kind.EDIT if is_edit or note.edited else Kind.PRINT
