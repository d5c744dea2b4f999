"""HDR and wide-gamut signals to sRGB.

swscale can do this too, but takes two seconds to build its table and then 40 ms a frame at 1080p.
Transfers and primaries go by their numbers in ITU-T H.273, which FFmpeg and HEIF share.
"""

from functools import cache

import cv2
import numpy as np

from tiltproof.arrays import Array, Rgb

PQ, HLG = 16, 18
BT2020, DISPLAY_P3 = 9, 12

# Linear light in these primaries, to linear light in those of sRGB.
TO_SRGB_PRIMARIES = {
    BT2020: np.array([[1.6605, -0.5876, -0.0728], [-0.1246, 1.1329, -0.0083], [-0.0182, -0.1006, 1.1187]]),
    DISPLAY_P3: np.array([[1.2249, -0.2249, 0.0], [-0.0421, 1.0421, 0.0], [-0.0196, -0.0786, 1.0983]]),
}

# Where ITU-R BT.2408 puts a sheet of white paper.
PQ_WHITE_NITS = 203
HLG_WHITE_SIGNAL = 0.75

# Light is held in 16 bits, up to this many times white: twice the peak of HLG, and shadows still resolve.
HEADROOM = 8
FULL_SCALE = 2**16 - 1

# Limited-range 10-bit Y'CbCr to 16-bit R'G'B', as an affine matrix.
_BT2020 = FULL_SCALE * np.array([[1, 0, 1.4746], [1, -0.16455, -0.57135], [1, 1.8814, 0]]) / (876, 896, 896)
BT2020_LEVELS_TO_SIGNAL = np.column_stack([_BT2020, -_BT2020 @ (64, 512, 512)])

# HDR light above this share of white is rolled off, so that a flash on a pale card keeps some colour.
KNEE = 0.75


def needs_mapping(transfer: int, primaries: int) -> bool:
    return transfer in (PQ, HLG) or primaries in TO_SRGB_PRIMARIES


def to_srgb(signal: Array, transfer: int, primaries: int) -> Rgb:
    """`signal` is (height, width, 3) uint16 R'G'B' over the full scale, and is overwritten."""
    light = cv2.LUT(signal, _light_table(transfer), dst=signal)
    if primaries in TO_SRGB_PRIMARIES:
        light = cv2.transform(light, TO_SRGB_PRIMARIES[primaries])
    return cv2.LUT(light, _srgb_table(roll_off=transfer in (PQ, HLG)))


@cache
def _light_table(transfer: int) -> Array:
    signal = np.linspace(0, 1, FULL_SCALE + 1)
    if transfer == PQ:
        light = _pq_nits(signal) / PQ_WHITE_NITS
    elif transfer == HLG:
        light = _hlg_scene_light(signal) / _hlg_scene_light(np.array(HLG_WHITE_SIGNAL))
    else:
        light = np.where(signal <= 0.04045, signal / 12.92, ((signal + 0.055) / 1.055) ** 2.4)
    table: Array = np.rint(np.minimum(light / HEADROOM, 1) * FULL_SCALE).astype(np.uint16)
    return table


@cache
def _srgb_table(roll_off: bool) -> Array:
    light = np.linspace(0, HEADROOM, FULL_SCALE + 1)
    if roll_off:
        excess = np.maximum(light - KNEE, 0) / (1 - KNEE)
        light = np.minimum(light, KNEE) + (1 - KNEE) * excess / (1 + excess)
    signal = np.where(light <= 0.0031308, 12.92 * light, 1.055 * light ** (1 / 2.4) - 0.055)
    table: Array = np.rint(255 * np.minimum(signal, 1)).astype(np.uint8)
    return table


def _pq_nits(signal: Array) -> Array:
    """The PQ EOTF of ITU-R BT.2100."""
    m1, m2, c1, c2, c3 = 0.1593017578125, 78.84375, 0.8359375, 18.8515625, 18.6875
    root = signal ** (1 / m2)
    nits: Array = 10_000 * (np.maximum(root - c1, 0) / (c2 - c3 * root)) ** (1 / m1)
    return nits


def _hlg_scene_light(signal: Array) -> Array:
    """The inverse HLG OETF of ITU-R BT.2100."""
    a, b, c = 0.17883277, 0.28466892, 0.55991073
    return np.where(signal <= 0.5, signal**2 / 3, (np.exp((signal - c) / a) + b) / 12)
