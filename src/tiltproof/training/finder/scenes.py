"""Quick, small scenes for training the finder. Each must cost less than the network's step on it."""

from collections.abc import Sequence
from functools import cache
from typing import TypeVar

import cv2
import numpy as np

from tiltproof.arrays import Array, Corners, Rgb
from tiltproof.document.canvas import homography_between, outline, project
from tiltproof.document.finder_views import UNIT_SQUARE, sides_px
from tiltproof.simulate.strokes import fill, flat, mix, oval, random_colour, rectangle, skin_colour, stroke
from tiltproof.training.finder.stock import Stock

Item = TypeVar("Item")

LUMA = np.array([0.3, 0.59, 0.11])
LEVELS = np.arange(256) / 255
DISC = oval(0, 0, 1, 1)[::2]
NOISE_PX = 512


def pick(rng: np.random.Generator, items: Sequence[Item]) -> Item:
    return items[int(rng.random() * len(items))]


def backdrop(rng: np.random.Generator, stock: Stock, size_wh: tuple[int, int], zoom: float = 1) -> Rgb:
    source = pick(rng, stock.real_backgrounds if rng.random() < 0.55 else stock.drawn_backgrounds)
    angle = rng.uniform(0, 360) if rng.random() < 0.4 else 90 * int(4 * rng.random()) + rng.normal(0, 4)
    centre_xy = source.shape[1] * rng.random(), source.shape[0] * rng.random()
    matrix = cv2.getRotationMatrix2D(centre_xy, angle, zoom * rng.uniform(0.65, 1.4))
    matrix[:, 2] += np.divide(size_wh, 2) - centre_xy
    rgb = cv2.warpAffine(source, matrix, size_wh, borderMode=cv2.BORDER_REFLECT)
    return _recoloured(rng, rgb, rng.uniform(0.7, 1.4)) if rng.random() < 0.5 else rgb


def lay_document(rng: np.random.Generator, stock: Stock, scene: Rgb, card: Rgb, corners_xy: Corners) -> None:
    """Loose, on an uncut sheet, or as a page of an open book."""
    to_scene, setting = homography_between(UNIT_SQUARE, corners_xy), rng.random()
    if rng.random() < 0.6:
        card = _recoloured(rng, card, rng.uniform(0.7, 1.12))
    if rng.random() < 0.4:
        card = cv2.LUT(card, (255 * LEVELS ** np.exp(rng.normal(0, 0.4))).astype(np.uint8))
    if rng.random() < 0.25:
        _match_paper(rng, scene, card)
    if setting < 0.22:
        card = (
            cv2.cvtColor(cv2.cvtColor(card, cv2.COLOR_RGB2GRAY), cv2.COLOR_GRAY2RGB)
            if setting < 0.16
            else card
        )
        paper = min(255, float(np.sort(card[::12, ::12, 1], None)[-30]) * rng.uniform(1, 1.25))
        # A copier puts the document in a corner of the sheet, so narrow margins are common.
        left, top, right, bottom = np.exp(rng.uniform(np.log(0.02), np.log((0.7, 0.8, 0.7, 2))))
        sheet_xy = _bounded(rectangle(-left, -top, 1 + right, 1 + bottom), to_scene)
        fill(scene, sheet_xy, (paper,) * 3)
    elif setting < 0.36:
        if rng.random() < 0.6:
            rim = rng.uniform(0.005, 0.04)
            cover_xy = _bounded(rectangle(-rim, -1 - rim, 1 + rim, 1 + 1.4 * rim), to_scene)
            fill(scene, cover_xy, random_colour(rng, (0.3, 1), (0.1, 0.5)))
        splay, reach = rng.normal(0, 0.04), rng.uniform(0.6, 1)
        facing_xy = _bounded(np.array([[-splay, -reach], [1 + splay, -reach], [1, 0], [0, 0]]), to_scene)
        page = pick(rng, stock.blank_pages).rgb
        if rng.random() < 0.5:
            page = cv2.addWeighted(page, 0.3, flat(cv2.mean(card)[:3], page.shape[1::-1]), 0.78, 0)
        paste(scene, page, facing_xy, 0)
        stroke(scene, corners_xy[:2], mix(cv2.mean(page)[:3], (0, 0, 0), rng.uniform(0.05, 0.6)), 1)
    elif rng.random() < 0.4:
        shadow = scene.copy()
        fill(
            shadow,
            project(to_scene, _outline()) + rng.normal(0, 0.008 * sides_px(corners_xy)[0], 2),
            (0, 0, 0),
        )
        depth = rng.uniform(0.1, 0.6)
        cv2.addWeighted(shadow, depth, scene, 1 - depth, 0, dst=scene)
    paste(scene, card, corners_xy, pick(rng, (0, 0.02, 0.037, 0.037, 0.05)))


def paste(scene: Rgb, card: Rgb, corners_xy: Corners, radius: float) -> None:
    """`radius` is that of the round corners, as a share of the width."""
    while card.shape[1] > 1.8 * sides_px(corners_xy)[0] and card.shape[0] > 16:
        card = cv2.resize(card, (card.shape[1] // 2, card.shape[0] // 2))
    card_wh, size_wh = (card.shape[1], card.shape[0]), (scene.shape[1], scene.shape[0])
    matrix = homography_between(outline(*card_wh), corners_xy)
    alpha = cv2.warpPerspective(_rounded(card_wh, radius), matrix, size_wh)
    warped = cv2.warpPerspective(card, matrix, size_wh, borderMode=cv2.BORDER_REPLICATE)
    cv2.blendLinear(scene, warped, 1 - alpha, alpha, dst=scene)


def cover(rng: np.random.Generator, scene: Rgb, corners_xy: Corners) -> None:
    """Fingers and oddments over the document's edge."""
    width = sides_px(corners_xy)[0]
    held = rng.random() < 0.65
    colour = skin_colour(rng) if held else random_colour(rng, (0.3, 1), (0.1, 1))
    centre_xy = corners_xy.mean(0)
    for _ in range(pick(rng, (1, 1, 2, 3))):
        side, share = int(4 * rng.random()), rng.random()
        tip_xy = share * corners_xy[side] + (1 - share) * corners_xy[side - 1]
        outwards = tip_xy - centre_xy + rng.normal(0, 0.15 * width, 2)
        outwards /= np.hypot(*outwards) + 1e-6
        length, girth, reach = width * rng.uniform((0.25, 0.05, 0.01), (0.5, 0.11, 0.2))
        axes = np.array([outwards * length, outwards[::-1] * (girth, -girth)])
        middle_xy = tip_xy + outwards * (length - reach)
        fill(scene, DISC @ axes + middle_xy, mix(colour, (0, 0, 0), 0.25))
        fill(scene, DISC @ (axes * [[0.95], [0.7]]) + middle_xy, colour)


def photograph(rng: np.random.Generator, scene: Rgb, strength: float = 1) -> Rgb:
    """Light, shadows, glare, blur and noise. `strength` scales how often each happens."""
    height, width = scene.shape[:2]
    coarse_wh = width // 4, height // 4
    shading = (
        rng.normal(0, rng.uniform(0, 0.22), (3, 3, 1)) + rng.normal(0, 0.06, 3) + rng.normal(-0.05, 0.15)
    )
    if rng.random() < 0.15 * strength:
        shading = shading - rng.uniform(0, 1.6, 3) * rng.uniform(0.2, 1, (3, 3, 1))
    if rng.random() < 0.1 * strength:
        shading -= rng.uniform(0.5, 1.8)
    light = cv2.resize((128 * np.exp(shading)).clip(0, 255).astype(np.uint8), coarse_wh)
    if rng.random() < 0.25 * strength:
        depth, period, angle = rng.uniform((0.22, 0.15 * width, 0), (0.8, 0.6 * width, np.pi))
        rows, columns = np.ogrid[:height:4, :width:4]
        period *= pick(rng, (1, 1, 4))
        wave = np.sin(
            (rows * np.cos(angle) + columns * np.sin(angle)) * 2 * np.pi / period + 6 * rng.random()
        )
        shade = np.clip(wave * period / rng.uniform(15, 60), 0, 1)
        light = (light * (1 - (1 - depth) * shade)[..., None]).astype(np.uint8)
    scene = cv2.multiply(scene, cv2.resize(light, (width, height)), scale=1 / 128)
    if rng.random() < 0.25 * strength:
        glare = np.zeros((*coarse_wh[::-1], 3), np.uint8)
        spot_xy = DISC @ rng.normal(0, 0.1 * coarse_wh[0], (2, 2)) + rng.uniform(0.15, 0.85, 2) * coarse_wh
        fill(glare, spot_xy, random_colour(rng, (0, 0.3), (0.3, 1)))
        scene = cv2.add(
            scene, cv2.resize(cv2.GaussianBlur(glare, (0, 0), rng.uniform(0.7, 3)), (width, height))
        )
    if rng.random() < 0.3 * strength:
        scene = cv2.GaussianBlur(scene, (5, 5), rng.uniform(0.3, 1.5), sigmaY=rng.uniform(0.3, 1.5))
    if rng.random() < 0.6:
        top, left = rng.integers(NOISE_PX - max(width, height), size=2)
        grain = rng.exponential(0.07)
        scene = cv2.addWeighted(
            scene, 1, _noise()[top : top + height, left : left + width], grain, -128 * grain
        )
    return scene


def _match_paper(rng: np.random.Generator, scene: Rgb, card: Rgb) -> None:
    """Pale on pale: the scene's light parts take the colour of the card's."""
    paper, surface = (np.add(*cv2.meanStdDev(rgb[::4, ::4]))[:, 0] for rgb in (card, scene))
    gains = np.minimum(paper, 250) / (surface + 1) * rng.normal(1, 0.04)
    cv2.transform(scene, np.diag(np.minimum(gains, 3)), dst=scene)


def _recoloured(rng: np.random.Generator, rgb: Rgb, gain: float) -> Rgb:
    saturation = pick(rng, (0, 0.5, 1, 1, 1.4))
    colours = np.eye(3)[rng.permutation(3)] if rng.random() < 0.4 else np.eye(3)
    return cv2.transform(rgb, gain * (saturation * colours + (1 - saturation) * LUMA))


def _bounded(points_xy: Array, to_scene: Array) -> Array:
    """Projects points beyond the document, holding back any that near the horizon."""
    projected = points_xy @ to_scene[:, :2].T + to_scene[:, 2]
    bounded: Array = projected[:, :2] / np.maximum(projected[:, 2:], 0.3)
    return bounded


@cache
def _outline() -> Array:
    return oval(0.5, 0.5, 0.5, 0.5, 25)


@cache
def _rounded(size_wh: tuple[int, int], radius: float) -> Array:
    width, height = size_wh
    radius_px = max(0.5, radius * width)
    rows, columns = np.ogrid[:height, :width]
    beyond_x = np.maximum(0, np.abs(columns + 0.5 - width / 2) - (width / 2 - radius_px))
    beyond_y = np.maximum(0, np.abs(rows + 0.5 - height / 2) - (height / 2 - radius_px))
    return np.asarray(np.clip(radius_px + 0.5 - np.hypot(beyond_x, beyond_y), 0, 1), np.float32)


@cache
def _noise() -> Rgb:
    rng = np.random.default_rng(0)
    noise = rng.normal(128, 30, (NOISE_PX, NOISE_PX, 1)) + rng.normal(0, 15, (NOISE_PX, NOISE_PX, 3))
    return np.asarray(noise.clip(0, 255), np.uint8)
