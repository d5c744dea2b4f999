"""A video file's frames, with a count of what was lost."""

from collections.abc import Iterator
from contextlib import suppress

import av
from av.container import InputContainer
from av.stream import Disposition

from tiltproof.cores import CPUS
from tiltproof.errors import TiltproofError
from tiltproof.media.clock import Clock
from tiltproof.media.frame import Frame
from tiltproof.media.limits import Limits
from tiltproof.media.source import CHUNK_BYTES, Content, Cursor
from tiltproof.media.structure import is_whole
from tiltproof.media.video_frame import VideoFrame

# What phones, browsers and archives write. FFmpeg's hundreds of other decoders never see an upload.
DECODERS = {
    "h264",
    "hevc",
    "vp8",
    "vp9",
    "libdav1d",
    "mpeg4",
    "h263",
    "mpeg2video",
    "mjpeg",
    "prores",
    "ffv1",
}

# No protocol, so no other file or URL. No decoder either: FFmpeg would try one on every track, before any
# limit is checked, and at the cost of seven frames on one thread.
OPEN_NOTHING = {"protocol_whitelist": "none", "codec_whitelist": "none"}

# A decoder holds its padded buffers against its cap, so the cap leaves this much room over the limit.
PADDING_PIXELS = 2**20

# Each decoding thread holds a frame of its own, and FFmpeg's sixteen would take half a gigabyte at 4K.
LARGE_FRAME_PIXELS = 2560 * 1440
LARGE_FRAME_THREADS = 6

# Anamorphic video stays well within this; a header that claims more would only inflate the picture.
MAX_PIXEL_ASPECT = 4


class Video:
    def __init__(self, content: Content, demuxer: str, limits: Limits) -> None:
        self.damaged = 0
        self._content = content
        self._demuxer = demuxer
        self._limits = limits
        self._unread: InputContainer | None = self._open()

    def close(self) -> None:
        if self._unread:
            self._unread.close()

    def frames(self, enough_fps: float) -> Iterator[Frame]:
        # Each pass owns its container, so no other thread can free it under the demuxer.
        container, self._unread = self._unread or self._open(), None
        with container:
            stream = _main_stream(container)
            clock = Clock(float(stream.time_base or 0))
            # Matroska has no index up front, and its duration counts from zero, not from the first frame.
            end_s = (container.duration or 0) / av.time_base if self._demuxer == "matroska" else 0
            for coded in self._decode(container, stream, enough_fps):
                # AVI stores only the times of decoding.
                time_s = clock.tick(coded.dts if self._demuxer == "avi" else coded.pts)
                aspect = _pixel_aspect(stream)
                self._limits.enforce("duration_s", max(time_s, end_s - clock.origin_s))
                self._limits.enforce("video_pixels", coded.width * coded.height * max(aspect, 1))
                yield VideoFrame(time_s, coded, aspect)

    def _open(self) -> InputContainer:
        try:
            container = av.open(
                Cursor(self._content),
                mode="r",
                format=self._demuxer,
                container_options=OPEN_NOTHING,
                buffer_size=CHUNK_BYTES,
            )
        except av.FFmpegError as error:
            raise self._nothing_to_show("The video's header is damaged.") from error
        try:
            self._check_headers(container)
        except TiltproofError:
            container.close()
            raise
        return container

    def _check_headers(self, container: InputContainer) -> None:
        if not container.streams:
            raise self._nothing_to_show("The video's index is missing or damaged.")
        stream = _main_stream(container)
        index = stream.index_entries
        self._limits.enforce("video_pixels", _pixels(stream))
        self._limits.enforce("frames", len(index))
        if len(index) > 1:
            span = index[-1].timestamp - index[0].timestamp
            self._limits.enforce("duration_s", span * float(stream.time_base or 0))

    def _decode(
        self, container: InputContainer, stream: av.VideoStream, enough_fps: float
    ) -> Iterator[av.VideoFrame]:
        decoder = stream.codec_context
        decoder.thread_type = "AUTO"
        if _pixels(stream) > LARGE_FRAME_PIXELS:
            decoder.thread_count = min(LARGE_FRAME_THREADS, CPUS + 1)
        decoder.options = {"max_pixels": str(min(self._limits.video_pixels + PADDING_PIXELS, 2**31 - 1))}
        packets = trimmed = decoded = concealed = 0
        spare: set[int | None] = set()  # the times of frames that may have been skipped
        for packet in _packets(container, stream):
            if packet is not None:
                packets += 1
                trimmed += packet.is_discard
                self._limits.enforce("frames", packets)
                if packet.is_corrupt:  # half a frame would cost the whole ones that wait in the decoder
                    continue
                is_spare = stream.name in ("h264", "hevc") and _is_spare(packet, stream, enough_fps)
                decoder.skip_frame = "NONREF" if is_spare else "DEFAULT"
                spare |= {packet.pts} if is_spare else set()
            try:
                frames = decoder.decode(packet)
            except av.FFmpegError:
                # The frame is missed in the count below, unless it was the decoder's cap that refused it.
                self._limits.enforce("video_pixels", decoder.width * decoder.height)
                continue
            for frame in frames:
                decoded += 1
                spare.discard(frame.pts)
                concealed += frame.is_corrupt
                yield frame
        if not decoded:
            raise self._nothing_to_show("No frame of the video can be decoded.")
        lost = max(packets, len(stream.index_entries)) - trimmed - decoded - len(spare)
        self.damaged = max(lost, 0) + concealed or int(not is_whole(self._content, self._demuxer))

    def _nothing_to_show(self, cause: str) -> TiltproofError:
        if not is_whole(self._content, self._demuxer):
            cause = "The video was cut short or damaged before its index or first frame."
        return TiltproofError("unreadable", cause)


def _main_stream(container: InputContainer) -> av.VideoStream:
    """The moving picture: not a cover, a depth map or a preview."""
    streams = [
        stream for stream in container.streams.video if Disposition.attached_pic not in stream.disposition
    ]
    if not streams:
        cause = "is audio only" if container.streams.audio else "has no video track"
        raise TiltproofError("unreadable", f"The file {cause}.")
    streams = [stream for stream in streams if stream.codec_context and stream.name in DECODERS]
    if not streams:
        raise TiltproofError("unreadable", "The video's codec is not supported.")
    return max(streams, key=lambda stream: (stream.frames != 1, _pixels(stream)))


def _is_spare(packet: "av.Packet[av.VideoStream]", stream: av.VideoStream, enough_fps: float) -> bool:
    """Whether it is brief, and an earlier frame falls in the same period."""
    if packet.pts is None or not packet.duration or packet.is_discard:
        return False
    periods = float(stream.time_base or 0) * enough_fps
    start, length = (packet.pts - (stream.start_time or 0)) * periods, packet.duration * periods
    return bool(length < 0.7 and (start + 0.06) % 1 >= length)


def _pixels(stream: av.VideoStream) -> int:
    return stream.codec_context.width * stream.codec_context.height


def _pixel_aspect(stream: av.VideoStream) -> float:
    aspect = float(stream.sample_aspect_ratio or stream.codec_context.sample_aspect_ratio or 1)
    return aspect if 1 / MAX_PIXEL_ASPECT <= aspect <= MAX_PIXEL_ASPECT else 1


def _packets(
    container: InputContainer, stream: av.VideoStream
) -> "Iterator[av.Packet[av.VideoStream] | None]":
    """Every packet up to the end or the first that cannot be read, then the None that drains a decoder."""
    with suppress(av.FFmpegError):
        for packet in container.demux(stream):
            if packet.size:
                yield packet
            elif packet.dts is None:  # PyAV's end mark; past it, it trips on streams that began mid-file
                break
    yield None
