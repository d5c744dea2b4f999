"""How well a card was filmed."""

from dataclasses import dataclass

import cv2
import numpy as np

from tiltproof.arrays import Array, Box
from tiltproof.document.appearance import Appearance, appearance_of, portrait_of
from tiltproof.document.canvas import Placement
from tiltproof.document.card import Scene, TrackedCard
from tiltproof.document.detail import band_passed, correlation, darkest_channel


@dataclass(frozen=True)
class Quality:
    """Higher is better throughout. None means that the capture has no such thing."""

    width_px: float | None
    squareness_deg: float | None  # 90 when the outline is a true rectangle's
    outline_agreement: float | None  # 1 if two views gave the same outline
    sharpness: float | None  # fine edges over coarse ones
    steadiness: float | None  # 1 if the print's detail is the same in each frame; compression lowers it
    exposure: float  # the paper's level, 0 to 255
    clear_share: float  # of the card, over the whole clip: not under glare or fingers, nor out of the picture
    portrait_clear_share: float | None
    portrait_contrast: float | None  # in 8-bit levels
    duration_s: float | None  # for which the card was in view
    tilt_range_deg: float | None
    light_direction: float | None  # 1 or more when glare or shading shows a lamp that would raise flashes


GLARE_LEVELS = 14  # white light this far above the rest of the card is a lamp's reflection
SHADING_SWING = 0.05  # so is this much change in the card's brightness with its tilt


def quality_of(card: TrackedCard) -> Quality:
    appearance, portrait = card.view(appearance_of), card.view(portrait_of)
    clear = 1 - appearance.hidden.mean(axis=0)
    moving_scene = None if card.is_photo else card.scene
    width_px = card.scene.width_px if card.scene else Placement.at(card.trace.corners_xy).width_px
    sharpness = float(np.median([_sharpness(frame) for frame in card.frames[:: 1 + len(card.frames) // 7]]))
    return Quality(
        width_px=None if card.is_region else width_px,
        squareness_deg=90 - card.scene.skew_deg if card.scene else None,
        outline_agreement=card.trace.outline_agreement if moving_scene else None,
        sharpness=None if card.is_region else sharpness,
        steadiness=_steadiness(appearance) if moving_scene else None,
        exposure=appearance.paper_level,
        clear_share=float(clear.mean()),
        portrait_clear_share=float(crop(clear, portrait).mean()) if portrait else None,
        portrait_contrast=float(crop(appearance.print[..., 1], portrait).std()) if portrait else None,
        duration_s=None if card.is_photo else card.trace.seen_s,
        tilt_range_deg=_tilt_range_deg(moving_scene.tilt_deg) if moving_scene else None,
        light_direction=_light_direction(appearance, moving_scene) if moving_scene else None,
    )


def crop(picture: Array, box: Box) -> Array:
    left, top, right, bottom = (np.array(box).clip(0, 0.999) * (picture.shape[1::-1] * 2)).astype(int)
    return picture[top : bottom + 1, left : right + 1]


def _sharpness(frame: Array) -> float:
    """Only the strongest edges count, so that neither noise nor a plain design sways it."""
    grey = cv2.cvtColor(frame[12:-12, 12:-12], cv2.COLOR_RGB2GRAY).astype(np.float32)
    fine = cv2.blur(grey, (3, 3))
    coarse = cv2.blur(fine, (7, 7))
    fine_edges, coarse_edges = (
        np.quantile(np.abs(band[::3, ::3]), 0.99)
        for band in (cv2.GaussianBlur(grey - fine, (3, 3), 0), fine - coarse)
    )
    return float(3 * fine_edges / (coarse_edges + 2))


def _steadiness(appearance: Appearance) -> float:
    """Judged by the best frames, since glare, blur and flashes spoil only some."""
    usual, *details = (
        band_passed(np.asarray(darkest_channel(picture), np.float32), 0.7, 2)[8:-8, 8:-8]
        for picture in (appearance.print, *appearance.frames[:: 1 + len(appearance.frames) // 12])
    )
    return float(np.quantile([correlation(usual, detail) for detail in details], 0.85))


def _tilt_range_deg(tilt_deg: Array) -> float:
    """The widest swing in any direction that more than one frame vouches for."""
    bearings = np.linspace(0, np.pi, 8, endpoint=False)
    low, high = np.quantile(tilt_deg @ [np.cos(bearings), np.sin(bearings)], (0.04, 0.96), axis=0)
    return float((high - low).max())


def _light_direction(appearance: Appearance, scene: Scene) -> float:
    sheen = np.array([cv2.blur(frame, (7, 7))[6:-6, 8:-8] for frame in appearance.sheen]).reshape(
        len(appearance.sheen), -1
    )
    glare = np.quantile(sheen.max(axis=1) - sheen.mean(axis=1), 0.93)
    brightness = -np.log(appearance.gains.mean(axis=1) * scene.surroundings)
    terms = np.column_stack([np.ones(len(brightness)), scene.tilt_deg, np.square(scene.tilt_deg).sum(axis=1)])
    shading = terms @ np.linalg.lstsq(terms, brightness)[0]
    return float(max(glare / GLARE_LEVELS, np.ptp(np.quantile(shading, (0.04, 0.96))) / SHADING_SWING))
