"""The document finder's accuracy and speed on real frames and simulated scenes.

python benchmarks/finder.py [TYPE ...]

The types default to those held out of training. A frame with no document found counts as IoU 0.
"""

import json
import sys
import time
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from tiltproof.arrays import Box, Corners, Rgb
from tiltproof.datasets.outlines import HELD_OUT_TYPES, PORTRAITS, OutlinedFrame, data_root, read_phone_frames
from tiltproof.document.canvas import homography_between, outline
from tiltproof.document.finder import find_documents, find_portrait
from tiltproof.document.finder_views import ORDERS, UNIT_SQUARE
from tiltproof.simulate.backgrounds import draw_background
from tiltproof.simulate.documents import draw_document

# MIDV-Holo's portraits, model-labelled on one frame of each design.
HANDHELD_PORTRAIT = (0.06, 0.22, 0.305, 0.68)
RECTIFIED_PORTRAITS = {
    "psp01": (0.05, 0.2, 0.3, 0.68),
    "psp02": (0.05, 0.23, 0.3, 0.71),
    "psp04": (0.01, 0.225, 0.295, 0.725),
    "psp05": (0.01, 0.215, 0.305, 0.72),
}


@dataclass(frozen=True)
class Case:
    rgb: Rgb
    corners_xy: Corners
    portrait: Box | None


def iou(first_xy: Corners, second_xy: Corners) -> float:
    first, second = first_xy.astype(np.float32), second_xy.astype(np.float32)
    shared, _ = cv2.intersectConvexConvex(first, second)
    return shared / (cv2.contourArea(first) + cv2.contourArea(second) - shared)


def box_iou(found: Box | None, true: Box | None) -> float:
    if found is None or true is None:
        return float(found is true)
    return iou(*(np.array(box)[[0, 1, 2, 1, 2, 3, 0, 3]].reshape(4, 2) * 1000 for box in (found, true)))


def report(name: str, cases: Iterable[Case]) -> None:
    rows = []
    for case in cases:
        started = time.thread_time()
        documents = find_documents(case.rgb)
        milliseconds = 1000 * (time.thread_time() - started)
        overlap = good = portrait = 0.0
        if documents:
            best = documents[0]
            overlap = iou(best.corners_xy, case.corners_xy)
            in_order = np.linalg.norm(best.corners_xy[ORDERS] - case.corners_xy, axis=2).sum(1).argmin() == 0
            good = overlap > 0.9 and in_order
            portrait = box_iou(best.portrait, case.portrait)
        rows.append((overlap, good, not documents, len(documents) > 1, portrait, milliseconds))
    overlaps, goods, missed, several, portraits, times = np.array(rows, float).T
    print(
        f"| {name} | {len(rows)} | {overlaps.mean():.4f} | {goods.sum():.0f} ({goods.mean():.1%}) "
        f"| {missed.sum():.0f} | {several.sum():.0f} | {portraits.mean():.2f} | {np.median(times):.0f} |"
    )


def real(frame: OutlinedFrame) -> Case:
    return Case(frame.load(), frame.corners_xy, PORTRAITS[frame.document_type])


def turned(case: Case, quarters: int) -> Case:
    for _ in range(quarters):
        x, y = case.corners_xy.T
        corners_xy = np.stack([case.rgb.shape[0] - 1 - y, x], 1)
        case = Case(cv2.rotate(case.rgb, cv2.ROTATE_90_CLOCKWISE), corners_xy, case.portrait)
    return case


def mirrored(case: Case) -> Case:
    return Case(cv2.flip(case.rgb, 1), case.corners_xy * (-1, 1) + (case.rgb.shape[1] - 1, 0), case.portrait)


def corner_cut_off(case: Case) -> Case:
    """The picture ends a twentieth of the document's width inside its rightmost corner."""
    x = case.corners_xy[:, 0]
    return Case(case.rgb[:, : int(x.max() - np.ptp(x) / 20)].copy(), case.corners_xy, case.portrait)


def beside_document(case: Case) -> Rgb:
    """The taller of the strips above and below the document."""
    top, bottom = int(case.corners_xy[:, 1].min()), int(case.corners_xy[:, 1].max())
    return max(case.rgb[: max(top, 0)], case.rgb[bottom:], key=len)


def side_by_side(first: Case, second: Case) -> Rgb:
    return np.hstack(
        [cv2.resize(case.rgb, (1080, 1920), interpolation=cv2.INTER_AREA) for case in (first, second)]
    )


def simulated(seed: int, back: bool) -> Case:
    """A drawn document at any angle, 15% to 90% as wide as the picture's shorter side."""
    rng = np.random.default_rng(seed)
    size_wh = (1280, 720) if seed % 2 else (720, 1280)
    width = 720 * rng.uniform(0.15, 0.9)
    printed = draw_document(seed, seed, back=back)
    card_wh = round(width), round(width * printed.size_mm[1] / printed.size_mm[0])
    card = cv2.resize(printed.rgb, card_wh, interpolation=cv2.INTER_AREA)
    turn = cv2.getRotationMatrix2D((0, 0), rng.uniform(0, 360), 1)[:, :2]
    corners_xy = ((UNIT_SQUARE - 0.5 + rng.normal(0, 0.02, (4, 2))) * card_wh) @ turn
    corners_xy += np.divide(size_wh, 2) + rng.uniform(-0.4, 0.4, 2) * (np.array(size_wh) - width)
    scene = draw_background(rng, size_wh)
    matrix = homography_between(outline(*card_wh), corners_xy)
    cv2.warpPerspective(card, matrix, size_wh, dst=scene, borderMode=cv2.BORDER_TRANSPARENT)
    return Case(scene, corners_xy, printed.portrait)


def count(name: str, answers: list[bool]) -> None:
    print(f"| {name} | {sum(answers)} of {len(answers)} |")


def finds_rectified_portrait(path: Path) -> bool:
    with Image.open(path) as picture:
        found = find_portrait(np.asarray(picture.convert("RGB")))
    return box_iou(found, RECTIFIED_PORTRAITS[path.parent.name[:5]]) > 0.7


def main() -> None:
    cv2.setNumThreads(1)
    root, types = data_root(), set(sys.argv[1:]) or HELD_OUT_TYPES
    if not root.is_dir():
        sys.exit(f"No real data at {root}: set TILTPROOF_DATA.")
    frames = [frame for frame in read_phone_frames(root) if frame.document_type in types]
    cases = [real(frame) for frame in frames]
    handheld = root / "midv-holo/handheld"
    estimates = json.loads((handheld / "quads_estimated.json").read_bytes())
    clip = [
        OutlinedFrame(next(handheld.rglob(name)), "", "", np.array(quad)) for name, quad in estimates.items()
    ]

    print("| Pictures | Count | Mean IoU | IoU > 0.9, right order | None | Several | Portrait IoU | CPU ms |")
    print("|---" * 8 + "|")
    report("Real, all", cases)
    for dataset, document_type in sorted({(frame.dataset, frame.document_type) for frame in frames}):
        chosen = (
            case for case, frame in zip(cases, frames, strict=True) if frame.document_type == document_type
        )
        report(f"Real, {dataset} {document_type}", chosen)
    report("Real, turned 90, 180, 270", (turned(case, quarters) for case in cases for quarters in (1, 2, 3)))
    report("Real, mirrored", map(mirrored, cases))
    report("Real, a corner cut off", map(corner_cut_off, cases))
    report(
        "Real, MIDV-Holo hand-held",
        (Case(frame.load(), frame.corners_xy, HANDHELD_PORTRAIT) for frame in clip),
    )
    report("Simulated fronts", (simulated(seed, back=False) for seed in range(150)))
    report("Simulated backs", (simulated(seed, back=True) for seed in range(150, 200)))

    print("\n| Question | Right |\n|---|---|")
    count("Real, no document", [not find_documents(beside_document(case)) for case in cases])
    backgrounds = (draw_background(np.random.default_rng(seed), (1280, 720)) for seed in range(100))
    count("Simulated, no document", [not find_documents(rgb) for rgb in backgrounds])
    pairs = map(side_by_side, cases, cases[::-1])
    count("Real, two frames side by side", [len(find_documents(rgb)) == 2 for rgb in pairs])
    paths = (root / "midv-holo/rectified").rglob("*.jpg")
    count("Real, MIDV-Holo rectified: portrait IoU > 0.7", list(map(finds_rectified_portrait, paths)))


if __name__ == "__main__":
    main()
