"""Which clips enrol, and which are tested."""

import hashlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from tiltproof.datasets.manifest import Entry
from tiltproof.datasets.species import GROUPS
from tiltproof.errors import TiltproofError

FOLDS = 5
NEVER_TESTED = ("train", "enrol", "enroll", "val", "valid", "validation", "dev", "support")


@dataclass(frozen=True)
class Fold:
    """One document type's share of a fold: what one profile is made from, and is tried on."""

    name: str
    document_type: str
    enrol: Sequence[Entry]  # shuffled, so that the first few are a fair sample
    test: Sequence[Entry]
    attacks: Sequence[Entry] = ()  # of other folds, for the methods that learn from them


def folds_of(entries: Sequence[Entry]) -> list[Fold]:
    entries = shuffled(entries)
    fold_of = _fold_by_holder(entries)
    folds = []
    for document_type in sorted({entry.document_type or "" for entry in entries}):
        own = [entry for entry in entries if (entry.document_type or "") == document_type]
        for name in sorted({fold_of[entry.holder] for entry in own}):
            if name.casefold() not in NEVER_TESTED:
                enrol = [entry for entry in own if not entry.is_attack and fold_of[entry.holder] != name]
                test = [entry for entry in own if fold_of[entry.holder] == name]
                attacks = [entry for entry in own if entry.is_attack and fold_of[entry.holder] != name]
                # As in the paper, where the other groups are never seen in training.
                attacks = [entry for entry in attacks if entry.species in GROUPS["Vanilla"]] or attacks
                folds.append(
                    Fold(name, document_type, enrol, sorted(test, key=lambda entry: entry.path), attacks)
                )
    if not folds:
        raise TiltproofError("usage", "No clip is left to test: every fold is one for enrolment.")
    return folds


def labelled(entries: Iterable[Entry]) -> list[Entry]:
    """Each capture once, with a holder: its own path, if the dataset names none."""
    found: dict[object, Entry] = {}
    for entry in entries:
        if entry.is_attack is None:
            raise TiltproofError(
                "usage", f"{entry.path} has no label. Say whether it is genuine or an attack."
            )
        path = entry.path.resolve()
        if (
            found.setdefault(path, replace(entry, holder=entry.holder or str(path))).is_attack
            != entry.is_attack
        ):
            raise TiltproofError("conflicting_labels", f"{entry.path} is listed as genuine and as an attack.")
    return list(found.values())


def shuffled(entries: Sequence[Entry]) -> list[Entry]:
    """By the end of the path, so that moving a dataset leaves its folds alone."""
    return sorted(entries, key=lambda entry: hashlib.sha256(repr(entry.path.parts[-2:]).encode()).digest())


def _fold_by_holder(entries: Sequence[Entry]) -> dict[str | None, str]:
    """The stated folds. Other holders are dealt out in turn, each type's genuine ones together."""
    fold_of: dict[str | None, str] = {}
    for entry in entries:
        if entry.fold is None:
            continue
        name = NEVER_TESTED[0] if entry.fold.casefold() in NEVER_TESTED else entry.fold
        if fold_of.setdefault(entry.holder, name) != name:
            both = f"'{fold_of[entry.holder]}' and '{name}'"
            raise TiltproofError(
                "shared_holder", f"Holder {entry.holder} is in the folds {both}. Choose one."
            )
    ordered = sorted(entries, key=lambda entry: (entry.is_attack, entry.document_type or ""))
    names = sorted(set(fold_of.values()) - {NEVER_TESTED[0]})
    if not names:
        genuine = {entry.holder for entry in entries if not entry.is_attack and entry.holder not in fold_of}
        names = [str(number + 1) for number in range(max(1, min(FOLDS, len(genuine))))]
    unplaced = dict.fromkeys(entry.holder for entry in ordered if entry.holder not in fold_of)
    return fold_of | {holder: names[turn % len(names)] for turn, holder in enumerate(unplaced)}
