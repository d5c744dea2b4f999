"""The portrait and what lies round it, as the portrait network takes them."""

import cv2
import numpy as np

from tiltproof.arrays import Box, Rgb

SIDE = 128
MARGIN = 0.12  # of the portrait, on each side: a sticker's edge lies out here


def face_view(card: Rgb, portrait: Box) -> Rgb:
    start, end = np.reshape(portrait, (2, 2)) * card.shape[1::-1]
    size_wh = np.maximum((end - start) * (1 + 2 * MARGIN), 8).astype(int)
    around = cv2.getRectSubPix(card, size_wh, (start + end) / 2)
    return cv2.resize(around, (SIDE, SIDE), interpolation=cv2.INTER_AREA)
