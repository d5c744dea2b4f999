"""Changes to (frames, side, side, 3) uint8 pictures. None is told the label, so none can give it away."""

from collections.abc import Callable

import cv2
import numpy as np
from numpy.random import Generator
from PIL import Image, ImageEnhance, ImageOps

from tiltproof.arrays import Array

LUMA = np.array([0.299, 0.587, 0.114])


def jittered(rng: Generator, frames: Array, *reach: float) -> Array:
    """`reach` is that of brightness, contrast, saturation and hue."""
    brightness, contrast, saturation, hue = rng.uniform(-1, 1, 4) * reach + (1, 1, 1, 0)
    turn = cv2.Rodrigues(np.full(3, 2 * np.pi * hue / 3**0.5))[0]
    matrix = brightness * contrast * turn @ (saturation * np.eye(3) + (1 - saturation) * LUMA)
    lift = np.full(3, (1 - contrast) * brightness * frames[:, ::4, ::4].mean())
    return cv2.transform(_strip(frames), np.column_stack([matrix, lift])).reshape(frames.shape)


def relit(rng: Generator, frames: Array) -> Array:
    """Under another white balance, and at times a soft white glare."""
    side = frames.shape[1]
    lit = frames * np.exp(rng.normal(0, 0.04, 3)).astype(np.float32)
    if rng.random() < 0.5:
        x, y = np.exp(
            -np.square((np.arange(side) / side - rng.uniform(-0.4, 1.4, (2, 1))) / rng.uniform(0.15, 0.8))
        )
        lit = np.hypot(lit, (rng.uniform(60, 350) * np.outer(y, x)).astype(np.float32)[..., None])
    return _clipped(lit)


def blurred(frames: Array, size_wh: tuple[int, int], sigma: float) -> Array:
    return np.array([cv2.GaussianBlur(frame, size_wh, sigma) for frame in frames])


def reframed(
    rng: Generator, frames: Array, least_area: float, turn_deg: float = 0, flips: bool = False
) -> Array:
    """A random crop, stretched to the same size."""
    side = frames.shape[1]
    shares = np.minimum(
        np.sqrt(rng.uniform(least_area, 1) * (4 / 3) ** (rng.uniform(-1, 1) * np.array([1, -1]))), 1
    )
    centre = side * (0.5 + rng.uniform(-0.5, 0.5, 2) * (1 - shares))
    signs = rng.choice([-1, 1], 2) if flips else 1
    linear = cv2.getRotationMatrix2D((0, 0), rng.uniform(-turn_deg, turn_deg), 1)[:, :2] * shares * signs
    affine = np.column_stack([linear, centre - linear @ (side / 2, side / 2)])
    flags, border = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP, cv2.BORDER_REFLECT
    return np.array([cv2.warpAffine(f, affine, (side, side), flags=flags, borderMode=border) for f in frames])


def distorted(rng: Generator, frames: Array) -> Array:
    """Into another shape: flipped, turned, and at times warped finely or coarsely."""
    frames, side = reframed(rng, frames, 0.6, 30, flips=True), frames.shape[1]
    places: Array = np.ascontiguousarray(np.indices((side, side), np.float32).T)
    for knots, reach in ((16, 0.007), (4, 0.25)):
        if rng.random() < 0.3:
            moves = rng.normal(0, reach * side, (knots, knots, 2)).astype(np.float32)
            places += cv2.resize(moves, (side, side), interpolation=cv2.INTER_CUBIC)
    x, y = cv2.split(places)
    return np.array([cv2.remap(f, x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REFLECT) for f in frames])


def shaken(rng: Generator, frames: Array) -> Array:
    """Each frame as if filmed again: moved by up to 1%, a little softer, and in slightly other light."""
    side, reach = frames.shape[1], rng.uniform(0, 0.01)
    moved = []
    for frame in frames[:, None]:
        frame = jittered(rng, frame, 0.05, 0.05, 0.02, 0.01) if rng.random() < 0.5 else frame
        frame = blurred(frame, (3, 3), rng.uniform(0.1, 0.3)) if rng.random() < 0.5 else frame
        shift = np.column_stack([np.eye(2), rng.uniform(-reach, reach, 2) * side])
        moved.append(cv2.warpAffine(frame[0], shift, (side, side), borderMode=cv2.BORDER_REPLICATE))
    return np.array(moved)


def noisy(rng: Generator, frames: Array) -> Array:
    """Without it, a repeated frame would cancel exactly, as no filmed one does."""
    return _clipped(frames + rng.standard_normal(frames.shape, np.float32) * rng.uniform(0.3, 1.5) + 0.5)


def toned(rng: Generator, frames: Array) -> Array:
    choice = int(rng.integers(7))
    if choice == 6 or (choice < 5 and rng.random() < 0.5):
        return frames
    if choice == 4:
        side, erased = frames.shape[1], frames.copy()
        size = int(side * np.sqrt(rng.uniform(0.01, 0.2)))
        top, left = rng.integers(side - size, size=2)
        erased[:, top : top + size, left : left + size] = 0
        return erased
    changes: dict[int, Callable[[Image.Image], Image.Image]] = {
        2: ImageOps.autocontrast,
        3: lambda image: ImageEnhance.Sharpness(image).enhance(0.5),
        5: lambda image: ImageOps.posterize(image, 5),
    }
    change = changes.get(choice, ImageOps.equalize)
    return np.asarray(change(Image.fromarray(_strip(frames)))).reshape(frames.shape)


def under_plasma(rng: Generator, frames: Array) -> Array:
    """A cloudy shadow, glare or change of contrast, or none."""
    choice = int(rng.integers(4))
    if choice == 3:
        return frames
    field = _plasma(rng, frames.shape[1], rng.uniform(0.1, 1 if choice == 1 else 0.7), 1)
    if choice == 2:
        return _clipped((frames - np.float32(128)) * 4 * field + 128)
    level = rng.uniform(128, 255) if choice else rng.uniform(-128, 0)
    quantity = rng.uniform(0.01, 0.3 if choice else 1)
    return _clipped(frames + np.float32(level) * (field < quantity))


def doodled(rng: Generator, frames: Array) -> Array:
    """One frame in ten gets a silhouette in cloudy colours."""
    side, drawn = frames.shape[1], frames.copy()
    for index in np.flatnonzero(rng.random(len(frames)) < 0.1):
        colours = rng.uniform(1, 4) * _plasma(rng, side, rng.uniform(0.1, 0.7), 3) - 1
        drawn[index] = _clipped(frames[index] + 255 * rng.uniform(0.5, 1) * _silhouette(rng, side) * colours)
    return drawn


def _silhouette(rng: Generator, side: int) -> Array:
    """A few pen strokes on a small grid, like a quick sketch."""
    sketch = np.zeros((28, 28), np.uint8)
    for _ in range(rng.integers(1, 5)):
        path = cv2.resize(
            rng.uniform(2, 26, (int(rng.integers(3, 7)), 2)), (2, 24), interpolation=cv2.INTER_CUBIC
        )
        cv2.polylines(sketch, [path.astype(np.int32)], bool(rng.random() < 0.5), 255, 1, cv2.LINE_AA)
    return cv2.resize(sketch, (side, side))[..., None] / 255


def _plasma(rng: Generator, side: int, roughness: float, channels: int) -> Array:
    """A fractal field of 0 to 1: each halving of the grid adds noise that is `roughness` times as strong."""
    field: Array = rng.random((2, 2, channels), np.float32)
    for level in range(1, 6):
        shape = 2**level + 1, 2**level + 1, channels
        field = cv2.resize(field, shape[:2]).reshape(shape) + roughness**level * rng.random(shape, np.float32)
    field = cv2.resize(field, (side, side)).reshape(side, side, channels)
    scaled: Array = (field - field.min()) / (np.ptp(field) + 1e-6)
    return scaled


def _strip(frames: Array) -> Array:
    return np.ascontiguousarray(frames).reshape(-1, *frames.shape[2:])


def _clipped(levels: Array) -> Array:
    return np.asarray(levels.clip(0, 255), np.uint8)
