"""The official folds of MIDV-Holo: `k0/train.txt`, `val.txt` and `test.txt`, and so on."""

from dataclasses import dataclass, replace
from pathlib import Path

from tiltproof.datasets.manifest import Entry
from tiltproof.datasets.midv_holo import CLIP_NAME
from tiltproof.datasets.tables import read_text
from tiltproof.errors import TiltproofError


@dataclass(frozen=True)
class Split:
    """The holders in each part of one fold."""

    train: frozenset[str]
    val: frozenset[str]
    test: frozenset[str]


def read_splits(folder: Path) -> dict[str, Split]:
    """By fold name. A fold's lists may lie in a subfolder `simple`, as the authors publish them."""
    splits = {}
    for test_list in sorted([*folder.glob("*/test.txt"), *folder.glob("*/simple/test.txt")]):
        train, val, test = (_holders(test_list.with_stem(part)) for part in ("train", "val", "test"))
        if shared := train & val | train & test | val & test:
            raise TiltproofError("bad_splits", f"{test_list.parent} has {min(shared)} in two of its lists.")
        splits[test_list.relative_to(folder).parts[0]] = Split(train, val, test)
    if not splits:
        raise TiltproofError("bad_splits", f"{folder} has no folds. Give the folder that holds k0, k1, ...")
    return splits


def with_folds(entries: list[Entry], splits: dict[str, Split]) -> list[Entry]:
    """Each entry, with `fold` set to the one that tests its holder."""
    placed = []
    for entry in entries:
        folds = [name for name, split in splits.items() if entry.holder in split.test]
        if len(folds) != 1:
            cause = f"{len(folds)} folds test its holder, {entry.holder or 'who is not named'}"
            raise TiltproofError("bad_splits", f"The splits do not fit {entry.path}: {cause}.")
        placed.append(replace(entry, fold=folds[0]))
    return placed


def _holders(path: Path) -> frozenset[str]:
    holders = set()
    for number, line in enumerate(read_text(path).splitlines(), start=1):
        if name := CLIP_NAME.search(line):
            holders.add(name["holder"])
        elif line.strip():
            message = f"{path}, line {number}: '{line}' is not a clip. Write it like ID/id01_03_01."
            raise TiltproofError("bad_splits", message)
    return frozenset(holders)
