"""Colour as cameras encode it, from the standards' formulas and none of the decoder's code."""

import av
import cv2
import numpy as np

# Code points of ITU-T H.273: matrix, primaries, transfer.
BT709, BT601, HLG, PQ, P3 = (1, 1, 1), (6, 6, 6), (9, 9, 18), (9, 9, 16), (1, 12, 13)
LUMA_WEIGHTS = {1: (0.2126, 0.7152, 0.0722), 6: (0.299, 0.587, 0.114), 9: (0.2627, 0.6780, 0.0593)}
CHROMATICITIES = {
    1: [(0.64, 0.33), (0.30, 0.60), (0.15, 0.06)],
    9: [(0.708, 0.292), (0.170, 0.797), (0.131, 0.046)],
    12: [(0.680, 0.320), (0.265, 0.690), (0.150, 0.060)],
}
D65 = np.array([0.3127, 0.3290, 0.3583]) / 0.3290


def to_xyz(primaries):
    columns = np.array([(x, y, 1 - x - y) for x, y in CHROMATICITIES[primaries]]).T
    return columns * np.linalg.solve(columns, D65)


def srgb_light(signal):
    return np.where(signal <= 0.04045, signal / 12.92, ((signal + 0.055) / 1.055) ** 2.4)


def signal_of(light, transfer):
    """ITU-R BT.2100, with white (a light of 1) where BT.2408 puts it; or the sRGB curve."""
    if transfer == 16:
        y = (light * 203 / 10_000) ** (2610 / 16384)
        return ((3424 / 4096 + 2413 / 128 * y) / (1 + 2392 / 128 * y)) ** (2523 / 32)
    if transfer == 18:
        scene, a = light * 0.265, 0.17883277
        upper = a * np.log(np.maximum(12 * scene - (1 - 4 * a), 1e-6)) + 0.5 - a * float(np.log(4 * a))
        return np.where(scene <= 1 / 12, np.sqrt(3 * scene), upper)
    return np.where(light <= 0.0031308, 12.92 * light, 1.055 * light ** (1 / 2.4) - 0.055)


def wide_signal(rgb, primaries, transfer):
    """The sRGB picture as R'G'B' from 0 to 1 in other primaries."""
    light = cv2.LUT(rgb, srgb_light(np.arange(256) / 255).astype(np.float32))
    light = cv2.transform(light, np.linalg.solve(to_xyz(primaries), to_xyz(1)))
    return signal_of(np.maximum(light, 0), transfer)


def yuv_frame(rgb, tags=BT709, full_range=False):
    """4:2:0 by the standards' formulas, so that swscale is not checked against itself."""
    matrix, primaries, transfer = tags
    bits = 10 if tags in (HLG, PQ) else 8
    signal = wide_signal(rgb, primaries, transfer) if primaries in (9, 12) else rgb * np.float32(1 / 255)
    luma = np.array(LUMA_WEIGHTS[matrix])
    blue, red = ((np.eye(3)[channel] - luma) / (2 - 2 * luma[channel]) for channel in (2, 0))
    black, luma_span, chroma_span = (0, 255, 255) if full_range else (16, 219, 224)
    rows = [[*luma * luma_span, black], [*blue * chroma_span, 128], [*red * chroma_span, 128]]
    levels = cv2.split(cv2.transform(signal, np.array(rows) * 2 ** (bits - 8)))
    frame = av.VideoFrame(rgb.shape[1], rgb.shape[0], "yuv420p10le" if bits == 10 else "yuv420p")
    for plane, level in zip(frame.planes, levels, strict=True):
        level = cv2.resize(level, (plane.width, plane.height), interpolation=cv2.INTER_AREA)
        samples = np.frombuffer(plane, np.uint16 if bits == 10 else np.uint8).reshape(plane.height, -1)
        samples[:, : plane.width] = np.rint(level).clip(0, 2**bits - 1)
    frame.colorspace, frame.color_primaries, frame.color_trc = tags
    frame.color_range = 2 if full_range else 1
    return frame
