"""Real pictures of documents with their publishers' outlines: MIDV-500, DLC-2021 and SIDTD."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from tiltproof.arrays import Box, Corners, Rgb
from tiltproof.datasets.annotations import annotation, read_via
from tiltproof.errors import TiltproofError
from tiltproof.media import read_photo
from tiltproof.simulate.motion import Recording

DLC_FPS = 10
DLC_PICTURES = "images/*/*/[!.]*.jpg"

# Designs that the shipped networks never saw. MIDV-500's 22 and DLC-2021's est_id are one design.
HELD_OUT_TYPES = frozenset({"04", "22", "41", "est_id", "lva_passport"})

# Model-labelled, from the mean of each type's rectified frames. Where a photo has no visible border,
# the box is the head and shoulders.
PORTRAITS: dict[str, Box] = {
    "02": (0.04, 0.285, 0.27, 0.745),
    "04": (0.67, 0.23, 0.945, 0.75),
    "10": (0.02, 0.32, 0.34, 0.945),
    "22": (0.045, 0.17, 0.335, 0.76),
    "26": (0.035, 0.28, 0.295, 0.765),
    "33": (0.7, 0.08, 0.97, 0.615),
    "34": (0.04, 0.2, 0.29, 0.645),
    "41": (0.03, 0.27, 0.28, 0.7),
    "43": (0.07, 0.37, 0.305, 0.81),
    "44": (0.03, 0.22, 0.385, 0.94),
    "alb_id": (0.06, 0.16, 0.31, 0.66),
    "aze_passport": (0.055, 0.18, 0.28, 0.58),
    "est_id": (0.04, 0.16, 0.34, 0.76),
    "fin_id": (0.7, 0.42, 0.97, 0.94),
    "lva_passport": (0.03, 0.23, 0.29, 0.7),
    "rus_internalpassport": (0.06, 0.22, 0.325, 0.7),
    "svk_id": (0.03, 0.23, 0.33, 0.8),
}


@dataclass(frozen=True)
class OutlinedFrame:
    path: Path
    dataset: str
    document_type: str
    corners_xy: Corners

    def load(self) -> Rgb:
        return read_photo(self.path)


def data_root() -> Path:
    return Path(os.environ.get("TILTPROOF_DATA", "../shared/data"))


def read_phone_frames(root: Path) -> list[OutlinedFrame]:
    return [*read_midv_500(root / "midv-500"), *read_dlc_2021(root / "dlc-2021")]


def read_midv_500(folder: Path) -> Iterator[OutlinedFrame]:
    """An excerpt: `images/<type number>_<n>.jpg`, with all corners in `quads.json`."""
    with annotation(folder / "quads.json") as quads:
        corners = {name: np.array(quads[name], float) for name in sorted(quads)}
    for name, corners_xy in corners.items():
        yield OutlinedFrame(folder / "images" / name, "midv-500", name.split("_")[0], corners_xy)


def read_dlc_2021(folder: Path) -> Iterator[OutlinedFrame]:
    for path in sorted(folder.glob(DLC_PICTURES)):
        document_type = path.parts[-3]
        yield OutlinedFrame(path, "dlc-2021", document_type, _dlc_corners(path.parent)[path.name])


def read_hand_motion(folder: Path) -> list[Recording]:
    """The motion of each DLC-2021 clip. One picture of it must be there, to give its size."""
    recordings = []
    for clip, path in {path.parent: path for path in sorted(folder.glob(DLC_PICTURES))}.items():
        corners = list(_dlc_corners(clip).values())
        recordings.append(Recording.of("/".join(clip.parts[-2:]), corners, _size_wh(path), DLC_FPS))
    if not recordings:
        raise TiltproofError("unknown_layout", f"{folder} holds no DLC-2021 'images' and 'annotations'.")
    return recordings


def read_sidtd(folder: Path) -> Iterator[OutlinedFrame]:
    """The untouched templates, each of which fills its picture."""
    for path in sorted(folder.glob("templates/Images/reals/[!.]*.jpg")):
        corners_xy = np.array([[0, 0], [1, 0], [1, 1], [0, 1]]) * _size_wh(path) - 0.5
        yield OutlinedFrame(path, "sidtd", path.stem.rpartition("_")[0], corners_xy)


def _size_wh(path: Path) -> tuple[int, int]:
    height, width, _ = read_photo(path).shape
    return width, height


def _dlc_corners(clip: Path) -> dict[str, Corners]:
    """By picture name, in order."""
    project = clip.parents[2] / "annotations" / clip.parent.name / f"{clip.name}.json"
    shapes = {name: fields["doc_quad"] for name, fields in read_via(project).items() if "doc_quad" in fields}
    return {
        name: np.column_stack([shapes[name]["all_points_x"], shapes[name]["all_points_y"]]).astype(float)
        for name in sorted(shapes)
    }
