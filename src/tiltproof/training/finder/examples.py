"""One labelled example for each of the finder's networks."""

import cv2
import numpy as np

from tiltproof.arrays import Array, Box, Corners, Rgb
from tiltproof.document.canvas import homography_between, project
from tiltproof.document.finder_views import (
    CELL_PX,
    CLOSE_UP_CORNERS,
    CLOSE_UP_WH,
    ORDERS,
    UNIT_SQUARE,
    lettering,
    sides_px,
    standardised,
)
from tiltproof.simulate.strokes import fill, rectangle
from tiltproof.training.finder.scenes import backdrop, cover, lay_document, paste, photograph, pick
from tiltproof.training.finder.stock import Frame, Stock

REAL_SHARE = 0.2
DOCUMENT_SHARE = 0.85
LOCATOR_WH = (128, 128)
# The locator runs at halving scales, so it need only know documents of these widths. It learns to pass
# over much larger ones, whose parts it could otherwise take for documents.
LOCATOR_WIDTHS_PX = (27, 116)
OVERSIZE_WIDTHS_PX = (170, 420)
PATCH_WH = (96, 64)


def locator_example(rng: np.random.Generator, stock: Stock) -> tuple[Array, ...]:
    """A view, and for each of its cells the heat and the box that the locator should give."""
    choice = rng.random()
    oversize, empty = choice < 0.09, choice > 0.86
    width = np.exp(rng.uniform(*np.log(OVERSIZE_WIDTHS_PX if oversize else LOCATOR_WIDTHS_PX)))
    slack = max(12, 60 - 0.35 * width, 0.4 * width * oversize)
    documents = [] if empty else [_posed(rng, width) + 64 + rng.uniform(-slack, slack, 2)]
    if documents and rng.random() < REAL_SHARE:
        rgba, _ = _real_scene(rng, pick(rng, stock.frames), documents[0], LOCATOR_WH)
    else:
        scene = backdrop(
            rng, stock, LOCATOR_WH, rng.uniform(0.4, 1.6) if empty else float(np.clip(width / 110, 0.55, 1.2))
        )
        if rng.random() < 0.15:
            paste(scene, _decoy(rng, stock), _posed(rng, rng.uniform(30, 90)) + rng.uniform(0, 128, 2), 0.02)
        if documents and rng.random() < 0.25:
            other = _posed(rng, width * rng.uniform(0.85, 1.15)) + rng.uniform(15, 113, 2)
            shared, _ = cv2.intersectConvexConvex(other.astype(np.float32), documents[0].astype(np.float32))
            documents += [other] * (shared == 0)
        for index, corners_xy in enumerate(documents):
            card = pick(rng, stock.cards).rgb
            if index == 0:
                lay_document(rng, stock, scene, card, corners_xy)
            else:  # A sheet or a book under this one could hide the first.
                paste(scene, card, corners_xy, 0.037)
            if rng.random() < 0.3:
                cover(rng, scene, corners_xy)
        rgba = cv2.cvtColor(photograph(rng, scene), cv2.COLOR_RGB2RGBA)
    if len(documents) == 1 and rng.random() < min(0.6, (width / 110) ** 2):
        (left, top), (right, bottom) = documents[0].min(0), documents[0].max(0)
        margins = width * _margins(rng, 0.5) * (-1, -1, 1, 1)
        _crop(rgba, rectangle(*margins + np.array([left, top, right, bottom])))
    elif empty and rng.random() < 0.5:
        _crop(rgba, (UNIT_SQUARE - 0.5) * rng.uniform(40, 130, 2) + 64)
    # A whole picture's statistics differ from those of a piece of it.
    view = standardised(rgba)
    gain, shift = np.exp(rng.normal(0, 0.2)), rng.normal(0, 8)
    contrast = np.diag([gain, gain, gain, 1, 0])[:4]
    contrast[:3, 3:] = shift / 40, 128 * (1 - gain) - 88 * shift / 40
    return cv2.transform(view, contrast), _locator_targets([] if oversize else documents)


def outliner_example(rng: np.random.Generator, stock: Stock) -> tuple[Array, ...]:
    """A close-up; its corners and portrait as seen there; whether each exists, and the corners' order."""
    corners_xy = _misplaced(rng)
    order = pick(rng, (0, 2, 4, 6)) + (rng.random() < 0.1)
    own_xy, choice = corners_xy[ORDERS[order]], rng.random()
    portrait: Box | None = None
    if choice < REAL_SHARE:
        rgba, portrait = _real_scene(rng, pick(rng, stock.frames), own_xy, CLOSE_UP_WH)
    elif choice > 0.92:
        rgba, _ = _real_scene(rng, pick(rng, stock.look_alikes), own_xy, CLOSE_UP_WH)
    else:
        scene, card = backdrop(rng, stock, CLOSE_UP_WH, rng.uniform(0.8, 1.5)), pick(rng, stock.cards)
        if choice < DOCUMENT_SHARE:
            lay_document(rng, stock, scene, card.rgb, own_xy)
            portrait = card.portrait
        elif choice < 0.88:
            lay_document(rng, stock, scene, _decoy(rng, stock), own_xy)
        elif choice < 0.905:  # A part of a document is not a document.
            part_xy = (UNIT_SQUARE - rng.uniform(0.15, 0.85, 2)) * rng.uniform(2.3, 4) + 0.5
            affine = cv2.getAffineTransform(UNIT_SQUARE[:3].astype(np.float32), own_xy[:3].astype(np.float32))
            paste(scene, card.rgb, part_xy @ affine[:, :2].T + affine[:, 2], 0.037)
        if rng.random() < 0.3:
            cover(rng, scene, own_xy)
        rgba = cv2.cvtColor(photograph(rng, scene), cv2.COLOR_RGB2RGBA)
    to_view, framing = homography_between(UNIT_SQUARE, own_xy), rng.random()
    if framing < 0.07:  # A scan, or a card already rectified.
        _crop(rgba, project(to_view, 0.5 + (UNIT_SQUARE - 0.5) * rng.uniform(0.96, 1.02)))
    elif framing < 0.35:
        turn = cv2.getRotationMatrix2D((0, 0), rng.normal(0, 14), 1)[:, :2]
        reach = 0.5 + _margins(rng, 0.6)
        frame_xy = rectangle(*reach * (-1, -1, 1, 1)) * sides_px(corners_xy)
        _crop(rgba, frame_xy @ turn + corners_xy.mean(0))
    portrait_xy = project(to_view, rectangle(*portrait or (0, 0, 1, 1)))
    # Each side of a skewed box lies midway between its two corners.
    portrait_ltrb = np.sort(portrait_xy, 0).reshape(2, 2, 2).mean(1).ravel()
    labels = np.array([choice < DOCUMENT_SHARE, portrait is not None, order])
    return standardised(rgba), corners_xy.astype(np.float32), portrait_ltrb.astype(np.float32), labels


def reader_example(rng: np.random.Generator, stock: Stock) -> tuple[Array, ...]:
    """A patch of a card, and how it was flipped: 1 for left to right, plus 2 for top to bottom."""
    card = pick(rng, stock.real_cards if rng.random() < 0.3 else stock.cards).rgb
    scale_xy = np.exp(rng.normal(0, 0.15) + rng.normal(0, 0.1, 2))
    # Of a few places, the one with the most upright strokes is the likeliest to have lettering.
    places_xy = (rng.uniform((0.1, 0.08), (0.9, 0.92), (3, 2)) * card.shape[1::-1]).astype(int)
    centre_xy = max(places_xy, key=lambda xy: _strokes(card, *xy))
    linear = np.diag(scale_xy) + rng.normal(0, 0.02, (2, 2))
    matrix = np.column_stack([linear, np.divide(PATCH_WH, 2) - linear @ centre_xy])
    patch = cv2.warpAffine(card, matrix, PATCH_WH, borderMode=cv2.BORDER_REPLICATE)
    if rng.random() < 0.3:  # Heavier or lighter type.
        changed = pick(rng, (cv2.erode, cv2.dilate))(
            patch, np.ones(pick(rng, ((1, 2), (2, 1), (2, 2))), np.uint8)
        )
        patch = cv2.addWeighted(patch, 0.4, changed, 0.6, 0)
    grey = cv2.cvtColor(photograph(rng, patch, 1.5), cv2.COLOR_RGB2GRAY)
    flip = int(4 * rng.random())
    return lettering(grey[:: -1 if flip & 2 else 1, :: -1 if flip & 1 else 1]), np.array(flip)


def _real_scene(
    rng: np.random.Generator, frame: Frame, corners_xy: Corners, size_wh: tuple[int, int]
) -> tuple[Array, Box | None]:
    rgba = frame.picture.view(frame.corners_xy, corners_xy, size_wh)
    scene, inside = cv2.cvtColor(rgba, cv2.COLOR_RGBA2RGB), cv2.extractChannel(rgba, 3)
    if rng.random() < 0.4:
        scene = cv2.transform(scene, np.eye(3)[rng.permutation(3)])
    if rng.random() < 0.15:
        cover(rng, scene, corners_xy)
    rgba = cv2.cvtColor(photograph(rng, scene, 0.6), cv2.COLOR_RGB2RGBA)
    return cv2.multiply(rgba, cv2.merge([inside] * 4), scale=1 / 255), frame.portrait


def _strokes(card: Rgb, x: int, y: int) -> float:
    grey = card[y - 20 : y + 20 : 2, x - 40 : x + 40, 1]
    return cv2.norm(grey[:, 1:], grey[:, :-1], cv2.NORM_L1)


def _decoy(rng: np.random.Generator, stock: Stock) -> Rgb:
    """Something with a document's shape but not its content."""
    if rng.random() < 0.4:
        return pick(rng, stock.blank_pages).rgb
    return backdrop(rng, stock, CLOSE_UP_WH)


def _margins(rng: np.random.Generator, widest: float) -> Array:
    """From each side of a document to the picture's edge, as shares of its size. One may cut it."""
    margins = rng.uniform(0, widest, 4) * pick(rng, (0.05, 0.3, 1, 1, 1))
    if rng.random() < 0.6:
        margins[int(4 * rng.random())] = rng.normal(-0.02, 0.06)
    return margins


def _crop(rgba: Array, picture_xy: Corners) -> None:
    """Blank what lies outside the picture."""
    inside = np.zeros_like(rgba)
    fill(inside, picture_xy, (255,) * 4)
    cv2.multiply(rgba, inside, dst=rgba, scale=1 / 255)


def _posed(rng: np.random.Generator, width_px: float) -> Corners:
    """A tilted document's corners about the origin."""
    flat_xy = (UNIT_SQUARE - 0.5) * (1, 1 / rng.uniform(1.38, 1.62))
    tilt, _ = cv2.Rodrigues(np.append(rng.normal(0, pick(rng, (0.12, 0.35)), 2).clip(-0.75, 0.75), 0))
    points = flat_xy @ tilt[:, :2].T
    seen_xy = points[:, :2] / (1 + points[:, 2:] / rng.uniform(1.3, 4))
    angle = rng.uniform(0, 360) if rng.random() < 0.4 else pick(rng, (0, 0, 90, 180, 270)) + rng.normal(0, 7)
    corners_xy: Corners = (seen_xy * (pick(rng, (1, 1, -1)), 1)) @ cv2.getRotationMatrix2D((0, 0), angle, 1)[
        :, :2
    ]
    return corners_xy * width_px / max(sides_px(corners_xy))


def _misplaced(rng: np.random.Generator) -> Corners:
    """Where a document lies in a close-up cut by the locator's rough box, or by an earlier outline."""
    error = pick(rng, (0.15, 0.3, 0.3, 0.6, 1, 1, 1.5))
    centre_xy = CLOSE_UP_CORNERS.mean(0)
    turn = cv2.getRotationMatrix2D((0, 0), rng.normal(0, 5 * error), 1)[:, :2]
    scale_xy = np.exp(error * (rng.normal(0, 0.07) + rng.normal(0, 0.06, 2)))
    shift_xy = error * (rng.normal(0, 5, 2) + rng.normal(0, 4, (4, 2)))
    corners_xy: Corners = ((CLOSE_UP_CORNERS - centre_xy) * scale_xy) @ turn + centre_xy + shift_xy
    return corners_xy


def _locator_targets(documents: list[Corners]) -> Array:
    rows, columns = (np.indices([side // CELL_PX for side in LOCATOR_WH[::-1]]) + 0.5) * CELL_PX - 0.5
    targets = np.zeros((7, *rows.shape), np.float32)
    for corners_xy in documents:
        (x, y), (width, height) = corners_xy.mean(0), sides_px(corners_xy)
        along_x, along_y = corners_xy[1] + corners_xy[2] - corners_xy[0] - corners_xy[3]
        angle = np.arctan2(along_y, along_x)
        heat = np.exp(-((columns - x) ** 2 + (rows - y) ** 2) / (2 * (2.5 + 0.09 * width) ** 2))
        nearest = heat > targets[0]
        shape = np.log(width / CELL_PX), np.log(height / CELL_PX), np.cos(2 * angle), np.sin(2 * angle)
        placed = np.stack([heat / heat.max(), (x - columns) / (2 * CELL_PX), (y - rows) / (2 * CELL_PX)])
        targets[:3, nearest] = placed[:, nearest]
        targets[3:, nearest] = np.array(shape)[:, None]
    return targets
