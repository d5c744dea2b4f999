"""Refuses, before any work is done, data that an evaluation could not use."""

from collections.abc import Sequence
from itertools import product

from tiltproof.checks.method import Method, Trainer
from tiltproof.datasets.manifest import Entry
from tiltproof.engine.training import MIN_HOLDERS
from tiltproof.errors import TiltproofError
from tiltproof.evaluation.folds import Fold


def require_one_framing(entries: Sequence[Entry], methods: Sequence[Method]) -> None:
    framings = {(entry.rectified, entry.region_only): entry for entry in entries}
    if len(framings) > 1:
        first, second, *_ = (entry.path for entry in framings.values())
        raise TiltproofError(
            "mixed_framing",
            f"{first} and {second} are not both whole scenes, both rectified or both crops. "
            "That could give the label away: evaluate them apart.",
        )
    for method in methods:
        if entries[0].region_only and getattr(method, "needs_whole_document", False):
            message = f"'{method.name}' needs whole documents, and the cropped release has only one region."
            raise TiltproofError("unusable_data", message)


def require_enough_to_learn(
    folds: Sequence[Fold], methods: Sequence[Method], enrol_clips: int | None, has_artwork: bool
) -> None:
    """`enrol_clips` is the fewest that any run may enrol."""
    for fold, trainer in product(folds, [method for method in methods if isinstance(method, Trainer)]):
        if len({entry.holder for entry in fold.enrol[:enrol_clips]}) < MIN_HOLDERS:
            message = f"'{trainer.name}' needs {MIN_HOLDERS} genuine holders outside fold {fold.name}"
            cap = f", within --enrol-clips {enrol_clips}" if enrol_clips else ""
            raise TiltproofError("too_few_clips", f"{message}{cap}.")
        if trainer.learns_from_attacks and not fold.attacks:
            message = f"'{trainer.name}' learns from attacks, and there is none outside fold {fold.name}."
            raise TiltproofError("unusable_data", message)
    for fold in folds:
        if not fold.enrol and not has_artwork:
            kind = f" of type {fold.document_type}" if fold.document_type else ""
            raise TiltproofError(
                "too_few_clips",
                f"Fold {fold.name} has no genuine clip{kind} from another holder to enrol. "
                "Add some, or give --artwork.",
            )
