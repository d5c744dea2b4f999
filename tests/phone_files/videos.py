"""Videos as phones, browsers and messengers write them."""

import io
import os
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction
from functools import partial

import av
import cv2
import numpy as np

from phone_files.signals import BT601, HLG, P3, PQ, yuv_frame

os.environ.setdefault("SVT_LOG", "1")  # the AV1 encoder prints a banner otherwise

# One tick divides the frame time of every common rate.
TIME_BASE = Fraction(1, 90_000)

ENCODER_OPTIONS = {
    "libx264": {"preset": "veryfast", "crf": "16"},
    "libx265": {"preset": "ultrafast", "crf": "14", "x265-params": "log-level=none"},
    "libvpx": {"deadline": "realtime", "cpu-used": "8", "crf": "4", "qmax": "10", "b": "20M"},
    "libvpx-vp9": {"deadline": "realtime", "cpu-used": "8", "crf": "12", "b": "0", "lag-in-frames": "0"},
    "libsvtav1": {"preset": "11", "crf": "12"},
}


def add_video(container, first, fps, codec="libx264", options=None):
    stream = container.add_stream(codec, rate=Fraction(fps).limit_denominator(1001))
    encoder = stream.codec_context
    encoder.width, encoder.height, encoder.pix_fmt = first.width, first.height, first.format.name
    encoder.time_base = TIME_BASE
    encoder.thread_count = 1  # the threads of VP8 spin, and can hang a busy machine
    encoder.options = ENCODER_OPTIONS.get(codec, {}) | (options or {})
    for tag in ("colorspace", "color_primaries", "color_trc", "color_range"):
        setattr(encoder, tag, getattr(first, tag))
    return stream


def encode(encoder, frames, times, **colour):
    for rgb, time_s in zip(frames, times, strict=True):
        frame = yuv_frame(np.ascontiguousarray(rgb), **colour)
        frame.pts, frame.time_base = round(time_s / TIME_BASE), TIME_BASE
        yield from encoder.encode(frame)
    yield from encoder.encode(None)


def write_video(
    frames, fps, folder, *, name="clip.mp4", muxer="mp4", muxing=None, codec="libx264", options=None,
    times=None, prepare=None, **colour,
):  # fmt: skip
    path = folder / name
    path.parent.mkdir(parents=True, exist_ok=True)
    with av.open(str(path), "w", format=muxer, container_options=muxing or {}) as container:
        first = yuv_frame(np.ascontiguousarray(frames[0]), **colour)
        stream = add_video(container, first, fps, codec, options)
        if prepare:
            prepare(stream)
        times = np.arange(len(frames)) / fps if times is None else times
        container.mux(list(encode(stream, frames, times, **colour)))
    return path


def av1(*arguments, **settings):
    """Under root, SVT-AV1 leaves its caller at real-time priority, and every later test would inherit it."""
    with ThreadPoolExecutor(1) as throwaway:
        return throwaway.submit(write_video, *arguments, codec="libsvtav1", **settings).result()


def turned(frames, fps, folder, *, degrees, hflip=False, **settings):
    """Stored so that a player must turn it counter-clockwise, and then mirror it."""
    stored = [np.rot90(frame[:, ::-1] if hflip else frame, -degrees // 90) for frame in frames]
    return write_video(
        stored, fps, folder, prepare=lambda stream: stream.set_display_rotation(degrees, hflip), **settings
    )


def resized(frames, width, height):
    return [cv2.resize(frame, (width, height), interpolation=cv2.INTER_AREA) for frame in frames]


def scaled(frames, factor):
    height, width = (2 * round(side * factor / 2) for side in frames[0].shape[:2])
    return resized(frames, width, height)


def anamorphic(frames, fps, folder):
    def widen(stream):
        stream.codec_context.sample_aspect_ratio = Fraction(width, stored_width)

    height, width = frames[0].shape[:2]
    stored_width = width * 3 // 8 * 2
    return write_video(resized(frames, stored_width, height), fps, folder, prepare=widen)


def add_silence(container):
    stream = container.add_stream("aac", rate=48_000, layout="mono")
    sound = av.AudioFrame.from_ndarray(np.zeros((1, 24_000), np.float32), format="fltp", layout="mono")
    sound.sample_rate, sound.pts = 48_000, 0
    return lambda: container.mux(stream.encode(sound) + stream.encode(None))


def extra_tracks(frames, fps, folder):
    """Sound first, then the video, a metadata track and a timecode track."""
    path = folder / "IMG_0001.MOV"
    with av.open(str(path), "w", format="mov") as container:
        write_silence = add_silence(container)
        stream = add_video(container, yuv_frame(frames[0]), fps)
        stream.metadata["timecode"] = "01:00:00:00"
        write_metadata = add_silence(container)
        write_silence()
        write_metadata()
        container.mux(list(encode(stream, frames, np.arange(len(frames)) / fps)))
    # The muxer writes no Apple metadata track, so the second sound track is relabelled as one.
    before, _, track = path.read_bytes().rpartition(b"mhlrsoun")
    path.write_bytes(before + b"mhlrmeta" + track.replace(b"mp4a", b"mebx").replace(b"esds", b"free"))
    return path


def cover_first(frames, fps, folder):
    """A still that is larger than the video, as the first track."""
    path = folder / "cover.mov"
    cover = np.zeros_like(scaled(frames[:1], 1.5)[0])
    with av.open(str(path), "w", format="mov") as container:
        still = add_video(container, yuv_frame(cover, BT601, full_range=True), fps, "mjpeg")
        stream = add_video(container, yuv_frame(frames[0]), fps)
        container.mux(list(encode(still, [cover], [0], tags=BT601, full_range=True)))
        container.mux(list(encode(stream, frames, np.arange(len(frames)) / fps)))
    return path


def variable_rate(frames, fps, folder):
    """Every third frame is dropped from the second half, as when the light fails."""
    kept = [index for index in range(len(frames)) if index < len(frames) / 2 or index % 3]
    return write_video([frames[index] for index in kept], fps, folder, times=np.array(kept) / fps)


def at_rate(frames, fps, folder, *, rate):
    count = round(len(frames) * rate / fps)
    shown = [frames[int(index * fps / rate + 1e-6)] for index in range(count)]
    return write_video(shown, rate, folder, options={"preset": "ultrafast"})


def late_start(frames, fps, folder):
    return write_video(frames, fps, folder, times=3600 + np.arange(len(frames)) / fps)


def size_change(frames, fps, folder):
    """A browser's recording whose second half is three quarters of the size."""
    path = folder / "resized.webm"
    half, times = len(frames) // 2, np.arange(len(frames)) / fps
    smaller = scaled(frames[half:], 0.75)
    with av.open(str(path), "w", container_options={"live": "1"}) as container:
        stream = add_video(container, yuv_frame(frames[0], BT601), fps, "libvpx")
        container.mux(list(encode(stream, frames[:half], times[:half], tags=BT601)))
        with av.open(io.BytesIO(), "w", format="webm") as scratch:
            second = add_video(scratch, yuv_frame(smaller[0], BT601), fps, "libvpx")
            for packet in encode(second, smaller, times[half:], tags=BT601):
                packet.stream = stream
                container.mux(packet)
    return path


def messenger(frames, fps, folder):
    """848x480 for a 16:9 clip, at 1 Mbit/s."""
    height, width = frames[0].shape[:2]
    scale = 480 / min(height, width)
    small = resized(frames, int(width * scale) // 16 * 16, int(height * scale) // 16 * 16)
    return write_video(small, fps, folder, options={"crf": "-1", "b": "1M", "profile": "baseline"})


def video_packets(path):
    """The offset and size of each frame's bytes."""
    with av.open(str(path)) as container:
        return [(packet.pos, packet.size) for packet in container.demux(video=0) if packet.size]


def cut_short(frames, fps, folder, **settings):
    """Ends in the middle of a frame, nine tenths of the way through."""
    path = write_video(frames, fps, folder, **settings)
    offset, size = video_packets(path)[len(frames) * 9 // 10]
    path.write_bytes(path.read_bytes()[: offset + size // 2])
    return path


def damaged_packets(frames, fps, folder, **settings):
    """Two frames are wiped, each just before a key frame."""
    group = max(2, len(frames) // 4)
    options = {"g": str(group), "bf": "0", "sc_threshold": "0"}
    path = write_video(frames, fps, folder, options=options, **settings)
    data = bytearray(path.read_bytes())
    for offset, size in video_packets(path)[group - 1 : 2 * group : group]:
        data[offset : offset + size] = bytes(size)
    path.write_bytes(data)
    return path


BROWSER = {"name": "recording.webm", "muxer": "webm", "muxing": {"live": "1"}}
SAFARI = {"muxing": {"movflags": "empty_moov+default_base_moof", "frag_duration": "330000"}}
IPHONE = {"name": "IMG_0001.MOV", "muxer": "mov", "codec": "libx265"}

VIDEO_VARIANTS = {
    "plain": write_video,
    "rotated_90": partial(turned, degrees=90),
    "rotated_180": partial(turned, degrees=180),
    "rotated_270": partial(turned, degrees=270, name="clip.mov", muxer="mov"),
    "rotated_and_flipped": partial(turned, degrees=90, hflip=True),
    "hdr_hlg": partial(turned, degrees=270, tags=HLG, **IPHONE),
    "hdr_pq": partial(write_video, tags=PQ, **IPHONE),
    "display_p3": partial(write_video, tags=P3, full_range=True, **IPHONE),
    "bt601": partial(write_video, tags=BT601),
    "bt601_full_range": partial(write_video, tags=BT601, full_range=True),
    "bt709_full_range": partial(write_video, full_range=True),
    "anamorphic": anamorphic,
    "extra_tracks": extra_tracks,
    "cover_first": cover_first,
    "variable_rate": variable_rate,
    "5_fps": partial(at_rate, rate=5),
    "240_fps": partial(at_rate, rate=240),
    "late_start": late_start,
    "webm_vp8": partial(write_video, codec="libvpx", tags=BT601, **BROWSER),
    "webm_vp9": partial(write_video, codec="libvpx-vp9", **BROWSER),
    "webm_av1": partial(av1, **BROWSER),
    "webm_h264": partial(write_video, **BROWSER | {"muxer": "matroska"}),
    "fragmented": partial(write_video, **SAFARI),
    "size_change": size_change,
    "odd_size": lambda frames, fps, folder: write_video(
        [frame[:-1, :-1] for frame in frames], fps, folder, codec="libvpx-vp9", **BROWSER
    ),
    "mirrored": lambda frames, fps, folder: write_video([frame[:, ::-1] for frame in frames], fps, folder),
    "messenger": messenger,
    "cut_short": partial(cut_short, muxing={"movflags": "faststart"}),
    "damaged_packets": damaged_packets,
    "upper_case_extension": partial(write_video, name="CLIP.MP4"),
    "wrong_extension": partial(write_video, name="clip.jpg"),
    "no_extension": partial(write_video, name="pièce d'identité/vidéo 1"),
}
