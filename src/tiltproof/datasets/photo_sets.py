"""The public photo datasets, as they are published. Each reader gives no entries for another layout."""

import json
import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

from PIL import Image

from tiltproof.arrays import Box
from tiltproof.datasets.manifest import Entry
from tiltproof.datasets.via import read_via, rectangle_of
from tiltproof.media.folders import find_pictures

DLC_SPECIES = {"or": None, "cc": "colour_copy", "cg": "grey_copy", "re": "screen"}


def read_dlc(folder: Path, *, frames_fps: float | None = None, rectified: bool = False) -> list[Entry]:
    clips = (path for depth in ("", "*/") for path in sorted(folder.glob(f"{depth}images/*/[0-9][0-9].*")))
    return [
        Entry(
            capture,
            bool(species),
            species,
            f"{clip.parent.name}_{found[1]}",
            clip.parent.name,
            frames_fps=frames_fps,
        )
        for clip in clips
        if (found := re.fullmatch(rf"(\d\d)\.({'|'.join(DLC_SPECIES)})\d+", clip.name))
        for species in [DLC_SPECIES[found[2]]]
        for capture in _captures(clip, frames_fps)
    ]


def read_midv_500(folder: Path, *, frames_fps: float | None = None, rectified: bool = False) -> list[Entry]:
    """MIDV-2019 too. Each type is one specimen, and nothing is an attack."""
    types = (path.parent for path in sorted([*folder.glob("*/ground_truth"), *folder.glob("ground_truth")]))
    return [
        Entry(capture, False, None, kind.name, kind.name, frames_fps=frames_fps, condition=clip.name)
        for kind in types
        for clip in sorted(kind.glob("images/[A-Z][A-Z]"))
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
        for item in sorted(folder.glob("images/*/[0-9][0-9]*"))
        if len(item.stem) == 2 and (folder / "annotations").is_dir()
        for capture in (_captures(item, frames_fps) if item.is_dir() else [item])
    ]


def read_sidtd(folder: Path, *, frames_fps: float | None = None, rectified: bool = False) -> list[Entry]:
    """The templates. A fake belongs to the holder that it was made from, whatever its name says."""
    root = folder / "templates" if (folder / "templates").is_dir() else folder
    entries = [
        Entry(path, False, None, path.stem, path.stem.rpartition("_")[0], rectified=True)
        for path in sorted(root.glob("Images/reals/*_[0-9][0-9].jpg"))
    ]
    fields_of = cache(lambda kind: read_via(root / "Annotations/reals" / f"{kind}.json"))
    for path in sorted(root.glob("Images/fakes/*_fake_*.jpg")):
        made = json.loads((root / "Annotations/fakes" / f"{path.stem}.json").read_bytes())
        holder = Path(made["src"]).stem
        kind, _, number = holder.rpartition("_")
        shape = fields_of(kind).get(f"{number}.jpg", {}).get(made["field"])
        box = _as_fractions(path, rectangle_of(shape)) if shape else None
        entries.append(Entry(path, True, made["ctype"].lower(), holder, kind, rectified=True, edited=box))
    return entries


def read_fantasyid(folder: Path, *, frames_fps: float | None = None, rectified: bool = False) -> list[Entry]:
    """Its designs are too many and too small to enrol one by one, so they count as one type."""
    if not any(folder.glob("*/bonafide")):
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
        for path in sorted(folder.glob(pattern))
    ]


def read_idnet(folder: Path, *, frames_fps: float | None = None, rectified: bool = False) -> list[Entry]:
    places = (path.parent for depth in ("", "*/", "*/*/") for path in sorted(folder.glob(f"{depth}positive")))
    return [entry for place in places if any(place.glob("fraud[1-6]_*")) for entry in _idnet_design(place)]


def _idnet_design(place: Path) -> Iterator[Entry]:
    for part in [place / "positive", *sorted(place.glob("fraud[1-6]_*"))]:
        species = part.name.partition("_")[2] or None
        made = {
            Path(name).stem: record
            for file in place.glob(f"meta/**/*_{species}.json")
            for name, record in json.loads(file.read_bytes()).items()
        }
        for path in find_pictures(part):
            holder = f"{place.name}/{path.stem.partition('_fake_')[0]}"
            box = _idnet_box(made.get(path.stem, {}))
            edited = _as_fractions(path, box) if box else None
            yield Entry(path, bool(species), species, holder, place.name, rectified=True, edited=edited)


def _idnet_box(record: dict[str, Any]) -> Box | None:
    changed = record.get("des") or record.get("src") or {}
    box: Box | None = changed.get("bbox") or changed.get("region", {}).get("bbox")
    return box


def _altered(path: Path) -> Box | None:
    """The largest altered region. It is in the picture's frame, and so of use only if that is the card."""
    note = path.with_suffix(".json")
    regions = json.loads(note.read_bytes()).get("regions", []) if note.exists() else []
    boxes = [
        rectangle_of(region["shape_attributes"])
        for region in regions
        if region.get("region_attributes", {}).get("region_provenance") == "altered"
    ]
    return _as_fractions(path, max(boxes, key=lambda b: (b[2] - b[0]) * (b[3] - b[1]))) if boxes else None


def _as_fractions(path: Path, box_px: Box) -> Box:
    with Image.open(path) as picture:
        width, height = picture.size
    left, top, right, bottom = box_px
    return left / width, top / height, right / width, bottom / height


def _captures(clip: Path, frames_fps: float | None) -> list[Path]:
    """With a frame rate the folder is one clip, and otherwise each of its frames is a photo."""
    return [clip] if frames_fps else find_pictures(clip)
