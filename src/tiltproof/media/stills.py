"""Captures made of picture files: a photo, or a clip stored as numbered pictures."""

import math
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from tiltproof.arrays import Rgb
from tiltproof.errors import TiltproofError
from tiltproof.media import signatures
from tiltproof.media.folders import find_pictures
from tiltproof.media.frame import Frame, StillFrame
from tiltproof.media.limits import Limit, Limits
from tiltproof.media.source import Content, open_content, reading

WHITE = 255


class Photo:
    damaged = 0

    def __init__(self, content: Content, limits: Limits) -> None:
        self._frame = StillFrame(0.0, read_picture(content, limits))

    def frames(self) -> Iterator[Frame]:
        yield self._frame


class FrameFolder:
    def __init__(self, folder: Path, fps: float, limits: Limits) -> None:
        if not 0 < fps < math.inf:
            raise TiltproofError("usage", f"The frame rate must be a positive number, not {fps}.")
        with reading():
            if folder.is_file():
                raise TiltproofError("usage", "A frame rate goes with a folder of pictures, not a file.")
            self._paths = find_pictures(folder)
            size = sum(path.stat().st_size for path in self._paths if path.exists())
        if not self._paths:
            raise TiltproofError("unreadable", "The folder holds no pictures.")
        limits.enforce("bytes", size)
        limits.enforce("frames", len(self._paths))
        limits.enforce("duration_s", (len(self._paths) - 1) / fps)
        self.damaged = 0
        self._fps = fps
        self._limits = limits

    def contents(self) -> Iterator[Content]:
        """Each file that opens. `frames` counts the others."""
        for path in self._paths:
            with suppress(TiltproofError), open_content(path, self._limits) as content:
                yield content

    def frames(self) -> Iterator[Frame]:
        self.damaged = 0
        first = None
        for index, path in enumerate(self._paths):
            try:
                with open_content(path, self._limits) as content:
                    pixels = read_picture(content, self._limits, pixel_limit="video_pixels")
            except TiltproofError as error:
                if error.code == "limit_exceeded":
                    raise
                self.damaged += 1
                continue
            first = index if first is None else first
            yield StillFrame((index - first) / self._fps, pixels)
        if first is None:
            raise TiltproofError("unreadable", "No picture in the folder can be read.")


def read_picture(
    content: Content, limits: Limits, pixel_limit: Limit = "photo_pixels", backdrop: int = WHITE
) -> Rgb:
    from tiltproof.media.photo import decode_photo  # a video never pays for importing Pillow

    head = content.read(0, signatures.HEAD_BYTES)
    kind = signatures.identify(head, signatures.PHOTOS)
    if kind is None:
        raise signatures.refusal(head, wanted="picture")
    return decode_photo(content, kind, limits, pixel_limit, backdrop)
