"""A decoded video frame, converted only when asked."""

import threading

import av
import cv2
import numpy as np
from av.video.reformatter import ColorRange, VideoReformatter

from tiltproof.arrays import Array, Rgb
from tiltproof.errors import TiltproofError
from tiltproof.media import colour
from tiltproof.media.frame import shrink
from tiltproof.media.orientation import Orientation

# The H.273 matrices that swscale converts. Any other tag is read as no tag, which means BT.601.
KNOWN_MATRICES = (0, 1, 4, 5, 6, 7, 9)
UNTAGGED = 2

# HDR is mapped in strips, since each 16-bit step of a whole 4K frame would take 50 MB.
STRIP_ROWS = 120


class VideoFrame:
    def __init__(self, time_s: float, coded: av.VideoFrame, pixel_aspect: float) -> None:
        if coded.colorspace not in KNOWN_MATRICES:
            coded.colorspace = UNTAGGED
        self.time_s = time_s
        self._coded = coded
        self._width = max(1, round(coded.width * pixel_aspect))
        # PyAV rewrites a frame's colour tags while it converts it.
        self._converting = threading.Lock()
        self._transfer = coded.color_trc
        self._primaries = coded.color_primaries
        self._full_range = coded.color_range == ColorRange.JPEG

    def rgb(self) -> Rgb:
        if colour.needs_mapping(self._transfer, self._primaries):
            picture = self._mapped()
        else:
            picture = self._convert("rgb24")
        if self._width != self._coded.width:
            picture = cv2.resize(picture, (self._width, self._coded.height), interpolation=cv2.INTER_CUBIC)
        matrix = self._coded.side_data.get("DISPLAYMATRIX")
        orientation = Orientation.from_display_matrix(bytes(matrix)) if matrix else Orientation()
        return orientation.upright(picture)

    def thumbnail(self) -> Array:
        layout = self._coded.format
        if layout.is_rgb or not layout.is_planar or layout.is_big_endian:
            return shrink(self._convert("gray"))
        bits = layout.components[0].bits
        step = 2 ** (bits - 8)
        black, white = (0, 2**bits - 1) if self._full_range else (16 * step, 235 * step)
        luma = shrink(_samples(self._coded, 0, bits))
        signal = np.interp(luma, (black, white), (0, colour.FULL_SCALE)).astype(np.uint16)
        return colour.to_srgb(signal, self._transfer, UNTAGGED)

    def _mapped(self) -> Rgb:
        coded = self._coded
        if (coded.format.name, coded.colorspace, self._full_range) != ("yuv420p10le", colour.BT2020, False):
            return colour.to_srgb(self._convert("rgb48le"), self._transfer, self._primaries)
        # For the HDR that phones write, OpenCV takes a fraction of swscale's time and memory.
        luma, *chroma = (_samples(coded, index, bits=10) for index in range(3))
        planes = [luma, *(cv2.resize(plane, (coded.width, coded.height)) for plane in chroma)]
        picture = np.empty((coded.height, coded.width, 3), np.uint8)
        for top in range(0, coded.height, STRIP_ROWS):
            rows = slice(top, top + STRIP_ROWS)
            levels = cv2.merge([plane[rows] for plane in planes])
            signal = cv2.transform(levels, colour.BT2020_LEVELS_TO_SIGNAL)
            picture[rows] = colour.to_srgb(signal, self._transfer, self._primaries)
        return picture

    def _convert(self, layout: str) -> Array:
        # A new converter costs next to nothing, while a shared one would need a lock across frames.
        try:
            with self._converting:
                return VideoReformatter().reformat(self._coded, format=layout, threads=1).to_ndarray()
        except av.FFmpegError as error:
            raise TiltproofError("unreadable", "The video's pixel format is not supported.") from error


def _samples(frame: av.VideoFrame, index: int, bits: int) -> Array:
    """A view of one plane, without the padding of its rows."""
    plane = frame.planes[index]
    rows = np.frombuffer(memoryview(plane), np.uint8 if bits <= 8 else np.uint16).reshape(plane.height, -1)
    return rows[:, : plane.width]
