"""Protocols that test on something which training never saw: a document type, a source or a species."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

from tiltproof.datasets.manifest import Entry
from tiltproof.errors import TiltproofError
from tiltproof.evaluation.folds import Fold, shuffled

Unseen = Literal["type", "source", "species"]


def folds_leaving_out(unseen: Unseen, entries: Sequence[Entry], shots: int = 0) -> list[Fold]:
    """`shots` holders of each class pass from each test to its training, as few-shot support."""
    entries = shuffled(entries)
    field = "document_type" if unseen == "type" else unseen
    names = sorted({getattr(entry, field) for entry in entries} - {None})
    if len(names) < 2:
        raise TiltproofError(
            "usage", f"Leaving out one {unseen} takes two or more, and the data names {len(names)}."
        )
    tested_holders = set(list(dict.fromkeys(entry.holder for entry in entries))[::2])
    folds = []
    for name in names:
        own = [entry for entry in entries if getattr(entry, field) == name]
        others = [entry for entry in entries if getattr(entry, field) != name]
        if unseen == "species":
            own = [
                e for e in entries if e.holder in tested_holders and (e.species == name or not e.is_attack)
            ]
        supporting = {
            holder
            for is_attack in (False, True)
            for holder in list(dict.fromkeys(e.holder for e in own if e.is_attack == is_attack))[:shots]
        }
        test = [entry for entry in own if entry.holder not in supporting]
        if shots and not test:
            raise TiltproofError("usage", f"--shots {shots} leaves nothing of {unseen} '{name}' to test.")
        holders = {entry.holder for entry in test}
        learned = [entry for entry in others if entry.holder not in holders | supporting]
        learned += [replace(entry, fold="support") for entry in own if entry.holder in supporting]
        genuine, attacks = ([e for e in learned if e.is_attack == is_attack] for is_attack in (False, True))
        folds.append(Fold(name, name, genuine, sorted(test, key=lambda entry: entry.path), attacks))
    return folds
