"""The document that was judged, cut from the capture at its own resolution."""

import cv2
import numpy as np

from tiltproof.arrays import Rgb
from tiltproof.document.canvas import Placement, homography_between, outline
from tiltproof.document.pose import pose_of
from tiltproof.engine.result import Document
from tiltproof.media import Limits, Source, open_capture

MAX_SIDE_PX = 4096


def cut_out(source: Source, document: Document, limits: Limits) -> Rgb:
    with open_capture(source, limits=limits) as capture:
        picture = next(frame for frame in capture.frames() if frame.time_s >= document.time_s).rgb()
    corners_xy = np.array(document.corners)
    placement = Placement.at(corners_xy)
    aspect = pose_of(placement.homography, (picture.shape[1], picture.shape[0])).aspect
    width, height = np.clip([placement.width_px, placement.width_px / aspect], 1, MAX_SIDE_PX).astype(int)
    to_card = homography_between(corners_xy, outline(width, height))
    return cv2.warpPerspective(picture, to_card, (width, height), flags=cv2.INTER_CUBIC)
