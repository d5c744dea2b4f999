"""Finds identity documents in a picture.

A locator proposes rough boxes. An outliner looks closely at each, says whether it is a document, fits its
four sides and places its portrait. A reader tells from the lettering whether it is mirrored.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from tiltproof.arrays import Array, Box, Corners, Rgb
from tiltproof.document.canvas import homography_between, outline, project
from tiltproof.document.finder_views import (
    CELL_PX,
    CLOSE_UP_CORNERS,
    CLOSE_UP_WH,
    ORDERS,
    PAGE_WH,
    UNIT_SQUARE,
    Picture,
    lettering,
    standardised,
)
from tiltproof.onnx_sessions import open_session

MODELS = Path(__file__).with_name("models")

# The picture's longer side for each pass of the locator, which knows documents 27 to 116 px wide.
SEARCH_SIDES_PX = (384, 192, 96)
LOCATOR_STRIDE_PX = 32
MIN_HEAT = 0.2
MAX_PROPOSALS = 4
MIN_CONFIDENCE = 0.5
HOPELESS_LOGIT = -3.0
# The outliner looks again at its own answer until that stops moving.
MAX_APPROACHES = 3
SETTLED_IOU = 0.93
# A false second document sends an honest user back, so it takes more evidence than the first.
MIN_SECOND_HEAT = 0.5
MIN_SECOND_CONFIDENCE = 0.97
# Two outlines are of one thing if this much of the smaller lies in the larger.
MAX_OVERLAP = 0.3
# Log odds against a mirror image, and the weight of the reader's logits against the outliner's.
MIRROR_PENALTY = 1.5
READER_WEIGHT = 12.0
# The corner order for each of the reader's classes.
FLIP_ORDERS = [0, 4, 6, 2]


@dataclass(frozen=True)
class Detection:
    """Corners run anticlockwise in a mirrored picture, and may lie outside it. A back has no portrait."""

    corners_xy: Corners
    confidence: float
    portrait: Box | None


@dataclass(frozen=True)
class _Look:
    """The outliner's answer, in pixels of the picture. `order_logits` are for ORDERS of `corners_xy`."""

    corners_xy: Corners
    portrait_xy: Corners
    document_logit: float
    portrait_logit: float
    order_logits: Array


def find_documents(rgb: Rgb) -> list[Detection]:
    """Every document in the picture, best first."""
    picture = Picture(rgb)
    documents: list[Detection] = []
    for heat, box_xy in propose(picture):
        if documents and heat < MIN_SECOND_HEAT:
            break
        if any(_overlap(box_xy, found.corners_xy) > MAX_OVERLAP for found in documents):
            continue
        document = _examine(picture, box_xy)
        if (
            document
            and document.confidence >= (MIN_SECOND_CONFIDENCE if documents else MIN_CONFIDENCE)
            and all(_overlap(document.corners_xy, found.corners_xy) <= MAX_OVERLAP for found in documents)
        ):
            documents.append(document)
    return documents


def find_portrait(card_rgb: Rgb) -> Box | None:
    """The main portrait on a card that fills the picture, as fractions of that picture."""
    picture = Picture(card_rgb)
    corners_xy = outline(*picture.size_wh)
    width, height = picture.size_wh
    wide_xy = corners_xy[ORDERS[int(height > width)]]
    return _portrait([_look(picture, wide_xy[ORDERS[order]]) for order in (0, 4)], corners_xy)


def propose(picture: Picture, min_heat: float = MIN_HEAT) -> list[tuple[float, Corners]]:
    """Rough boxes and their heat, hottest first."""
    peaks = [peak for side_px in SEARCH_SIDES_PX for peak in _peaks(picture, side_px, min_heat)]
    kept: list[tuple[float, Corners]] = []
    for heat, box_xy in sorted(peaks, key=lambda peak: -peak[0]):
        if len(kept) < MAX_PROPOSALS and all(_iou(box_xy, other_xy) < 0.6 for _, other_xy in kept):
            kept.append((heat, box_xy))
    return kept


def _peaks(picture: Picture, side_px: int, min_heat: float) -> Iterator[tuple[float, Corners]]:
    scale = side_px / max(picture.size_wh)
    scaled_wh = scale * np.array(picture.size_wh)
    width, height = (
        np.ceil(np.maximum(scaled_wh, 128) / LOCATOR_STRIDE_PX - 1e-6).astype(int) * LOCATOR_STRIDE_PX
    )
    origin_xy = ((width, height) - scaled_wh) // 2
    source_xy = outline(*picture.size_wh)
    view = picture.view(source_xy, UNIT_SQUARE * scaled_wh + origin_xy - 0.5, (width, height))
    (cells,) = _run("locator", standardised(view))
    heat = _sigmoid(cells[0])
    is_peak = (heat >= min_heat) & (heat == cv2.dilate(heat, np.ones((3, 3), np.uint8)))
    for row, column in np.argwhere(is_peak):
        offset_xy, log_size, (cosine, sine) = cells[1:, row, column].reshape(3, 2)
        turn = cv2.getRotationMatrix2D((0, 0), np.degrees(np.arctan2(sine, cosine)) / 2, 1)[:, :2]
        box_cells = (
            ((UNIT_SQUARE - 0.5) * np.exp(log_size)) @ turn + (column + 0.5, row + 0.5) + 2 * offset_xy
        )
        yield float(heat[row, column]), (CELL_PX * box_cells - origin_xy) / scale - 0.5


def _examine(picture: Picture, box_xy: Corners) -> Detection | None:
    rough_xy = box_xy
    for _ in range(MAX_APPROACHES):
        look = _look(picture, rough_xy)
        if look.document_logit < HOPELESS_LOGIT or not _is_convex(look.corners_xy):
            return None
        settled = _iou(look.corners_xy, rough_xy) > SETTLED_IOU
        rough_xy = look.corners_xy[ORDERS[look.order_logits.argmax()]]
        if settled:
            break
    # The outliner errs differently on flipped views, so their median is better than any one.
    looks = [_flipped_look(picture, rough_xy, ORDERS[order]) for order in FLIP_ORDERS]
    corners_xy = np.median([look.corners_xy for look in looks], 0)
    if not _is_convex(corners_xy):
        return None

    page = picture.view(corners_xy, outline(*PAGE_WH), PAGE_WH)
    (flip_logits,) = _run("reader", lettering(cv2.cvtColor(page, cv2.COLOR_RGBA2GRAY)))
    flip_logits = flip_logits.reshape(4, -1).mean(1)
    layout_logits = np.mean([look.order_logits[FLIP_ORDERS] for look in looks], 0)
    choices = corners_xy[ORDERS[FLIP_ORDERS]]
    mirrored = np.array([cv2.contourArea(choice.astype(np.float32), oriented=True) < 0 for choice in choices])
    corners_xy = choices[np.argmax(layout_logits + READER_WEIGHT * flip_logits - MIRROR_PENALTY * mirrored)]
    confidence = _sigmoid(np.mean([look.document_logit for look in looks]))
    return Detection(corners_xy, float(confidence), _portrait(looks, corners_xy))


def _look(picture: Picture, rough_xy: Corners) -> _Look:
    view = picture.view(rough_xy, CLOSE_UP_CORNERS, CLOSE_UP_WH)
    corners_xy, portrait_ltrb, logits = _run("outliner", standardised(view))
    portrait_xy = portrait_ltrb[[0, 1, 2, 1, 2, 3, 0, 3]].reshape(4, 2)
    to_picture = homography_between(CLOSE_UP_CORNERS, rough_xy)
    return _Look(
        project(to_picture, corners_xy), project(to_picture, portrait_xy), logits[0], logits[1], logits[2:]
    )


def _flipped_look(picture: Picture, rough_xy: Corners, flip: Array) -> _Look:
    """Look at a flipped view, and flip the answer back."""
    look = _look(picture, rough_xy[flip])
    same_orders = [ORDERS.tolist().index(flip[order].tolist()) for order in ORDERS]
    return replace(look, corners_xy=look.corners_xy[flip], order_logits=look.order_logits[same_orders])


def _portrait(looks: list[_Look], corners_xy: Corners) -> Box | None:
    if np.mean([look.portrait_logit for look in looks]) < 0:
        return None
    to_card = homography_between(corners_xy, UNIT_SQUARE)
    sorted_xy = np.mean([np.sort(project(to_card, look.portrait_xy), 0) for look in looks], 0)
    left, top, right, bottom = sorted_xy.reshape(2, 2, 2).mean(1).ravel().clip(0, 1).tolist()
    return (left, top, right, bottom) if left < right and top < bottom else None


def _is_convex(corners_xy: Corners) -> bool:
    contour = corners_xy.astype(np.float32)
    return bool(np.isfinite(contour).all() and cv2.isContourConvex(contour) and cv2.contourArea(contour) > 1)


def _areas(first_xy: Corners, second_xy: Corners) -> tuple[float, float, float]:
    """Of each, and of what they share."""
    first, second = first_xy.astype(np.float32), second_xy.astype(np.float32)
    return cv2.contourArea(first), cv2.contourArea(second), cv2.intersectConvexConvex(first, second)[0]


def _overlap(first_xy: Corners, second_xy: Corners) -> float:
    first, second, shared = _areas(first_xy, second_xy)
    return shared / max(min(first, second), 1e-9)


def _iou(first_xy: Corners, second_xy: Corners) -> float:
    first, second, shared = _areas(first_xy, second_xy)
    return shared / max(first + second - shared, 1e-9)


def _sigmoid(logits: Any) -> Any:
    return 0.5 + 0.5 * np.tanh(logits / 2)


def _run(network: str, view: Array) -> list[Array]:
    return [output[0] for output in _session(network).run(None, {"views": view[None]})]


@cache
def _session(network: str) -> Any:
    return open_session((MODELS / f"{network}.onnx").read_bytes())
