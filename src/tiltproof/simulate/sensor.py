"""What a phone does to light: a Bayer mosaic, then the processing that makes a file of it."""

import cv2
import numpy as np
from numpy.random import Generator

from tiltproof.arrays import Array, Rgb

DEMOSAICS = (cv2.COLOR_BayerRGGB2RGB, cv2.COLOR_BayerRGGB2RGB_EA)
RESAMPLINGS = (cv2.INTER_AREA, cv2.INTER_AREA, cv2.INTER_LINEAR, cv2.INTER_CUBIC)
WHITE = 2**13  # the raw level of a light of 1, which leaves room for a bright sub-pixel


def log_uniform(rng: Generator, low: float, high: float) -> float:
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))


def through_mosaic(light: Array, demosaic: int) -> Array:
    """Each site sees one colour, so detail that is finer than two sites comes back as false colour."""
    raw = light[..., 1].copy()
    raw[::2, ::2], raw[1::2, 1::2] = light[::2, ::2, 0], light[1::2, 1::2, 2]
    levels = np.clip(raw * WHITE, 0, 2**16 - 1).astype(np.uint16)
    seen: Array = cv2.demosaicing(levels, demosaic) * np.float32(1 / WHITE)
    return seen


def denoised(rng: Generator, light: Array) -> Array:
    """Phones smooth colour more than brightness, and suppress the false colour of fine detail."""
    grey = cv2.cvtColor(light, cv2.COLOR_RGB2GRAY)[..., None]
    colour = cv2.GaussianBlur(light - grey, (0, 0), rng.uniform(1, 2.5)) * log_uniform(rng, 0.15, 1.5)
    smoothed: Array = cv2.GaussianBlur(grey, (0, 0), rng.uniform(0.2, 0.6))[..., None] + colour
    return smoothed


def processed(rng: Generator, picture: Array) -> Rgb:
    """Noise, smoothing, sharpening and JPEG, of levels from 0 to 255."""
    height, width = picture.shape[:2]
    grain = rng.standard_normal((height, width, 1), np.float32) * log_uniform(rng, 0.2, 4)
    speckle = rng.standard_normal((height // 3, width // 3, 3), np.float32) * log_uniform(rng, 0.2, 2.5)
    noisy = picture + grain + cv2.resize(speckle, (width, height))
    soft = cv2.GaussianBlur(noisy, (0, 0), rng.uniform(0.6, 1.5))
    sharpening = rng.uniform(-0.5, 0.9)
    return as_jpeg(
        cv2.addWeighted(noisy, 1 + sharpening, soft, -sharpening, 0, dtype=cv2.CV_8U),
        int(rng.integers(55, 98)),
    )


def as_jpeg(picture: Rgb, quality: int) -> Rgb:
    packed = cv2.imencode(
        ".jpg", cv2.cvtColor(picture, cv2.COLOR_RGB2BGR), [cv2.IMWRITE_JPEG_QUALITY, quality]
    )
    return np.asarray(cv2.imdecode(packed[1], cv2.IMREAD_COLOR_RGB))
