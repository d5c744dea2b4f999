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
            picture = colour.to_srgb(self._signal(), self._transfer, self._primaries)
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

    def _signal(self) -> Array:
        """R'G'B' in 16 bits. For what phones write, OpenCV takes a fraction of swscale's time."""
        coded = self._coded
        if (coded.format.name, coded.colorspace, self._full_range) != ("yuv420p10le", colour.BT2020, False):
            return self._convert("rgb48le")
        luma, *chroma = (_samples(coded, index, bits=10) for index in range(3))
        chroma = [cv2.resize(plane, (coded.width, coded.height)) for plane in chroma]
        return cv2.transform(cv2.merge([luma, *chroma]), colour.BT2020_LEVELS_TO_SIGNAL)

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
