"""The public photo datasets, as they are published. Each reader gives no entries for another layout."""

import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

from PIL import Image

from tiltproof.arrays import Box
from tiltproof.datasets.annotations import annotation, read_via, rectangle_of
from tiltproof.datasets.manifest import Entry
from tiltproof.media.folders import SYSTEM_NAMES, find_pictures

DLC_SPECIES = {"or": None, "cc": "colour_copy", "cg": "grey_copy", "re": "screen"}


def read_dlc(folder: Path, *, frames_fps: float | None = None, rectified: bool = False) -> list[Entry]:
    return [
        Entry(
            capture,
            bool(species),
            species,
            f"{clip.parent.name}_{found[1]}",
            clip.parent.name,
            frames_fps=frames_fps,
        )
        for clip in _matching(folder, "images/*/[0-9][0-9].*", "*/images/*/[0-9][0-9].*")
        if (found := re.fullmatch(rf"(\d\d)\.({'|'.join(DLC_SPECIES)})\d+", clip.name))
        for species in [DLC_SPECIES[found[2]]]
        for capture in _captures(clip, frames_fps)
    ]


def read_midv_500(folder: Path, *, frames_fps: float | None = None, rectified: bool = False) -> list[Entry]:
    """MIDV-2019 too. Each type is one specimen, and nothing is an attack."""
    types = (path.parent for path in _matching(folder, "ground_truth", "*/ground_truth"))
    return [
        Entry(capture, False, None, kind.name, kind.name, frames_fps=frames_fps, condition=clip.name)
        for kind in types
        for clip in _matching(kind, "images/[A-Z][A-Z]")
        for capture in _captures(clip, frames_fps)
    ]


def read_midv_2020(folder: Path, *, frames_fps: float | None = None, rectified: bool = False) -> list[Entry]:
    """Stills or clips. Nothing is an attack."""
    return [
        Entry(
            capture,
            False,
            holder=f"{item.parent.name}_{item.stem}",
            document_type=item.parent.name,
            frames_fps=frames_fps if item.is_dir() else None,
            rectified=rectified,
        )
        for item in _matching(folder, "images/*/[0-9][0-9]*")
        if len(item.stem) == 2 and (folder / "annotations").is_dir()
        for capture in (_captures(item, frames_fps) if item.is_dir() else [item])
    ]


def read_sidtd(folder: Path, *, frames_fps: float | None = None, rectified: bool = False) -> list[Entry]:
    """The templates. A fake belongs to the holder that it was made from, whatever its name says."""
    root = folder / "templates" if (folder / "templates").is_dir() else folder
    entries = [
        Entry(path, False, None, path.stem, path.stem.rpartition("_")[0], rectified=True)
        for path in _matching(root, "Images/reals/*_[0-9][0-9].jpg")
    ]
    fields_of = cache(lambda kind: read_via(root / "Annotations/reals" / f"{kind}.json"))
    for path in _matching(root, "Images/fakes/*_fake_*.jpg"):
        with annotation(root / "Annotations/fakes" / f"{path.stem}.json") as made:
            holder, species = Path(made["src"]).stem, made["ctype"].lower()
            kind, _, number = holder.rpartition("_")
            shape = fields_of(kind).get(f"{number}.jpg", {}).get(made["field"])
            box = _as_fractions(path, rectangle_of(shape)) if shape else None
        entries.append(Entry(path, True, species, holder, kind, rectified=True, edited=box))
    return entries


def read_fantasyid(folder: Path, *, frames_fps: float | None = None, rectified: bool = False) -> list[Entry]:
    """Its designs are too many and too small to enrol one by one, so they count as one type."""
    if not _matching(folder, "*/bonafide"):
        return []
    return [
        Entry(
            path,
            is_attack,
            path.parts[-3] if is_attack else None,
            path.stem,
            fold=path.relative_to(folder).parts[0],
            rectified=rectified,
            condition=path.parent.name,
            edited=_altered(path) if is_attack and rectified else None,
        )
        for pattern, is_attack in (("*/bonafide/*/*-*.jpg", False), ("*/attack/*/*/*-*.jpg", True))
        for path in _matching(folder, pattern)
    ]


def read_idnet(folder: Path, *, frames_fps: float | None = None, rectified: bool = False) -> list[Entry]:
    return [
        entry
        for genuine in _matching(folder, "positive", "*/positive", "*/*/positive")
        if (frauds := _matching(genuine.parent, "fraud[1-6]_*"))
        for part in (genuine, *frauds)
        for entry in _idnet_part(part)
    ]


def _idnet_part(part: Path) -> Iterator[Entry]:
    design, species = part.parent.name, part.name.partition("_")[2] or None
    boxes: dict[str, Box | None] = {}
    for file in _matching(part.parent, f"meta/**/*_{species}.json"):
        with annotation(file) as records:
            boxes |= {Path(name).stem: _idnet_box(record) for name, record in records.items()}
    for path in find_pictures(part):
        holder = f"{design}/{path.stem.partition('_fake_')[0]}"
        edited = _as_fractions(path, box) if (box := boxes.get(path.stem)) else None
        yield Entry(path, bool(species), species, holder, design, rectified=True, edited=edited)


def _idnet_box(record: dict[str, Any]) -> Box | None:
    changed = record.get("des") or record.get("src") or {}
    if not (box := changed.get("bbox") or changed.get("region", {}).get("bbox")):
        return None
    left, top, right, bottom = map(float, box)
    return left, top, right, bottom


def _altered(path: Path) -> Box | None:
    """The largest altered region. It is in the picture's frame, and so of use only if that is the card."""
    if not path.with_suffix(".json").exists():
        return None
    with annotation(path.with_suffix(".json")) as note:
        boxes = [
            rectangle_of(region["shape_attributes"])
            for region in note.get("regions", [])
            if region.get("region_attributes", {}).get("region_provenance") == "altered"
        ]
        largest = max(boxes, key=lambda box: (box[2] - box[0]) * (box[3] - box[1]), default=None)
    return _as_fractions(path, largest) if largest else None


def _as_fractions(path: Path, box_px: Box) -> Box | None:
    """None for a damaged picture, which gets its error when it is judged."""
    try:
        with Image.open(path) as header:  # decoding each picture only to list a dataset would take hours
            width, height = header.size
    except (OSError, Image.DecompressionBombError):
        return None
    left, top, right, bottom = box_px
    return left / width, top / height, right / width, bottom / height


def _matching(folder: Path, *patterns: str) -> list[Path]:
    """Unlike a shell's, Python's `*` matches hidden files, such as the `._` twins that a Mac leaves."""
    return [
        path
        for pattern in patterns
        for path in sorted(folder.glob(pattern))
        if not any(re.fullmatch(SYSTEM_NAMES, part.lower()) for part in path.relative_to(folder).parts)
    ]


def _captures(clip: Path, frames_fps: float | None) -> list[Path]:
    """With a frame rate the folder is one clip, and otherwise each of its frames is a photo."""
    return [clip] if frames_fps else find_pictures(clip)
