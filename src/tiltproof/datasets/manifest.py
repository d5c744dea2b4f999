"""A manifest: a CSV file that lists captures and what is known of each."""

import math
import os
from dataclasses import dataclass
from pathlib import Path
from unicodedata import normalize

from tiltproof.arrays import Box
from tiltproof.checks.method import Annotation
from tiltproof.datasets.labels import means_attack
from tiltproof.datasets.tables import BLANKS, Table, read_table
from tiltproof.engine.observation import Input

SWITCHES = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}


@dataclass(frozen=True)
class Entry:
    """One capture of a dataset. None means not stated."""

    path: Path
    is_attack: bool | None = None
    species: str | None = None  # of attack; None for a genuine capture
    holder: str | None = None
    document_type: str | None = None
    fold: str | None = None  # the one in which it is tested
    frames_fps: float | None = None  # `path` is a folder of numbered pictures
    rectified: bool = False  # each picture is the document
    region_only: bool = False  # each picture is only the main region of the rectified document
    markup: Path | None = None  # a folder with the document's corners in each frame
    simulated: bool = False
    condition: str | None = None  # of filming, such as a light or a phone
    source: str | None = None  # the collection that it comes from
    edited: Box | None = None  # where an attack changed the document, as fractions of it

    @property
    def input(self) -> Input:
        note = Annotation(bool(self.is_attack), self.species, self.edited, self.fold == "support")
        return Input(self.path, self.frames_fps, self.rectified, self.holder, note)


def read_manifest(
    path: Path, *, frames_fps: float | None = None, rectified: bool = False, must_exist: bool = True
) -> list[Entry]:
    """`frames_fps` and `rectified` stand in where a row leaves `fps` or `rectified` blank."""
    table = read_table(path, required=["path"])
    paths, labels, rates = _paths(table, must_exist), _labels(table), table.numbers("fps")
    species, holders, document_types, folds = map(table.names, ("species", "holder", "document_type", "fold"))
    conditions, sources, edited = table.names("condition"), table.names("source"), _boxes(table, "edited")
    is_rectified, is_simulated = (
        _switches(table, "rectified", rectified),
        _switches(table, "simulated", False),
    )
    entries = []
    first_rows: dict[Path, int] = {}
    for row, capture in enumerate(paths):
        first_row = first_rows.setdefault(capture, row)
        if labels[first_row] != labels[row]:
            fix = f"has another label on line {table.lines[first_row]}. Keep one of the two rows."
            raise table.error("conflicting_labels", row, "path", fix)

        fps = frames_fps if math.isnan(rates[row]) else rates[row]
        is_folder = capture.is_dir()
        if is_folder and fps is None:
            fix = "is a folder. List its files, or if it holds a clip's frames, give their rate under 'fps'."
            raise table.error("no_frame_rate", row, "path", fix)
        if rates[row] <= 0 or math.isinf(rates[row]):
            raise table.error("bad_number", row, "fps", "is not a frame rate. Write a positive number.")

        entries.append(
            Entry(
                path=capture,
                is_attack=labels[row],
                species=species[row] if labels[row] else None,
                holder=holders[row],
                document_type=document_types[row],
                fold=folds[row],
                frames_fps=fps if is_folder else None,
                rectified=is_rectified[row],
                simulated=is_simulated[row],
                condition=conditions[row],
                source=sources[row],
                edited=edited[row],
            )
        )
    return entries


def _paths(table: Table, must_exist: bool) -> list[Path]:
    paths = []
    for row, cell in enumerate(table.text("path")):
        if not cell:
            raise table.error("bad_value", row, "path", "is blank. Fill it in or remove the row.")
        written = cell.replace("\\", "/")
        # A Mac may store an accent apart from its letter, in the manifest or in the file's name.
        spellings = [
            table.path.parent / text
            for text in (written, normalize("NFC", written), normalize("NFD", written))
        ]
        path = next(filter(os.path.exists, spellings), None)
        if path is None and must_exist:
            fix = f"was not found at {spellings[0]}. Paths are relative to the manifest."
            raise table.error("not_found", row, "path", fix)
        paths.append(path or spellings[0])
    return paths


def _switches(table: Table, column: str, default: bool) -> list[bool]:
    cells = table.names(column)
    for row, cell in enumerate(cells):
        if cell is not None and cell.casefold() not in SWITCHES:
            raise table.error("bad_value", row, column, "is unknown. Write true or false.")
    return [default if cell is None else SWITCHES[cell.casefold()] for cell in cells]


def _boxes(table: Table, column: str) -> list[Box | None]:
    boxes: list[Box | None] = []
    for row, cell in enumerate(table.names(column)):
        try:
            left, top, right, bottom = map(float, (cell or "0 0 1 1").replace(",", ".").split())
            if not (-0.1 < left < right < 1.1 and -0.1 < top < bottom < 1.1):
                raise ValueError
        except ValueError:
            fix = "is no box. Write left, top, right and bottom as fractions, with spaces between."
            raise table.error("bad_value", row, column, fix) from None
        boxes.append((left, top, right, bottom) if cell else None)
    return boxes


def _labels(table: Table) -> list[bool | None]:
    labels = []
    for row, (label, species) in enumerate(zip(table.text("label"), table.text("species"), strict=True)):
        is_attack = means_attack(label)
        if is_attack is None and label.casefold() not in BLANKS:
            fix = "is unknown. Write genuine or attack, and the kind of attack under 'species'."
            raise table.error("unknown_label", row, "label", fix)
        if is_attack is None and species.casefold() not in BLANKS:
            is_attack = means_attack(species) is not False
        labels.append(is_attack)
    return labels
