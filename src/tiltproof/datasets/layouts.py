"""Any dataset, in whichever layout it has."""

from pathlib import Path

from tiltproof.datasets import photo_sets
from tiltproof.datasets.class_folders import read_class_folders
from tiltproof.datasets.manifest import Entry, read_manifest
from tiltproof.datasets.midv_holo import read_midv_holo
from tiltproof.datasets.splits import read_splits, with_folds
from tiltproof.errors import TiltproofError

MANIFEST_NAME = "manifest.csv"

# Tried in order on a folder without a manifest. Each gives no entries for a layout that is not its own.
LAYOUTS = {
    "MIDV-Holo or MIDV-DynAttack": read_midv_holo,
    "DLC-2021": photo_sets.read_dlc,
    "SIDTD": photo_sets.read_sidtd,
    "MIDV-500 or MIDV-2019": photo_sets.read_midv_500,
    "MIDV-2020": photo_sets.read_midv_2020,
    "FantasyID": photo_sets.read_fantasyid,
    "IDNet": photo_sets.read_idnet,
    "a folder 'genuine' beside a folder for each attack": read_class_folders,
}


def read_dataset(
    path: Path, *, splits: Path | None = None, frames_fps: float | None = None, rectified: bool = False
) -> list[Entry]:
    """The captures of a manifest or a folder. `frames_fps` and `rectified` state what a layout cannot."""
    entries = _read_entries(path, frames_fps, rectified)
    return entries if splits is None else with_folds(entries, read_splits(splits))


def _read_entries(path: Path, frames_fps: float | None, rectified: bool) -> list[Entry]:
    try:
        manifest = path / MANIFEST_NAME if path.is_dir() else path
        if manifest == path or manifest.exists():
            return read_manifest(manifest, frames_fps=frames_fps, rectified=rectified)
        for read in LAYOUTS.values():
            if entries := read(path, frames_fps=frames_fps, rectified=rectified):
                return entries
    except OSError as error:
        raise TiltproofError("unreadable", f"{error.filename} cannot be read: {error.strerror}.") from None
    known = "; ".join([MANIFEST_NAME, *LAYOUTS])
    raise TiltproofError("unknown_layout", f"{path} holds no captures in a known layout: {known}.")
