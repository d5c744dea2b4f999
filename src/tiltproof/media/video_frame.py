"""A decoded video frame, converted only when asked."""

import threading
from functools import cache

import av
import cv2
import numpy as np
from av.video.reformatter import ColorRange, VideoReformatter

from tiltproof.arrays import Array, Rgb
from tiltproof.errors import TiltproofError
from tiltproof.media import colour
from tiltproof.media.frame import Planes, shrink
from tiltproof.media.orientation import Orientation

# The H.273 matrices that swscale converts. Any other tag is read as no tag, which means BT.601.
KNOWN_MATRICES = (0, 1, 4, 5, 6, 7, 9)
UNTAGGED = 2
PLANAR_BITS = {"yuv420p": 8, "yuvj420p": 8, "yuv420p10le": 10}  # what phones and browsers write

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
        return self._orientation().upright(picture)

    def planes(self) -> Planes:
        coded = self._coded
        bits = PLANAR_BITS.get(coded.format.name)
        if not bits or self._width != coded.width or coded.width % 2 or coded.height % 2:
            return Planes.of(self.rgb())
        luma, *chroma = (_samples(coded, index, bits) for index in range(3))
        orientation = self._orientation()
        upright_wh = (coded.height, coded.width) if orientation.transpose else (coded.width, coded.height)
        grey = luma if bits == 8 else cv2.convertScaleAbs(luma, alpha=2.0 ** (8 - bits))
        layers, blacks = (luma, cv2.merge(chroma)), (0, 2 ** (bits - 1))
        return Planes(
            lambda: grey, layers, blacks, self._part_as_rgb, orientation.to_stored(upright_wh), upright_wh
        )

    def _part_as_rgb(self, luma: Array, chroma: Array) -> Rgb:
        """As a small frame of its own, so that its colours take the same way as the whole's."""
        part = av.VideoFrame(luma.shape[1], luma.shape[0], self._coded.format.name)
        for index, samples in enumerate((luma, *cv2.split(chroma))):
            _samples(part, index, 8 * samples.itemsize)[:] = samples
        with self._converting:
            part.colorspace, part.color_range = self._coded.colorspace, self._coded.color_range
        part.color_trc, part.color_primaries = self._transfer, self._primaries
        return VideoFrame(self.time_s, part, 1).rgb()

    def _orientation(self) -> Orientation:
        matrix = self._coded.side_data.get("DISPLAYMATRIX")
        return Orientation.from_display_matrix(bytes(matrix)) if matrix else Orientation()

    def thumbnail(self) -> Array:
        layout = self._coded.format
        if layout.is_rgb or not layout.is_planar or layout.is_big_endian:
            return shrink(self._convert("gray"))
        bits = layout.components[0].bits
        greys: Array = _greys(bits, self._full_range, self._transfer).take(
            shrink(_samples(self._coded, 0, bits)), mode="clip"
        )
        return greys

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


@cache
def _greys(bits: int, is_full_range: bool, transfer: int) -> Array:
    """The sRGB level of each luma."""
    step = 2 ** (bits - 8)
    black, white = (0, 2**bits - 1) if is_full_range else (16 * step, 235 * step)
    signal = np.interp(np.arange(2**bits), (black, white), (0, colour.FULL_SCALE)).astype(np.uint16)
    return colour.to_srgb(signal[None], transfer, UNTAGGED).ravel()


def _samples(frame: av.VideoFrame, index: int, bits: int) -> Array:
    """A view of one plane, without the padding of its rows."""
    plane = frame.planes[index]
    rows = np.frombuffer(memoryview(plane), np.uint8 if bits <= 8 else np.uint16).reshape(plane.height, -1)
    return rows[:, : plane.width]
