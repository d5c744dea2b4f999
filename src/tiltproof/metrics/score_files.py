"""A CSV file of labels and scores."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from tiltproof.arrays import Array
from tiltproof.datasets.labels import means_attack
from tiltproof.datasets.tables import Table, canonical, read_table

VERDICT_COLUMN, RETRY = "verdict", "retry"


@dataclass(frozen=True)
class Scores:
    is_attack: Array  # (n,) bool
    scores: Array  # (n,) float, NaN for a non-response
    species: list[str | None] | None


def read_scores(
    path: Path,
    *,
    label_column: str = "label",
    score_column: str = "score",
    species_column: str | None = None,
    bona_fide_label: str | None = None,
    where: Mapping[str, str] | None = None,
) -> Scores:
    """The rows that hold the values in `where`, by column.

    Given `bona_fide_label`, every other label is an attack. If those are several and there is no
    column of species, they name the species.
    """
    where = where or {}
    required = [label_column, score_column, *where, *filter(None, [species_column])]
    table = read_table(
        path, required, "Name columns with --label-column, --score-column or --species-column."
    )
    for column, value in where.items():
        table = table.where(column, value)

    labels = table.text(label_column)
    meanings = _meanings(table, label_column, labels, bona_fide_label)
    is_attack = np.fromiter(map(meanings.__getitem__, labels), bool, len(labels))

    species_column = species_column or "species"
    attack_labels = {canonical(label) for label, meaning in meanings.items() if meaning}
    species = None
    if species_column in table:
        species = table.names(species_column)
    elif bona_fide_label is not None and len(attack_labels) > 1:
        species = table.names(label_column)
    return Scores(is_attack, _scores(table, score_column), species)


def _meanings(table: Table, column: str, labels: list[str], bona_fide_label: str | None) -> dict[str, bool]:
    """Whether each distinct label means an attack."""
    meanings = {}
    for label in dict.fromkeys(labels):
        if not label:
            raise table.error(
                "unknown_label", labels.index(label), column, "is blank. Fill it in or remove the row."
            )
        meaning = (
            means_attack(label) if bona_fide_label is None else canonical(label) != canonical(bona_fide_label)
        )
        if meaning is None:
            fix = "is unknown. Write bona_fide or attack, or name the bona fide one with --bona-fide-label."
            raise table.error("unknown_label", labels.index(label), column, fix)
        meanings[label] = meaning
    if bona_fide_label is not None and all(meanings.values()):
        fix = f"is not '{bona_fide_label}', and no other row's is. Check --bona-fide-label."
        raise table.error("unknown_label", 0, column, fix)
    return meanings


def _scores(table: Table, column: str) -> Array:
    scores = np.array(table.numbers(column))
    if VERDICT_COLUMN in table:
        scores[[verdict.casefold() == RETRY for verdict in table.text(VERDICT_COLUMN)]] = np.nan
    if np.isinf(scores).any():
        fix = "is infinite. Write a finite score, or leave it blank for a non-response."
        raise table.error("bad_number", int(np.isinf(scores).argmax()), column, fix)
    return scores
