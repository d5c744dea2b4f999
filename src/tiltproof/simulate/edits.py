"""What a forger does to a document's picture, with scissors or with an editor."""

import cv2
import numpy as np
from numpy.random import Generator

from tiltproof.arrays import Array, Box, Rgb
from tiltproof.document.quality import crop
from tiltproof.simulate.strokes import blend, digits, nonsense, oval, write


def stuck_on(rng: Generator, picture: Rgb, portrait: Box, other: Rgb) -> tuple[Rgb, Array]:
    """A print of `other`, cut out by hand and glued over the portrait or the face. Also gives its mask."""
    is_oval = rng.random() < 0.3
    patch, mask = _laid_over(rng, picture, portrait, other, rng.uniform(0.65, 0.95) if is_oval else None)
    # The paper is thick enough to cast a shadow on one side, and to show its white core on the other.
    thickness_px = rng.uniform(0.005, 0.012) * crop(picture, portrait).shape[1]
    bearing = rng.uniform(0, 2 * np.pi)
    shift = np.c_[np.eye(2), thickness_px * np.array([np.cos(bearing), np.sin(bearing)])]
    beside = cv2.warpAffine(mask, shift, mask.shape[::-1])
    shadow = cv2.GaussianBlur(beside, (0, 0), 0.6 * thickness_px) * np.float32(rng.uniform(0.15, 0.55))
    core = np.clip(mask - beside, 0, 1) * np.float32(rng.uniform(0.1, 0.7))
    glued = blend(blend(picture, np.zeros_like(picture), shadow), patch, mask)
    return blend(glued, np.full_like(picture, 245), core), mask


def overlaid(rng: Generator, picture: Rgb, portrait: Box, other: Rgb) -> Rgb:
    """`other` on clear film, through which the first face still shows."""
    patch, mask = _laid_over(rng, picture, portrait, other, None, slack=rng.choice([0, 1]))
    if rng.random() < 0.3:
        patch = cv2.multiply(patch, picture, scale=1 / 215)
    return blend(picture, patch, mask * np.float32(rng.uniform(0.45, 0.82)))


def blended(rng: Generator, picture: Rgb, portrait: Box, other: Rgb) -> Rgb:
    """Another face, feathered in with an editor."""
    patch, mask = _laid_over(rng, picture, portrait, other, rng.uniform(0.55, 0.8))
    feather_px = rng.uniform(0.008, 0.03) * crop(picture, portrait).shape[1]
    return blend(picture, patch, cv2.GaussianBlur(mask, (0, 0), feather_px))


def rewritten(rng: Generator, picture: Rgb, field: Box) -> Rgb:
    """The field painted out, and typed again in a type and an ink that are nearly right."""
    left, top, right, bottom = _pixels(picture, field)
    edited, size_px = _erased(picture, field), (bottom - top) * rng.uniform(0.72, 0.92)
    letters = max(1, round((right - left) / (0.7 * size_px)))
    text = nonsense(rng, letters) if rng.random() < 0.5 else digits(rng, letters)
    ink = (int(rng.integers(0, 35)),) * 3
    baseline_xy = left + rng.uniform(1, 4), bottom - (bottom - top) * rng.uniform(0.05, 0.3)
    write(edited, text, baseline_xy, size_px, ink, int(rng.choice([300, 400, 600, 800])))
    return edited


def moved(rng: Generator, picture: Rgb, field: Box, donor: Rgb) -> Rgb:
    """The same field of another holder's document, pasted a little out of place."""
    left, top, right, bottom = _pixels(picture, field)
    edited = _erased(picture, field)
    dx, dy = (rng.choice([-1, 1], 2) * rng.uniform(0.15, 0.4, 2) * (bottom - top)).round()
    shifted = cv2.warpAffine(
        donor, np.c_[np.eye(2), (dx, dy)], donor.shape[1::-1], borderMode=cv2.BORDER_REPLICATE
    )
    edited[top:bottom, left:right] = cv2.convertScaleAbs(
        shifted[top:bottom, left:right], alpha=rng.uniform(0.9, 1.05)
    )
    return edited


def _erased(picture: Rgb, field: Box) -> Rgb:
    left, top, right, bottom = _pixels(picture, field)
    mask = np.zeros(picture.shape[:2], np.uint8)
    mask[top:bottom, left:right] = 1
    return cv2.inpaint(picture, mask, 3, cv2.INPAINT_TELEA)


def _pixels(picture: Rgb, box: Box) -> list[int]:
    return [
        round(share * side) for share, side in zip(np.clip(box, 0, 1), picture.shape[1::-1] * 2, strict=True)
    ]


def _laid_over(
    rng: Generator, picture: Rgb, portrait: Box, other: Rgb, oval_share: float | None, slack: float = 1
) -> tuple[Rgb, Array]:
    """`other` where the portrait is, a little askew and off-colour, and the mask of what it covers."""
    left, top, right, bottom = _pixels(picture, portrait)
    size_wh = np.array([right - left, bottom - top])
    place = cv2.getRotationMatrix2D(size_wh / 2, slack * rng.normal(0, 1.2), 1 + slack * rng.uniform(0, 0.06))
    place[:, 2] += (left, top) + slack * rng.normal(0, 0.012, 2) * size_wh
    tinted = cv2.transform(
        cv2.resize(other, size_wh.tolist(), interpolation=cv2.INTER_AREA),
        np.diag(np.exp(slack * rng.normal(0, 0.04, 3))),
    )
    shape = np.full(size_wh[::-1], 0 if oval_share else 1, np.float32)
    if oval_share:
        cv2.fillPoly(
            shape, [(oval(0.5, 0.48, oval_share / 2, oval_share / 2) * size_wh).astype(np.int32)], (1,)
        )
    canvas_wh = picture.shape[1::-1]
    patch = cv2.warpAffine(tinted, place, canvas_wh, borderMode=cv2.BORDER_REPLICATE)
    return patch, cv2.warpAffine(shape, place, canvas_wh)
