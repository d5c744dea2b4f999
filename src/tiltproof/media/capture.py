"""The way in: any input as a capture."""

import math
import os
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

from tiltproof.arrays import Rgb
from tiltproof.errors import TiltproofError
from tiltproof.media import signatures
from tiltproof.media.frame import Frame
from tiltproof.media.limits import DEFAULT_LIMITS, Limits
from tiltproof.media.source import Content, Source, name_of, open_content, sha256_of
from tiltproof.media.stills import WHITE, FrameFolder, Photo, read_picture
from tiltproof.media.video import Video


class Capture:
    """A video, a photo or a folder of frames. `name` is the path as given, or what stands for it."""

    def __init__(self, name: str, media: Video | Photo | FrameFolder, digest: Future[str]) -> None:
        self.name = name
        self.is_photo = isinstance(media, Photo)
        self._media = media
        self._digest = digest

    @property
    def sha256(self) -> str:
        """Of the file's bytes, or of a folder's pictures one after another."""
        return self._digest.result()

    @property
    def damaged(self) -> int:
        """How many frames were lost or concealed, once `frames` has run out. A cut counts at least 1."""
        return self._media.damaged

    def frames(self, enough_fps: float = math.inf) -> Iterator[Frame]:
        """Every frame, in time order: at least one, or an error. Each call starts from the first.

        A video that is faster than `enough_fps` may skip frames that no other refers to.
        """
        return self._media.frames(enough_fps) if isinstance(self._media, Video) else self._media.frames()


@contextmanager
def open_capture(
    source: Source, *, frames_fps: float | None = None, limits: Limits = DEFAULT_LIMITS
) -> Iterator[Capture]:
    """Open a video or a photo, or with `frames_fps` a folder of numbered pictures.

    Example:
        with open_capture("clip.mp4") as capture:
            pictures = [frame.rgb() for frame in capture.frames() if frame.time_s < 1]
    """
    media: Video | Photo | FrameFolder
    contents: Iterable[Content]
    with ExitStack() as stack:
        if frames_fps is None:
            content = stack.enter_context(open_content(source, limits))
            contents = [content]
            head = content.read(0, signatures.HEAD_BYTES)
            if signatures.identify(head, signatures.PHOTOS):
                media = Photo(content, limits)
            elif demuxer := signatures.identify(head, signatures.VIDEOS):
                media = stack.enter_context(closing(Video(content, demuxer, limits)))
            else:
                raise signatures.refusal(head, wanted="video or photo")
        elif isinstance(source, str | os.PathLike):
            media = FrameFolder(Path(source), frames_fps, limits)
            contents = media.contents()
        else:
            raise TiltproofError("usage", "A frame rate goes with the path of a folder of pictures.")
        hasher = stack.enter_context(ThreadPoolExecutor(max_workers=1))
        yield Capture(name_of(source), media, hasher.submit(sha256_of, contents))


def read_photo(source: Source, limits: Limits = DEFAULT_LIMITS, *, backdrop: int = WHITE) -> Rgb:
    """A picture as upright sRGB, with the grey level `backdrop` showing where it is transparent."""
    with open_content(source, limits) as content:
        return read_picture(content, limits, backdrop=backdrop)
