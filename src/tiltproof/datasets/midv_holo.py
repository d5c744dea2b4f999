"""MIDV-Holo and MIDV-DynAttack: `<tree>/origins/<kind>/<clip>` and `<tree>/fraud/<species>/<kind>/<clip>`."""

import logging
import os
import re
import statistics
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from tiltproof.arrays import Corners
from tiltproof.datasets.annotations import annotation
from tiltproof.datasets.labels import means_attack
from tiltproof.datasets.manifest import Entry
from tiltproof.datasets.species import DYNATTACK_SPECIES, GROUP_OF
from tiltproof.errors import TiltproofError
from tiltproof.media.folders import SYSTEM_NAMES, VIDEO_SUFFIXES, find_pictures

log = logging.getLogger(__name__)

CLIP_NAME = re.compile(r"(?P<holder>(?P<kind>id|psp)\d\d_\d\d)_\d\d")
DOCUMENT_TYPES = {"id": "ID", "psp": "passport"}
GENUINE, FRAUD = "origins", "fraud"

# A clip found in several trees is read from the first here. A tree of another name ranks with `images`.
TREES = ("images", "video", "videos", "rectified", "cropped")

# Corners, and pictures with the print subtracted.
NOT_CAPTURES = frozenset({"markup", "cropped_sub"})

HOLO_FPS, DYNATTACK_FPS = 5.0, 15.0

# A clip lasts about 9 s: 45 frames at one rate and 135 at the other. This is their geometric mean.
MOST_FRAMES_AT_HOLO_FPS = 78


@dataclass(frozen=True)
class _Clip:
    path: Path
    name: re.Match[str]
    tree: Path
    species: str | None
    pictures: int  # 0 for a video

    @property
    def rank(self) -> int:
        return TREES.index(self.tree.name) if self.tree.name in TREES else 0

    @property
    def is_crop(self) -> bool:
        return self.tree.name == "cropped"

    @property
    def is_rectified(self) -> bool:
        return self.is_crop or self.tree.name == "rectified"

    @property
    def markup(self) -> Path | None:
        folder = self.tree.parent / "markup" / self.path.relative_to(self.tree)
        return folder if self.pictures and not self.is_rectified and folder.is_dir() else None


def read_midv_holo(folder: Path, *, frames_fps: float | None = None, rectified: bool = False) -> list[Entry]:
    """The clips under a release, one of its trees or a part of one; none if the layout is another."""
    if any(child.name != GENUINE and means_attack(child.name) is False for child in folder.iterdir()):
        return []  # a folder per class, though some of its clips may come from here
    found = []
    for path, name, pictures in _named_clips(folder.absolute()):
        place = _tree_and_species(path)
        if place is None:
            return []
        found.append(_Clip(path, name, *place, pictures))

    clips = _one_of_each(found)
    trees = dict.fromkeys(clip.tree for clip in clips if clip.pictures)
    rates = {
        tree: frames_fps or _guessed_rate([clip for clip in clips if clip.tree == tree]) for tree in trees
    }
    return [
        Entry(
            path=clip.path,
            is_attack=clip.species is not None,
            species=clip.species,
            holder=clip.name["holder"],
            document_type=DOCUMENT_TYPES[clip.name["kind"]],
            frames_fps=(rates[clip.tree] or _published_rate(clip)) if clip.pictures else None,
            rectified=rectified or clip.is_rectified,
            region_only=clip.is_crop,
            markup=clip.markup,
        )
        for clip in clips
    ]


def read_corners(entry: Entry) -> list[Corners | None]:
    """The annotated corners in each picture of a clip, in order; None where there are none."""
    if entry.markup is None:
        raise TiltproofError("usage", f"{entry.path} has no markup.")
    return [_read_quad(entry.markup / f"{picture.name}.json") for picture in find_pictures(entry.path)]


def _read_quad(path: Path) -> Corners | None:
    if not path.exists():
        return None
    with annotation(path) as markup:
        templates = markup["document"]["templates"].values()
        quads = [np.array(template["template_quad"], float).reshape(4, 2) for template in templates]
    return quads[0] if quads else None


def _named_clips(folder: Path) -> Iterator[tuple[Path, re.Match[str], int]]:
    """Each clip's path, name and number of pictures. Links are followed, as they often join the two sets."""
    for parent, folders, files in os.walk(folder, followlinks=True):
        here = Path(parent)
        folders[:] = sorted(
            name
            for name in folders
            if name not in NOT_CAPTURES and not re.fullmatch(SYSTEM_NAMES, name.lower())
        )
        folder_name = CLIP_NAME.fullmatch(here.name)
        if folder_name and (pictures := find_pictures(here)):
            yield here, folder_name, len(pictures)
            continue
        for video in sorted(here / file for file in files if not file.startswith(".")):
            name = CLIP_NAME.fullmatch(video.stem) or folder_name
            if name and re.fullmatch(VIDEO_SUFFIXES, video.suffix.lower()):
                yield video, name, 0


def _tree_and_species(clip: Path) -> tuple[Path, str | None] | None:
    levels = (above for above in clip.parents if not CLIP_NAME.fullmatch(above.name))
    folder = next(above for above in levels if above.name not in DOCUMENT_TYPES.values())
    if folder.name == GENUINE:
        return folder.parent, None
    if folder.parent.name == FRAUD:
        return folder.parent.parent, folder.name
    return (folder.parent, folder.name) if folder.name in GROUP_OF else None


def _one_of_each(clips: list[_Clip]) -> list[_Clip]:
    if derived := [clip.tree for clip in clips if clip.tree.name in NOT_CAPTURES]:
        raise TiltproofError("unknown_layout", f"{derived[0]} holds no captures. Use a tree beside it.")
    chosen: dict[tuple[str | None, str], _Clip] = {}
    for clip in sorted(clips, key=lambda clip: clip.rank):
        chosen.setdefault((clip.species, clip.name[0]), clip)
    # Crops among whole documents would give their label away.
    kept = [clip for clip in chosen.values() if not clip.is_crop] or list(chosen.values())
    for tree in sorted({clip.tree for clip in clips} - {clip.tree for clip in kept}):
        log.warning("%s is left out in favour of another tree. Give its own path to use it.", tree)
    return kept


def _published_rate(clip: _Clip) -> float:
    is_holo_release = clip.markup is not None or (clip.path / "list.lst").exists()
    return HOLO_FPS if is_holo_release and not clip.is_rectified else DYNATTACK_FPS


def _guessed_rate(clips: list[_Clip]) -> float | None:
    """Only a rectified tree of MIDV-Holo clips could come from either release. None for any other."""
    tree = clips[0].tree
    if tree.name != "rectified" or any(clip.species in DYNATTACK_SPECIES for clip in clips):
        return None
    is_short = statistics.median(clip.pictures for clip in clips) <= MOST_FRAMES_AT_HOLO_FPS
    fps = HOLO_FPS if is_short else DYNATTACK_FPS
    log.warning("%s is read at %g fps, going by its clips' length. --frames states the rate.", tree, fps)
    return fps
