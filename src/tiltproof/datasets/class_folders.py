"""A folder per class: one for genuine captures, and one for each species of attack."""

import re
from pathlib import Path

from tiltproof.datasets.labels import means_attack
from tiltproof.datasets.manifest import Entry
from tiltproof.media.folders import PHOTO_SUFFIXES, SYSTEM_NAMES, find_captures


def read_class_folders(
    folder: Path, *, frames_fps: float | None = None, rectified: bool = False
) -> list[Entry]:
    """With `frames_fps`, the pictures in a folder are one clip. No entries if the layout is another."""
    classes = sorted(
        child
        for child in folder.iterdir()
        if child.is_dir() and not re.fullmatch(SYSTEM_NAMES, child.name.lower())
    )
    if all(means_attack(child.name) is None for child in classes):
        return []
    return [
        Entry(
            path=capture,
            is_attack=means_attack(child.name) is not False,
            species=_species(child, capture),
            frames_fps=frames_fps if capture.is_dir() else None,
            rectified=rectified,
        )
        for child in classes
        for capture in _captures(child, as_frames=frames_fps is not None)
    ]


def _captures(folder: Path, *, as_frames: bool) -> list[Path]:
    captures = (
        file.parent if as_frames and re.fullmatch(PHOTO_SUFFIXES, file.suffix.lower()) else file
        for file in find_captures(folder)
    )
    return list(dict.fromkeys(captures))


def _species(class_folder: Path, capture: Path) -> str | None:
    """`print/a.mp4` and `attack/print/a.mp4` are prints; `attack/a.mp4` is of no stated species."""
    is_attack = means_attack(class_folder.name)
    if is_attack is None:
        return class_folder.name
    levels = capture.relative_to(class_folder).parts
    return levels[0] if is_attack and len(levels) > 1 else None
